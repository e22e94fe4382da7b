"""The size and clock of two routed designs."""

from benchmarks.bench import RAW_PIXELS, Bench
from driver.process import Failure

COLUMNS = ["Design", "Device", "Interval, estimated", "LUT, estimated", "synthesized"]
COLUMNS += ["FF, synthesized", "BRAM, synthesized", "DSP, synthesized", "MHz, routed"]
CASES = {"tfc_w1a1": ("ice40-up5k", "--target-cycles 1024 --clock-mhz 40"), "tfc_w2a2": ("ecp5-85k", RAW_PIXELS)}


def measure(bench: Bench) -> None:
    def row(model: str, case: tuple[str, str]) -> list[object]:
        device, flags = case
        design = bench.build(f"routing/{model}", model, flags, "--device", device)
        if not design.synthesize(route=True):
            raise Failure(f"the design does not fit {device}")
        routed = design.report("ooc_synth_and_timing")
        interval = design.report("estimate_network_performance")["interval_cycles"]
        estimated = round(design.report("estimate_layer_resources")["total"]["LUT"])
        cells = [routed[key] for key in ("LUT", "FF", "BRAM", "DSP")]
        return [model, device, interval, estimated, *cells, f"{routed['fmax_mhz']:.1f}"]

    bench.tabulate(COLUMNS, CASES, row)
