// The levels of add_0.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_add_0_requant_levels (
    input wire clk,
    input wire [49:0] load,
    input wire [11:0] address,
    output wire [2:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(3),
      .DEPTH(2048),
      .STYLE(1),
      .CYCLES(1),
      .FIRST_MEMORY(13),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:11]),
      .data(data[0+:3])
  );
endmodule

`default_nettype wire
