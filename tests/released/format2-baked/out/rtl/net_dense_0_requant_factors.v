// The factors of dense_0.requant. Each bank gives its word in the cycle after its address.
`default_nettype none

module net_dense_0_requant_factors (
    input wire clk,
    input wire [1:0] address,
    output wire [16:0] data
);
  wire [1:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_block = "logic", rom_style = "distributed" *) reg [16:0] bank0[0:2];
  reg [16:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:2]];
  assign data[0+:17] = word0;
  initial bank0[0] = 17'h0b6ff;
  initial bank0[1] = 17'h0c911;
  initial bank0[2] = 17'h0f185;
endmodule

`default_nettype wire
