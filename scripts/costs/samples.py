"""Builds and synthesizes a generated model. Each of its layers is one sample."""

import json
from dataclasses import dataclass
from pathlib import Path

from costs.models import write_model
from driver.design import small_blocks
from driver.workspace import Workspace


@dataclass
class Sample:
    folder: Path
    layer: str
    # The amounts of LUTs and of flip-flops for each term of the cost model.
    terms: dict[str, list[float]]
    estimated: dict[str, float]
    synthesized: dict[str, float]


def take_samples(workspace: Workspace, name: str, seed: int, device: str) -> list[Sample]:
    place = f"costs/{device}/{name}_{seed}"
    source = workspace.subfolder(place)
    flags = write_model(name, seed, source)
    design = workspace.build(f"{place}/out", source / "model.onnx", "--device", device, *flags)
    terms = json.loads((design.folder / "state/cost_terms.json").read_text())
    # A model need not fit the device to be counted.
    design.synthesize(route=False)
    levels = [design.report(report) for report in ("estimate_layer_resources", "post_synth_resources")]
    return [
        Sample(
            design.folder, layer, amounts, *(level[layer] | {"BRAM": small_blocks(level[layer])} for level in levels)
        )
        for layer, amounts in terms.items()
    ]
