// Holds one number, such as a row's maximum, while the beats of that row are taken. The next one can enter together with
// the row's last beat, so no cycle is lost between rows.
`default_nettype none

module pleat_row_scalar #(
    parameter WIDTH = 1,  // bits of the number
    parameter ROW_BEATS = 1  // beats in a row
) (
    input wire clk,
    input wire rst_n,
    input wire [WIDTH-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output reg [WIDTH-1:0] scalar,
    output reg has_scalar,
    input wire takes_beat
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (WIDTH < 1) begin : limit WIDTH_must_be_at_least_1 refused (); end
    else if (ROW_BEATS < 1) begin : limit ROW_BEATS_must_be_at_least_1 refused (); end
  endgenerate

  localparam BEAT_BITS = ROW_BEATS > 1 ? $clog2(ROW_BEATS) : 1;

  wire last_beat;
  wire [BEAT_BITS-1:0] unused_beat, unused_next_beat;
  assign in_ready = !has_scalar || takes_beat && last_beat;

  pleat_counter #(.COUNT(ROW_BEATS)) beat_counter (
      .clk(clk), .rst_n(rst_n), .advance(takes_beat), .value(unused_beat), .next(unused_next_beat), .last(last_beat));

  always @(posedge clk) begin
    if (in_ready) {has_scalar, scalar} <= {in_valid, in_data};
    if (!rst_n) has_scalar <= 1'b0;
  end
endmodule

`default_nettype wire
