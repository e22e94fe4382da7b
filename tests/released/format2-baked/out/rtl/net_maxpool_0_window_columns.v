// The columns of maxpool_0.window. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_maxpool_0_window_columns (
    input wire clk,
    input wire [0:0] address,
    output wire [28:0] data
);
  wire [0:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [28:0] bank0[0:1];
  reg [28:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:1]];
  assign data[0+:29] = word0;
  initial bank0[0] = 29'h18200809;
  initial bank0[1] = 29'h1800005d;
endmodule

`default_nettype wire
