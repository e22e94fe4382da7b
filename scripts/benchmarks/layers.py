"""Single dense layers from pleat and from FINN's RTL, through one Yosys script."""

import shlex
from pathlib import Path

import yaml

from benchmarks import limits
from benchmarks.bench import Bench, read_settings
from benchmarks.finn import dense, simulation, sources
from benchmarks.flat_synthesis import synthesize_flat, verilog_reader
from benchmarks.hardware import Figures, simulated_figures
from driver.markdown import Table

AROUND_FINN = [Path(__file__).parent / "finn" / file for file in ("shift_queue.sv", "layer.sv")]
COLUMNS = {
    "interval": "Interval, simulated",
    "latency": "Latency, simulated",
    "lut": "LUT, synthesized",
    "ff": "FF, synthesized",
    "bram36": "BRAM36, synthesized",
    "dsp": "DSP, synthesized",
    "path_ns": "Longest path in ns, synthesized",
}


def measure_pleat(bench: Bench, model: Path, flags: str) -> Figures:
    flags = f"{(model / 'flags.txt').read_text()} {flags}"
    folding = ["--folding", model / "folding.yaml"]
    design = bench.workspace.build(f"layers/{model.name}", model / "model.onnx", *shlex.split(flags), *folding)
    files = design.verilog_files()
    cells = synthesize_flat(design.cache, files, verilog_reader(files), "pleat_top", design.folder / "synth/work")
    return simulated_figures(model, flags, design) | cells


def measure_finn(bench: Bench, model: Path, library: list[Path]) -> Figures:
    (folding,) = yaml.safe_load((model / "folding.yaml").read_text())["layers"].values()
    layer = dense.read(model / "model.onnx", folding["pe"], folding["simd"])
    work = bench.workspace.subfolder(f"finn/{model.name}")
    weights = layer.write_weights(work)
    system_verilog = [*library, *AROUND_FINN]
    files = [weights, *system_verilog, *layer.write_thresholds(work)]
    parameters = " ".join(f"-G {name}={value}" for name, value in layer.parameters().items())
    reader = (
        f"read_verilog {weights}\n"
        f"read_slang --top finn_layer {parameters} {sources.SLANG_FLAGS} {' '.join(map(str, system_verilog))}\n"
        "delete =A:blackbox\n"
    )
    cells = synthesize_flat(bench.workspace.cache, files, reader, "finn_layer", work)
    return simulation.simulate(layer, model, work) | cells


def measure(bench: Bench) -> None:
    settings = read_settings("layers.yaml")
    folder = bench.layers
    chosen = bench.select({name: folder / name for name in settings["limits"]} if folder else {})
    if not chosen:
        return
    library = sources.fetch(bench.workspace.subfolder("finn/wheel"))

    def both(_: str, model: Path) -> tuple[Figures, Figures]:
        return measure_pleat(bench, model, settings["flags"]), measure_finn(bench, model, library)

    table = Table("Layer", "Tool", *COLUMNS.values(), "LUTs, of FINN's", "Limits missed")
    for name, result in bench.workspace.each(chosen, both):
        if result is None:
            table.failed(name)
            continue
        own, peer = result
        missed = [f"**{words}**" for words, holds in limits.verdicts(settings["limits"][name], own) if not holds]
        share = f"{own['lut'] / peer['lut']:.2f}"
        table.row(name, sources.PACKAGE, *(peer[key] for key in COLUMNS), None, None)
        table.row(name, "pleat", *(own[key] for key in COLUMNS), share, ", ".join(missed) or "none")
