"""Simulates the netlists that Yosys writes for the designs of designs/netlists.yaml."""

from typing import Any

import numpy as np

from benchmarks.bench import Bench, read_settings

COLUMNS = ["Design", "Device", "LUT, synthesized", "DSP, synthesized", "Frames", "Outputs of the netlist, simulated"]


def measure(bench: Bench) -> None:
    def row(name: str, settings: dict[str, Any]) -> list[object]:
        model = bench.models / settings["model"]
        design = bench.build(f"netlists/{name}", settings["model"], settings["flags"], "--device", settings["device"])
        design.synthesize(route=False)
        data = ["--input", model / "input.npy", "--expect", model / "expected_output.npy"]
        design.run("sim", "--netlist", *data)
        cells = design.report("ooc_synth_and_timing")
        frames = len(np.load(model / "input.npy"))
        return [name, settings["device"], cells["LUT"], cells["DSP"], frames, "exact"]

    bench.tabulate(COLUMNS, read_settings("netlists.yaml"), row)
