layers:
  dense_0: {pe: 4, simd: 8}
  dense_1: {pe: 5, simd: 1}
