# At the default speed grade of 6.
model: lenet_w4a4
device: ecp5-85k
flags: --target-cycles 4000 --clock-mhz 150
limits:
  at_least: {mhz: 145}
