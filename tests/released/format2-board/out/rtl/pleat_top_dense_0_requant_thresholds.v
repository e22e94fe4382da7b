// The thresholds of dense_0.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_0_requant_thresholds (
    input wire clk,
    input wire [42:0] load,
    input wire [4:0] address,
    output wire [16:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(17),
      .DEPTH(24),
      .STYLE(1),
      .CYCLES(2),
      .FIRST_MEMORY(2),
      .MEMORY_BITS(3),
      .POSITION_BITS(7)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:5]),
      .data(data[0+:17])
  );
endmodule

`default_nettype wire
