// A streaming accelerator across {{ cells.len() }} devices, written by pleat. interface.json describes its ports.
// Plain wires stand for the links between the devices here, so that the parts can be simulated together.
`default_nettype none

module {{ module }} (
{%- include "ports.v" %}
{%- for port in weight_ports %},
    {{ port }}
{%- endfor %}
);
{%- for link in links %}
  wire [{{ link.width - 1 }}:0] {{ link.name }}_tdata;
  wire {{ link.name }}_tvalid, {{ link.name }}_tready;
{%- endfor %}
{% for cell in cells %}
{{ cell }}
{% endfor -%}
endmodule

`default_nettype wire

