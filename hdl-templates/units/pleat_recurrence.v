// The registers and the flow control of a digit recurrence, such as a long division. Its user supplies the step: for each
// stage, `stepped` as a function of `states` and `operands`.
//
// A stage steps its own state ROUNDS times, and then hands it to the next. So a beat can start every ROUNDS cycles, and has
// made STAGES * ROUNDS steps as many cycles later, when the last stage's `stepped` gives the `result`.
`default_nettype none

module pleat_recurrence #(
    parameter STATE_BITS = 1,  // bits that a step changes
    parameter OPERAND_BITS = 1,  // bits that it only reads
    parameter OUT_BITS = 1,  // bits of a result
    parameter STAGES = 1,  // copies of the step
    parameter ROUNDS = 4,  // steps that each of them makes
    parameter CREDITS = 3,  // results that may be under way or waiting, as in pleat_credit_queue
    parameter CHAINED = 0  // 1: they wait in a chain of registers, likewise
) (
    input wire clk,
    input wire rst_n,
    output wire busy,  // the unit works in this cycle
    output wire blocked,  // it has input, and cannot go on
    input wire [STATE_BITS-1:0] in_state,
    input wire [OPERAND_BITS-1:0] in_operand,
    input wire in_valid,
    output wire in_ready,
    output wire [STAGES*STATE_BITS-1:0] states,
    output wire [STAGES*OPERAND_BITS-1:0] operands,
    input wire [STAGES*STATE_BITS-1:0] stepped,
    input wire [OUT_BITS-1:0] result,
    output wire [OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (STATE_BITS < 1) begin : limit STATE_BITS_must_be_at_least_1 refused (); end
    else if (OPERAND_BITS < 1) begin : limit OPERAND_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
    else if (STAGES < 1) begin : limit STAGES_must_be_at_least_1 refused (); end
    else if (ROUNDS < 1) begin : limit ROUNDS_must_be_at_least_1 refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (CHAINED != 0 && CHAINED != 1) begin : limit CHAINED_must_be_0_or_1 refused (); end
  endgenerate

  localparam ROUND_BITS = ROUNDS > 1 ? $clog2(ROUNDS) : 1;

  reg is_running;
  wire can_start, last_round;
  wire push = in_valid && in_ready;
  wire [ROUND_BITS-1:0] unused_round, unused_next_round;
  wire unused = &{1'b0, stepped};
  assign in_ready = !is_running && can_start;
  assign busy = push || is_running;
  assign blocked = in_valid && !is_running && !can_start;

  pleat_counter #(.COUNT(ROUNDS)) round_counter (
      .clk(clk), .rst_n(rst_n), .advance(busy), .value(unused_round), .next(unused_next_round), .last(last_round));
  always @(posedge clk) is_running <= rst_n && busy && !last_round;

  genvar s;
  generate
    for (s = 0; s < STAGES; s = s + 1) begin : stage
      wire loads;
      wire [STATE_BITS-1:0] new_state;
      wire [OPERAND_BITS-1:0] new_operand;
      reg [STATE_BITS-1:0] state;
      reg [OPERAND_BITS-1:0] operand;
      assign states[s*STATE_BITS+:STATE_BITS] = state;
      assign operands[s*OPERAND_BITS+:OPERAND_BITS] = operand;
      if (s == 0) begin : first
        // An idle stage loads in every cycle, which keeps the handshake away from its registers.
        assign loads = !is_running;
        assign {new_operand, new_state} = {in_operand, in_state};
      end else begin : later
        pleat_delay #(.CYCLES(ROUNDS)) turn (.clk(clk), .rst_n(1'b1), .now(stage[s-1].loads), .later(loads));
        assign {new_operand, new_state} = {stage[s-1].operand, stepped[(s-1)*STATE_BITS+:STATE_BITS]};
      end
      always @(posedge clk) begin
        if (ROUNDS == 1 || loads) {operand, state} <= {new_operand, new_state};
        else state <= stepped[s*STATE_BITS+:STATE_BITS];
      end
    end
  endgenerate

  pleat_credit_queue #(.WIDTH(OUT_BITS), .DELAY(STAGES * ROUNDS), .CREDITS(CREDITS), .CHAINED(CHAINED)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push), .can_start(can_start), .result(result),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
