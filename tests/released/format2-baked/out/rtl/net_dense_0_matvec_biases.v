// The biases of dense_0.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_dense_0_matvec_biases (
    input wire clk,
    input wire [1:0] address,
    output wire [9:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [9:0] bank0[0:2];
  reg [9:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:10] = word0;
  initial bank0[0] = 10'h0bf;
  initial bank0[1] = 10'h1af;
  initial bank0[2] = 10'h146;
endmodule

`default_nettype wire
