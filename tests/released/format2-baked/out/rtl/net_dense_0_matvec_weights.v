// The weights of dense_0.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_dense_0_matvec_weights (
    input wire clk,
    input wire [3:0] address,
    output wire [7:0] data
);
  wire [3:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [7:0] bank0[0:11];
  reg [7:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:4]];
  assign data[0+:8] = word0;
  initial bank0[0] = 8'he7;
  initial bank0[1] = 8'h33;
  initial bank0[2] = 8'h74;
  initial bank0[3] = 8'hd8;
  initial bank0[4] = 8'h88;
  initial bank0[5] = 8'h5f;
  initial bank0[6] = 8'h48;
  initial bank0[7] = 8'hdf;
  initial bank0[8] = 8'hce;
  initial bank0[9] = 8'hfc;
  initial bank0[10] = 8'h54;
  initial bank0[11] = 8'h8d;
endmodule

`default_nettype wire
