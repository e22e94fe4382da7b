// The flow control of a unit that weighs one or two streams by a gate, element by element. Its arithmetic is generated
// for each layer, and stands behind the ports dot_*.
`default_nettype none

module pleat_gated_sum #(
    parameter INPUTS = 2,  // streams, which move together
    parameter IN_WIDTH = 1,  // bits of a beat of all of them
    parameter OUT_WIDTH = 1,  // bits of a beat of results
    parameter DOT_CYCLES = 1,  // cycles from dot_codes to dot_sums
    parameter CREDITS = 3  // results that may be under way or waiting, as in pleat_pipeline_end
) (
    input wire clk,
    input wire rst_n,
    input wire [IN_WIDTH-1:0] in_data,
    input wire [INPUTS-1:0] in_valid,
    output wire [INPUTS-1:0] in_ready,
    output wire [OUT_WIDTH-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [IN_WIDTH-1:0] dot_codes,
    input wire [OUT_WIDTH-1:0] dot_sums
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (INPUTS < 2) begin : limit INPUTS_must_be_at_least_2 refused (); end
    else if (IN_WIDTH < 1) begin : limit IN_WIDTH_must_be_at_least_1 refused (); end
    else if (OUT_WIDTH < 1) begin : limit OUT_WIDTH_must_be_at_least_1 refused (); end
    else if (DOT_CYCLES < 0) begin : limit DOT_CYCLES_must_not_be_negative refused (); end
    else if (CREDITS < 0) begin : limit CREDITS_must_not_be_negative refused (); end
  endgenerate

  wire can_start;
  assign in_ready = {INPUTS{can_start && &in_valid}};
  assign dot_codes = in_data;

  pleat_pipeline_end #(.WIDTH(OUT_WIDTH), .DELAY(DOT_CYCLES), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .in_valid(&in_valid), .in_ready(can_start), .result(dot_sums),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
