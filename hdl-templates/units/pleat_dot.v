// A pipelined dot product of unsigned codes and weights, modulo 2^SUM_BITS.
// Every product is lifted by an amount that depends on its weight alone, so that the trees add only
// unsigned numbers. The compiler takes the lifts out of the biases.
`default_nettype none

module pleat_dot #(
    parameter LANES = 1,
    parameter CODE_BITS = 1,
    parameter WEIGHT_BITS = 1,
    parameter SUM_BITS = 1,
    // 0: a table from {weight, code} to the product
    // 1: the weight is {nonzero, negative}, or only {negative}
    // 2: one tree for each bit of an unsigned weight
    // 3: the same for a two's complement weight
    // 4: hard multipliers, with a two's complement weight
    parameter FORM = 2,
    parameter PRODUCT_BITS = 1,  // this and the rest belong to form 0
    parameter PRODUCTS = 4'b1000,
    parameter CLUSTER = 1,  // the products that one more table adds before the tree
    parameter CLUSTER_BITS = 1,
    parameter CLUSTER_SUMS = 2'b10
) (
    input wire clk,
    input wire [LANES*CODE_BITS-1:0] codes,
    input wire [LANES*WEIGHT_BITS-1:0] weights,
    output wire [SUM_BITS-1:0] sum
);
  localparam TERMS = (LANES + CLUSTER - 1) / CLUSTER;
  localparam TERM_BITS = FORM == 0 ? CLUSTER_BITS : FORM == 4 ? CODE_BITS + WEIGHT_BITS : CODE_BITS;
  localparam TREE_BITS = TERM_BITS + $clog2(TERMS);
  localparam PLANES = FORM == 2 || FORM == 3 ? WEIGHT_BITS : 1;
  localparam TOTAL_BITS = TREE_BITS + (PLANES == 1 ? 0 : 1 << $clog2(PLANES));

  wire unused = &{1'b0, PRODUCT_BITS == 0, PRODUCTS, CLUSTER_SUMS};
  wire [PLANES*TREE_BITS-1:0] plane_sums;
  wire [TOTAL_BITS-1:0] total;

  genvar p, t, n, b;
  generate
    for (p = 0; p < PLANES; p = p + 1) begin : plane
      wire [TERMS*TERM_BITS-1:0] terms;
      for (t = 0; t < TERMS; t = t + 1) begin : term
        if (FORM == 0) begin : looked_up
          localparam INDEX_BITS = CODE_BITS + WEIGHT_BITS;
          wire [CLUSTER*PRODUCT_BITS-1:0] products;
          wire [TERM_BITS-1:0] cluster_sum;
          for (n = 0; n < CLUSTER; n = n + 1) begin : lane
            localparam LANE = t * CLUSTER + n;
            if (LANE < LANES) begin : present
              wire [INDEX_BITS-1:0] index = {weights[LANE*WEIGHT_BITS+:WEIGHT_BITS], codes[LANE*CODE_BITS+:CODE_BITS]};
              for (b = 0; b < PRODUCT_BITS; b = b + 1) begin : place
                localparam [(1<<INDEX_BITS)-1:0] TRUTH = PRODUCTS[b<<INDEX_BITS+:1<<INDEX_BITS];
                assign products[n*PRODUCT_BITS+b] = TRUTH[index];
              end
            end else begin : absent
              assign products[n*PRODUCT_BITS+:PRODUCT_BITS] = 0;
            end
          end
          for (b = 0; b < TERM_BITS; b = b + 1) begin : place
            localparam ENTRIES = 1 << CLUSTER * PRODUCT_BITS;
            localparam [ENTRIES-1:0] TRUTH = CLUSTER_SUMS[b*ENTRIES+:ENTRIES];
            assign cluster_sum[b] = CLUSTER == 1 ? products[b%PRODUCT_BITS] : TRUTH[products];
          end
          reg [TERM_BITS-1:0] held;
          always @(posedge clk) held <= cluster_sum;
          assign terms[t*TERM_BITS+:TERM_BITS] = held;
        end else if (FORM == 4) begin : multiplied
          wire signed [CODE_BITS:0] code = {1'b0, codes[t*CODE_BITS+:CODE_BITS]};
          wire signed [WEIGHT_BITS-1:0] weight = weights[t*WEIGHT_BITS+:WEIGHT_BITS];
          reg signed [TERM_BITS-1:0] product;
          always @(posedge clk) product <= code * weight;
          assign terms[t*TERM_BITS+:TERM_BITS] = {!product[TERM_BITS-1], product[TERM_BITS-2:0]};
        end else begin : selected
          wire [CODE_BITS-1:0] code = codes[t*CODE_BITS+:CODE_BITS];
          wire counts = FORM == 1 ? WEIGHT_BITS == 1 || weights[(t+1)*WEIGHT_BITS-1] : weights[t*WEIGHT_BITS+p];
          wire negative = FORM == 1 ? weights[t*WEIGHT_BITS] : FORM == 3 && p == PLANES - 1;
          assign terms[t*TERM_BITS+:TERM_BITS] = {CODE_BITS{counts}} & (code ^ {CODE_BITS{negative}});
        end
      end
      pleat_tree #(.COUNT(TERMS), .TERM_BITS(TERM_BITS)) lanes (
          .clk(clk), .terms(terms), .result(plane_sums[p*TREE_BITS+:TREE_BITS]));
    end
  endgenerate

  pleat_tree #(.COUNT(PLANES), .TERM_BITS(TREE_BITS), .KIND(1)) planes (.clk(clk), .terms(plane_sums), .result(total));
  pleat_resize #(.FROM(TOTAL_BITS), .TO(SUM_BITS)) to_sum (.value(total), .resized(sum));
endmodule

`default_nettype wire
