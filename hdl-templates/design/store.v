// The {{ contents }}, which a host loads. interface.json lists the memories.
`default_nettype none

module {{ module }} (
    input wire clk,
    input wire [{{ load_width - 1 }}:0] load,
    input wire [{{ address_width - 1 }}:0] address,
    output wire [{{ data_width - 1 }}:0] data
);
  wire unused = &{1'b0, address};
{% for cell in cells %}
{{ cell }}
{% endfor -%}
endmodule

`default_nettype wire

