// A Yosys techmap that gives behaviour to the AMD cells that have none in Yosys's library. A cell in a mode that is
// not modelled stays as it is, or fails on its unknown parameter or port.
{%- for (series, i, o) in [(1, "I", "O"), (2, "IN", "OUT")] %}
{%- for size in 1..=2 %}
{%- let bytes = 2 * size %}

module RAMB{{ 18 * size }}E{{ series }} (
    input CLKARDCLK, CLKBWRCLK, ENARDEN, ENBWREN, RSTRAMARSTRAM, RSTRAMB,
    input REGCEAREGCE, REGCEB, RSTREGARSTREG, RSTREGB,
    input ADDRENA, ADDRENB, SLEEP, CASCADEINA, CASCADEINB,
    output CASCADEOUTA, CASCADEOUTB,
    input [15:0] ADDRARDADDR, ADDRBWRADDR,
    input [{{ bytes - 1 }}:0] WEA,
    input [{{ 2 * bytes - 1 }}:0] WEBWE,
{%- for port in ["A", "B"] %}
    input [{{ 8 * bytes - 1 }}:0] D{{ i }}{{ port }}D{{ i }},
    input [{{ bytes - 1 }}:0] D{{ i }}P{{ port }}D{{ i }}P,
    output [{{ 8 * bytes - 1 }}:0] D{{ o }}{{ port }}D{{ o }},
    output [{{ bytes - 1 }}:0] D{{ o }}P{{ port }}D{{ o }}P{% if loop.first %},{% endif %}
{%- endfor %}
);
  localparam PINS = {{ 9 * bytes }};
  parameter RAM_MODE = "TDP";
  parameter [255:0] {% for n in 0..64 * size %}INIT_{{ "{:02X}"|format(n) }} = 0, {% endfor %}
      {% for n in 0..8 * size %}INITP_{{ "{:02X}"|format(n) }} = 0{% if !loop.last %}, {% endif %}{% endfor %};
{%- for port in ["A", "B"] %}
  parameter READ_WIDTH_{{ port }} = 0, WRITE_WIDTH_{{ port }} = 0, DO{{ port }}_REG = {{ series - 1 }};
  parameter [87:0] WRITE_MODE_{{ port }} = "{% if *series == 1 %}WRITE_FIRST{% else %}NO_CHANGE{% endif %}";
  parameter [39:0] RAM_EXTENSION_{{ port }} = "NONE";
  parameter [PINS-1:0] INIT_{{ port }} = 0, SRVAL_{{ port }} = 0;
{%- endfor %}
{%- if *series == 1 %}
  wire _TECHMAP_FAIL_ = DOA_REG || DOB_REG;
{%- else %}
  parameter _TECHMAP_CONSTVAL_ADDRENA_ = 0, _TECHMAP_CONSTVAL_ADDRENB_ = 0, _TECHMAP_CONSTVAL_SLEEP_ = 1;
  wire _TECHMAP_FAIL_ = DOA_REG || DOB_REG ||
      _TECHMAP_CONSTVAL_ADDRENA_ !== 1 || _TECHMAP_CONSTVAL_ADDRENB_ !== 1 || _TECHMAP_CONSTVAL_SLEEP_ !== 0;
{%- endif %}

  // The pins have the ninth bits above all others.
  function [PINS-1:0] as_bytes(input [PINS-1:0] pins, input integer width);
    integer i, count;
    begin
      count = width > PINS ? {{ bytes }} : width / 9;
      as_bytes = pins;
      for (i = 0; i < {{ bytes }}; i = i + 1) if (i < count) as_bytes[9*i+:9] = {pins[8*count+i], pins[8*i+:8]};
    end
  endfunction

  // At twice the width of a port, A reads and B writes through the pins of both.
  wire [71:0] out_A, out_B;
  wire [PINS-1:0] in_A, in_B, read_A = out_A, read_B = READ_WIDTH_A > PINS ? out_A >> PINS : out_B;
{%- for (port, clock, enable, address) in [("A", "CLKARDCLK", "ENARDEN", "ADDRARDADDR"), ("B", "CLKBWRCLK", "ENBWREN", "ADDRBWRADDR")] %}

  // Two blocks cascade into one of 64K bits, and the upper one gives the result.
  wire upper_{{ port }} = RAM_EXTENSION_{{ port }} == "UPPER";
  wire chosen_{{ port }} = RAM_EXTENSION_{{ port }} == "NONE" || {{ address }}[15] == upper_{{ port }};
  reg was_chosen_{{ port }} = 1;
  always @(posedge {{ clock }}) if ({{ enable }}) was_chosen_{{ port }} <= chosen_{{ port }};
  wire [PINS-1:0] result_{{ port }} = upper_{{ port }} && !was_chosen_{{ port }} ? CASCADEIN{{ port }} : read_{{ port }};
  assign CASCADEOUT{{ port }} = read_{{ port }}[0];
{%- for n in 0..bytes %}
  assign in_{{ port }}[{{ 9 * n }}+:9] = {D{{ i }}P{{ port }}D{{ i }}P[{{ n }}], D{{ i }}{{ port }}D{{ i }}[{{ 8 * n }}+:8]};
  assign {D{{ o }}P{{ port }}D{{ o }}P[{{ n }}], D{{ o }}{{ port }}D{{ o }}[{{ 8 * n }}+:8]} = result_{{ port }}[{{ 9 * n }}+:9];
{%- endfor %}
{%- endfor %}

  pleat_block_ram #(
{%- for port in ["A", "B"] %}
      .READ_WIDTH_{{ port }}(READ_WIDTH_{{ port }}), .WRITE_WIDTH_{{ port }}(WRITE_WIDTH_{{ port }}),
      .MODE_{{ port }}(WRITE_MODE_{{ port }} == "READ_FIRST" ? 0 : WRITE_MODE_{{ port }} == "WRITE_FIRST" ? 1 : 2),
      .DEFINED_{{ port }}(WRITE_MODE_{{ port }} == "READ_FIRST"),
{%- endfor %}
      .FIRST_A({as_bytes(INIT_B, READ_WIDTH_A), as_bytes(INIT_A, READ_WIDTH_A)}), .FIRST_B(as_bytes(INIT_B, READ_WIDTH_B)),
      .RESET_A({as_bytes(SRVAL_B, READ_WIDTH_A), as_bytes(SRVAL_A, READ_WIDTH_A)}), .RESET_B(as_bytes(SRVAL_B, READ_WIDTH_B)),
      .BYTES({{ 2048 * size }}),
      .CONTENTS({ {% for n in (0..8 * size).rev() %}INITP_{{ "{:02X}"|format(n) }}, {% endfor %}
          {% for n in (0..64 * size).rev() %}INIT_{{ "{:02X}"|format(n) }}{% if !loop.last %}, {% endif %}{% endfor %} })
  ) memory (
      .clk_a(CLKARDCLK), .enable_a(ENARDEN), .reset_a(ENARDEN && RSTRAMARSTRAM), .address_a(ADDRARDADDR[14:0]),
      .write_a(chosen_A ? 8'b0 | WEA : 8'b0), .in_a(72'b0 | in_A), .out_a(out_A),
      .clk_b(CLKBWRCLK), .enable_b(ENBWREN), .reset_b(ENBWREN && RSTRAMB), .address_b(ADDRBWRADDR[14:0]),
      .write_b(chosen_B ? 8'b0 | WEBWE : 8'b0), .in_b(72'b0 | (WRITE_WIDTH_B > PINS ? {in_B, in_A} : in_B)), .out_b(out_B));
endmodule
{%- endfor %}
{%- endfor %}

// As a bare multiplier, which is all that Yosys makes of it.
module DSP48E2 (
    input [29:0] A, ACIN,
    input [17:0] B, BCIN,
    input [47:0] C, PCIN,
    input [26:0] D,
    input [8:0] OPMODE,
    input [4:0] INMODE,
    input [3:0] ALUMODE,
    input [2:0] CARRYINSEL,
    input CARRYIN,
    output [47:0] P
);
  parameter ACASCREG = 1, ADREG = 1, ALUMODEREG = 1, AREG = 1, BCASCREG = 1, BREG = 1, CARRYINREG = 1;
  parameter CARRYINSELREG = 1, CREG = 1, DREG = 1, INMODEREG = 1, MREG = 1, OPMODEREG = 1, PREG = 1;
  parameter A_INPUT = "DIRECT", B_INPUT = "DIRECT", AMULTSEL = "A", BMULTSEL = "B";
  parameter USE_MULT = "MULTIPLY", USE_SIMD = "ONE48";
  parameter _TECHMAP_CONSTVAL_OPMODE_ = 0, _TECHMAP_CONSTVAL_INMODE_ = 1, _TECHMAP_CONSTVAL_ALUMODE_ = 1;
  parameter _TECHMAP_CONSTVAL_CARRYINSEL_ = 1, _TECHMAP_CONSTVAL_CARRYIN_ = 1;
  wire _TECHMAP_FAIL_ = ALUMODEREG || AREG || BREG || CARRYINREG || CARRYINSELREG || INMODEREG || MREG || OPMODEREG ||
      PREG || A_INPUT != "DIRECT" || B_INPUT != "DIRECT" || AMULTSEL != "A" || BMULTSEL != "B" ||
      USE_MULT != "MULTIPLY" || USE_SIMD != "ONE48" || _TECHMAP_CONSTVAL_OPMODE_ !== 5 ||
      {_TECHMAP_CONSTVAL_INMODE_, _TECHMAP_CONSTVAL_ALUMODE_, _TECHMAP_CONSTVAL_CARRYINSEL_, _TECHMAP_CONSTVAL_CARRYIN_} !== 0;

  assign P = $signed(A[26:0]) * $signed(B);
endmodule
