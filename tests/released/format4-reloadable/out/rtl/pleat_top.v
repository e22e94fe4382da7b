// A streaming accelerator, written by pleat. interface.json describes its ports.
//
// Input:  3 x 6 elements of INT9 a frame, 4 a beat.
// Output: 1 x 3 elements of INT12 a frame, 1 a beat.
// Element 0 of a beat is in the low bits. rst_n is synchronous.
`default_nettype none

module pleat_top (
    input wire clk,
    input wire rst_n,
    input wire [39:0] s_axis_tdata,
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
  wire [35:0] input_data;
  wire input_valid, input_ready;
  wire [11:0] conv_0_out_data;
  wire conv_0_out_valid, conv_0_out_ready;
  wire [11:0] fork_0_out0_data;
  wire fork_0_out0_valid, fork_0_out0_ready;
  wire [11:0] fork_0_out1_data;
  wire fork_0_out1_valid, fork_0_out1_ready;
  wire [11:0] fork_0_out2_data;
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
  wire [11:0] result;
  wire [49:0] load;
  wire unused = &{1'b0, s_axis_tdata, s_axis_conv_1_weights_tdata};

  // The streams inside carry unsigned codes, so the top bit of a signed element is inverted at the ports.
  assign input_data = s_axis_tdata[35:0] ^ {4{9'h100}};
  assign input_valid = s_axis_tvalid;
  assign s_axis_tready = input_ready;
  assign m_axis_tdata = {4'b0, result};
  assign m_axis_tvalid = dense_2_out_valid;
  assign dense_2_out_ready = m_axis_tready;

  pleat_top_conv_0 conv_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(input_data),
      .in_valid(input_valid),
      .in_ready(input_ready),
      .out_data(conv_0_out_data),
      .out_valid(conv_0_out_valid),
      .out_ready(conv_0_out_ready),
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
      .out2_ready(fork_0_out2_ready)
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
      .load(load),
      .weights_data(s_axis_conv_1_weights_tdata[3:0]),
      .weights_valid(s_axis_conv_1_weights_tvalid),
      .weights_ready(s_axis_conv_1_weights_tready)
  );

  pleat_top_add_0 add_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in0_data(fork_0_out1_data),
      .in0_valid(fork_0_out1_valid),
      .in0_ready(fork_0_out1_ready),
      .in1_data(conv_1_out_data),
      .in1_valid(conv_1_out_valid),
      .in1_ready(conv_1_out_ready),
      .out_data(add_0_out_data),
      .out_valid(add_0_out_valid),
      .out_ready(add_0_out_ready),
      .load(load)
  );

  pleat_top_mul_0 mul_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in0_data(fork_0_out2_data),
      .in0_valid(fork_0_out2_valid),
      .in0_ready(fork_0_out2_ready),
      .in1_data(add_0_out_data),
      .in1_valid(add_0_out_valid),
      .in1_ready(add_0_out_ready),
      .out_data(mul_0_out_data),
      .out_valid(mul_0_out_valid),
      .out_ready(mul_0_out_ready),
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
      .leaves(m_axis_tvalid && m_axis_tready),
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
      .load(load)
  );
endmodule

`default_nettype wire
