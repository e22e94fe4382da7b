// Turns a beat of codes into the numbers that pleat_matmul multiplies: it adds an offset, and gives idle lanes a value.
`default_nettype none

module pleat_operand_beat #(
    parameter LANES = 1,  // codes in a beat
    parameter LAST_LANES = LANES,  // lanes in use in a row's last beat
    parameter IN_BITS = 1,  // bits of a code
    parameter OUT_BITS = 1,  // bits of a number
    parameter [OUT_BITS-1:0] OFFSET = 0,  // what is added to each code
    parameter [OUT_BITS-1:0] IDLE = 0  // the number of an idle lane
) (
    input wire [LANES*IN_BITS-1:0] codes,
    input wire ends_row,
    output wire [LANES*OUT_BITS-1:0] numbers
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (LANES < 1) begin : limit LANES_must_be_at_least_1 refused (); end
    else if (LAST_LANES < 1 || LAST_LANES > LANES) begin : limit LAST_LANES_must_be_from_1_to_LANES refused (); end
    else if (IN_BITS < 1) begin : limit IN_BITS_must_be_at_least_1 refused (); end
    else if (OUT_BITS < 1) begin : limit OUT_BITS_must_be_at_least_1 refused (); end
  endgenerate

  wire unused = &{1'b0, ends_row};

  // As gates, an offset that only inverts the top bit costs nothing, where an operator would make a carry chain.
  function [OUT_BITS-1:0] with_offset(input [OUT_BITS-1:0] code);
    integer place;
    reg carry;
    begin
      carry = 1'b0;
      for (place = 0; place < OUT_BITS; place = place + 1) begin
        with_offset[place] = code[place] ^ OFFSET[place] ^ carry;
        carry = OFFSET[place] ? code[place] || carry : code[place] && carry;
      end
    end
  endfunction

  genvar n;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      wire [OUT_BITS-1:0] code;
      pleat_extend #(.FROM(IN_BITS), .TO(OUT_BITS)) to_number (.value(codes[n*IN_BITS+:IN_BITS]), .resized(code));
      assign numbers[n*OUT_BITS+:OUT_BITS] = n >= LAST_LANES && ends_row ? IDLE : with_offset(code);
    end
  endgenerate
endmodule

`default_nettype wire
