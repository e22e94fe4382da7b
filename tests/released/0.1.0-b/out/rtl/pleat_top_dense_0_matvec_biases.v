// The biases of dense_0.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_dense_0_matvec_biases (
    input wire clk,
    input wire [0:0] address,
    output wire [23:0] data
);
  wire [0:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  assign data[0+:24] = 24'h321a1c;
endmodule

`default_nettype wire
