// The control of a memory with two pages, of which one fills while the other is read. A page is read once it is whole.
`default_nettype none

module pleat_double_buffer #(
    parameter PAGE_BEATS = 1  // beats that fill a page
) (
    input wire clk,
    input wire rst_n,
    input wire write,
    output wire can_write,
    output reg write_page,
    output wire fills,  // a write in this cycle is the page's last
    input wire frees,  // the page is read for the last time
    output wire can_read,
    output reg read_page
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (PAGE_BEATS < 1) begin : limit PAGE_BEATS_must_be_at_least_1 refused (); end
  endgenerate

  localparam BEAT_BITS = PAGE_BEATS > 1 ? $clog2(PAGE_BEATS) : 1;

  wire empty, full;
  wire [1:0] unused_count;
  wire [BEAT_BITS-1:0] unused_beat, unused_next_beat;
  assign can_write = !full;
  assign can_read = !empty;

  pleat_counter #(.COUNT(PAGE_BEATS)) beat_counter (
      .clk(clk), .rst_n(rst_n), .advance(write), .value(unused_beat), .next(unused_next_beat), .last(fills));
  pleat_occupancy #(.DEPTH(2)) whole_pages (
      .clk(clk), .rst_n(rst_n), .put(write && fills), .take(frees), .count(unused_count), .empty(empty), .full(full));

  always @(posedge clk) begin
    if (write && fills) write_page <= !write_page;
    if (frees) read_page <= !read_page;
    if (!rst_n) {write_page, read_page} <= 2'b00;
  end
endmodule

`default_nettype wire
