// Block dense_0 (from node "Gemm_19"): matvec, requant.
`default_nettype none

module net_dense_0 (
    input wire clk,
    input wire rst_n,
    input wire [7:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [7:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [9:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [0:0] matvec_busy;
  wire [0:0] matvec_blocked;
  wire [0:0] matvec_lacks_weights;
  wire [0:0] matvec_weights_ready;
  wire [3:0] matvec_weights_address;
  wire [7:0] matvec_weights_data;
  wire [1:0] matvec_biases_address;
  wire [9:0] matvec_biases_data;
  wire [7:0] matvec_dot_codes;
  wire [7:0] matvec_dot_weights;
  wire [9:0] matvec_dot_sums;
  wire [0:0] requant_busy;
  wire [0:0] requant_blocked;
  wire [1:0] requant_limits_address;
  wire [0:0] requant_rows_address;
  wire [1:0] requant_rows_data;
  wire [1:0] requant_factors_address;
  wire [16:0] requant_factors_data;
  wire [1:0] requant_offsets_address;
  wire [25:0] requant_offsets_data;
  wire [9:0] requant_dot_codes;
  wire [16:0] requant_dot_weights;
  wire [25:0] requant_dot_sums;
  wire unused = &{1'b0, matvec_busy, matvec_blocked, matvec_lacks_weights, matvec_weights_ready, requant_busy, requant_blocked, requant_limits_address};

  net_dense_0_matvec_weights matvec_weights (
      .clk(clk),
      .address(matvec_weights_address),
      .data(matvec_weights_data)
  );

  net_dense_0_matvec_biases matvec_biases (
      .clk(clk),
      .address(matvec_biases_address),
      .data(matvec_biases_data)
  );

  net_dense_0_matvec_dot matvec_dot (
      .clk(clk),
      .codes(matvec_dot_codes),
      .weights(matvec_dot_weights),
      .sums(matvec_dot_sums)
  );

  net_matvec #(
      .PE(1),
      .SIMD(2),
      .STEPS(4),
      .LAST_LANES(2),
      .PASSES(3),
      .FOLDS(3),
      .GROUPS(1),
      .GROUP_OUTPUTS(3),
      .CODE_BITS(4),
      .SUM_BITS(10),
      .BUFFERED(1),
      .BUFFER_STYLE(0),
      .FIXED_BIASES(0),
      .EXTERNAL_WEIGHTS(0),
      .READ_CYCLES(1),
      .CREDITS(2),
      .DOT_CYCLES(2),
      .WEIGHT_BITS(4)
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

  net_dense_0_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  net_dense_0_requant_factors requant_factors (
      .clk(clk),
      .address(requant_factors_address),
      .data(requant_factors_data)
  );

  net_dense_0_requant_offsets requant_offsets (
      .clk(clk),
      .address(requant_offsets_address),
      .data(requant_offsets_data)
  );

  net_dense_0_requant_dot requant_dot (
      .clk(clk),
      .codes(requant_dot_codes),
      .weights(requant_dot_weights),
      .sums(requant_dot_sums)
  );

  net_multiply_shift #(
      .LANES(1),
      .IN_BITS(10),
      .OUT_BITS(8),
      .FOLDS(3),
      .ROWS(1),
      .SET_BITS(2),
      .SUM_BITS(26),
      .SHIFT(16),
      .TIES(0),
      .LOW(8'h00),
      .HIGH(8'hff),
      .DIGIT_BITS(10),
      .READ_CYCLES(1),
      .CREDITS(6),
      .DOT_CYCLES(1),
      .WEIGHT_BITS(17)
  ) requant (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_requant_data),
      .in_valid(to_requant_valid),
      .in_ready(to_requant_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready),
      .busy(requant_busy),
      .blocked(requant_blocked),
      .limits_address(requant_limits_address),
      .limits_data(16'b0),
      .rows_address(requant_rows_address),
      .rows_data(requant_rows_data),
      .factors_address(requant_factors_address),
      .factors_data(requant_factors_data),
      .offsets_address(requant_offsets_address),
      .offsets_data(requant_offsets_data),
      .dot_codes(requant_dot_codes),
      .dot_weights(requant_dot_weights),
      .dot_sums(requant_dot_sums)
  );
endmodule

`default_nettype wire
