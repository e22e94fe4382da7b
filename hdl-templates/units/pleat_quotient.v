// Divides each element by a number of its row, which the second input gives, by non-restoring division. The dividend is the
// element times 2^SHIFT, and is no greater than the divisor. The result is the first OUT_BITS bits of the fraction. A signed
// quotient is raised by one, so its first bit is the inverse of its sign.
`default_nettype none

module pleat_quotient #(
    parameter LANES = 1,  // elements in a beat
    parameter ROW_BEATS = 1,  // beats in a row
    parameter IN_BITS = 1,  // bits of an element
    parameter SIGNED = 0,  // 1: the elements are in two's complement
    parameter SHIFT = 0,  // zeros that the dividend has below the element
    parameter DIVISOR_BITS = 1,  // bits of a row's number
    parameter OUT_BITS = 1,  // bits of a result
    parameter STAGES = 1,  // copies of the step, as in pleat_recurrence
    parameter ROUNDS = 4,  // steps that each of them makes, likewise
    parameter CREDITS = 3,  // results that may be under way or waiting, as in pleat_credit_queue
    parameter CHAINED = 0  // 1: they wait in a chain of registers, likewise
) (
    input wire clk,
    input wire rst_n,
    output wire busy,  // the unit works in this cycle
    output wire blocked,  // it has input, and cannot go on
    input wire [DIVISOR_BITS+LANES*IN_BITS-1:0] in_data,
    input wire [1:0] in_valid,
    output wire [1:0] in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (ROW_BEATS < 1) begin : limit ROW_BEATS_must_be_at_least_1 refused (); end
    else if (IN_BITS < 1) begin : limit IN_BITS_must_be_at_least_1 refused (); end
    else if (SIGNED != 0 && SIGNED != 1) begin : limit SIGNED_must_be_0_or_1 refused (); end
    else if (SHIFT < 0) begin : limit SHIFT_must_not_be_negative refused (); end
    else if (DIVISOR_BITS < 1) begin : limit DIVISOR_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
    else if (STAGES < 1) begin : limit STAGES_must_be_at_least_1 refused (); end
    else if (STAGES * ROUNDS + SIGNED < OUT_BITS) begin : limit ROUNDS_must_reach_every_bit refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (CHAINED != 0 && CHAINED != 1) begin : limit CHAINED_must_be_0_or_1 refused (); end
  endgenerate

  localparam QUOTIENT_BITS = STAGES * ROUNDS + SIGNED;
  localparam REMAINDER_BITS = DIVISOR_BITS + 1;
  localparam STATE_BITS = REMAINDER_BITS + QUOTIENT_BITS;
  localparam [QUOTIENT_BITS-1:0] NONE = 0, ONE = 1;

  wire has_divisor, can_take;
  wire [DIVISOR_BITS-1:0] divisor;
  wire [LANES*STATE_BITS-1:0] in_state;
  wire [STAGES*LANES*STATE_BITS-1:0] states, stepped;
  wire [STAGES*DIVISOR_BITS-1:0] operands;
  wire [LANES*OUT_BITS-1:0] result;
  wire is_offered = in_valid[0] && has_divisor;
  assign in_ready[0] = has_divisor && can_take;

  pleat_row_scalar #(.WIDTH(DIVISOR_BITS), .ROW_BEATS(ROW_BEATS)) of_row (
      .clk(clk), .rst_n(rst_n), .in_data(in_data[LANES*IN_BITS+:DIVISOR_BITS]), .in_valid(in_valid[1]), .in_ready(in_ready[1]),
      .scalar(divisor), .has_scalar(has_divisor), .takes_beat(is_offered && can_take));
  pleat_recurrence #(
      .STATE_BITS(LANES * STATE_BITS), .OPERAND_BITS(DIVISOR_BITS), .OUT_BITS(LANES * OUT_BITS),
      .STAGES(STAGES), .ROUNDS(ROUNDS), .CREDITS(CREDITS), .CHAINED(CHAINED)
  ) steps (
      .clk(clk), .rst_n(rst_n), .busy(busy), .blocked(blocked),
      .in_state(in_state), .in_operand(divisor), .in_valid(is_offered), .in_ready(can_take),
      .states(states), .operands(operands), .stepped(stepped), .result(result),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));

  genvar n, s;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      localparam LAST = (STAGES - 1) * LANES + n;
      wire [IN_BITS-1:0] element = in_data[n*IN_BITS+:IN_BITS];
      wire is_negative = SIGNED != 0 && element[IN_BITS-1];
      wire [REMAINDER_BITS+IN_BITS-1:0] dividend = {{REMAINDER_BITS{is_negative}}, element} << SHIFT;
      wire unused = &{1'b0, dividend};
      assign in_state[n*STATE_BITS+:STATE_BITS] = {dividend[REMAINDER_BITS-1:0], SIGNED != 0 && !is_negative ? ONE : NONE};

      for (s = 0; s < STAGES; s = s + 1) begin : stage
        localparam PLACE = s * LANES + n;
        wire [REMAINDER_BITS-1:0] remainder = states[PLACE*STATE_BITS+QUOTIENT_BITS+:REMAINDER_BITS];
        wire [QUOTIENT_BITS-1:0] so_far = states[PLACE*STATE_BITS+:QUOTIENT_BITS];
        wire subtracts = !remainder[DIVISOR_BITS];
        wire [REMAINDER_BITS-1:0] term = {1'b0, operands[s*DIVISOR_BITS+:DIVISOR_BITS]} ^ {REMAINDER_BITS{subtracts}};
        // The doubled remainder's free bit takes the one that completes a negation.
        wire [REMAINDER_BITS-1:0] next = {remainder[DIVISOR_BITS-1:0], subtracts} + term;
        assign stepped[PLACE*STATE_BITS+:STATE_BITS] = {next, so_far << 1 | (next[DIVISOR_BITS] ? NONE : ONE)};
      end

      assign result[n*OUT_BITS+:OUT_BITS] = stepped[LAST*STATE_BITS+QUOTIENT_BITS-OUT_BITS+:OUT_BITS];
    end
  endgenerate
endmodule

`default_nettype wire
