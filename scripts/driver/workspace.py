"""Where designs are built, and how many at a time."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from driver.cache import Cache
from driver.design import Design
from driver.process import Failure, run

Case = TypeVar("Case")
Result = TypeVar("Result")


@dataclass
class Workspace:
    pleat: Path
    folder: Path
    jobs: int
    failed: list[str] = field(default_factory=list)

    @property
    def cache(self) -> Cache:
        return Cache(self.folder / "cache")

    def subfolder(self, name: str) -> Path:
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def build(self, name: str, model: Path, *flags: object) -> Design:
        run(self.pleat, "build", model, "-o", self.subfolder(name), *flags)
        return Design(self.pleat, self.folder / name, self.cache)

    def each(
        self, cases: Mapping[str, Case], work: Callable[[str, Case], Result], jobs: int | None = None
    ) -> Iterator[tuple[str, Result | None]]:
        """The results in the cases' order, with None for a failure, whose cause goes to standard error."""

        def attempt(name: str) -> Result | None:
            try:
                return work(name, cases[name])
            except (Failure, OSError) as cause:
                print(f"{name} failed: {cause}", file=sys.stderr)
                self.failed.append(name)
                return None

        with ThreadPoolExecutor(jobs or self.jobs) as pool:
            yield from zip(cases, pool.map(attempt, cases), strict=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pleat", type=Path, required=True, help="the program to measure")
    parser.add_argument("--jobs", type=positive, default=1, metavar="N", help="designs to work on at a time")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the output folders there, and reuse the results of earlier runs"
    )


@contextmanager
def open_workspace(arguments: argparse.Namespace) -> Iterator[Workspace]:
    """Exits with status 1 at the end if a case failed."""
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(arguments.pleat, Path(arguments.keep or scratch).resolve(), arguments.jobs)
        yield workspace
    if workspace.failed:
        sys.exit(f"\nFailed: {', '.join(workspace.failed)}")
