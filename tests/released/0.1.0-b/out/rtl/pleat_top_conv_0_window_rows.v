// The rows of conv_0.window. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_conv_0_window_rows (
    input wire clk,
    input wire [0:0] address,
    output wire [24:0] data
);
  wire [0:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_style = "logic" *) reg [24:0] bank0[0:1];
  reg [24:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:1]];
  assign data[0+:25] = word0;
  initial bank0[0] = 25'h1e06063;
  initial bank0[1] = 25'h1e1616b;
endmodule

`default_nettype wire
