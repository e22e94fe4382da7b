// The sums of products of dense_1.requant, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_1_requant_dot (
    input wire clk,
    input wire [12:0] codes,
    input wire [3:0] weights,
    output wire [18:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [12:0] own_codes = codes;
      wire [3:0] own_weights = weights;

      // Stage 0
      wire [12:0] g3 = own_codes & {13{own_weights[0]}};
      wire [12:0] g4 = own_codes & {13{own_weights[1]}};
      wire [13:0] g5 = {~own_codes, 1'b1} & {14{own_weights[3]}};
      wire [13:0] g6 = {1'b0, own_codes} ^ {14{own_weights[3]}};
      wire [13:0] g7 = {14{own_weights[2]}} & g6 | {14{~own_weights[2]}} & g5;
      wire [13:0] s8 = {1'b0, g4[12], g3[12:1]} + {1'b0, g7[11:0], g4[0]};

      // Stage 1
      reg [12:0] r9; always @(posedge clk) r9 <= g4;
      reg [13:0] r10; always @(posedge clk) r10 <= s8;
      reg [13:0] r11; always @(posedge clk) r11 <= g7;
      wire [14:0] s12 = {1'b0, r11[13], r10[13:12], r9[11:1]} + {2'b00, r11[12], 1'b0, r10[11:1]};
      reg [12:0] r13; always @(posedge clk) r13 <= g3;

      // Stage 2
      reg [12:0] r14; always @(posedge clk) r14 <= r13;
      reg [13:0] r15; always @(posedge clk) r15 <= r10;
      reg [14:0] r16; always @(posedge clk) r16 <= s12;

      assign sums[n*19+:19] = {2'b00, r16, r15[0], r14[0]};
      wire unused = &{1'b0, clk, r15[13:1], r14[12:1],
          r11[11:0], r9[12], r9[0]};
    end
  endgenerate
endmodule

`default_nettype wire
