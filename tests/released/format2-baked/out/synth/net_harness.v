// Puts the design behind a few pins, for placing and routing it out of context. A shift register feeds
// the input, and another folds in every bit of the output, so that no logic can be left out.
`default_nettype none

module net_harness (
    input wire clk,
    input wire [3:0] pins_in,
    output reg [3:0] pins_out
);
  reg rst_n, in_valid, out_ready;
  reg [7:0] in_data;
  reg [7:0] signature;
  wire [7:0] out_data;
  wire in_ready, out_valid, out_last;

  net core (
      .clk(clk), .rst_n(rst_n),
      .s_axis_tdata(in_data), .s_axis_tvalid(in_valid), .s_axis_tready(in_ready),
      .m_axis_tdata(out_data), .m_axis_tvalid(out_valid), .m_axis_tready(out_ready), .m_axis_tlast(out_last));

  always @(posedge clk) begin
    {rst_n, in_valid, out_ready} <= pins_in[3:1];
    in_data <= {in_data[6:0], pins_in[0]};
    signature <= (signature << 1) ^ out_data;
    pins_out <= {in_ready, out_valid, out_last, signature[7]};
  end
endmodule

`default_nettype wire
