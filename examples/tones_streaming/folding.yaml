build:
  state: {h_out: h_in}
defaults: {pe: 2}
