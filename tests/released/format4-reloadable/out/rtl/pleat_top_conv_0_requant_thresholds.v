// The thresholds of conv_0.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_conv_0_requant_thresholds (
    input wire clk,
    input wire [49:0] load,
    input wire [11:0] address,
    output wire [44:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(15),
      .DEPTH(2),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(4),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:1]),
      .data(data[0+:15])
  );

  pleat_top_loaded_table #(
      .WIDTH(15),
      .DEPTH(4),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(5),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank1 (
      .clk(clk),
      .load(load),
      .address(address[4+:2]),
      .data(data[15+:15])
  );

  pleat_top_loaded_table #(
      .WIDTH(15),
      .DEPTH(8),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(6),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank2 (
      .clk(clk),
      .load(load),
      .address(address[8+:3]),
      .data(data[30+:15])
  );
endmodule

`default_nettype wire
