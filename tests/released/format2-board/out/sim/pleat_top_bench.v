// The testbench, for any simulator that drives `clk` until `done`.
//   +frames=N      the frames to run
//   +input=FILE
//                  a line for each beat, with its 64-bit words in hex, the lowest first; random without it
//   +stall=N       withholds each input and each output's ready in N of 65536 cycles, from +seed=N
//   +stall_PORT=N  the same for one port, such as +stall_output=N
//   +arrivals=FILE for each frame, the cycle from which it is offered, in decimal
//   +commands=FILE accesses to the registers; see the host
//   +weights=DIR   the folder with the weights that are loaded or streamed; by default, as seen from sim/work
//   +log, +dump    see the probe
`default_nettype none

module pleat_top_bench (
    input wire clk,
    output reg done
);
  localparam INPUTS = 1, OUTPUTS = 1;
  localparam PATTERN = 1;  // the distances between frames repeat after this many
  localparam [63:0] PATIENCE = 64'd2162;  // no working design is silent for this many cycles
  // Layers may still work on rows that nothing reads when the last frame has left.
  localparam [63:0] AFTERMATH = 256;

  reg rst_n = 0, frames_are_done = 0;
  reg [63:0] cycle = 0, origin = 0;
  integer frames, in_frame = 0, out_frame = 0;
  // A bit for each input, each output, and each stream between blocks
  wire [INPUTS+OUTPUTS+3-1:0] moves;
  wire [INPUTS+OUTPUTS-1:0] withholds;
  // A frame begins with its first beat on any input, and ends with its last beat on all outputs.
  wire [INPUTS-1:0] has_begun;
  wire [OUTPUTS-1:0] has_ended;
  wire frame_begins = |has_begun, frame_ends = &has_ended;
  wire runs_frames, host_is_done, awvalid, awready, wvalid, wready, bvalid, arvalid, arready, rvalid;
  wire [1:0] bresp, unused_rresp;
  wire [15:0] address;
  wire [31:0] wdata, rdata;

  pleat_top_host #(.LOADS(1)) host (
      .clk(clk), .rst_n(rst_n), .runs_frames(runs_frames), .frames_are_done(frames_are_done), .is_done(host_is_done),
      .address(address), .wdata(wdata), .awvalid(awvalid), .awready(awready), .wvalid(wvalid), .wready(wready),
      .bresp(bresp), .bvalid(bvalid), .arvalid(arvalid), .arready(arready), .rdata(rdata), .rvalid(rvalid));
  wire takes_weights = 0;
  wire has_weights = 1;

  wire [7:0] s_axis_tdata;
  wire s_axis_tvalid, s_axis_tready;
  wire [31:0] input_begun;
  assign has_begun[0] = input_begun > in_frame;
  pleat_top_sender #(
      .NAME("input"), .NUMBER(0), .WIDTH(8), .BEATS(24)
  ) input_port (
      .clk(clk), .cycle(cycle), .runs(runs_frames), .origin(origin), .frames(frames),
      .data(s_axis_tdata), .valid(s_axis_tvalid), .ready(s_axis_tready),
      .moves(moves[0]), .begun(input_begun), .withholds(withholds[0]));

  wire [7:0] m_axis_tdata;
  wire m_axis_tvalid, m_axis_tready, m_axis_tlast;
  wire [31:0] output_ended;
  assign has_ended[0] = output_ended > out_frame;
  pleat_top_receiver #(
      .NAME("output"), .PREFIX("m_axis"), .NUMBER(0), .WIDTH(8), .BEATS(1)
  ) output_port (
      .clk(clk), .cycle(cycle),
      .data(m_axis_tdata), .valid(m_axis_tvalid), .ready(m_axis_tready), .last(m_axis_tlast),
      .moves(moves[INPUTS+0]), .ended(output_ended), .withholds(withholds[INPUTS+0]));

  pleat_top dut (
      .s_axil_awaddr(address), .s_axil_awvalid(awvalid), .s_axil_awready(awready),
      .s_axil_wdata(wdata), .s_axil_wstrb(4'hf), .s_axil_wvalid(wvalid), .s_axil_wready(wready),
      .s_axil_bresp(bresp), .s_axil_bvalid(bvalid), .s_axil_bready(1'b1),
      .s_axil_araddr(address), .s_axil_arvalid(arvalid), .s_axil_arready(arready),
      .s_axil_rdata(rdata), .s_axil_rresp(unused_rresp), .s_axil_rvalid(rvalid), .s_axil_rready(1'b1),
      .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid),
      .s_axis_tready(s_axis_tready),
      .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid),
      .m_axis_tready(m_axis_tready), .m_axis_tlast(m_axis_tlast),
      .clk(clk), .rst_n(rst_n));

  pleat_top_probe #(.NAME("dense_0_out"), .WIDTH(3), .BEATS(3)) dense_0_out (
      .clk(clk), .cycle(cycle), .moves(moves[INPUTS+OUTPUTS+0]), .begun(), .ended(),
      .data(dut.dense_0_out_data), .valid(dut.dense_0_out_valid), .ready(dut.dense_0_out_ready));
  pleat_top_probe #(.NAME("dense_1_out"), .WIDTH(18), .BEATS(3)) dense_1_out (
      .clk(clk), .cycle(cycle), .moves(moves[INPUTS+OUTPUTS+1]), .begun(), .ended(),
      .data(dut.dense_1_out_data), .valid(dut.dense_1_out_valid), .ready(dut.dense_1_out_ready));
  pleat_top_probe #(.NAME("topk_0_out"), .WIDTH(2), .BEATS(1)) topk_0_out (
      .clk(clk), .cycle(cycle), .moves(moves[INPUTS+OUTPUTS+2]), .begun(), .ended(),
      .data(dut.topk_0_out_data), .valid(dut.topk_0_out_valid), .ready(dut.topk_0_out_ready));

  // What each layer's pacing unit does
  wire [3:0] works;
  assign works[0] = frame_ends;
  reg [63:0] busy_dense_0 = 0, blocked_dense_0 = 0;
  assign works[1] = rst_n && (dut.dense_0.matvec.busy);
  always @(posedge clk) begin
    if (works[1]) busy_dense_0 <= busy_dense_0 + 1;
    else if (rst_n && (dut.dense_0.matvec.blocked)) blocked_dense_0 <= blocked_dense_0 + 1;
  end
  reg [63:0] busy_dense_1 = 0, blocked_dense_1 = 0;
  assign works[2] = rst_n && (dut.dense_1.matvec.busy);
  always @(posedge clk) begin
    if (works[2]) busy_dense_1 <= busy_dense_1 + 1;
    else if (rst_n && (dut.dense_1.matvec.blocked)) blocked_dense_1 <= blocked_dense_1 + 1;
  end
  reg [63:0] busy_topk_0 = 0, blocked_topk_0 = 0;
  assign works[3] = rst_n && (dut.topk_0.in_valid && dut.topk_0.in_ready);
  always @(posedge clk) begin
    if (works[3]) busy_topk_0 <= busy_topk_0 + 1;
    else if (rst_n && (dut.topk_0.in_valid)) blocked_topk_0 <= blocked_topk_0 + 1;
  end

  task report_stream(input [8*64-1:0] name, input valid, input ready);
    if (valid && !ready) $display("blocked %0s", name);
    else if (!valid) $display("starved %0s", name);
  endtask

  reg [63:0] silence = 0, started = 0, latency = 0, pattern_start = 0, worked = 0;

  initial begin
    done = 0;
    if ($value$plusargs("frames=%d", frames) == 0) frames = 2;
  end

  always @(posedge clk) begin
    rst_n <= 1;
    cycle <= cycle + 1;
    if (cycle[13:0] == 0 && $test$plusargs("log")) begin
      $display("cycle %0d", cycle);
      $fflush;
    end

    if (!runs_frames) origin <= cycle + 1;
    if (works != 0) worked <= cycle;
    if (frame_begins) begin
      in_frame <= in_frame + 1;
      if (in_frame == 0) started <= cycle;
    end
    if (frame_ends) begin
      out_frame <= out_frame + 1;
      if (out_frame == 0) latency = cycle - started;
      if (out_frame == frames - 1 - PATTERN) pattern_start <= cycle;
      if (out_frame == frames - 1) begin
        $display("done: %0d frames, latency %0d cycles", frames, latency);
        if (frames > PATTERN) $display("interval: %0d cycles for the last %0d", cycle - pattern_start, PATTERN);
      end
    end

    if (runs_frames && out_frame == frames && silence >= AFTERMATH && !frames_are_done) begin
      frames_are_done <= 1;
      if ($test$plusargs("log")) begin
        $display("count origin %0d", origin + 1);
        $display("count run_cycles %0d", worked + 1 - started);
        $display("count dense_0.busy_cycles %0d", busy_dense_0);
        $display("count dense_0.blocked_cycles %0d", blocked_dense_0);
        $display("count dense_1.busy_cycles %0d", busy_dense_1);
        $display("count dense_1.blocked_cycles %0d", blocked_dense_1);
        $display("count topk_0.busy_cycles %0d", busy_topk_0);
        $display("count topk_0.blocked_cycles %0d", blocked_topk_0);
      end
    end
    if (host_is_done) done <= 1;

    // Only the cycles count in which the testbench holds nothing back.
    if (moves != 0 || takes_weights || !runs_frames || frames_are_done || out_frame == frames && works != 0) silence <= 0;
    else if (withholds == 0 && has_weights) silence <= silence + 1;
    if (silence == PATIENCE) begin
      $display("hang %0d", cycle);
      report_stream("dense_0.matvec", dut.dense_0.in_valid, dut.dense_0.in_ready);
      report_stream("dense_0.requant", dut.dense_0.to_requant_valid, dut.dense_0.to_requant_ready);
      report_stream("dense_1.matvec_gearbox", dut.dense_1.in_valid, dut.dense_1.in_ready);
      report_stream("dense_1.matvec", dut.dense_1.to_matvec_valid, dut.dense_1.to_matvec_ready);
      report_stream("dense_1.requant", dut.dense_1.to_requant_valid, dut.dense_1.to_requant_ready);
      report_stream("topk_0.rank", dut.topk_0.in_valid, dut.topk_0.in_ready);
      done <= 1;
    end
  end
endmodule

`default_nettype wire
