// Block topk_0 (from node "TopK_24"): rank_gearbox, rank.
`default_nettype none

module net_topk_0 (
    input wire clk,
    input wire rst_n,
    input wire [39:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [3:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [19:0] to_rank_data;
  wire to_rank_valid, to_rank_ready;

  net_downsizer #(
      .IN_WIDTH(40),
      .OUT_WIDTH(20),
      .LAST_PARTS(2),
      .BEATS(1)
  ) rank_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_rank_data),
      .out_valid(to_rank_valid),
      .out_ready(to_rank_ready)
  );

  net_topk #(
      .LANES(2),
      .CLASSES(4),
      .K(2),
      .CODE_BITS(10),
      .CREDITS(2)
  ) rank (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_rank_data),
      .in_valid(to_rank_valid),
      .in_ready(to_rank_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready)
  );
endmodule

`default_nettype wire
