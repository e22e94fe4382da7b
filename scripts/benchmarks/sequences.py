"""Transformers and recurrent networks: cycles, the use of their lanes, and estimated against synthesized cells."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import Bench, read_settings
from benchmarks.estimates import Count
from benchmarks.hardware import simulated_figures
from driver.design import Design, small_blocks

COLUMNS = [
    "Design",
    "Interval, simulated",
    "Latency, simulated",
    "Lanes",
    "Busy",
    "LUT, synthesized",
    "Error of its estimate",
    "FF",
    "BRAM",
    "DSP",
    "MHz, routed",
    "Missed",
]


@dataclass
class Row:
    """An entry of designs/sequences.yaml."""

    model: str
    # Without these, the model's flags.txt applies.
    flags: str | None = None
    most_interval: float | None = None
    least_busy: float | None = None
    most_lut_error: float | None = None
    least_mhz: float | None = None


def lanes_and_their_use(design: Design, interval: float) -> tuple[int, float]:
    design.run("profile")
    layers = design.report("profile")["layers"].values()
    lanes = sum(layer["mac_lanes"] for layer in layers)
    return lanes, sum(layer["macs"] for layer in layers) / (lanes * interval)


def measure_row(bench: Bench, folder: Path, name: str, row: Row) -> list[object]:
    model = folder / row.model
    flags = row.flags or (model / "flags.txt").read_text().strip()
    design = bench.workspace.build(f"sequences/{name}", model / "model.onnx", *flags.split())
    cycles = simulated_figures(model, flags, design)
    lanes, busy = lanes_and_their_use(design, cycles["interval"])
    design.synthesize(route=row.least_mhz is not None)
    cells = design.report("ooc_synth_and_timing")
    luts = Count(design.report("estimate_layer_resources")["total"]["LUT"], cells["LUT"])
    mhz = cells.get("fmax_mhz")
    verdicts = {
        "interval": row.most_interval is None or cycles["interval"] <= row.most_interval,
        "lanes": row.least_busy is None or busy >= row.least_busy,
        "estimate": row.most_lut_error is None or luts.is_within(row.most_lut_error),
        "clock": row.least_mhz is None or (mhz or 0) >= row.least_mhz,
    }
    return [
        name,
        cycles["interval"],
        cycles["latency"],
        lanes,
        f"{busy:.0%}",
        cells["LUT"],
        f"{luts.error:+.1%}",
        cells["FF"],
        small_blocks(cells),
        cells["DSP"],
        mhz and round(mhz, 1),
        ", ".join(f"**{goal}**" for goal, holds in verdicts.items() if not holds) or "none",
    ]


def measure(bench: Bench) -> None:
    if folder := bench.sequences:
        rows = {name: Row(**settings) for name, settings in read_settings("sequences.yaml").items()}
        bench.tabulate(COLUMNS, rows, lambda name, row: measure_row(bench, folder, name, row))
