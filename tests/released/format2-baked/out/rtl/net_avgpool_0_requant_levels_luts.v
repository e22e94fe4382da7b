// The varying bits of the levels of avgpool_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

(* keep_hierarchy = "yes" *)
module net_avgpool_0_requant_levels_luts (
    input wire clk,
    input wire [11:0] address,
    output wire [7:0] data
);
  wire [11:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [3:0] bank0[0:31];
  reg [3:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:5]];
  assign data[0+:4] = word0;
  initial bank0[0] = 4'h0;
  initial bank0[1] = 4'h0;
  initial bank0[2] = 4'h0;
  initial bank0[3] = 4'h0;
  initial bank0[4] = 4'h0;
  initial bank0[5] = 4'h0;
  initial bank0[6] = 4'h0;
  initial bank0[7] = 4'h0;
  initial bank0[8] = 4'h1;
  initial bank0[9] = 4'h2;
  initial bank0[10] = 4'h3;
  initial bank0[11] = 4'h4;
  initial bank0[12] = 4'h5;
  initial bank0[13] = 4'h5;
  initial bank0[14] = 4'h6;
  initial bank0[15] = 4'h7;
  initial bank0[16] = 4'h8;
  initial bank0[17] = 4'h9;
  initial bank0[18] = 4'ha;
  initial bank0[19] = 4'hb;
  initial bank0[20] = 4'hb;
  initial bank0[21] = 4'hc;
  initial bank0[22] = 4'hd;
  initial bank0[23] = 4'he;
  initial bank0[24] = 4'hf;
  initial bank0[25] = 4'hf;
  initial bank0[26] = 4'hf;
  initial bank0[27] = 4'hf;
  initial bank0[28] = 4'hf;
  initial bank0[29] = 4'hf;
  initial bank0[30] = 4'hf;
  initial bank0[31] = 4'hf;

  (* rom_block = "logic", rom_style = "distributed" *) reg [3:0] bank1[0:31];
  reg [3:0] word1;
  always @(posedge clk) word1 <= bank1[lut_address[6+:5]];
  assign data[4+:4] = word1;
  initial bank1[0] = 4'h0;
  initial bank1[1] = 4'h0;
  initial bank1[2] = 4'h0;
  initial bank1[3] = 4'h0;
  initial bank1[4] = 4'h0;
  initial bank1[5] = 4'h0;
  initial bank1[6] = 4'h0;
  initial bank1[7] = 4'h0;
  initial bank1[8] = 4'h1;
  initial bank1[9] = 4'h2;
  initial bank1[10] = 4'h3;
  initial bank1[11] = 4'h4;
  initial bank1[12] = 4'h5;
  initial bank1[13] = 4'h5;
  initial bank1[14] = 4'h6;
  initial bank1[15] = 4'h7;
  initial bank1[16] = 4'h8;
  initial bank1[17] = 4'h9;
  initial bank1[18] = 4'ha;
  initial bank1[19] = 4'hb;
  initial bank1[20] = 4'hb;
  initial bank1[21] = 4'hc;
  initial bank1[22] = 4'hd;
  initial bank1[23] = 4'he;
  initial bank1[24] = 4'hf;
  initial bank1[25] = 4'hf;
  initial bank1[26] = 4'hf;
  initial bank1[27] = 4'hf;
  initial bank1[28] = 4'hf;
  initial bank1[29] = 4'hf;
  initial bank1[30] = 4'hf;
  initial bank1[31] = 4'hf;
endmodule

`default_nettype wire
