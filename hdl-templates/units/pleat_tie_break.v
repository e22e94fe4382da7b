// Ends a requantizer whose ties go away from zero, as TFLite's do. An input is a level with some bits of fraction behind
// it, which the unit drops. From the level ZERO up, it first raises the level by one if the leading bits of the fraction
// are all set. The table `masks` says for each channel which bits those are; a channel with none has no ties.
//
// The steps of the pipeline are the read of the masks, the search for a tie, the increment, and the way into the queue.
`default_nettype none

module pleat_tie_break #(
    parameter LANES = 1,  // elements in a beat
    parameter IN_BITS = 2,  // bits of a level with its fraction
    parameter OUT_BITS = 1,  // bits of a level
    parameter [OUT_BITS-1:0] ZERO = 0,  // the level that stands for zero
    parameter FOLDS = 1,  // beats in a row that have masks of their own
    parameter ROWS = 1,  // entries in the table `rows`
    parameter LINES = 1,  // lines of the table `rows`; several start a power of two apart
    parameter LINE_LOOP_FIRST = 0,  // the lines that repeat, as in pleat_loop_counter
    parameter LINE_LOOP_LAST = 0,  // the last of them
    parameter LINE_TRIPS = 1,  // how often they are gone through
    parameter COLUMNS = ROWS,  // entries that a line uses
    parameter COLUMN_LOOP_FIRST = 0,  // the entries of a line that repeat
    parameter COLUMN_LOOP_LAST = 0,  // the last of them
    parameter COLUMN_TRIPS = 1,  // how often they are gone through
    parameter SET_BITS = 1,  // bits of the number of a set of masks
    parameter [3:0] REGISTERS = 0,  // for each step, whether a register lies ahead of it
    parameter CREDITS = 0,  // results that may be under way or waiting, as in pleat_pipeline_end
    parameter CHAINED = 0,  // as in pleat_credit_queue
    parameter ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1  // derived: bits of rows_address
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
    output wire [SET_BITS-1:0] masks_address,
    input wire [LANES*(IN_BITS-OUT_BITS)-1:0] masks_data  // in the cycle of its address
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
    else if (IN_BITS <= OUT_BITS) begin : limit IN_BITS_must_exceed_OUT_BITS refused (); end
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
    else if (CREDITS < 0) begin : limit CREDITS_must_not_be_negative refused (); end
    else if (CHAINED != 0 && CHAINED != 1) begin : limit CHAINED_must_be_0_or_1 refused (); end
    else if (ROW_BITS != (ROWS > 1 ? $clog2(ROWS) : 1)) begin : limit ROW_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam FRACTION_BITS = IN_BITS - OUT_BITS;
  localparam SET_CYCLES = REGISTERS[0] ? 1 : 0, MASK_CYCLES = REGISTERS[1] ? 1 : 0;
  localparam TIE_CYCLES = REGISTERS[2] ? 1 : 0, LEVEL_CYCLES = REGISTERS[3] ? 1 : 0;
  localparam [OUT_BITS-1:0] NONE = 0, ONE = 1;

  wire [SET_BITS-1:0] next_set;
  wire [LANES*OUT_BITS-1:0] results;

  pleat_table_index #(
      .FOLDS(FOLDS), .ROWS(ROWS), .SET_BITS(SET_BITS),
      .LINES(LINES), .LINE_LOOP_FIRST(LINE_LOOP_FIRST), .LINE_LOOP_LAST(LINE_LOOP_LAST), .LINE_TRIPS(LINE_TRIPS),
      .COLUMNS(COLUMNS), .COLUMN_LOOP_FIRST(COLUMN_LOOP_FIRST), .COLUMN_LOOP_LAST(COLUMN_LOOP_LAST),
      .COLUMN_TRIPS(COLUMN_TRIPS)
  ) table_index (
      .clk(clk), .rst_n(rst_n), .push(in_valid && in_ready), .set_index(next_set), .rows_address(rows_address),
      .rows_data(rows_data));
  pleat_delay #(.WIDTH(SET_BITS), .CYCLES(SET_CYCLES)) until_masks (
      .clk(clk), .rst_n(1'b1), .now(next_set), .later(masks_address));

  // As gates, a comparison with a constant joins the LUTs around it, where an operator would make a carry chain.
  function reaches_zero(input [OUT_BITS-1:0] level);
    integer place;
    begin
      reaches_zero = 1'b1;
      for (place = 0; place < OUT_BITS; place = place + 1) if (level[place] != ZERO[place]) reaches_zero = level[place];
    end
  endfunction

  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      wire [OUT_BITS-1:0] floor, held_floor;
      wire [FRACTION_BITS-1:0] fraction, mask;
      wire is_raised;
      pleat_delay #(.WIDTH(IN_BITS), .CYCLES(SET_CYCLES + MASK_CYCLES)) until_mask (
          .clk(clk), .rst_n(1'b1), .now(in_data[n*IN_BITS+:IN_BITS]), .later({floor, fraction}));
      pleat_delay #(.WIDTH(FRACTION_BITS), .CYCLES(MASK_CYCLES)) until_tie (
          .clk(clk), .rst_n(1'b1), .now(masks_data[n*FRACTION_BITS+:FRACTION_BITS]), .later(mask));
      wire is_tie = mask[FRACTION_BITS-1] && &(fraction | ~mask);
      pleat_delay #(.WIDTH(OUT_BITS + 1), .CYCLES(TIE_CYCLES)) until_increment (
          .clk(clk), .rst_n(1'b1), .now({floor, is_tie && reaches_zero(floor)}), .later({held_floor, is_raised}));
      pleat_delay #(.WIDTH(OUT_BITS), .CYCLES(LEVEL_CYCLES)) before_queue (
          .clk(clk), .rst_n(1'b1), .now(held_floor + (is_raised ? ONE : NONE)), .later(results[n*OUT_BITS+:OUT_BITS]));
    end
  endgenerate

  pleat_pipeline_end #(
      .WIDTH(LANES * OUT_BITS), .DELAY(SET_CYCLES + MASK_CYCLES + TIE_CYCLES + LEVEL_CYCLES), .CREDITS(CREDITS),
      .CHAINED(CHAINED)
  ) result_queue (
      .clk(clk), .rst_n(rst_n), .in_valid(in_valid), .in_ready(in_ready), .result(results),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
