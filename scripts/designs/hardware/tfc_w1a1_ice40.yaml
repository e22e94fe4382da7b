model: tfc_w1a1
device: ice40-up5k
flags: --target-cycles 1024 --clock-mhz 40
limits:
  at_least: {mhz: 40}
