// The sums of products of dense_1.matvec, which come 3 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module net_dense_1_matvec_dot (
    input wire clk,
    input wire [23:0] codes,
    output wire [39:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [23:0] own_codes = codes;

      // Stage 0

      // Stage 1
      reg [23:0] r2; always @(posedge clk) r2 <= own_codes;
      wire [8:0] s3 = {1'b0, r2[7:0]} + {1'b0, r2[15:8]};
      wire [8:0] s4 = {1'b0, ~r2[7:0]} + {1'b0, ~r2[23:16]};
      wire [8:0] s7 = {1'b0, r2[7:0]} + {1'b0, ~r2[15:9], 1'b1} + {8'b00000000, ~r2[8]};
      wire [8:0] s16 = 9'b011111111 + {1'b0, ~r2[23:16]};

      // Stage 2
      reg [8:0] r5; always @(posedge clk) r5 <= s4;
      wire [8:0] s6 = {1'b0, r5[8:1]} + 9'b001000101;
      reg [8:0] r8; always @(posedge clk) r8 <= s7;
      reg [23:0] r9; always @(posedge clk) r9 <= r2;
      wire [8:0] s10 = {1'b0, r8[7:0]} + {1'b0, ~r9[23:16]};
      reg [8:0] r14; always @(posedge clk) r14 <= s3;
      wire [7:0] s15 = {1'b0, r14[8:2]} + 8'b00101101;
      reg [8:0] r17; always @(posedge clk) r17 <= s16;
      wire [9:0] s18 = {1'b0, r17} + {1'b0, ~r14};

      // Stage 3
      reg [8:0] r11; always @(posedge clk) r11 <= s10;
      reg [8:0] r12; always @(posedge clk) r12 <= r8;
      wire [7:0] s13 = {1'b0, r11[8:2]} + {1'b0, r12[8], 6'b000101};
      reg [9:0] r19; always @(posedge clk) r19 <= s18;
      wire [1:0] s20 = r19[9:8] + 2'b11;
      reg [8:0] r21; always @(posedge clk) r21 <= r5;
      reg [8:0] r22; always @(posedge clk) r22 <= s6;
      reg [8:0] r23; always @(posedge clk) r23 <= r14;
      reg [7:0] r24; always @(posedge clk) r24 <= s15;

      assign sums[n*40+:40] = {s20, r19[7:0], r24, r23[1:0],
          s13, r11[1:0], r22, r21[0]};
      wire unused = &{1'b0, clk, r23[8:2], r21[8:1],
          r12[7:0], r9[15:0]};
    end
  endgenerate
endmodule

`default_nettype wire
