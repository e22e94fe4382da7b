// A streaming accelerator, written by pleat. interface.json describes its ports.
//
// Input:  16 x 1 elements of INT3 a frame, 1 a beat.
// Output: 1 x 3 elements of INT8 a frame, 3 a beat.
// Element 0 of a beat is in the low bits. rst_n is synchronous.
`default_nettype none

module pleat_top (
    input wire clk,
    input wire rst_n,
    input wire [7:0] s_axis_tdata,
    input wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [23:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input wire m_axis_tready,
    output wire m_axis_tlast
);
  wire [2:0] input_data;
  wire input_valid, input_ready;
  wire [5:0] conv_0_out_data;
  wire conv_0_out_valid, conv_0_out_ready;
  wire [23:0] dense_0_out_data;
  wire dense_0_out_valid, dense_0_out_ready;
  wire [23:0] result;
  wire unused = &{1'b0, s_axis_tdata};

  // The streams inside carry unsigned codes, so the top bit of a signed element is inverted at the ports.
  assign input_data = s_axis_tdata[2:0] ^ {1{3'h4}};
  assign input_valid = s_axis_tvalid;
  assign s_axis_tready = input_ready;
  assign m_axis_tdata = result;
  assign m_axis_tvalid = dense_0_out_valid;
  assign dense_0_out_ready = m_axis_tready;

  pleat_top_conv_0 conv_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(input_data),
      .in_valid(input_valid),
      .in_ready(input_ready),
      .out_data(conv_0_out_data),
      .out_valid(conv_0_out_valid),
      .out_ready(conv_0_out_ready)
  );

  pleat_top_dense_0 dense_0 (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(conv_0_out_data),
      .in_valid(conv_0_out_valid),
      .in_ready(conv_0_out_ready),
      .out_data(dense_0_out_data),
      .out_valid(dense_0_out_valid),
      .out_ready(dense_0_out_ready)
  );

  pleat_top_output #(
      .WIDTH(24),
      .LAST_WIDTH(24),
      .BEATS(1),
      .ROWS(1)
  ) output_port (
      .clk(clk),
      .rst_n(rst_n),
      .leaves(m_axis_tvalid && m_axis_tready),
      .beat(dense_0_out_data ^ {3{8'h80}}),
      .data(result),
      .last(m_axis_tlast)
  );
endmodule

`default_nettype wire
