// The thresholds of mul_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_mul_0_requant_thresholds (
    input wire clk,
    input wire [8:0] address,
    output wire [8:0] data
);
  wire [8:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  assign data[0+:9] = 9'h000;
endmodule

`default_nettype wire
