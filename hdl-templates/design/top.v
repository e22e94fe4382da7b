// A streaming accelerator, written by pleat. interface.json describes its ports.
//
// Input:  {{ input.summary }}
// Output: {{ output.summary }}
// Element 0 of a beat is in the low bits. rst_n is synchronous.
`default_nettype none

module {{ module }} (
    input wire clk,
    input wire rst_n,
    input wire [{{ input.port_width - 1 }}:0] s_axis_tdata,
    input wire s_axis_tvalid,
    output wire s_axis_tready,
    output wire [{{ output.port_width - 1 }}:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input wire m_axis_tready,
    output wire m_axis_tlast
);
{%- for stream in streams %}
  wire [{{ stream.width - 1 }}:0] {{ stream.name }}_data;
  wire {{ stream.name }}_valid, {{ stream.name }}_ready;
{%- endfor %}
  wire [{{ output.width - 1 }}:0] result;
  wire unused = &{1'b0, s_axis_tdata};

  // The streams inside carry unsigned codes, so the top bit of a signed element is inverted at the ports.
  assign {{ input.stream }}_data = s_axis_tdata[{{ input.width - 1 }}:0]{{ input.inversion }};
  assign {{ input.stream }}_valid = s_axis_tvalid;
  assign s_axis_tready = {{ input.stream }}_ready;
  assign m_axis_tdata = {% if output.port_width > output.width %}{ {{- output.port_width - output.width }}'b0, result}{% else %}result{% endif %};
  assign m_axis_tvalid = {{ output.stream }}_valid;
  assign {{ output.stream }}_ready = m_axis_tready;
{% for cell in cells %}
{{ cell }}
{% endfor -%}
endmodule

`default_nettype wire

