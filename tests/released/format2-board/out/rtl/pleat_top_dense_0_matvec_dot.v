// The sums of products of dense_0.matvec, which come 1 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_0_matvec_dot (
    input wire clk,
    input wire [7:0] codes,
    input wire [2:0] weights,
    output wire [14:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [7:0] own_codes = codes;
      wire [2:0] own_weights = weights;

      // Stage 0
      wire [7:0] g3 = own_codes & {8{own_weights[0]}};
      wire [8:0] g4 = {~own_codes, 1'b1} & {9{own_weights[2]}};
      wire [8:0] g5 = {1'b0, own_codes} ^ {9{own_weights[2]}};
      wire [8:0] g6 = {9{own_weights[1]}} & g5 | {9{~own_weights[1]}} & g4;
      wire [9:0] s7 = {3'b000, g3[7:1]} + {1'b0, g6};

      // Stage 1
      reg [7:0] r8; always @(posedge clk) r8 <= g3;
      reg [9:0] r9; always @(posedge clk) r9 <= s7;

      assign sums[n*15+:15] = {4'b0000, r9, r8[0]};
      wire unused = &{1'b0, clk, r8[7:1]};
    end
  endgenerate
endmodule

`default_nettype wire
