# At the default speed grade of 6.
model: micro_speech
device: ecp5-85k
flags: --target-cycles 16000 --clock-mhz 150
limits:
  at_least: {mhz: 145}
