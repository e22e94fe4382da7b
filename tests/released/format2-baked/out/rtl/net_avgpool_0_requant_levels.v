// The levels of avgpool_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_avgpool_0_requant_levels (
    input wire clk,
    input wire [11:0] address,
    output wire [7:0] data
);
  wire [11:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};
  wire [7:0] varying;
  net_avgpool_0_requant_levels_luts luts (.clk(clk), .address(lut_address), .data(varying));

  assign data[0+:4] = varying[0+:4];

  assign data[4+:4] = varying[4+:4];
endmodule

`default_nettype wire
