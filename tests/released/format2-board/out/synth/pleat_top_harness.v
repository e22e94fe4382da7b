// Puts a module behind a few pins, for placing and routing it out of context. A shift register feeds
// all its inputs, and another folds in all its outputs, so that no logic can be left out.
`default_nettype none

module pleat_top_harness (
    input wire clk,
    input wire pin_in,
    output wire pin_out
);
  reg [83:0] inputs;
  reg [51:0] signature;
  wire [51:0] outputs;

  pleat_top core (
      .clk(clk),
      .rst_n(inputs[0+:1]),
      .s_axis_tdata(inputs[1+:8]),
      .s_axis_tvalid(inputs[9+:1]),
      .s_axis_tready(outputs[0+:1]),
      .m_axis_tdata(outputs[1+:8]),
      .m_axis_tvalid(outputs[9+:1]),
      .m_axis_tready(inputs[10+:1]),
      .m_axis_tlast(outputs[10+:1]),
      .s_axil_awaddr(inputs[11+:16]),
      .s_axil_awvalid(inputs[27+:1]),
      .s_axil_awready(outputs[11+:1]),
      .s_axil_wdata(inputs[28+:32]),
      .s_axil_wstrb(inputs[60+:4]),
      .s_axil_wvalid(inputs[64+:1]),
      .s_axil_wready(outputs[12+:1]),
      .s_axil_bresp(outputs[13+:2]),
      .s_axil_bvalid(outputs[15+:1]),
      .s_axil_bready(inputs[65+:1]),
      .s_axil_araddr(inputs[66+:16]),
      .s_axil_arvalid(inputs[82+:1]),
      .s_axil_arready(outputs[16+:1]),
      .s_axil_rdata(outputs[17+:32]),
      .s_axil_rresp(outputs[49+:2]),
      .s_axil_rvalid(outputs[51+:1]),
      .s_axil_rready(inputs[83+:1])
  );

  always @(posedge clk) begin
    inputs <= {inputs[82:0], pin_in};
    signature <= (signature << 1) ^ outputs;
  end
  assign pin_out = signature[51];
endmodule

`default_nettype wire
