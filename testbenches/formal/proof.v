// One stream block between free senders and free receivers, from any state and one cycle of reset.
// Each output is a fault, which the solver must show to stay 0.
`default_nettype none

module formal_proof #(
    parameter UNIT = "fifo",
    parameter BITS = 2,  // of a grain; the scoreboard explains the sizes
    parameter IN = 1, IN_LAST = IN, IN_BEATS = 1,
    parameter OUT = 1, OUT_LAST = OUT, OUT_BEATS = 1,
    parameter DEPTH = 2,  // a FIFO's depth, a gearbox's capacity, a join's credits, a slice's places
    parameter BLOCK = 0, FLAGS = 0,
    parameter INPUTS = 1, BRANCHES = 1
) (
    input wire clk,
    input wire [BRANCHES-1:0] out_ready,
    output wire repeats,
    output wire reorders,
    output wire loses,
    output wire hangs  // the block has nothing to give, and yet refuses what all its senders offer
);
  localparam STREAMS = INPUTS * BRANCHES, IN_WIDTH = IN * BITS, OUT_WIDTH = OUT * BITS;
  localparam LATENCY = UNIT == "fifo" ? 0 : UNIT == "downsizer" ? 2 : 1;
  localparam ROOM = UNIT == "downsizer" ? IN + 2 * OUT : UNIT == "upsizer" ? 2 * OUT : DEPTH;

  reg rst_n = 0;
  always @(posedge clk) rst_n <= 1;

  wire [INPUTS*IN_WIDTH-1:0] in_data;
  wire [INPUTS-1:0] in_valid, in_ready;
  wire [STREAMS*OUT_WIDTH-1:0] out_data;
  wire [BRANCHES-1:0] out_valid;
  wire [STREAMS-1:0] drained, repeated, reordered, lost;
  assign {repeats, reorders, loses} = {|repeated, |reordered, |lost};
  assign hangs = &drained && &in_valid && !(&in_ready);

`define PORTS .clk(clk), .rst_n(rst_n), .in_data(in_data), .in_valid(in_valid), .in_ready(in_ready), \
    .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready)

  genvar n;
  generate
    if (UNIT == "fifo") pleat_fifo #(.WIDTH(IN_WIDTH), .DEPTH(DEPTH), .BLOCK(BLOCK)) unit (`PORTS);
    else if (UNIT == "slice") pleat_slice #(.WIDTH(IN_WIDTH), .PLACES(DEPTH)) unit (`PORTS);
    else if (UNIT == "fork") pleat_fork #(.WIDTH(IN_WIDTH), .BRANCHES(BRANCHES)) unit (`PORTS);
    else if (UNIT == "join") pleat_join #(.INPUTS(INPUTS), .WIDTH(INPUTS * IN_WIDTH), .CREDITS(DEPTH)) unit (`PORTS);
    else if (UNIT == "upsizer") pleat_upsizer #(.IN_WIDTH(IN_WIDTH), .OUT_WIDTH(OUT_WIDTH)) unit (`PORTS);
    else if (UNIT == "downsizer")
      pleat_downsizer #(
          .IN_WIDTH(IN_WIDTH), .OUT_WIDTH(OUT_WIDTH), .LAST_PARTS((IN_LAST + OUT - 1) / OUT), .BEATS(IN_BEATS)
      ) unit (`PORTS);
    else
      pleat_gearbox #(
          .GRAIN_BITS(BITS), .IN_GRAINS(IN), .IN_LAST_GRAINS(IN_LAST), .IN_BEATS(IN_BEATS),
          .OUT_GRAINS(OUT), .OUT_LAST_GRAINS(OUT_LAST), .OUT_BEATS(OUT_BEATS), .CAPACITY(DEPTH), .FLAGS(FLAGS)
      ) unit (`PORTS);

    for (n = 0; n < INPUTS; n = n + 1) begin : sender
      formal_source #(.WIDTH(IN_WIDTH)) source (
          .clk(clk), .rst_n(rst_n), .data(in_data[n*IN_WIDTH+:IN_WIDTH]), .valid(in_valid[n]), .ready(in_ready[n]));
    end

    // A fork has a stream to each branch, and a join one from each input.
    for (n = 0; n < STREAMS; n = n + 1) begin : stream
      formal_scoreboard #(
          .BITS(BITS), .IN(IN), .IN_LAST(IN_LAST), .IN_BEATS(IN_BEATS),
          .OUT(OUT), .OUT_LAST(OUT_LAST), .OUT_BEATS(OUT_BEATS), .ROOM(ROOM), .LATENCY(LATENCY)
      ) scoreboard (
          .clk(clk), .rst_n(rst_n),
          .in_data(in_data[n%INPUTS*IN_WIDTH+:IN_WIDTH]), .in_valid(in_valid[n%INPUTS]), .in_ready(in_ready[n%INPUTS]),
          .out_data(out_data[n*OUT_WIDTH+:OUT_WIDTH]), .out_valid(out_valid[n%BRANCHES]), .out_ready(out_ready[n%BRANCHES]),
          .is_drained(drained[n]), .repeats(repeated[n]), .reorders(reordered[n]), .loses(lost[n]));
    end
  endgenerate
endmodule

`default_nettype wire
