# Edit this file, and build again with --folding.
version: 1
build:
  device: ice40-up5k
  board: icebreaker
  top_k: 1
idle_channels: keep
layers:
  dense_0: {pe: 1, simd: 1, ram_style: huge, res_type: lut, runtime_writeable_weights: true}  # pe up to 3, simd up to 24
  dense_1: {pe: 1, simd: 2, ram_style: auto, res_type: lut, runtime_writeable_weights: true}  # pe up to 3, simd up to 3
  topk_0: {pe: 1}  # pe up to 3
fifo_sizing: auto
fifos:
  # dense_0.requant: 0
  # dense_1.matvec_gearbox: 0
  # dense_1.matvec: 0
  # dense_1.requant: 0
  # topk_0.rank: 0
