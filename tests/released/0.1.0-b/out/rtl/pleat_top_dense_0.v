// Block dense_0 (from node "Gemm_7"): matvec_gearbox, matvec.
`default_nettype none

module pleat_top_dense_0 (
    input wire clk,
    input wire rst_n,
    input wire [5:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [23:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [2:0] to_matvec_data;
  wire to_matvec_valid, to_matvec_ready;
  wire [2:0] matvec_weights_address;
  wire [8:0] matvec_weights_data;
  wire [0:0] matvec_biases_address;
  wire [23:0] matvec_biases_data;
  wire [2:0] matvec_dot_codes;
  wire [8:0] matvec_dot_weights;
  wire [23:0] matvec_dot_sums;

  pleat_top_narrow #(
      .IN_WIDTH(6),
      .OUT_WIDTH(3),
      .LAST_PARTS(2),
      .BEATS(1)
  ) matvec_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_matvec_data),
      .out_valid(to_matvec_valid),
      .out_ready(to_matvec_ready)
  );

  pleat_top_dense_0_matvec_weights matvec_weights (
      .clk(clk),
      .address(matvec_weights_address),
      .data(matvec_weights_data)
  );

  pleat_top_dense_0_matvec_biases matvec_biases (
      .clk(clk),
      .address(matvec_biases_address),
      .data(matvec_biases_data)
  );

  pleat_top_dense_0_matvec_dot matvec_dot (
      .clk(clk),
      .codes(matvec_dot_codes),
      .weights(matvec_dot_weights),
      .sums(matvec_dot_sums)
  );

  pleat_top_matvec #(
      .PE(3),
      .SIMD(1),
      .STEPS(8),
      .LAST_LANES(1),
      .PASSES(1),
      .FOLDS(1),
      .GROUPS(1),
      .GROUP_OUTPUTS(3),
      .CODE_BITS(3),
      .SUM_BITS(8),
      .BUFFERED(0),
      .BUFFER_STYLE(0),
      .FIXED_BIASES(1),
      .READ_CYCLES(1),
      .CREDITS(1),
      .DOT_CYCLES(1),
      .WEIGHT_BITS(3)
  ) matvec (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_data),
      .in_valid(to_matvec_valid),
      .in_ready(to_matvec_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready),
      .weights_address(matvec_weights_address),
      .weights_data(matvec_weights_data),
      .biases_address(matvec_biases_address),
      .biases_data(matvec_biases_data),
      .dot_codes(matvec_dot_codes),
      .dot_weights(matvec_dot_weights),
      .dot_sums(matvec_dot_sums)
  );
endmodule

`default_nettype wire
