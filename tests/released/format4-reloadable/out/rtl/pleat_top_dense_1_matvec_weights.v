// The weights of dense_1.matvec, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_1_matvec_weights (
    input wire clk,
    input wire [49:0] load,
    input wire [3:0] address,
    output wire [8:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(9),
      .DEPTH(16),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(25),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:4]),
      .data(data[0+:9])
  );
endmodule

`default_nettype wire
