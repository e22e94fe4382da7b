"""The compiler's file of factors."""

from pathlib import Path

import yaml

DEFAULT_PATH = Path(__file__).resolve().parents[2] / "compiler/target/costs.yaml"
HEADER = "# Written by scripts/fit-costs: for each family, the factors of each term's LUTs and flip-flops.\n"


def replace_family(path: Path, family: str, factors: dict[str, list[float]]) -> None:
    families = (yaml.safe_load(path.read_text()) if path.exists() else None) or {}
    families[family] = factors
    path.write_text(HEADER + yaml.safe_dump(families, default_flow_style=None, sort_keys=False))
