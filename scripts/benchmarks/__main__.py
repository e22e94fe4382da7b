"""The command line of scripts/bench."""

import argparse
from pathlib import Path

import benchmarks
from benchmarks import builds, cycles, estimates, hardware, netlists, routing, search
from benchmarks.bench import Bench
from driver.workspace import add_options, open_workspace

PARTS = {
    "builds": builds.measure,
    "cycles": cycles.measure,
    "routing": routing.measure,
    "hardware": hardware.measure,
    "estimates": estimates.measure,
    "netlists": netlists.measure,
    "search": search.measure_times,
    "fits": search.measure_fits,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=benchmarks.__doc__)
    parser.add_argument("models", type=Path, help="a folder with a subfolder for each model; see docs/benchmarks.md")
    parser.add_argument("--mnist", type=Path, help="the MNIST test set, with the arrays `images` and `labels`")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument(
        "--rows", nargs="+", default=["*"], metavar="NAME", help="the rows to run, such as 'tfc_*' or '*_ecp5'"
    )
    add_options(parser)
    arguments = parser.parse_args()
    if not arguments.models.is_dir():
        parser.error(f"{arguments.models} is not a folder")
    with open_workspace(arguments) as workspace:
        bench = Bench(workspace, arguments.models, arguments.mnist, arguments.rows)
        for name, measure in PARTS.items():
            if name in arguments.only:
                measure(bench)
        if not bench.selected:
            parser.error("--rows matches no row of these parts")


if __name__ == "__main__":
    main()
