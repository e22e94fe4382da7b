// A shift register with a read address, in the cells that Vivado would choose for it and Yosys does not.
module shift_queue #(
    int unsigned WIDTH = 1
) (
    input logic clk,
    input logic shifts,
    input logic [WIDTH-1:0] newest,
    input logic [4:0] age,
    output logic [WIDTH-1:0] word
);
  for (genvar n = 0; n < WIDTH; n++) SRLC32E column (.CLK(clk), .CE(shifts), .D(newest[n]), .A(age), .Q(word[n]), .Q31());
endmodule
