// The biases of conv_0.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_conv_0_matvec_biases (
    input wire clk,
    input wire [0:0] address,
    output wire [11:0] data
);
  wire [0:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  assign data[0+:12] = 12'hd70;
endmodule

`default_nettype wire
