model: unsw_mlp_w2a2
device: xc7z020
flags: --target-cycles 64
limits:
  at_most: {interval: 64, dsp: 0, lut: 4300, bram36: 22, latency: 211}
  below: {path_ns: 5.5}
peer:
  name: FINN
  origin: published; the cells are synthesized by Vivado
  figures: {lut: 8667, bram36: 22, latency: 211}
