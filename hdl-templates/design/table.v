// The {{ contents }}. Each bank gives its word in the cycle after its address.
`default_nettype none

{% if is_kept_apart %}(* keep_hierarchy *)
{% endif %}module {{ module }} (
    input wire clk,
    input wire [{{ address_width - 1 }}:0] address,
    output wire [{{ data_width - 1 }}:0] data
);
  wire unused = &{1'b0, clk, address};
{%- if let Some(core) = core %}
  wire [{{ core.data_width - 1 }}:0] varying;
  {{ core.module }} luts (.clk(clk), .address(address), .data(varying));
{%- endif %}
{%- for bank in banks %}
{%- let n = loop.index0 %}
{% if let Some(word) = bank.expression %}
  assign data[{{ bank.data_start }}+:{{ bank.width }}] = {{ word }};
{%- else %}
  (* rom_style = "{{ bank.style }}" *) reg [{{ bank.width - 1 }}:0] bank{{ n }}[0:{{ bank.depth - 1 }}];
  reg [{{ bank.width - 1 }}:0] word{{ n }};
  always @(posedge clk) word{{ n }} <= bank{{ n }}[address[{{ bank.address_start }}+:{{ bank.address_bits }}]];
  assign data[{{ bank.data_start }}+:{{ bank.width }}] = word{{ n }};
{%- for page in bank.pages %}
{%- if page.words == 1 %}
  initial bank{{ n }}[{{ page.start }}] = {{ page.literal }};
{%- else %}
  localparam [{{ page.words * bank.width - 1 }}:0] PAGE{{ n }}_{{ page.start }} = {{ page.literal }};
  initial begin : page{{ n }}_{{ page.start }}
    integer i;
    for (i = 0; i < {{ page.words }}; i = i + 1) bank{{ n }}[{{ page.start }}+i] = PAGE{{ n }}_{{ page.start }}[i*{{ bank.width }}+:{{ bank.width }}];
  end
{%- endif %}
{%- endfor %}
{%- endif %}
{%- endfor %}
endmodule

`default_nettype wire

