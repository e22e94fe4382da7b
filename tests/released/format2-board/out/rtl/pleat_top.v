// A streaming accelerator, written by pleat. interface.json describes its ports.
//
// Input:  1 x 24 elements of INT8 a frame, 1 a beat.
// Output: 1 x 1 elements of UINT2 a frame, 1 a beat.
// Element 0 of a beat is in the low bits. rst_n is synchronous.
`default_nettype none

module pleat_top (
    input wire clk,
    input wire rst_n,
    input wire [7:0] s_axis_tdata,
    input wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [7:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input wire m_axis_tready,
    output wire m_axis_tlast,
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
  wire [7:0] input_data;
  wire input_valid, input_ready;
  wire [2:0] dense_0_out_data;
  wire dense_0_out_valid, dense_0_out_ready;
  wire [17:0] dense_1_out_data;
  wire dense_1_out_valid, dense_1_out_ready;
  wire [1:0] topk_0_out_data;
  wire topk_0_out_valid, topk_0_out_ready;
  wire [1:0] result;
  wire [42:0] load;
  wire unused = &{1'b0, s_axis_tdata};

  // The streams inside carry unsigned codes, so the top bit of a signed element is inverted at the ports.
  assign input_data = s_axis_tdata[7:0] ^ {1{8'h80}};
  assign input_valid = s_axis_tvalid;
  assign s_axis_tready = input_ready;
  assign m_axis_tdata = {6'b0, result};
  assign m_axis_tvalid = topk_0_out_valid;
  assign topk_0_out_ready = m_axis_tready;

  pleat_top_dense_0 dense_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(input_data),
      .in_valid(input_valid),
      .in_ready(input_ready),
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

  pleat_top_topk_0 topk_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(dense_1_out_data),
      .in_valid(dense_1_out_valid),
      .in_ready(dense_1_out_ready),
      .out_data(topk_0_out_data),
      .out_valid(topk_0_out_valid),
      .out_ready(topk_0_out_ready)
  );

  pleat_top_output_port #(
      .WIDTH(2),
      .LAST_WIDTH(2),
      .BEATS(1),
      .ROWS(1)
  ) output_port (
      .clk(clk),
      .rst_n(rst_n),
      .leaves(m_axis_tvalid && m_axis_tready),
      .beat(topk_0_out_data),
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
