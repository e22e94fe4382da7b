// The biases of conv_1.matvec, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_conv_1_matvec_biases (
    input wire clk,
    input wire [49:0] load,
    input wire [0:0] address,
    output wire [7:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(8),
      .DEPTH(1),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(8),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:1]),
      .data(data[0+:8])
  );
endmodule

`default_nettype wire
