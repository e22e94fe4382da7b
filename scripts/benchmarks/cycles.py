"""Estimated against simulated cycles, and the accuracy in simulation."""

import shlex
from pathlib import Path

import numpy as np

from benchmarks.bench import RAW_PIXELS, SETTINGS, Bench

COLUMNS = ["Design", "Interval, estimated", "simulated", "Latency, estimated", "simulated", "Top-1, simulated"]


def unpack_mnist(archive: Path, folder: Path) -> Path:
    data = np.load(archive)
    np.save(folder / "input.npy", data["images"])
    np.save(folder / "labels.npy", data["labels"])
    return folder


def measure(bench: Bench) -> None:
    def row(model: str, case: tuple[str, str, Path]) -> list[object]:
        condition, flags, data = case
        design = bench.build(f"cycles/{model}", model, flags)
        printed = design.run("sim", "--input", data / "input.npy", "--labels", data / "labels.npy")
        levels = [design.report(name) for name in ("estimate_network_performance", "rtlsim_performance")]
        figures = [level[key] for key in ("interval_cycles", "latency_cycles") for level in levels]
        return [f"{model}, {condition}", *figures, printed.split("Top-1 accuracy: ")[1].splitlines()[0]]

    folding = shlex.join(["--folding", str(SETTINGS / "cnv_w2a2_finn.yaml")])
    cases = {"cnv_w2a2": ("FINN's PE and SIMD", folding, bench.models / "cnv_w2a2")}
    if bench.mnist:
        mnist = unpack_mnist(bench.mnist, bench.workspace.subfolder("mnist"))
        cases["tfc_w2a2"] = ("raw pixels to top-1", RAW_PIXELS, mnist)
    bench.tabulate(COLUMNS, cases, row)
