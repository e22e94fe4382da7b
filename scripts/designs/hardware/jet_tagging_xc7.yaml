model: jet_tagging
device: xc7a100t
flags: --input-datatype FIXED<8,4> --target-cycles 1
limits:
  at_most: {interval: 1, dsp: 0, latency: 9, lut_of_peer: 0.55, logic_lut_of_peer: 0.8}
  below: {path_ns_of_peer: 1}
peer:
  name: alkaid
  origin: synthesized here by the same Yosys script; the variant with fewer LUTs
  alkaid: {latency_cutoff: 5}
