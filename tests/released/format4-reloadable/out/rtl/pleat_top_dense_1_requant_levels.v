// The levels of dense_1.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_1_requant_levels (
    input wire clk,
    input wire [49:0] load,
    input wire [5:0] address,
    output wire [0:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(1),
      .DEPTH(4),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(31),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:2]),
      .data(data[0+:1])
  );
endmodule

`default_nettype wire
