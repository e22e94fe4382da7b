// Block topk_0 (from node "Gemm_6"): rank.
`default_nettype none

module pleat_top_topk_0 (
    input wire clk,
    input wire rst_n,
    input wire [17:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [1:0] out_data,
    output wire out_valid,
    input wire out_ready
);

  pleat_top_topk #(
      .LANES(1),
      .CLASSES(3),
      .K(1),
      .CODE_BITS(18),
      .CREDITS(1)
  ) rank (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready)
  );
endmodule

`default_nettype wire
