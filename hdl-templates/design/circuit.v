// The sums of products of {{ owner }}, which come {{ cycles }} cycles after their inputs.
// Nets are named by their kind: g for gates, s for sums, p for products and r for registers.
`default_nettype none

module {{ module }} (
    input wire clk,
{%- for input in inputs %}
    input wire [{{ input.port_width - 1 }}:0] {{ input.name }},
{%- endfor %}
    output wire [{{ port_width - 1 }}:0] sums
);
{%- if idle_bits > 0 %}
  // The last copy has outputs to spare.
{%- for input in inputs %}{% if input.idle_bits > 0 %}
  wire [{{ input.width * copies - 1 }}:0] all_{{ input.name }} = { {%- if keeps_idle_sums %}{{ input.name }}[{{ input.idle_bits - 1 }}:0]{% else %}{{ input.idle_bits }}'b0{% endif %}, {{ input.name }}};
{%- endif %}{% endfor %}
  wire [{{ output_width * copies - 1 }}:0] all_sums;
  {% if keeps_idle_sums %}(* keep *) {% endif %}wire [{{ idle_bits - 1 }}:0] unused_sums;
  assign {unused_sums, sums} = all_sums;
{%- endif %}
{%- for input in inputs %}{% if input.is_shared %}
  wire [{{ input.width - 1 }}:0] own_{{ input.name }} = {{ input.name }};
{%- endif %}{% endfor %}
{%- for statement in shared %}
  {{ statement }}
{%- endfor %}
  genvar n;
  generate
    for (n = 0; n < {{ copies }}; n = n + 1) begin : copy
{%- for input in inputs %}{% if !input.is_shared %}
      wire [{{ input.width - 1 }}:0] own_{{ input.name }} = {% if input.idle_bits > 0 %}all_{% endif %}{{ input.name }}{% if input.port_width > input.width %}[n*{{ input.width }}+:{{ input.width }}]{% endif %};
{%- endif %}{% endfor %}
{%- for stage in stages %}

      // Stage {{ loop.index0 }}
{%- for statement in stage %}
      {{ statement }}
{%- endfor %}
{%- endfor %}

      assign {% if idle_bits > 0 %}all_{% endif %}sums[n*{{ output_width }}+:{{ output_width }}] = {{ output }};
      wire unused = &{{ unused }};
    end
  endgenerate
endmodule

`default_nettype wire

