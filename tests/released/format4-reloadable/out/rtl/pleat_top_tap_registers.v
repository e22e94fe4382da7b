// The registers that hold the taps of a sliding window. A line buffer sends them the columns under the kernel's rows,
// as words of WORD_PIXELS pixels from each row, and they give the whole windows of PIXELS neighbouring output pixels.
//
// The words pass through a shift register. One is current, BEHIND words have left before it, and AHEAD words wait
// after it. Those that wait close their gaps, so the last windows of a frame need no word of the next. In each step
// the current word leaves. A table has an entry for each word of a row: whether its step gives windows, which of the
// waiting words it needs, and which taps are inside the image.
`default_nettype none

module pleat_top_tap_registers #(
    parameter LANES = 1,  // channels of a pixel in a word
    parameter CODE_BITS = 1,  // bits of a channel
    parameter [CODE_BITS-1:0] PADDING = 0,  // the code of a tap outside the image
    parameter LOADED_PADDING = 0,  // 1: that code is padding_data instead, which a host loads
    parameter FOLDS = 1,  // beats of a word, each with other channels
    parameter PART_LANES = 1,  // a window leaves in parts of so many channels, each part with all its taps
    parameter GROUPS = 1,  // groups among a part's channels, which leave interleaved
    parameter PIXELS = 1,  // windows in an output beat
    parameter WORD_PIXELS = 1,  // pixels from each row in a word
    parameter KERNEL_ROWS = 1,  // height of the window, in taps
    parameter KERNEL_COLUMNS = 3,  // width of the window, in taps
    parameter BEHIND = 1,  // words that are kept after their step
    parameter AHEAD = 1,  // words that may be needed ahead of their step
    parameter FIRST_TAP = 0,  // pixels from the start of the oldest word to the first window
    parameter STRIDE = 1,  // pixels from a window to the next
    parameter DILATION = 1,  // pixels from a tap to the one beside it
    parameter SHIFTS = 1,  // places at which a window can start, among which the table chooses
    parameter ENTRIES = 3,  // the table's entries and its loop, as in pleat_top_loop_counter
    parameter LOOP_FIRST = 1,  // as in pleat_top_loop_counter
    parameter LOOP_LAST = 1,  // as in pleat_top_loop_counter
    parameter TRIPS = 2,  // as in pleat_top_loop_counter
    parameter PARTS = PART_LANES > 0 ? (LANES + PART_LANES - 1) / PART_LANES : 1,  // derived: parts of a window
    parameter SHIFT_BITS = SHIFTS > 1 ? $clog2(SHIFTS) : 1,  // derived: bits of a window's shift
    parameter ENTRY_BITS = ENTRIES > 1 ? $clog2(ENTRIES) : 1  // derived: bits of steps_address
) (
    input wire clk,
    input wire rst_n,
    input wire [KERNEL_ROWS*WORD_PIXELS*LANES*CODE_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire [PIXELS*PARTS*KERNEL_ROWS*KERNEL_COLUMNS*PART_LANES*CODE_BITS-1:0] out_data,
    output wire out_valid,
    input wire out_ready,
    output wire padding_address,  // of a table with one word
    input wire [CODE_BITS-1:0] padding_data,
    output wire [ENTRY_BITS-1:0] steps_address,
    input wire [PIXELS*(SHIFT_BITS+KERNEL_COLUMNS)+AHEAD+1:0] steps_data  // {shifts, inside, needed, gives windows}
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (CODE_BITS < 1) begin : limit CODE_BITS_must_be_at_least_1 refused (); end
    else if (LOADED_PADDING != 0 && LOADED_PADDING != 1) begin : limit LOADED_PADDING_must_be_0_or_1 refused (); end
    else if (FOLDS < 1) begin : limit FOLDS_must_be_at_least_1 refused (); end
    else if (PART_LANES < 1) begin : limit PART_LANES_must_be_at_least_1 refused (); end
    else if (GROUPS < 1 || PART_LANES % GROUPS != 0) begin : limit GROUPS_must_divide_PART_LANES refused (); end
    else if (PIXELS < 1) begin : limit PIXELS_must_be_at_least_1 refused (); end
    else if (WORD_PIXELS < 1) begin : limit WORD_PIXELS_must_be_at_least_1 refused (); end
    else if (KERNEL_ROWS < 1) begin : limit KERNEL_ROWS_must_be_at_least_1 refused (); end
    else if (KERNEL_COLUMNS < 1) begin : limit KERNEL_COLUMNS_must_be_at_least_1 refused (); end
    else if (BEHIND < 0) begin : limit BEHIND_must_not_be_negative refused (); end
    else if (AHEAD < 0) begin : limit AHEAD_must_not_be_negative refused (); end
    else if (STRIDE < 0) begin : limit STRIDE_must_not_be_negative refused (); end
    else if (DILATION < 1) begin : limit DILATION_must_be_at_least_1 refused (); end
    else if (SHIFTS < 1) begin : limit SHIFTS_must_be_at_least_1 refused (); end
    else if (FIRST_TAP < 0 || FIRST_TAP + (PIXELS - 1) * STRIDE + (KERNEL_COLUMNS - 1) * DILATION + SHIFTS
        > (BEHIND + 1 + AHEAD) * WORD_PIXELS) begin : limit FIRST_TAP_must_keep_the_taps_within_the_words refused (); end
    else if (ENTRIES < 1) begin : limit ENTRIES_must_be_at_least_1 refused (); end
    else if (LOOP_FIRST < 0) begin : limit LOOP_FIRST_must_not_be_negative refused (); end
    else if (LOOP_LAST >= ENTRIES) begin : limit LOOP_LAST_must_be_an_entry refused (); end
    else if (TRIPS < 1) begin : limit TRIPS_must_be_at_least_1 refused (); end
    else if (PARTS != (LANES + PART_LANES - 1) / PART_LANES) begin : limit PARTS_must_keep_its_default refused (); end
    else if (SHIFT_BITS != (SHIFTS > 1 ? $clog2(SHIFTS) : 1)) begin : limit SHIFT_BITS_must_keep_its_default refused (); end
    else if (ENTRY_BITS != (ENTRIES > 1 ? $clog2(ENTRIES) : 1))
      begin : limit ENTRY_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam PIXEL_BITS = LANES * CODE_BITS;
  localparam PART_BITS = PART_LANES * CODE_BITS;
  localparam WORD_BITS = KERNEL_ROWS * WORD_PIXELS * PIXEL_BITS;
  localparam KEPT = BEHIND * FOLDS;  // registers behind the current one
  localparam WAITING = AHEAD * FOLDS + 1;  // the current one, and those ahead of it
  localparam FOLD_BITS = FOLDS > 1 ? $clog2(FOLDS) : 1;

  wire gives_windows;
  wire [AHEAD:0] is_needed;
  wire [PIXELS*KERNEL_COLUMNS-1:0] is_inside;
  wire [PIXELS*SHIFT_BITS-1:0] shifts;
  assign {shifts, is_inside, is_needed, gives_windows} = steps_data;

  // Steering
  wire [WAITING:0] is_filled;
  wire [WAITING-1:0] is_lacking, moves;
  wire steps = !(|is_lacking) && (out_ready || !gives_windows);
  assign is_filled[WAITING] = in_valid;
  assign in_ready = moves[WAITING-1];
  assign out_valid = !(|is_lacking) && gives_windows;

  wire last_fold, unused_last_word;
  wire [FOLD_BITS-1:0] unused_fold, unused_next_fold;
  pleat_top_counter #(.COUNT(FOLDS)) fold_counter (
      .clk(clk), .rst_n(rst_n), .advance(steps), .value(unused_fold), .next(unused_next_fold), .last(last_fold));
  pleat_top_loop_counter #(.ENTRIES(ENTRIES), .LOOP_FIRST(LOOP_FIRST), .LOOP_LAST(LOOP_LAST), .TRIPS(TRIPS)) word_counter (
      .clk(clk), .rst_n(rst_n), .advance(steps && last_fold), .next(steps_address), .last(unused_last_word));

  // The shift register, from the oldest beat up to the input
  wire [WORD_BITS-1:0] beats[0:KEPT+WAITING];
  wire [CODE_BITS-1:0] padding = LOADED_PADDING != 0 ? padding_data : PADDING;
  wire unused = &{1'b0, beats[0], beats[KEPT+WAITING-1]};
  assign beats[KEPT+WAITING] = in_data;
  assign padding_address = 1'b0;

  genvar n, p, t, s, c;
  generate
    for (n = 0; n < KEPT; n = n + 1) begin : kept
      reg [WORD_BITS-1:0] beat;
      assign beats[n] = beat;
      always @(posedge clk) if (steps) beat <= beats[n+1];
    end

    for (n = 0; n < WAITING; n = n + 1) begin : waiting
      reg [WORD_BITS-1:0] beat;
      reg filled;
      assign beats[KEPT+n] = beat;
      assign is_filled[n] = filled;
      assign is_lacking[n] = is_needed[(n+FOLDS-1)/FOLDS] && !filled;
      assign moves[n] = steps || !(&is_filled[n:0]);
      always @(posedge clk) begin
        if (moves[n]) {filled, beat} <= {is_filled[n+1], beats[KEPT+n+1]};
        if (!rst_n) filled <= 1'b0;
      end
    end

    for (p = 0; p < PIXELS; p = p + 1) begin : window
      for (t = 0; t < KERNEL_ROWS * KERNEL_COLUMNS; t = t + 1) begin : tap
        wire [SHIFTS*PIXEL_BITS-1:0] by_shift;
        wire [PIXEL_BITS-1:0] stored;
        wire [PIXEL_BITS-1:0] pixel = is_inside[p*KERNEL_COLUMNS+t%KERNEL_COLUMNS] ? stored : {LANES{padding}};
        for (s = 0; s < SHIFTS; s = s + 1) begin : shifted
          localparam COLUMN = FIRST_TAP + p * STRIDE + t % KERNEL_COLUMNS * DILATION + s;
          localparam PLACE = t / KERNEL_COLUMNS * WORD_PIXELS + COLUMN % WORD_PIXELS;
          assign by_shift[s*PIXEL_BITS+:PIXEL_BITS] = beats[COLUMN/WORD_PIXELS*FOLDS][PLACE*PIXEL_BITS+:PIXEL_BITS];
        end
        pleat_top_mux #(.WIDTH(PIXEL_BITS), .COUNT(SHIFTS)) select (
            .options(by_shift), .index(shifts[p*SHIFT_BITS+:SHIFT_BITS]), .chosen(stored));

        for (n = 0; n < PARTS; n = n + 1) begin : part
          localparam START = ((p * PARTS + n) * KERNEL_ROWS * KERNEL_COLUMNS + t) * PART_BITS;
          if (GROUPS == 1 && (n + 1) * PART_LANES <= LANES) begin : whole
            assign out_data[START+:PART_BITS] = pixel[n*PART_BITS+:PART_BITS];
          end else begin : by_channel
            for (c = 0; c < PART_LANES; c = c + 1) begin : channel
              localparam PLACE = c % (PART_LANES / GROUPS) * GROUPS + c / (PART_LANES / GROUPS);
              // The last part may have idle lanes, which repeat the last channel.
              localparam LANE = n * PART_LANES + c < LANES ? n * PART_LANES + c : LANES - 1;
              assign out_data[START+PLACE*CODE_BITS+:CODE_BITS] = pixel[LANE*CODE_BITS+:CODE_BITS];
            end
          end
        end
      end
    end
  endgenerate
endmodule

`default_nettype wire
