// Block dense_1 (from node "Gemm_20"): matvec, requant.
`default_nettype none

module pleat_top_dense_1 (
    input wire clk,
    input wire rst_n,
    input wire [2:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [3:0] out_data,
    output wire out_valid,
    input wire out_ready,
    input wire [49:0] load
);
  wire [12:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [0:0] matvec_busy;
  wire [0:0] matvec_blocked;
  wire [0:0] matvec_lacks_weights;
  wire [0:0] matvec_weights_ready;
  wire [3:0] matvec_weights_address;
  wire [8:0] matvec_weights_data;
  wire [1:0] matvec_biases_address;
  wire [12:0] matvec_biases_data;
  wire [2:0] matvec_dot_codes;
  wire [8:0] matvec_dot_weights;
  wire [12:0] matvec_dot_sums;
  wire [0:0] requant_rows_address;
  wire [1:0] requant_rows_data;
  wire [23:0] requant_thresholds_address;
  wire [55:0] requant_thresholds_data;
  wire [5:0] requant_levels_address;
  wire [0:0] requant_levels_data;
  wire unused = &{1'b0, matvec_busy, matvec_blocked, matvec_lacks_weights, matvec_weights_ready};

  pleat_top_dense_1_matvec_weights matvec_weights (
      .clk(clk),
      .address(matvec_weights_address),
      .data(matvec_weights_data),
      .load(load)
  );

  pleat_top_dense_1_matvec_biases matvec_biases (
      .clk(clk),
      .address(matvec_biases_address),
      .data(matvec_biases_data),
      .load(load)
  );

  pleat_top_dense_1_matvec_dot matvec_dot (
      .clk(clk),
      .codes(matvec_dot_codes),
      .weights(matvec_dot_weights),
      .sums(matvec_dot_sums)
  );

  pleat_top_matvec #(
      .PE(1),
      .SIMD(1),
      .STEPS(4),
      .LAST_LANES(1),
      .PASSES(4),
      .FOLDS(4),
      .GROUPS(1),
      .GROUP_OUTPUTS(4),
      .CODE_BITS(3),
      .SUM_BITS(13),
      .BUFFERED(1),
      .BUFFER_STYLE(0),
      .FIXED_BIASES(0),
      .EXTERNAL_WEIGHTS(0),
      .DOT_CYCLES(1),
      .WEIGHTS_BITS(9),
      .READ_CYCLES(1),
      .OPERAND_CYCLES(0),
      .MERGED_BIASES(0),
      .CREDITS(1),
      .CHAINED(0)
  ) matvec (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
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

  pleat_top_dense_1_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  pleat_top_dense_1_requant_thresholds requant_thresholds (
      .clk(clk),
      .address(requant_thresholds_address),
      .data(requant_thresholds_data),
      .load(load)
  );

  pleat_top_dense_1_requant_levels requant_levels (
      .clk(clk),
      .address(requant_levels_address),
      .data(requant_levels_data),
      .load(load)
  );

  pleat_top_threshold #(
      .LANES(1),
      .IN_BITS(13),
      .OUT_BITS(4),
      .FOLDS(4),
      .ROWS(1),
      .SET_BITS(2),
      .CREDITS(6),
      .REGISTERS(10'h000),
      .CLOCKED(5'h1f),
      .STAGES(4),
      .THRESHOLD_BITS(14),
      .LOOKUP(0)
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
