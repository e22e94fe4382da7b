# Edit this file, and build again with --folding.
version: 1
build:
  device: xc7z020
  clock_mhz: 200.0
idle_channels: keep
tap_registers: on
layers:
  conv_0: {pe: 2, simd: 6, pixels: 2, ram_style: auto, res_type: dsp, runtime_writeable_weights: true}  # pe up to 2, simd up to 18, pixels up to 3
  conv_1: {pe: 2, simd: 2, pixels: 1, ram_style: auto, res_type: lut, runtime_writeable_weights: true, mem_mode: external}  # pe up to 2, simd up to 2, pixels up to 9
  add_0: {pe: 1, pixels: 1, res_type: lut, runtime_writeable_weights: true}  # pe up to 2, pixels up to 9
  mul_0: {pe: 1, pixels: 1, res_type: lut, runtime_writeable_weights: true}  # pe up to 2, pixels up to 9
  dense_0: {pe: 2, simd: 4, ram_style: auto, res_type: dsp, runtime_writeable_weights: true}  # pe up to 4, simd up to 18
  dense_1: {pe: 1, simd: 1, ram_style: auto, res_type: lut, runtime_writeable_weights: true}  # pe up to 4, simd up to 4
  dense_2: {pe: 1, simd: 3, ram_style: auto, res_type: dsp, runtime_writeable_weights: true}  # pe up to 3, simd up to 4
fifo_sizing: auto
set_depths: exact
fifos:
  # conv_0.taps_gearbox: 0
  # conv_0.taps: 0
  # conv_0.matvec_gearbox: 0
  # conv_0.matvec: 0
  # conv_0.requant_gearbox: 0
  # conv_0.requant: 0
  # conv_0.output_gearbox: 0
  # fork_0.split: 0
  # conv_1.matvec_gearbox: 0
  # conv_1.matvec: 0
  # conv_1.requant: 0
  # add_0.combine0_gearbox: 0
  # add_0.combine1_gearbox: 0
  # add_0.combine0: 3
  # add_0.combine1: 0
  # add_0.requant: 0
  # mul_0.combine1_gearbox: 0
  # mul_0.combine0: 0
  # mul_0.combine1: 9
  # mul_0.requant: 0
  # dense_0.matvec_gearbox: 0
  # dense_0.matvec: 0
  # dense_0.requant_gearbox: 0
  # dense_0.requant: 0
  # dense_1.matvec: 0
  # dense_1.requant: 0
  # dense_2.matvec_gearbox: 0
  # dense_2.matvec: 0
  # dense_2.requant: 0
