// The sums of products of dense_2.requant, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_2_requant_dot (
    input wire clk,
    input wire [13:0] codes,
    input wire [34:0] weights,
    output wire [49:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [13:0] own_codes = codes;
      wire [34:0] own_weights = weights;

      // Stage 0
      wire [37:0] p3 = $signed({1'b0, own_codes}) * $signed({1'b0, own_weights[23:0]});
      wire [24:0] p4 = $signed({1'b0, own_codes}) * $signed(own_weights[34:24]);

      // Stage 1
      reg [37:0] r5; always @(posedge clk) r5 <= p3;
      reg [24:0] r6; always @(posedge clk) r6 <= p4;
      wire [25:0] s7; wire unused_s7; assign {s7, unused_s7} = {2'b00, r6[23:14], r5[37:24], 1'b0} - {1'b1, r6[24], 10'b1111111111, ~r6[13:0],
          1'b1};

      // Stage 2
      reg [37:0] r8; always @(posedge clk) r8 <= r5;
      reg [25:0] r9; always @(posedge clk) r9 <= s7;

      assign sums[n*50+:50] = {r9, r8[23:0]};
      wire unused = &{1'b0, clk, r8[37:24]};
    end
  endgenerate
endmodule

`default_nettype wire
