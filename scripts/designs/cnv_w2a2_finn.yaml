# The PE and SIMD that finn-examples gives the matrix layers of CNV w2a2.
layers:
  conv_0: {pe: 8, simd: 3}
  conv_1: {pe: 16, simd: 16}
  conv_2: {pe: 8, simd: 16}
  conv_3: {pe: 8, simd: 16}
  conv_4: {pe: 4, simd: 8}
  conv_5: {pe: 1, simd: 8}
  dense_0: {pe: 1, simd: 2}
  dense_1: {pe: 2, simd: 2}
  dense_2: {pe: 5, simd: 1}
