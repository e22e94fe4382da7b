// The testbench, for any simulator that drives `clk` until `done`.
//   +frames=N      the frames to run
//   +input=FILE    a line for each beat, with its 64-bit words in hex, the lowest first; random without it
//   +stall=N       withholds the input and the output's ready in N of 65536 cycles each, from +seed=N
//   +arrivals=FILE for each frame, the cycle from which it is offered, in decimal
//   +log, +dump    see the probe
`default_nettype none

module pleat_top_bench (
    input wire clk,
    output reg done
);
  localparam IN_WIDTH = 8, IN_BEATS = 16, IN_WORDS = (IN_WIDTH + 63) / 64;
  localparam OUT_WIDTH = 24, OUT_BEATS = 1;
  localparam PATTERN = 1;  // the distances between frames repeat after this many
  localparam [63:0] PATIENCE = 64'd2088;  // no working design is silent for this many cycles
  // Layers may still work on rows that nothing reads when the last frame has left.
  localparam [63:0] AFTERMATH = 256;

  reg rst_n = 0, s_valid = 0, m_ready = 0;
  reg [64*IN_WORDS-1:0] s_words = 0;
  wire s_ready, m_valid, m_last;
  wire [OUT_WIDTH-1:0] m_data;
  reg [63:0] cycle = 0;
  wire [3:0] moves;
  reg frames_are_done = 0;
  wire runs_frames = 1, host_is_done = frames_are_done;
  wire takes_weights = 0;

  pleat_top dut (
      .clk(clk), .rst_n(rst_n),
      .s_axis_tdata(s_words[IN_WIDTH-1:0]), .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
      .m_axis_tdata(m_data), .m_axis_tvalid(m_valid), .m_axis_tready(m_ready), .m_axis_tlast(m_last));

  pleat_top_probe #(.NAME("input"), .WIDTH(IN_WIDTH), .BEATS(IN_BEATS)) input_port (
      .clk(clk), .cycle(cycle), .moves(moves[0]), .data(s_words[IN_WIDTH-1:0]), .valid(s_valid), .ready(s_ready));
  pleat_top_probe #(.NAME("output"), .WIDTH(OUT_WIDTH), .BEATS(OUT_BEATS), .ALWAYS_DUMP(1)) output_port (
      .clk(clk), .cycle(cycle), .moves(moves[1]), .data(m_data), .valid(m_valid), .ready(m_ready));
  pleat_top_probe #(.NAME("conv_0_out"), .WIDTH(6), .BEATS(4)) conv_0_out (
      .clk(clk), .cycle(cycle), .moves(moves[2]),
      .data(dut.conv_0_out_data), .valid(dut.conv_0_out_valid), .ready(dut.conv_0_out_ready));
  pleat_top_probe #(.NAME("dense_0_out"), .WIDTH(24), .BEATS(1)) dense_0_out (
      .clk(clk), .cycle(cycle), .moves(moves[3]),
      .data(dut.dense_0_out_data), .valid(dut.dense_0_out_valid), .ready(dut.dense_0_out_ready));

  // What each layer's pacing unit does
  wire [2:0] works;
  assign works[0] = moves[1] && m_last;
  reg [63:0] busy_conv_0 = 0, blocked_conv_0 = 0;
  assign works[1] = rst_n && (dut.conv_0.to_matvec_valid && dut.conv_0.to_matvec_ready);
  always @(posedge clk) begin
    if (works[1]) busy_conv_0 <= busy_conv_0 + 1;
    else if (rst_n && (dut.conv_0.to_matvec_valid)) blocked_conv_0 <= blocked_conv_0 + 1;
  end
  reg [63:0] busy_dense_0 = 0, blocked_dense_0 = 0;
  assign works[2] = rst_n && (dut.dense_0.to_matvec_valid && dut.dense_0.to_matvec_ready);
  always @(posedge clk) begin
    if (works[2]) busy_dense_0 <= busy_dense_0 + 1;
    else if (rst_n && (dut.dense_0.to_matvec_valid)) blocked_dense_0 <= blocked_dense_0 + 1;
  end

  task report_stream(input [8*64-1:0] name, input valid, input ready);
    if (valid && !ready) $display("blocked %0s", name);
    else if (!valid) $display("starved %0s", name);
  endtask

  reg [8*1024-1:0] path;
  integer file = 0, arrivals = 0, frames, stall, word;
  reg [63:0] random, value, sent = 0, beats_to_send, silence = 0, started = 0, latency = 0, pattern_start = 0;
  reg [63:0] origin = 0, arrival = 0, worked = 0;
  integer in_beat = 0, out_beat = 0, out_frame = 0;

  initial begin
    done = 0;
    if ($value$plusargs("frames=%d", frames) == 0) frames = 2;
    if ($value$plusargs("stall=%d", stall) == 0) stall = 0;
    if ($value$plusargs("seed=%d", random) == 0) random = 1;
    if ($value$plusargs("input=%s", path) != 0) begin
      file = $fopen(path, "r");
      if (file == 0) $display("fault cannot open %0s", path);
    end
    if ($value$plusargs("arrivals=%s", path) != 0) begin
      arrivals = $fopen(path, "r");
      if (arrivals == 0) $display("fault cannot open %0s", path);
    end
    next_arrival;
    beats_to_send = {32'b0, frames} * IN_BEATS;
  end

  task next_arrival;
    if (arrivals != 0) begin
      if ($fscanf(arrivals, "%d", arrival) != 1) arrival = 0;
    end
  endtask

  task draw;
    random = random * 64'd6364136223846793005 + 64'd1442695040888963407;
  endtask

  always @(posedge clk) begin
    rst_n <= 1;
    cycle <= cycle + 1;
    if (cycle[13:0] == 0 && $test$plusargs("log")) begin
      $display("cycle %0d", cycle);
      $fflush;
    end

    draw;
    m_ready <= random[63:48] >= stall[15:0];
    if (!runs_frames) origin <= cycle + 1;
    else if (!s_valid || s_ready) begin
      s_valid <= 0;
      if (sent < beats_to_send && cycle >= origin + arrival && random[47:32] >= stall[15:0]) begin
        for (word = 0; word < IN_WORDS; word = word + 1) begin
          draw;
          value = random ^ (random >> 32);
          if (file != 0) begin
            if ($fscanf(file, "%h", value) != 1) $display("fault the input ends after %0d beats", sent);
          end
          s_words[64*word+:64] <= value;
        end
        s_valid <= 1;
        sent <= sent + 1;
        in_beat <= in_beat == IN_BEATS - 1 ? 0 : in_beat + 1;
        if (in_beat == IN_BEATS - 1) next_arrival;
      end
    end
    if (moves[0] && started == 0) started <= cycle;
    if (works != 0) worked <= cycle;

    if (moves[1]) begin
      if (m_last != (out_beat == OUT_BEATS - 1)) $display("fault m_axis_tlast is %0d in beat %0d", m_last, out_beat);
      out_beat <= out_beat == OUT_BEATS - 1 ? 0 : out_beat + 1;
      if (out_beat == OUT_BEATS - 1) begin
        out_frame <= out_frame + 1;
        if (out_frame == 0) latency = cycle - started;
        if (out_frame == frames - 1 - PATTERN) pattern_start <= cycle;
        if (out_frame == frames - 1) begin
          $display("done: %0d frames, latency %0d cycles", frames, latency);
          if (frames > PATTERN) $display("interval: %0d cycles for the last %0d", cycle - pattern_start, PATTERN);
        end
      end
    end

    if (runs_frames && out_frame == frames && silence >= AFTERMATH && !frames_are_done) begin
      frames_are_done <= 1;
      if ($test$plusargs("log")) begin
        $display("count origin %0d", origin + 1);
        $display("count run_cycles %0d", worked + 1 - started);
        $display("count conv_0.busy_cycles %0d", busy_conv_0);
        $display("count conv_0.blocked_cycles %0d", blocked_conv_0);
        $display("count dense_0.busy_cycles %0d", busy_dense_0);
        $display("count dense_0.blocked_cycles %0d", blocked_dense_0);
      end
    end
    if (host_is_done) done <= 1;

    if (moves != 0 || takes_weights || !runs_frames || frames_are_done || out_frame == frames && works != 0) silence <= 0;
    else if (m_ready && (s_valid || sent == beats_to_send)) silence <= silence + 1;
    if (silence == PATIENCE) begin
      $display("hang %0d", cycle);
      report_stream("conv_0.window", dut.conv_0.in_valid, dut.conv_0.in_ready);
      report_stream("conv_0.matvec", dut.conv_0.to_matvec_valid, dut.conv_0.to_matvec_ready);
      report_stream("conv_0.requant", dut.conv_0.to_requant_valid, dut.conv_0.to_requant_ready);
      report_stream("dense_0.matvec_gearbox", dut.dense_0.in_valid, dut.dense_0.in_ready);
      report_stream("dense_0.matvec", dut.dense_0.to_matvec_valid, dut.dense_0.to_matvec_ready);
      done <= 1;
    end
  end
endmodule

`default_nettype wire
