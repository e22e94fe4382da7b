// A line buffer: it slides a window over an image, whose latest rows it keeps in a ring of words, LANES channels to a
// word.
//
// For each output pixel it sends each fold of the channels, and for each fold the taps, PORTS at a time. The geometry
// is in two tables, with an entry for each output row and column: which taps are inside the image, and how far three
// marks move on to the next pixel. `base` is the address of the first tap, `need` the last word that the pixel reads,
// and `keep` the first word that it or a later pixel reads.
`default_nettype none

module pleat_top_line_buffer #(
    parameter LANES = 1,  // channels in a word
    parameter CODE_BITS = 1,  // bits of a channel
    parameter [CODE_BITS-1:0] PADDING = 0,  // the code of a tap outside the image
    parameter LOADED_PADDING = 0,  // 1: that code is padding_data instead, which a host loads
    parameter GROUPS = 1,  // groups among a word's channels, which leave interleaved
    parameter FOLDS = 1,  // words in a pixel
    parameter PORTS = 1,  // taps in an output beat, each with its own copy of the ring
    parameter KERNEL_ROWS = 1,  // height of the window, in taps
    parameter KERNEL_COLUMNS = 2,  // width of the window, in taps
    parameter ROW_PITCH = 0,  // words from a tap to the one below it, modulo DEPTH
    parameter COLUMN_PITCH = 1,  // words from a tap to the one beside it, modulo DEPTH
    parameter ROWS = 1,  // height of the output
    parameter COLUMNS = 2,  // width of the output
    parameter DEPTH = 8,  // words in the ring
    parameter STYLE = 0,  // what the ring is built from, as in pleat_top_ram
    parameter MARK_BITS = 5,  // bits of a distance in words, in two's complement
    parameter ADDRESS_BITS = $clog2(DEPTH),  // derived: bits of an address in the ring
    parameter [ADDRESS_BITS-1:0] FIRST_BASE = 0,  // `base` after a reset
    parameter [MARK_BITS-1:0] FIRST_LEAD = 0,  // `lead` after a reset
    parameter [MARK_BITS-1:0] FIRST_ROOM = 0,  // `room` after a reset
    parameter CREDITS = 5,  // results that may be under way or waiting, as in pleat_top_credit_queue
    parameter ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1,  // derived: bits of rows_address
    parameter COLUMN_BITS = COLUMNS > 1 ? $clog2(COLUMNS) : 1,  // derived: bits of columns_address
    parameter MOVE_BITS = ADDRESS_BITS + 2 * MARK_BITS  // derived: bits of the three marks' moves in a table
) (
    input wire clk,
    input wire rst_n,
    input wire [LANES*CODE_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [PORTS*LANES*CODE_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire padding_address,  // of a table with one word
    input wire [CODE_BITS-1:0] padding_data,
    output wire [ROW_BITS-1:0] rows_address,
    input wire [KERNEL_ROWS+MOVE_BITS:0] rows_data,  // {keep moves along the row, inside, keep, need, base}
    output wire [COLUMN_BITS-1:0] columns_address,
    input wire [KERNEL_COLUMNS+MOVE_BITS-1:0] columns_data  // {inside, keep, need, base}
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (CODE_BITS < 1) begin : limit CODE_BITS_must_be_at_least_1 refused (); end
    else if (LOADED_PADDING != 0 && LOADED_PADDING != 1) begin : limit LOADED_PADDING_must_be_0_or_1 refused (); end
    else if (GROUPS < 1) begin : limit GROUPS_must_be_at_least_1 refused (); end
    else if (LANES % GROUPS != 0) begin : limit GROUPS_must_divide_LANES refused (); end
    else if (FOLDS < 1) begin : limit FOLDS_must_be_at_least_1 refused (); end
    else if (PORTS < 1) begin : limit PORTS_must_be_at_least_1 refused (); end
    else if (KERNEL_ROWS < 1) begin : limit KERNEL_ROWS_must_be_at_least_1 refused (); end
    else if (KERNEL_COLUMNS < 1) begin : limit KERNEL_COLUMNS_must_be_at_least_1 refused (); end
    else if (ROW_PITCH < 0) begin : limit ROW_PITCH_must_not_be_negative refused (); end
    else if (COLUMN_PITCH < 0) begin : limit COLUMN_PITCH_must_not_be_negative refused (); end
    else if (ROWS < 1) begin : limit ROWS_must_be_at_least_1 refused (); end
    else if (COLUMNS < 1) begin : limit COLUMNS_must_be_at_least_1 refused (); end
    else if (DEPTH < 2) begin : limit DEPTH_must_be_at_least_2 refused (); end
    else if (STYLE < 0 || STYLE > 2) begin : limit STYLE_must_be_from_0_to_2 refused (); end
    else if (MARK_BITS < 2) begin : limit MARK_BITS_must_be_at_least_2 refused (); end
    else if ({1'b0, FIRST_BASE} >= DEPTH[ADDRESS_BITS:0]) begin : limit FIRST_BASE_must_be_below_DEPTH refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (ADDRESS_BITS != $clog2(DEPTH)) begin : limit ADDRESS_BITS_must_keep_its_default refused (); end
    else if (ROW_BITS != (ROWS > 1 ? $clog2(ROWS) : 1)) begin : limit ROW_BITS_must_keep_its_default refused (); end
    else if (COLUMN_BITS != (COLUMNS > 1 ? $clog2(COLUMNS) : 1))
      begin : limit COLUMN_BITS_must_keep_its_default refused (); end
    else if (MOVE_BITS != ADDRESS_BITS + 2 * MARK_BITS) begin : limit MOVE_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam WORD_BITS = LANES * CODE_BITS;
  localparam TAPS = KERNEL_ROWS * KERNEL_COLUMNS;
  // A division by zero would stop elaboration before it reaches the limit.
  localparam TURNS = PORTS > 0 ? (TAPS + PORTS - 1) / PORTS : 1;
  localparam TURN_BITS = TURNS > 1 ? $clog2(TURNS) : 1;
  localparam FOLD_BITS = FOLDS > 1 ? $clog2(FOLDS) : 1;
  localparam WORD_DELAY = STYLE == 0 ? 0 : 1;  // a block takes most of a cycle
  localparam integer RING = DEPTH;
  localparam [ADDRESS_BITS-1:0] ONE_WORD = 1;
  localparam [MARK_BITS-1:0] NO_MOVE = 0;

  function [ADDRESS_BITS-1:0] wrapped(input [ADDRESS_BITS:0] position);
    reg [ADDRESS_BITS:0] past_end;
    begin
      past_end = position - RING[ADDRESS_BITS:0];
      wrapped = past_end[ADDRESS_BITS] ? position[ADDRESS_BITS-1:0] : past_end[ADDRESS_BITS-1:0];
    end
  endfunction

  // Both are two's complement: `lead` words have come beyond `need`, and one more than `room` may still come.
  reg [MARK_BITS-1:0] lead, room;
  reg [ADDRESS_BITS-1:0] base;
  wire can_start, last_turn, last_fold, last_column;
  wire push = in_valid && in_ready;
  wire reads = can_start && !lead[MARK_BITS-1];
  wire fold_done = reads && last_turn;
  wire pixel_done = fold_done && last_fold;
  assign in_ready = !room[MARK_BITS-1];

  wire [ADDRESS_BITS-1:0] tail, unused_next_tail;
  wire [TURN_BITS-1:0] turn, unused_next_turn;
  wire [FOLD_BITS-1:0] unused_fold, unused_next_fold;
  wire [COLUMN_BITS-1:0] unused_column;
  wire [ROW_BITS-1:0] unused_row;
  wire unused_last_word, unused_last_row;
  pleat_top_counter #(.COUNT(DEPTH)) writer (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(tail), .next(unused_next_tail), .last(unused_last_word));
  pleat_top_counter #(.COUNT(TURNS)) turn_counter (
      .clk(clk), .rst_n(rst_n), .advance(reads), .value(turn), .next(unused_next_turn), .last(last_turn));
  pleat_top_counter #(.COUNT(FOLDS)) fold_counter (
      .clk(clk), .rst_n(rst_n), .advance(fold_done), .value(unused_fold), .next(unused_next_fold), .last(last_fold));
  pleat_top_counter #(.COUNT(COLUMNS)) column_counter (
      .clk(clk), .rst_n(rst_n), .advance(pixel_done), .value(unused_column), .next(columns_address), .last(last_column));
  pleat_top_counter #(.COUNT(ROWS)) row_counter (
      .clk(clk), .rst_n(rst_n), .advance(pixel_done && last_column),
      .value(unused_row), .next(rows_address), .last(unused_last_row));

  wire [MARK_BITS-1:0] keep_move, need_move;
  wire [ADDRESS_BITS-1:0] base_move;
  wire keep_moves = last_column || rows_data[KERNEL_ROWS+MOVE_BITS];
  assign {keep_move, need_move, base_move} = last_column ? rows_data[MOVE_BITS-1:0] : columns_data[MOVE_BITS-1:0];

  always @(posedge clk) begin
    lead <= lead - (pixel_done ? need_move : NO_MOVE) + {NO_MOVE[MARK_BITS-1:1], push};
    room <= room + (pixel_done && keep_moves ? keep_move : NO_MOVE) - {NO_MOVE[MARK_BITS-1:1], push};
    if (fold_done) base <= wrapped({1'b0, base} + {1'b0, last_fold ? base_move : ONE_WORD});
    if (!rst_n) {lead, room, base} <= {FIRST_LEAD, FIRST_ROOM, FIRST_BASE};
  end

  wire [PORTS*WORD_BITS-1:0] taps;
  wire [CODE_BITS-1:0] padding = LOADED_PADDING != 0 ? padding_data : PADDING;
  assign padding_address = 1'b0;

  genvar p, t, c;
  generate
    for (p = 0; p < PORTS; p = p + 1) begin : port
      wire [TURNS*(ADDRESS_BITS+1)-1:0] by_turn;
      for (t = 0; t < TURNS; t = t + 1) begin : in_turn
        localparam TAP = (t * PORTS + p) % TAPS;
        localparam integer OFFSET = (TAP / KERNEL_COLUMNS * ROW_PITCH + TAP % KERNEL_COLUMNS * COLUMN_PITCH) % DEPTH;
        wire in_image = t * PORTS + p < TAPS
            && rows_data[MOVE_BITS+TAP/KERNEL_COLUMNS] && columns_data[MOVE_BITS+TAP%KERNEL_COLUMNS];
        assign by_turn[t*(ADDRESS_BITS+1)+:ADDRESS_BITS+1] = {in_image, OFFSET[ADDRESS_BITS-1:0]};
      end

      wire is_inside, was_inside;
      wire [ADDRESS_BITS-1:0] offset;
      wire [WORD_BITS-1:0] early_word, word;
      reg [ADDRESS_BITS:0] unwrapped;
      reg [ADDRESS_BITS-1:0] address;
      always @(posedge clk) begin
        unwrapped <= {1'b0, base} + {1'b0, offset};
        address <= wrapped(unwrapped);
      end
      pleat_top_mux #(.WIDTH(ADDRESS_BITS + 1), .COUNT(TURNS)) tap (
          .options(by_turn), .index(turn), .chosen({is_inside, offset}));
      pleat_top_delay #(.CYCLES(3 + WORD_DELAY)) until_word (.clk(clk), .rst_n(1'b1), .now(is_inside), .later(was_inside));
      pleat_top_ram #(.WIDTH(WORD_BITS), .DEPTH(DEPTH), .STYLE(STYLE)) ring (
          .clk(clk), .write(push), .write_address(tail), .write_data(in_data), .read_address(address), .read_data(early_word));
      pleat_top_delay #(.WIDTH(WORD_BITS), .CYCLES(WORD_DELAY)) after_ring (.clk(clk), .rst_n(1'b1), .now(early_word), .later(word));

      for (c = 0; c < LANES; c = c + 1) begin : channel
        localparam PLACE = p * LANES + c % (LANES / GROUPS) * GROUPS + c / (LANES / GROUPS);
        assign taps[PLACE*CODE_BITS+:CODE_BITS] = was_inside ? word[c*CODE_BITS+:CODE_BITS] : padding;
      end
    end
  endgenerate

  pleat_top_credit_queue #(.WIDTH(PORTS * WORD_BITS), .DELAY(3 + WORD_DELAY), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(reads), .can_start(can_start), .result(taps),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
