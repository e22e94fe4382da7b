// The address of three nested loops, each of which adds its stride. The user counts, and says where the loops end.
`default_nettype none

module pleat_strided_address #(
    parameter BITS = 1,  // bits of the address
    parameter [BITS-1:0] INNER_STRIDE = 1,  // what each turn of the inner loop adds
    parameter [BITS-1:0] MIDDLE_STRIDE = 0,  // the same of the middle loop
    parameter [BITS-1:0] OUTER_STRIDE = 0  // the same of the outer loop
) (
    input wire clk,
    input wire rst_n,
    input wire advance,
    input wire ends_inner,  // the inner loop is in its last turn
    input wire ends_middle,  // the same of the middle loop, which counts only with ends_inner
    input wire ends_outer,  // the same of the outer loop, which counts only with both others
    output reg [BITS-1:0] address
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (BITS < 1) begin : limit BITS_must_be_at_least_1 refused (); end
  endgenerate

  localparam [BITS-1:0] ZERO = 0;

  // Where the present turns of the outer and the middle loop began
  reg [BITS-1:0] outer_start, middle_start;
  wire [BITS-1:0] next_outer = ends_outer ? ZERO : outer_start + OUTER_STRIDE;
  wire [BITS-1:0] next_middle = ends_middle ? next_outer : middle_start + MIDDLE_STRIDE;

  always @(posedge clk) begin
    if (advance && ends_inner && ends_middle) outer_start <= next_outer;
    if (advance && ends_inner) middle_start <= next_middle;
    if (advance) address <= ends_inner ? next_middle : address + INNER_STRIDE;
    if (!rst_n) {outer_start, middle_start, address} <= 0;
  end
endmodule

`default_nettype wire
