// The sums of products of dense_0.matvec, which come 5 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_0_matvec_dot (
    input wire clk,
    input wire [15:0] codes,
    input wire [51:0] weights,
    output wire [27:0] sums
);
  wire [15:0] own_codes = codes;
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [51:0] own_weights = weights;

      // Stage 0

      // Stage 1
      reg [3:0] r2; (* keep *) always @(posedge clk) r2 <= own_codes[15:12];
      reg [12:0] r4; (* keep *) always @(posedge clk) r4 <= {own_weights[51:45], own_weights[23:18]};

      // Stage 2
      reg [29:0] p5_m; always @(posedge clk) p5_m <= $signed({own_weights[30:24], {12{own_weights[5]}}, own_weights[5:0]}) * $signed({1'b0, own_codes[3:0]});
      reg [29:0] p5; always @(posedge clk) p5 <= $signed(p5_m) + $signed(30'b100000000000000000100000000000);

      // Stage 3
      reg [24:0] p6_a1; always @(posedge clk) p6_a1 <= {own_weights[37:31], {12{own_weights[11]}}, own_weights[11:6]};
      reg [4:0] p6_b1; always @(posedge clk) p6_b1 <= {1'b0, own_codes[7:4]};
      reg [29:0] p6_m; always @(posedge clk) p6_m <= $signed(p6_a1) * $signed(p6_b1);
      reg [29:0] p6; always @(posedge clk) p6 <= $signed(p6_m) + $signed(p5);

      // Stage 4
      reg [24:0] p7_a1; always @(posedge clk) p7_a1 <= {own_weights[44:38], {12{own_weights[17]}}, own_weights[17:12]};
      reg [24:0] p7_a2; always @(posedge clk) p7_a2 <= p7_a1;
      reg [4:0] p7_b1; always @(posedge clk) p7_b1 <= {1'b0, own_codes[11:8]};
      reg [4:0] p7_b2; always @(posedge clk) p7_b2 <= p7_b1;
      reg [29:0] p7_m; always @(posedge clk) p7_m <= $signed(p7_a2) * $signed(p7_b2);
      reg [29:0] p7; always @(posedge clk) p7 <= $signed(p7_m) + $signed(p6);

      // Stage 5
      reg [24:0] p8_a1; always @(posedge clk) p8_a1 <= {r4[12:6], {12{r4[5]}}, r4[5:0]};
      reg [24:0] p8_a2; always @(posedge clk) p8_a2 <= p8_a1;
      reg [4:0] p8_b1; always @(posedge clk) p8_b1 <= {1'b0, r2};
      reg [4:0] p8_b2; always @(posedge clk) p8_b2 <= p8_b1;
      reg [29:0] p8_m; always @(posedge clk) p8_m <= $signed(p8_a2) * $signed(p8_b2);
      reg [29:0] p8; always @(posedge clk) p8 <= $signed(p8_m) + $signed(p7);

      assign sums[n*28+:28] = {2'b00, p8[29:18], 2'b00, p8[11:0]};
      wire unused = &{1'b0, clk, p8[17:12]};
    end
  endgenerate
endmodule

`default_nettype wire
