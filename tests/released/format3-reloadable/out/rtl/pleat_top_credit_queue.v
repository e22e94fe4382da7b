// Credit-based flow control at the end of a pipeline that never stalls. A result takes a credit when it starts, arrives
// DELAY cycles later, is offered from the cycle after that, and returns its credit when it leaves. The queue has a
// place for each credit, so it never overflows.
`default_nettype none

module pleat_top_credit_queue #(
    parameter WIDTH = 1,  // bits of a result
    parameter DELAY = 1,  // cycles from `start` to `result`
    parameter CREDITS = 3  // results that may be under way or waiting: DELAY + 2 allow one a cycle
) (
    input wire clk,
    input wire rst_n,
    input wire start,
    output wire can_start,
    input wire [WIDTH-1:0] result,
    output wire [WIDTH-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (WIDTH < 1) begin : limit WIDTH_must_be_at_least_1 refused (); end
    else if (DELAY < 0) begin : limit DELAY_must_not_be_negative refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
  endgenerate

  localparam SLOT_BITS = CREDITS > 1 ? $clog2(CREDITS) : 1;
  localparam COUNT_BITS = $clog2(CREDITS + 1);

  wire arrives, spent, none;
  wire leaves = out_valid && out_ready;
  wire [SLOT_BITS-1:0] tail, head;
  wire [2*SLOT_BITS+1:0] unused_slots;
  wire [2*COUNT_BITS+1:0] unused_levels;
  assign can_start = !spent;
  assign out_valid = !none;

  pleat_top_delay #(.CYCLES(DELAY)) under_way (.clk(clk), .rst_n(rst_n), .now(start), .later(arrives));
  pleat_top_occupancy #(.DEPTH(CREDITS)) credits (
      .clk(clk), .rst_n(rst_n), .put(start), .take(leaves),
      .count(unused_levels[2+:COUNT_BITS]), .empty(unused_levels[0]), .full(spent));
  pleat_top_occupancy #(.DEPTH(CREDITS)) waiting (
      .clk(clk), .rst_n(rst_n), .put(arrives), .take(leaves),
      .count(unused_levels[2+COUNT_BITS+:COUNT_BITS]), .empty(none), .full(unused_levels[1]));
  pleat_top_counter #(.COUNT(CREDITS)) writer (
      .clk(clk), .rst_n(rst_n), .advance(arrives),
      .value(tail), .next(unused_slots[2+:SLOT_BITS]), .last(unused_slots[0]));
  pleat_top_counter #(.COUNT(CREDITS)) reader (
      .clk(clk), .rst_n(rst_n), .advance(leaves),
      .value(head), .next(unused_slots[2+SLOT_BITS+:SLOT_BITS]), .last(unused_slots[1]));
  pleat_top_register_file #(.WIDTH(WIDTH), .DEPTH(CREDITS)) slots (
      .clk(clk), .write(arrives), .write_address(tail), .write_data(result), .read_address(head), .read_data(out_data));
endmodule

`default_nettype wire
