// The sums of products of dense_1.matvec, which come 1 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_1_matvec_dot (
    input wire clk,
    input wire [2:0] codes,
    input wire [8:0] weights,
    output wire [12:0] sums
);
  wire [2:0] own_codes = codes;
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [8:0] own_weights = weights;

      // Stage 0
      wire [9:0] g3 = {~own_weights, 1'b1} & {10{~own_codes[1]}};
      wire [9:0] g4 = {own_weights[8], own_weights} ^ {10{~own_codes[1]}};
      wire [9:0] g5 = {10{own_codes[0]}} & g4 | {10{~own_codes[0]}} & g3;
      wire [0:0] g6 = ~g5[9];
      wire [8:0] g7 = own_weights & {9{own_codes[2]}};
      wire [0:0] g8 = ~g7[8];
      wire [11:0] s9; wire [0:0] unused_s9; assign {s9, unused_s9} = {2'b00, g7[7:0], 1'b0, ~own_codes[1],
          1'b0} - {1'b1, ~g8, ~g6, ~g5[8:0],
          1'b1};

      // Stage 1
      reg [11:0] r10; always @(posedge clk) r10 <= s9;

      assign sums[n*13+:13] = {1'b0, r10};
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
