"""Random .tflite models, and the comparison of pleat with tflite-micro on them."""
