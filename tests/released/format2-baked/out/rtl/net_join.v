// A join: it takes one beat from every input at once. The wiring ahead of in_data picks the channels of the result.
`default_nettype none

module net_join #(
    parameter INPUTS = 2,  // input streams
    parameter WIDTH = 1,  // bits of the result
    parameter CREDITS = 2  // results that may be under way or waiting, as in net_credit_queue
) (
    input wire clk,
    input wire rst_n,
    input wire [WIDTH-1:0] in_data,
    input wire [INPUTS-1:0] in_valid,
    output wire [INPUTS-1:0] in_ready,
    output wire [WIDTH-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (INPUTS < 1) begin : limit INPUTS_must_be_at_least_1 refused (); end
    else if (WIDTH < 1) begin : limit WIDTH_must_be_at_least_1 refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
  endgenerate

  wire can_start;
  wire push = can_start && &in_valid;
  assign in_ready = {INPUTS{INPUTS == 1 ? can_start : push}};

  net_credit_queue #(.WIDTH(WIDTH), .DELAY(0), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push), .can_start(can_start), .result(in_data),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
