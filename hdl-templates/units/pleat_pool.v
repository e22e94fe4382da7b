// Max pooling, and the sums of average pooling. For each channel it gives the greatest or the sum over STEPS rows of
// FOLDS beats, each beat with TAPS pixels.
`default_nettype none

module pleat_pool #(
    parameter LANES = 1,  // channels in a beat
    parameter TAPS = 1,  // pixels in an input beat
    parameter FOLDS = 1,  // output beats that are accumulated side by side
    parameter STEPS = 2,  // input beats for each output beat
    parameter ROW_STEPS = 1,  // steps in a row of the image, or in a window, whose last has fewer pixels
    parameter LAST_TAPS = TAPS,  // pixels in use in that step
    parameter GREATEST = 0,  // 1: the maximum; 0: the sum
    parameter IN_BITS = 1,  // bits of an input
    parameter OUT_BITS = 2,  // bits of an output
    parameter CREDITS = 3  // results that may be under way or waiting, as in pleat_credit_queue
) (
    input wire clk,
    input wire rst_n,
    input wire [TAPS*LANES*IN_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (TAPS < 1) begin : limit TAPS_must_be_at_least_1 refused (); end
    else if (FOLDS < 1) begin : limit FOLDS_must_be_at_least_1 refused (); end
    else if (STEPS < 1) begin : limit STEPS_must_be_at_least_1 refused (); end
    else if (ROW_STEPS < 1) begin : limit ROW_STEPS_must_be_at_least_1 refused (); end
    else if (LAST_TAPS < 1 || LAST_TAPS > TAPS) begin : limit LAST_TAPS_must_be_from_1_to_TAPS refused (); end
    else if (GREATEST != 0 && GREATEST != 1) begin : limit GREATEST_must_be_0_or_1 refused (); end
    else if (IN_BITS < 1) begin : limit IN_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
  endgenerate

  localparam DELAY = 1 + $clog2(TAPS);
  localparam TREE_BITS = IN_BITS + (GREATEST != 0 ? 0 : $clog2(TAPS));
  localparam FOLD_BITS = FOLDS > 1 ? $clog2(FOLDS) : 1;
  localparam STEP_BITS = STEPS > 1 ? $clog2(STEPS) : 1;
  localparam COLUMN_BITS = ROW_STEPS > 1 ? $clog2(ROW_STEPS) : 1;
  localparam [TAPS*LANES*IN_BITS-1:0] NONE = 0;
  localparam [TAPS*LANES*IN_BITS-1:0] IN_USE = ~(~NONE << LAST_TAPS * LANES * IN_BITS);

  wire push = in_valid && in_ready;
  wire can_start, last_fold, last_step, ends_row, updates, is_first;
  wire [FOLD_BITS-1:0] fold, late_fold, unused_next_fold;
  wire [STEP_BITS-1:0] step, unused_next_step;
  wire [COLUMN_BITS-1:0] unused_column, unused_next_column;
  wire [LANES*OUT_BITS-1:0] partials, totals;
  reg [TAPS*LANES*IN_BITS-1:0] beat;
  // A zero changes neither a sum nor the greatest of unsigned codes.
  always @(posedge clk) beat <= ends_row ? in_data & IN_USE : in_data;
  assign in_ready = !last_step || can_start;

  pleat_counter #(.COUNT(FOLDS)) fold_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(fold), .next(unused_next_fold), .last(last_fold));
  pleat_counter #(.COUNT(STEPS)) step_counter (
      .clk(clk), .rst_n(rst_n), .advance(push && last_fold), .value(step), .next(unused_next_step), .last(last_step));
  pleat_counter #(.COUNT(ROW_STEPS)) column_counter (
      .clk(clk), .rst_n(rst_n), .advance(push && last_fold), .value(unused_column), .next(unused_next_column), .last(ends_row));
  pleat_delay #(.WIDTH(FOLD_BITS + 2), .CYCLES(DELAY)) flags (
      .clk(clk), .rst_n(1'b1), .now({push, step == 0, fold}), .later({updates, is_first, late_fold}));
  pleat_register_file #(.WIDTH(LANES * OUT_BITS), .DEPTH(FOLDS)) so_far (
      .clk(clk), .write(updates), .write_address(late_fold), .write_data(totals),
      .read_address(late_fold), .read_data(partials));

  genvar n, t;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      wire [TAPS*IN_BITS-1:0] terms;
      wire [TREE_BITS-1:0] reduced;
      wire [OUT_BITS-1:0] fresh;
      wire [OUT_BITS-1:0] partial = STEPS == 1 || is_first ? 0 : partials[n*OUT_BITS+:OUT_BITS];
      for (t = 0; t < TAPS; t = t + 1) begin : tap
        assign terms[t*IN_BITS+:IN_BITS] = beat[(t*LANES+n)*IN_BITS+:IN_BITS];
      end
      pleat_reduction_tree #(.COUNT(TAPS), .TERM_BITS(IN_BITS), .GREATEST(GREATEST)) tree (.clk(clk), .terms(terms), .result(reduced));
      pleat_extend #(.FROM(TREE_BITS), .TO(OUT_BITS)) to_result (.value(reduced), .resized(fresh));
      assign totals[n*OUT_BITS+:OUT_BITS] = GREATEST == 0 ? partial + fresh : STEPS > 1 && partial > fresh ? partial : fresh;
    end
  endgenerate

  pleat_credit_queue #(.WIDTH(LANES * OUT_BITS), .DELAY(DELAY), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push && last_step), .can_start(can_start), .result(totals),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
