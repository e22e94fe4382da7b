// The weights of dense_1.matvec, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_1_matvec_weights (
    input wire clk,
    input wire [42:0] load,
    input wire [2:0] address,
    output wire [17:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(18),
      .DEPTH(6),
      .STYLE(1),
      .CYCLES(2),
      .FIRST_MEMORY(3),
      .MEMORY_BITS(3),
      .POSITION_BITS(7)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:3]),
      .data(data[0+:18])
  );
endmodule

`default_nettype wire
