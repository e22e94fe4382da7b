// Block fork_0: split.
`default_nettype none

module pleat_top_fork_0 (
    input wire clk,
    input wire rst_n,
    input wire [11:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [11:0] out0_data,
    output wire out0_valid,
    input wire out0_ready,
    output wire [11:0] out1_data,
    output wire out1_valid,
    input wire out1_ready,
    output wire [11:0] out2_data,
    output wire out2_valid,
    input wire out2_ready
);

  pleat_top_fork #(
      .WIDTH(12),
      .BRANCHES(3)
  ) split (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data({out2_data, out1_data, out0_data}),
      .out_valid({out2_valid, out1_valid, out0_valid}),
      .out_ready({out2_ready, out1_ready, out0_ready})
  );
endmodule

`default_nettype wire
