// The thresholds of maxpool_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_maxpool_0_requant_thresholds (
    input wire clk,
    input wire [5:0] address,
    output wire [3:0] data
);
  wire [5:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  assign data[0+:4] = 4'h0;
endmodule

`default_nettype wire
