// The thresholds of add_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_add_0_requant_thresholds (
    input wire clk,
    input wire [11:0] address,
    output wire [11:0] data
);
  wire [11:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  assign data[0+:12] = 12'h000;
endmodule

`default_nettype wire
