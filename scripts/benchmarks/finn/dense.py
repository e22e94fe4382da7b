"""A model of one dense layer in integers, and the tables that FINN's units need for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from driver.process import Failure

Integers = NDArray[np.int64]

RAW = ["Quant", "Quant", "MatMul"]
REQUANTIZED = [*RAW, "Mul", "Add", "Relu", "Quant"]


def word(fields: Iterable[int], bits: int) -> int:
    """The first field is in the low bits."""
    return sum(int(field) % (1 << bits) << (bits * place) for place, field in enumerate(fields))


def write_words(file: Path, words: Iterable[int]) -> None:
    file.write_text("".join(f"{value:x}\n" for value in words))


@dataclass
class Dense:
    pe: int
    simd: int
    code_bits: int
    weight_bits: int
    # By output and input.
    weights: Integers
    # By output, the least sum for each level above zero. A layer that gives its sums has none.
    thresholds: Integers | None

    @property
    def sum_bits(self) -> int:
        """The fewest that hold every sum, and a threshold that no sum reaches."""
        top = (1 << self.code_bits) - 1
        most = top * int(self.weights.clip(min=0).sum(axis=1).max()) + 1
        least = top * int(self.weights.clip(max=0).sum(axis=1).min())
        return 1 + max(most, -least - 1).bit_length()

    @property
    def levels(self) -> int:
        return 0 if self.thresholds is None else self.thresholds.shape[1]

    def parameters(self) -> dict[str, int]:
        """Those of layer.sv."""
        outputs, inputs = self.weights.shape
        shape = {"INPUTS": inputs, "OUTPUTS": outputs, "PE": self.pe, "SIMD": self.simd, "LEVELS": self.levels}
        return shape | {"CODE_BITS": self.code_bits, "WEIGHT_BITS": self.weight_bits, "SUM_BITS": self.sum_bits}

    def write_weights(self, folder: Path) -> Path:
        """A module in LUTs that synthesis keeps apart, as it does pleat's tables."""
        outputs, inputs = self.weights.shape
        tiles = self.weights.reshape(outputs // self.pe, self.pe, inputs // self.simd, self.simd).swapaxes(1, 2)
        words = [word(tile, self.weight_bits) for tile in tiles.reshape(-1, self.pe * self.simd)]
        width = self.pe * self.simd * self.weight_bits
        lines = [
            "(* keep_hierarchy *)",
            f"module finn_weights (input clk, input reads, input [{(len(words) - 1).bit_length() - 1}:0] address,",
            f"    output reg [{width - 1}:0] word);",
            f'  (* rom_style = "logic" *) reg [{width - 1}:0] words[0:{len(words) - 1}];',
            *(f"  initial words[{address}] = {width}'h{value:x};" for address, value in enumerate(words)),
            "  always @(posedge clk) if (reads) word <= words[address];",
            "endmodule",
        ]
        (folder / "weights.v").write_text("\n".join(lines) + "\n")
        return folder / "weights.v"

    def write_thresholds(self, folder: Path) -> list[Path]:
        """A file for each stage of the binary search, with the thresholds that the stage may ask for."""
        if self.thresholds is None:
            return []
        limit = 1 << (self.sum_bits - 1)
        thresholds = self.thresholds.clip(-limit, limit - 1)
        stages = self.levels.bit_length()
        files = [folder / f"threshs_0_{stage}.dat" for stage in range(stages)]
        for stage, file in enumerate(files):
            stride = 1 << (stages - stage)
            asked = thresholds[:, stride // 2 - 1 :: stride]
            write_words(file, (word([threshold], self.sum_bits) for threshold in asked.flat))
        return files


def read(model: Path, pe: int, simd: int) -> Dense:
    """For quantizers of scale 1 with unsigned codes and narrow weights. The simulation shows if a model has others."""
    graph = onnx.load(model).graph
    if [node.op_type for node in graph.node] not in (RAW, REQUANTIZED):
        raise Failure(f"{model} must have the nodes {', '.join(RAW)}, or {', '.join(REQUANTIZED)}")
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor).astype(float) for tensor in graph.initializer}

    def constant(node: int, position: int) -> NDArray[np.float64]:
        return constants[graph.node[node].input[position]]

    thresholds = None
    if len(graph.node) == len(REQUANTIZED):
        boundaries = np.arange(1, 1 << int(constant(6, 3))) - 0.5
        thresholds = np.ceil((boundaries - constant(4, 1)[:, None]) / constant(3, 1)[:, None]).astype(np.int64)
    return Dense(pe, simd, int(constant(0, 3)), int(constant(1, 3)), constant(1, 0).T.astype(np.int64), thresholds)
