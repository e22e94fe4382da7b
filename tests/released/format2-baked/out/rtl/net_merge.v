// A combinational merge of two lists that are sorted, greatest first, of which it keeps the first KEPT entries. An
// entry is {key, index}, and the earlier list wins a tie.
`default_nettype none

module net_merge #(
    parameter EARLIER = 1,  // entries in `earlier`
    parameter LATER = 1,  // entries in `later`
    parameter KEPT = 1,  // entries in `merged`
    parameter KEY_BITS = 1,  // bits by which entries are compared
    parameter INDEX_BITS = 1,  // bits that go along with a key
    parameter ENTRY_BITS = KEY_BITS + INDEX_BITS  // derived: bits of an entry
) (
    input wire [EARLIER*ENTRY_BITS-1:0] earlier,
    input wire [LATER*ENTRY_BITS-1:0] later,
    output reg [KEPT*ENTRY_BITS-1:0] merged
);
  // A parameter outside its limits stops elaboration at a missing module, whose name is the message.
  generate
    if (EARLIER < 1) begin : limit EARLIER_must_be_at_least_1 refused (); end
    else if (LATER < 1) begin : limit LATER_must_be_at_least_1 refused (); end
    else if (KEPT < 1) begin : limit KEPT_must_be_at_least_1 refused (); end
    else if (KEPT > EARLIER + LATER) begin : limit KEPT_must_not_exceed_EARLIER_plus_LATER refused (); end
    else if (KEY_BITS < 1) begin : limit KEY_BITS_must_be_at_least_1 refused (); end
    else if (INDEX_BITS < 1) begin : limit INDEX_BITS_must_be_at_least_1 refused (); end
    else if (ENTRY_BITS != KEY_BITS + INDEX_BITS) begin : limit ENTRY_BITS_must_keep_its_default refused (); end
  endgenerate

  // Whether entry e of the earlier list goes ahead of entry l of the later one. Entries may lie off the ends.
  function ahead(input [EARLIER*ENTRY_BITS-1:0] es, input [LATER*ENTRY_BITS-1:0] ls, input integer e, input integer l);
    if (e < 0 || l >= LATER) ahead = 1'b1;
    else if (l < 0 || e >= EARLIER) ahead = 1'b0;
    else ahead = es[(e+EARLIER)%EARLIER*ENTRY_BITS+INDEX_BITS+:KEY_BITS] >= ls[(l+LATER)%LATER*ENTRY_BITS+INDEX_BITS+:KEY_BITS];
  endfunction

  // An entry lands at its own position plus the number of the other list's entries that go ahead of it.
  integer place, own;
  always @* begin
    merged = 0;
    for (place = 0; place < KEPT; place = place + 1) begin
      for (own = 0; own < EARLIER; own = own + 1)
        if (!ahead(earlier, later, own, place - own - 1) && ahead(earlier, later, own, place - own))
          merged[place*ENTRY_BITS+:ENTRY_BITS] = earlier[own*ENTRY_BITS+:ENTRY_BITS];
      for (own = 0; own < LATER; own = own + 1)
        if (ahead(earlier, later, place - own - 1, own) && !ahead(earlier, later, place - own, own))
          merged[place*ENTRY_BITS+:ENTRY_BITS] = later[own*ENTRY_BITS+:ENTRY_BITS];
    end
  end
endmodule

`default_nettype wire
