// The sums of products of dense_1.matvec, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_1_matvec_dot (
    input wire clk,
    input wire [5:0] codes,
    input wire [17:0] weights,
    output wire [12:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [5:0] own_codes = codes;
      wire [17:0] own_weights = weights;

      // Stage 0
      wire [9:0] g3 = {~own_weights[8:0], 1'b1} & {10{~own_codes[1]}};
      wire [9:0] g4 = {own_weights[8], own_weights[8:0]} ^ {10{~own_codes[1]}};
      wire [9:0] g5 = {10{own_codes[0]}} & g4 | {10{~own_codes[0]}} & g3;
      wire [0:0] g6 = ~g5[9];
      wire [8:0] g7 = own_weights[8:0] & {9{own_codes[2]}};
      wire [0:0] g8 = ~g7[8];
      wire [9:0] g9 = {~own_weights[17:9], 1'b1} & {10{~own_codes[4]}};
      wire [9:0] g10 = {own_weights[17], own_weights[17:9]} ^ {10{~own_codes[4]}};
      wire [9:0] g11 = {10{own_codes[3]}} & g10 | {10{~own_codes[3]}} & g9;
      wire [0:0] g12 = ~g11[9];
      wire [8:0] g13 = own_weights[17:9] & {9{own_codes[5]}};
      wire [0:0] g14 = ~g13[8];
      wire [11:0] s15 = {1'b0, g8, g7[7:0], g5[1],
          ~own_codes[1]} + {1'b0, g14, g6, g11[8:1],
          g5[0]} + {11'b00000000000, ~own_codes[4]};
      wire [8:0] s16 = {1'b0, g13[7:0]} + {1'b0, g12, g5[8:2]};

      // Stage 1
      reg [9:0] r17; always @(posedge clk) r17 <= g11;
      reg [11:0] r18; always @(posedge clk) r18 <= s15;
      reg [8:0] r19; always @(posedge clk) r19 <= s16;
      wire [12:0] s20 = {1'b0, r18[11:1], r17[0]} + {2'b00, r19, 1'b0, r18[0]};

      // Stage 2
      reg [12:0] r21; always @(posedge clk) r21 <= s20;

      assign sums[n*13+:13] = r21;
      wire unused = &{1'b0, clk, r17[9:1]};
    end
  endgenerate
endmodule

`default_nettype wire
