// The sums of products of dense_0.requant, which come 1 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module net_dense_0_requant_dot (
    input wire clk,
    input wire [9:0] codes,
    input wire [16:0] weights,
    output wire [25:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [9:0] own_codes = codes;
      wire [16:0] own_weights = weights;

      // Stage 0
      wire [26:0] p3 = $signed({1'b0, own_codes}) * $signed(own_weights);

      // Stage 1
      reg [26:0] r4; always @(posedge clk) r4 <= p3;

      assign sums[n*26+:26] = r4[25:0];
      wire unused = &{1'b0, clk, r4[26]};
    end
  endgenerate
endmodule

`default_nettype wire
