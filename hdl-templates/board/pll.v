// Makes {{ clock.mhz }} MHz of the oscillator's {{ board.oscillator_mhz }} MHz. A simulation has a model in place of this module.
`default_nettype none

module {{ top }}_board_pll (
    input wire oscillator,
    output wire clk,
    output wire locked,
    output wire is_simulated
);
  assign is_simulated = 1'b0;
{%- match clock.dividers %}
{%- when Dividers::None %}
  assign {clk, locked} = {oscillator, 1'b1};
{%- when Dividers::Ice40 { reference, feedback, output_shift, filter_range } %}
  SB_PLL40_{% if board.pll_pad %}PAD{% else %}CORE{% endif %} #(
      .FEEDBACK_PATH("SIMPLE"), .DIVR(4'd{{ reference - 1 }}), .DIVF(7'd{{ feedback - 1 }}), .DIVQ(3'd{{ output_shift }}), .FILTER_RANGE(3'd{{ filter_range }})
  ) pll (
      .{% if board.pll_pad %}PACKAGEPIN{% else %}REFERENCECLK{% endif %}(oscillator), .PLLOUTGLOBAL(clk), .LOCK(locked), .RESETB(1'b1), .BYPASS(1'b0));
{%- when Dividers::Ecp5 { reference, feedback, output } %}
  (* FREQUENCY_PIN_CLKI = "{{ board.oscillator_mhz }}", FREQUENCY_PIN_CLKOP = "{{ clock.mhz }}" *)
  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
      .FEEDBK_PATH("CLKOP"), .CLKI_DIV({{ reference }}), .CLKFB_DIV({{ feedback }}),
      .CLKOP_ENABLE("ENABLED"), .CLKOP_DIV({{ output }}), .CLKOP_CPHASE({{ output - 1 }}), .CLKOP_FPHASE(0)
  ) pll (
      .CLKI(oscillator), .CLKFB(clk), .CLKOP(clk), .LOCK(locked),
      .RST(1'b0), .STDBY(1'b0), .PLLWAKESYNC(1'b0), .ENCLKOP(1'b0),
      .PHASESEL0(1'b0), .PHASESEL1(1'b0), .PHASEDIR(1'b1), .PHASESTEP(1'b1), .PHASELOADREG(1'b1));
{%- endmatch %}
endmodule

`default_nettype wire

