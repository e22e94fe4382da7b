"""The time and memory of one command, and their ratios to another's."""

import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks import stopwatch
from driver.process import run

RUNS = 5
# A command is not run again once its runs have taken this long.
ENOUGH_SECONDS = 30


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def cells(self) -> list[object]:
        return [f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", round(self.megabytes)]

    def over(self, other: "Usage") -> "Usage":
        """The ratio of each figure."""
        return Usage(
            self.seconds / other.seconds, self.cpu_seconds / other.cpu_seconds, self.megabytes / other.megabytes
        )


def usage_of(*command: object, runs: int = RUNS) -> Usage:
    """The median times and the greatest resident size. Each run starts in an empty folder of its own."""
    found: list[Usage] = []
    while len(found) < runs and sum(usage.seconds for usage in found) < ENOUGH_SECONDS:
        words = [word.absolute() if isinstance(word, Path) else word for word in command]
        with tempfile.TemporaryDirectory() as scratch:
            printed = run(sys.executable, Path(stopwatch.__file__).absolute(), *words, folder=Path(scratch))
        found.append(Usage(*map(float, printed.split())))
    return Usage(
        statistics.median(usage.seconds for usage in found),
        statistics.median(usage.cpu_seconds for usage in found),
        max(usage.megabytes for usage in found),
    )
