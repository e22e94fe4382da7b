layers:
  matmul_0: {pe: 1, simd: 2}
  softmax_0: {pe: 1, simd: 8}
  matmul_1: {pe: 2, simd: 1}
