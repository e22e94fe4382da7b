// Block concat_0 (from node "Concat_10"): route.
`default_nettype none

module net_concat_0 (
    input wire clk,
    input wire rst_n,
    input wire [5:0] in0_data,
    input wire in0_valid,
    output wire in0_ready,
    input wire [5:0] in1_data,
    input wire in1_valid,
    output wire in1_ready,
    output wire [5:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [5:0] to_route1_data;
  wire to_route1_valid, to_route1_ready;
  wire [4:0] route1_fifo_held;
  wire [0:0] route_busy;
  wire [0:0] route_blocked;
  wire [1:0] route_schedule_address;
  wire [1:0] route_schedule_data;
  wire unused = &{1'b0, route1_fifo_held, in0_data, to_route1_data, route_busy, route_blocked};

  net_fifo #(
      .WIDTH(6),
      .DEPTH(22),
      .BLOCK(0)
  ) route1_fifo (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in1_data),
      .in_valid(in1_valid),
      .in_ready(in1_ready),
      .out_data(to_route1_data),
      .out_valid(to_route1_valid),
      .out_ready(to_route1_ready),
      .held(route1_fifo_held)
  );

  net_concat_0_route_schedule route_schedule (
      .clk(clk),
      .address(route_schedule_address),
      .data(route_schedule_data)
  );

  net_stream_mux #(
      .INPUTS(2),
      .WIDTH(6),
      .STEPS(4),
      .CREDITS(2)
  ) route (
      .clk(clk),
      .rst_n(rst_n),
      .in_data({to_route1_data[0+:6], in0_data[0+:6]}),
      .in_valid({to_route1_valid, in0_valid}),
      .in_ready({to_route1_ready, in0_ready}),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready),
      .busy(route_busy),
      .blocked(route_blocked),
      .schedule_address(route_schedule_address),
      .schedule_data(route_schedule_data)
  );
endmodule

`default_nettype wire
