layers:
  conv_0: {pe: 1, simd: 3}
  conv_1: {pe: 3, simd: 6}
  conv_2: {pe: 3, simd: 6}
