// The weights of dense_0.matvec. Each bank gives its word in the cycle after its address.
`default_nettype none

module pleat_top_dense_0_matvec_weights (
    input wire clk,
    input wire [2:0] address,
    output wire [8:0] data
);
  wire [2:0] lut_address = address;
  wire unused = &{1'b0, clk, lut_address};

  (* rom_style = "logic" *) reg [8:0] bank0[0:7];
  reg [8:0] word0;
  always @(posedge clk) word0 <= bank0[lut_address[0+:3]];
  assign data[0+:9] = word0;
  initial bank0[0] = 9'h033;
  initial bank0[1] = 9'h11c;
  initial bank0[2] = 9'h187;
  initial bank0[3] = 9'h0e5;
  initial bank0[4] = 9'h128;
  initial bank0[5] = 9'h041;
  initial bank0[6] = 9'h037;
  initial bank0[7] = 9'h0e0;
endmodule

`default_nettype wire
