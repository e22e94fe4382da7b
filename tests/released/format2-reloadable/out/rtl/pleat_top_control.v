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
    output wire [49:0] load,
    input wire [17:0] port_data,
    input wire port_valid,
    output wire port_ready,
    output wire [17:0] input_data,
    output wire input_valid,
    input wire input_ready,
    output wire generates,
    input wire last_beats,
    input wire [7:0] busy,
    input wire [7:0] blocked,
    input wire output_checksum_moves,
    input wire [11:0] output_checksum_data,
    input wire [1:0] add_0_combine0_fill,
    input wire [2:0] mul_0_combine1_fill,
    input wire add_0_checksum_moves,
    input wire [2:0] add_0_checksum_data
);
  wire bus_write;
  wire [13:0] bus_address;
  wire [31:0] bus_data;
  wire writes_weights_select = bus_write && bus_address == 14'hc;
  wire writes_weights_data = bus_write && bus_address == 14'hd;
  wire writes_clear = bus_write && bus_address == 14'hf;
  wire writes_cfg = bus_write && bus_address == 14'h10;
  wire writes_seed = bus_write && bus_address == 14'h11;
  wire writes_frames = bus_write && bus_address == 14'h12;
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

  // In reset it acts at once, so that one cycle of that is enough.
  reg clears;
  wire clear = clears || !rst_n;
  wire restart;
  always @(posedge clk) clears <= rst_n && (writes_clear || restart);

  reg start, stop;
  reg [30:0] period;
  reg [15:0] seed, frames;
  always @(posedge clk) begin
    {start, stop} <= {writes_cfg && bus_data[0], writes_cfg && !bus_data[0]};
    if (writes_cfg) period <= bus_data[31:1];
    if (writes_seed) seed <= bus_data[15:0];
    if (writes_frames) frames <= bus_data[15:0];
    if (!rst_n) {start, period, seed, frames} <= {32'd0, 16'd1, 16'd0};
  end

  wire begins, is_running, is_occupied, overflow, underflow, is_full;
  wire [31:0] run_frames, run_cycles, latency, min_latency, interval, lat_fill, int_fill;
  wire [31:0] busy_cycles, starved_cycles, blocked_cycles;
  wire [63:0] lat_sum, int_sum;
  wire admits;
  wire [0:0] leads, is_between_frames;
  assign begins = |leads;

  pleat_top_generator generator (
      .clk(clk), .rst_n(rst_n), .start(start), .stop(stop), .period(period), .frames(frames),
      .begins(begins), .is_between_frames(&is_between_frames), .is_occupied(is_occupied),
      .admits(admits), .restart(restart), .owns(generates), .is_running(is_running));
  pleat_top_source #(
      .LANES(2), .BITS(9), .BEATS(9),
      .LOW(9'd0), .HIGH(9'd511),
      .FIRST_WORD(0), .MOST_BEHIND(0)
  ) source (
      .clk(clk), .rst_n(rst_n), .seed(seed), .restart(restart), .owns(generates), .admits(admits), .begins(begins),
      .leads(leads[0]), .is_between_frames(is_between_frames[0]),
      .in_data(port_data), .in_valid(port_valid), .in_ready(port_ready),
      .out_data(input_data), .out_valid(input_valid), .out_ready(input_ready));

  wire frame_ends;
  assign frame_ends = last_beats;
  pleat_top_meter #(
      .FRAMES(24), .FRAMES_IN_BLOCKS(0),
      .AVERAGED(64), .AVERAGED_IN_BLOCKS(1)
  ) meter (
      .clk(clk), .rst_n(rst_n), .clear(clear), .begins(begins), .ends(frame_ends), .is_occupied(is_occupied),
      .overflow(overflow), .underflow(underflow), .run_frames(run_frames),
      .latency(latency), .min_latency(min_latency), .interval(interval),
      .lat_sum(lat_sum), .lat_fill(lat_fill), .int_sum(int_sum), .int_fill(int_fill));
  pleat_top_activity #(.LAYERS(8), .TIME_BITS(32)) activity (
      .clk(clk), .clear(clear), .port_moves(begins || frame_ends), .busy(busy), .blocked(blocked),
      .is_full(is_full), .run_cycles(run_cycles), .index(bus_address[2+:3]),
      .busy_cycles(busy_cycles), .starved_cycles(starved_cycles), .blocked_cycles(blocked_cycles));

  wire [31:0] add_0_combine0_fill_highest;
  pleat_top_high_water #(.BITS(2)) add_0_combine0_fill_peak (
      .clk(clk), .clear(clear), .value(add_0_combine0_fill), .highest(add_0_combine0_fill_highest));

  wire [31:0] mul_0_combine1_fill_highest;
  pleat_top_high_water #(.BITS(3)) mul_0_combine1_fill_peak (
      .clk(clk), .clear(clear), .value(mul_0_combine1_fill), .highest(mul_0_combine1_fill_highest));

  wire [31:0] output_checksum_value;
  pleat_top_checksum #(
      .WIDTH(12), .LAST_WIDTH(12), .BEATS(3), .ROWS(1)
  ) output_checksum (
      .clk(clk), .rst_n(rst_n), .clear(clear), .moves(output_checksum_moves), .data(output_checksum_data),
      .checksum(output_checksum_value));

  wire [31:0] add_0_checksum_value;
  pleat_top_checksum #(
      .WIDTH(3), .LAST_WIDTH(3), .BEATS(2), .ROWS(9)
  ) add_0_checksum (
      .clk(clk), .rst_n(rst_n), .clear(clear), .moves(add_0_checksum_moves), .data(add_0_checksum_data),
      .checksum(add_0_checksum_value));

  always @(posedge clk) begin
    case (bus_address)
      14'h10: selected <= {period, is_running};
      14'h11: selected <= {16'b0, seed};
      14'h12: selected <= {16'b0, frames};
      14'h13: selected <= {29'b0, is_full, underflow, overflow};
      14'h14: selected <= run_frames;
      14'h15: selected <= run_cycles;
      14'h16: selected <= latency;
      14'h17: selected <= min_latency;
      14'h18: selected <= interval;
      14'h19: selected <= output_checksum_value;
      14'h1a: selected <= lat_sum[31:0];
      14'h1b: selected <= lat_sum[63:32];
      14'h1c: selected <= lat_fill;
      14'h1d: selected <= int_sum[31:0];
      14'h1e: selected <= int_sum[63:32];
      14'h1f: selected <= int_fill;
      14'h1000: selected <= add_0_combine0_fill_highest;
      14'h1001: selected <= mul_0_combine1_fill_highest;
      14'h2000: selected <= add_0_checksum_value;
      default: selected <= 0;
    endcase
    answer <= selected;
    if (&bus_address[13:12] && {1'b0, bus_address[11:2]} < 11'd8)
      answer <= bus_address[1] ? (bus_address[0] ? 32'b0 : blocked_cycles) : bus_address[0] ? starved_cycles : busy_cycles;
  end
endmodule

`default_nettype wire
