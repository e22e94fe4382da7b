model: kws_mlp_w3a3
device: xc7z020
flags: --target-cycles 490
limits:
  at_most: {interval: 490, dsp: 0, lut: 12000, bram36: 38}
  below: {path_ns: 5.5}
peer:
  name: FINN+
  origin: published; estimated by FINN+ for its layers
  figures: {lut: 31891}
