// The sums of products of conv_0.matvec, which come 4 cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module net_conv_0_matvec_dot (
    input wire clk,
    input wire [53:0] codes,
    input wire [71:0] weights,
    output wire [13:0] sums
);
  genvar n;
  generate
    for (n = 0; n < 2; n = n + 1) begin : copy
      wire [53:0] own_codes = codes;
      wire [35:0] own_weights = weights[n*36+:36];

      // Stage 0
      wire [2:0] g3 = own_codes[2:0] ^ {3{own_weights[1]}};
      wire [2:0] g4 = g3 & {3{own_weights[0]}};
      wire [2:0] g5 = own_codes[5:3] ^ {3{own_weights[3]}};
      wire [2:0] g6 = g5 & {3{own_weights[2]}};
      wire [2:0] g7 = own_codes[8:6] ^ {3{own_weights[5]}};
      wire [2:0] g8 = g7 & {3{own_weights[4]}};
      wire [2:0] g9 = own_codes[11:9] ^ {3{own_weights[7]}};
      wire [2:0] g10 = g9 & {3{own_weights[6]}};
      wire [2:0] g11 = own_codes[14:12] ^ {3{own_weights[9]}};
      wire [2:0] g12 = g11 & {3{own_weights[8]}};
      wire [2:0] g13 = own_codes[17:15] ^ {3{own_weights[11]}};
      wire [2:0] g14 = g13 & {3{own_weights[10]}};
      wire [2:0] g15 = own_codes[20:18] ^ {3{own_weights[13]}};
      wire [2:0] g16 = g15 & {3{own_weights[12]}};
      wire [2:0] g17 = own_codes[23:21] ^ {3{own_weights[15]}};
      wire [2:0] g18 = g17 & {3{own_weights[14]}};
      wire [2:0] g19 = own_codes[26:24] ^ {3{own_weights[17]}};
      wire [2:0] g20 = g19 & {3{own_weights[16]}};
      wire [2:0] g21 = own_codes[29:27] ^ {3{own_weights[19]}};
      wire [2:0] g22 = g21 & {3{own_weights[18]}};
      wire [2:0] g23 = own_codes[32:30] ^ {3{own_weights[21]}};
      wire [2:0] g24 = g23 & {3{own_weights[20]}};
      wire [2:0] g25 = own_codes[35:33] ^ {3{own_weights[23]}};
      wire [2:0] g26 = g25 & {3{own_weights[22]}};
      wire [2:0] g27 = own_codes[38:36] ^ {3{own_weights[25]}};
      wire [2:0] g28 = g27 & {3{own_weights[24]}};
      wire [2:0] g29 = own_codes[41:39] ^ {3{own_weights[27]}};
      wire [2:0] g30 = g29 & {3{own_weights[26]}};
      wire [2:0] g31 = own_codes[44:42] ^ {3{own_weights[29]}};
      wire [2:0] g32 = g31 & {3{own_weights[28]}};
      wire [2:0] g33 = own_codes[47:45] ^ {3{own_weights[31]}};
      wire [2:0] g34 = g33 & {3{own_weights[30]}};
      wire [2:0] g35 = own_codes[50:48] ^ {3{own_weights[33]}};
      wire [2:0] g36 = g35 & {3{own_weights[32]}};
      wire [2:0] g37 = own_codes[53:51] ^ {3{own_weights[35]}};
      wire [2:0] g38 = g37 & {3{own_weights[34]}};
      wire [3:0] s39 = {1'b0, g4} + {1'b0, g6} + {3'b000, g8[0]};
      wire [3:0] s40 = {1'b0, g10} + {1'b0, g12} + {3'b000, g14[0]};
      wire [3:0] s41 = {1'b0, g16} + {1'b0, g18} + {3'b000, g20[0]};
      wire [3:0] s42 = {1'b0, g22} + {1'b0, g24} + {3'b000, g26[0]};
      wire [3:0] s43 = {1'b0, g28} + {1'b0, g30} + {3'b000, g32[0]};
      wire [3:0] s44 = {1'b0, g34} + {1'b0, g36} + {3'b000, g38[0]};
      wire [2:0] s45 = {1'b0, g8[2:1]} + {1'b0, g14[2:1]} + {2'b00, g20[1]};
      wire [2:0] s46 = {1'b0, g26[2:1]} + {1'b0, g32[2:1]} + {2'b00, g38[1]};

      // Stage 1
      reg [3:0] r47; always @(posedge clk) r47 <= s39;
      reg [3:0] r48; always @(posedge clk) r48 <= s40;
      reg [3:0] r49; always @(posedge clk) r49 <= s41;
      wire [4:0] s50 = {1'b0, r47} + {1'b0, r48} + {4'b0000, r49[0]};
      reg [3:0] r51; always @(posedge clk) r51 <= s42;
      reg [3:0] r52; always @(posedge clk) r52 <= s43;
      reg [3:0] r53; always @(posedge clk) r53 <= s44;
      wire [4:0] s54 = {1'b0, r51} + {1'b0, r52} + {4'b0000, r53[0]};
      reg [2:0] r55; always @(posedge clk) r55 <= s45;
      wire [3:0] s56 = {1'b0, r49[3:1]} + {1'b0, r53[3:1]} + {3'b000, r55[0]};
      reg [2:0] r57; always @(posedge clk) r57 <= g20;
      reg [2:0] r58; always @(posedge clk) r58 <= g38;
      reg [2:0] r59; always @(posedge clk) r59 <= s46;
      wire [2:0] s60 = {1'b0, r55[2], r57[2]} + {1'b0, r59[2], r58[2]} + {2'b00, r55[1]};

      // Stage 2
      reg [2:0] r61; always @(posedge clk) r61 <= r59;
      reg [4:0] r62; always @(posedge clk) r62 <= s50;
      reg [4:0] r63; always @(posedge clk) r63 <= s54;
      wire [4:0] s64 = {1'b0, r62[4:3], r61[1:0]} + {1'b0, r63[4:3], r62[2:1]} + {4'b0000, r63[1]};
      reg [3:0] r65; always @(posedge clk) r65 <= s56;
      reg [2:0] r66; always @(posedge clk) r66 <= s60;
      wire [3:0] s67 = {1'b0, r65[3:2], r63[2]} + {1'b0, r66[2:1], r65[1]} + {3'b000, r66[0]};

      // Stage 3
      reg [4:0] r68; always @(posedge clk) r68 <= r62;
      reg [3:0] r69; always @(posedge clk) r69 <= r65;
      reg [4:0] r70; always @(posedge clk) r70 <= s64;
      reg [4:0] r71; always @(posedge clk) r71 <= r63;
      reg [3:0] r72; always @(posedge clk) r72 <= s67;
      wire [6:0] s73 = {1'b0, r70[4:1], r69[0], r68[0]} + {1'b0, r72, r70[0], r71[0]};

      // Stage 4
      reg [6:0] r74; always @(posedge clk) r74 <= s73;

      assign sums[n*7+:7] = r74;
      wire unused = &{1'b0, clk, r71[4:1], r69[3:1],
          r68[4:1], r61[2], r58[1:0], r57[1:0]};
    end
  endgenerate
endmodule

`default_nettype wire
