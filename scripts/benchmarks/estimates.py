"""Estimated against synthesized resources, paths and clocks, on the networks of designs/estimates.yaml."""

import statistics
from dataclasses import dataclass

from benchmarks.bench import Bench, read_settings
from driver.design import small_blocks
from driver.markdown import Table

RESOURCES = ["LUT", "FF", "BRAM", "DSP"]
# The longest path in ns on AMD parts, and the routed clock in MHz on others.
TIMING = "Timing"


@dataclass
class Count:
    estimated: float
    synthesized: float

    @property
    def error(self) -> float:
        return (self.estimated - self.synthesized) / max(self.synthesized, 1)

    def is_within(self, share: float, cells: float = 0) -> bool:
        return abs(self.estimated - self.synthesized) <= max(share * self.synthesized, cells)

    def cells(self, digits: int | None = None) -> list[object]:
        return [
            round(self.estimated, digits),
            round(self.synthesized, digits),
            f"{self.error:+.1%}" if self.synthesized else None,
        ]


Counts = dict[str, Count]


def compare(bench: Bench, name: str, model: str, flags: str) -> Counts:
    design = bench.build(f"estimates/{name}", model, flags)
    # A design that does not fit has its cells all the same, but no clock.
    design.synthesize(route=True)
    levels = [design.report("estimate_layer_resources")["total"], design.report("ooc_synth_and_timing")]
    levels = [level | {"BRAM": small_blocks(level)} for level in levels]
    counts = {key: Count(*(level[key] for level in levels)) for key in RESOURCES}
    estimated = design.report("estimate_network_performance")
    for key in ("longest_path_ns", "fmax_mhz"):
        if levels[1].get(key):
            counts[TIMING] = Count(estimated[f"estimated_{key}"], levels[1][key])
    return counts


def misses(counts: Counts, bounds: dict[str, dict[str, float]]) -> list[str]:
    return [key for key, bound in bounds.items() if key in counts and not counts[key].is_within(**bound)]


def print_summary(by_device: dict[str, list[Counts]], bounds: dict[str, dict[str, float]]) -> None:
    errors = [
        "LUT error, mean size",
        "greatest",
        "FF error, mean size",
        "greatest",
        "Timing error, mean size",
        "greatest",
    ]
    table = Table("Estimated against synthesized", "Networks", *errors, "Within all bounds")
    for device, networks in by_device.items():
        sizes = [[abs(counts[key].error) for counts in networks if key in counts] for key in ("LUT", "FF", TIMING)]
        figures = [f"{over(size):.1%}" if size else None for size in sizes for over in (statistics.mean, max)]
        table.row(device, len(networks), *figures, sum(not misses(counts, bounds) for counts in networks))


def measure(bench: Bench) -> None:
    settings = read_settings("estimates.yaml")
    cases = bench.select(
        {
            f"{model}_{family}": (model, device, f"{network.get('flags', '')} --target-cycles {network[family]}")
            for family, device in settings["devices"].items()
            for model, network in settings["networks"].items()
        }
    )
    if not cases:
        return

    def work(name: str, case: tuple[str, str, str]) -> Counts:
        model, device, flags = case
        return compare(bench, name, model, f"{flags} --device {device}")

    columns = [column for key in RESOURCES for column in (f"{key}, estimated", "synthesized", "error")]
    table = Table("Design", *columns, "ns or MHz, estimated", "synthesized or routed", "error", "Bounds")
    by_device: dict[str, list[Counts]] = {}
    for name, counts in bench.workspace.each(cases, work):
        if counts is None:
            table.failed(name)
            continue
        by_device.setdefault(cases[name][1], []).append(counts)
        missed = ", ".join(misses(counts, settings["bounds"]))
        figures = [cell for key in RESOURCES for cell in counts[key].cells()]
        figures += counts[TIMING].cells(digits=2) if TIMING in counts else [None] * 3
        table.row(name, *figures, f"**missed: {missed}**" if missed else "met")
    if by_device:
        print_summary(by_device, settings["bounds"])
