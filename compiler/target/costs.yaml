# Written by scripts/fit-costs.
xc7: {}
ecp5: {}
ice40: {}
