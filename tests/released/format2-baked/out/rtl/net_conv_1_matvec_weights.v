// The weights of conv_1.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_conv_1_matvec_weights (
    input wire clk,
    input wire [1:0] address,
    output wire [11:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [11:0] bank0[0:3];
  reg [11:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:12] = word0;
  initial bank0[0] = 12'haaa;
  initial bank0[1] = 12'hf9e;
  initial bank0[2] = 12'h39f;
  initial bank0[3] = 12'h6d1;
endmodule

`default_nettype wire
