// Block gather_0 (from node "Add_8"): window_gearbox, window.
`default_nettype none

module net_gather_0 (
    input wire clk,
    input wire rst_n,
    input wire [5:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [2:0] out_data,
    output wire out_valid,
    input wire out_ready
);
  wire [2:0] to_window_data;
  wire to_window_valid, to_window_ready;
  wire [0:0] window_padding_address;
  wire [1:0] window_rows_address;
  wire [20:0] window_rows_data;
  wire [1:0] window_columns_address;
  wire [19:0] window_columns_data;
  wire unused = &{1'b0, window_padding_address};

  net_downsizer #(
      .IN_WIDTH(6),
      .OUT_WIDTH(3),
      .LAST_PARTS(2),
      .BEATS(1)
  ) window_gearbox (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(in_data),
      .in_valid(in_valid),
      .in_ready(in_ready),
      .out_data(to_window_data),
      .out_valid(to_window_valid),
      .out_ready(to_window_ready)
  );

  net_gather_0_window_rows window_rows (
      .clk(clk),
      .address(window_rows_address),
      .data(window_rows_data)
  );

  net_gather_0_window_columns window_columns (
      .clk(clk),
      .address(window_columns_address),
      .data(window_columns_data)
  );

  net_line_buffer #(
      .LANES(1),
      .CODE_BITS(3),
      .LOADED_PADDING(0),
      .GROUPS(1),
      .FOLDS(4),
      .PORTS(1),
      .KERNEL_ROWS(1),
      .KERNEL_COLUMNS(1),
      .ROW_PITCH(4),
      .COLUMN_PITCH(4),
      .ROWS(4),
      .COLUMNS(4),
      .DEPTH(24),
      .STYLE(0),
      .MARK_BITS(7),
      .CREDITS(5),
      .PADDING(3'h0),
      .FIRST_BASE(5'h00),
      .FIRST_LEAD(7'h7c),
      .FIRST_ROOM(7'h15)
  ) window (
      .clk(clk),
      .rst_n(rst_n),
      .in_data(to_window_data),
      .in_valid(to_window_valid),
      .in_ready(to_window_ready),
      .out_data(out_data),
      .out_valid(out_valid),
      .out_ready(out_ready),
      .padding_address(window_padding_address),
      .padding_data(3'b0),
      .rows_address(window_rows_address),
      .rows_data(window_rows_data),
      .columns_address(window_columns_address),
      .columns_data(window_columns_data)
  );
endmodule

`default_nettype wire
