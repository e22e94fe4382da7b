# With the model's own flags.txt, at the default speed grade of 6.
model: lenet_w4a4
device: ecp5-85k
limits:
  at_least: {mhz: 110}
