// Weighs one or two streams by a gate, one bit in each cycle, by distributed arithmetic. The result is a weighted sum of
// the codes and of their products with the gate, which is input 0. In each step one bit of each of those, from the lowest
// up, addresses the table `terms`, which holds the sum of the weights of the bits that are set.
`default_nettype none

module pleat_serial_gated_sum #(
    parameter INPUTS = 2,  // streams, which move together
    parameter LANES = 1,  // elements in a beat of each
    parameter CODE_BITS = 1,  // bits of a code
    parameter GATES = 1,  // 0: the table gives the products no weight, so they are not made
    parameter STEPS = 2,  // bits of the widest code or product
    parameter SUM_BITS = 2,  // bits of a word of the table and of the running sum, in two's complement
    parameter [SUM_BITS-1:0] FIRST = 0,  // the constant that the sum starts from
    parameter SHIFT = 0,  // low bits of the sum that are dropped
    parameter OUT_BITS = 1,  // bits of a result
    parameter TERM_BITS = 2 * INPUTS - 1  // derived: bits of one lane's address in the table
) (
    input wire clk,
    input wire rst_n,
    output wire busy,  // the unit works in this cycle
    output wire blocked,  // it has input, and cannot go on
    input wire [LANES*INPUTS*CODE_BITS-1:0] in_data,  // lane by lane
    input wire [INPUTS-1:0] in_valid,
    output wire [INPUTS-1:0] in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire [LANES*TERM_BITS-1:0] terms_address,  // {products, codes}
    input wire [LANES*SUM_BITS-1:0] terms_data
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (INPUTS < 2) begin : limit INPUTS_must_be_at_least_2 refused (); end
    else if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (CODE_BITS < 1) begin : limit CODE_BITS_must_be_at_least_1 refused (); end
    else if (GATES != 0 && GATES != 1) begin : limit GATES_must_be_0_or_1 refused (); end
    else if (STEPS < CODE_BITS) begin : limit STEPS_must_be_at_least_CODE_BITS refused (); end
    else if (SUM_BITS < 2) begin : limit SUM_BITS_must_be_at_least_2 refused (); end
    else if (SHIFT < 0) begin : limit SHIFT_must_not_be_negative refused (); end
    else if (OUT_BITS < 1 || SHIFT + OUT_BITS > SUM_BITS + STEPS)
      begin : limit OUT_BITS_must_lie_within_the_sum refused (); end
    else if (TERM_BITS != 2 * INPUTS - 1) begin : limit TERM_BITS_must_keep_its_default refused (); end
  endgenerate

  // A beat is taken in cycle 0. Bit n is looked up in cycle n + 1, and added in the next.
  localparam CYCLES = STEPS + 4;
  localparam CYCLE_BITS = $clog2(CYCLES);
  localparam integer LAST_SUM = STEPS + 1;

  reg is_running, has_begun, adds;
  reg [LANES*INPUTS*CODE_BITS-1:0] codes;
  wire can_start, last;
  wire push = can_start && &in_valid;
  wire [CYCLE_BITS-1:0] cycle, unused_next;
  wire [LANES*OUT_BITS-1:0] results;
  assign in_ready = {INPUTS{push}};
  assign busy = push || is_running;
  assign blocked = &in_valid && !busy;

  pleat_counter #(.COUNT(CYCLES)) cycle_counter (
      .clk(clk), .rst_n(rst_n), .advance(busy), .value(cycle), .next(unused_next), .last(last));

  always @(posedge clk) begin
    if (!is_running) codes <= in_data;
    is_running <= rst_n && busy && !last;
    has_begun <= rst_n && push;
    adds <= rst_n && (has_begun || adds && cycle != LAST_SUM[CYCLE_BITS-1:0]);
  end

  genvar n, i;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      reg [INPUTS-1:0] bits;
      wire [INPUTS-2:0] product_bits;
      for (i = 0; i < INPUTS; i = i + 1) begin : operand
        wire [CODE_BITS-1:0] code = codes[(n*INPUTS+i)*CODE_BITS+:CODE_BITS];
        wire [(1<<CYCLE_BITS)-1:0] by_cycle = {{((1 << CYCLE_BITS) - CODE_BITS) {1'b0}}, code};
        always @(posedge clk) bits[i] <= is_running ? by_cycle[cycle] : in_data[(n*INPUTS+i)*CODE_BITS];
        if (i > 0 && GATES != 0) begin : gated
          reg [CODE_BITS-1:0] upper;
          wire [CODE_BITS:0] partial = {1'b0, upper} + {1'b0, bits[0] ? code : {CODE_BITS{1'b0}}};
          assign product_bits[i-1] = partial[0];
          always @(posedge clk) upper <= is_running ? partial[CODE_BITS:1] : {CODE_BITS{1'b0}};
        end else if (i > 0) begin : direct
          assign product_bits[i-1] = 1'b0;
        end
      end
      assign terms_address[n*TERM_BITS+:TERM_BITS] = {product_bits, bits};

      reg [SUM_BITS+STEPS-1:0] sum;
      wire [SUM_BITS-1:0] upper = sum[STEPS+:SUM_BITS] + terms_data[n*SUM_BITS+:SUM_BITS];
      wire [SUM_BITS+STEPS:0] unshifted = {upper[SUM_BITS-1], upper, sum[STEPS-1:0]};
      wire unused = unshifted[0];
      always @(posedge clk) sum <= adds ? unshifted[SUM_BITS+STEPS:1] : {FIRST, {STEPS{1'b0}}};
      assign results[n*OUT_BITS+:OUT_BITS] = sum[SHIFT+:OUT_BITS];
    end
  endgenerate

  pleat_credit_queue #(.WIDTH(LANES * OUT_BITS), .DELAY(STEPS + 2), .CREDITS(1)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(push), .can_start(can_start), .result(results),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
