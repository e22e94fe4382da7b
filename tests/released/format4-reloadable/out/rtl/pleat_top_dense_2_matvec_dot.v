// The sums of products of dense_2.matvec, which come 4 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_dense_2_matvec_dot (
    input wire clk,
    input wire [11:0] codes,
    input wire [26:0] weights,
    output wire [13:0] sums
);
  wire [11:0] own_codes = codes;
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [26:0] own_weights = weights;

      // Stage 0

      // Stage 1

      // Stage 2
      reg [13:0] p3_m; always @(posedge clk) p3_m <= $signed(own_weights[8:0]) * $signed({1'b0, own_codes[3:0]});
      reg [14:0] p3; always @(posedge clk) p3 <= {{1{p3_m[13]}}, p3_m};

      // Stage 3
      reg [8:0] p4_a1; always @(posedge clk) p4_a1 <= own_weights[17:9];
      reg [4:0] p4_b1; always @(posedge clk) p4_b1 <= {1'b0, own_codes[7:4]};
      reg [13:0] p4_m; always @(posedge clk) p4_m <= $signed(p4_a1) * $signed(p4_b1);
      reg [14:0] p4; always @(posedge clk) p4 <= $signed({{1{p4_m[13]}}, p4_m}) + $signed(p3);

      // Stage 4
      reg [8:0] p5_a1; always @(posedge clk) p5_a1 <= own_weights[26:18];
      reg [8:0] p5_a2; always @(posedge clk) p5_a2 <= p5_a1;
      reg [4:0] p5_b1; always @(posedge clk) p5_b1 <= {1'b0, own_codes[11:8]};
      reg [4:0] p5_b2; always @(posedge clk) p5_b2 <= p5_b1;
      reg [13:0] p5_m; always @(posedge clk) p5_m <= $signed(p5_a2) * $signed(p5_b2);
      reg [14:0] p5; always @(posedge clk) p5 <= $signed({{1{p5_m[13]}}, p5_m}) + $signed(p4);

      assign sums[n*14+:14] = p5[13:0];
      wire unused = &{1'b0, clk, p5[14]};
    end
  endgenerate
endmodule

`default_nettype wire
