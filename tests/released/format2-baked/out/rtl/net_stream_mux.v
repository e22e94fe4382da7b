// A stream multiplexer, which concatenates and slices channels. It takes a row from each input in turn, and hands on or
// drops each beat as the table `schedule` says.
`default_nettype none

module net_stream_mux #(
    parameter INPUTS = 2,  // input streams, the first in the low bits
    parameter WIDTH = 1,  // bits of a beat
    parameter STEPS = 2,  // beats in a row of all inputs together, and entries in the schedule
    parameter CREDITS = 2,  // results that may be under way or waiting, as in net_credit_queue
    parameter INPUT_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1,  // derived: bits of an input's number
    parameter STEP_BITS = STEPS > 1 ? $clog2(STEPS) : 1  // derived: bits of schedule_address
) (
    input wire clk,
    input wire rst_n,
    output wire busy,  // the unit works in this cycle
    output wire blocked,  // it has input, and cannot go on
    input wire [INPUTS*WIDTH-1:0] in_data,
    input wire [INPUTS-1:0] in_valid,
    output wire [INPUTS-1:0] in_ready,
    output wire [WIDTH-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [STEP_BITS-1:0] schedule_address,
    input wire [INPUT_BITS:0] schedule_data  // {keep, input}
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (INPUTS < 1) begin : limit INPUTS_must_be_at_least_1 refused (); end
    else if (WIDTH < 1) begin : limit WIDTH_must_be_at_least_1 refused (); end
    else if (STEPS < 1) begin : limit STEPS_must_be_at_least_1 refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (INPUT_BITS != (INPUTS > 1 ? $clog2(INPUTS) : 1))
      begin : limit INPUT_BITS_must_keep_its_default refused (); end
    else if (STEP_BITS != (STEPS > 1 ? $clog2(STEPS) : 1)) begin : limit STEP_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam [INPUTS-1:0] FIRST = 1;

  wire keeps = schedule_data[INPUT_BITS];
  wire [INPUT_BITS-1:0] current = schedule_data[INPUT_BITS-1:0];
  wire can_start, unused_last_step;
  wire push = |(in_valid & in_ready);
  wire [STEP_BITS-1:0] unused_step;
  wire [WIDTH-1:0] beat;
  assign in_ready = can_start || !keeps ? FIRST << current : 0;
  assign busy = push;
  assign blocked = |(in_valid & FIRST << current) && !push;

  net_counter #(.COUNT(STEPS)) step_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(unused_step), .next(schedule_address), .last(unused_last_step));
  net_mux #(.WIDTH(WIDTH), .COUNT(INPUTS)) select (.options(in_data), .index(current), .chosen(beat));
  net_credit_queue #(.WIDTH(WIDTH), .DELAY(0), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push && keeps), .can_start(can_start), .result(beat),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
