"""An earlier release of pleat, against which the times are held."""

import dataclasses
import platform
import tempfile
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.timing import Usage, usage_of
from driver.process import run

COMMIT = "849bf23"
REPOSITORY = Path(__file__).resolve().parents[2]


def program(bench: Bench) -> Path:
    """The one that `--baseline` names, or else a release build of the commit from this repository's history."""
    if bench.baseline:
        return bench.baseline
    folder = bench.workspace.subfolder(f"pleat-{COMMIT}")
    built = folder / "target/release/pleat"
    if not built.exists():
        with tempfile.NamedTemporaryFile() as archive:
            run("git", "archive", "--output", archive.name, COMMIT, folder=REPOSITORY)
            run("tar", "-xf", archive.name, folder=folder)
        run("cargo", "build", "--release", "--locked", "--target-dir", "target", folder=folder)
    return built


def build_usage(bench: Bench, model: Path, flags: list[str]) -> Usage:
    """It is measured once on each machine, since some of its builds take minutes."""
    pleat = program(bench)

    def measure() -> dict[str, float]:
        return dataclasses.asdict(usage_of(pleat, "build", model, "-o", "out", *flags))

    return Usage(**bench.workspace.cache.get(["build usage", platform.node(), *flags], [pleat, model], measure))
