// Block add_0 (from node "Add_9"): combine0_gearbox, combine1_gearbox, combine, requant.
`default_nettype none

module pleat_top_add_0 (
    input wire clk,
    input wire rst_n,
    input wire [11:0] in0_data,
    input wire in0_valid,
    output wire in0_ready,
    input wire [3:0] in1_data,
    input wire in1_valid,
    output wire in1_ready,
    output wire [2:0] out_data,
    output wire out_valid,
    input wire out_ready,
    input wire [49:0] load
);
  wire [2:0] to_combine0_fifo_data;
  wire to_combine0_fifo_valid, to_combine0_fifo_ready;
  wire [2:0] to_combine0_data;
  wire to_combine0_valid, to_combine0_ready;
  wire [1:0] to_combine1_data;
  wire to_combine1_valid, to_combine1_ready;
  wire [10:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [1:0] combine0_fifo_held;
  wire [0:0] combine_factors_address;
  wire [15:0] combine_factors_data;
  wire [0:0] combine_offsets_address;
  wire [10:0] combine_offsets_data;
  wire [5:0] combine_dot_codes;
  wire [15:0] combine_dot_weights;
  wire [10:0] combine_dot_offsets;
  wire [10:0] combine_dot_sums;
  wire [0:0] requant_rows_address;
  wire [0:0] requant_rows_data;
  wire [11:0] requant_thresholds_address;
  wire [11:0] requant_thresholds_data;
  wire [11:0] requant_levels_address;
  wire [2:0] requant_levels_data;
  wire unused = &{1'b0, combine0_fifo_held, to_combine0_data, to_combine1_data};

  pleat_top_downsizer #(
      .IN_WIDTH(12),
      .OUT_WIDTH(3),
      .LAST_PARTS(2),
      .BEATS(2)
  ) combine0_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in0_data),
      .in_valid(in0_valid),
      .in_ready(in0_ready),
      .out_data(to_combine0_fifo_data),
      .out_valid(to_combine0_fifo_valid),
      .out_ready(to_combine0_fifo_ready)
  );

  pleat_top_downsizer #(
      .IN_WIDTH(4),
      .OUT_WIDTH(2),
      .LAST_PARTS(2),
      .BEATS(1)
  ) combine1_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in1_data),
      .in_valid(in1_valid),
      .in_ready(in1_ready),
      .out_data(to_combine1_data),
      .out_valid(to_combine1_valid),
      .out_ready(to_combine1_ready)
  );

  pleat_top_fifo #(
      .WIDTH(3),
      .DEPTH(3),
      .BLOCK(0)
  ) combine0_fifo (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_combine0_fifo_data),
      .in_valid(to_combine0_fifo_valid),
      .in_ready(to_combine0_fifo_ready),
      .out_data(to_combine0_data),
      .out_valid(to_combine0_valid),
      .out_ready(to_combine0_ready),
      .held(combine0_fifo_held)
  );

  pleat_top_add_0_combine_factors combine_factors (
      .clk(clk),
      .address(combine_factors_address),
      .data(combine_factors_data),
      .load(load)
  );

  pleat_top_add_0_combine_offsets combine_offsets (
      .clk(clk),
      .address(combine_offsets_address),
      .data(combine_offsets_data),
      .load(load)
  );

  pleat_top_add_0_combine_dot combine_dot (
      .clk(clk),
      .codes(combine_dot_codes),
      .weights(combine_dot_weights),
      .offsets(combine_dot_offsets),
      .sums(combine_dot_sums)
  );

  pleat_top_elementwise #(
      .CREDITS(5),
      .LANES(1),
      .FOLDS(1),
      .PRODUCT(0),
      .CODE_BITS(3),
      .OUT_BITS(11),
      .READ_CYCLES(0),
      .DOT_CYCLES(3),
      .WEIGHT_BITS(8)
  ) combine (
      .clk(clk),
      .rst_n(rst_n),
      .in_data({1'b0, to_combine1_data[0+:2], to_combine0_data[0+:3]}),
      .in_valid({to_combine1_valid, to_combine0_valid}),
      .in_ready({to_combine1_ready, to_combine0_ready}),
      .out_data(to_requant_data),
      .out_valid(to_requant_valid),
      .out_ready(to_requant_ready),
      .factors_address(combine_factors_address),
      .factors_data(combine_factors_data),
      .offsets_address(combine_offsets_address),
      .offsets_data(combine_offsets_data),
      .dot_codes(combine_dot_codes),
      .dot_weights(combine_dot_weights),
      .dot_offsets(combine_dot_offsets),
      .dot_sums(combine_dot_sums)
  );

  pleat_top_add_0_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  pleat_top_add_0_requant_thresholds requant_thresholds (
      .clk(clk),
      .address(requant_thresholds_address),
      .data(requant_thresholds_data)
  );

  pleat_top_add_0_requant_levels requant_levels (
      .clk(clk),
      .address(requant_levels_address),
      .data(requant_levels_data),
      .load(load)
  );

  pleat_top_threshold #(
      .LANES(1),
      .IN_BITS(11),
      .OUT_BITS(3),
      .FOLDS(1),
      .ROWS(1),
      .SET_BITS(1),
      .CREDITS(4),
      .REGISTERS(2'h2),
      .CLOCKED(1'h1),
      .STAGES(0),
      .THRESHOLD_BITS(12),
      .LOOKUP(1)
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
