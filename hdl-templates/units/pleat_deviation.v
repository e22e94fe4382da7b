// How far each element is from a number of its row, such as the maximum or the mean, which the second input gives. Without
// that input, it is the distance from a constant. The adders behind the ports dot_* are generated for each layer.
`default_nettype none

module pleat_deviation #(
    parameter LANES = 1,  // elements in a beat
    parameter ROW_BEATS = 1,  // beats in a row
    parameter IN_BITS = 1,  // bits of an element
    parameter SCALAR_BITS = 1,  // bits of a row's number
    parameter OUT_BITS = 1,  // bits of a result
    parameter INPUTS = 2,  // 2: with a number for each row; 1: without
    parameter DOT_CYCLES = 0,  // cycles from dot_elements and dot_scalars to dot_sums
    parameter CREDITS = 3  // results that may be under way or waiting, as in pleat_credit_queue
) (
    input wire clk,
    input wire rst_n,
    input wire [(INPUTS-1)*SCALAR_BITS+LANES*IN_BITS-1:0] in_data,
    input wire [INPUTS-1:0] in_valid,
    output wire [INPUTS-1:0] in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [LANES*IN_BITS-1:0] dot_elements,
    output wire [LANES*SCALAR_BITS-1:0] dot_scalars,
    input wire [LANES*OUT_BITS-1:0] dot_sums
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (ROW_BEATS < 1) begin : limit ROW_BEATS_must_be_at_least_1 refused (); end
    else if (IN_BITS < 1) begin : limit IN_BITS_must_be_at_least_1 refused (); end
    else if (SCALAR_BITS < 1) begin : limit SCALAR_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
    else if (INPUTS != 1 && INPUTS != 2) begin : limit INPUTS_must_be_1_or_2 refused (); end
    else if (DOT_CYCLES < 0) begin : limit DOT_CYCLES_must_not_be_negative refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
  endgenerate

  wire has_scalar, can_start;
  wire push = in_valid[0] && in_ready[0];
  wire [SCALAR_BITS-1:0] scalar;
  assign in_ready[0] = has_scalar && can_start;
  assign dot_elements = in_data[0+:LANES*IN_BITS];
  assign dot_scalars = {LANES{scalar}};

  generate
    if (INPUTS == 2) begin : by_row
      pleat_row_scalar #(.WIDTH(SCALAR_BITS), .ROW_BEATS(ROW_BEATS)) of_row (
          .clk(clk), .rst_n(rst_n), .in_data(in_data[LANES*IN_BITS+:SCALAR_BITS]), .in_valid(in_valid[1]), .in_ready(in_ready[1]),
          .scalar(scalar), .has_scalar(has_scalar), .takes_beat(in_valid[0] && has_scalar && can_start));
    end else begin : constant
      assign scalar = 0;
      assign has_scalar = 1'b1;
    end
  endgenerate

  pleat_credit_queue #(.WIDTH(LANES * OUT_BITS), .DELAY(DOT_CYCLES), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push), .can_start(can_start), .result(dot_sums),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
