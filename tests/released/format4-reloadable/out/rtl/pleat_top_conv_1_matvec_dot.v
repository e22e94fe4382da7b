// The sums of products of conv_1.matvec, which come 0 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_conv_1_matvec_dot (
    input wire clk,
    input wire [5:0] codes,
    input wire [3:0] weights,
    output wire [7:0] sums
);
  wire [5:0] own_codes = codes;
  genvar n;
  generate
    for (n = 0; n < 2; n = n + 1) begin : copy
      wire [1:0] own_weights = weights[n*2+:2];

      // Stage 0
      wire [2:0] g3 = own_codes[2:0] ^ {3{own_weights[0]}};
      wire [2:0] g4 = own_codes[5:3] ^ {3{own_weights[1]}};
      wire [3:0] s5; wire [0:0] unused_s5; assign {s5, unused_s5} = {1'b0, g3, 1'b0} - {1'b1, ~g4, 1'b1};

      assign sums[n*4+:4] = s5;
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
