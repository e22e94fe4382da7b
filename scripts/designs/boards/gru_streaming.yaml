board: icebreaker
state: {h_out: h_in}
