// The testbench, for any simulator that drives `clk` until `done`.
//   +frames=N      the frames to run
//   +input=FILE    a line for each beat, with its 64-bit words in hex, the lowest first; random without it
//   +stall=N       withholds the input and the output's ready in N of 65536 cycles each, from +seed=N
//   +arrivals=FILE for each frame, the cycle from which it is offered, in decimal
{%- if has_registers %}
//   +commands=FILE accesses to the registers; see the host
{%- endif %}
{%- if !weights.is_empty() %}
//   +weights=DIR   the folder with the weights that are loaded or streamed; by default, as seen from sim/work
{%- endif %}
//   +log, +dump    see the probe
`default_nettype none

module {{ top }}_bench (
    input wire clk,
    output reg done
);
  localparam IN_WIDTH = {{ input_width }}, IN_BEATS = {{ input_beats }}, IN_WORDS = (IN_WIDTH + 63) / 64;
  localparam OUT_WIDTH = {{ output_width }}, OUT_BEATS = {{ output_beats }};
  localparam PATTERN = {{ pattern_frames }};  // the distances between frames repeat after this many
  localparam [63:0] PATIENCE = 64'd{{ patience }};  // no working design is silent for this many cycles
  // Layers may still work on rows that nothing reads when the last frame has left.
  localparam [63:0] AFTERMATH = {% if layers.is_empty() %}0{% else %}256{% endif %};

  reg rst_n = 0, s_valid = 0, m_ready = 0;
  reg [64*IN_WORDS-1:0] s_words = 0;
  wire s_ready, m_valid, m_last;
  wire [OUT_WIDTH-1:0] m_data;
  reg [63:0] cycle = 0;
  wire [{{ probes.len() + 1 }}:0] moves;
  reg frames_are_done = 0;
{%- if has_registers %}
  wire runs_frames, host_is_done, awvalid, awready, wvalid, wready, bvalid, arvalid, arready, rvalid;
  wire [1:0] bresp, unused_rresp;
  wire [15:0] address;
  wire [31:0] wdata, rdata;

  {{ top }}_host {% if weights.load.is_some() %}#(.LOADS(1)) {% endif %}host (
      .clk(clk), .rst_n(rst_n), .runs_frames(runs_frames), .frames_are_done(frames_are_done), .is_done(host_is_done),
      .address(address), .wdata(wdata), .awvalid(awvalid), .awready(awready), .wvalid(wvalid), .wready(wready),
      .bresp(bresp), .bvalid(bvalid), .arvalid(arvalid), .arready(arready), .rdata(rdata), .rvalid(rvalid));
{%- else %}
{%- if !weights.streams.is_empty() %}
  // External weights take a cycle to get in.
{%- endif %}
  wire runs_frames = {% if weights.streams.is_empty() %}1{% else %}rst_n{% endif %}, host_is_done = frames_are_done;
{%- endif %}
{%- for stream in weights.streams %}

  wire [{{ stream.tdata_bits - 1 }}:0] {{ stream.prefix }}_tdata;
  wire {{ stream.prefix }}_tvalid, {{ stream.prefix }}_tready;
  {{ top }}_feed #(
      .LAYER("{{ stream.layer }}"), .NUMBER({{ loop.index0 }}), .WIDTH({{ stream.tdata_bits }}), .BEATS({{ stream.beats }})
  ) {{ stream.layer }}_feed (
      .clk(clk), .data({{ stream.prefix }}_tdata), .valid({{ stream.prefix }}_tvalid), .ready({{ stream.prefix }}_tready));
{%- endfor %}
  wire takes_weights = 0{% for stream in weights.streams %} || {{ stream.prefix }}_tvalid && {{ stream.prefix }}_tready{% endfor %};

  {{ top }} {% if opens_ports %}#(.STREAM_PORTS(1)) {% endif %}dut (
      .clk(clk), .rst_n(rst_n),
{%- if has_registers %}
      .s_axil_awaddr(address), .s_axil_awvalid(awvalid), .s_axil_awready(awready),
      .s_axil_wdata(wdata), .s_axil_wstrb(4'hf), .s_axil_wvalid(wvalid), .s_axil_wready(wready),
      .s_axil_bresp(bresp), .s_axil_bvalid(bvalid), .s_axil_bready(1'b1),
      .s_axil_araddr(address), .s_axil_arvalid(arvalid), .s_axil_arready(arready),
      .s_axil_rdata(rdata), .s_axil_rresp(unused_rresp), .s_axil_rvalid(rvalid), .s_axil_rready(1'b1),
{%- endif %}
{%- for stream in weights.streams %}
{%- for signal in stream.signals() %}
      .{{ signal.name }}({{ signal.name }}),
{%- endfor %}
{%- endfor %}
      .s_axis_tdata(s_words[IN_WIDTH-1:0]), .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
      .m_axis_tdata(m_data), .m_axis_tvalid(m_valid), .m_axis_tready(m_ready), .m_axis_tlast(m_last));

  {{ top }}_probe #(.NAME("input"), .WIDTH(IN_WIDTH), .BEATS(IN_BEATS)) input_port (
      .clk(clk), .cycle(cycle), .moves(moves[0]), .data(s_words[IN_WIDTH-1:0]), .valid(s_valid), .ready(s_ready));
  {{ top }}_probe #(.NAME("output"), .WIDTH(OUT_WIDTH), .BEATS(OUT_BEATS), .ALWAYS_DUMP(1)) output_port (
      .clk(clk), .cycle(cycle), .moves(moves[1]), .data(m_data), .valid(m_valid), .ready(m_ready));
{%- for probe in probes %}
  {{ top }}_probe #(.NAME("{{ probe.name }}"), .WIDTH({{ probe.width }}), .BEATS({{ probe.beats }})) {{ probe.name }} (
      .clk(clk), .cycle(cycle), .moves(moves[{{ loop.index0 + 2 }}]),
      .data(dut.{{ probe.path }}_data), .valid(dut.{{ probe.path }}_valid), .ready(dut.{{ probe.path }}_ready));
{%- endfor %}
{%- for fifo in fifos %}
  wire [{{ fifo.fill_bits - 1 }}:0] fill_{{ fifo.name }} = dut.{{ fifo.path }}.fill;
  reg [{{ fifo.fill_bits - 1 }}:0] highest_{{ fifo.name }} = 0;
  always @(posedge clk) if (rst_n && fill_{{ fifo.name }} > highest_{{ fifo.name }}) highest_{{ fifo.name }} <= fill_{{ fifo.name }};
{%- endfor %}

  // What each layer's pacing unit does
  wire [{{ layers.len() }}:0] works;
  assign works[0] = moves[1] && m_last;
{%- for layer in layers %}
  reg [63:0] busy_{{ layer.name }} = 0, blocked_{{ layer.name }} = 0;
  assign works[{{ loop.index }}] = rst_n && ({{ layer.busy }});
  always @(posedge clk) begin
    if (works[{{ loop.index }}]) busy_{{ layer.name }} <= busy_{{ layer.name }} + 1;
    else if (rst_n && ({{ layer.waits }})) blocked_{{ layer.name }} <= blocked_{{ layer.name }} + 1;
  end
{%- endfor %}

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
    if ($value$plusargs("frames=%d", frames) == 0) frames = {{ frames_to_measure }};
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
{%- for layer in layers %}
        $display("count {{ layer.name }}.busy_cycles %0d", busy_{{ layer.name }});
        $display("count {{ layer.name }}.blocked_cycles %0d", blocked_{{ layer.name }});
{%- endfor %}
{%- for fifo in fifos %}
        $display("count {{ fifo.link }}.highest_fill %0d", highest_{{ fifo.name }});
{%- endfor %}
      end
    end
    if (host_is_done) done <= 1;

    if (moves != 0 || takes_weights || !runs_frames || frames_are_done || out_frame == frames && works != 0) silence <= 0;
    else if (m_ready && (s_valid || sent == beats_to_send)) silence <= silence + 1;
    if (silence == PATIENCE) begin
      $display("hang %0d", cycle);
{%- for stream in streams %}
      report_stream("{{ stream.name }}", dut.{{ stream.path }}_valid, dut.{{ stream.path }}_ready);
{%- endfor %}
      done <= 1;
    end
  end
endmodule

`default_nettype wire

