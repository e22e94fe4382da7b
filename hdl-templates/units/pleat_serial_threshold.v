// A requantizer that compares by successive approximation. It tries one threshold after another, each of which decides
// one bit of the level, so that a lane needs one memory and one comparator. pleat_threshold makes the same search in a
// pipeline.
`default_nettype none

module pleat_serial_threshold #(
    parameter LANES = 1,  // elements in a beat
    parameter IN_BITS = 2,  // bits of an input code
    parameter OUT_BITS = 1,  // bits of an output level, and rounds for each beat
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
    parameter READ_CYCLES = 1,  // cycles from an address to its threshold
    parameter CREDITS = 2,  // results that may be under way or waiting, as in pleat_credit_queue
    parameter ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1,  // derived: bits of rows_address
    parameter ADDRESS_BITS = SET_BITS + OUT_BITS  // derived: bits of a lane's share of thresholds_address
) (
    input wire clk,
    input wire rst_n,
    output wire busy,  // the unit works in this cycle
    output wire blocked,  // it has input, and cannot go on
    input wire [LANES*IN_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [ROW_BITS-1:0] rows_address,
    input wire [SET_BITS-1:0] rows_data,
    output wire [LANES*ADDRESS_BITS-1:0] thresholds_address,  // for each lane: {set, a one ahead of the bits found so far}
    input wire [LANES*(IN_BITS+2)-1:0] thresholds_data  // for each lane: {the curve falls, threshold}
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (IN_BITS < 1) begin : limit IN_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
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
    else if (READ_CYCLES < 1) begin : limit READ_CYCLES_must_be_at_least_1 refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (ROW_BITS != (ROWS > 1 ? $clog2(ROWS) : 1)) begin : limit ROW_BITS_must_keep_its_default refused (); end
    else if (ADDRESS_BITS != SET_BITS + OUT_BITS) begin : limit ADDRESS_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam ROUND_CYCLES = READ_CYCLES + 1;
  localparam PHASE_BITS = $clog2(ROUND_CYCLES);
  localparam ROUND_BITS = OUT_BITS > 1 ? $clog2(OUT_BITS) : 1;
  localparam [OUT_BITS-1:0] ROOT = 1;

  reg is_busy;
  wire can_start, compares, last_round;
  wire push = in_valid && in_ready;
  wire [2*PHASE_BITS-1:0] unused_phases;
  wire [2*ROUND_BITS-1:0] unused_rounds;
  wire [SET_BITS-1:0] next_set;
  reg [SET_BITS-1:0] set_index;
  wire [LANES*OUT_BITS-1:0] levels;
  assign in_ready = can_start && !is_busy;
  assign busy = push || is_busy;
  assign blocked = in_valid && !is_busy && !can_start;
  always @(posedge clk) is_busy <= rst_n && (push || is_busy && !(compares && last_round));

  pleat_counter #(.COUNT(ROUND_CYCLES)) phase_counter (
      .clk(clk), .rst_n(rst_n), .advance(is_busy),
      .value(unused_phases[0+:PHASE_BITS]), .next(unused_phases[PHASE_BITS+:PHASE_BITS]), .last(compares));
  pleat_counter #(.COUNT(OUT_BITS)) round_counter (
      .clk(clk), .rst_n(rst_n), .advance(compares),
      .value(unused_rounds[0+:ROUND_BITS]), .next(unused_rounds[ROUND_BITS+:ROUND_BITS]), .last(last_round));
  pleat_table_index #(
      .FOLDS(FOLDS), .ROWS(ROWS), .SET_BITS(SET_BITS),
      .LINES(LINES), .LINE_LOOP_FIRST(LINE_LOOP_FIRST), .LINE_LOOP_LAST(LINE_LOOP_LAST), .LINE_TRIPS(LINE_TRIPS),
      .COLUMNS(COLUMNS), .COLUMN_LOOP_FIRST(COLUMN_LOOP_FIRST), .COLUMN_LOOP_LAST(COLUMN_LOOP_LAST),
      .COLUMN_TRIPS(COLUMN_TRIPS)
  ) table_index (
      .clk(clk), .rst_n(rst_n), .push(push), .set_index(next_set), .rows_address(rows_address), .rows_data(rows_data));
  always @(posedge clk) if (!is_busy) set_index <= next_set;

  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      reg [IN_BITS-1:0] code;
      reg [OUT_BITS-1:0] node;
      wire falls;
      wire [IN_BITS:0] threshold;
      assign {falls, threshold} = thresholds_data[n*(IN_BITS+2)+:IN_BITS+2];
      // The leading one drops out in the last round, which leaves the level.
      wire [OUT_BITS:0] child = {node, ({1'b0, code} >= threshold) != falls};
      wire unused = &{1'b0, child[OUT_BITS]};
      always @(posedge clk) begin
        if (!is_busy) {code, node} <= {in_data[n*IN_BITS+:IN_BITS], ROOT};
        else if (compares) node <= child[OUT_BITS-1:0];
      end
      assign thresholds_address[n*ADDRESS_BITS+:ADDRESS_BITS] = {set_index, node};
      assign levels[n*OUT_BITS+:OUT_BITS] = node;
    end
  endgenerate

  pleat_credit_queue #(.WIDTH(LANES * OUT_BITS), .DELAY(OUT_BITS * ROUND_CYCLES + 1), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push), .can_start(can_start), .result(levels),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
