#!/bin/sh
# Does what `pleat synth` does, and leaves the results in work/.
set -e
cd "$(dirname "$0")"
mkdir -p work
yosys -q -l work/yosys.log synth.ys
yosys -qq -p 'read_json work/netlist.json; delete =A:blackbox =A:whitebox; read_verilog -lib -specify +/xilinx/cells_sim.v; setattr -mod -unset keep_hierarchy; flatten; tee -q -o work/longest_path.txt sta pleat_top' ||
    echo "This Yosys cannot find the longest path" >&2
