// The rows of gather_0.window. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_gather_0_window_rows (
    input wire clk,
    input wire [1:0] address,
    output wire [20:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [20:0] bank0[0:3];
  reg [20:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:21] = word0;
  initial bank0[0] = 21'h184081;
  initial bank0[1] = 21'h184081;
  initial bank0[2] = 21'h080f0d;
  initial bank0[3] = 21'h184081;
endmodule

`default_nettype wire
