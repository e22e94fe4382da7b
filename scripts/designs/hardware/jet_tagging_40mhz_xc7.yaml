model: jet_tagging
device: xc7a100t
flags: --input-datatype FIXED<8,4> --target-cycles 1 --clock-mhz 40
limits:
  at_most: {interval: 1, dsp: 0, latency: 5, path_ns: 13.75}
