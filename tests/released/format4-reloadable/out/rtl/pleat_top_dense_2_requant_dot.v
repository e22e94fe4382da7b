// The sums of products of dense_2.requant, which come 3 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_2_requant_dot (
    input wire clk,
    input wire [13:0] codes,
    input wire [34:0] weights,
    input wire [49:0] offsets,
    output wire [49:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [13:0] own_codes = codes;
      wire [34:0] own_weights = weights;
      wire [49:0] own_offsets = offsets;

      // Stage 0

      // Stage 1
      reg [49:0] r7; (* keep *) always @(posedge clk) r7 <= own_offsets;

      // Stage 2
      reg [37:0] p3_m; always @(posedge clk) p3_m <= $signed({1'b0, own_codes}) * $signed({1'b0, own_weights[23:0]});
      reg [37:0] p3; always @(posedge clk) p3 <= p3_m;
      reg [24:0] p4_m; always @(posedge clk) p4_m <= $signed({1'b0, own_codes}) * $signed(own_weights[34:24]);
      reg [24:0] p4; always @(posedge clk) p4 <= p4_m;
      reg [49:0] r8; (* keep *) always @(posedge clk) r8 <= r7;
      wire [4:0] g10 = {p3[36], p3[33], p3[30], p3[27],
          p3[24]};
      wire [4:0] g11 = {p4[12], p4[9], p4[6], p4[3],
          p4[0]};
      wire [4:0] g12 = {p3[37], p3[34], p3[31], p3[28],
          p3[25]};
      wire [4:0] g13 = {p4[13], p4[10], p4[7], p4[4],
          p4[1]};
      wire [4:0] g14 = g10 ^ g11;
      wire [4:0] g15 = g10 & g11;
      wire [4:0] g16 = g12 ^ g13 ^ g15;
      wire [4:0] g17 = g12 & g13 | g15 & (g12 | g13);
      wire [4:0] g18 = g17;
      wire [13:0] s19; wire [0:0] unused_s19; assign {s19, unused_s19} = {1'b0, r8[38:27], p3[26], p4[2]} - {1'b1, ~g18[4], ~g16[4], ~g14[4],
          ~g18[3], ~g16[3], ~g14[3], ~g18[2],
          ~g16[2], ~g14[2], ~g18[1], ~g16[1],
          ~g14[1], ~g18[0], 1'b1};
      wire [26:0] s21; wire [0:0] unused_s21; assign {s21, unused_s21} = {1'b0, r8[25:24], p3[23:0], 1'b0} - {1'b1, ~g16[0], ~g14[0], ~r8[23:0],
          1'b1};
      wire [10:0] s23; wire [0:0] unused_s23; assign {s23, unused_s23} = {1'b0, r8[48], p4[23:15], 1'b0} - {1'b1, p4[24], ~r8[47:39], 1'b1};
      wire [1:0] s25; wire [0:0] unused_s25; assign {s25, unused_s25} = {1'b0, r8[26], s21[26]} - {1'b1, ~s19[0], 1'b1};
      wire [1:0] s27; wire [0:0] unused_s27; assign {s27, unused_s27} = {1'b0, p3[29], s19[3]} - {1'b1, ~p4[5], 1'b1};
      wire [1:0] s29; wire [0:0] unused_s29; assign {s29, unused_s29} = {1'b0, p3[32], s19[6]} - {1'b1, ~p4[8], 1'b1};
      wire [1:0] s31; wire [0:0] unused_s31; assign {s31, unused_s31} = {1'b0, p3[35], s19[9]} - {1'b1, ~p4[11], 1'b1};

      // Stage 3
      reg [0:0] r5; always @(posedge clk) r5 <= p4[14];
      reg [0:0] r9; always @(posedge clk) r9 <= r8[49];
      reg [9:0] r20; always @(posedge clk) r20 <= {s19[13:10], s19[8:7], s19[5:4], s19[2:1]};
      reg [25:0] r22; always @(posedge clk) r22 <= s21[25:0];
      reg [10:0] r24; always @(posedge clk) r24 <= s23;
      reg [1:0] r26; always @(posedge clk) r26 <= s25;
      reg [1:0] r28; always @(posedge clk) r28 <= s27;
      reg [1:0] r30; always @(posedge clk) r30 <= s29;
      reg [1:0] r32; always @(posedge clk) r32 <= s31;
      wire [2:0] s33; wire [0:0] unused_s33; assign {s33, unused_s33} = {1'b0, r20[9], r5, 1'b0} - {1'b1, ~r24[0], ~r20[8], 1'b1};
      wire [22:0] s34; wire [0:0] unused_s34; assign {s34, unused_s34} = {r24[10:2], s33, r20[7], r32,
          r20[5], r30, r20[3], r28,
          r20[1:0], 1'b0} - {~r9, 8'b11111111, ~r24[1], 3'b111,
          ~r20[6], 2'b11, ~r20[4], 2'b11,
          ~r20[2], 2'b11, ~r26[1], 1'b1};

      assign sums[n*50+:50] = {s34, r26[0], r22};
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
