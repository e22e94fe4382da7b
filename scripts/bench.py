"""Measures the time and memory of builds, and the cycles, size and clock of designs. Prints Markdown tables."""

import argparse
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUNS = 5
SETTINGS = Path(__file__).parent / "designs"
RAW_PIXELS = "--input-datatype UINT8 --input-scale 0.00392156862745098 --top-k 1 --target-cycles 64"


@dataclass
class Bench:
    pleat: Path
    models: Path
    scratch: Path

    def run(self, *arguments: object) -> str:
        done = subprocess.run([self.pleat, *map(str, arguments)], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def build(self, model: str, flags: str) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        self.run("build", self.models / model / "model.onnx", "-o", folder, *shlex.split(flags))
        return folder

    def python(self, program: str, *arguments: object) -> None:
        """Runs in a process of its own, since a child's peak memory starts from that of its parent."""
        subprocess.run([sys.executable, "-c", program, *map(str, arguments)], check=True)

    def time_build(self, model: Path, flags: str) -> tuple[float, float]:
        """The median seconds and the greatest resident megabytes."""
        seconds, megabytes = [], []
        for run in range(RUNS):
            folder = Path(tempfile.mkdtemp(dir=self.scratch), str(run))
            started = time.monotonic()
            command = [str(self.pleat), "build", str(model), "-o", str(folder), *shlex.split(flags)]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"failed: {shlex.join(command)}")
            seconds.append(time.monotonic() - started)
            megabytes.append(usage.ru_maxrss * 1024 / 1e6)
        return statistics.median(seconds), max(megabytes)


ENLARGE = """
import onnx, sys
model = onnx.load(sys.argv[1])
for dim in model.graph.input[0].type.tensor_type.shape.dim[2:]:
    dim.dim_value = round(dim.dim_value * float(sys.argv[3]))
onnx.save(model, sys.argv[2])
"""

UNPACK_MNIST = """
import numpy, sys
data = numpy.load(sys.argv[1])
numpy.save(sys.argv[2], data["images"])
numpy.save(sys.argv[3], data["labels"])
"""


def report(folder: Path, name: str) -> Any:
    return json.loads((folder / "report" / f"{name}.json").read_text())


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def builds(bench: Bench) -> None:
    header("Model", "Flags", "Seconds, measured", "Peak MB, measured")
    names = ["tfc_w2a2", "cnv_w2a2", "mlperf_vww", "espcn_resize"]
    cases = [
        (name, bench.models / name / "model.onnx", (bench.models / name / "flags.txt").read_text()) for name in names
    ]
    enlarged = bench.scratch / "enlarged.onnx"
    bench.python(ENLARGE, cases[-1][1], enlarged, math.sqrt(10))
    cases.append(("espcn_resize, ten times the pixels", enlarged, "--target-cycles 10000000"))
    for name, model, flags in cases:
        seconds, megabytes = bench.time_build(model, flags)
        row(name, f"`{flags.strip()}`", f"{seconds:.2f}", round(megabytes))


def cycles(bench: Bench, mnist: Path | None) -> None:
    header("Design", "Interval, estimated", "simulated", "Latency, estimated", "simulated", "Top-1, simulated")
    cnv = bench.models / "cnv_w2a2"
    folding = f"--folding {shlex.quote(str(SETTINGS / 'cnv_w2a2_finn.yaml'))}"
    cases = [("cnv_w2a2", "FINN's PE and SIMD", folding, cnv / "input.npy", cnv / "labels.npy")]
    if mnist:
        images, labels = bench.scratch / "images.npy", bench.scratch / "labels.npy"
        bench.python(UNPACK_MNIST, mnist, images, labels)
        cases.append(("tfc_w2a2", "raw pixels to top-1", RAW_PIXELS, images, labels))
    for model, condition, flags, images, labels in cases:
        folder = bench.build(model, flags)
        accuracy = bench.run("sim", folder, "--input", images, "--labels", labels).split("Top-1 accuracy: ")[1].strip()
        levels = [report(folder, name) for name in ("estimate_network_performance", "rtlsim_performance")]
        figures = [level[key] for key in ("interval_cycles", "latency_cycles") for level in levels]
        row(f"{model}, {condition}", *figures, accuracy)


def routing(bench: Bench) -> None:
    header("Design", "Device", "Interval", "LUT, estimated", "synthesized", "FF", "BRAM", "DSP", "MHz, routed")
    cases = [
        ("tfc_w1a1", "ice40-up5k", "--target-cycles 1024 --clock-mhz 40"),
        ("tfc_w2a2", "ecp5-85k", RAW_PIXELS),
    ]
    for model, device, flags in cases:
        folder = bench.build(model, f"{flags} --device {device}")
        bench.run("synth", folder)
        routed = report(folder, "ooc_synth_and_timing")
        interval = report(folder, "estimate_network_performance")["interval_cycles"]
        estimated = round(report(folder, "estimate_layer_resources")["total"]["LUT"])
        cells = [routed[key] for key in ("LUT", "FF", "BRAM", "DSP")]
        row(model, device, interval, estimated, *cells, f"{routed['fmax_mhz']:.1f}")


def main() -> None:
    parts = ["builds", "cycles", "routing"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="a folder with a subfolder for each model; see docs/benchmarks.md")
    parser.add_argument("--pleat", type=Path, required=True)
    parser.add_argument("--mnist", type=Path, help="the MNIST test set, with the arrays `images` and `labels`")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.pleat, arguments.models, Path(scratch))
        if "builds" in arguments.only:
            builds(bench)
        if "cycles" in arguments.only:
            cycles(bench, arguments.mnist)
        if "routing" in arguments.only:
            routing(bench)


if __name__ == "__main__":
    main()
