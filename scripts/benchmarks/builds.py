"""The time and memory of `pleat build`."""

import math
import shlex
from pathlib import Path

import onnx

from benchmarks.bench import Bench
from benchmarks.timing import usage_of

MODELS = ["tfc_w2a2", "cnv_w2a2", "mlperf_vww", "espcn_resize"]
ENLARGED = "espcn_resize, ten times the pixels"


def enlarge(source: Path, target: Path, pixel_factor: float) -> Path:
    model = onnx.load(source)
    for dim in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        dim.dim_value = round(dim.dim_value * math.sqrt(pixel_factor))
    onnx.save(model, target)
    return target


def measure(bench: Bench) -> None:
    def row(name: str, model: str) -> list[object]:
        file, flags = bench.models / model / "model.onnx", bench.own_flags(model)
        if name == ENLARGED:
            file = enlarge(file, bench.workspace.subfolder("builds") / "enlarged.onnx", 10)
            flags = "--target-cycles 10000000"
        usage = usage_of(bench.workspace.pleat, "build", file, "-o", "out", *shlex.split(flags))
        return [name, f"`{flags}`", f"{usage.seconds:.2f}", round(usage.megabytes)]

    cases = {model: model for model in MODELS} | {ENLARGED: "espcn_resize"}
    # One at a time whatever --jobs says, so that the builds do not slow each other.
    bench.tabulate(["Model", "Flags", "Seconds, measured", "Peak MB, measured"], cases, row, jobs=1)
