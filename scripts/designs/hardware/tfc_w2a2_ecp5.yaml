# At the default speed grade of 6.
model: tfc_w2a2
device: ecp5-85k
flags: --target-cycles 64 --clock-mhz 150
limits:
  at_least: {mhz: 145}
