// The flow control of a fully unrolled layer: a matrix with constant weights that takes a whole vector in every cycle.
// Its adders are generated for each layer, and stand behind the ports dot_*.
`default_nettype none

module net_unrolled #(
    parameter IN_WIDTH = 1,  // bits of a vector
    parameter LANES = 1,  // outputs
    parameter DOT_CYCLES = 1,  // cycles from dot_codes to dot_sums
    parameter CREDITS = 3,  // results that may be under way or waiting, as in net_credit_queue
    parameter SUM_BITS = 1,  // bits of a sum
    parameter OUT_BITS = 1,  // bits of an output
    parameter CLAMPS = 0,  // 1: net_clamp requantizes the sums by the parameters below; 0: they are the outputs
    parameter SHIFT = 0,  // low bits of a sum that are dropped
    parameter TIES = 0,  // where the shift drops only zeros: 0 keeps the level, 1 lowers an odd one, 2 an even one
    parameter [OUT_BITS-1:0] LOW = 0,  // the least level
    parameter [OUT_BITS-1:0] HIGH = 1,  // the greatest level
    parameter OWN_LIMITS = 0  // 1: the table `limits` has each output's least and greatest level instead
) (
    input wire clk,
    input wire rst_n,
    input wire [IN_WIDTH-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [LANES*OUT_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire limits_address,
    input wire [LANES*2*OUT_BITS-1:0] limits_data,  // {high, low} for each output
    output wire [IN_WIDTH-1:0] dot_codes,
    input wire [LANES*SUM_BITS-1:0] dot_sums
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (IN_WIDTH < 1) begin : limit IN_WIDTH_must_be_at_least_1 refused (); end
    else if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (DOT_CYCLES < 0) begin : limit DOT_CYCLES_must_not_be_negative refused (); end
    else if (CREDITS < 1) begin : limit CREDITS_must_be_at_least_1 refused (); end
    else if (SUM_BITS < 1) begin : limit SUM_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
    else if (CLAMPS != 0 && CLAMPS != 1) begin : limit CLAMPS_must_be_0_or_1 refused (); end
    else if (CLAMPS == 0 && SUM_BITS != OUT_BITS)
      begin : limit SUM_BITS_must_equal_OUT_BITS_without_CLAMPS refused (); end
    else if (SHIFT < 0) begin : limit SHIFT_must_not_be_negative refused (); end
    else if (TIES < 0 || TIES > 2) begin : limit TIES_must_be_from_0_to_2 refused (); end
    else if (LOW > HIGH) begin : limit LOW_must_not_exceed_HIGH refused (); end
    else if (OWN_LIMITS != 0 && OWN_LIMITS != 1) begin : limit OWN_LIMITS_must_be_0_or_1 refused (); end
  endgenerate

  wire [LANES*OUT_BITS-1:0] levels;
  assign dot_codes = in_data;
  assign limits_address = 1'b0;

  genvar n;
  generate
    if (CLAMPS == 0) begin : plain
      wire unused = &{1'b0, SHIFT == 0, TIES == 0, LOW, HIGH, OWN_LIMITS == 0, limits_data};
      assign levels = dot_sums;
    end else begin : requantized
      for (n = 0; n < LANES; n = n + 1) begin : lane
        wire [OUT_BITS-1:0] low, high;
        assign {high, low} = OWN_LIMITS != 0 ? limits_data[n*2*OUT_BITS+:2*OUT_BITS] : {HIGH, LOW};
        net_clamp #(.SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS), .SHIFT(SHIFT), .TIES(TIES)) clamp (
            .clk(clk), .sum(dot_sums[n*SUM_BITS+:SUM_BITS]), .low(low), .high(high), .clamped(levels[n*OUT_BITS+:OUT_BITS]));
      end
    end
  endgenerate

  net_credit_queue #(.WIDTH(LANES * OUT_BITS), .DELAY(DOT_CYCLES), .CREDITS(CREDITS)) result_queue (
      .clk(clk), .rst_n(rst_n), .start(in_valid && in_ready), .can_start(in_ready), .result(levels),
      .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready));
endmodule

`default_nettype wire
