# SPRAM cannot be initialized, so the driver loads the dense layer's weights.
layers:
  conv_0: {pe: 2, simd: 2, res_type: dsp}
  dense_0: {pe: 4, simd: 1, res_type: dsp, runtime_writeable_weights: true, ram_style: huge}
