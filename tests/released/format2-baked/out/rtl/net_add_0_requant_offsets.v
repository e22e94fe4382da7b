// The offsets of add_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_add_0_requant_offsets (
    input wire clk,
    input wire [0:0] address,
    output wire [29:0] data
);
  wire [0:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  assign data[0+:30] = 30'h3db1fb63;
endmodule

`default_nettype wire
