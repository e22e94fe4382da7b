// A width converter that collects several beats into a wider one, the first in its low bits. It has registers alone.
// The last part may be cut short.
`default_nettype none

module pleat_top_upsizer #(
    parameter IN_WIDTH = 1,  // bits of an input beat, which is one part
    parameter OUT_WIDTH = 2  // bits of an output beat
) (
    input wire clk,
    input wire rst_n,
    input wire [IN_WIDTH-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [OUT_WIDTH-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (IN_WIDTH < 1) begin : limit IN_WIDTH_must_be_at_least_1 refused (); end
    else if (OUT_WIDTH <= IN_WIDTH) begin : limit OUT_WIDTH_must_exceed_IN_WIDTH refused (); end
  endgenerate

  // A division by zero would stop elaboration before it reaches the limit.
  localparam PARTS = IN_WIDTH > 0 ? (OUT_WIDTH + IN_WIDTH - 1) / IN_WIDTH : 2;

  wire can_start, last_part;
  wire push = in_valid && in_ready;
  wire [$clog2(PARTS)-1:0] unused_part, unused_next_part;
  reg [(PARTS-1)*IN_WIDTH-1:0] earlier;
  wire [PARTS*IN_WIDTH-1:0] parts = {in_data, earlier};
  assign in_ready = !last_part || can_start;
  always @(posedge clk) if (push) earlier <= parts[PARTS*IN_WIDTH-1:IN_WIDTH];

  pleat_top_counter #(.COUNT(PARTS)) part_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(unused_part), .next(unused_next_part), .last(last_part));
  pleat_top_credit_queue #(.WIDTH(OUT_WIDTH), .DELAY(0), .CREDITS(1)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push && last_part), .can_start(can_start), .result(parts[OUT_WIDTH-1:0]),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
