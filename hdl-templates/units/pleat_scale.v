// Requantizes with a multiplier and a shift: (code * factor + offset) >> SHIFT, clamped to LOW..HIGH.
`default_nettype none

module pleat_scale #(
    parameter LANES = 1,
    parameter IN_BITS = 2,
    parameter OUT_BITS = 1,
    parameter SUM_BITS = 4,  // this and the next four describe pleat_clamp
    parameter SHIFT = 1,
    parameter [OUT_BITS-1:0] LOW = 0,
    parameter [OUT_BITS-1:0] HIGH = 1,
    parameter TIES = 0,
    parameter FOLDS = 1,  // this and the next two describe pleat_sets
    parameter ROWS = 1,
    parameter SET_BITS = 1,
    parameter DOT_CYCLES = 0,  // from the ports dot_codes and dot_weights to dot_sums
    parameter WEIGHT_BITS = 1,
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
    input wire [LANES*SUM_BITS-1:0] offsets_data,
    output wire [LANES*IN_BITS-1:0] dot_codes,
    output wire [LANES*WEIGHT_BITS-1:0] dot_weights,
    input wire [LANES*SUM_BITS-1:0] dot_sums
);
  localparam TIE_CYCLES = TIES != 0 ? 1 : 0;

  wire push = in_valid && in_ready;
  wire [LANES*OUT_BITS-1:0] levels;
  assign dot_weights = factors_data;

  pleat_sets #(.FOLDS(FOLDS), .ROWS(ROWS), .SET_BITS(SET_BITS)) sets (
      .clk(clk), .rst_n(rst_n), .push(push), .set_index(factors_address), .rows_address(rows_address), .rows_data(rows_data));
  pleat_delay #(.WIDTH(LANES * IN_BITS), .CYCLES(2)) until_factors (.clk(clk), .rst_n(1'b1), .now(in_data), .later(dot_codes));
  pleat_delay #(.WIDTH(SET_BITS), .CYCLES(DOT_CYCLES)) until_offsets (
      .clk(clk), .rst_n(1'b1), .now(factors_address), .later(offsets_address));

  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      reg [SUM_BITS-1:0] sum;
      always @(posedge clk) sum <= dot_sums[n*SUM_BITS+:SUM_BITS] + offsets_data[n*SUM_BITS+:SUM_BITS];
      pleat_clamp #(
          .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS), .SHIFT(SHIFT), .LOW(LOW), .HIGH(HIGH), .TIES(TIES), .CYCLES(TIE_CYCLES)
      ) clamp (.clk(clk), .sum(sum), .clamped(levels[n*OUT_BITS+:OUT_BITS]));
    end
  endgenerate

  pleat_results #(.WIDTH(LANES * OUT_BITS), .DELAY(DOT_CYCLES + TIE_CYCLES + 3), .CREDITS(CREDITS)) results (
      .clk(clk), .rst_n(rst_n), .start(push), .can_start(in_ready), .result(levels),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
