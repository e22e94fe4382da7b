"""The time and memory of `pleat build`."""

import math
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

import onnx

from benchmarks import stopwatch
from benchmarks.bench import Bench
from driver.process import run

RUNS = 5
MODELS = ["tfc_w2a2", "cnv_w2a2", "mlperf_vww", "espcn_resize"]
ENLARGED = "espcn_resize, ten times the pixels"


def enlarge(source: Path, target: Path, pixel_factor: float) -> Path:
    model = onnx.load(source)
    for dim in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        dim.dim_value = round(dim.dim_value * math.sqrt(pixel_factor))
    onnx.save(model, target)
    return target


def time_build(pleat: Path, model: Path, flags: str) -> tuple[float, float]:
    """The seconds and the resident megabytes of one build into a new folder."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [pleat, "build", model, "-o", Path(scratch, "out"), *shlex.split(flags)]
        seconds, megabytes = run(sys.executable, stopwatch.__file__, *command).split()
    return float(seconds), float(megabytes)


def measure(bench: Bench) -> None:
    def row(name: str, model: str) -> list[object]:
        file, flags = bench.models / model / "model.onnx", bench.own_flags(model)
        if name == ENLARGED:
            file = enlarge(file, bench.workspace.subfolder("builds") / "enlarged.onnx", 10)
            flags = "--target-cycles 10000000"
        seconds, megabytes = zip(*(time_build(bench.workspace.pleat, file, flags) for _ in range(RUNS)), strict=True)
        return [name, f"`{flags}`", f"{statistics.median(seconds):.2f}", round(max(megabytes))]

    cases = {model: model for model in MODELS} | {ENLARGED: "espcn_resize"}
    # One at a time whatever --jobs says, so that the builds do not slow each other.
    bench.tabulate(["Model", "Flags", "Seconds, measured", "Peak MB, measured"], cases, row, jobs=1)
