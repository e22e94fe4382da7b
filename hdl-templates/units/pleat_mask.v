// The constant mask of a Softmax. An element that counts gets a set bit on top, and a masked one becomes zero, which puts it
// further below its row's maximum than any other can be.
`default_nettype none

module pleat_mask #(
    parameter LANES = 1,  // elements in a beat
    parameter BITS = 1,  // bits of an element
    parameter ROW_BEATS = 1,  // beats in a row
    parameter REPEATS = 1,  // neighbouring rows that have the same mask
    parameter MASKS = 1,  // masks of rows in the table `counted`, after which it repeats
    parameter READ_CYCLES = 0,  // cycles from an address to its word
    parameter CREDITS = 2,  // results that may be under way or waiting, as in pleat_pipeline_end
    parameter WORD_BITS = MASKS * ROW_BEATS > 1 ? $clog2(MASKS * ROW_BEATS) : 1  // derived: bits of counted_address
) (
    input wire clk,
    input wire rst_n,
    input wire [LANES*BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [LANES*(BITS+1)-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [WORD_BITS-1:0] counted_address,
    input wire [LANES-1:0] counted_data
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (BITS < 1) begin : limit BITS_must_be_at_least_1 refused (); end
    else if (ROW_BEATS < 1) begin : limit ROW_BEATS_must_be_at_least_1 refused (); end
    else if (REPEATS < 1) begin : limit REPEATS_must_be_at_least_1 refused (); end
    else if (MASKS < 1) begin : limit MASKS_must_be_at_least_1 refused (); end
    else if (READ_CYCLES < 0) begin : limit READ_CYCLES_must_not_be_negative refused (); end
    else if (CREDITS < 0) begin : limit CREDITS_must_not_be_negative refused (); end
    else if (WORD_BITS != (MASKS * ROW_BEATS > 1 ? $clog2(MASKS * ROW_BEATS) : 1))
      begin : limit WORD_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam BEAT_BITS = ROW_BEATS > 1 ? $clog2(ROW_BEATS) : 1;
  localparam REPEAT_BITS = REPEATS > 1 ? $clog2(REPEATS) : 1;
  localparam MASK_BITS = MASKS > 1 ? $clog2(MASKS) : 1;
  localparam integer MASK_STRIDE = ROW_BEATS;

  wire push = in_valid && in_ready;
  wire last_beat, last_repeat, last_mask;
  wire [BEAT_BITS-1:0] unused_beat, unused_next_beat;
  wire [REPEAT_BITS-1:0] unused_repeat, unused_next_repeat;
  wire [MASK_BITS-1:0] unused_mask, unused_next_mask;
  wire [LANES*BITS-1:0] beat;
  wire [LANES*(BITS+1)-1:0] results;

  pleat_counter #(.COUNT(ROW_BEATS)) beat_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(unused_beat), .next(unused_next_beat), .last(last_beat));
  pleat_counter #(.COUNT(REPEATS)) repeat_counter (
      .clk(clk), .rst_n(rst_n), .advance(push && last_beat), .value(unused_repeat), .next(unused_next_repeat), .last(last_repeat));
  pleat_counter #(.COUNT(MASKS)) mask_counter (
      .clk(clk), .rst_n(rst_n), .advance(push && last_beat && last_repeat),
      .value(unused_mask), .next(unused_next_mask), .last(last_mask));
  pleat_strided_address #(.BITS(WORD_BITS), .OUTER_STRIDE(MASK_STRIDE[WORD_BITS-1:0])) reader (
      .clk(clk), .rst_n(rst_n), .advance(push),
      .ends_inner(last_beat), .ends_middle(last_repeat), .ends_outer(last_mask), .address(counted_address));
  pleat_delay #(.WIDTH(LANES * BITS), .CYCLES(READ_CYCLES)) until_word (.clk(clk), .rst_n(1'b1), .now(in_data), .later(beat));

  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      assign results[n*(BITS+1)+:BITS+1] = {1'b1, beat[n*BITS+:BITS]} & {(BITS + 1) {counted_data[n]}};
    end
  endgenerate

  pleat_pipeline_end #(.WIDTH(LANES * (BITS + 1)), .DELAY(READ_CYCLES), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .in_valid(in_valid), .in_ready(in_ready), .result(results),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
