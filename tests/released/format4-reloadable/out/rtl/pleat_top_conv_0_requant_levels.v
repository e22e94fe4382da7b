// The levels of conv_0.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_conv_0_requant_levels (
    input wire clk,
    input wire [49:0] load,
    input wire [3:0] address,
    output wire [0:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(1),
      .DEPTH(2),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(7),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:1]),
      .data(data[0+:1])
  );
endmodule

`default_nettype wire
