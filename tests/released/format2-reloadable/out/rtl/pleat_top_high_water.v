// A high-water mark: the highest that a value, such as the fill of a FIFO, has been since `clear`.
`default_nettype none

module pleat_top_high_water #(
    parameter BITS = 1  // bits of the value
) (
    input wire clk,
    input wire clear,
    input wire [BITS-1:0] value,
    output wire [31:0] highest
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (BITS < 1 || BITS > 32) begin : limit BITS_must_be_from_1_to_32 refused (); end
  endgenerate

  reg [BITS-1:0] seen, peak;
  assign highest = {{(32 - BITS) {1'b0}}, peak};

  always @(posedge clk) begin
    seen <= clear ? {BITS{1'b0}} : value;
    if (clear) peak <= 0;
    else if (seen > peak) peak <= seen;
  end
endmodule

`default_nettype wire
