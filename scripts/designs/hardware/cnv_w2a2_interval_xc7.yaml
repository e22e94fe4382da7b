model: cnv_w2a2
device: xc7z020
flags: --clock-mhz 143 --fit 88
limits:
  at_most: {interval: 5000, lut: 53200, dsp: 220, bram36: 140}
