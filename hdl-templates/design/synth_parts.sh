#!/bin/sh
# Does what `pleat synth` does, and leaves the results in each device's work/.
set -e
cd "$(dirname "$0")"
{%- for part in parts %}
sh {{ part }}/run.sh
{%- endfor %}

