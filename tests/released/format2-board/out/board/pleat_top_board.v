// The accelerator on the board icebreaker: a clock of 36 MHz, and a serial port at 3000000 baud.
`default_nettype none

module pleat_top_board (
    input wire oscillator,
    input wire reset_n,
    input wire rx,
    output wire tx
);
  wire clk, locked, is_simulated;
  pleat_top_board_pll pll (.oscillator(oscillator), .clk(clk), .locked(locked), .is_simulated(is_simulated));

  // The reset outlasts the start of the PLL and of the block RAMs, and the bounce of a button starts it again.
  reg [1:0] may_run;
  reg [8:0] waited;
  wire rst_n = waited[8];
  initial {may_run, waited} = 11'd0;
  always @(posedge clk) begin
    may_run <= {may_run[0], locked && reset_n};
    if (!may_run[1]) waited <= 9'd0;
    else if (!rst_n) waited <= waited + 1'b1;
  end

  wire core_rst_n;
  wire [7:0] in_byte;
  wire [0:0] in_put, in_valid, in_ready;
  wire [7:0] in_data_0;
  pleat_top_board_deserializer #(.BYTES(1)) deserializer_0 (
      .clk(clk), .rst_n(core_rst_n), .in_byte(in_byte), .in_put(in_put[0]),
      .tdata(in_data_0), .tvalid(in_valid[0]), .tready(in_ready[0]));

  wire [7:0] out_bytes;
  wire [0:0] byte_last, byte_valid, byte_take, out_valid, out_ready, out_last;
  wire [7:0] out_data_0;
  pleat_top_board_serializer #(.BYTES(1)) serializer_0 (
      .clk(clk), .rst_n(core_rst_n), .tdata(out_data_0), .tvalid(out_valid[0]), .tready(out_ready[0]),
      .out_byte(out_bytes[0+:8]), .out_last(byte_last[0]), .out_valid(byte_valid[0]), .out_take(byte_take[0]));

  wire [15:0] address;
  wire [31:0] wdata, rdata;
  wire [1:0] bresp, rresp;
  wire awvalid, awready, wvalid, wready, bvalid, bready, arvalid, arready, rvalid, rready;
  wire unused = &{1'b0, out_last};

  pleat_top_board_bridge #(
      .CYCLES_PER_BIT(12), .INPUTS(1), .OUTPUTS(1),
      .HAS_REGISTERS(1), .BUILD_ID(64'h885a29848d34ce99)
  ) bridge (
      .clk(clk), .rst_n(rst_n), .is_simulated(is_simulated), .rx(rx), .tx(tx), .core_rst_n(core_rst_n),
      .in_byte(in_byte), .in_put(in_put), .in_full(in_valid),
      .out_bytes(out_bytes), .out_last(byte_last), .out_valid(byte_valid), .out_take(byte_take),
      .address(address), .awvalid(awvalid), .awready(awready), .wdata(wdata), .wvalid(wvalid), .wready(wready),
      .bresp(bresp), .bvalid(bvalid), .bready(bready),
      .arvalid(arvalid), .arready(arready), .rdata(rdata), .rresp(rresp), .rvalid(rvalid), .rready(rready));

  pleat_top core (
      .clk(clk), .rst_n(core_rst_n),
      .s_axil_awaddr(address), .s_axil_awvalid(awvalid), .s_axil_awready(awready),
      .s_axil_wdata(wdata), .s_axil_wstrb(4'hf), .s_axil_wvalid(wvalid), .s_axil_wready(wready),
      .s_axil_bresp(bresp), .s_axil_bvalid(bvalid), .s_axil_bready(bready),
      .s_axil_araddr(address), .s_axil_arvalid(arvalid), .s_axil_arready(arready),
      .s_axil_rdata(rdata), .s_axil_rresp(rresp), .s_axil_rvalid(rvalid), .s_axil_rready(rready),
      .s_axis_tdata(in_data_0), .s_axis_tvalid(in_valid[0]), .s_axis_tready(in_ready[0]),
      .m_axis_tdata(out_data_0), .m_axis_tvalid(out_valid[0]), .m_axis_tready(out_ready[0]),
      .m_axis_tlast(out_last[0]));
endmodule

`default_nettype wire
