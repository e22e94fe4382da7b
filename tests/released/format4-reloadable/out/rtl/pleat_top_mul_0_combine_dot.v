// The sums of products of mul_0.combine, which come 2 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module pleat_top_mul_0_combine_dot (
    input wire clk,
    input wire [8:0] codes,
    input wire [14:0] weights,
    input wire [7:0] offsets,
    output wire [7:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 1; n = n + 1) begin : copy
      wire [8:0] own_codes = codes;
      wire [14:0] own_weights = weights;
      wire [7:0] own_offsets = offsets;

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
      wire [6:0] g21 = {g7[2], g6[2], g5[2], g4[2],
          g3};
      wire [6:0] g22 = {g12[2], g7[1], g6[1], g5[1],
          g8};
      wire [6:0] g23 = {g17[2], g11[2], g7[0], g6[0],
          g13};
      wire [6:0] g24 = g21 ^ g22 ^ g23;
      wire [6:0] g25 = g21 & g22 | g23 & (g21 | g22);
      wire [6:0] g26 = g24;
      wire [6:0] g29 = g25;
      wire [4:0] g31 = {g12[1], g10[2], g9[2], g4[1:0]};
      wire [4:0] g32 = {g16[2], g11[1], g10[1], g9[1:0]};
      wire [4:0] g33 = {g17[1], g12[0], g14};
      wire [4:0] g34 = g31 ^ g32 ^ g33;
      wire [4:0] g35 = g31 & g32 | g33 & (g31 | g32);
      wire [4:0] g36 = g34;
      wire [4:0] g39 = g35;
      wire [2:0] g41 = {g15[2], g11[0], g5[0]};
      wire [2:0] g42 = {g16[1], g15[1], g10[0]};
      wire [2:0] g43 = {g17[0], g16[0], g15[0]};
      wire [2:0] g44 = g41 ^ g42 ^ g43;
      wire [2:0] g45 = g41 & g42 | g43 & (g41 | g42);
      wire [2:0] g46 = g44;
      wire [2:0] g48 = g45;
      wire [0:0] g51 = own_offsets[2] ^ g26[2] ^ g29[1];
      wire [0:0] g53 = own_offsets[2] & g26[2] | g29[1] & (own_offsets[2] | g26[2]);
      wire [0:0] g56 = g36[1] & g39[0] | g51 & (g36[1] | g39[0]);
      wire [0:0] g59 = g53 & g56;
      wire [0:0] g61 = g59;
      wire [0:0] g63 = own_offsets[4] ^ g26[4] ^ g29[3];
      wire [0:0] g65 = own_offsets[4] & g26[4] | g29[3] & (own_offsets[4] | g26[4]);
      wire [0:0] g68 = g36[3] & g63;
      wire [0:0] g70 = own_offsets[5] ^ g65 ^ g68;
      wire [0:0] g74 = g26[5] & g29[4];
      wire [0:0] g76 = own_offsets[6] ^ g26[6] ^ g74;
      wire [3:0] s81; wire [0:0] unused_s81; assign {s81, unused_s81} = {1'b0, g39[4:2], g48[1]} - {1'b1, ~g76, ~g70, ~g61,
          1'b1};

      // Stage 1
      reg [7:0] r19; (* keep *) always @(posedge clk) r19 <= own_offsets;
      reg [6:0] r27; (* keep *) always @(posedge clk) r27 <= g26;
      reg [6:0] r30; always @(posedge clk) r30 <= g29;
      reg [4:0] r37; (* keep *) always @(posedge clk) r37 <= g36;
      reg [1:0] r40; always @(posedge clk) r40 <= g39[1:0];
      reg [2:0] r47; always @(posedge clk) r47 <= g46;
      reg [1:0] r49; (* keep *) always @(posedge clk) r49 <= {g48[2], g48[0]};
      wire [1:0] g52 = r19[3:2] ^ r27[3:2] ^ r30[2:1];
      wire [1:0] g54 = r19[3:2] & r27[3:2] | r30[2:1] & (r19[3:2] | r27[3:2]);
      wire [1:0] g55 = r37[2:1] ^ r40 ^ g52;
      wire [1:0] g57 = r37[2:1] & r40 | g52 & (r37[2:1] | r40);
      wire [1:0] g58 = g54 ^ g57;
      wire [0:0] g60 = g54[1] & g57[1];
      wire [0:0] g62 = g60;
      wire [0:0] g64 = r19[4] ^ r27[4] ^ r30[3];
      wire [0:0] g66 = r19[4] & r27[4] | r30[3] & (r19[4] | r27[4]);
      wire [0:0] g67 = r37[3] ^ g64;
      wire [0:0] g69 = r37[3] & g64;
      wire [0:0] g71 = r19[5] & g66 | g69 & (r19[5] | g66);
      wire [0:0] g72 = g71;
      wire [0:0] g73 = r27[5] ^ r30[4];
      wire [0:0] g75 = r27[5] & r30[4];
      wire [0:0] g77 = r19[6] & r27[6] | g75 & (r19[6] | r27[6]);
      wire [0:0] g78 = g77;
      wire [4:0] s79; wire [0:0] unused_s79; assign {s79, unused_s79} = {r30[6:5], r37[4], r47[2:1], r49[0]} - {~g78, ~g72, ~g62, ~g58[1],
          ~g55[1], 1'b1};
      reg [3:0] r82; (* keep *) always @(posedge clk) r82 <= s81;
      wire [2:0] s84; wire [0:0] unused_s84; assign {s84, unused_s84} = {1'b0, s79[2:1], r82[0]} - {1'b1, ~g73, ~g67, 1'b1};
      wire [0:0] g87 = r49[1] & r82[1];
      wire [0:0] g90 = s79[3] & r82[2] | g87 & (s79[3] | r82[2]);
      wire [0:0] g91 = g90;
      wire [0:0] s92; wire [0:0] unused_s92; assign {s92, unused_s92} = {r19[7], s79[4]} - {~g91, 1'b1};
      wire [3:0] s94; wire [0:0] unused_s94; assign {s94, unused_s94} = {1'b0, s79[0], r47[0], r19[1],
          r30[0]} - {1'b1, ~g58[0], ~g55[0], ~r27[1],
          1'b1};

      // Stage 2
      reg [0:0] r20; always @(posedge clk) r20 <= r19[0];
      reg [0:0] r28; always @(posedge clk) r28 <= r27[0];
      reg [0:0] r38; always @(posedge clk) r38 <= r37[0];
      reg [0:0] r50; always @(posedge clk) r50 <= r49[1];
      reg [0:0] r80; always @(posedge clk) r80 <= s79[3];
      reg [2:0] r83; always @(posedge clk) r83 <= r82[3:1];
      reg [2:0] r85; always @(posedge clk) r85 <= s84;
      wire [0:0] g86 = r50 ^ r83[0];
      wire [0:0] g88 = r50 & r83[0];
      wire [0:0] g89 = r80 ^ r83[1] ^ g88;
      reg [0:0] r93; always @(posedge clk) r93 <= s92;
      reg [3:0] r95; always @(posedge clk) r95 <= s94;
      wire [7:0] s96; wire [0:0] unused_s96; assign {s96, unused_s96} = {r83[2], r85[2:1], r95[3:1], r38,
          r20, 1'b0} - {~r93, ~g89, ~g86, ~r85[0],
          2'b11, ~r95[0], ~r28, 1'b1};

      assign sums[n*8+:8] = s96;
      wire unused = &{1'b0, clk};
    end
  endgenerate
endmodule

`default_nettype wire
