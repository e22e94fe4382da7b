"""The size and speed of the designs in designs/hardware, against their peers and their limits."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import device_limit, limits
from benchmarks.alkaid_peer import measure_variants
from benchmarks.bench import SETTINGS, Bench, read_settings
from benchmarks.flat_synthesis import synthesize_flat, verilog_reader
from driver.design import Design
from driver.markdown import Table, text
from driver.process import Failure

Figures = dict[str, float]

COLUMNS = {
    "interval": "Interval, simulated",
    "latency": "Latency, simulated",
    "lut": "LUT, synthesized",
    "ff": "FF, synthesized",
    "carry": "Carry, synthesized",
}
FLAT_COLUMNS = {
    "logic_lut": "Logic LUT, synthesized",
    "inverters": "Inverters, synthesized",
    "memory_lut": "Memory LUT, synthesized",
    "lut": "Their sum",
    "ff": "FF, synthesized",
    "carry": "Carry, synthesized",
    "path_ns": "Longest path in ns, synthesized",
}


@dataclass
class Settings:
    """A file of designs/hardware. Without `flags`, the model's flags.txt applies."""

    model: str
    device: str
    limits: dict[str, Figures]
    flags: str | None = None
    peer: dict[str, Any] = field(default_factory=dict)


@dataclass
class Result:
    figures: Figures
    fits: bool
    peer: Figures
    # Where a peer ran beside pleat: its variants.
    variants: dict[str, Figures] = field(default_factory=dict)


def flag_value(flags: str, name: str) -> str | None:
    words = shlex.split(flags)
    return words[words.index(name) + 1] if name in words else None


def expected_outputs(model: Path, flags: str, design: Design) -> Path:
    """With --top-k, the best classes of the model's scores. The lowest index wins a tie, as in the hardware."""
    scores, k = model / "expected_output.npy", flag_value(flags, "--top-k")
    if k is None:
        return scores
    classes = design.folder / "expected_classes.npy"
    np.save(classes, np.argsort(-np.load(scores).astype(float), axis=1, kind="stable")[:, : int(k)])
    return classes


def simulated_figures(model: Path, flags: str, design: Design) -> Figures:
    simulated = design.simulate(model / "input.npy", expected_outputs(model, flags, design))
    predicted = design.report("estimate_network_performance")
    for key in ("interval_cycles", "latency_cycles"):
        if abs(simulated[key] - predicted[key]) > 1e-6:
            raise Failure(f"{key} is {predicted[key]} estimated, but {simulated[key]} simulated")
    return {"interval": simulated["interval_cycles"], "latency": simulated["latency_cycles"]}


def synthesized_figures(design: Design) -> Figures:
    report = design.report("ooc_synth_and_timing")
    keys = {"lut": "LUT", "ff": "FF", "carry": "Carry", "bram": "BRAM", "dsp": "DSP"}
    keys |= {"path_ns": "longest_path_ns", "mhz": "fmax_mhz"}
    figures = {name: report[key] for name, key in keys.items() if report.get(key) is not None}
    if "BRAM_36K" in report:
        figures["bram36"] = report["BRAM_36K"] + report["BRAM_18K"] / 2
    return figures


def measure_design(bench: Bench, name: str, settings: Settings) -> Result:
    model = bench.models / settings.model
    flags = bench.own_flags(settings.model) if settings.flags is None else settings.flags
    design = bench.build(f"hardware/{name}", settings.model, flags, "--device", settings.device)
    figures = simulated_figures(model, flags, design)
    if settings.device.startswith("xc7"):
        figures |= device_limit.figures(design, figures["interval"])
    if "alkaid" not in settings.peer:
        fits = design.synthesize(route=True)
        return Result(figures | synthesized_figures(design), fits, settings.peer.get("figures", {}))

    work = bench.workspace.subfolder(f"alkaid/{name}")
    datatype = flag_value(flags, "--input-datatype") or "float"
    variants = measure_variants(design.cache, model, datatype, settings.peer["alkaid"]["latency_cutoff"], work)
    sources = design.verilog_files()
    figures |= synthesize_flat(
        design.cache, sources, verilog_reader(sources), "pleat_top", design.folder / "synth/work"
    )
    return Result(figures, True, min(variants.values(), key=lambda variant: variant["lut"]), variants)


def cells(settings: Settings, result: Result) -> list[object]:
    figures = result.figures | limits.ratios(result.figures, result.peer)
    blocks = f"{text(figures['bram36'])} BRAM36" if "bram36" in figures else figures["bram"]
    timing = None
    if "mhz" in figures:
        timing = f"{figures['mhz']:.1f} MHz, routed"
    elif "path_ns" in figures:
        timing = f"{figures['path_ns']:.2f} ns, synthesized"
    shares = [
        f"{label} {figures[key + limits.OF_PEER]:.2f}"
        for key, label in limits.LABELS.items()
        if key + limits.OF_PEER in figures
    ]
    verdicts = limits.verdicts(settings.limits, figures) + ([] if result.fits else [("fits the device", False)])
    met = ", ".join(words for words, holds in verdicts if holds)
    missed = ", ".join(f"**{words}**" for words, holds in verdicts if not holds)
    return [
        *(figures[key] for key in COLUMNS),
        blocks,
        figures["dsp"],
        timing,
        f"{figures['macs']:,}, {figures['share_of_limit']:.0%}" if "macs" in figures else None,
        ", ".join(shares),
        met,
        missed or "none",
    ]


def print_peers(designs: dict[str, Settings], results: dict[str, Result]) -> None:
    if with_peer := {name: result for name, result in results.items() if result.peer}:
        table = Table("Design", "Peer", "Its figures", "Their origin")
        for name, result in with_peer.items():
            peer = designs[name].peer
            best = (variant for variant, figures in result.variants.items() if figures is result.peer)
            listed = [f"{label} {text(result.peer[key])}" for key, label in limits.LABELS.items() if key in result.peer]
            table.row(name, next(best, peer["name"]), ", ".join(listed), peer["origin"])


def print_side_by_side(name: str, result: Result) -> None:
    table = Table(f"{name}, one Yosys script", *FLAT_COLUMNS.values(), "Latency")
    table.row("pleat", *(result.figures[key] for key in FLAT_COLUMNS), f"{result.figures['latency']}, simulated")
    for variant, figures in result.variants.items():
        table.row(variant, *(figures[key] for key in FLAT_COLUMNS), f"{figures['latency']} stages, by its own count")


def measure(bench: Bench) -> None:
    files = sorted((SETTINGS / "hardware").glob("*.yaml"))
    designs = bench.select({file.stem: Settings(**read_settings(file)) for file in files})
    if not designs:
        return
    others = ["Block RAM, synthesized", "DSP, synthesized", "Longest path or clock"]
    others += ["MACs a cycle, and share of the device's limit", "Ratio to the peer"]
    table = Table("Design", "Device", *COLUMNS.values(), *others, "Limits met", "Limits missed")
    results = {}
    for name, result in bench.workspace.each(designs, lambda name, settings: measure_design(bench, name, settings)):
        if result is None:
            table.failed(name)
        else:
            results[name] = result
            table.row(name, designs[name].device, *cells(designs[name], result))
    print_peers(designs, results)
    for name, result in results.items():
        if result.variants:
            print_side_by_side(name, result)
