"""Runs alkaid on the same model as pleat, checks that it computes the same function, and synthesizes it."""

import re
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.special import softmax

from benchmarks.alkaid_design import TOP, trace_model, write_verilog
from benchmarks.flat_synthesis import synthesize_flat, verilog_reader
from driver.cache import Cache
from driver.process import Failure


def measure_variants(
    cache: Cache, model: Path, input_datatype: str, latency_cutoff: float, work: Path
) -> dict[str, dict[str, float]]:
    """The figures with and without ternary adders. `model` is a model's folder."""
    fixed = re.fullmatch(r"FIXED<(\d+),(\d+)>", input_datatype)
    if not fixed:
        raise Failure(f"alkaid needs a FIXED input, not {input_datatype}")
    logic = trace_model(model / "model.onnx", int(fixed[1]), int(fixed[2]))
    scores = logic.predict(np.load(model / "input.npy"), n_threads=1)
    # The slack covers the float32 digits of the expected file, and is far below one step of a score.
    if not np.allclose(softmax(scores, axis=1), np.load(model / "expected_output.npy"), rtol=1e-5, atol=0):
        raise Failure("alkaid's design does not give the model's outputs, so the two cannot be compared")
    variants = {}
    for fuses in (True, False):
        folder = work / ("fused" if fuses else "unfused")
        sources, stages = write_verilog(logic, folder, latency_cutoff, fuses)
        name = f"alkaid {version('alkaid')}, ternary_fuse {'on' if fuses else 'off'}"
        cells = synthesize_flat(cache, sources, verilog_reader(sources), TOP, folder / "synth")
        variants[name] = {"latency": stages} | cells
    return variants
