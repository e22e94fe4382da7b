"""The one Yosys script that both pleat's and a peer's Verilog go through."""

import json
import re
from pathlib import Path

from driver.cache import Cache, version
from driver.process import Failure, run

NETLIST = "netlist.v"
# Synthesis leaves CARRY4 without its delays, and `sta` would end every path there; so the library is read again.
SCRIPT = """\
synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -top {top}
tee -q -o cells.json stat -json
write_verilog -noattr {netlist}
read_verilog -overwrite -lib -specify +/xilinx/cells_sim.v
setattr -mod -unset keep_hierarchy
flatten
tee -q -o timing.txt sta
"""
# The LUT sites of shift registers and LUT memories, as `pleat synth` counts them.
MEMORY_SITES = {
    1: ("SRL", "RAM32X1S", "RAM64X1S"),
    2: ("RAM32X1D", "RAM64X1D", "RAM128X1S"),
    4: ("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"),
}


def cell_models(folder: Path) -> Path:
    """A copy of Yosys's models of AMD's cells."""
    run("yosys", "-q", "-p", "write_file cells_sim.v +/xilinx/cells_sim.v", folder=folder)
    return folder / "cells_sim.v"


def verilog_reader(sources: list[Path]) -> str:
    return "".join(f'read_verilog -defer "{file}"\n' for file in sources)


def synthesize_flat(cache: Cache, sources: list[Path], reader: str, top: str, work: Path) -> dict[str, float]:
    """`reader` has the commands that read the `sources`."""
    script = reader + SCRIPT.format(top=top, netlist=NETLIST)

    def synthesize_afresh() -> tuple[dict[str, int], int]:
        work.mkdir(parents=True, exist_ok=True)
        (work / "flat.ys").write_text(script)
        run("yosys", "-q", "-l", "yosys.log", "flat.ys", folder=work)
        arrival = re.search(r"Latest arrival time in .* is (\d+)", (work / "timing.txt").read_text())
        if not arrival:
            raise Failure(f"`sta` found no path; see {work / 'yosys.log'}")
        return json.loads((work / "cells.json").read_text())["design"]["num_cells_by_type"], int(arrival[1])

    cells, picoseconds = cache.get([script, version("yosys")], sources, synthesize_afresh)

    def count(*prefixes: str) -> int:
        return sum(number for kind, number in cells.items() if kind.startswith(prefixes))

    memory = sum(sites * count(*kinds) for sites, kinds in MEMORY_SITES.items())
    return {
        "logic_lut": count("LUT"),
        "inverters": count("INV"),
        "memory_lut": memory,
        "lut": count("LUT", "INV") + memory,
        "ff": count("FD"),
        "carry": count("CARRY"),
        "bram36": count("RAMB36") + count("RAMB18") / 2,
        "dsp": count("DSP48"),
        "path_ns": picoseconds / 1000,
    }
