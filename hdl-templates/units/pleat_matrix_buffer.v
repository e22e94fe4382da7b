// The right operand of pleat_matmul. It keeps two matrices, and gives a tile of BANKS rows by LANES columns in a cycle.
//
// A row has CHUNKS beats for each head. The rows go to the banks in turn, so a tile has one address in all of them:
// (row / BANKS * HEADS + head) * CHUNKS + chunk.
`default_nettype none

module pleat_matrix_buffer #(
    parameter ROWS = 1,  // rows of a matrix
    parameter HEADS = 1,  // heads side by side in a row
    parameter CHUNKS = 1,  // beats of one head's part of a row
    parameter BANKS = 1,  // rows of a tile
    parameter LANES = 1,  // codes in a beat, and columns of a tile
    parameter LAST_LANES = LANES,  // lanes in use in a head's last beat
    parameter IN_BITS = 1,  // bits of a code
    parameter OUT_BITS = 1,  // bits of a number in a tile
    parameter [OUT_BITS-1:0] OFFSET = 0,  // what is added to a code to make that number
    parameter STYLE = 0,  // what the banks are built from, as in pleat_ram
    parameter TILES = (ROWS + BANKS - 1) / BANKS * HEADS * CHUNKS,  // derived: tiles of a matrix
    parameter TILE_BITS = TILES > 1 ? $clog2(TILES) : 1  // derived: bits of a tile's address
) (
    input wire clk,
    input wire rst_n,
    input wire [LANES*IN_BITS-1:0] in_data,
    input wire in_valid,
    output wire in_ready,
    output wire has_matrix,
    input wire frees,  // the matrix is read for the last time
    input wire [TILE_BITS-1:0] tile_address,
    output wire [BANKS*LANES*OUT_BITS-1:0] tile  // in the cycle after its address
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (ROWS < 1) begin : limit ROWS_must_be_at_least_1 refused (); end
    else if (HEADS < 1) begin : limit HEADS_must_be_at_least_1 refused (); end
    else if (CHUNKS < 1) begin : limit CHUNKS_must_be_at_least_1 refused (); end
    else if (BANKS < 1 || BANKS > ROWS) begin : limit BANKS_must_be_from_1_to_ROWS refused (); end
    else if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (LAST_LANES < 1 || LAST_LANES > LANES) begin : limit LAST_LANES_must_be_from_1_to_LANES refused (); end
    else if (IN_BITS < 1) begin : limit IN_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
    else if (STYLE < 0 || STYLE > 2) begin : limit STYLE_must_be_from_0_to_2 refused (); end
    else if (TILES != ((ROWS + BANKS - 1) / BANKS * HEADS * CHUNKS))
      begin : limit TILES_must_keep_its_default refused (); end
    else if (TILE_BITS != (TILES > 1 ? $clog2(TILES) : 1)) begin : limit TILE_BITS_must_keep_its_default refused (); end
  endgenerate

  localparam WORD_BITS = LANES * OUT_BITS;
  localparam CHUNK_BITS = CHUNKS > 1 ? $clog2(CHUNKS) : 1;
  localparam HEAD_BITS = HEADS > 1 ? $clog2(HEADS) : 1;
  localparam BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1;
  localparam ADDRESS_BITS = $clog2(2 * TILES);
  localparam integer ROW_BEATS = HEADS * CHUNKS;
  localparam LAST_BANKS = (ROWS - 1) % BANKS + 1;

  wire push = in_valid && in_ready;
  wire last_chunk, last_head, last_bank, fills, write_page, read_page;
  wire ends_row = last_chunk && last_head;
  wire [CHUNK_BITS-1:0] unused_chunk, unused_next_chunk;
  wire [HEAD_BITS-1:0] unused_head, unused_next_head;
  wire [BANK_BITS-1:0] bank, unused_next_bank;
  wire [TILE_BITS-1:0] written_tile;
  wire [WORD_BITS-1:0] word;
  wire [TILE_BITS:0] write_address = {written_tile, write_page}, read_address = {tile_address, read_page};
  wire unused = &{1'b0, write_address, read_address};

  pleat_double_buffer #(.PAGE_BEATS(ROWS * ROW_BEATS)) pages (
      .clk(clk), .rst_n(rst_n), .write(push), .can_write(in_ready), .write_page(write_page), .fills(fills),
      .frees(frees), .can_read(has_matrix), .read_page(read_page));
  pleat_counter #(.COUNT(CHUNKS)) chunk_counter (
      .clk(clk), .rst_n(rst_n), .advance(push), .value(unused_chunk), .next(unused_next_chunk), .last(last_chunk));
  pleat_counter #(.COUNT(HEADS)) head_counter (
      .clk(clk), .rst_n(rst_n), .advance(push && last_chunk), .value(unused_head), .next(unused_next_head), .last(last_head));
  pleat_counter #(.COUNT(BANKS)) bank_counter (
      .clk(clk), .rst_n(rst_n && !(LAST_BANKS < BANKS && push && fills)), .advance(push && ends_row),
      .value(bank), .next(unused_next_bank), .last(last_bank));
  pleat_strided_address #(.BITS(TILE_BITS), .OUTER_STRIDE(ROW_BEATS[TILE_BITS-1:0])) writer (
      .clk(clk), .rst_n(rst_n), .advance(push),
      .ends_inner(ends_row), .ends_middle(last_bank || fills), .ends_outer(fills), .address(written_tile));
  pleat_operand_beat #(
      .LANES(LANES), .LAST_LANES(LAST_LANES), .IN_BITS(IN_BITS), .OUT_BITS(OUT_BITS), .OFFSET(OFFSET)
  ) to_numbers (.codes(in_data), .ends_row(last_chunk), .numbers(word));

  genvar b;
  generate
    for (b = 0; b < BANKS; b = b + 1) begin : row
      localparam [BANK_BITS-1:0] OWN = b;
      // A bank that the last tiles have no row for copies the first, so that a simulator never multiplies an unknown.
      wire takes = bank == OWN || b >= LAST_BANKS && bank == 0;
      pleat_ram #(.WIDTH(WORD_BITS), .DEPTH(2 * TILES), .STYLE(STYLE)) own_rows (
          .clk(clk), .write(push && takes), .write_address(write_address[ADDRESS_BITS-1:0]), .write_data(word),
          .read_address(read_address[ADDRESS_BITS-1:0]), .read_data(tile[b*WORD_BITS+:WORD_BITS]));
    end
  endgenerate
endmodule

`default_nettype wire
