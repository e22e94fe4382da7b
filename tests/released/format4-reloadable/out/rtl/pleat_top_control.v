// The registers behind the AXI4-Lite port, and the instruments that they show. registers.json lists them.
`default_nettype none

module pleat_top_control (
    input wire clk,
    input wire rst_n,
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
    input wire s_axil_rready,
    output wire [49:0] load
);
  wire bus_write;
  wire [13:0] bus_address;
  wire [31:0] bus_data;
  wire writes_weights_select = bus_write && bus_address == 14'hc;
  wire writes_weights_data = bus_write && bus_address == 14'hd;
  reg [31:0] answer, selected;
  wire unused = &{1'b0, bus_data};

  pleat_top_axil #(.READ_CYCLES(4)) port (
      .clk(clk), .rst_n(rst_n),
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
      .bus_write(bus_write), .bus_address(bus_address), .bus_data(bus_data), .bus_answer(answer));

  pleat_top_loader #(.MEMORY_BITS(6), .POSITION_BITS(11)) loader (
      .clk(clk), .rst_n(rst_n), .selects(writes_weights_select), .stores(writes_weights_data), .value(bus_data), .load(load));

  always @(posedge clk) begin
    case (bus_address)
      default: selected <= 0;
    endcase
    answer <= selected;
  end
endmodule

`default_nettype wire
