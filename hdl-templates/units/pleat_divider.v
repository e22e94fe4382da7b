// A requantizer for evenly spaced thresholds: a non-restoring divider. It takes the code from the middle threshold, and
// each stage then moves the remainder towards zero by half the stride of the stage before. The remainders' signs are
// the bits of the level. Strides are rounded down, and a carry from a table makes every threshold exact.
//
// The steps of the pipeline are the read of `lines`, the OUT_BITS stages, the clamp, and last the way into the queue.
// Both tables give their words at once.
`default_nettype none

module pleat_divider #(
    parameter LANES = 1,  // elements in a beat
    parameter IN_BITS = 3,  // bits of an input code
    parameter OUT_BITS = 2,  // bits of an output level, and stages
    parameter REMAINDER_BITS = 4,  // bits of the first remainder with its sign, and of the middle threshold
    parameter STRIDE_BITS = 1,  // bits of the longest stride
    parameter [OUT_BITS-1:0] LOW = 0,  // the least level
    parameter [OUT_BITS-1:0] HIGH = 3,  // the greatest level
    parameter FOLDS = 1,  // beats in a row that have constants of their own
    parameter ROWS = 1,  // entries in the table `rows`
    parameter LINES = 1,  // lines of the table `rows`; several start a power of two apart
    parameter LINE_LOOP_FIRST = 0,  // the lines that repeat, as in pleat_loop_counter
    parameter LINE_LOOP_LAST = 0,  // the last of them
    parameter LINE_TRIPS = 1,  // how often they are gone through
    parameter COLUMNS = ROWS,  // entries that a line uses
    parameter COLUMN_LOOP_FIRST = 0,  // the entries of a line that repeat
    parameter COLUMN_LOOP_LAST = 0,  // the last of them
    parameter COLUMN_TRIPS = 1,  // how often they are gone through
    parameter SET_BITS = 1,  // bits of the number of a set of constants
    parameter LOW_SET_BITS = 0,  // bits of that number which are the lowest of an address in `carries`
    parameter [OUT_BITS+2:0] REGISTERS = 0,  // for each step, whether a register lies ahead of it
    parameter CREDITS = 2,  // results that may be under way or waiting, as in pleat_pipeline_end
    parameter ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1,  // derived: bits of rows_address
    parameter LINE_BITS = REMAINDER_BITS + STRIDE_BITS + 1,  // derived: bits of a lane's share of lines_data
    parameter ADDRESS_BITS = SET_BITS + OUT_BITS,  // derived: bits of the address of a bank of `carries`
    parameter BANKS = LANES * (OUT_BITS - 1)  // derived: banks in the table `carries`
) (
    input wire clk,
    input wire rst_n,
    input wire [LANES*IN_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [ROW_BITS-1:0] rows_address,
    input wire [SET_BITS-1:0] rows_data,
    output wire [SET_BITS-1:0] lines_address,
    input wire [LANES*LINE_BITS-1:0] lines_data,  // for each lane: {the curve falls, longest stride, middle threshold - 1}
    output wire [BANKS*ADDRESS_BITS-1:0] carries_address,  // for each lane and stage but the last: the bits so far, amid the set
    input wire [2*BANKS-1:0] carries_data  // the next stage's carry, if this one finds {a zero, a one}
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (IN_BITS < 1) begin : limit IN_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 2) begin : limit OUT_BITS_must_be_at_least_2 refused (); end
    else if (STRIDE_BITS < OUT_BITS - 1) begin : limit STRIDE_BITS_must_leave_a_bit_for_the_last_stage refused (); end
    else if (REMAINDER_BITS <= IN_BITS) begin : limit REMAINDER_BITS_must_exceed_IN_BITS refused (); end
    else if (REMAINDER_BITS < STRIDE_BITS + 3) begin : limit REMAINDER_BITS_must_exceed_STRIDE_BITS_by_3 refused (); end
    else if (LOW > HIGH) begin : limit LOW_must_not_exceed_HIGH refused (); end
    else if (FOLDS < 1) begin : limit FOLDS_must_be_at_least_1 refused (); end
    else if (ROWS < 1) begin : limit ROWS_must_be_at_least_1 refused (); end
    else if (LINES < 1) begin : limit LINES_must_be_at_least_1 refused (); end
    else if (LINE_LOOP_FIRST < 0) begin : limit LINE_LOOP_FIRST_must_not_be_negative refused (); end
    else if (LINE_LOOP_LAST >= LINES) begin : limit LINE_LOOP_LAST_must_be_one_of_the_LINES refused (); end
    else if (LINE_TRIPS < 1) begin : limit LINE_TRIPS_must_be_at_least_1 refused (); end
    else if (COLUMNS < 1 || COLUMNS * LINES > ROWS) begin : limit COLUMNS_must_fit_the_ROWS refused (); end
    else if (COLUMN_LOOP_FIRST < 0) begin : limit COLUMN_LOOP_FIRST_must_not_be_negative refused (); end
    else if (COLUMN_LOOP_LAST >= COLUMNS) begin : limit COLUMN_LOOP_LAST_must_be_one_of_the_COLUMNS refused (); end
    else if (COLUMN_TRIPS < 1) begin : limit COLUMN_TRIPS_must_be_at_least_1 refused (); end
    else if (SET_BITS < 1) begin : limit SET_BITS_must_be_at_least_1 refused (); end
    else if (SET_BITS < $clog2(FOLDS)) begin : limit SET_BITS_must_count_the_FOLDS refused (); end
    else if (LOW_SET_BITS < 0 || LOW_SET_BITS > SET_BITS) begin : limit LOW_SET_BITS_must_be_from_0_to_SET_BITS refused (); end
    else if (CREDITS < 0) begin : limit CREDITS_must_not_be_negative refused (); end
    else if (ROW_BITS != (ROWS > 1 ? $clog2(ROWS) : 1)) begin : limit ROW_BITS_must_keep_its_default refused (); end
    else if (LINE_BITS != REMAINDER_BITS + STRIDE_BITS + 1) begin : limit LINE_BITS_must_keep_its_default refused (); end
    else if (ADDRESS_BITS != SET_BITS + OUT_BITS) begin : limit ADDRESS_BITS_must_keep_its_default refused (); end
    else if (BANKS != LANES * (OUT_BITS - 1)) begin : limit BANKS_must_keep_its_default refused (); end
  endgenerate

  // The cycle in which a step starts
  function integer cycle_of(input integer step);
    integer earlier;
    begin
      cycle_of = 0;
      for (earlier = 0; earlier <= step; earlier = earlier + 1) if (REGISTERS[earlier]) cycle_of = cycle_of + 1;
    end
  endfunction

  // A stage's remainder has room for all the strides from there on, and two bits more.
  function integer remainder_bits(input integer stage_number);
    remainder_bits = stage_number == 0 ? REMAINDER_BITS : STRIDE_BITS - stage_number + (stage_number == OUT_BITS - 1 ? 3 : 4);
  endfunction

  localparam [ADDRESS_BITS-1:0] LOW_SET = (1 << LOW_SET_BITS) - 1;

  wire push = in_valid && in_ready;
  wire [LANES*OUT_BITS-1:0] levels, results;
  wire [SET_BITS-1:0] first_set;

  pleat_table_index #(
      .FOLDS(FOLDS), .ROWS(ROWS), .SET_BITS(SET_BITS),
      .LINES(LINES), .LINE_LOOP_FIRST(LINE_LOOP_FIRST), .LINE_LOOP_LAST(LINE_LOOP_LAST), .LINE_TRIPS(LINE_TRIPS),
      .COLUMNS(COLUMNS), .COLUMN_LOOP_FIRST(COLUMN_LOOP_FIRST), .COLUMN_LOOP_LAST(COLUMN_LOOP_LAST),
      .COLUMN_TRIPS(COLUMN_TRIPS)
  ) table_index (
      .clk(clk), .rst_n(rst_n), .push(push), .set_index(first_set), .rows_address(rows_address), .rows_data(rows_data));
  pleat_delay #(.WIDTH(SET_BITS), .CYCLES(cycle_of(0))) set_for_lines (
      .clk(clk), .rst_n(1'b1), .now(first_set), .later(lines_address));

  genvar n, s;
  generate
    for (s = 0; s < OUT_BITS - 1; s = s + 1) begin : timing
      wire [SET_BITS-1:0] set_index;
      pleat_delay #(.WIDTH(SET_BITS), .CYCLES(cycle_of(s + 1))) set_for_stage (
          .clk(clk), .rst_n(1'b1), .now(first_set), .later(set_index));
      wire [ADDRESS_BITS-1:0] number = {{OUT_BITS{1'b0}}, set_index};
      wire [ADDRESS_BITS-1:0] address = (number & ~LOW_SET) << s | number & LOW_SET;
    end

    for (n = 0; n < LANES; n = n + 1) begin : lane
      wire [LINE_BITS-1:0] line = lines_data[n*LINE_BITS+:LINE_BITS];

      for (s = 0; s < OUT_BITS; s = s + 1) begin : stage
        localparam BITS = remainder_bits(s);
        localparam STRIDE = s == 0 ? STRIDE_BITS : STRIDE_BITS - s + 1;
        localparam BANK = n * (OUT_BITS - 1) + s;
        localparam CYCLES = REGISTERS[s+1] ? 1 : 0;
        wire [BITS-1:0] remainder;
        wire [STRIDE-1:0] stride;
        wire [s:0] found;  // the remainders' signs so far
        wire [ADDRESS_BITS-1:0] node;  // those that the stage starts with

        if (s == 0) begin : first
          wire [IN_BITS-1:0] code;
          wire [BITS-1:0] middle;
          pleat_delay #(.WIDTH(IN_BITS), .CYCLES(cycle_of(1))) until_line (
              .clk(clk), .rst_n(1'b1), .now(in_data[n*IN_BITS+:IN_BITS]), .later(code));
          pleat_delay #(.WIDTH(STRIDE + BITS), .CYCLES(CYCLES)) after_read (
              .clk(clk), .rst_n(1'b1), .now(line[STRIDE+BITS-1:0]), .later({stride, middle}));
          assign remainder = middle - {{(BITS - IN_BITS) {1'b0}}, code};
          assign found = remainder[BITS-1];
          assign node = 0;
        end else begin : later
          localparam BITS_BEFORE = remainder_bits(s - 1);
          wire [BITS_BEFORE-2:0] rest;
          wire [s-1:0] found_before;
          wire [1:0] carries;
          pleat_delay #(.WIDTH(s + BITS_BEFORE - 1 + STRIDE + 2), .CYCLES(CYCLES)) before_stage (
              .clk(clk), .rst_n(1'b1),
              .now({stage[s-1].found, stage[s-1].remainder[BITS_BEFORE-2:0], stage[s-1].stride[(s>1?1 : 0)+:STRIDE], carries_data[2*(BANK-1)+:2]}),
              .later({found_before, rest, stride, carries}));
          wire is_negative = found_before[0];
          // A remainder that is too great for this stage stays great enough to keep its sign to the end.
          wire top = is_negative ? &rest[BITS_BEFORE-2:BITS-2] : |rest[BITS_BEFORE-2:BITS-2];
          wire [BITS-2:0] distance = {{(BITS - 1 - STRIDE) {1'b0}}, stride};
          wire [BITS-1:0] move = is_negative ? {distance, carries[0]} : {~distance, carries[1]};
          wire unused_carry;
          // The two signs always differ. Written as a difference, the choice joins the adder's LUTs.
          assign {remainder, unused_carry} = {1'b1, top, rest[BITS-3:0], 1'b0} - ~{1'b0, move};
          assign found = {found_before, remainder[BITS-1]};
          assign node = {{(ADDRESS_BITS - s) {1'b0}}, found_before};
        end

        if (s < OUT_BITS - 1) begin : ahead
          assign carries_address[BANK*ADDRESS_BITS+:ADDRESS_BITS] = timing[s].address | node << LOW_SET_BITS;
        end else begin : last
          wire unused = &{1'b0, node, remainder};
        end
      end

      wire falls;
      wire [OUT_BITS-1:0] signs;
      pleat_delay #(.CYCLES(cycle_of(OUT_BITS + 1) - cycle_of(0))) until_level (
          .clk(clk), .rst_n(1'b1), .now(line[LINE_BITS-1]), .later(falls));
      pleat_delay #(.WIDTH(OUT_BITS), .CYCLES(REGISTERS[OUT_BITS+1] ? 1 : 0)) before_clamp (
          .clk(clk), .rst_n(1'b1), .now(stage[OUT_BITS-1].found), .later(signs));
      pleat_clamp #(.SUM_BITS(OUT_BITS + 1), .OUT_BITS(OUT_BITS), .SHIFT(0)) clamp (
          .clk(clk), .sum({1'b0, falls ? ~signs : signs}), .low(LOW), .high(HIGH), .clamped(levels[n*OUT_BITS+:OUT_BITS]));
    end
  endgenerate

  pleat_delay #(.WIDTH(LANES * OUT_BITS), .CYCLES(REGISTERS[OUT_BITS+2] ? 1 : 0)) before_queue (
      .clk(clk), .rst_n(1'b1), .now(levels), .later(results));
  pleat_pipeline_end #(.WIDTH(LANES * OUT_BITS), .DELAY(cycle_of(OUT_BITS + 2)), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .in_valid(in_valid), .in_ready(in_ready), .result(results),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
