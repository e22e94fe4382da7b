"""Times and memory as ratios: to a small frame, to an earlier release, and to the build. Rows run one at a time."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from benchmarks import baseline, video
from benchmarks.bench import Bench
from benchmarks.timing import Usage, usage_of

COLUMNS = ["Seconds, measured", "CPU seconds", "Peak MB"]
RATIO_COLUMNS = ["Ratio of seconds", "of CPU seconds", "of MB", "Goal"]
SEARCHED = "mlperf_vww"
SEARCH_FLAGS = "--max-latency-cycles 100000"
LATER_COMMANDS = ["report", "report --html", "profile"]


@dataclass
class Goal:
    """The greatest ratios."""

    cpu_seconds: float
    megabytes: float | None = None

    def verdict(self, ratios: Usage) -> str:
        words = f"CPU seconds ≤ {self.cpu_seconds:g}"
        is_met = ratios.cpu_seconds <= self.cpu_seconds
        if self.megabytes is not None:
            words += f", MB ≤ {self.megabytes:g}"
            is_met = is_met and ratios.megabytes <= self.megabytes
        return f"{words}: {'met' if is_met else '**missed**'}"


NO_SLOWER = Goal(1)
OF_FULL_FRAME = Goal(5, 3)
OF_SEARCH = Goal(1 / 10)
OF_LARGE_MODELS = {"densenet": Goal(1 / 20), "unet_256": Goal(1 / 20), "resnet18": Goal(1 / 10, 1 / 2)}


@dataclass
class Build:
    model: Path
    flags: list[str]
    goal: Goal

    def usage(self, bench: Bench) -> Usage:
        return usage_of(bench.workspace.pleat, "build", self.model, "-o", "out", *self.flags)


def comparison(own: Usage, other: Usage, goal: Goal) -> list[object]:
    ratios = own.over(other)
    figures = [f"{ratio:.3g}" for ratio in (ratios.seconds, ratios.cpu_seconds, ratios.megabytes)]
    return [*own.cells(), *other.cells(), *figures, goal.verdict(ratios)]


def columns(subject: str, other: str) -> list[str]:
    return [subject, *COLUMNS, f"{other}: seconds", *COLUMNS[1:], *RATIO_COLUMNS]


def builds_in(models: Path | None) -> dict[str, Build]:
    """Each model with its own flags."""
    builds = {}
    for flags in sorted(models.glob("*/flags.txt")) if models else []:
        goal = OF_LARGE_MODELS.get(flags.parent.name, NO_SLOWER)
        builds[flags.parent.name] = Build(flags.with_name("model.onnx"), shlex.split(flags.read_text()), goal)
    return builds


def measure_frame_size(bench: Bench) -> None:
    def usage(size: video.Size) -> Usage:
        return Build(size.model(bench), size.flags_for_a_pixel_a_cycle(), OF_FULL_FRAME).usage(bench)

    def row(name: str, size: video.Size) -> list[object]:
        return [name, *comparison(usage(size), usage(video.SMALL), OF_FULL_FRAME)]

    cases = {video.FULL.name: video.FULL} if bench.large else {}
    bench.tabulate(columns("Build", video.SMALL.name), cases, row, jobs=1)


def measure_speedups(bench: Bench) -> None:
    def row(name: str, build: Build) -> list[object]:
        before = baseline.build_usage(bench, build.model, build.flags)
        return [name, *comparison(build.usage(bench), before, build.goal)]

    search = Build(bench.models / SEARCHED / "model.onnx", SEARCH_FLAGS.split(), OF_SEARCH)
    cases = builds_in(bench.models) | builds_in(bench.large) | {f"{SEARCHED}, `{SEARCH_FLAGS}`": search}
    bench.tabulate(columns("Build", baseline.COMMIT), cases, row, jobs=1)


def measure_reports(bench: Bench) -> None:
    builds = {name: build for name, build in builds_in(bench.models).items() if name == SEARCHED}
    builds |= builds_in(bench.large)
    if bench.large:
        builds[video.FULL.name] = Build(video.FULL.model(bench), video.FULL.flags_for_a_pixel_a_cycle(), NO_SLOWER)
    built: dict[str, tuple[Path, Usage]] = {}

    def row(name: str, case: tuple[str, str]) -> list[object]:
        model, command = case
        if model not in built:
            build = builds[model]
            built[model] = (
                bench.workspace.build(f"reports/{model}", build.model, *build.flags).folder,
                build.usage(bench),
            )
        folder, of_build = built[model]
        return [name, *comparison(usage_of(bench.workspace.pleat, *command.split(), folder), of_build, NO_SLOWER)]

    cases = {f"{model}, `{command}`": (model, command) for model in builds for command in LATER_COMMANDS}
    bench.tabulate(columns("Command", "The build"), cases, row, jobs=1)
