// The thresholds of conv_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_conv_0_requant_thresholds (
    input wire clk,
    input wire [7:0] address,
    output wire [6:0] data
);
  wire [7:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  assign data[0+:7] = 7'h00;
endmodule

`default_nettype wire
