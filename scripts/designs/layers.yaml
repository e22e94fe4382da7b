# Beside each layer's own flags.txt and folding.yaml.
flags: --clock-mhz 200
limits:
  dense64_w4a4:
    at_most: {lut: 920, dsp: 16, path_ns: 2.75}
  dense64_w8a8:
    at_most: {lut: 1080, dsp: 32, path_ns: 2.75}
