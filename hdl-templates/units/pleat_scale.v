// Requantizes with a multiplier and a shift: (code * factor + offset) >> SHIFT, clamped to LOW..HIGH.
`default_nettype none

module pleat_scale #(
    parameter LANES = 1,
    parameter IN_BITS = 2,
    parameter OUT_BITS = 1,
    parameter SUM_BITS = 4,  // two's complement, and more than SHIFT + OUT_BITS
    parameter SHIFT = 1,
    parameter [OUT_BITS-1:0] LOW = 0,
    parameter [OUT_BITS-1:0] HIGH = 1,
    parameter TIES = 0,  // where the shift drops only zeros: 1 lowers an odd level, 2 an even one
    parameter FOLDS = 1,  // this and the next two describe pleat_sets
    parameter ROWS = 1,
    parameter SET_BITS = 1,
    parameter DOT_CYCLES = 0,  // this and the next two describe pleat_dot
    parameter WEIGHT_BITS = 1,
    parameter FORM = 2,
    parameter CREDITS = 6,
    parameter ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1
) (
    input wire clk,
    input wire rst_n,
    input wire [LANES*IN_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [ROW_BITS-1:0] rows_address,
    input wire [SET_BITS-1:0] rows_data,
    output wire [SET_BITS-1:0] factors_address,
    input wire [LANES*WEIGHT_BITS-1:0] factors_data,
    output wire [SET_BITS-1:0] offsets_address,
    input wire [LANES*SUM_BITS-1:0] offsets_data
);
  localparam LEVEL_BITS = SUM_BITS - SHIFT;
  localparam [SUM_BITS-1:0] DROPPED = ~({SUM_BITS{1'b1}} << SHIFT);
  localparam TIE_CYCLES = TIES != 0 ? 1 : 0;

  wire push = in_valid && in_ready;
  wire [LANES*IN_BITS-1:0] codes;
  wire [LANES*OUT_BITS-1:0] levels;

  pleat_sets #(.FOLDS(FOLDS), .ROWS(ROWS), .SET_BITS(SET_BITS)) sets (
      .clk(clk), .rst_n(rst_n), .push(push), .set_index(factors_address), .rows_address(rows_address), .rows_data(rows_data));
  pleat_delay #(.WIDTH(LANES * IN_BITS), .CYCLES(2)) until_factors (.clk(clk), .rst_n(1'b1), .now(in_data), .later(codes));
  pleat_delay #(.WIDTH(SET_BITS), .CYCLES(DOT_CYCLES)) until_offsets (
      .clk(clk), .rst_n(1'b1), .now(factors_address), .later(offsets_address));

  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      wire [SUM_BITS-1:0] product;
      reg [SUM_BITS-1:0] sum;
      pleat_dot #(.CODE_BITS(IN_BITS), .WEIGHT_BITS(WEIGHT_BITS), .SUM_BITS(SUM_BITS), .FORM(FORM)) multiplier (
          .clk(clk), .codes(codes[n*IN_BITS+:IN_BITS]), .weights(factors_data[n*WEIGHT_BITS+:WEIGHT_BITS]), .sum(product));
      always @(posedge clk) sum <= product + offsets_data[n*SUM_BITS+:SUM_BITS];

      wire lowers = TIES != 0 && (sum & DROPPED) == 0 && sum[SHIFT] == (TIES == 1);
      wire [LEVEL_BITS-1:0] level;
      pleat_delay #(.WIDTH(LEVEL_BITS), .CYCLES(TIE_CYCLES)) tie_register (
          .clk(clk), .rst_n(1'b1), .now(sum[SUM_BITS-1:SHIFT] - {{(LEVEL_BITS - 1) {1'b0}}, lowers}), .later(level));

      wire [OUT_BITS-1:0] low_bits = level[OUT_BITS-1:0];
      wire [OUT_BITS:0] from_low = {1'b0, low_bits} - {1'b0, LOW}, to_high = {1'b0, HIGH} - {1'b0, low_bits};
      wire unused = &{1'b0, from_low, to_high};
      assign levels[n*OUT_BITS+:OUT_BITS] =
          level[LEVEL_BITS-1] ? LOW
          : level[LEVEL_BITS-1:OUT_BITS] != 0 || !(&HIGH) && to_high[OUT_BITS] ? HIGH
          : |LOW && from_low[OUT_BITS] ? LOW : low_bits;
    end
  endgenerate

  pleat_results #(.WIDTH(LANES * OUT_BITS), .DELAY(DOT_CYCLES + TIE_CYCLES + 3), .CREDITS(CREDITS)) results (
      .clk(clk), .rst_n(rst_n), .start(push), .can_start(in_ready), .result(levels),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
