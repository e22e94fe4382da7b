// A streaming accelerator, written by pleat. interface.json describes its ports.
//
// Input:  16 x 2 elements of INT3 a frame, 2 a beat.
// Output: 1 x 2 elements of UINT2 a frame, 2 a beat.
// Element 0 of a beat is in the low bits. rst_n is synchronous.
`default_nettype none

module net (
    input wire clk,
    input wire rst_n,
    input wire [7:0] s_axis_tdata,
    input wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [7:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input wire m_axis_tready,
    output wire m_axis_tlast
);
  wire [5:0] input_data;
  wire input_valid, input_ready;
  wire [5:0] conv_0_out_data;
  wire conv_0_out_valid, conv_0_out_ready;
  wire [5:0] fork_0_out0_data;
  wire fork_0_out0_valid, fork_0_out0_ready;
  wire [5:0] fork_0_out1_data;
  wire fork_0_out1_valid, fork_0_out1_ready;
  wire [5:0] fork_0_out2_data;
  wire fork_0_out2_valid, fork_0_out2_ready;
  wire [5:0] conv_1_out_data;
  wire conv_1_out_valid, conv_1_out_ready;
  wire [2:0] gather_0_out_data;
  wire gather_0_out_valid, gather_0_out_ready;
  wire [5:0] add_0_out_data;
  wire add_0_out_valid, add_0_out_ready;
  wire [5:0] concat_0_out_data;
  wire concat_0_out_valid, concat_0_out_ready;
  wire [2:0] maxpool_0_out_data;
  wire maxpool_0_out_valid, maxpool_0_out_ready;
  wire [23:0] select_0_out_data;
  wire select_0_out_valid, select_0_out_ready;
  wire [7:0] avgpool_0_out_data;
  wire avgpool_0_out_valid, avgpool_0_out_ready;
  wire [7:0] dense_0_out_data;
  wire dense_0_out_valid, dense_0_out_ready;
  wire [39:0] dense_1_out_data;
  wire dense_1_out_valid, dense_1_out_ready;
  wire [3:0] topk_0_out_data;
  wire topk_0_out_valid, topk_0_out_ready;
  wire [3:0] result;
  wire unused = &{1'b0, s_axis_tdata};

  // The streams inside carry unsigned codes, so the top bit of a signed element is inverted at the ports.
  assign input_data = s_axis_tdata[5:0] ^ {2{3'h4}};
  assign input_valid = s_axis_tvalid;
  assign s_axis_tready = input_ready;
  assign m_axis_tdata = {4'b0, result};
  assign m_axis_tvalid = topk_0_out_valid;
  assign topk_0_out_ready = m_axis_tready;

  net_conv_0 conv_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(input_data),
      .in_valid(input_valid),
      .in_ready(input_ready),
      .out_data(conv_0_out_data),
      .out_valid(conv_0_out_valid),
      .out_ready(conv_0_out_ready)
  );

  net_fork_0 fork_0 (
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

  net_conv_1 conv_1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(fork_0_out0_data),
      .in_valid(fork_0_out0_valid),
      .in_ready(fork_0_out0_ready),
      .out_data(conv_1_out_data),
      .out_valid(conv_1_out_valid),
      .out_ready(conv_1_out_ready)
  );

  net_gather_0 gather_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(conv_1_out_data),
      .in_valid(conv_1_out_valid),
      .in_ready(conv_1_out_ready),
      .out_data(gather_0_out_data),
      .out_valid(gather_0_out_valid),
      .out_ready(gather_0_out_ready)
  );

  net_add_0 add_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in0_data(gather_0_out_data),
      .in0_valid(gather_0_out_valid),
      .in0_ready(gather_0_out_ready),
      .in1_data(fork_0_out1_data),
      .in1_valid(fork_0_out1_valid),
      .in1_ready(fork_0_out1_ready),
      .out_data(add_0_out_data),
      .out_valid(add_0_out_valid),
      .out_ready(add_0_out_ready)
  );

  net_concat_0 concat_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in0_data(add_0_out_data),
      .in0_valid(add_0_out_valid),
      .in0_ready(add_0_out_ready),
      .in1_data(fork_0_out2_data),
      .in1_valid(fork_0_out2_valid),
      .in1_ready(fork_0_out2_ready),
      .out_data(concat_0_out_data),
      .out_valid(concat_0_out_valid),
      .out_ready(concat_0_out_ready)
  );

  net_maxpool_0 maxpool_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(concat_0_out_data),
      .in_valid(concat_0_out_valid),
      .in_ready(concat_0_out_ready),
      .out_data(maxpool_0_out_data),
      .out_valid(maxpool_0_out_valid),
      .out_ready(maxpool_0_out_ready)
  );

  net_select_0 select_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(maxpool_0_out_data),
      .in_valid(maxpool_0_out_valid),
      .in_ready(maxpool_0_out_ready),
      .out_data(select_0_out_data),
      .out_valid(select_0_out_valid),
      .out_ready(select_0_out_ready)
  );

  net_avgpool_0 avgpool_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(select_0_out_data),
      .in_valid(select_0_out_valid),
      .in_ready(select_0_out_ready),
      .out_data(avgpool_0_out_data),
      .out_valid(avgpool_0_out_valid),
      .out_ready(avgpool_0_out_ready)
  );

  net_dense_0 dense_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(avgpool_0_out_data),
      .in_valid(avgpool_0_out_valid),
      .in_ready(avgpool_0_out_ready),
      .out_data(dense_0_out_data),
      .out_valid(dense_0_out_valid),
      .out_ready(dense_0_out_ready)
  );

  net_dense_1 dense_1 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(dense_0_out_data),
      .in_valid(dense_0_out_valid),
      .in_ready(dense_0_out_ready),
      .out_data(dense_1_out_data),
      .out_valid(dense_1_out_valid),
      .out_ready(dense_1_out_ready)
  );

  net_topk_0 topk_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(dense_1_out_data),
      .in_valid(dense_1_out_valid),
      .in_ready(dense_1_out_ready),
      .out_data(topk_0_out_data),
      .out_valid(topk_0_out_valid),
      .out_ready(topk_0_out_ready)
  );

  net_output_port #(
      .WIDTH(4),
      .LAST_WIDTH(4),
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
endmodule

`default_nettype wire
