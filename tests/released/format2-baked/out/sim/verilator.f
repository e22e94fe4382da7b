--cc --exe --prefix Vbench --top-module net_bench
-O3 --x-assign fast --unroll-count 64 --output-split 100000 --output-split-cfuncs 2000 -Wno-fatal -Wno-lint -Wno-style
-F ../rtl/files.f
net_probe.v
net_sender.v
net_receiver.v
net_bench.v
main.cpp
