# Edit this file, and build again with --folding.
version: 1
build:
  device: ecp5-25k
  top_name: net
layers:
  conv_0: {pe: 2, simd: 18, ram_style: auto, res_type: lut}  # pe up to 4, simd up to 18
  conv_1: {pe: 2, simd: 2, ram_style: auto, res_type: lut}  # pe up to 4, simd up to 4
  gather_0: {pe: 1}  # pe up to 4
  add_0: {pe: 2, res_type: lut}  # pe up to 4
  concat_0: {pe: 2}  # pe up to 8
  maxpool_0: {pe: 1, simd: 2, res_type: lut}  # pe up to 8, simd up to 4
  select_0: {pe: 1, ram_style: auto}  # pe up to 8
  avgpool_0: {pe: 2, res_type: lut}  # pe up to 8
  dense_0: {pe: 1, simd: 2, ram_style: auto, res_type: dsp}  # pe up to 3, simd up to 8
  dense_1: {pe: 4, simd: 3, ram_style: auto, res_type: lut}  # pe up to 4, simd up to 3
  topk_0: {pe: 2}  # pe up to 4
fifo_sizing: auto
fifos:
  # conv_0.matvec_gearbox: 0
  # conv_0.matvec: 0
  # conv_0.requant: 0
  # fork_0.split: 0
  # conv_1.window: 0
  # conv_1.matvec: 0
  # conv_1.requant: 0
  # gather_0.window_gearbox: 0
  # gather_0.window: 0
  # add_0.combine1_gearbox: 0
  # add_0.combine0: 14
  # add_0.combine1: 0
  # add_0.requant: 0
  # concat_0.route0: 0
  # concat_0.route1: 22
  # maxpool_0.window_gearbox: 0
  # maxpool_0.window: 0
  # maxpool_0.pool: 0
  # maxpool_0.requant: 0
  # select_0.pick_gearbox: 0
  # select_0.pick: 0
  # avgpool_0.pool_gearbox: 0
  # avgpool_0.pool: 0
  # avgpool_0.requant: 0
  # dense_0.matvec: 0
  # dense_0.requant: 0
  # dense_1.matvec_gearbox: 0
  # dense_1.matvec: 0
  # topk_0.rank_gearbox: 0
  # topk_0.rank: 0
