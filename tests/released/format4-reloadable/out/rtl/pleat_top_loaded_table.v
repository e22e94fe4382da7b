// A table of weights or other constants that a host fills through pleat_top_loader. It starts with any contents, and a
// reset leaves them. Each 32 bits of its width are a memory of their own, so that one register write fills a word of
// it.
`default_nettype none

module pleat_top_loaded_table #(
    parameter WIDTH = 1,  // bits of a word
    parameter DEPTH = 2,  // words
    parameter STYLE = 0,  // as in pleat_top_ram, or 3: a memory with one port, which is SPRAM on iCE40
    parameter CYCLES = 1,  // cycles from an address to its word
    parameter FIRST_MEMORY = 0,  // the number on the bus `load` of the memory with the low 32 bits
    parameter MEMORY_BITS = 1,  // bits of a memory's number on that bus
    parameter POSITION_BITS = 1,  // bits of a word's address on that bus
    parameter ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1  // derived: bits of `address`
) (
    input wire clk,
    input wire [MEMORY_BITS+POSITION_BITS+32:0] load,
    input wire [ADDRESS_BITS-1:0] address,
    output wire [WIDTH-1:0] data
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (WIDTH < 1) begin : limit WIDTH_must_be_at_least_1 refused (); end
    else if (DEPTH < 1) begin : limit DEPTH_must_be_at_least_1 refused (); end
    else if (STYLE < 0 || STYLE > 3) begin : limit STYLE_must_be_from_0_to_3 refused (); end
    else if (CYCLES < 1) begin : limit CYCLES_must_be_at_least_1 refused (); end
    else if (FIRST_MEMORY < 0) begin : limit FIRST_MEMORY_must_not_be_negative refused (); end
    else if (MEMORY_BITS < 1 || MEMORY_BITS > 32) begin : limit MEMORY_BITS_must_be_from_1_to_32 refused (); end
    else if (MEMORY_BITS < $clog2(FIRST_MEMORY + (WIDTH + 31) / 32))
      begin : limit MEMORY_BITS_must_hold_the_last_memory refused (); end
    else if (POSITION_BITS < ADDRESS_BITS) begin : limit POSITION_BITS_must_be_at_least_ADDRESS_BITS refused (); end
    else if (ADDRESS_BITS != (DEPTH > 1 ? $clog2(DEPTH) : 1))
      begin : limit ADDRESS_BITS_must_keep_its_default refused (); end
  endgenerate

  wire strobe;
  wire [MEMORY_BITS-1:0] memory;
  wire [POSITION_BITS-1:0] position;
  wire [31:0] value;
  assign {strobe, memory, position, value} = load;
  wire unused = &{1'b0, position, value, address, STYLE == 0, CYCLES == 0};

  genvar c;
  generate
    for (c = 0; c < (WIDTH + 31) / 32; c = c + 1) begin : column
      localparam BITS = WIDTH - 32 * c < 32 ? WIDTH - 32 * c : 32;
      localparam integer NUMBER = FIRST_MEMORY + c;
      wire writes = strobe && memory == NUMBER[MEMORY_BITS-1:0];

      if (DEPTH == 1) begin : one_word
        reg [BITS-1:0] word;
        always @(posedge clk) if (writes) word <= value[BITS-1:0];
        assign data[32*c+:BITS] = word;
      end else begin : several_words
        wire [BITS-1:0] word;
        pleat_top_delay #(.WIDTH(BITS), .CYCLES(CYCLES - 1)) after_memory (
            .clk(clk), .rst_n(1'b1), .now(word), .later(data[32*c+:BITS]));
        if (STYLE == 3) begin : one_port
          // To Yosys, "ultra" is any family's largest memory.
          (* ram_style = "ultra" *) reg [BITS-1:0] words[0:DEPTH-1];
          reg [BITS-1:0] read;
          wire [ADDRESS_BITS-1:0] place = strobe ? position[ADDRESS_BITS-1:0] : address;
          always @(posedge clk) if (writes) words[place] <= value[BITS-1:0]; else read <= words[place];
          assign word = read;
        end else begin : two_ports
          pleat_top_ram #(.WIDTH(BITS), .DEPTH(DEPTH), .STYLE(STYLE)) ram (
              .clk(clk), .write(writes), .write_address(position[ADDRESS_BITS-1:0]), .write_data(value[BITS-1:0]),
              .read_address(address), .read_data(word));
        end
      end
    end
  endgenerate
endmodule

`default_nettype wire
