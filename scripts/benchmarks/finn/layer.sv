// One dense layer from FINN's units: weights from a table, its matrix-vector unit and, for LEVELS above 0, a downsizer
// and one lane of its thresholding unit.
module finn_layer #(
    int unsigned INPUTS = 64,
    int unsigned OUTPUTS = 64,
    int unsigned PE = 8,
    int unsigned SIMD = 8,
    int unsigned CODE_BITS = 4,
    int unsigned WEIGHT_BITS = 4,
    int unsigned SUM_BITS = 12,
    int unsigned LEVELS = 15,
    localparam int unsigned OUT_BITS = LEVELS > 0 ? $clog2(LEVELS + 1) : PE * SUM_BITS
) (
    input logic clk,
    input logic rst_n,
    input logic [SIMD*CODE_BITS-1:0] in_data,
    input logic in_valid,
    output logic in_ready,
    output logic [OUT_BITS-1:0] out_data,
    output logic out_valid,
    input logic out_ready
);
  logic [PE*SIMD*WEIGHT_BITS-1:0] weights;
  logic [$clog2(INPUTS * OUTPUTS / PE / SIMD)-1:0] address;
  logic weights_valid, weights_ready;
  wire reads = !weights_valid || weights_ready;
  always_ff @(posedge clk) begin
    weights_valid <= rst_n;
    if (!rst_n) address <= 0;
    else if (reads) address <= address == INPUTS * OUTPUTS / PE / SIMD - 1 ? 0 : address + 1;
  end
  finn_weights table_in_luts (.clk, .reads, .address, .word(weights));

  logic [(PE*SUM_BITS+7)/8*8-1:0] sums;
  logic sums_valid, sums_ready;
  mvu_vvu_axi #(
      .IS_MVU(1), .VERSION(1), .MW(INPUTS), .MH(OUTPUTS), .PE(PE), .SIMD(SIMD), .ACTIVATION_WIDTH(CODE_BITS),
      .WEIGHT_WIDTH(WEIGHT_BITS), .ACCU_WIDTH(SUM_BITS), .NARROW_WEIGHTS(1)
  ) products (
      .ap_clk(clk), .ap_clk2x(1'b0), .ap_rst_n(rst_n),
      .s_axis_weights_tdata(weights), .s_axis_weights_tvalid(weights_valid), .s_axis_weights_tready(weights_ready),
      .s_axis_input_tdata(in_data), .s_axis_input_tvalid(in_valid), .s_axis_input_tready(in_ready),
      .m_axis_output_tdata(sums), .m_axis_output_tvalid(sums_valid), .m_axis_output_tready(sums_ready));

  if (LEVELS == 0) begin : raw
    assign out_data = sums[OUT_BITS-1:0];
    assign out_valid = sums_valid;
    assign sums_ready = out_ready;
  end else begin : requantized
    logic [SUM_BITS-1:0] sum;
    logic sum_valid, sum_ready;
    vpc #(.W(SUM_BITS), .N(OUTPUTS), .PI(PE), .PO(1)) downsizer (
        .clk, .rst(!rst_n), .idat(sums[PE*SUM_BITS-1:0]), .ivld(sums_valid), .irdy(sums_ready),
        .odat(sum), .ovld(sum_valid), .ordy(sum_ready));
    thresholding #(.K(SUM_BITS), .N(LEVELS), .C(OUTPUTS), .PE(1), .THRESHOLDS_PATH("./"), .USE_CONFIG(0)) search (
        .clk, .rst(!rst_n), .cfg_en(1'b0), .cfg_we(1'b0), .cfg_a('0), .cfg_d('0), .cfg_rack(), .cfg_q(),
        .iset(1'b0), .idat(sum), .ivld(sum_valid), .irdy(sum_ready), .odat(out_data), .ovld(out_valid), .ordy(out_ready));
  end
endmodule
