# The iCEBreaker by 1BitSquared. The pins and the oscillator are those of icebreaker/icebreaker.pcf and
# icebreaker/pll_uart in github.com/icebreaker-fpga/icebreaker-verilog-examples. The loader's name for the board is
# from doc/boards.yml in github.com/trabucayre/openFPGALoader.
device: [ice40-up5k]
package: sg48
oscillator_mhz: 12
pll_pad: true
clock_mhz: 36
baud: 3000000
loader: ice40_generic
pins:
  oscillator: "35"
  rx: "6"
  tx: "9"
  reset_n: "10"
