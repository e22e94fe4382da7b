// The product of two streams, PE outputs by SIMD terms a cycle. It keeps a matrix of the right operand, and multiplies
// VECTORS vectors of the left one by it, which belong to the HEADS in turn.
//
// Under a causal mask, a vector needs only its first outputs, or has only zeros behind its first terms. The table
// `reaches` then says for each vector how far to go. A fold of outputs that is left out takes one cycle, and gives zeros.
//
// The unit steers and accumulates. The multipliers and compressor trees behind the ports dot_* are generated for each layer.
`default_nettype none

module pleat_matmul #(
    parameter PE = 1,  // outputs that are computed at once
    parameter SIMD = 1,  // terms that each of them takes in a cycle
    parameter TERMS = 1,  // length of a vector
    parameter OUTPUTS = 1,  // outputs for each vector
    parameter HEADS = 1,  // heads, each with its own columns of the right operand
    parameter VECTORS = 1,  // vectors for each matrix, of all heads together
    parameter BY_OUTPUT = 1,  // 1: the right operand comes with a row for each output; 0: for each term
    parameter LEFT_BITS = 1,  // bits of a left code
    parameter RIGHT_BITS = 1,  // bits of a right code
    parameter CODE_BITS = 1,  // bits of a left number in dot_codes
    parameter WEIGHT_BITS = 1,  // bits of a right number in dot_weights
    parameter SUM_BITS = 1,  // bits of an output
    parameter [CODE_BITS-1:0] LEFT_OFFSET = 0,  // what is added to a left code to make its number
    parameter [CODE_BITS-1:0] LEFT_ZERO = 0,  // the left number that stands for zero
    parameter [WEIGHT_BITS-1:0] RIGHT_OFFSET = 0,  // what is added to a right code to make its number
    parameter [SUM_BITS-1:0] BIAS = 0,  // what each sum starts from
    parameter SKIPS = 0,  // what the table `reaches` leaves out: 0 nothing, 1 outputs, 2 terms
    parameter REACHES = 1,  // words of that table, after which it repeats
    parameter VECTOR_STYLE = 0,  // what the vectors' buffer is built from, as STYLE in pleat_ram
    parameter MATRIX_STYLE = 0,  // the same of the matrices' buffer
    parameter OPERAND_CYCLES = 0,  // cycles from those buffers' words to dot_codes and dot_weights
    parameter DOT_CYCLES = 0,  // cycles from there to dot_sums
    parameter CREDITS = 3,  // results that may be under way or waiting, as in pleat_credit_queue
    parameter CHAINED = 0,  // 1: they wait in a chain of registers, likewise
    parameter STEPS = (TERMS + SIMD - 1) / SIMD,  // derived: beats of a vector
    parameter FOLDS = (OUTPUTS + PE - 1) / PE,  // derived: output beats for each vector
    parameter RIGHT_WIDTH = (BY_OUTPUT != 0 ? SIMD : PE) * RIGHT_BITS,  // derived: bits of a right beat
    parameter COUNT_BITS = $clog2((SKIPS == 1 ? FOLDS : STEPS) + 1),  // derived: bits of a number of folds or steps
    parameter REACH_BITS = SKIPS == 1 ? 2 * COUNT_BITS + PE : COUNT_BITS,  // derived: bits of reaches_data
    parameter ENTRY_BITS = REACHES > 1 ? $clog2(REACHES) : 1  // derived: bits of reaches_address
) (
    input wire clk,
    input wire rst_n,
    output wire busy,  // the unit works in this cycle
    output wire blocked,  // it has input, and cannot go on
    input wire [RIGHT_WIDTH+SIMD*LEFT_BITS-1:0] in_data,
    input wire [1:0] in_valid,
    output wire [1:0] in_ready,
    output wire [PE*SUM_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [ENTRY_BITS-1:0] reaches_address,
    input wire [REACH_BITS-1:0] reaches_data,  // at once: {wanted lanes, their fold, last fold to work on}, or the last step
    output wire [SIMD*CODE_BITS-1:0] dot_codes,
    output wire [PE*SIMD*WEIGHT_BITS-1:0] dot_weights,
    input wire [PE*SUM_BITS-1:0] dot_sums
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (PE < 1) begin : limit PE_must_be_at_least_1 refused (); end
    else if (SIMD < 1) begin : limit SIMD_must_be_at_least_1 refused (); end
    else if (TERMS < 1) begin : limit TERMS_must_be_at_least_1 refused (); end
    else if (OUTPUTS < 1) begin : limit OUTPUTS_must_be_at_least_1 refused (); end
    else if (HEADS < 1) begin : limit HEADS_must_be_at_least_1 refused (); end
    else if (VECTORS < HEADS) begin : limit VECTORS_must_be_at_least_HEADS refused (); end
    else if (BY_OUTPUT != 0 && BY_OUTPUT != 1) begin : limit BY_OUTPUT_must_be_0_or_1 refused (); end
    else if (LEFT_BITS < 1) begin : limit LEFT_BITS_must_be_at_least_1 refused (); end
    else if (RIGHT_BITS < 1) begin : limit RIGHT_BITS_must_be_at_least_1 refused (); end
    else if (CODE_BITS < 1) begin : limit CODE_BITS_must_be_at_least_1 refused (); end
    else if (WEIGHT_BITS < 1) begin : limit WEIGHT_BITS_must_be_at_least_1 refused (); end
    else if (SUM_BITS < 1) begin : limit SUM_BITS_must_be_at_least_1 refused (); end
    else if (SKIPS < 0 || SKIPS > 2) begin : limit SKIPS_must_be_from_0_to_2 refused (); end
    else if (REACHES < 1) begin : limit REACHES_must_be_at_least_1 refused (); end
    else if (VECTOR_STYLE < 0 || VECTOR_STYLE > 2) begin : limit VECTOR_STYLE_must_be_from_0_to_2 refused (); end
    else if (MATRIX_STYLE < 0 || MATRIX_STYLE > 2) begin : limit MATRIX_STYLE_must_be_from_0_to_2 refused (); end
    else if (OPERAND_CYCLES < 0) begin : limit OPERAND_CYCLES_must_not_be_negative refused (); end
    else if (DOT_CYCLES < 0) begin : limit DOT_CYCLES_must_not_be_negative refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (CHAINED != 0 && CHAINED != 1) begin : limit CHAINED_must_be_0_or_1 refused (); end
    else if (STEPS != ((TERMS + SIMD - 1) / SIMD)) begin : limit STEPS_must_keep_its_default refused (); end
    else if (FOLDS != ((OUTPUTS + PE - 1) / PE)) begin : limit FOLDS_must_keep_its_default refused (); end
    else if (RIGHT_WIDTH != ((BY_OUTPUT != 0 ? SIMD : PE) * RIGHT_BITS))
      begin : limit RIGHT_WIDTH_must_keep_its_default refused (); end
    else if (COUNT_BITS != ($clog2((SKIPS == 1 ? FOLDS : STEPS) + 1)))
      begin : limit COUNT_BITS_must_keep_its_default refused (); end
    else if (REACH_BITS != (SKIPS == 1 ? 2 * COUNT_BITS + PE : COUNT_BITS))
      begin : limit REACH_BITS_must_keep_its_default refused (); end
    else if (ENTRY_BITS != (REACHES > 1 ? $clog2(REACHES) : 1))
      begin : limit ENTRY_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam STEP_BITS = STEPS > 1 ? $clog2(STEPS) : 1;
  localparam FOLD_BITS = FOLDS > 1 ? $clog2(FOLDS) : 1;
  localparam HEAD_BITS = HEADS > 1 ? $clog2(HEADS) : 1;
  localparam VECTOR_BITS = VECTORS > 1 ? $clog2(VECTORS) : 1;
  localparam ADDRESS_BITS = $clog2(2 * STEPS);
  localparam TILES = STEPS * FOLDS * HEADS;
  localparam TILE_BITS = TILES > 1 ? $clog2(TILES) : 1;
  localparam integer CHUNKS = BY_OUTPUT != 0 ? STEPS : FOLDS;
  localparam integer STEP_STRIDE = BY_OUTPUT != 0 ? 1 : HEADS * CHUNKS;
  localparam integer FOLD_STRIDE = BY_OUTPUT != 0 ? HEADS * CHUNKS : 1;
  localparam LAST_SIMD = (TERMS - 1) % SIMD + 1;
  localparam LAST_PE = (OUTPUTS - 1) % PE + 1;
  localparam DELAY = 1 + OPERAND_CYCLES + DOT_CYCLES;

  // Sequencing
  wire has_vector, has_matrix, can_start, final_step, last_step, last_fold, last_head, last_vector;
  wire has_operands = has_vector && has_matrix;
  wire steps = has_operands && (!last_step || can_start);
  wire starts = steps && last_step;
  wire vector_done = starts && last_fold;
  wire [STEP_BITS-1:0] step, unused_next_step;
  wire [FOLD_BITS-1:0] fold, unused_next_fold;
  wire [HEAD_BITS-1:0] unused_head, unused_next_head;
  wire [VECTOR_BITS-1:0] unused_vector, unused_next_vector;
  assign busy = steps;
  assign blocked = has_operands && !steps;

  pleat_counter #(.COUNT(STEPS)) step_counter (
      .clk(clk), .rst_n(rst_n && !(SKIPS != 0 && starts)), .advance(steps),
      .value(step), .next(unused_next_step), .last(final_step));
  pleat_counter #(.COUNT(FOLDS)) fold_counter (
      .clk(clk), .rst_n(rst_n), .advance(starts), .value(fold), .next(unused_next_fold), .last(last_fold));
  pleat_counter #(.COUNT(HEADS)) head_counter (
      .clk(clk), .rst_n(rst_n), .advance(vector_done), .value(unused_head), .next(unused_next_head), .last(last_head));
  pleat_counter #(.COUNT(VECTORS)) vector_counter (
      .clk(clk), .rst_n(rst_n), .advance(vector_done), .value(unused_vector), .next(unused_next_vector), .last(last_vector));

  // The left operand
  wire push = in_valid[0] && in_ready[0];
  wire fills, write_page, read_page, unused_last_beat;
  wire [STEP_BITS-1:0] beat, unused_next_beat;
  wire [STEP_BITS:0] write_address = {beat, write_page}, read_address = {step, read_page};
  wire [SIMD*CODE_BITS-1:0] numbers, codes;
  wire unused = &{1'b0, write_address, read_address};

  pleat_double_buffer #(.PAGE_BEATS(STEPS)) pages (
      .clk(clk), .rst_n(rst_n), .write(push), .can_write(in_ready[0]), .write_page(write_page), .fills(fills),
      .frees(vector_done), .can_read(has_vector), .read_page(read_page));
  pleat_counter #(.COUNT(STEPS)) beat_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(beat), .next(unused_next_beat), .last(unused_last_beat));
  pleat_operand_beat #(
      .LANES(SIMD), .LAST_LANES(LAST_SIMD), .IN_BITS(LEFT_BITS), .OUT_BITS(CODE_BITS), .OFFSET(LEFT_OFFSET), .IDLE(LEFT_ZERO)
  ) to_numbers (.codes(in_data[0+:SIMD*LEFT_BITS]), .ends_row(fills), .numbers(numbers));
  pleat_ram #(.WIDTH(SIMD * CODE_BITS), .DEPTH(2 * STEPS), .STYLE(VECTOR_STYLE)) vectors (
      .clk(clk), .write(push), .write_address(write_address[ADDRESS_BITS-1:0]), .write_data(numbers),
      .read_address(read_address[ADDRESS_BITS-1:0]), .read_data(codes));

  // The right operand
  wire [TILE_BITS-1:0] tile_address;
  wire [PE*SIMD*WEIGHT_BITS-1:0] tile, weights;

  pleat_strided_address #(
      .BITS(TILE_BITS), .INNER_STRIDE(STEP_STRIDE[TILE_BITS-1:0]), .MIDDLE_STRIDE(FOLD_STRIDE[TILE_BITS-1:0]),
      .OUTER_STRIDE(CHUNKS[TILE_BITS-1:0])
  ) reader (
      .clk(clk), .rst_n(rst_n), .advance(steps),
      .ends_inner(last_step), .ends_middle(last_fold), .ends_outer(last_head), .address(tile_address));
  pleat_matrix_buffer #(
      .ROWS(BY_OUTPUT != 0 ? OUTPUTS : TERMS), .HEADS(HEADS), .CHUNKS(CHUNKS), .BANKS(BY_OUTPUT != 0 ? PE : SIMD),
      .LANES(BY_OUTPUT != 0 ? SIMD : PE), .LAST_LANES(BY_OUTPUT != 0 ? LAST_SIMD : LAST_PE),
      .IN_BITS(RIGHT_BITS), .OUT_BITS(WEIGHT_BITS), .OFFSET(RIGHT_OFFSET), .STYLE(MATRIX_STYLE)
  ) matrices (
      .clk(clk), .rst_n(rst_n), .in_data(in_data[SIMD*LEFT_BITS+:RIGHT_WIDTH]), .in_valid(in_valid[1]), .in_ready(in_ready[1]),
      .has_matrix(has_matrix), .frees(vector_done && last_vector), .tile_address(tile_address), .tile(tile));
  pleat_delay #(.WIDTH(SIMD * CODE_BITS + PE * SIMD * WEIGHT_BITS), .CYCLES(OPERAND_CYCLES)) operands (
      .clk(clk), .rst_n(1'b1), .now({codes, weights}), .later({dot_codes, dot_weights}));

  // How far a vector reaches. Its word of the table waits beside its page.
  wire [PE-1:0] wanted;
  wire unused_last_entry;
  wire [ENTRY_BITS-1:0] unused_next_entry;
  reg [REACH_BITS-1:0] first_reach, second_reach;
  wire [REACH_BITS-1:0] reach = read_page ? second_reach : first_reach;

  pleat_counter #(.COUNT(REACHES)) entry_counter (
      .clk(clk), .rst_n(rst_n), .advance(push && fills),
      .value(reaches_address), .next(unused_next_entry), .last(unused_last_entry));
  always @(posedge clk) begin
    if (push && !write_page) first_reach <= reaches_data;
    if (push && write_page) second_reach <= reaches_data;
  end

  generate
    if (SKIPS == 1) begin : skipping_outputs
      wire [COUNT_BITS-1:0] own_fold;
      wire [COUNT_BITS-1:0] edge_fold = reach[COUNT_BITS+:COUNT_BITS];
      pleat_extend #(.FROM(FOLD_BITS), .TO(COUNT_BITS)) to_count (.value(fold), .resized(own_fold));
      assign last_step = final_step || own_fold > reach[0+:COUNT_BITS];
      pleat_delay #(.WIDTH(PE), .CYCLES(DELAY)) with_sums (
          .clk(clk), .rst_n(1'b1),
          .now({PE{own_fold < edge_fold}} | {PE{own_fold == edge_fold}} & reach[2*COUNT_BITS+:PE]), .later(wanted));
    end else begin : all_outputs
      wire unused_here = &{1'b0, fold, reach};
      assign last_step = SKIPS == 2 ? step == reach[STEP_BITS-1:0] : final_step;
      assign wanted = {PE{1'b1}};
    end
  endgenerate

  // The sums
  wire adds, is_last;
  wire [PE*SUM_BITS-1:0] results;
  pleat_delay #(.WIDTH(2), .CYCLES(DELAY)) flags (.clk(clk), .rst_n(rst_n), .now({steps, starts}), .later({adds, is_last}));

  genvar p, s;
  generate
    for (p = 0; p < PE; p = p + 1) begin : element
      reg [SUM_BITS-1:0] partial;
      wire [SUM_BITS-1:0] total = (STEPS > 1 ? partial : BIAS) + dot_sums[p*SUM_BITS+:SUM_BITS];
      assign results[p*SUM_BITS+:SUM_BITS] = total & {SUM_BITS{wanted[p]}};
      always @(posedge clk) if (!rst_n || is_last) partial <= BIAS; else if (adds) partial <= total;
      for (s = 0; s < SIMD; s = s + 1) begin : lane
        localparam PLACE = BY_OUTPUT != 0 ? p * SIMD + s : s * PE + p;
        assign weights[(p*SIMD+s)*WEIGHT_BITS+:WEIGHT_BITS] = tile[PLACE*WEIGHT_BITS+:WEIGHT_BITS];
      end
    end
  endgenerate

  pleat_credit_queue #(.WIDTH(PE * SUM_BITS), .DELAY(DELAY), .CREDITS(CREDITS), .CHAINED(CHAINED)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(starts), .can_start(can_start), .result(results),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
