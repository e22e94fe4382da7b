// The sums of products of dense_0.matvec, which come 3 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_0_matvec_dot (
    input wire clk,
    input wire [15:0] codes,
    input wire [55:0] weights,
    output wire [27:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [15:0] own_codes = codes;
      wire [55:0] own_weights = weights;

      // Stage 0
      wire [19:0] p3 = $signed({1'b0, own_codes[3:0]}) * $signed({own_weights[34:28], {3{own_weights[6]}}, own_weights[6:0]});
      wire [19:0] p4 = $signed({1'b0, own_codes[7:4]}) * $signed({own_weights[41:35], {3{own_weights[13]}}, own_weights[13:7]});
      wire [19:0] p5 = $signed({1'b0, own_codes[11:8]}) * $signed({own_weights[48:42], {3{own_weights[20]}}, own_weights[20:14]});
      wire [19:0] p6 = $signed({1'b0, own_codes[15:12]}) * $signed({own_weights[55:49], {3{own_weights[27]}}, own_weights[27:21]});

      // Stage 1
      reg [19:0] r7; always @(posedge clk) r7 <= p3;
      reg [19:0] r8; always @(posedge clk) r8 <= p4;
      reg [19:0] r9; always @(posedge clk) r9 <= p5;
      wire [0:0] g10 = r7[0] ^ r8[0] ^ r9[0];
      wire [0:0] g11 = r7[0] & r8[0] | r9[0] & (r7[0] | r8[0]);
      wire [0:0] g12 = r7[2] ^ r8[2] ^ r9[2];
      wire [0:0] g13 = r7[2] & r8[2] | r9[2] & (r7[2] | r8[2]);
      wire [0:0] g14 = r7[4] ^ r8[4] ^ r9[4];
      wire [0:0] g15 = r7[4] & r8[4] | r9[4] & (r7[4] | r8[4]);
      wire [0:0] g16 = r7[6] ^ r8[6] ^ r9[6];
      wire [0:0] g17 = r7[6] & r8[6] | r9[6] & (r7[6] | r8[6]);
      wire [0:0] g18 = r7[8] ^ r8[8] ^ r9[8];
      wire [0:0] g19 = r7[8] & r8[8] | r9[8] & (r7[8] | r8[8]);
      reg [19:0] r20; always @(posedge clk) r20 <= p6;
      wire [10:0] s21; wire unused_s21; assign {s21, unused_s21} = {1'b0, ~r7[9], r20[8:0], 1'b0} - {1'b1, ~g19, ~g18, ~g17,
          ~g16, ~g15, ~g14, ~g13,
          ~g12, ~g11, ~g10, 1'b1};
      wire [1:0] s22; wire unused_s22; assign {s22, unused_s22} = {1'b0, r7[1], r9[1]} - {1'b1, ~r8[1], 1'b1};
      wire [1:0] s23; wire unused_s23; assign {s23, unused_s23} = {1'b0, r7[3], r9[3]} - {1'b1, ~r8[3], 1'b1};
      wire [1:0] s24; wire unused_s24; assign {s24, unused_s24} = {1'b0, r7[5], r9[5]} - {1'b1, ~r8[5], 1'b1};
      wire [1:0] s25; wire unused_s25; assign {s25, unused_s25} = {1'b0, r7[7], r9[7]} - {1'b1, ~r8[7], 1'b1};
      wire [1:0] s26; wire unused_s26; assign {s26, unused_s26} = {1'b0, ~r8[9], ~r20[9]} - {1'b1, r9[9], 1'b1};
      wire [10:0] s27; wire unused_s27; assign {s27, unused_s27} = {1'b0, s21[10:1], 1'b0} - {1'b1, ~s26, ~s25, ~s24,
          ~s23, ~s22, 1'b1};
      wire [0:0] g28 = r7[9] ^ r7[10] ^ r8[9];
      wire [0:0] g29 = r7[9] & r7[10] | r8[9] & (r7[9] | r7[10]);
      wire [0:0] g30 = g28 ^ r8[10] ^ r9[9];
      wire [0:0] g31 = g28 & r8[10] | r9[9] & (g28 | r8[10]);
      wire [0:0] g32 = g29 ^ g31;
      wire [0:0] g33 = g29 & g31;
      wire [0:0] g34 = r7[13] ^ r8[13] ^ r9[13];
      wire [0:0] g35 = r7[13] & r8[13] | r9[13] & (r7[13] | r8[13]);
      wire [0:0] g36 = r7[15] ^ r8[15] ^ r9[15];
      wire [0:0] g37 = r7[15] & r8[15] | r9[15] & (r7[15] | r8[15]);
      wire [0:0] g38 = r7[17] ^ r8[17] ^ r9[17];
      wire [0:0] g39 = r7[17] & r8[17] | r9[17] & (r7[17] | r8[17]);
      wire [10:0] s40; wire unused_s40; assign {s40, unused_s40} = {1'b0, ~r7[19], r20[18:13], r9[12:10],
          r20[9]} - {1'b1, r8[19], ~g39, ~g38,
          ~g37, ~g36, ~g35, ~g34,
          ~g33, ~g32, ~g30, 1'b1};
      wire [2:0] s41; wire unused_s41; assign {s41, unused_s41} = {1'b0, r7[12:11], r20[11]} - {1'b1, ~r8[12:11], 1'b1};
      wire [1:0] s42; wire unused_s42; assign {s42, unused_s42} = {1'b0, r7[14], r9[14]} - {1'b1, ~r8[14], 1'b1};
      wire [1:0] s43; wire unused_s43; assign {s43, unused_s43} = {1'b0, r7[16], r9[16]} - {1'b1, ~r8[16], 1'b1};
      wire [2:0] s44; wire unused_s44; assign {s44, unused_s44} = {1'b0, ~r9[19], r7[18], r9[18]} - {1'b1, r20[19], ~r8[18], 1'b1};
      wire [11:0] s45; wire unused_s45; assign {s45, unused_s45} = {1'b0, s40[10:1], r20[10], 1'b0} - {1'b1, ~s44, ~s43, ~s42,
          ~s41, ~s40[0], 1'b1};

      // Stage 2
      reg [19:0] r46; always @(posedge clk) r46 <= r20;
      reg [11:0] r47; always @(posedge clk) r47 <= s45;
      wire [10:0] s48; wire unused_s48; assign {s48, unused_s48} = {1'b0, r47[11:3], r46[12], 1'b0} - {10'b1111111111, ~r47[2], 1'b1};
      reg [10:0] r49; always @(posedge clk) r49 <= s21;
      reg [10:0] r51; always @(posedge clk) r51 <= s27;

      // Stage 3
      reg [10:0] r50; always @(posedge clk) r50 <= r49;
      reg [10:0] r52; always @(posedge clk) r52 <= r51;
      reg [11:0] r53; always @(posedge clk) r53 <= r47;
      reg [10:0] r54; always @(posedge clk) r54 <= s48;

      assign sums[n*28+:28] = {1'b0, r54, r53[1:0], 2'b00,
          r52, r50[0]};
      wire unused = &{1'b0, clk, r53[11:2], r50[10:1],
          r46[19:13], r46[11:0]};
    end
  endgenerate
endmodule

`default_nettype wire
