# No hard multipliers, as in the peer. The pixels and dense_2 run at twice the pace, for the latency.
defaults: {res_type: lut}
layers:
  requant_0: {pe: 28}
  dense_0: {pe: 1, simd: 784}
  dense_1: {pe: 1, simd: 64}
  dense_2: {pe: 2, simd: 64}
  dense_3: {pe: 10, simd: 2}
