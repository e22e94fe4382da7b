// What must hold between a stream that enters a block and one that leaves it. Sizes count grains, and on each side a
// row is BEATS beats, of which the last may hold fewer. The solver picks one grain to follow, so what holds for that
// grain holds for all.
`default_nettype none

module formal_scoreboard #(
    parameter BITS = 1,  // of a grain
    parameter IN = 1, IN_LAST = IN, IN_BEATS = 1,
    parameter OUT = 1, OUT_LAST = OUT, OUT_BEATS = 1,
    parameter ROOM = 8,  // the most grains that the block can hold
    parameter LATENCY = 1  // the most cycles from the arrival of a beat's last grain to its offer
) (
    input wire clk,
    input wire rst_n,
    input wire [IN*BITS-1:0] in_data,
    input wire in_valid,
    input wire in_ready,
    input wire [OUT*BITS-1:0] out_data,
    input wire out_valid,
    input wire out_ready,
    output wire is_drained,  // the block has too little for a beat
    output wire repeats,  // it offers more than has come
    output wire reorders,  // it offers another grain in the place of the followed one
    output wire loses  // it does not offer a beat that has come, withdraws an offer, or takes more than it can hold
);
  localparam PLACES = ROOM + IN;

  // The grains in the block stand in line, with the oldest in place 0. A bit for each place is faster to prove than a count.
  reg [PLACES-1:0] held = 0, marked = 0;
  reg [IN_BEATS-1:0] in_beat = 1;
  reg [OUT_BEATS-1:0] out_beat = 1;
  reg [LATENCY:0] overdue = 0;
  reg was_refused = 0;
  reg [BITS-1:0] followed = 0;

  wire push = rst_n && in_valid && in_ready, offer = rst_n && out_valid, pop = offer && out_ready;
  wire in_last = in_beat[IN_BEATS-1], out_last = out_beat[OUT_BEATS-1];
  wire [PLACES-1:0] present = !push ? held : in_last ? ~(~held << IN_LAST) : ~(~held << IN);
  wire [PLACES-1:0] due = out_last ? ~({PLACES{1'b1}} << OUT_LAST) : ~({PLACES{1'b1}} << OUT);
  wire has_beat = out_last ? present[OUT_LAST-1] : present[OUT-1];

  wire [IN-1:0] choice = $anyseq;
  wire [PLACES-1:0] first_free = ~held & {held, 1'b1};
  reg [PLACES-1:0] place;
  reg [BITS-1:0] grain;
  reg differs;
  integer lane;
  always @* begin
    {place, grain, differs} = {marked, followed, 1'b0};
    for (lane = 0; lane < IN; lane = lane + 1)
      if (marked == 0 && choice[lane]) {place, grain} = {first_free << lane & present, in_data[lane*BITS+:BITS]};
    for (lane = 0; lane < OUT; lane = lane + 1) if (place[lane] && due[lane]) differs = out_data[lane*BITS+:BITS] != grain;
  end

  assign is_drained = !(out_last ? held[OUT_LAST-1] : held[OUT-1]);
  assign repeats = offer && !has_beat;
  assign reorders = offer && differs;
  wire [LATENCY:0] waiting = has_beat && !offer ? {overdue, 1'b1} : 0;
  assign loses = waiting[LATENCY] || was_refused && !offer || held[ROOM];

  always @(posedge clk) begin
    held <= !pop ? present : out_last ? present >> OUT_LAST : present >> OUT;
    marked <= !pop ? place : out_last ? place >> OUT_LAST : place >> OUT;
    followed <= grain;
    was_refused <= offer && !out_ready;
    overdue <= waiting;
    if (push) in_beat <= {in_beat, in_last};
    if (pop) out_beat <= {out_beat, out_last};
  end
endmodule

`default_nettype wire
