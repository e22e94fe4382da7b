// Block avgpool_0 (from node "ReduceMean_15"): pool_gearbox, pool, requant.
`default_nettype none

module net_avgpool_0 (
    input wire clk,
    input wire rst_n,
    input wire [23:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [7:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [5:0] to_pool_data;
  wire to_pool_valid, to_pool_ready;
  wire [9:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [0:0] requant_rows_address;
  wire [0:0] requant_rows_data;
  wire [5:0] requant_thresholds_address;
  wire [4:0] requant_thresholds_data;
  wire [11:0] requant_levels_address;
  wire [7:0] requant_levels_data;

  net_downsizer #(
      .IN_WIDTH(24),
      .OUT_WIDTH(6),
      .LAST_PARTS(4),
      .BEATS(1)
  ) pool_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_pool_data),
      .out_valid(to_pool_valid),
      .out_ready(to_pool_ready)
  );

  net_pool #(
      .LANES(2),
      .TAPS(1),
      .FOLDS(4),
      .STEPS(4),
      .GREATEST(0),
      .IN_BITS(3),
      .OUT_BITS(5),
      .CREDITS(3)
  ) pool (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_pool_data),
      .in_valid(to_pool_valid),
      .in_ready(to_pool_ready),
      .out_data(to_requant_data),
      .out_valid(to_requant_valid),
      .out_ready(to_requant_ready)
  );

  net_avgpool_0_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  net_avgpool_0_requant_thresholds requant_thresholds (
      .clk(clk),
      .address(requant_thresholds_address),
      .data(requant_thresholds_data)
  );

  net_avgpool_0_requant_levels requant_levels (
      .clk(clk),
      .address(requant_levels_address),
      .data(requant_levels_data)
  );

  net_threshold #(
      .LANES(2),
      .IN_BITS(5),
      .OUT_BITS(4),
      .FOLDS(1),
      .ROWS(1),
      .SET_BITS(1),
      .STAGES(0),
      .THRESHOLD_BITS(5),
      .LOOKUP(1),
      .READ_CYCLES(1),
      .CREDITS(4)
  ) requant (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_requant_data),
      .in_valid(to_requant_valid),
      .in_ready(to_requant_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready),
      .rows_address(requant_rows_address),
      .rows_data(requant_rows_data),
      .thresholds_address(requant_thresholds_address),
      .thresholds_data(requant_thresholds_data),
      .levels_address(requant_levels_address),
      .levels_data(requant_levels_data)
  );
endmodule

`default_nettype wire
