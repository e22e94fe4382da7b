// Block conv_0 (from node "Conv_2"): window, matvec, requant.
`default_nettype none

module pleat_top_conv_0 (
    input wire clk,
    input wire rst_n,
    input wire [2:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [5:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [2:0] to_matvec_data;
  wire to_matvec_valid, to_matvec_ready;
  wire [11:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [0:0] window_rows_address;
  wire [24:0] window_rows_data;
  wire [0:0] window_columns_address;
  wire [23:0] window_columns_data;
  wire [3:0] matvec_weights_address;
  wire [3:0] matvec_weights_data;
  wire [0:0] matvec_biases_address;
  wire [11:0] matvec_biases_data;
  wire [2:0] matvec_dot_codes;
  wire [3:0] matvec_dot_weights;
  wire [11:0] matvec_dot_sums;
  wire [0:0] requant_rows_address;
  wire [0:0] requant_rows_data;
  wire [6:0] requant_thresholds_address;
  wire [5:0] requant_thresholds_data;
  wire [13:0] requant_levels_address;
  wire [5:0] requant_levels_data;

  pleat_top_conv_0_window_rows window_rows (
      .clk(clk),
      .address(window_rows_address),
      .data(window_rows_data)
  );

  pleat_top_conv_0_window_columns window_columns (
      .clk(clk),
      .address(window_columns_address),
      .data(window_columns_data)
  );

  pleat_top_window #(
      .LANES(1),
      .CODE_BITS(3),
      .GROUPS(1),
      .FOLDS(1),
      .PORTS(1),
      .KERNEL_ROWS(3),
      .KERNEL_COLUMNS(3),
      .ROW_PITCH(4),
      .COLUMN_PITCH(1),
      .ROWS(2),
      .COLUMNS(2),
      .DEPTH(26),
      .STYLE(1),
      .MARK_BITS(8),
      .CREDITS(6),
      .PADDING(3'h4),
      .FIRST_BASE(5'h00),
      .FIRST_LEAD(8'hf5),
      .FIRST_ROOM(8'h17)
  ) window (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_matvec_data),
      .out_valid(to_matvec_valid),
      .out_ready(to_matvec_ready),
      .rows_address(window_rows_address),
      .rows_data(window_rows_data),
      .columns_address(window_columns_address),
      .columns_data(window_columns_data)
  );

  pleat_top_conv_0_matvec_weights matvec_weights (
      .clk(clk),
      .address(matvec_weights_address),
      .data(matvec_weights_data)
  );

  pleat_top_conv_0_matvec_biases matvec_biases (
      .clk(clk),
      .address(matvec_biases_address),
      .data(matvec_biases_data)
  );

  pleat_top_conv_0_matvec_dot matvec_dot (
      .clk(clk),
      .codes(matvec_dot_codes),
      .weights(matvec_dot_weights),
      .sums(matvec_dot_sums)
  );

  pleat_top_matvec #(
      .PE(2),
      .SIMD(1),
      .STEPS(9),
      .LAST_LANES(1),
      .PASSES(1),
      .FOLDS(1),
      .GROUPS(1),
      .GROUP_OUTPUTS(2),
      .CODE_BITS(3),
      .SUM_BITS(6),
      .BUFFERED(0),
      .BUFFER_STYLE(1),
      .FIXED_BIASES(1),
      .READ_CYCLES(1),
      .CREDITS(1),
      .DOT_CYCLES(0),
      .WEIGHT_BITS(2)
  ) matvec (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_data),
      .in_valid(to_matvec_valid),
      .in_ready(to_matvec_ready),
      .out_data(to_requant_data),
      .out_valid(to_requant_valid),
      .out_ready(to_requant_ready),
      .weights_address(matvec_weights_address),
      .weights_data(matvec_weights_data),
      .biases_address(matvec_biases_address),
      .biases_data(matvec_biases_data),
      .dot_codes(matvec_dot_codes),
      .dot_weights(matvec_dot_weights),
      .dot_sums(matvec_dot_sums)
  );

  pleat_top_conv_0_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  pleat_top_conv_0_requant_thresholds requant_thresholds (
      .clk(clk),
      .address(requant_thresholds_address),
      .data(requant_thresholds_data)
  );

  pleat_top_conv_0_requant_levels requant_levels (
      .clk(clk),
      .address(requant_levels_address),
      .data(requant_levels_data)
  );

  pleat_top_search #(
      .LANES(2),
      .IN_BITS(6),
      .OUT_BITS(3),
      .FOLDS(1),
      .ROWS(1),
      .SET_BITS(1),
      .STAGES(0),
      .THRESHOLD_BITS(6),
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
