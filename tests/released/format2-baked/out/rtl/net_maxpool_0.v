// Block maxpool_0 (from node "MaxPool_11"): window_gearbox, window, pool, requant.
`default_nettype none

module net_maxpool_0 (
    input wire clk,
    input wire rst_n,
    input wire [5:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [2:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [2:0] to_window_data;
  wire to_window_valid, to_window_ready;
  wire [5:0] to_pool_data;
  wire to_pool_valid, to_pool_ready;
  wire [2:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [0:0] window_padding_address;
  wire [0:0] window_rows_address;
  wire [29:0] window_rows_data;
  wire [0:0] window_columns_address;
  wire [28:0] window_columns_data;
  wire [0:0] requant_rows_address;
  wire [2:0] requant_rows_data;
  wire [5:0] requant_thresholds_address;
  wire [3:0] requant_thresholds_data;
  wire [5:0] requant_levels_address;
  wire [2:0] requant_levels_data;
  wire unused = &{1'b0, window_padding_address};

  net_downsizer #(
      .IN_WIDTH(6),
      .OUT_WIDTH(3),
      .LAST_PARTS(2),
      .BEATS(1)
  ) window_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_window_data),
      .out_valid(to_window_valid),
      .out_ready(to_window_ready)
  );

  net_maxpool_0_window_rows window_rows (
      .clk(clk),
      .address(window_rows_address),
      .data(window_rows_data)
  );

  net_maxpool_0_window_columns window_columns (
      .clk(clk),
      .address(window_columns_address),
      .data(window_columns_data)
  );

  net_line_buffer #(
      .LANES(1),
      .CODE_BITS(3),
      .LOADED_PADDING(0),
      .GROUPS(1),
      .FOLDS(8),
      .PORTS(2),
      .KERNEL_ROWS(2),
      .KERNEL_COLUMNS(2),
      .ROW_PITCH(32),
      .COLUMN_PITCH(8),
      .ROWS(2),
      .COLUMNS(2),
      .DEPTH(100),
      .STYLE(0),
      .MARK_BITS(10),
      .CREDITS(5),
      .PADDING(3'h0),
      .FIRST_BASE(7'h00),
      .FIRST_LEAD(10'h3d0),
      .FIRST_ROOM(10'h061)
  ) window (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_window_data),
      .in_valid(to_window_valid),
      .in_ready(to_window_ready),
      .out_data(to_pool_data),
      .out_valid(to_pool_valid),
      .out_ready(to_pool_ready),
      .padding_address(window_padding_address),
      .padding_data(3'b0),
      .rows_address(window_rows_address),
      .rows_data(window_rows_data),
      .columns_address(window_columns_address),
      .columns_data(window_columns_data)
  );

  net_pool #(
      .LANES(1),
      .TAPS(2),
      .FOLDS(1),
      .STEPS(2),
      .GREATEST(1),
      .IN_BITS(3),
      .OUT_BITS(3),
      .CREDITS(2)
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

  net_maxpool_0_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  net_maxpool_0_requant_thresholds requant_thresholds (
      .clk(clk),
      .address(requant_thresholds_address),
      .data(requant_thresholds_data)
  );

  net_maxpool_0_requant_levels requant_levels (
      .clk(clk),
      .address(requant_levels_address),
      .data(requant_levels_data)
  );

  net_threshold #(
      .LANES(1),
      .IN_BITS(3),
      .OUT_BITS(3),
      .FOLDS(8),
      .ROWS(1),
      .SET_BITS(3),
      .STAGES(0),
      .THRESHOLD_BITS(4),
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
