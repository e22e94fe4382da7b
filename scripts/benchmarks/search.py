"""The time of the folding search, and whether what it finds places and routes."""

from benchmarks.bench import Bench
from benchmarks.timing import usage_of
from driver.process import Failure

RUNS = 3
COMMANDS = {"mlperf_vww, fit": "build --fit 80", "mlperf_vww, explore": "explore"}
FITS = {"tfc_w1a1": "ice40-up5k", "lenet_w4a4": "ecp5-25k", "resnet_w4a4": "ecp5-25k", "mlperf_kws": "ecp5-25k"}
CLOCKS_MHZ = {"ice40-up5k": "40", "ecp5-25k": "100"}
RESOURCES = ["LUT", "FF", "BRAM", "DSP"]


def measure_times(bench: Bench) -> None:
    def row(_: str, command: str) -> list[object]:
        arguments = [*command.split(), bench.models / "mlperf_vww/model.onnx", "-o", "out"]
        return [f"`{command}`", f"{usage_of(bench.workspace.pleat, *arguments, runs=RUNS).seconds:.2f}"]

    bench.tabulate(["Command, on mlperf_vww", "Seconds, measured"], COMMANDS, row, jobs=1)


def measure_fits(bench: Bench) -> None:
    def row(model: str, device: str) -> list[object]:
        clock = CLOCKS_MHZ[device]
        design = bench.build(f"fits/{model}", model, "--fit 80", "--device", device, "--clock-mhz", clock)
        if not design.synthesize(route=True):
            raise Failure(f"the design does not fit {device}")
        routed = design.report("ooc_synth_and_timing")
        interval = design.report("estimate_network_performance")["interval_cycles"]
        return [model, device, interval, *(routed[key] for key in RESOURCES), f"{routed['fmax_mhz']:.1f}"]

    cells = [f"{key}, synthesized" for key in RESOURCES]
    bench.tabulate(["Model, with `--fit 80`", "Device", "Interval, estimated", *cells, "MHz, routed"], FITS, row)
