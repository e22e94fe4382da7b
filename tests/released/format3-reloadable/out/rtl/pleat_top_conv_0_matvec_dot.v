// The sums of products of conv_0.matvec, which come 3 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_conv_0_matvec_dot (
    input wire clk,
    input wire [53:0] codes,
    input wire [23:0] weights,
    output wire [27:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [53:0] own_codes = codes;
      wire [23:0] own_weights = weights;

      // Stage 0
      wire [21:0] p3 = $signed({1'b0, own_codes[8:0]}) * $signed({own_weights[13:12], {9{own_weights[1]}}, own_weights[1:0]});
      wire [21:0] p4 = $signed({1'b0, own_codes[17:9]}) * $signed({own_weights[15:14], {9{own_weights[3]}}, own_weights[3:2]});
      wire [21:0] p5 = $signed({1'b0, own_codes[26:18]}) * $signed({own_weights[17:16], {9{own_weights[5]}}, own_weights[5:4]});
      wire [21:0] p6 = $signed({1'b0, own_codes[35:27]}) * $signed({own_weights[19:18], {9{own_weights[7]}}, own_weights[7:6]});
      wire [21:0] p7 = $signed({1'b0, own_codes[44:36]}) * $signed({own_weights[21:20], {9{own_weights[9]}}, own_weights[9:8]});
      wire [21:0] p8 = $signed({1'b0, own_codes[53:45]}) * $signed({own_weights[23:22], {9{own_weights[11]}}, own_weights[11:10]});

      // Stage 1
      reg [21:0] r9; always @(posedge clk) r9 <= p3;
      reg [21:0] r10; always @(posedge clk) r10 <= p4;
      reg [21:0] r11; always @(posedge clk) r11 <= p5;
      wire [0:0] g12 = r9[0] ^ r10[0] ^ r11[0];
      wire [0:0] g13 = r9[0] & r10[0] | r11[0] & (r9[0] | r10[0]);
      reg [21:0] r14; always @(posedge clk) r14 <= p6;
      reg [21:0] r15; always @(posedge clk) r15 <= p7;
      wire [0:0] g16 = g12 ^ r14[0] ^ r15[0];
      wire [0:0] g17 = g12 & r14[0] | r15[0] & (g12 | r14[0]);
      wire [0:0] g18 = g13 ^ g17;
      wire [0:0] g19 = g13 & g17;
      wire [0:0] g20 = r9[3] ^ r10[3] ^ r11[3];
      wire [0:0] g21 = r9[3] & r10[3] | r11[3] & (r9[3] | r10[3]);
      wire [0:0] g22 = g20 ^ r14[3] ^ r15[3];
      wire [0:0] g23 = g20 & r14[3] | r15[3] & (g20 | r14[3]);
      wire [0:0] g24 = g21 ^ g23;
      wire [0:0] g25 = g21 & g23;
      wire [0:0] g26 = r9[6] ^ r10[6] ^ r11[6];
      wire [0:0] g27 = r9[6] & r10[6] | r11[6] & (r9[6] | r10[6]);
      wire [0:0] g28 = g26 ^ r14[6] ^ r15[6];
      wire [0:0] g29 = g26 & r14[6] | r15[6] & (g26 | r14[6]);
      wire [0:0] g30 = g27 ^ g29;
      wire [0:0] g31 = g27 & g29;
      wire [0:0] g32 = r9[9] ^ r10[9] ^ r11[9];
      wire [0:0] g33 = r9[9] & r10[9] | r11[9] & (r9[9] | r10[9]);
      wire [0:0] g34 = g32 ^ r14[9] ^ r15[9];
      wire [0:0] g35 = g32 & r14[9] | r15[9] & (g32 | r14[9]);
      wire [0:0] g36 = g33 ^ g35;
      wire [0:0] g37 = g33 & g35;
      wire [0:0] g38 = r9[1] ^ r10[1] ^ r11[1];
      wire [0:0] g39 = r9[1] & r10[1] | r11[1] & (r9[1] | r10[1]);
      wire [0:0] g40 = r9[4] ^ r10[4] ^ r11[4];
      wire [0:0] g41 = r9[4] & r10[4] | r11[4] & (r9[4] | r10[4]);
      wire [0:0] g42 = r9[7] ^ r10[7] ^ r11[7];
      wire [0:0] g43 = r9[7] & r10[7] | r11[7] & (r9[7] | r10[7]);
      reg [21:0] r44; always @(posedge clk) r44 <= p8;
      wire [11:0] s45; wire unused_s45; assign {s45, unused_s45} = {1'b0, ~r9[10], r44[9:0], 1'b0} - {1'b1, ~g36, ~g34, ~g31,
          ~g30, ~g28, ~g25, ~g24,
          ~g22, ~g19, ~g18, ~g16,
          1'b1};
      wire [2:0] s46; wire unused_s46; assign {s46, unused_s46} = {1'b0, r14[2:1], r15[1]} - {1'b1, ~g39, ~g38, 1'b1};
      wire [1:0] s47; wire unused_s47; assign {s47, unused_s47} = {1'b0, r9[2], r11[2]} - {1'b1, ~r10[2], 1'b1};
      wire [2:0] s48; wire unused_s48; assign {s48, unused_s48} = {1'b0, r14[5:4], r15[4]} - {1'b1, ~g41, ~g40, 1'b1};
      wire [1:0] s49; wire unused_s49; assign {s49, unused_s49} = {1'b0, r9[5], r11[5]} - {1'b1, ~r10[5], 1'b1};
      wire [2:0] s50; wire unused_s50; assign {s50, unused_s50} = {1'b0, r14[8:7], r15[7]} - {1'b1, ~g43, ~g42, 1'b1};
      wire [1:0] s51; wire unused_s51; assign {s51, unused_s51} = {1'b0, r9[8], r11[8]} - {1'b1, ~r10[8], 1'b1};
      wire [1:0] s52; wire unused_s52; assign {s52, unused_s52} = {1'b0, ~r10[10], ~r14[10]} - {1'b1, r11[10], 1'b1};
      wire [0:0] g53 = r15[2] ^ s45[2] ^ s46[1];
      wire [0:0] g54 = r15[2] & s45[2] | s46[1] & (r15[2] | s45[2]);
      wire [0:0] g55 = r15[5] ^ s45[5] ^ s48[1];
      wire [0:0] g56 = r15[5] & s45[5] | s48[1] & (r15[5] | s45[5]);
      wire [0:0] g57 = r15[8] ^ s45[8] ^ s50[1];
      wire [0:0] g58 = r15[8] & s45[8] | s50[1] & (r15[8] | s45[8]);
      wire [0:0] g59 = ~r15[10] ^ ~r44[10] ^ s45[10];
      wire [0:0] g60 = ~r15[10] & ~r44[10] | s45[10] & (~r15[10] | ~r44[10]);
      wire [11:0] s61; wire unused_s61; assign {s61, unused_s61} = {1'b0, s52, s51, s45[7],
          s49, s45[4], s47, s45[1],
          1'b0} - {1'b1, ~g37, ~g59, ~g58,
          ~g57, ~s50[0], ~g56, ~g55,
          ~s48[0], ~g54, ~g53, ~s46[0],
          1'b1};
      wire [0:0] g73 = r9[10] ^ r9[11] ^ r10[10];
      wire [0:0] g74 = r9[10] & r9[11] | r10[10] & (r9[10] | r9[11]);
      wire [0:0] g75 = g73 ^ r10[11] ^ r11[10];
      wire [0:0] g76 = g73 & r10[11] | r11[10] & (g73 | r10[11]);
      wire [0:0] g77 = g74 ^ g76;
      wire [0:0] g78 = g74 & g76;
      wire [0:0] g79 = r11[11] ^ r14[10] ^ r14[11];
      wire [0:0] g80 = r11[11] & r14[10] | r14[11] & (r11[11] | r14[10]);
      wire [0:0] g81 = g79 ^ r15[10] ^ r15[11];
      wire [0:0] g82 = g79 & r15[10] | r15[11] & (g79 | r15[10]);
      wire [0:0] g83 = g80 ^ g82;
      wire [0:0] g84 = g80 & g82;
      wire [0:0] g85 = r9[14] ^ r10[14] ^ r11[14];
      wire [0:0] g86 = r9[14] & r10[14] | r11[14] & (r9[14] | r10[14]);
      wire [0:0] g87 = g85 ^ r14[14] ^ r15[14];
      wire [0:0] g88 = g85 & r14[14] | r15[14] & (g85 | r14[14]);
      wire [0:0] g89 = g86 ^ g88;
      wire [0:0] g90 = g86 & g88;
      wire [0:0] g91 = r9[17] ^ r10[17] ^ r11[17];
      wire [0:0] g92 = r9[17] & r10[17] | r11[17] & (r9[17] | r10[17]);
      wire [0:0] g93 = g91 ^ r14[17] ^ r15[17];
      wire [0:0] g94 = g91 & r14[17] | r15[17] & (g91 | r14[17]);
      wire [0:0] g95 = g92 ^ g94;
      wire [0:0] g96 = g92 & g94;
      wire [0:0] g97 = r9[20] ^ r10[20] ^ r11[20];
      wire [0:0] g98 = r9[20] & r10[20] | r11[20] & (r9[20] | r10[20]);
      wire [0:0] g99 = g97 ^ r14[20] ^ r15[20];
      wire [0:0] g100 = g97 & r14[20] | r15[20] & (g97 | r14[20]);
      wire [0:0] g101 = g98 ^ g100;
      wire [0:0] g102 = g98 & g100;
      wire [0:0] g103 = r9[12] ^ r10[12] ^ r11[12];
      wire [0:0] g104 = r9[12] & r10[12] | r11[12] & (r9[12] | r10[12]);
      wire [0:0] g105 = r9[15] ^ r10[15] ^ r11[15];
      wire [0:0] g106 = r9[15] & r10[15] | r11[15] & (r9[15] | r10[15]);
      wire [0:0] g107 = r9[18] ^ r10[18] ^ r11[18];
      wire [0:0] g108 = r9[18] & r10[18] | r11[18] & (r9[18] | r10[18]);
      wire [11:0] s109; wire unused_s109; assign {s109, unused_s109} = {1'b0, ~r9[21], r44[20:14], r14[13:12],
          r44[10], r44[11]} - {1'b1, ~g101, ~g99, ~g96,
          ~g95, ~g93, ~g90, ~g89,
          ~g87, ~g78, ~g77, ~g75,
          1'b1};
      wire [2:0] s110; wire unused_s110; assign {s110, unused_s110} = {1'b0, r15[13:12], r44[12]} - {1'b1, ~g84, ~g83, 1'b1};
      wire [1:0] s111; wire unused_s111; assign {s111, unused_s111} = {1'b0, r9[13], r10[13]} - {1'b1, ~g104, 1'b1};
      wire [2:0] s112; wire unused_s112; assign {s112, unused_s112} = {1'b0, r14[16:15], r15[15]} - {1'b1, ~g106, ~g105, 1'b1};
      wire [1:0] s113; wire unused_s113; assign {s113, unused_s113} = {1'b0, r9[16], r11[16]} - {1'b1, ~r10[16], 1'b1};
      wire [2:0] s114; wire unused_s114; assign {s114, unused_s114} = {1'b0, r14[19:18], r15[18]} - {1'b1, ~g108, ~g107, 1'b1};
      wire [1:0] s115; wire unused_s115; assign {s115, unused_s115} = {1'b0, r9[19], r11[19]} - {1'b1, ~r10[19], 1'b1};
      wire [1:0] s116; wire unused_s116; assign {s116, unused_s116} = {1'b0, ~r10[21], ~r14[21]} - {1'b1, r11[21], 1'b1};
      wire [0:0] g117 = r11[13] ^ r44[13] ^ s109[2];
      wire [0:0] g118 = r11[13] & r44[13] | s109[2] & (r11[13] | r44[13]);
      wire [0:0] g119 = r15[16] ^ s109[5] ^ s112[1];
      wire [0:0] g120 = r15[16] & s109[5] | s112[1] & (r15[16] | s109[5]);
      wire [0:0] g121 = r15[19] ^ s109[8] ^ s114[1];
      wire [0:0] g122 = r15[19] & s109[8] | s114[1] & (r15[19] | s109[8]);
      wire [0:0] g123 = ~r15[21] ^ ~r44[21] ^ s109[10];
      wire [0:0] g124 = ~r15[21] & ~r44[21] | s109[10] & (~r15[21] | ~r44[21]);
      wire [11:0] s125; wire unused_s125; assign {s125, unused_s125} = {1'b0, s116, s115, s109[7],
          s113, s109[4], s110[2:1], s109[1],
          s110[0]} - {1'b1, ~g102, ~g123, ~g122,
          ~g121, ~s114[0], ~g120, ~g119,
          ~s112[0], ~g118, ~g117, ~g103,
          1'b1};

      // Stage 2
      reg [11:0] r62; always @(posedge clk) r62 <= s45;
      reg [2:0] r63; always @(posedge clk) r63 <= s46;
      reg [11:0] r64; always @(posedge clk) r64 <= s61;
      wire [1:0] s65; wire unused_s65; assign {s65, unused_s65} = {1'b0, r62[3], r64[2]} - {1'b1, ~r63[2], 1'b1};
      reg [2:0] r66; always @(posedge clk) r66 <= s48;
      wire [1:0] s67; wire unused_s67; assign {s67, unused_s67} = {1'b0, r62[6], r64[5]} - {1'b1, ~r66[2], 1'b1};
      reg [2:0] r68; always @(posedge clk) r68 <= s50;
      wire [1:0] s69; wire unused_s69; assign {s69, unused_s69} = {1'b0, r62[9], r64[8]} - {1'b1, ~r68[2], 1'b1};
      reg [0:0] r70; always @(posedge clk) r70 <= g60;
      wire [1:0] s71; wire unused_s71; assign {s71, unused_s71} = {1'b0, r62[11], r64[10]} - {1'b1, ~r70, 1'b1};
      wire [9:0] s72; wire unused_s72; assign {s72, unused_s72} = {1'b0, s71, s69, r64[7],
          s67, r64[4:3], 1'b0} - {1'b1, ~r64[11], 1'b1, ~r64[9],
          2'b11, ~r64[6], 2'b11, ~s65[1],
          1'b1};
      reg [1:0] r126; always @(posedge clk) r126 <= s111;
      reg [11:0] r127; always @(posedge clk) r127 <= s125;
      wire [2:0] s128; wire unused_s128; assign {s128, unused_s128} = {1'b0, r126, 1'b0} - {1'b1, ~r127[2:1], 1'b1};
      reg [11:0] r129; always @(posedge clk) r129 <= s109;
      reg [2:0] r130; always @(posedge clk) r130 <= s112;
      wire [1:0] s131; wire unused_s131; assign {s131, unused_s131} = {1'b0, r129[6], r127[5]} - {1'b1, ~r130[2], 1'b1};
      reg [2:0] r132; always @(posedge clk) r132 <= s114;
      wire [1:0] s133; wire unused_s133; assign {s133, unused_s133} = {1'b0, r129[9], r127[8]} - {1'b1, ~r132[2], 1'b1};
      reg [0:0] r134; always @(posedge clk) r134 <= g124;
      wire [1:0] s135; wire unused_s135; assign {s135, unused_s135} = {1'b0, r129[11], r127[10]} - {1'b1, ~r134, 1'b1};
      reg [0:0] r136; always @(posedge clk) r136 <= g81;
      wire [13:0] s137; wire unused_s137; assign {s137, unused_s137} = {1'b0, s135, s133, r127[7],
          s131, r127[4], s128, r127[0],
          r136, 1'b0} - {1'b1, ~r127[11], 1'b1, ~r127[9],
          2'b11, ~r127[6], 2'b11, ~r127[3],
          ~r129[3], 2'b11, ~r129[0], 1'b1};

      // Stage 3
      reg [11:0] r138; always @(posedge clk) r138 <= r62;
      reg [11:0] r139; always @(posedge clk) r139 <= r64;
      reg [1:0] r140; always @(posedge clk) r140 <= s65;
      reg [9:0] r141; always @(posedge clk) r141 <= s72;
      reg [13:0] r142; always @(posedge clk) r142 <= s137;

      assign sums[n*28+:28] = {r142, r141, r140[0], r139[1:0],
          r138[0]};
      wire unused = &{1'b0, clk, r140[1], r139[11:2],
          r138[11:1], r132[1:0], r130[1:0], r129[10],
          r129[8:7], r129[5:4], r129[2:1], r68[1:0],
          r66[1:0], r63[1:0]};
    end
  endgenerate
endmodule

`default_nettype wire
