# The rows of the benchmark's part `sequences`, each with its goals. All are for the default device, at 100 MHz.
vit_w4a4: {model: vit_w4a4, most_lut_error: 0.1, least_mhz: 100}
encoder_layernorm_w8a8: {model: encoder_layernorm_w8a8, most_lut_error: 0.1}
encoder_ort_qdq: {model: encoder_ort_qdq, most_lut_error: 0.1}
encoder_float_residual: {model: encoder_float_residual, most_lut_error: 0.1}
tinygpt: {model: tinygpt, most_lut_error: 0.1}
lstm_w8a8: {model: lstm_w8a8, most_lut_error: 0.1}
gru_streaming: {model: gru_streaming, most_lut_error: 0.1}
vit_w4a4_fast: {model: vit_w4a4, flags: --target-cycles 600, most_interval: 600, least_busy: 0.7}
encoder_ort_qdq_fast: {model: encoder_ort_qdq, flags: --target-cycles 1200, most_interval: 1200, least_busy: 0.7}
