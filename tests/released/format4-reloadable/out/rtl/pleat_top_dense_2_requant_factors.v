// The factors of dense_2.requant, which a host loads. interface.json lists the memories.
`default_nettype none

module pleat_top_dense_2_requant_factors (
    input wire clk,
    input wire [49:0] load,
    input wire [1:0] address,
    output wire [34:0] data
);
  wire unused = &{1'b0, address};

  pleat_top_loaded_table #(
      .WIDTH(35),
      .DEPTH(3),
      .STYLE(0),
      .CYCLES(1),
      .FIRST_MEMORY(34),
      .MEMORY_BITS(6),
      .POSITION_BITS(11)
  ) bank0 (
      .clk(clk),
      .load(load),
      .address(address[0+:2]),
      .data(data[0+:35])
  );
endmodule

`default_nettype wire
