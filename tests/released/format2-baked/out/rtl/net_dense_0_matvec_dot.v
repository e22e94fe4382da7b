// The sums of products of dense_0.matvec, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module net_dense_0_matvec_dot (
    input wire clk,
    input wire [7:0] codes,
    input wire [7:0] weights,
    output wire [9:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [7:0] own_codes = codes;
      wire [7:0] own_weights = weights;

      // Stage 0
      wire [7:0] p3 = $signed({1'b0, own_codes[3:0]}) * $signed(own_weights[3:0]);
      wire [7:0] p4 = $signed({1'b0, own_codes[7:4]}) * $signed(own_weights[7:4]);

      // Stage 1
      reg [7:0] r5; always @(posedge clk) r5 <= p3;
      reg [7:0] r6; always @(posedge clk) r6 <= p4;
      wire [8:0] s7 = {1'b0, ~r5[7], r5[6:0]} + {1'b0, ~r6[7], r6[6:0]};

      // Stage 2
      reg [8:0] r8; always @(posedge clk) r8 <= s7;

      assign sums[n*10+:10] = {1'b0, r8};
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
