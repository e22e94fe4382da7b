// The levels of conv_1.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_conv_1_requant_levels (
    input wire clk,
    input wire [49:0] load,
    input wire [9:0] address,
    output wire [3:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(2),
      .DEPTH(16),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(9),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:4]),
      .data(data[0+:2])
  );

  pleat_top_loaded_table #(
      .WIDTH(2),
      .DEPTH(16),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(10),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank1 (
      .clk(clk),
      .load(load),
      .address(address[5+:4]),
      .data(data[2+:2])
  );
endmodule

`default_nettype wire
