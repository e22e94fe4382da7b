// The sums of products of conv_0.matvec, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_conv_0_matvec_dot (
    input wire clk,
    input wire [53:0] codes,
    input wire [11:0] weights,
    output wire [13:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [53:0] own_codes = codes;
      wire [11:0] own_weights = weights;

      // Stage 0
      wire [8:0] g3 = own_codes[8:0] ^ {9{own_weights[1]}};
      wire [8:0] g4 = g3 & {9{own_weights[0]}};
      wire [8:0] g5 = own_codes[17:9] ^ {9{own_weights[3]}};
      wire [8:0] g6 = g5 & {9{own_weights[2]}};
      wire [8:0] g7 = own_codes[26:18] ^ {9{own_weights[5]}};
      wire [8:0] g8 = g7 & {9{own_weights[4]}};
      wire [8:0] g9 = own_codes[35:27] ^ {9{own_weights[7]}};
      wire [8:0] g10 = g9 & {9{own_weights[6]}};
      wire [8:0] g11 = own_codes[44:36] ^ {9{own_weights[9]}};
      wire [8:0] g12 = g11 & {9{own_weights[8]}};
      wire [8:0] g13 = own_codes[53:45] ^ {9{own_weights[11]}};
      wire [8:0] g14 = g13 & {9{own_weights[10]}};
      wire [9:0] s15; wire unused_s15; assign {s15, unused_s15} = {1'b0, g4, g10[0]} - {1'b1, ~g6, 1'b1};
      wire [8:0] s16; wire unused_s16; assign {s16, unused_s16} = {1'b0, g10[8:1], 1'b0} - {1'b1, ~g12[8:1], 1'b1};
      wire [10:0] s17; wire unused_s17; assign {s17, unused_s17} = {1'b0, s15, g12[0]} - {1'b1, ~s16[8], ~g8, 1'b1};
      wire [8:0] s18; wire unused_s18; assign {s18, unused_s18} = {1'b0, s16[7:0], 1'b0} - {1'b1, ~g14[8:1], 1'b1};

      // Stage 1
      reg [8:0] r19; always @(posedge clk) r19 <= g14;
      reg [10:0] r20; always @(posedge clk) r20 <= s17;
      reg [8:0] r21; always @(posedge clk) r21 <= s18;
      wire [11:0] s22; wire unused_s22; assign {s22, unused_s22} = {1'b0, r20[10:1], r19[0], 1'b0} - {2'b11, ~r21, ~r20[0], 1'b1};

      // Stage 2
      reg [11:0] r23; always @(posedge clk) r23 <= s22;

      assign sums[n*14+:14] = {2'b00, r23};
      wire unused = &{1'b0, clk, r19[8:1]};
    end
  endgenerate
endmodule

`default_nettype wire
