model: mlperf_kws
device: xc7z020
flags: --target-cycles 16000
limits:
  at_most: {lut: 37000, dsp: 188, latency: 23000}
  below: {path_ns: 5.5}
peer:
  name: fpgaConvNet
  origin: published in MLPerf Tiny 1.1; about the cycles of 0.324 ms, measured at 143 MHz
  figures: {latency: 46000}
