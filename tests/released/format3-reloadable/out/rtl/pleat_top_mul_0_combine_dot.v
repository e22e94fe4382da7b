// The sums of products of mul_0.combine, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_mul_0_combine_dot (
    input wire clk,
    input wire [8:0] codes,
    input wire [14:0] weights,
    output wire [7:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [8:0] own_codes = codes;
      wire [14:0] own_weights = weights;

      // Stage 0
      wire [2:0] g3 = own_codes[2:0] & {3{own_weights[0]}};
      wire [2:0] g4 = own_codes[2:0] & {3{own_weights[1]}};
      wire [2:0] g5 = own_codes[2:0] & {3{own_weights[2]}};
      wire [2:0] g6 = own_codes[2:0] & {3{own_weights[3]}};
      wire [2:0] g7 = ~own_codes[2:0] & {3{own_weights[4]}};
      wire [2:0] g8 = own_codes[5:3] & {3{own_weights[5]}};
      wire [2:0] g9 = own_codes[5:3] & {3{own_weights[6]}};
      wire [2:0] g10 = own_codes[5:3] & {3{own_weights[7]}};
      wire [2:0] g11 = own_codes[5:3] & {3{own_weights[8]}};
      wire [2:0] g12 = ~own_codes[5:3] & {3{own_weights[9]}};
      wire [2:0] g13 = own_codes[8:6] & {3{own_weights[10]}};
      wire [2:0] g14 = own_codes[8:6] & {3{own_weights[11]}};
      wire [2:0] g15 = own_codes[8:6] & {3{own_weights[12]}};
      wire [2:0] g16 = own_codes[8:6] & {3{own_weights[13]}};
      wire [2:0] g17 = ~own_codes[8:6] & {3{own_weights[14]}};
      wire [6:0] g18 = {g7[2], g6[2], g5[2], g4[2],
          g3};
      wire [6:0] g19 = {g12[2], g7[1], g6[1], g5[1],
          g8};
      wire [6:0] g20 = {g17[2], g11[2], g7[0], g6[0],
          g13};
      wire [6:0] g21 = g18 ^ g19 ^ g20;
      wire [6:0] g22 = g18 & g19 | g20 & (g18 | g19);
      wire [4:0] g23 = {g12[1], g10[2], g9[2], g4[1:0]};
      wire [4:0] g24 = {g16[2], g11[1], g10[1], g9[1:0]};
      wire [4:0] g25 = {g17[1], g12[0], g14};
      wire [4:0] g26 = g23 ^ g24 ^ g25;
      wire [4:0] g27 = g23 & g24 | g25 & (g23 | g24);
      wire [2:0] g28 = {g15[2], g11[0], g5[0]};
      wire [2:0] g29 = {g16[1], g15[1], g10[0]};
      wire [2:0] g30 = {g17[0], g16[0], g15[0]};
      wire [2:0] g31 = g28 ^ g29 ^ g30;
      wire [2:0] g32 = g28 & g29 | g30 & (g28 | g29);
      wire [0:0] g33 = g21[3] ^ g22[2] ^ g26[2];
      wire [0:0] g34 = g21[3] & g22[2] | g26[2] & (g21[3] | g22[2]);
      wire [0:0] g35 = g33 ^ g27[1] ^ g31[1];
      wire [0:0] g36 = g33 & g27[1] | g31[1] & (g33 | g27[1]);
      wire [0:0] g37 = g34 ^ g36;
      wire [0:0] g38 = g34 & g36;
      wire [0:0] g39 = g21[4] ^ g22[3] ^ g26[3];
      wire [0:0] g40 = g21[4] & g22[3] | g26[3] & (g21[4] | g22[3]);
      wire [6:0] s41; wire unused_s41; assign {s41, unused_s41} = {1'b0, g21[6], g32, g21[2:1],
          g26[0]} - {1'b1, ~g22[5], ~g38, ~g37,
          ~g35, ~g22[1:0], 1'b1};
      wire [1:0] s42; wire unused_s42; assign {s42, unused_s42} = {1'b0, g26[1], g31[0]} - {1'b1, ~g27[0], 1'b1};
      wire [2:0] s43; wire unused_s43; assign {s43, unused_s43} = {1'b0, g27[3:2], g31[2]} - {1'b1, ~g40, ~g39, 1'b1};
      wire [1:0] s44; wire unused_s44; assign {s44, unused_s44} = {1'b0, g21[5], g26[4]} - {1'b1, ~g22[4], 1'b1};

      // Stage 1
      reg [4:0] r45; always @(posedge clk) r45 <= g27;
      reg [6:0] r46; always @(posedge clk) r46 <= s41;
      reg [2:0] r47; always @(posedge clk) r47 <= s43;
      wire [0:0] g48 = r45[4] ^ r46[5] ^ r47[2];
      wire [0:0] g49 = r45[4] & r46[5] | r47[2] & (r45[4] | r46[5]);
      reg [1:0] r50; always @(posedge clk) r50 <= s44;
      reg [6:0] r51; always @(posedge clk) r51 <= g22;
      wire [2:0] s52; wire unused_s52; assign {s52, unused_s52} = {r51[6], r50[1], r46[4], r50[0]} - {~g49, ~g48, ~r47[1], 1'b1};
      reg [1:0] r53; always @(posedge clk) r53 <= s42;
      wire [5:0] s54; wire unused_s54; assign {s54, unused_s54} = {s52, r46[3:1], 1'b0} - {~r46[6], 2'b11, ~r47[0], ~r53,
          1'b1};
      reg [6:0] r55; always @(posedge clk) r55 <= g21;

      // Stage 2
      reg [6:0] r56; always @(posedge clk) r56 <= r55;
      reg [6:0] r57; always @(posedge clk) r57 <= r46;
      reg [5:0] r58; always @(posedge clk) r58 <= s54;

      assign sums[n*8+:8] = {r58, r57[0], r56[0]};
      wire unused = &{1'b0, clk, r57[6:1], r56[6:1],
          r51[5:0], r45[3:0]};
    end
  endgenerate
endmodule

`default_nettype wire
