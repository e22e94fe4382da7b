// The thresholds of dense_0.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_0_requant_thresholds (
    input wire clk,
    input wire [49:0] load,
    input wire [23:0] address,
    output wire [59:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(15),
      .DEPTH(4),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(20),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:2]),
      .data(data[0+:15])
  );

  pleat_top_loaded_table #(
      .WIDTH(15),
      .DEPTH(8),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(21),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank1 (
      .clk(clk),
      .load(load),
      .address(address[6+:3]),
      .data(data[15+:15])
  );

  pleat_top_loaded_table #(
      .WIDTH(15),
      .DEPTH(16),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(22),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank2 (
      .clk(clk),
      .load(load),
      .address(address[12+:4]),
      .data(data[30+:15])
  );

  pleat_top_loaded_table #(
      .WIDTH(15),
      .DEPTH(32),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(23),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank3 (
      .clk(clk),
      .load(load),
      .address(address[18+:5]),
      .data(data[45+:15])
  );
endmodule

`default_nettype wire
