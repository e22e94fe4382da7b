// Block select_0 (from node "ReduceMean_15"): pick_gearbox, pick.
`default_nettype none

module net_select_0 (
    input wire clk,
    input wire rst_n,
    input wire [2:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [23:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [23:0] to_pick_data;
  wire to_pick_valid, to_pick_ready;
  wire unused = &{1'b0, to_pick_data};

  net_upsizer #(
      .IN_WIDTH(3),
      .OUT_WIDTH(24)
  ) pick_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_pick_data),
      .out_valid(to_pick_valid),
      .out_ready(to_pick_ready)
  );

  net_join #(
      .INPUTS(1),
      .WIDTH(24),
      .CREDITS(2)
  ) pick (
      .clk(clk),
      .rst_n(rst_n),
      .in_data({to_pick_data[0+:9], to_pick_data[9+:15]}),
      .in_valid(to_pick_valid),
      .in_ready(to_pick_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready)
  );
endmodule

`default_nettype wire
