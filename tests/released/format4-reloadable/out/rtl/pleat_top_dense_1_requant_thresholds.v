// The thresholds of dense_1.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_1_requant_thresholds (
    input wire clk,
    input wire [49:0] load,
    input wire [23:0] address,
    output wire [55:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(14),
      .DEPTH(4),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(27),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:2]),
      .data(data[0+:14])
  );

  pleat_top_loaded_table #(
      .WIDTH(14),
      .DEPTH(8),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(28),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank1 (
      .clk(clk),
      .load(load),
      .address(address[6+:3]),
      .data(data[14+:14])
  );

  pleat_top_loaded_table #(
      .WIDTH(14),
      .DEPTH(16),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(29),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank2 (
      .clk(clk),
      .load(load),
      .address(address[12+:4]),
      .data(data[28+:14])
  );

  pleat_top_loaded_table #(
      .WIDTH(14),
      .DEPTH(32),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(30),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank3 (
      .clk(clk),
      .load(load),
      .address(address[18+:5]),
      .data(data[42+:14])
  );
endmodule

`default_nettype wire
