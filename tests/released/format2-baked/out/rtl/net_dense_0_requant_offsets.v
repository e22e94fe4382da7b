// The offsets of dense_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_dense_0_requant_offsets (
    input wire clk,
    input wire [1:0] address,
    output wire [25:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [25:0] bank0[0:2];
  reg [25:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:26] = word0;
  initial bank0[0] = 26'h3ab33a2;
  initial bank0[1] = 26'h39d8234;
  initial bank0[2] = 26'h3a04755;
endmodule

`default_nettype wire
