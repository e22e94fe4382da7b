// The sums of products of conv_0.matvec, which come 5 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_conv_0_matvec_dot (
    input wire clk,
    input wire [53:0] codes,
    input wire [23:0] weights,
    output wire [27:0] sums
);
  wire [53:0] own_codes = codes;
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [23:0] own_weights = weights;

      // Stage 0

      // Stage 1

      // Stage 2
      reg [34:0] p3_m; always @(posedge clk) p3_m <= $signed({own_weights[13:12], {21{own_weights[1]}}, own_weights[1:0]}) * $signed({1'b0, own_codes[8:0]});
      reg [34:0] p3; always @(posedge clk) p3 <= $signed(p3_m) + $signed(35'b10000000000000000000000100000000000);
      reg [34:0] p6_m; always @(posedge clk) p6_m <= $signed({own_weights[19:18], {21{own_weights[7]}}, own_weights[7:6]}) * $signed({1'b0, own_codes[35:27]});
      reg [34:0] p6; always @(posedge clk) p6 <= p6_m;

      // Stage 3
      reg [24:0] p4_a1; always @(posedge clk) p4_a1 <= {own_weights[15:14], {21{own_weights[3]}}, own_weights[3:2]};
      reg [9:0] p4_b1; always @(posedge clk) p4_b1 <= {1'b0, own_codes[17:9]};
      reg [34:0] p4_m; always @(posedge clk) p4_m <= $signed(p4_a1) * $signed(p4_b1);
      reg [34:0] p4; always @(posedge clk) p4 <= $signed(p4_m) + $signed(p3);
      reg [24:0] p7_a1; always @(posedge clk) p7_a1 <= {own_weights[21:20], {21{own_weights[9]}}, own_weights[9:8]};
      reg [9:0] p7_b1; always @(posedge clk) p7_b1 <= {1'b0, own_codes[44:36]};
      reg [34:0] p7_m; always @(posedge clk) p7_m <= $signed(p7_a1) * $signed(p7_b1);
      reg [34:0] p7; always @(posedge clk) p7 <= $signed(p7_m) + $signed(p6);

      // Stage 4
      reg [24:0] p5_a1; always @(posedge clk) p5_a1 <= {own_weights[17:16], {21{own_weights[5]}}, own_weights[5:4]};
      reg [24:0] p5_a2; always @(posedge clk) p5_a2 <= p5_a1;
      reg [9:0] p5_b1; always @(posedge clk) p5_b1 <= {1'b0, own_codes[26:18]};
      reg [9:0] p5_b2; always @(posedge clk) p5_b2 <= p5_b1;
      reg [34:0] p5_m; always @(posedge clk) p5_m <= $signed(p5_a2) * $signed(p5_b2);
      reg [34:0] p5; always @(posedge clk) p5 <= $signed(p5_m) + $signed(p4);
      reg [24:0] p8_a1; always @(posedge clk) p8_a1 <= {own_weights[23:22], {21{own_weights[11]}}, own_weights[11:10]};
      reg [24:0] p8_a2; always @(posedge clk) p8_a2 <= p8_a1;
      reg [9:0] p8_b1; always @(posedge clk) p8_b1 <= {1'b0, own_codes[53:45]};
      reg [9:0] p8_b2; always @(posedge clk) p8_b2 <= p8_b1;
      reg [34:0] p8_m; always @(posedge clk) p8_m <= $signed(p8_a2) * $signed(p8_b2);
      reg [34:0] p8; always @(posedge clk) p8 <= $signed(p8_m) + $signed(p7);
      wire [12:0] s9; wire [0:0] unused_s9; assign {s9, unused_s9} = {1'b0, p5[11:0], 1'b0} - {1'b1, p8[11], ~p8[10:0], 1'b1};
      wire [12:0] s11; wire [0:0] unused_s11; assign {s11, unused_s11} = {1'b0, p5[34:23], p8[23]} - {1'b1, p8[34], ~p8[33:24], ~p8[11],
          1'b1};

      // Stage 5
      reg [12:0] r10; always @(posedge clk) r10 <= s9;
      reg [12:0] r12; always @(posedge clk) r12 <= s11;

      assign sums[n*28+:28] = {1'b0, r12, 1'b0, r10};
      wire unused = &{1'b0, clk, p8[22:12], p5[22:12]};
    end
  endgenerate
endmodule

`default_nettype wire
