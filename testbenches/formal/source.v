// Any sender that AXI4-Stream allows: it offers any beat at any time after the reset, and holds it until it is taken.
`default_nettype none

module formal_source #(
    parameter WIDTH = 1
) (
    input wire clk,
    input wire rst_n,
    output wire [WIDTH-1:0] data,
    output wire valid,
    input wire ready
);
  wire offers = $anyseq;
  wire [WIDTH-1:0] fresh = $anyseq;
  reg waits = 0;
  reg [WIDTH-1:0] offered;
  assign valid = rst_n && (waits || offers);
  assign data = waits ? offered : fresh;
  always @(posedge clk) {waits, offered} <= {valid && !ready, data};
endmodule

`default_nettype wire
