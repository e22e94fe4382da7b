
    input wire clk,
    input wire rst_n
{%- for port in ports %},
{%- if port.is_input %}
    input wire [{{ port.width - 1 }}:0] {{ port.prefix }}_tdata,
    input wire {{ port.prefix }}_tvalid,
    output wire {{ port.prefix }}_tready
{%- else %}
    output wire [{{ port.width - 1 }}:0] {{ port.prefix }}_tdata,
    output wire {{ port.prefix }}_tvalid,
    input wire {{ port.prefix }}_tready
{%- endif %}
{%- if port.has_last() %},
    output wire {{ port.prefix }}_tlast
{%- endif %}
{%- endfor %}
