// The steps of conv_0.taps. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_conv_0_taps_steps (
    input wire clk,
    input wire [0:0] address,
    output wire [10:0] data
);
  wire [0:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [10:0] bank0[0:1];
  reg [10:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:1]];
  assign data[0+:11] = word0;
  initial bank0[0] = 11'h1f7;
  initial bank0[1] = 11'h05b;
endmodule

`default_nettype wire
