--cc --exe --prefix Vbench --top-module {{ top }}_bench
-O3 --x-assign fast --unroll-count 64 --output-split 100000 --output-split-cfuncs 2000 -Wno-fatal -Wno-lint -Wno-style
-F ../rtl/files.f
{{ top }}_probe.v
{%- if has_registers %}
{{ top }}_host.v
{%- endif %}
{%- if has_feeds %}
{{ top }}_feed.v
{%- endif %}
{{ top }}_bench.v
main.cpp

