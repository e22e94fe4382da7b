// The sums of products of add_0.combine, which come 3 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module net_add_0_combine_dot (
    input wire clk,
    input wire [11:0] codes,
    input wire [3:0] weights,
    output wire [15:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 2; n = n + 1) begin : copy
      wire [5:0] own_codes = codes[n*6+:6];
      wire [1:0] own_weights = weights[n*2+:2];

      // Stage 0
      wire [5:0] s3 = {1'b0, own_codes[5:1]} + {1'b0, own_codes[2:1], own_codes[5:3]};

      // Stage 1
      reg [5:0] r4; always @(posedge clk) r4 <= own_codes;
      reg [5:0] r5; always @(posedge clk) r5 <= s3;
      wire [3:0] s6 = {1'b0, r4[2:0]} + {1'b0, r5[3:1]};

      // Stage 2
      reg [5:0] r7; always @(posedge clk) r7 <= r4;
      reg [3:0] r8; always @(posedge clk) r8 <= s6;
      reg [5:0] r9; always @(posedge clk) r9 <= r5;
      wire [4:0] s10 = {1'b0, r9[5], r8[3:2], r7[0]} + {2'b00, r9[4], 1'b0, r8[1]};

      // Stage 3
      reg [5:0] r11; always @(posedge clk) r11 <= r7;
      reg [5:0] r12; always @(posedge clk) r12 <= r9;
      reg [3:0] r13; always @(posedge clk) r13 <= r8;
      reg [4:0] r14; always @(posedge clk) r14 <= s10;

      assign sums[n*8+:8] = {r14, r13[0], r12[0], r11[0]};
      wire unused = &{1'b0, clk, r13[3:1], r12[5:1],
          r11[5:1], own_weights};
    end
  endgenerate
endmodule

`default_nettype wire
