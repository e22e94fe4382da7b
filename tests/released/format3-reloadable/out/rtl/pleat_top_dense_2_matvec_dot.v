// The sums of products of dense_2.matvec, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_2_matvec_dot (
    input wire clk,
    input wire [11:0] codes,
    input wire [26:0] weights,
    output wire [13:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [11:0] own_codes = codes;
      wire [26:0] own_weights = weights;

      // Stage 0
      wire [12:0] p3 = $signed({1'b0, own_codes[3:0]}) * $signed(own_weights[8:0]);
      wire [12:0] p4 = $signed({1'b0, own_codes[7:4]}) * $signed(own_weights[17:9]);
      wire [12:0] p5 = $signed({1'b0, own_codes[11:8]}) * $signed(own_weights[26:18]);

      // Stage 1
      reg [12:0] r6; always @(posedge clk) r6 <= p3;
      reg [12:0] r7; always @(posedge clk) r7 <= p4;
      reg [12:0] r8; always @(posedge clk) r8 <= p5;
      wire [13:0] s9; wire unused_s9; assign {s9, unused_s9} = {1'b0, ~r6[12], r6[11:0], r8[0]} - {1'b1, r7[12], ~r7[11:0], 1'b1};
      wire [12:0] s10; wire unused_s10; assign {s10, unused_s10} = {s9[13:12], r8[11:1], 1'b0} - {1'b1, r8[12], ~s9[11:1], 1'b1};

      // Stage 2
      reg [13:0] r11; always @(posedge clk) r11 <= s9;
      reg [12:0] r12; always @(posedge clk) r12 <= s10;

      assign sums[n*14+:14] = {r12, r11[0]};
      wire unused = &{1'b0, clk, r11[13:1]};
    end
  endgenerate
endmodule

`default_nettype wire
