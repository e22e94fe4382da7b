// The weights of dense_0.matvec, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_0_matvec_weights (
    input wire clk,
    input wire [42:0] load,
    input wire [6:0] address,
    output wire [2:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(3),
      .DEPTH(72),
      .STYLE(3),
      .CYCLES(2),
      .FIRST_MEMORY(0),
      .MEMORY_BITS(3),
      .POSITION_BITS(7)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:7]),
      .data(data[0+:3])
  );
endmodule

`default_nettype wire
