// A streaming accelerator, written by pleat. interface.json describes its ports.
//
// Input:  9 x 2 elements of INT9 a frame, 2 a beat.
// Output: 1 x 3 elements of INT12 a frame, 1 a beat.
// Element 0 of a beat is in the low bits. rst_n is synchronous.
`default_nettype none

module pleat_top #(
    parameter STREAM_PORTS = 1  // 0: only the generator feeds the design
) (
    input wire clk,
    input wire rst_n,
    input wire [23:0] s_axis_tdata,
    input wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [15:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input wire m_axis_tready,
    output wire m_axis_tlast,
    input wire [7:0] s_axis_conv_1_weights_tdata,
    input wire s_axis_conv_1_weights_tvalid,
    output wire s_axis_conv_1_weights_tready,
    input wire [15:0] s_axil_awaddr,
    input wire s_axil_awvalid,
    output wire s_axil_awready,
    input wire [31:0] s_axil_wdata,
    input wire [3:0] s_axil_wstrb,
    input wire s_axil_wvalid,
    output wire s_axil_wready,
    output wire [1:0] s_axil_bresp,
    output wire s_axil_bvalid,
    input wire s_axil_bready,
    input wire [15:0] s_axil_araddr,
    input wire s_axil_arvalid,
    output wire s_axil_arready,
    output wire [31:0] s_axil_rdata,
    output wire [1:0] s_axil_rresp,
    output wire s_axil_rvalid,
    input wire s_axil_rready
);
  wire [17:0] input_data;
  wire input_valid, input_ready;
  wire [2:0] conv_0_out_data;
  wire conv_0_out_valid, conv_0_out_ready;
  wire [2:0] fork_0_out0_data;
  wire fork_0_out0_valid, fork_0_out0_ready;
  wire [2:0] fork_0_out1_data;
  wire fork_0_out1_valid, fork_0_out1_ready;
  wire [2:0] fork_0_out2_data;
  wire fork_0_out2_valid, fork_0_out2_ready;
  wire [3:0] conv_1_out_data;
  wire conv_1_out_valid, conv_1_out_ready;
  wire [2:0] add_0_out_data;
  wire add_0_out_valid, add_0_out_ready;
  wire [3:0] mul_0_out_data;
  wire mul_0_out_valid, mul_0_out_ready;
  wire [2:0] dense_0_out_data;
  wire dense_0_out_valid, dense_0_out_ready;
  wire [3:0] dense_1_out_data;
  wire dense_1_out_valid, dense_1_out_ready;
  wire [11:0] dense_2_out_data;
  wire dense_2_out_valid, dense_2_out_ready;
  wire [17:0] port_data;
  wire port_valid, port_ready;
  wire [11:0] result;
  wire [0:0] conv_0_busy;
  wire [0:0] conv_0_blocked;
  wire [0:0] fork_0_busy;
  wire [0:0] fork_0_blocked;
  wire [0:0] conv_1_busy;
  wire [0:0] conv_1_blocked;
  wire [1:0] add_0_combine0_fill;
  wire [0:0] add_0_busy;
  wire [0:0] add_0_blocked;
  wire [2:0] mul_0_combine1_fill;
  wire [0:0] mul_0_busy;
  wire [0:0] mul_0_blocked;
  wire [0:0] dense_0_busy;
  wire [0:0] dense_0_blocked;
  wire [0:0] dense_1_busy;
  wire [0:0] dense_1_blocked;
  wire [0:0] dense_2_busy;
  wire [0:0] dense_2_blocked;
  wire [0:0] generates;
  wire [49:0] load;
  wire unused = &{1'b0, s_axis_tdata, s_axis_conv_1_weights_tdata};

  // The streams inside carry unsigned codes, so the top bit of a signed element is inverted at the ports.
  assign port_data = s_axis_tdata[17:0] ^ {2{9'h100}};
  assign port_valid = s_axis_tvalid && STREAM_PORTS != 0;
  assign s_axis_tready = port_ready && STREAM_PORTS != 0;
  assign m_axis_tdata = {4'b0, result};
  assign m_axis_tvalid = dense_2_out_valid && !generates;
  assign dense_2_out_ready = m_axis_tready || generates;

  pleat_top_conv_0 conv_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(input_data),
      .in_valid(input_valid),
      .in_ready(input_ready),
      .out_data(conv_0_out_data),
      .out_valid(conv_0_out_valid),
      .out_ready(conv_0_out_ready),
      .conv_0_busy(conv_0_busy),
      .conv_0_blocked(conv_0_blocked),
      .load(load)
  );

  pleat_top_fork_0 fork_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(conv_0_out_data),
      .in_valid(conv_0_out_valid),
      .in_ready(conv_0_out_ready),
      .out0_data(fork_0_out0_data),
      .out0_valid(fork_0_out0_valid),
      .out0_ready(fork_0_out0_ready),
      .out1_data(fork_0_out1_data),
      .out1_valid(fork_0_out1_valid),
      .out1_ready(fork_0_out1_ready),
      .out2_data(fork_0_out2_data),
      .out2_valid(fork_0_out2_valid),
      .out2_ready(fork_0_out2_ready),
      .fork_0_busy(fork_0_busy),
      .fork_0_blocked(fork_0_blocked)
  );

  pleat_top_conv_1 conv_1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(fork_0_out0_data),
      .in_valid(fork_0_out0_valid),
      .in_ready(fork_0_out0_ready),
      .out_data(conv_1_out_data),
      .out_valid(conv_1_out_valid),
      .out_ready(conv_1_out_ready),
      .conv_1_busy(conv_1_busy),
      .conv_1_blocked(conv_1_blocked),
      .load(load),
      .weights_data(s_axis_conv_1_weights_tdata[3:0]),
      .weights_valid(s_axis_conv_1_weights_tvalid),
      .weights_ready(s_axis_conv_1_weights_tready)
  );

  pleat_top_add_0 add_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in0_data(conv_1_out_data),
      .in0_valid(conv_1_out_valid),
      .in0_ready(conv_1_out_ready),
      .in1_data(fork_0_out1_data),
      .in1_valid(fork_0_out1_valid),
      .in1_ready(fork_0_out1_ready),
      .out_data(add_0_out_data),
      .out_valid(add_0_out_valid),
      .out_ready(add_0_out_ready),
      .add_0_combine0_fill(add_0_combine0_fill),
      .add_0_busy(add_0_busy),
      .add_0_blocked(add_0_blocked),
      .load(load)
  );

  pleat_top_mul_0 mul_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in0_data(add_0_out_data),
      .in0_valid(add_0_out_valid),
      .in0_ready(add_0_out_ready),
      .in1_data(fork_0_out2_data),
      .in1_valid(fork_0_out2_valid),
      .in1_ready(fork_0_out2_ready),
      .out_data(mul_0_out_data),
      .out_valid(mul_0_out_valid),
      .out_ready(mul_0_out_ready),
      .mul_0_combine1_fill(mul_0_combine1_fill),
      .mul_0_busy(mul_0_busy),
      .mul_0_blocked(mul_0_blocked),
      .load(load)
  );

  pleat_top_dense_0 dense_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(mul_0_out_data),
      .in_valid(mul_0_out_valid),
      .in_ready(mul_0_out_ready),
      .out_data(dense_0_out_data),
      .out_valid(dense_0_out_valid),
      .out_ready(dense_0_out_ready),
      .dense_0_busy(dense_0_busy),
      .dense_0_blocked(dense_0_blocked),
      .load(load)
  );

  pleat_top_dense_1 dense_1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(dense_0_out_data),
      .in_valid(dense_0_out_valid),
      .in_ready(dense_0_out_ready),
      .out_data(dense_1_out_data),
      .out_valid(dense_1_out_valid),
      .out_ready(dense_1_out_ready),
      .dense_1_busy(dense_1_busy),
      .dense_1_blocked(dense_1_blocked),
      .load(load)
  );

  pleat_top_dense_2 dense_2 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(dense_1_out_data),
      .in_valid(dense_1_out_valid),
      .in_ready(dense_1_out_ready),
      .out_data(dense_2_out_data),
      .out_valid(dense_2_out_valid),
      .out_ready(dense_2_out_ready),
      .dense_2_busy(dense_2_busy),
      .dense_2_blocked(dense_2_blocked),
      .load(load)
  );

  pleat_top_output_port #(
      .WIDTH(12),
      .LAST_WIDTH(12),
      .BEATS(3),
      .ROWS(1)
  ) output_port (
      .clk(clk),
      .rst_n(rst_n),
      .leaves(dense_2_out_valid && dense_2_out_ready),
      .beat(dense_2_out_data ^ {1{12'h800}}),
      .data(result),
      .last(m_axis_tlast)
  );

  pleat_top_control control (
      .clk(clk),
      .rst_n(rst_n),
      .s_axil_awaddr(s_axil_awaddr),
      .s_axil_awvalid(s_axil_awvalid),
      .s_axil_awready(s_axil_awready),
      .s_axil_wdata(s_axil_wdata),
      .s_axil_wstrb(s_axil_wstrb),
      .s_axil_wvalid(s_axil_wvalid),
      .s_axil_wready(s_axil_wready),
      .s_axil_bresp(s_axil_bresp),
      .s_axil_bvalid(s_axil_bvalid),
      .s_axil_bready(s_axil_bready),
      .s_axil_araddr(s_axil_araddr),
      .s_axil_arvalid(s_axil_arvalid),
      .s_axil_arready(s_axil_arready),
      .s_axil_rdata(s_axil_rdata),
      .s_axil_rresp(s_axil_rresp),
      .s_axil_rvalid(s_axil_rvalid),
      .s_axil_rready(s_axil_rready),
      .load(load),
      .port_data(port_data),
      .port_valid(port_valid),
      .port_ready(port_ready),
      .input_data(input_data),
      .input_valid(input_valid),
      .input_ready(input_ready),
      .generates(generates),
      .last_beats(dense_2_out_valid && dense_2_out_ready && m_axis_tlast),
      .busy({dense_2_busy, dense_1_busy, dense_0_busy, mul_0_busy,
          add_0_busy, conv_1_busy, fork_0_busy, conv_0_busy}),
      .blocked({dense_2_blocked, dense_1_blocked, dense_0_blocked, mul_0_blocked,
          add_0_blocked, conv_1_blocked, fork_0_blocked, conv_0_blocked}),
      .output_checksum_moves(dense_2_out_valid && dense_2_out_ready),
      .output_checksum_data(dense_2_out_data),
      .add_0_combine0_fill(add_0_combine0_fill),
      .mul_0_combine1_fill(mul_0_combine1_fill),
      .add_0_checksum_moves(add_0_out_valid && add_0_out_ready),
      .add_0_checksum_data(add_0_out_data)
  );
endmodule

`default_nettype wire
