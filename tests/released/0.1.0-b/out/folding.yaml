# Edit this file, and build again with --folding.
version: 1
layers:
  conv_0: {pe: 2, simd: 1, ram_style: auto, res_type: lut}  # pe up to 2, simd up to 9
  dense_0: {pe: 3, simd: 1, ram_style: auto, res_type: lut}  # pe up to 3, simd up to 8
fifo_sizing: auto
fifos:
  # conv_0.matvec: 0
  # conv_0.requant: 0
  # dense_0.matvec_gearbox: 0
  # dense_0.matvec: 0
