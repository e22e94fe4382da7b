// The rows of conv_0.window. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_conv_0_window_rows (
    input wire clk,
    input wire [1:0] address,
    output wire [23:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [23:0] bank0[0:2];
  reg [23:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:24] = word0;
  initial bank0[0] = 24'h6703f1;
  initial bank0[1] = 24'hf7fc11;
  initial bank0[2] = 24'hb7f7d1;
endmodule

`default_nettype wire
