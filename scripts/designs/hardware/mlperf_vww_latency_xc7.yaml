model: mlperf_vww
device: xc7z020
flags: --clock-mhz 143 --fit 88 --minimize latency
limits:
  at_most: {latency: 17000, lut: 53200, dsp: 220, bram36: 140}
