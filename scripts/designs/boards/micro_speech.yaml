board: icebreaker
clock_mhz: 24
folding: foldings/micro_speech.yaml
