// Yosys's own model of the SPRAM clears it word by word at power-off, which takes Yosys many minutes to unroll.
// This one is always powered, as Yosys connects it.
module SB_SPRAM256KA (
    input [13:0] ADDRESS,
    input [15:0] DATAIN,
    input [3:0] MASKWREN,
    input WREN, CHIPSELECT, CLOCK, STANDBY, SLEEP, POWEROFF,
    output reg [15:0] DATAOUT
);
  reg [15:0] words[0:16383];
  wire [15:0] word = words[ADDRESS];
  wire [15:0] mask = {{4{MASKWREN[3]}}, {4{MASKWREN[2]}}, {4{MASKWREN[1]}}, {4{MASKWREN[0]}}};

  always @(posedge CLOCK) begin
    if (CHIPSELECT && WREN) words[ADDRESS] <= DATAIN & mask | word & ~mask;
    // A write leaves the output undefined.
    if (CHIPSELECT) DATAOUT <= WREN ? ~DATAIN : word;
  end
endmodule
