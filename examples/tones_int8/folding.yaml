defaults: {res_type: dsp}
layers:
  conv_0: {pe: 8, simd: 1}
