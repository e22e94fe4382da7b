// A Yosys techmap that gives behaviour to the ECP5 cells that have none in Yosys's library. A cell in a mode that is
// not modelled stays as it is, or fails on its unknown parameter or port.
{%- macro pins(name, count) %}{% for n in (0..count).rev() %}{{ name }}{{ n }}{% if !loop.last %}, {% endif %}{% endfor %}{% endmacro %}

module DP16KD (
    input CLKA, CEA, OCEA, WEA, RSTA, CLKB, CEB, OCEB, WEB, RSTB,
    input {{ pins("CSA", 3) }}, {{ pins("ADA", 14) }}, {{ pins("DIA", 18) }},
    input {{ pins("CSB", 3) }}, {{ pins("ADB", 14) }}, {{ pins("DIB", 18) }},
    output {{ pins("DOA", 18) }}, {{ pins("DOB", 18) }}
);
  parameter [319:0] {% for n in 0..64 %}INITVAL_{{ "{:02X}"|format(n) }} = 0{% if !loop.last %}, {% endif %}{% endfor %};
  parameter RESETMODE = "SYNC", ASYNC_RESET_RELEASE = "SYNC", GSR = "ENABLED";
{%- for port in ["A", "B"] %}
  parameter DATA_WIDTH_{{ port }} = 18, REGMODE_{{ port }} = "NOREG", CSDECODE_{{ port }} = "0b000";
  parameter CLK{{ port }}MUX = "CLK{{ port }}", WRITEMODE_{{ port }} = "NORMAL", _TECHMAP_CONSTVAL_RST{{ port }}_ = 1;
  localparam MODELLED_{{ port }} = (REGMODE_{{ port }} == "NOREG" || _TECHMAP_CONSTVAL_RST{{ port }}_ === 0) &&
      CSDECODE_{{ port }} == "0b000" &&
      (RESETMODE == "SYNC" || _TECHMAP_CONSTVAL_RST{{ port }}_ === 0);
{%- endfor %}
  wire _TECHMAP_FAIL_ = !MODELLED_A || !MODELLED_B;

  // From 18 bits on, the low address pins enable the bytes. At 36, A writes and B reads through the pins of both.
  wire [13:0] address_a = { {{ pins("ADA", 14) }} }, address_b = { {{ pins("ADB", 14) }} };
  wire [3:0] write_a = !WEA ? 0 : DATA_WIDTH_A >= 18 ? address_a[3:0] : 1;
  wire [1:0] write_b = !WEB ? 0 : DATA_WIDTH_B >= 18 ? address_b[1:0] : 1;
  wire [17:0] in_a = { {{ pins("DIA", 18) }} }, in_b = { {{ pins("DIB", 18) }} };
  wire [71:0] out_a, out_b;
  reg [35:0] held_a, held_b;
  always @(posedge CLKA) if (OCEA) held_a <= out_a[35:0];
  always @(posedge CLKB) if (OCEB && (OCEA || DATA_WIDTH_B != 36)) held_b <= out_b[35:0];
  wire [35:0] word_a = REGMODE_A == "OUTREG" ? held_a : out_a[35:0], word_b = REGMODE_B == "OUTREG" ? held_b : out_b[35:0];
  assign { {{ pins("DOB", 18) }}, {{ pins("DOA", 18) }} } = DATA_WIDTH_B == 36 ? word_b : {word_b[17:0], word_a[17:0]};

  pleat_block_ram #(
      .READ_WIDTH_A(DATA_WIDTH_A == 36 ? 0 : DATA_WIDTH_A), .WRITE_WIDTH_A(DATA_WIDTH_A),
      .READ_WIDTH_B(DATA_WIDTH_B), .WRITE_WIDTH_B(DATA_WIDTH_A == 36 ? 0 : DATA_WIDTH_B),
{%- for port in ["A", "B"] %}
      .MODE_{{ port }}(WRITEMODE_{{ port }} == "READBEFOREWRITE" ? 0 : WRITEMODE_{{ port }} == "WRITETHROUGH" ? 1 : 2),
{%- endfor %}
      .BYTES(2048), .PADDED(1),
      .CONTENTS({ {% for n in (0..64).rev() %}INITVAL_{{ "{:02X}"|format(n) }}{% if !loop.last %}, {% endif %}{% endfor %} })
  ) memory (
      .clk_a(CLKAMUX == "INV" ? !CLKA : CLKA), .enable_a(CEA && !{ {{ pins("CSA", 3) }} }), .reset_a(RSTA),
      .address_a({1'b0, address_a}), .write_a({4'b0, write_a}), .in_a({36'b0, in_b, in_a}), .out_a(out_a),
      .clk_b(CLKBMUX == "INV" ? !CLKB : CLKB), .enable_b(CEB && !{ {{ pins("CSB", 3) }} }), .reset_b(RSTB),
      .address_b({1'b0, address_b}), .write_b({6'b0, write_b}), .in_b({54'b0, in_b}), .out_b(out_b));
endmodule

// Of its registers, synthesis uses only that of the product.
module MULT18X18D (
    input CLK0, CE0, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
    input {{ pins("A", 18) }}, {{ pins("B", 18) }}, {{ pins("C", 18) }},
    output {{ pins("P", 36) }}
);
  parameter REG_OUTPUT_CLK = "NONE", _TECHMAP_CONSTVAL_SOURCEA_ = 1, _TECHMAP_CONSTVAL_SOURCEB_ = 1;
  wire _TECHMAP_FAIL_ = _TECHMAP_CONSTVAL_SOURCEA_ !== 0 || _TECHMAP_CONSTVAL_SOURCEB_ !== 0;

  wire signed [18:0] a = {SIGNEDA && A17, {{ pins("A", 18) }} }, b = {SIGNEDB && B17, {{ pins("B", 18) }} };
  wire [35:0] product = a * b;
  reg [35:0] held;
  always @(posedge CLK0) if (RST0) held <= 0; else if (CE0) held <= product;
  assign { {{ pins("P", 36) }} } = REG_OUTPUT_CLK == "CLK0" ? held : product;
endmodule
