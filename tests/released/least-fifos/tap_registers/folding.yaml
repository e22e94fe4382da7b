# Edit this file, and build again with --folding.
version: 1
build:
  device: ecp5-85k
tap_registers: on
layers:
  conv_0: {pe: 2, simd: 9, ram_style: auto, res_type: lut}  # pe up to 6, simd up to 9, pixels up to 8
  conv_1: {pe: 2, simd: 54, ram_style: auto, res_type: lut}  # pe up to 6, simd up to 54, pixels up to 8
  conv_2: {pe: 2, simd: 54, ram_style: auto, res_type: lut}  # pe up to 6, simd up to 54, pixels up to 8
  add_0: {pe: 6, res_type: lut}  # pe up to 6, pixels up to 64
  maxpool_0: {pe: 6, simd: 1}  # pe up to 6, simd up to 4, pixels up to 8
  dense_0: {pe: 3, simd: 6, ram_style: auto, res_type: lut}  # pe up to 10, simd up to 96
fifo_sizing: off
fifos:
  conv_0.taps_gearbox: 0
  conv_0.taps: 0
  conv_0.matvec: 0
  conv_0.requant: 0
  fork_0.split: 0
  conv_1.window_gearbox: 0
  conv_1.window: 0
  conv_1.taps_gearbox: 0
  conv_1.taps: 0
  conv_1.matvec: 0
  conv_1.requant: 0
  conv_2.window_gearbox: 0
  conv_2.window: 0
  conv_2.taps_gearbox: 0
  conv_2.taps: 0
  conv_2.matvec: 0
  conv_2.requant: 0
  add_0.combine0_gearbox: 106
  add_0.combine1_gearbox: 0
  add_0.combine0: 0
  add_0.combine1: 0
  add_0.requant: 0
  maxpool_0.window: 0
  maxpool_0.pool: 0
  dense_0.matvec: 0
