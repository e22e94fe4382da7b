// The rows of conv_0.window. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_conv_0_window_rows (
    input wire clk,
    input wire [1:0] address,
    output wire [19:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [19:0] bank0[0:2];
  reg [19:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:20] = word0;
  initial bank0[0] = 20'h60011;
  initial bank0[1] = 20'hf07f1;
  initial bank0[2] = 20'hb0c31;
endmodule

`default_nettype wire
