// {{ summary }}
`default_nettype none

module {{ module }} (
    input wire clk,
    input wire rst_n
{%- for stream in inputs %},
    input wire [{{ stream.width - 1 }}:0] {{ stream.name }}_data,
    input wire {{ stream.name }}_valid,
    output wire {{ stream.name }}_ready
{%- endfor %}
{%- for stream in outputs %},
    output wire [{{ stream.width - 1 }}:0] {{ stream.name }}_data,
    output wire {{ stream.name }}_valid,
    input wire {{ stream.name }}_ready
{%- endfor %}
{%- if let Some(width) = load_width %},
    input wire [{{ width - 1 }}:0] load
{%- endif %}
{%- for monitor in monitors %},
    output wire [{{ monitor.width - 1 }}:0] {{ monitor.name }}
{%- endfor %}
);
{%- for stream in streams %}
  wire [{{ stream.width - 1 }}:0] {{ stream.name }}_data;
  wire {{ stream.name }}_valid, {{ stream.name }}_ready;
{%- endfor %}
{%- for wire in wires %}
  wire [{{ wire.width - 1 }}:0] {{ wire.name }};
{%- endfor %}
{%- if !partly_used.is_empty() %}
  wire unused = &{1'b0, {{ partly_used.join(", ") }}};
{%- endif %}
{%- for (wire, value) in assignments %}
  assign {{ wire }} = {{ value }};
{%- endfor %}
{% for cell in cells %}
{{ cell }}
{% endfor -%}
endmodule

`default_nettype wire

