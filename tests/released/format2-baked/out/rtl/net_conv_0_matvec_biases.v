// The biases of conv_0.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_conv_0_matvec_biases (
    input wire clk,
    input wire [0:0] address,
    output wire [13:0] data
);
  wire [0:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [13:0] bank0[0:1];
  reg [13:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:1]];
  assign data[0+:14] = word0;
  initial bank0[0] = 14'h0005;
  initial bank0[1] = 14'h0a02;
endmodule

`default_nettype wire
