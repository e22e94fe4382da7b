// Block conv_1 (from node "Conv_5"): window, matvec, requant.
`default_nettype none

module net_conv_1 (
    input wire clk,
    input wire rst_n,
    input wire [5:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [5:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [11:0] to_matvec_data;
  wire to_matvec_valid, to_matvec_ready;
  wire [13:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [0:0] window_padding_address;
  wire [1:0] window_rows_address;
  wire [23:0] window_rows_data;
  wire [1:0] window_columns_address;
  wire [22:0] window_columns_data;
  wire [0:0] matvec_busy;
  wire [0:0] matvec_blocked;
  wire [0:0] matvec_lacks_weights;
  wire [0:0] matvec_weights_ready;
  wire [1:0] matvec_weights_address;
  wire [11:0] matvec_weights_data;
  wire [0:0] matvec_biases_address;
  wire [13:0] matvec_biases_data;
  wire [11:0] matvec_dot_codes;
  wire [11:0] matvec_dot_weights;
  wire [13:0] matvec_dot_sums;
  wire [0:0] requant_rows_address;
  wire [0:0] requant_rows_data;
  wire [7:0] requant_thresholds_address;
  wire [6:0] requant_thresholds_data;
  wire [15:0] requant_levels_address;
  wire [5:0] requant_levels_data;
  wire unused = &{1'b0, window_padding_address, matvec_busy, matvec_blocked, matvec_lacks_weights, matvec_weights_ready};

  net_conv_1_window_rows window_rows (
      .clk(clk),
      .address(window_rows_address),
      .data(window_rows_data)
  );

  net_conv_1_window_columns window_columns (
      .clk(clk),
      .address(window_columns_address),
      .data(window_columns_data)
  );

  net_line_buffer #(
      .LANES(2),
      .CODE_BITS(3),
      .LOADED_PADDING(0),
      .GROUPS(2),
      .FOLDS(2),
      .PORTS(2),
      .KERNEL_ROWS(2),
      .KERNEL_COLUMNS(2),
      .ROW_PITCH(8),
      .COLUMN_PITCH(2),
      .ROWS(3),
      .COLUMNS(3),
      .DEPTH(28),
      .STYLE(0),
      .MARK_BITS(8),
      .CREDITS(5),
      .PADDING(3'h4),
      .FIRST_BASE(5'h00),
      .FIRST_LEAD(8'hf4),
      .FIRST_ROOM(8'h19)
  ) window (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_matvec_data),
      .out_valid(to_matvec_valid),
      .out_ready(to_matvec_ready),
      .padding_address(window_padding_address),
      .padding_data(3'b0),
      .rows_address(window_rows_address),
      .rows_data(window_rows_data),
      .columns_address(window_columns_address),
      .columns_data(window_columns_data)
  );

  net_conv_1_matvec_weights matvec_weights (
      .clk(clk),
      .address(matvec_weights_address),
      .data(matvec_weights_data)
  );

  net_conv_1_matvec_biases matvec_biases (
      .clk(clk),
      .address(matvec_biases_address),
      .data(matvec_biases_data)
  );

  net_conv_1_matvec_dot matvec_dot (
      .clk(clk),
      .codes(matvec_dot_codes),
      .weights(matvec_dot_weights),
      .sums(matvec_dot_sums)
  );

  net_matvec #(
      .PE(2),
      .SIMD(2),
      .STEPS(2),
      .LAST_LANES(2),
      .PASSES(1),
      .FOLDS(2),
      .GROUPS(2),
      .GROUP_OUTPUTS(1),
      .CODE_BITS(3),
      .SUM_BITS(7),
      .BUFFERED(0),
      .BUFFER_STYLE(0),
      .FIXED_BIASES(0),
      .EXTERNAL_WEIGHTS(0),
      .READ_CYCLES(1),
      .CREDITS(3),
      .DOT_CYCLES(2),
      .WEIGHT_BITS(3)
  ) matvec (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_data),
      .in_valid(to_matvec_valid),
      .in_ready(to_matvec_ready),
      .out_data(to_requant_data),
      .out_valid(to_requant_valid),
      .out_ready(to_requant_ready),
      .busy(matvec_busy),
      .blocked(matvec_blocked),
      .lacks_weights(matvec_lacks_weights),
      .weights_valid(1'b0),
      .weights_ready(matvec_weights_ready),
      .weights_address(matvec_weights_address),
      .weights_data(matvec_weights_data),
      .biases_address(matvec_biases_address),
      .biases_data(matvec_biases_data),
      .dot_codes(matvec_dot_codes),
      .dot_weights(matvec_dot_weights),
      .dot_sums(matvec_dot_sums)
  );

  net_conv_1_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  net_conv_1_requant_thresholds requant_thresholds (
      .clk(clk),
      .address(requant_thresholds_address),
      .data(requant_thresholds_data)
  );

  net_conv_1_requant_levels requant_levels (
      .clk(clk),
      .address(requant_levels_address),
      .data(requant_levels_data)
  );

  net_threshold #(
      .LANES(2),
      .IN_BITS(7),
      .OUT_BITS(3),
      .FOLDS(1),
      .ROWS(1),
      .SET_BITS(1),
      .STAGES(0),
      .THRESHOLD_BITS(7),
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
