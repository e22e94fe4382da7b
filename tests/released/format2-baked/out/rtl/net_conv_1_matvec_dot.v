// The sums of products of conv_1.matvec, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module net_conv_1_matvec_dot (
    input wire clk,
    input wire [11:0] codes,
    input wire [11:0] weights,
    output wire [13:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 2; n = n + 1) begin : copy
      wire [5:0] own_codes = codes[n*6+:6];
      wire [5:0] own_weights = weights[n*6+:6];

      // Stage 0
      wire [2:0] g3 = own_codes[2:0] & {3{own_weights[0]}};
      wire [3:0] g4 = {~own_codes[2:0], 1'b1} & {4{own_weights[2]}};
      wire [3:0] g5 = {1'b0, own_codes[2:0]} ^ {4{own_weights[2]}};
      wire [3:0] g6 = {4{own_weights[1]}} & g5 | {4{~own_weights[1]}} & g4;
      wire [2:0] g7 = own_codes[5:3] & {3{own_weights[3]}};
      wire [3:0] g8 = {~own_codes[5:3], 1'b1} & {4{own_weights[5]}};
      wire [3:0] g9 = {1'b0, own_codes[5:3]} ^ {4{own_weights[5]}};
      wire [3:0] g10 = {4{own_weights[4]}} & g9 | {4{~own_weights[4]}} & g8;
      wire [5:0] s11 = {1'b0, g6[3:2], g3} + {1'b0, g10[3:2], g6[1:0], g7[0]};
      wire [2:0] s12 = {1'b0, g7[2:1]} + {1'b0, g10[1:0]};

      // Stage 1
      reg [5:0] r13; always @(posedge clk) r13 <= s11;
      reg [2:0] r14; always @(posedge clk) r14 <= s12;
      wire [5:0] s15 = {1'b0, r13[5:1]} + {3'b000, r14};

      // Stage 2
      reg [5:0] r16; always @(posedge clk) r16 <= r13;
      reg [5:0] r17; always @(posedge clk) r17 <= s15;

      assign sums[n*7+:7] = {r17, r16[0]};
      wire unused = &{1'b0, clk, r16[5:1]};
    end
  endgenerate
endmodule

`default_nettype wire
