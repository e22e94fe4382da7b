// The sums of products of add_0.combine, which come 3 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_add_0_combine_dot (
    input wire clk,
    input wire [5:0] codes,
    input wire [15:0] weights,
    input wire [10:0] offsets,
    output wire [10:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [5:0] own_codes = codes;
      wire [15:0] own_weights = weights;
      wire [10:0] own_offsets = offsets;

      // Stage 0

      // Stage 1
      reg [5:0] r2; (* keep *) always @(posedge clk) r2 <= own_codes;
      reg [15:0] r5; (* keep *) always @(posedge clk) r5 <= own_weights;
      wire [8:0] g7 = {~r5[7:0], 1'b1} & {9{~r2[1]}};
      wire [8:0] g8 = {r5[7], r5[7:0]} ^ {9{~r2[1]}};
      wire [8:0] g9 = {9{r2[0]}} & g8 | {9{~r2[0]}} & g7;
      wire [0:0] g10 = ~g9[8];
      wire [7:0] g11 = r5[7:0] & {8{r2[2]}};
      wire [0:0] g12 = ~g11[7];
      wire [8:0] g13 = {~r5[15:8], 1'b1} & {9{~r2[4]}};
      wire [8:0] g14 = {r5[15], r5[15:8]} ^ {9{~r2[4]}};
      wire [8:0] g15 = {9{r2[3]}} & g14 | {9{~r2[3]}} & g13;
      wire [0:0] g16 = ~g15[8];
      wire [0:0] g17 = r5[8] & r2[5];
      reg [10:0] r21; (* keep *) always @(posedge clk) r21 <= own_offsets;
      wire [9:0] s23; wire [0:0] unused_s23; assign {s23, unused_s23} = {1'b0, g10, g9[7:0], r21[0]} - {1'b1, ~g16, ~g15[7:0], 1'b1};
      wire [8:0] s25; wire [0:0] unused_s25; assign {s25, unused_s25} = {1'b0, r21[9:2], g17} - {1'b1, ~g12, ~g11[6:0], 1'b1};
      wire [3:0] s30; wire [1:0] unused_s30; assign {s30, unused_s30} = {1'b0, s23[2:0], 2'b10} - {1'b1, ~s25[0], ~r21[1], r2[1],
          r2[4], 1'b1};

      // Stage 2
      reg [0:0] r3; always @(posedge clk) r3 <= r2[5];
      reg [6:0] r6; always @(posedge clk) r6 <= r5[15:9];
      wire [6:0] g18 = r6 & {7{r3[0]}};
      wire [0:0] g19 = ~g18[6];
      reg [0:0] r22; always @(posedge clk) r22 <= r21[10];
      reg [6:0] r24; always @(posedge clk) r24 <= s23[9:3];
      reg [7:0] r26; (* keep *) always @(posedge clk) r26 <= s25[8:1];
      wire [7:0] s28; wire [0:0] unused_s28; assign {s28, unused_s28} = {1'b0, r24, r26[0]} - {1'b1, ~g19, ~g18[5:0], 1'b1};
      reg [3:0] r31; (* keep *) always @(posedge clk) r31 <= s30;
      wire [0:0] s33; wire [0:0] unused_s33; assign {s33, unused_s33} = {r22, s28[7]} - {~r26[7], 1'b1};

      // Stage 3
      reg [5:0] r27; always @(posedge clk) r27 <= r26[6:1];
      reg [6:0] r29; always @(posedge clk) r29 <= s28[6:0];
      reg [3:0] r32; always @(posedge clk) r32 <= r31;
      reg [0:0] r34; always @(posedge clk) r34 <= s33;
      wire [7:0] s35; wire [0:0] unused_s35; assign {s35, unused_s35} = {r34, r29, 1'b0} - {1'b1, ~r27, ~r32[3], 1'b1};

      assign sums[n*11+:11] = {s35, r32[2:0]};
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
