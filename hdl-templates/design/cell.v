  {{ module }} {% if !parameters.is_empty() -%}
#(
  {%- for (parameter, value) in parameters %}
      .{{ parameter }}({{ value }}){% if !loop.last %},{% endif %}
  {%- endfor %}
  ) {% endif %}{{ name }} (
  {%- for (port, signal) in connections %}
      .{{ port }}({{ signal }}){% if !loop.last %},{% endif %}
  {%- endfor %}
  );
