// The rows of conv_0.window. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_conv_0_window_rows (
    input wire clk,
    input wire [1:0] address,
    output wire [21:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [21:0] bank0[0:3];
  reg [21:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:22] = word0;
  initial bank0[0] = 22'h180021;
  initial bank0[1] = 22'h3c1021;
  initial bank0[2] = 22'h3c17e1;
  initial bank0[3] = 22'h2c3061;
endmodule

`default_nettype wire
