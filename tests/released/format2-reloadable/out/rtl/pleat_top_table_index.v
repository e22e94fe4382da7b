// The address generator of a requantizer's tables. It says which set of constants a beat needs: its row's first set,
// from the table `rows`, plus its fold.
`default_nettype none

module pleat_top_table_index #(
    parameter FOLDS = 1,  // beats in a row that have constants of their own
    parameter ROWS = 1,  // entries in the table `rows`
    parameter SET_BITS = 1,  // bits of the number of a set of constants
    parameter ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1  // derived: bits of rows_address
) (
    input wire clk,
    input wire rst_n,
    input wire push,
    output reg [SET_BITS-1:0] set_index,  // from the cycle after the beat
    output wire [ROW_BITS-1:0] rows_address,
    input wire [SET_BITS-1:0] rows_data
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (FOLDS < 1) begin : limit FOLDS_must_be_at_least_1 refused (); end
    else if (ROWS < 1) begin : limit ROWS_must_be_at_least_1 refused (); end
    else if (SET_BITS < 1) begin : limit SET_BITS_must_be_at_least_1 refused (); end
    else if (SET_BITS < $clog2(FOLDS)) begin : limit SET_BITS_must_count_the_FOLDS refused (); end
    else if (ROW_BITS != (ROWS > 1 ? $clog2(ROWS) : 1)) begin : limit ROW_BITS_must_keep_its_default refused (); end
  endgenerate

  wire last_fold, unused_last_row;
  wire [SET_BITS-1:0] fold, unused_next_fold;
  wire [ROW_BITS-1:0] unused_row;

  pleat_top_counter #(.COUNT(FOLDS), .BITS(SET_BITS)) fold_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(fold), .next(unused_next_fold), .last(last_fold));
  pleat_top_counter #(.COUNT(ROWS)) row_counter (
      .clk(clk), .rst_n(rst_n), .advance(push && last_fold), .value(unused_row), .next(rows_address), .last(unused_last_row));

  always @(posedge clk) if (push) set_index <= rows_data + fold;
endmodule

`default_nettype wire
