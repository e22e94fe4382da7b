# LUTs count sites: 4-input on Lattice parts, 6-input on AMD parts. Block RAM counts the family's
# smallest block: 4 Kbit on iCE40, 18 Kbit on the others. `part` is nextpnr's name for the device.
- {name: ice40-up5k, family: ice40, part: up5k, package: sg48, capacity: {lut: 5280, ff: 5280, bram: 30, uram: 0, dsp: 8, spram: 4}}
- {name: ice40-hx8k, family: ice40, part: hx8k, package: ct256, capacity: {lut: 7680, ff: 7680, bram: 32, uram: 0, dsp: 0}}
- {name: ecp5-25k, family: ecp5, part: 25k, package: CABGA381, capacity: {lut: 24288, ff: 24288, bram: 56, uram: 0, dsp: 28}}
- {name: ecp5-45k, family: ecp5, part: 45k, package: CABGA381, capacity: {lut: 43848, ff: 43848, bram: 108, uram: 0, dsp: 72}}
- {name: ecp5-85k, family: ecp5, part: 85k, package: CABGA381, capacity: {lut: 83640, ff: 83640, bram: 208, uram: 0, dsp: 156}}
- {name: xc7a100t, family: xc7, capacity: {lut: 63400, ff: 126800, bram: 270, uram: 0, dsp: 240}}
- {name: xc7z020, family: xc7, capacity: {lut: 53200, ff: 106400, bram: 280, uram: 0, dsp: 220}}
- {name: xck26, family: xcup, capacity: {lut: 117120, ff: 234240, bram: 288, uram: 64, dsp: 1248}}
