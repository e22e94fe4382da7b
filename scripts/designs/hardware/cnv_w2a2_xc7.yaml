model: cnv_w2a2
device: xc7z020
flags: --target-cycles 115200
limits:
  at_most: {interval: 115200, dsp: 0, lut: 9800, bram36: 107}
  below: {path_ns: 5.5}
peer:
  name: FINN+
  origin: published; estimated by FINN+ for its layers
  figures: {lut: 19756}
