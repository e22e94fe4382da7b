"""Checks in Icarus that the netlist of FINN's layer gives the model's outputs, and counts its cycles."""

from pathlib import Path

import numpy as np

from benchmarks.finn.dense import Dense, word, write_words
from benchmarks.flat_synthesis import NETLIST, cell_models
from driver.process import Failure, run

BENCH = Path(__file__).with_name("bench.sv")


def simulate(layer: Dense, model: Path, work: Path) -> dict[str, float]:
    """`model` is a model's folder, and `work` is where the layer was synthesized."""
    frames = np.load(model / "input.npy").astype(np.int64)
    expected = np.load(model / "expected_output.npy").astype(np.int64)
    lanes, bits = (1, layer.levels.bit_length()) if layer.levels else (layer.pe, layer.sum_bits)
    inputs = [word(beat, layer.code_bits) for beat in frames.reshape(-1, layer.simd)]
    outputs = [word(beat, bits) for beat in expected.reshape(-1, lanes)]
    write_words(work / "input.hex", inputs)

    sizes = {"IN_BITS": layer.simd * layer.code_bits, "OUT_BITS": lanes * bits}
    sizes |= {"IN_BEATS": len(inputs), "OUT_BEATS": len(outputs)}
    flags = [f"-Pbench.{name}={value}" for name, value in sizes.items()]
    run("iverilog", "-g2012", "-s", "bench", "-o", "bench.vvp", *flags, cell_models(work), NETLIST, BENCH, folder=work)
    lines = run("vvp", "-n", "bench.vvp", folder=work).splitlines()
    beats = [line.split()[1:] for line in lines if line.startswith("beat ")]
    if [value.lstrip("0") for _, value in beats] != [f"{value:x}".lstrip("0") for value in outputs]:
        raise Failure("FINN's layer does not give the model's outputs, so the two cannot be compared")
    frame_beats = len(outputs) // len(frames)
    ends = [int(cycle) for cycle, _ in beats[frame_beats - 1 :: frame_beats]]
    return {"interval": ends[-1] - ends[-2], "latency": ends[0]}
