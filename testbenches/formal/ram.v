// Stands in for the unit of this name, and gives any word where a device leaves the word undefined.
`default_nettype none

module pleat_ram #(
    parameter WIDTH = 1,
    parameter DEPTH = 2,
    parameter STYLE = 0,
    parameter ADDRESS_BITS = $clog2(DEPTH)
) (
    input wire clk,
    input wire write,
    input wire [ADDRESS_BITS-1:0] write_address,
    input wire [WIDTH-1:0] write_data,
    input wire [ADDRESS_BITS-1:0] read_address,
    output reg [WIDTH-1:0] read_data
);
  reg [WIDTH-1:0] words[0:DEPTH-1];
  wire [WIDTH-1:0] undefined = $anyseq;
  always @(posedge clk) begin
    if (write) words[write_address] <= write_data;
    read_data <= write && write_address == read_address ? undefined : words[read_address];
  end
endmodule

`default_nettype wire
