// Top-k, and with K = 1 argmax: the indices of the K greatest codes of each row, the greatest first. The lowest index
// wins a tie. A tree sorts each beat, and its best entries are merged into the best of the row so far.
//
// The steps of the pipeline are the levels of the tree, that last merge, and the way into the queue.
`default_nettype none

module pleat_topk #(
    parameter LANES = 1,  // codes in a beat
    parameter CLASSES = 2,  // codes in a row
    parameter K = 1,  // indices in the result
    parameter CODE_BITS = 1,  // bits of a code
    parameter [$clog2(LANES)+1:0] REGISTERS = 0,  // for each step, whether a register lies ahead of it
    parameter CREDITS = 2,  // results that may be under way or waiting, as in pleat_credit_queue
    parameter INDEX_BITS = CLASSES > 1 ? $clog2(CLASSES) : 1  // derived: bits of an index
) (
    input wire clk,
    input wire rst_n,
    input wire [LANES*CODE_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [K*INDEX_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (CLASSES < 1) begin : limit CLASSES_must_be_at_least_1 refused (); end
    else if (K < 1 || K > CLASSES) begin : limit K_must_be_from_1_to_CLASSES refused (); end
    else if (CODE_BITS < 1) begin : limit CODE_BITS_must_be_at_least_1 refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (INDEX_BITS != (CLASSES > 1 ? $clog2(CLASSES) : 1))
      begin : limit INDEX_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam LEVELS = $clog2(LANES);
  // A division by zero would stop elaboration before it reaches the limit.
  localparam BEATS = LANES > 0 ? (CLASSES + LANES - 1) / LANES : 1;
  localparam BEAT_BITS = BEATS > 1 ? $clog2(BEATS) : 1;
  localparam KEY_BITS = CODE_BITS + 1;  // the top bit tells an entry from an empty place
  localparam ENTRY_BITS = KEY_BITS + INDEX_BITS;
  localparam integer STRIDE = LANES;

  // The entries that a node of the tree keeps
  function integer length(input integer height, input integer position);
    begin
      length = LANES - (position << height);
      if (length > 1 << height) length = 1 << height;
      if (length > K) length = K;
    end
  endfunction

  // The cycle in which a step starts
  function integer cycle_of(input integer step);
    integer earlier;
    begin
      cycle_of = 0;
      for (earlier = 0; earlier <= step; earlier = earlier + 1) if (REGISTERS[earlier]) cycle_of = cycle_of + 1;
    end
  endfunction

  wire push = in_valid && in_ready;
  wire can_start, last_beat, merges, is_last;
  wire [BEAT_BITS-1:0] unused_beat, unused_next_beat;
  reg [INDEX_BITS-1:0] first_index;
  assign in_ready = !last_beat || can_start;

  pleat_counter #(.COUNT(BEATS)) beat_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(unused_beat), .next(unused_next_beat), .last(last_beat));
  pleat_delay #(.WIDTH(2), .CYCLES(cycle_of(LEVELS))) flags (
      .clk(clk), .rst_n(rst_n), .now({push, push && last_beat}), .later({merges, is_last}));
  always @(posedge clk) begin
    if (!rst_n || push && last_beat) first_index <= 0;
    else if (push) first_index <= first_index + STRIDE[INDEX_BITS-1:0];
  end

  localparam BEAT_ENTRIES = length(LEVELS, 0);
  reg [K*ENTRY_BITS-1:0] best;
  wire [K*ENTRY_BITS-1:0] better;
  wire [K*INDEX_BITS-1:0] indices, result;

  genvar l, n;
  generate
    for (l = 0; l <= LEVELS; l = l + 1) begin : level
      // Even a tree without lanes has a root, so that elaboration reaches the limit.
      for (n = 0; n == 0 || n << l < LANES; n = n + 1) begin : node
        localparam LENGTH = length(l, n);
        wire [LENGTH*ENTRY_BITS-1:0] sorted, list;
        pleat_delay #(.WIDTH(LENGTH * ENTRY_BITS), .CYCLES(REGISTERS[l] ? 1 : 0)) after_level (
            .clk(clk), .rst_n(1'b1), .now(sorted), .later(list));
        if (l == 0) begin : leaf
          localparam integer LANE = n;
          // A lane past the last class holds the least code, and loses the tie.
          wire is_spare = (BEATS - 1) * LANES + n >= CLASSES && last_beat;
          wire [CODE_BITS-1:0] code = is_spare ? 0 : in_data[n*CODE_BITS+:CODE_BITS];
          assign sorted = {1'b1, code, first_index + LANE[INDEX_BITS-1:0]};
        end else if ((2 * n + 1) << (l - 1) >= LANES) begin : alone
          assign sorted = level[l-1].node[2*n].list;
        end else begin : pair
          pleat_merge #(
              .EARLIER(length(l - 1, 2 * n)), .LATER(length(l - 1, 2 * n + 1)), .KEPT(LENGTH),
              .KEY_BITS(KEY_BITS), .INDEX_BITS(INDEX_BITS)
          ) merge (.earlier(level[l-1].node[2*n].list), .later(level[l-1].node[2*n+1].list), .merged(sorted));
        end
      end
    end

    for (n = 0; n < K; n = n + 1) begin : place
      assign indices[n*INDEX_BITS+:INDEX_BITS] = better[n*ENTRY_BITS+:INDEX_BITS];
    end
  endgenerate

  wire [K*ENTRY_BITS-1:0] so_far = BEATS == 1 ? 0 : best;
  pleat_merge #(.EARLIER(K), .LATER(BEAT_ENTRIES), .KEPT(K), .KEY_BITS(KEY_BITS), .INDEX_BITS(INDEX_BITS)) into_best (
      .earlier(so_far), .later(level[LEVELS].node[0].list), .merged(better));
  always @(posedge clk) begin
    if (!rst_n || is_last) best <= 0;
    else if (merges) best <= better;
  end

  pleat_delay #(.WIDTH(K * INDEX_BITS), .CYCLES(REGISTERS[LEVELS+1] ? 1 : 0)) before_queue (
      .clk(clk), .rst_n(1'b1), .now(indices), .later(result));
  pleat_credit_queue #(.WIDTH(K * INDEX_BITS), .DELAY(cycle_of(LEVELS + 1)), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push && last_beat), .can_start(can_start), .result(result),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
