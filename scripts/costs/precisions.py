"""The number formats that generated layers draw from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Weights:
    bits: int
    narrow: bool = False

    def draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]:
        """Bell-shaped integers, as training leaves them."""
        if self.bits == 1:
            return random.choice([-1.0, 1.0], shape)
        high = 2 ** (self.bits - 1) - 1
        deviation = max(high * random.uniform(0.2, 0.45), random.uniform(0.6, 1.1))
        return np.clip(np.round(random.normal(0, deviation, shape)), -high - (not self.narrow), high)


BIPOLAR, TERNARY = Weights(1), Weights(2, narrow=True)


@dataclass(frozen=True)
class Precision:
    code_bits: tuple[int, ...]
    weights: tuple[Weights, ...]
    # "normalized" has a batch normalization ahead of each quantizer, "int8" is QDQ with zero points, and "fixed"
    # has only scales that are powers of two.
    style: Literal["normalized", "int8", "fixed"]
    dsp_share: float


BINARY = Precision((1, 1, 2), (BIPOLAR, BIPOLAR, TERNARY), "normalized", 0)
LOW = Precision((2, 2, 3), (TERNARY, TERNARY, Weights(2), Weights(3, narrow=True)), "normalized", 0)
MIDDLE = Precision((3, 4, 4, 5), (Weights(3), Weights(4, narrow=True), Weights(4)), "normalized", 0.15)
MIXED = Precision((1, 2, 4, 6, 7, 8), (BIPOLAR, TERNARY, Weights(4), Weights(8)), "normalized", 0.25)
FIXED = Precision((4, 5, 6, 8), (Weights(3), Weights(4), Weights(6), Weights(8)), "fixed", 0.3)
INT8 = Precision((8,), (Weights(8, narrow=True),), "int8", 0.6)
