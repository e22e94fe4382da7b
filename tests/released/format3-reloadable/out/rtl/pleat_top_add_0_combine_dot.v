// The sums of products of add_0.combine, which come 1 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_add_0_combine_dot (
    input wire clk,
    input wire [5:0] codes,
    input wire [15:0] weights,
    output wire [10:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [5:0] own_codes = codes;
      wire [15:0] own_weights = weights;

      // Stage 0
      wire [8:0] g3 = {~own_weights[7:0], 1'b1} & {9{~own_codes[1]}};
      wire [8:0] g4 = {own_weights[7], own_weights[7:0]} ^ {9{~own_codes[1]}};
      wire [8:0] g5 = {9{own_codes[0]}} & g4 | {9{~own_codes[0]}} & g3;
      wire [0:0] g6 = ~g5[8];
      wire [7:0] g7 = own_weights[7:0] & {8{own_codes[2]}};
      wire [0:0] g8 = ~g7[7];
      wire [8:0] g9 = {~own_weights[15:8], 1'b1} & {9{~own_codes[4]}};
      wire [8:0] g10 = {own_weights[15], own_weights[15:8]} ^ {9{~own_codes[4]}};
      wire [8:0] g11 = {9{own_codes[3]}} & g10 | {9{~own_codes[3]}} & g9;
      wire [0:0] g12 = ~g11[8];
      wire [7:0] g13 = own_weights[15:8] & {8{own_codes[5]}};
      wire [0:0] g14 = ~g13[7];
      wire [10:0] s15; wire unused_s15; assign {s15, unused_s15} = {1'b0, g8, g7[6:0], g5[1],
          ~own_codes[1], ~own_codes[4]} - {1'b1, ~g14, ~g6, ~g11[7:1],
          ~g5[0], 1'b1};
      wire [7:0] s16; wire unused_s16; assign {s16, unused_s16} = {1'b0, g13[6:0], 1'b0} - {1'b1, ~g12, ~g5[7:2], 1'b1};
      wire [10:0] s17; wire unused_s17; assign {s17, unused_s17} = {s15, 1'b0} - {1'b1, ~s16, 1'b1, ~g11[0],
          1'b1};

      // Stage 1
      reg [10:0] r18; always @(posedge clk) r18 <= s17;

      assign sums[n*11+:11] = r18;
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
