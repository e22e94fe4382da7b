// The schedule of concat_0.route. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_concat_0_route_schedule (
    input wire clk,
    input wire [1:0] address,
    output wire [1:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [1:0] bank0[0:3];
  reg [1:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:2] = word0;
  initial bank0[0] = 2'h2;
  initial bank0[1] = 2'h2;
  initial bank0[2] = 2'h3;
  initial bank0[3] = 2'h3;
endmodule

`default_nettype wire
