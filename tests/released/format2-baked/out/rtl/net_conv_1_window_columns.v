// The columns of conv_1.window. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_conv_1_window_columns (
    input wire clk,
    input wire [1:0] address,
    output wire [22:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [22:0] bank0[0:2];
  reg [22:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:23] = word0;
  initial bank0[0] = 23'h604041;
  initial bank0[1] = 23'h604041;
  initial bank0[2] = 23'h60001b;
endmodule

`default_nettype wire
