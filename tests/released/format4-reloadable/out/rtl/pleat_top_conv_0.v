// Block conv_0 (from node "Conv_2"): window, taps_gearbox, taps, matvec_gearbox, matvec, requant_gearbox, requant, output_gearbox.
`default_nettype none

module pleat_top_conv_0 (
    input wire clk,
    input wire rst_n,
    input wire [35:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [11:0] out_data,
    output wire out_valid,
    input wire out_ready,
    input wire [49:0] load
);
  wire [35:0] to_taps_gearbox_data;
  wire to_taps_gearbox_valid, to_taps_gearbox_ready;
  wire [107:0] to_taps_data;
  wire to_taps_valid, to_taps_ready;
  wire [323:0] to_matvec_gearbox_data;
  wire to_matvec_gearbox_valid, to_matvec_gearbox_ready;
  wire [107:0] to_matvec_data;
  wire to_matvec_valid, to_matvec_ready;
  wire [55:0] to_requant_gearbox_data;
  wire to_requant_gearbox_valid, to_requant_gearbox_ready;
  wire [27:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [5:0] to_output_gearbox_data;
  wire to_output_gearbox_valid, to_output_gearbox_ready;
  wire [0:0] window_padding_address;
  wire [8:0] window_padding_data;
  wire [1:0] window_rows_address;
  wire [23:0] window_rows_data;
  wire [0:0] window_columns_address;
  wire [20:0] window_columns_data;
  wire [0:0] taps_padding_address;
  wire [8:0] taps_padding_data;
  wire [0:0] taps_steps_address;
  wire [10:0] taps_steps_data;
  wire [0:0] matvec_gearbox_pixel1_in_ready;
  wire [0:0] matvec_gearbox_pixel1_out_valid;
  wire [0:0] matvec_busy;
  wire [0:0] matvec_blocked;
  wire [0:0] matvec_lacks_weights;
  wire [0:0] matvec_weights_ready;
  wire [1:0] matvec_weights_address;
  wire [23:0] matvec_weights_data;
  wire [0:0] matvec_biases_address;
  wire [27:0] matvec_biases_data;
  wire [53:0] matvec_dot_codes;
  wire [23:0] matvec_dot_weights;
  wire [27:0] matvec_dot_sums;
  wire [0:0] matvec_pixel1_in_ready;
  wire [0:0] matvec_pixel1_out_valid;
  wire [0:0] matvec_pixel1_busy;
  wire [0:0] matvec_pixel1_blocked;
  wire [0:0] matvec_pixel1_lacks_weights;
  wire [0:0] matvec_pixel1_weights_ready;
  wire [1:0] matvec_pixel1_weights_address;
  wire [0:0] matvec_pixel1_biases_address;
  wire [53:0] matvec_pixel1_dot_codes;
  wire [23:0] matvec_pixel1_dot_weights;
  wire [27:0] matvec_pixel1_dot_sums;
  wire [0:0] requant_gearbox_pixel1_in_ready;
  wire [0:0] requant_gearbox_pixel1_out_valid;
  wire [0:0] requant_rows_address;
  wire [0:0] requant_rows_data;
  wire [11:0] requant_thresholds_address;
  wire [44:0] requant_thresholds_data;
  wire [3:0] requant_levels_address;
  wire [0:0] requant_levels_data;
  wire [0:0] requant_pixel1_in_ready;
  wire [0:0] requant_pixel1_out_valid;
  wire [0:0] requant_pixel1_rows_address;
  wire [11:0] requant_pixel1_thresholds_address;
  wire [44:0] requant_pixel1_thresholds_data;
  wire [3:0] requant_pixel1_levels_address;
  wire [0:0] requant_pixel1_levels_data;
  wire [0:0] output_gearbox_pixel1_in_ready;
  wire [0:0] output_gearbox_pixel1_out_valid;
  wire unused = &{1'b0, matvec_gearbox_pixel1_in_ready, matvec_gearbox_pixel1_out_valid, matvec_busy, matvec_blocked, matvec_lacks_weights, matvec_weights_ready, matvec_pixel1_in_ready, matvec_pixel1_out_valid, matvec_pixel1_busy, matvec_pixel1_blocked, matvec_pixel1_lacks_weights, matvec_pixel1_weights_ready, matvec_pixel1_weights_address, matvec_pixel1_biases_address, requant_gearbox_pixel1_in_ready, requant_gearbox_pixel1_out_valid, requant_pixel1_in_ready, requant_pixel1_out_valid, requant_pixel1_rows_address, output_gearbox_pixel1_in_ready, output_gearbox_pixel1_out_valid};

  pleat_top_conv_0_window_padding window_padding (
      .clk(clk),
      .address(window_padding_address),
      .data(window_padding_data),
      .load(load)
  );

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

  pleat_top_line_buffer #(
      .LANES(4),
      .GROUPS(1),
      .FOLDS(1),
      .PORTS(1),
      .BANK_BITS(0),
      .BANK_SHIFT(0),
      .ROW_WORDS(1),
      .ROW_GAP(0),
      .KERNEL_ROWS(3),
      .KERNEL_COLUMNS(1),
      .ROW_PITCH(2),
      .COLUMN_PITCH(1),
      .DEPTH(10),
      .STYLE(0),
      .OFFSET_CYCLES(0),
      .SUM_CYCLES(1),
      .WRAP_CYCLES(1),
      .WORD_CYCLES(0),
      .WRAPPED_MOVES(1),
      .MARK_BITS(6),
      .CREDITS(5),
      .ROW_ENTRIES(3),
      .ROW_LOOP_FIRST(0),
      .ROW_LOOP_LAST(0),
      .ROW_TRIPS(1),
      .COLUMN_ENTRIES(2),
      .COLUMN_LOOP_FIRST(0),
      .COLUMN_LOOP_LAST(0),
      .COLUMN_TRIPS(1),
      .CODE_BITS(9),
      .LOADED_PADDING(1),
      .FIRST_BASE(4'h8),
      .FIRST_LEAD(6'h3d),
      .FIRST_EXCESS(6'h38)
  ) window (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_taps_gearbox_data),
      .out_valid(to_taps_gearbox_valid),
      .out_ready(to_taps_gearbox_ready),
      .padding_address(window_padding_address),
      .padding_data(window_padding_data),
      .rows_address(window_rows_address),
      .rows_data(window_rows_data),
      .columns_address(window_columns_address),
      .columns_data(window_columns_data)
  );

  pleat_top_upsizer #(
      .IN_WIDTH(36),
      .OUT_WIDTH(108)
  ) taps_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_taps_gearbox_data),
      .in_valid(to_taps_gearbox_valid),
      .in_ready(to_taps_gearbox_ready),
      .out_data(to_taps_data),
      .out_valid(to_taps_valid),
      .out_ready(to_taps_ready)
  );

  pleat_top_conv_0_taps_padding taps_padding (
      .clk(clk),
      .address(taps_padding_address),
      .data(taps_padding_data),
      .load(load)
  );

  pleat_top_conv_0_taps_steps taps_steps (
      .clk(clk),
      .address(taps_steps_address),
      .data(taps_steps_data)
  );

  pleat_top_tap_registers #(
      .LANES(2),
      .FOLDS(1),
      .PART_LANES(2),
      .GROUPS(1),
      .PIXELS(2),
      .WORD_PIXELS(2),
      .KERNEL_ROWS(3),
      .KERNEL_COLUMNS(3),
      .BEHIND(1),
      .AHEAD(1),
      .FIRST_TAP(1),
      .STRIDE(1),
      .DILATION(1),
      .SHIFTS(1),
      .ENTRIES(2),
      .LOOP_FIRST(0),
      .LOOP_LAST(0),
      .TRIPS(1),
      .CODE_BITS(9),
      .LOADED_PADDING(1)
  ) taps (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_taps_data),
      .in_valid(to_taps_valid),
      .in_ready(to_taps_ready),
      .out_data(to_matvec_gearbox_data),
      .out_valid(to_matvec_gearbox_valid),
      .out_ready(to_matvec_gearbox_ready),
      .padding_address(taps_padding_address),
      .padding_data(taps_padding_data),
      .steps_address(taps_steps_address),
      .steps_data(taps_steps_data)
  );

  pleat_top_downsizer #(
      .IN_WIDTH(162),
      .OUT_WIDTH(54),
      .LAST_PARTS(3),
      .BEATS(1)
  ) matvec_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_gearbox_data[0+:162]),
      .in_valid(to_matvec_gearbox_valid),
      .in_ready(to_matvec_gearbox_ready),
      .out_data(to_matvec_data[0+:54]),
      .out_valid(to_matvec_valid),
      .out_ready(to_matvec_ready)
  );

  pleat_top_downsizer #(
      .IN_WIDTH(162),
      .OUT_WIDTH(54),
      .LAST_PARTS(3),
      .BEATS(1)
  ) matvec_gearbox_pixel1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_gearbox_data[162+:162]),
      .in_valid(to_matvec_gearbox_valid),
      .in_ready(matvec_gearbox_pixel1_in_ready),
      .out_data(to_matvec_data[54+:54]),
      .out_valid(matvec_gearbox_pixel1_out_valid),
      .out_ready(to_matvec_ready)
  );

  pleat_top_conv_0_matvec_weights matvec_weights (
      .clk(clk),
      .address(matvec_weights_address),
      .data(matvec_weights_data),
      .load(load)
  );

  pleat_top_conv_0_matvec_biases matvec_biases (
      .clk(clk),
      .address(matvec_biases_address),
      .data(matvec_biases_data),
      .load(load)
  );

  pleat_top_conv_0_matvec_dot matvec_dot (
      .clk(clk),
      .codes(matvec_dot_codes),
      .weights(matvec_dot_weights),
      .sums(matvec_dot_sums)
  );

  pleat_top_matvec #(
      .PE(2),
      .SIMD(6),
      .STEPS(3),
      .LAST_LANES(6),
      .PASSES(1),
      .FOLDS(1),
      .GROUPS(1),
      .GROUP_OUTPUTS(2),
      .CODE_BITS(9),
      .SUM_BITS(14),
      .BUFFERED(0),
      .BUFFER_STYLE(0),
      .FIXED_BIASES(0),
      .EXTERNAL_WEIGHTS(0),
      .DOT_CYCLES(5),
      .WEIGHTS_BITS(24),
      .READ_CYCLES(1),
      .OPERAND_CYCLES(0),
      .MERGED_BIASES(0),
      .CREDITS(3),
      .CHAINED(0)
  ) matvec (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_data[0+:54]),
      .in_valid(to_matvec_valid),
      .in_ready(to_matvec_ready),
      .out_data(to_requant_gearbox_data[0+:28]),
      .out_valid(to_requant_gearbox_valid),
      .out_ready(to_requant_gearbox_ready),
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

  pleat_top_conv_0_matvec_dot matvec_pixel1_dot (
      .clk(clk),
      .codes(matvec_pixel1_dot_codes),
      .weights(matvec_pixel1_dot_weights),
      .sums(matvec_pixel1_dot_sums)
  );

  pleat_top_matvec #(
      .PE(2),
      .SIMD(6),
      .STEPS(3),
      .LAST_LANES(6),
      .PASSES(1),
      .FOLDS(1),
      .GROUPS(1),
      .GROUP_OUTPUTS(2),
      .CODE_BITS(9),
      .SUM_BITS(14),
      .BUFFERED(0),
      .BUFFER_STYLE(0),
      .FIXED_BIASES(0),
      .EXTERNAL_WEIGHTS(0),
      .DOT_CYCLES(5),
      .WEIGHTS_BITS(24),
      .READ_CYCLES(1),
      .OPERAND_CYCLES(0),
      .MERGED_BIASES(0),
      .CREDITS(3),
      .CHAINED(0)
  ) matvec_pixel1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_data[54+:54]),
      .in_valid(to_matvec_valid),
      .in_ready(matvec_pixel1_in_ready),
      .out_data(to_requant_gearbox_data[28+:28]),
      .out_valid(matvec_pixel1_out_valid),
      .out_ready(to_requant_gearbox_ready),
      .busy(matvec_pixel1_busy),
      .blocked(matvec_pixel1_blocked),
      .lacks_weights(matvec_pixel1_lacks_weights),
      .weights_valid(1'b0),
      .weights_ready(matvec_pixel1_weights_ready),
      .weights_address(matvec_pixel1_weights_address),
      .weights_data(matvec_weights_data),
      .biases_address(matvec_pixel1_biases_address),
      .biases_data(matvec_biases_data),
      .dot_codes(matvec_pixel1_dot_codes),
      .dot_weights(matvec_pixel1_dot_weights),
      .dot_sums(matvec_pixel1_dot_sums)
  );

  pleat_top_downsizer #(
      .IN_WIDTH(28),
      .OUT_WIDTH(14),
      .LAST_PARTS(2),
      .BEATS(1)
  ) requant_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_requant_gearbox_data[0+:28]),
      .in_valid(to_requant_gearbox_valid),
      .in_ready(to_requant_gearbox_ready),
      .out_data(to_requant_data[0+:14]),
      .out_valid(to_requant_valid),
      .out_ready(to_requant_ready)
  );

  pleat_top_downsizer #(
      .IN_WIDTH(28),
      .OUT_WIDTH(14),
      .LAST_PARTS(2),
      .BEATS(1)
  ) requant_gearbox_pixel1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_requant_gearbox_data[28+:28]),
      .in_valid(to_requant_gearbox_valid),
      .in_ready(requant_gearbox_pixel1_in_ready),
      .out_data(to_requant_data[14+:14]),
      .out_valid(requant_gearbox_pixel1_out_valid),
      .out_ready(to_requant_ready)
  );

  pleat_top_conv_0_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  pleat_top_conv_0_requant_thresholds requant_thresholds (
      .clk(clk),
      .address(requant_thresholds_address),
      .data(requant_thresholds_data),
      .load(load)
  );

  pleat_top_conv_0_requant_levels requant_levels (
      .clk(clk),
      .address(requant_levels_address),
      .data(requant_levels_data),
      .load(load)
  );

  pleat_top_threshold #(
      .LANES(1),
      .IN_BITS(14),
      .OUT_BITS(3),
      .FOLDS(2),
      .ROWS(1),
      .SET_BITS(1),
      .CREDITS(5),
      .REGISTERS(8'h00),
      .CLOCKED(4'hf),
      .STAGES(3),
      .THRESHOLD_BITS(15),
      .LOOKUP(0)
  ) requant (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_requant_data[0+:14]),
      .in_valid(to_requant_valid),
      .in_ready(to_requant_ready),
      .out_data(to_output_gearbox_data[0+:3]),
      .out_valid(to_output_gearbox_valid),
      .out_ready(to_output_gearbox_ready),
      .rows_address(requant_rows_address),
      .rows_data(requant_rows_data),
      .thresholds_address(requant_thresholds_address),
      .thresholds_data(requant_thresholds_data),
      .levels_address(requant_levels_address),
      .levels_data(requant_levels_data)
  );

  pleat_top_conv_0_requant_thresholds requant_pixel1_thresholds (
      .clk(clk),
      .address(requant_pixel1_thresholds_address),
      .data(requant_pixel1_thresholds_data),
      .load(load)
  );

  pleat_top_conv_0_requant_levels requant_pixel1_levels (
      .clk(clk),
      .address(requant_pixel1_levels_address),
      .data(requant_pixel1_levels_data),
      .load(load)
  );

  pleat_top_threshold #(
      .LANES(1),
      .IN_BITS(14),
      .OUT_BITS(3),
      .FOLDS(2),
      .ROWS(1),
      .SET_BITS(1),
      .CREDITS(5),
      .REGISTERS(8'h00),
      .CLOCKED(4'hf),
      .STAGES(3),
      .THRESHOLD_BITS(15),
      .LOOKUP(0)
  ) requant_pixel1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_requant_data[14+:14]),
      .in_valid(to_requant_valid),
      .in_ready(requant_pixel1_in_ready),
      .out_data(to_output_gearbox_data[3+:3]),
      .out_valid(requant_pixel1_out_valid),
      .out_ready(to_output_gearbox_ready),
      .rows_address(requant_pixel1_rows_address),
      .rows_data(requant_rows_data),
      .thresholds_address(requant_pixel1_thresholds_address),
      .thresholds_data(requant_pixel1_thresholds_data),
      .levels_address(requant_pixel1_levels_address),
      .levels_data(requant_pixel1_levels_data)
  );

  pleat_top_upsizer #(
      .IN_WIDTH(3),
      .OUT_WIDTH(6)
  ) output_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_output_gearbox_data[0+:3]),
      .in_valid(to_output_gearbox_valid),
      .in_ready(to_output_gearbox_ready),
      .out_data(out_data[0+:6]),
      .out_valid(out_valid),
      .out_ready(out_ready)
  );

  pleat_top_upsizer #(
      .IN_WIDTH(3),
      .OUT_WIDTH(6)
  ) output_gearbox_pixel1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_output_gearbox_data[3+:3]),
      .in_valid(to_output_gearbox_valid),
      .in_ready(output_gearbox_pixel1_in_ready),
      .out_data(out_data[6+:6]),
      .out_valid(output_gearbox_pixel1_out_valid),
      .out_ready(out_ready)
  );
endmodule

`default_nettype wire
