// The accelerator on the board {{ board.name }}: a clock of {{ clock_mhz }} MHz, and a serial port at {{ baud }} baud.
`default_nettype none

module {{ top }}_board (
    input wire oscillator,
{%- if board.pins.reset_n.is_some() %}
    input wire reset_n,
{%- endif %}
{%- for pin in board.pins.high %}
    output wire high_{{ loop.index0 }},
{%- endfor %}
    input wire rx,
    output wire tx
);
  wire clk, locked, is_simulated;
  {{ top }}_board_pll pll (.oscillator(oscillator), .clk(clk), .locked(locked), .is_simulated(is_simulated));
{%- for pin in board.pins.high %}
  assign high_{{ loop.index0 }} = 1'b1;
{%- endfor %}

  // The reset outlasts the start of the PLL and of the block RAMs, and the bounce of a button starts it again.
  reg [1:0] may_run;
  reg [8:0] waited;
  wire rst_n = waited[8];
  initial {may_run, waited} = 11'd0;
  always @(posedge clk) begin
    may_run <= {may_run[0], locked{% if board.pins.reset_n.is_some() %} && reset_n{% endif %}};
    if (!may_run[1]) waited <= 9'd0;
    else if (!rst_n) waited <= waited + 1'b1;
  end

  wire [{{ 8 * input_bytes - 1 }}:0] in_data;
  wire [{{ 8 * output_bytes - 1 }}:0] out_data;
  wire core_rst_n, in_valid, in_ready, out_valid, out_ready, out_last;
  wire [15:0] address;
  wire [31:0] wdata, rdata;
  wire [1:0] bresp, rresp;
  wire awvalid, awready, wvalid, wready, bvalid, bready, arvalid, arready, rvalid, rready;
{%- if has_registers %}
  wire unused = &{1'b0, out_last};
{%- else %}
  wire unused = &{1'b0, out_last, address, wdata, awvalid, wvalid, bready, arvalid, rready};
  assign {rdata, bresp, rresp, awready, wready, bvalid, arready, rvalid} = 41'd0;
{%- endif %}

  {{ top }}_board_bridge #(
      .CYCLES_PER_BIT({{ cycles_per_bit }}), .INPUT_BYTES({{ input_bytes }}), .OUTPUT_BYTES({{ output_bytes }}),
      .HAS_REGISTERS({% if has_registers %}1{% else %}0{% endif %}), .BUILD_ID(64'h{{ build_id }})
  ) bridge (
      .clk(clk), .rst_n(rst_n), .is_simulated(is_simulated), .rx(rx), .tx(tx), .core_rst_n(core_rst_n),
      .s_axis_tdata(in_data), .s_axis_tvalid(in_valid), .s_axis_tready(in_ready),
      .m_axis_tdata(out_data), .m_axis_tvalid(out_valid), .m_axis_tready(out_ready),
      .address(address), .awvalid(awvalid), .awready(awready), .wdata(wdata), .wvalid(wvalid), .wready(wready),
      .bresp(bresp), .bvalid(bvalid), .bready(bready),
      .arvalid(arvalid), .arready(arready), .rdata(rdata), .rresp(rresp), .rvalid(rvalid), .rready(rready));

  {{ top }} core (
      .clk(clk), .rst_n(core_rst_n),
{%- if has_registers %}
      .s_axil_awaddr(address), .s_axil_awvalid(awvalid), .s_axil_awready(awready),
      .s_axil_wdata(wdata), .s_axil_wstrb(4'hf), .s_axil_wvalid(wvalid), .s_axil_wready(wready),
      .s_axil_bresp(bresp), .s_axil_bvalid(bvalid), .s_axil_bready(bready),
      .s_axil_araddr(address), .s_axil_arvalid(arvalid), .s_axil_arready(arready),
      .s_axil_rdata(rdata), .s_axil_rresp(rresp), .s_axil_rvalid(rvalid), .s_axil_rready(rready),
{%- endif %}
      .s_axis_tdata(in_data), .s_axis_tvalid(in_valid), .s_axis_tready(in_ready),
      .m_axis_tdata(out_data), .m_axis_tvalid(out_valid), .m_axis_tready(out_ready), .m_axis_tlast(out_last));
endmodule

`default_nettype wire

