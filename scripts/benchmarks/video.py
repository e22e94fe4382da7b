"""The block RAM and the frame rate of a video filter on full frames."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import Bench
from driver.design import small_blocks

DEVICE = ["--device", "xck26"]
MOST_BLOCKS = 44
TARGET_FPS = 120


@dataclass
class Size:
    width: int
    height: int

    @property
    def name(self) -> str:
        return f"video_{self.width}x{self.height}"

    def model(self, bench: Bench) -> Path:
        assert bench.large
        return bench.large / f"{self.name}.onnx"

    def flags_for_a_pixel_a_cycle(self) -> list[str]:
        return [*DEVICE, "--target-cycles", str(self.width * self.height)]


SMALL = Size(64, 36)
FULL = Size(1920, 1080)
AT_A_PIXEL = f"{FULL.name}, a pixel a cycle"
AT_THE_RATE = f"{FULL.name}, `--target-fps {TARGET_FPS}`"
FLAGS = {AT_A_PIXEL: FULL.flags_for_a_pixel_a_cycle(), AT_THE_RATE: [*DEVICE, "--target-fps", str(TARGET_FPS)]}
COLUMNS = ["Design", "Frames/s, estimated", "BRAM18, estimated", "synthesized", "URAM, synthesized", "LUT", "Goal"]


def measure(bench: Bench) -> None:
    def row(name: str, flags: list[str]) -> list[object]:
        design = bench.workspace.build(f"video/{'pixel' if name == AT_A_PIXEL else 'rate'}", FULL.model(bench), *flags)
        fps = design.report("estimate_network_performance")["estimated_throughput_fps"]
        estimated = small_blocks(design.report("estimate_layer_resources")["total"])
        fits = design.synthesize(route=False)
        cells = design.report("ooc_synth_and_timing")
        if name == AT_A_PIXEL:
            goal = f"BRAM18 ≤ {MOST_BLOCKS}"
            is_met = max(estimated, small_blocks(cells)) <= MOST_BLOCKS
        else:
            goal = f"frames/s ≥ {TARGET_FPS}"
            is_met = fps >= TARGET_FPS
        verdict = f"{goal}: {'met' if is_met and fits else '**missed**'}"
        return [name, f"{fps:.1f}", estimated, small_blocks(cells), cells.get("URAM", 0), cells["LUT"], verdict]

    bench.tabulate(COLUMNS, FLAGS if bench.large else {}, row)
