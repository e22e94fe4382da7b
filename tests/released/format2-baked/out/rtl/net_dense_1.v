// Block dense_1 (from node "Gemm_23"): matvec_gearbox, matvec.
`default_nettype none

module net_dense_1 (
    input wire clk,
    input wire rst_n,
    input wire [7:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [39:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [23:0] to_matvec_data;
  wire to_matvec_valid, to_matvec_ready;
  wire [0:0] matvec_limits_address;
  wire [23:0] matvec_dot_codes;
  wire [39:0] matvec_dot_sums;
  wire unused = &{1'b0, matvec_limits_address};

  net_upsizer #(
      .IN_WIDTH(8),
      .OUT_WIDTH(24)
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

  net_dense_1_matvec_dot matvec_dot (
      .clk(clk),
      .codes(matvec_dot_codes),
      .sums(matvec_dot_sums)
  );

  net_unrolled #(
      .IN_WIDTH(24),
      .LANES(4),
      .DOT_CYCLES(3),
      .CREDITS(5),
      .SUM_BITS(10),
      .OUT_BITS(10)
  ) matvec (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_matvec_data),
      .in_valid(to_matvec_valid),
      .in_ready(to_matvec_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready),
      .limits_address(matvec_limits_address),
      .limits_data(80'b0),
      .dot_codes(matvec_dot_codes),
      .dot_sums(matvec_dot_sums)
  );
endmodule

`default_nettype wire
