// Block add_0 (from node "Add_8"): combine1_gearbox, combine, requant.
`default_nettype none

module net_add_0 (
    input wire clk,
    input wire rst_n,
    input wire [2:0] in0_data,
    input wire in0_valid,
    output wire in0_ready,
    input wire [5:0] in1_data,
    input wire in1_valid,
    output wire in1_ready,
    output wire [5:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [5:0] to_combine0_data;
  wire to_combine0_valid, to_combine0_ready;
  wire [5:0] to_combine1_data;
  wire to_combine1_valid, to_combine1_ready;
  wire [15:0] to_requant_data;
  wire to_requant_valid, to_requant_ready;
  wire [3:0] combine0_fifo_held;
  wire [0:0] combine_factors_address;
  wire [3:0] combine_factors_data;
  wire [0:0] combine_offsets_address;
  wire [15:0] combine_offsets_data;
  wire [11:0] combine_dot_codes;
  wire [3:0] combine_dot_weights;
  wire [15:0] combine_dot_sums;
  wire [0:0] requant_busy;
  wire [0:0] requant_blocked;
  wire [0:0] requant_limits_address;
  wire [0:0] requant_rows_address;
  wire [0:0] requant_rows_data;
  wire [0:0] requant_factors_address;
  wire [1:0] requant_factors_data;
  wire [0:0] requant_offsets_address;
  wire [29:0] requant_offsets_data;
  wire [15:0] requant_dot_codes;
  wire [1:0] requant_dot_weights;
  wire [29:0] requant_dot_sums;
  wire unused = &{1'b0, combine0_fifo_held, to_combine0_data, to_combine1_data, requant_busy, requant_blocked, requant_limits_address};

  net_upsizer #(
      .IN_WIDTH(3),
      .OUT_WIDTH(6)
  ) combine1_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in0_data),
      .in_valid(in0_valid),
      .in_ready(in0_ready),
      .out_data(to_combine1_data),
      .out_valid(to_combine1_valid),
      .out_ready(to_combine1_ready)
  );

  net_fifo #(
      .WIDTH(6),
      .DEPTH(14),
      .BLOCK(0)
  ) combine0_fifo (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in1_data),
      .in_valid(in1_valid),
      .in_ready(in1_ready),
      .out_data(to_combine0_data),
      .out_valid(to_combine0_valid),
      .out_ready(to_combine0_ready),
      .held(combine0_fifo_held)
  );

  net_add_0_combine_factors combine_factors (
      .clk(clk),
      .address(combine_factors_address),
      .data(combine_factors_data)
  );

  net_add_0_combine_offsets combine_offsets (
      .clk(clk),
      .address(combine_offsets_address),
      .data(combine_offsets_data)
  );

  net_add_0_combine_dot combine_dot (
      .clk(clk),
      .codes(combine_dot_codes),
      .weights(combine_dot_weights),
      .sums(combine_dot_sums)
  );

  net_elementwise #(
      .LANES(2),
      .FOLDS(1),
      .PRODUCT(0),
      .CODE_BITS(3),
      .OUT_BITS(8),
      .READ_CYCLES(1),
      .CREDITS(6),
      .DOT_CYCLES(3),
      .WEIGHT_BITS(1)
  ) combine (
      .clk(clk),
      .rst_n(rst_n),
      .in_data({to_combine1_data[0+:6], to_combine0_data[0+:6]}),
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
      .dot_sums(combine_dot_sums)
  );

  net_add_0_requant_rows requant_rows (
      .clk(clk),
      .address(requant_rows_address),
      .data(requant_rows_data)
  );

  net_add_0_requant_factors requant_factors (
      .clk(clk),
      .address(requant_factors_address),
      .data(requant_factors_data)
  );

  net_add_0_requant_offsets requant_offsets (
      .clk(clk),
      .address(requant_offsets_address),
      .data(requant_offsets_data)
  );

  net_add_0_requant_dot requant_dot (
      .clk(clk),
      .codes(requant_dot_codes),
      .weights(requant_dot_weights),
      .sums(requant_dot_sums)
  );

  net_multiply_shift #(
      .LANES(2),
      .IN_BITS(8),
      .OUT_BITS(3),
      .FOLDS(1),
      .ROWS(1),
      .SET_BITS(1),
      .SUM_BITS(15),
      .SHIFT(10),
      .TIES(0),
      .LOW(3'h0),
      .HIGH(3'h7),
      .DIGIT_BITS(8),
      .READ_CYCLES(1),
      .CREDITS(6),
      .DOT_CYCLES(1),
      .WEIGHT_BITS(1)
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
      .limits_data(12'b0),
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
