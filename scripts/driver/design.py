"""An output folder of `pleat build`, and the later commands on it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driver.cache import Cache, version
from driver.process import CheckFailure, run

SYNTHESIS_REPORTS = ["post_synth_resources", "ooc_synth_and_timing"]


def small_blocks(cells: Mapping[str, float]) -> float:
    """A report's block RAM in the family's smallest blocks, as the estimates count it."""
    return cells.get("BRAM", 0) + cells.get("BRAM_18K", 0) + 2 * cells.get("BRAM_36K", 0)


@dataclass
class Design:
    pleat: Path
    folder: Path
    cache: Cache

    def run(self, command: str, *flags: object) -> str:
        return run(self.pleat, command, self.folder, *flags)

    def report_file(self, name: str) -> Path:
        return self.folder / "report" / f"{name}.json"

    def report(self, name: str) -> Any:
        return json.loads(self.report_file(name).read_text())

    def sources(self, *subfolders: str) -> list[Path]:
        """The files that the build wrote there, without the tools' products in work/."""
        return [file for name in subfolders for file in sorted((self.folder / name).iterdir()) if file.is_file()]

    def verilog_files(self) -> list[Path]:
        return [self.folder / "rtl" / file for file in (self.folder / "rtl/files.f").read_text().split()]

    def synthesize(self, route: bool) -> bool:
        """Leaves the synthesis reports in the folder, and tells whether the design fits."""

        def synthesize_afresh() -> dict[str, Any]:
            for name in SYNTHESIS_REPORTS:
                self.report_file(name).unlink(missing_ok=True)
            fits = True
            try:
                self.run("synth", *([] if route else ["--no-route"]))
            except CheckFailure:
                if not all(self.report_file(name).exists() for name in SYNTHESIS_REPORTS):
                    raise
                fits = False
            return {"fits": fits, "reports": {name: self.report(name) for name in SYNTHESIS_REPORTS}}

        settings = ["route" if route else "synthesize", version("yosys")]
        result = self.cache.get(settings, self.sources("rtl", "synth"), synthesize_afresh)
        for name, report in result["reports"].items():
            self.report_file(name).write_text(json.dumps(report, indent=2))
        return bool(result["fits"])

    def simulate(self, frames: Path, expected: Path) -> dict[str, float]:
        """The simulated performance. Fails unless the outputs are the expected ones."""

        def simulate_afresh() -> Any:
            self.run("sim", "--input", frames, "--expect", expected)
            return self.report("rtlsim_performance")

        # The predicted cycles decide how many frames run, and interface.json has the host's part.
        others = [self.report_file("estimate_network_performance"), self.folder / "interface.json", frames, expected]
        return self.cache.get(["simulate"], self.sources("rtl", "sim") + others, simulate_afresh)
