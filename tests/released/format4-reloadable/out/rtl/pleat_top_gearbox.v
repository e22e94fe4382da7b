// A gearbox: a width converter between any two sizes of beat. Sizes count grains, the greatest piece that is never
// split. On each side a row is some beats, of which the last may hold fewer grains.
`default_nettype none

module pleat_top_gearbox #(
    parameter GRAIN_BITS = 1,  // bits of a grain
    parameter IN_GRAINS = 2,  // grains in an input beat
    parameter IN_LAST_GRAINS = 2,  // grains in an input row's last beat
    parameter IN_BEATS = 1,  // beats in an input row
    parameter OUT_GRAINS = 1,  // grains in an output beat
    parameter OUT_LAST_GRAINS = 1,  // grains in an output row's last beat
    parameter OUT_BEATS = 1,  // beats in an output row
    parameter CAPACITY = 3,  // grains that it holds
    parameter FLAGS = 0  // 1: a register says for each slot whether it is filled, which is faster than decoding the count
) (
    input wire clk,
    input wire rst_n,
    input wire [IN_GRAINS*GRAIN_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [OUT_GRAINS*GRAIN_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (GRAIN_BITS < 1) begin : limit GRAIN_BITS_must_be_at_least_1 refused (); end
    else if (IN_GRAINS < 1) begin : limit IN_GRAINS_must_be_at_least_1 refused (); end
    else if (IN_LAST_GRAINS < 1 || IN_LAST_GRAINS > IN_GRAINS)
      begin : limit IN_LAST_GRAINS_must_be_from_1_to_IN_GRAINS refused (); end
    else if (IN_BEATS < 1) begin : limit IN_BEATS_must_be_at_least_1 refused (); end
    else if (OUT_GRAINS < 1) begin : limit OUT_GRAINS_must_be_at_least_1 refused (); end
    else if (OUT_LAST_GRAINS < 1 || OUT_LAST_GRAINS > OUT_GRAINS)
      begin : limit OUT_LAST_GRAINS_must_be_from_1_to_OUT_GRAINS refused (); end
    else if (OUT_BEATS < 1) begin : limit OUT_BEATS_must_be_at_least_1 refused (); end
    else if (CAPACITY < IN_GRAINS + OUT_GRAINS) begin : limit CAPACITY_must_hold_a_beat_of_each_side refused (); end
    else if (FLAGS != 0 && FLAGS != 1) begin : limit FLAGS_must_be_0_or_1 refused (); end
  endgenerate

  localparam COUNT_BITS = $clog2(CAPACITY + 1);
  localparam integer IN = IN_GRAINS, IN_LAST = IN_LAST_GRAINS, OUT = OUT_GRAINS, OUT_LAST = OUT_LAST_GRAINS;
  localparam integer ROOMY = CAPACITY - IN_GRAINS;  // the most grains with which a beat is still taken
  localparam integer MOVING = CAPACITY - OUT_LAST_GRAINS;  // the slots that can receive a grain from above
  // A beat lands after the grains that stay. Turned within a ring, each grain can reach its slot by a plain wire.
  localparam RING = 1 << $clog2(IN_GRAINS);
  localparam RING_BITS = RING * GRAIN_BITS;
  localparam TURNS = $clog2(ROOMY + 1 < RING ? ROOMY + 1 : RING);
  localparam IN_INDEX_BITS = IN_BEATS > 1 ? $clog2(IN_BEATS) : 1;
  localparam OUT_INDEX_BITS = OUT_BEATS > 1 ? $clog2(OUT_BEATS) : 1;

  function [COUNT_BITS-1:0] net_gain(input [COUNT_BITS-1:0] entering, input leaves, input is_last);
    net_gain = !leaves ? entering : is_last ? entering - OUT_LAST[COUNT_BITS-1:0] : entering - OUT[COUNT_BITS-1:0];
  endfunction

  reg [CAPACITY*GRAIN_BITS-1:0] slots;
  reg [COUNT_BITS-1:0] count;
  wire push = in_valid && in_ready;
  wire pop = out_valid && out_ready;
  wire in_last, out_last;
  wire [COUNT_BITS-1:0] staying = pop ? count + net_gain(0, 1'b1, out_last) : count;
  wire unused = &{1'b0, staying};
  // The late handshakes choose among constants, and only one adder follows them.
  wire [COUNT_BITS-1:0] change = !push ? net_gain(0, pop, out_last)
      : in_last ? net_gain(IN_LAST[COUNT_BITS-1:0], pop, out_last) : net_gain(IN[COUNT_BITS-1:0], pop, out_last);
  wire [CAPACITY-1:0] is_filled;
  wire [CAPACITY-1:0] filled_after_pop = out_last ? is_filled >> OUT_LAST : is_filled >> OUT;
  assign in_ready = !is_filled[ROOMY];
  assign out_valid = out_last ? is_filled[OUT_LAST-1] : is_filled[OUT-1];
  assign out_data = slots[OUT_GRAINS*GRAIN_BITS-1:0];

  wire [2*IN_INDEX_BITS-1:0] unused_in_beat;
  wire [2*OUT_INDEX_BITS-1:0] unused_out_beat;
  pleat_top_counter #(.COUNT(IN_BEATS)) in_beat (
      .clk(clk), .rst_n(rst_n), .advance(push), .last(in_last),
      .value(unused_in_beat[0+:IN_INDEX_BITS]), .next(unused_in_beat[IN_INDEX_BITS+:IN_INDEX_BITS]));
  pleat_top_counter #(.COUNT(OUT_BEATS)) out_beat (
      .clk(clk), .rst_n(rst_n), .advance(pop), .last(out_last),
      .value(unused_out_beat[0+:OUT_INDEX_BITS]), .next(unused_out_beat[OUT_INDEX_BITS+:OUT_INDEX_BITS]));

  genvar t;
  generate
    if (FLAGS != 0) begin : flagged
      reg [CAPACITY-1:0] flags;
      wire [CAPACITY-1:0] is_free = ~(pop ? filled_after_pop : is_filled);
      assign is_filled = flags;
      always @(posedge clk) flags <= !rst_n ? 0 : ~(!push ? is_free : in_last ? is_free << IN_LAST : is_free << IN);
    end else begin : decoded
      localparam [CAPACITY-1:0] NONE = 0;
      assign is_filled = ~(~NONE << count);
    end

    for (t = 0; t <= TURNS; t = t + 1) begin : turn
      wire [RING_BITS-1:0] ring;
      if (t == 0) begin : fill
        pleat_top_extend #(.FROM(IN_GRAINS * GRAIN_BITS), .TO(RING_BITS)) beat (.value(in_data), .resized(ring));
      end else begin : rotate
        localparam BY = GRAIN_BITS << (t - 1);
        wire [RING_BITS-1:0] from = turn[t-1].ring;
        assign ring = staying[t-1] ? {from[RING_BITS-BY-1:0], from[RING_BITS-1-:BY]} : from;
      end
    end
  endgenerate

  wire [RING_BITS-1:0] landing = turn[TURNS].ring;
  wire [CAPACITY*GRAIN_BITS-1:0] lowered = out_last ? slots >> OUT_LAST * GRAIN_BITS : slots >> OUT * GRAIN_BITS;
  integer slot;
  always @(posedge clk) begin
    count <= !rst_n ? 0 : count + change;
    for (slot = 0; slot < CAPACITY; slot = slot + 1) begin
      if (pop && slot < MOVING && filled_after_pop[slot])
        slots[slot*GRAIN_BITS+:GRAIN_BITS] <= lowered[slot*GRAIN_BITS+:GRAIN_BITS];
      else if (pop || !is_filled[slot])
        slots[slot*GRAIN_BITS+:GRAIN_BITS] <= landing[slot%RING*GRAIN_BITS+:GRAIN_BITS];
    end
  end
endmodule

`default_nettype wire
