"""Holds a design's figures against its limits."""

import operator
from collections.abc import Mapping

from driver.markdown import text

RELATIONS = {"at_most": ("≤", operator.le), "below": ("<", operator.lt), "at_least": ("≥", operator.ge)}
LABELS = {
    "interval": "interval",
    "latency": "latency",
    "lut": "LUT",
    "logic_lut": "logic LUT",
    "ff": "FF",
    "bram36": "BRAM36",
    "dsp": "DSP",
    "path_ns": "ns",
    "mhz": "MHz",
}
OF_PEER = "_of_peer"


def ratios(figures: Mapping[str, float], peer: Mapping[str, float]) -> dict[str, float]:
    return {key + OF_PEER: figures[key] / peer[key] for key in LABELS if key in figures and peer.get(key)}


def verdicts(limits: Mapping[str, Mapping[str, float]], figures: Mapping[str, float]) -> list[tuple[str, bool]]:
    """Each limit in words, and whether it is met. One without a figure is not."""
    results = []
    for relation, bounds in limits.items():
        sign, holds = RELATIONS[relation]
        for key, bound in bounds.items():
            words = f"{LABELS[key.removesuffix(OF_PEER)]} {sign} {text(bound)}"
            words += " × the peer's" if key.endswith(OF_PEER) else ""
            results.append((words, holds(figures[key], bound)) if key in figures else (f"{words} (no figure)", False))
    return results
