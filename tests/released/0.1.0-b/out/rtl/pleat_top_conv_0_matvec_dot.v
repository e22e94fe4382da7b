// The sums of products of conv_0.matvec, which come 0 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_conv_0_matvec_dot (
    input wire clk,
    input wire [2:0] codes,
    input wire [3:0] weights,
    output wire [11:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 2; n = n + 1) begin : copy
      wire [2:0] own_codes = codes;
      wire [1:0] own_weights = weights[n*2+:2];

      // Stage 0
      wire [3:0] g3 = {~own_codes, 1'b1} & {4{own_weights[1]}};
      wire [3:0] g4 = {1'b0, own_codes} ^ {4{own_weights[1]}};
      wire [3:0] g5 = {4{own_weights[0]}} & g4 | {4{~own_weights[0]}} & g3;

      assign sums[n*6+:6] = {2'b00, g5};
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
