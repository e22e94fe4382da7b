// Feeds the beats of input.hex to the layer's netlist at the full rate, and prints the cycle and the word of each output beat.
module bench #(
    int unsigned IN_BITS = 32,
    int unsigned OUT_BITS = 4,
    int unsigned IN_BEATS = 8,
    int unsigned OUT_BEATS = 64
);
  localparam int RESET_CYCLES = 16;
  logic clk = 0;
  int cycle = -RESET_CYCLES;
  int sent = 0;
  int received = 0;
  logic [IN_BITS-1:0] beats[IN_BEATS];
  logic [OUT_BITS-1:0] out_data;
  logic in_ready, out_valid;
  wire rst_n = cycle >= -1;
  wire in_valid = cycle >= 0 && sent < IN_BEATS;

  initial $readmemh("input.hex", beats);
  always #5 clk = !clk;
  finn_layer layer (
      .clk, .rst_n, .in_data(in_valid ? beats[sent] : '0), .in_valid, .in_ready, .out_data, .out_valid, .out_ready(1'b1));

  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (in_valid && in_ready) sent <= sent + 1;
    if (rst_n && out_valid) begin
      $display("beat %0d %h", cycle, out_data);
      received <= received + 1;
    end
    if (received == OUT_BEATS || cycle == 1000 * OUT_BEATS) $finish;
  end
endmodule
