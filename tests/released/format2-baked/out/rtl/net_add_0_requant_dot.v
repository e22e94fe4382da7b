// The sums of products of add_0.requant, which come 1 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module net_add_0_requant_dot (
    input wire clk,
    input wire [15:0] codes,
    input wire [1:0] weights,
    output wire [29:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 2; n = n + 1) begin : copy
      wire [7:0] own_codes = codes[n*8+:8];
      wire [0:0] own_weights = weights[n*1+:1];

      // Stage 0
      wire [14:0] s3 = {1'b0, own_codes, 6'b000001} + {7'b1111111, ~own_codes};

      // Stage 1
      reg [14:0] r4; always @(posedge clk) r4 <= s3;

      assign sums[n*15+:15] = r4;
      wire unused = &{1'b0, clk, own_weights};
    end
  endgenerate
endmodule

`default_nettype wire
