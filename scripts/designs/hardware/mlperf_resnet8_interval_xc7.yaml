model: mlperf_resnet8
device: xc7z020
flags: --clock-mhz 143 --fit 88
limits:
  at_most: {interval: 12000, lut: 53200, dsp: 220, bram36: 140}
