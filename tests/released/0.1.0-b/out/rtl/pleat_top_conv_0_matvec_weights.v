// The weights of conv_0.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_conv_0_matvec_weights (
    input wire clk,
    input wire [3:0] address,
    output wire [3:0] data
);
  wire [3:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_style = "logic" *) reg [3:0] bank0[0:8];
  reg [3:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:4]];
  assign data[0+:4] = word0;
  initial bank0[0] = 4'h8;
  initial bank0[1] = 4'h1;
  initial bank0[2] = 4'hf;
  initial bank0[3] = 4'h9;
  initial bank0[4] = 4'h1;
  initial bank0[5] = 4'h8;
  initial bank0[6] = 4'h3;
  initial bank0[7] = 4'h1;
  initial bank0[8] = 4'h5;
endmodule

`default_nettype wire
