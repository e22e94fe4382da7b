# The share of the device keeps the LUTs low. The cheapest design has more of them, and fewer flip-flops.
model: tfc_w2a2
device: xc7z020
flags: --input-datatype UINT8 --input-scale 0.00392156862745098 --top-k 1 --target-cycles 64 --max-latency-cycles 245 --fit 8.7
limits:
  at_most: {interval: 64, dsp: 0, lut: 7500, bram36: 25, latency: 245}
  below: {path_ns: 5.5}
peer:
  name: FINN+
  origin: published; LUTs estimated by FINN+ for its layers, latency measured on a board
  figures: {lut: 15178, latency: 245}
