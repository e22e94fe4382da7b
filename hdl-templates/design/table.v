// The {{ contents }}. Each bank gives its word {% if cycles == 0 %}with{% else if cycles == 1 %}in the cycle after{% else %}two cycles after{% endif %} its address{% if cycles == 0 %}, or from a block a cycle later{% endif %}.
`default_nettype none

{% if is_kept_apart %}(* keep_hierarchy = "yes" *)
{% endif %}module {{ module }} (
    input wire clk,
    input wire [{{ address_width - 1 }}:0] address,
    output wire [{{ data_width - 1 }}:0] data
);
{%- if cycles > 1 %}
  reg [{{ address_width - 1 }}:0] lut_address;
  always @(posedge clk) lut_address <= address;
{%- else %}
  wire [{{ address_width - 1 }}:0] lut_address = address;
{%- endif %}
  wire unused = &{1'b0, clk, lut_address};
{%- if let Some(core) = core %}
  wire [{{ core.data_width - 1 }}:0] varying;
  {{ core.module }} luts (.clk(clk), .address(lut_address), .data(varying));
{%- endif %}
{%- for choice in choices %}
{%- let n = loop.index0 %}

  // The clock leaves no time to choose among blocks ahead of their register, so each stretch is a memory of its own.
  wire [{{ choice.width - 1 }}:0] stretches{{ n }}[0:{{ choice.stretches - 1 }}];
  reg [{{ choice.index_bits - 1 }}:0] stretch{{ n }};
  always @(posedge clk) stretch{{ n }} <= lut_address[{{ choice.index_start }}+:{{ choice.index_bits }}];
  assign {{ choice.target }} = stretches{{ n }}[stretch{{ n }}];
{%- endfor %}
{%- for bank in banks %}
{%- let n = loop.index0 %}
{% if let Some(word) = bank.expression %}
  assign {{ bank.target }} = {{ word }};
{%- else if cycles == 0 && !bank.is_block && !is_kept_apart %}
  {#- Yosys would move the address's register behind a memory, and the words could then not join their readers' LUTs. #}
  wire [{{ bank.width - 1 }}:0] bank{{ n }}[0:{{ bank.depth - 1 }}];
{%- for page in bank.pages %}
  assign bank{{ n }}[{{ page.start }}] = {{ page.literal }};
{%- endfor %}
  assign {{ bank.target }} = bank{{ n }}[lut_address[{{ bank.address_start }}+:{{ bank.address_bits }}]];
{%- else %}
  {#- Yosys reads rom_block first. It would take "distributed" to mean a RAM, and Vivado knows no other word for LUTs. #}
  (* {% if bank.is_block %}rom_style = "block"{% else %}rom_block = "logic", rom_style = "distributed"{% endif %} *) reg [{{ bank.width - 1 }}:0] bank{{ n }}[0:{{ bank.depth - 1 }}];
{%- if cycles == 0 && !bank.is_block %}
  wire [{{ bank.width - 1 }}:0] word{{ n }} = bank{{ n }}[lut_address[{{ bank.address_start }}+:{{ bank.address_bits }}]];
{%- else %}
  reg [{{ bank.width - 1 }}:0] word{{ n }};
  always @(posedge clk) word{{ n }} <= bank{{ n }}[{% if !bank.is_block %}lut_{% endif %}address[{{ bank.address_start }}+:{{ bank.address_bits }}]];
{%- endif %}
{%- if bank.is_block && cycles > 1 %}
  reg [{{ bank.width - 1 }}:0] held{{ n }};
  always @(posedge clk) held{{ n }} <= word{{ n }};
  assign {{ bank.target }} = held{{ n }};
{%- else %}
  assign {{ bank.target }} = word{{ n }};
{%- endif %}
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

