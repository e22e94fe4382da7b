"""Random layers, each with a folding that makes it quick to synthesize."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from costs.graph import INPUT, Graph
from costs.precisions import Precision, Weights

Option = TypeVar("Option")

# Rough LUTs for a layer's products. They only steer the sizes, and are not pleat's estimates, so that the models
# stay the same when those change.
PRODUCT_LUTS = (30, 700)
MOST_MULTIPLIERS = 12
MOST_LUT_MEMORY_BITS = 12_000


@dataclass(frozen=True)
class Stream:
    """A tensor, with a guess at its values by which the next quantizer spreads them over all its codes."""

    name: str
    channels: int
    extent: tuple[int, ...]
    bits: int = 16
    mean: Any = 0.0
    deviation: Any = 1.0
    step: float = 1.0


class Layers:
    """A graph and its folding file. Layers must be added in the order in which pleat numbers them."""

    def __init__(self, random: np.random.Generator, precision: Precision) -> None:
        self.random, self.precision = random, precision
        self.graph = Graph()
        self.frame: tuple[int, ...] = ()
        self.flags: list[str] = []
        self.folding: dict[str, dict[str, int | str]] = {}

    def pick(self, options: Sequence[Option]) -> Option:
        return options[int(self.random.integers(len(options)))]

    def chance(self, share: float) -> bool:
        return bool(self.random.random() < share)

    def between(self, low: float, high: float) -> float:
        return math.exp(self.random.uniform(math.log(low), math.log(high)))

    def lanes(self, count: int, most: float) -> int:
        """Mostly a divisor, as in tuned designs. The others give ragged beats and gearboxes."""
        lanes = max(1, min(count, round(most)))
        return max(n for n in range(1, lanes + 1) if count % n == 0) if self.chance(0.75) else lanes

    def fold(self, kind: str, **settings: int | str) -> None:
        self.folding[f"{kind}_{sum(name.startswith(kind) for name in self.folding)}"] = settings

    def fold_elementwise(self, kind: str, x: Stream, **settings: int | str) -> None:
        self.fold(kind, pe=self.lanes(x.channels, self.between(1, 24 / x.bits + 2)), **settings)

    def res_type(self) -> str:
        return "dsp" if self.chance(self.precision.dsp_share) else "lut"

    def enter(self, channels: int, extent: tuple[int, ...], raw: bool) -> Stream:
        """A raw input has its first quantizer in hardware, as a layer of its own."""
        self.frame = (channels, *extent)
        x = Stream(INPUT, channels, extent, self.pick([8, 10, 12]))
        if raw:
            self.flags += ["--input-datatype", f"INT{x.bits}", "--input-scale", str(8 / 2**x.bits)]
            self.fold_elementwise("requant", x, res_type=self.res_type())
        return self.quantize(x, normalize=raw)

    def quantize(self, x: Stream, normalize: bool = True) -> Stream:
        bits, signed, name = self.pick(self.precision.code_bits), self.chance(0.4), x.name
        signed |= bits == 1 and self.chance(0.7)
        spread = float(np.mean(x.deviation))
        if self.precision.style == "normalized" and normalize:
            shape = (x.channels, *[1] * len(x.extent))
            gain = self.random.uniform(0.7, 1.4, x.channels) / x.deviation
            offset = self.random.normal(0, 0.3, x.channels) - x.mean * gain
            name = self.graph.node("Add", self.graph.node("Mul", name, gain.reshape(shape)), offset.reshape(shape))
            spread = 1
        if not signed:
            name = self.graph.node("Relu", name)
        step = spread * (1 if bits <= 2 else self.random.uniform(2.5, 4) / 2 ** (bits - signed))
        # With few digits, so that whole multiples of it are exact in float32.
        unit = 2.0 ** (math.floor(math.log2(step)) - (0 if self.precision.style == "fixed" else 7))
        step = round(step / unit) * unit
        if self.precision.style == "int8":
            name = self.graph.qdq(name, step, int(self.random.integers(-20, 20)) if signed else -128)
        else:
            name = self.graph.quant(name, step, bits, signed, narrow=signed and self.chance(0.6))
        mean, deviation = (0.0, spread) if signed else (0.4 * spread, 0.6 * spread)
        return Stream(name, x.channels, x.extent, bits, mean, deviation, step)

    def weigh(self, x: Stream, shape: tuple[int, ...], weights: Weights, one_scale: bool) -> tuple[str, Any, Stream]:
        """The weights with the outputs on axis 0, the biases that center the sums, and the sums' statistics."""
        integers = weights.draw(self.random, shape)
        rows = integers.reshape(shape[0], -1)
        norms = np.maximum(np.linalg.norm(rows, axis=1), 1)
        scales = self.random.uniform(0.7, 1.4, shape[0]) / norms
        if one_scale or self.precision.style == "fixed":
            scales = np.full(shape[0], 2.0 ** -round(math.log2(norms.mean())))
        scale = scales.reshape(-1, *[1] * (len(shape) - 1))
        name = self.graph.quant(integers * scale, scale, weights.bits, signed=True, narrow=weights.narrow)
        biases = self.random.normal(0, 0.3 * x.deviation, shape[0]) - x.mean * scales * rows.sum(axis=1)
        if one_scale or self.precision.style == "fixed":
            biases = np.round(biases / scales / x.step) * scales * x.step
        return name, biases, Stream(name, shape[0], (), deviation=x.deviation * scales * norms)

    def fold_matrix(self, kind: str, x: Stream, outputs: int, terms: int, weights: Weights) -> None:
        res_type = self.res_type()
        products = self.between(*PRODUCT_LUTS) / (1 + x.bits * weights.bits)
        if res_type == "dsp":
            products = self.between(1, MOST_MULTIPLIERS)
        # Each output lane also has an accumulator, so the products go mostly to the inputs.
        pe = self.lanes(outputs, min(max(products, 1) ** self.random.uniform(0, 0.6), 16))
        is_small = outputs * terms * weights.bits <= MOST_LUT_MEMORY_BITS
        ram_style = self.pick(["auto", "auto", "block", "distributed" if is_small else "auto"])
        self.fold(kind, pe=pe, simd=self.lanes(terms, products / pe), res_type=res_type, ram_style=ram_style)

    def dense(self, x: Stream, outputs: int, parallel: bool = False, one_scale: bool = False) -> Stream:
        terms, weights = x.channels * math.prod(x.extent), self.pick(self.precision.weights)
        if parallel:
            self.fold("dense", pe=outputs, simd=terms, res_type="lut")
        else:
            self.fold_matrix("dense", x, outputs, terms, weights)
        matrix, biases, sums = self.weigh(x, (outputs, terms), weights, one_scale)
        flat = self.graph.node("Flatten", x.name) if x.extent else x.name
        return replace(sums, name=self.graph.node("Gemm", flat, matrix, biases, transB=1))

    def conv(self, x: Stream, outputs: int, kernel: int, stride: int = 1, pad: int = 0, groups: int = 1) -> Stream:
        rank, weights = len(x.extent), self.pick(self.precision.weights)
        shape = (outputs, x.channels // groups, *[kernel] * rank)
        self.fold_matrix("conv", x, outputs, math.prod(shape[1:]), weights)
        matrix, biases, sums = self.weigh(x, shape, weights, one_scale=False)
        geometry: dict[str, Any] = {"strides": [stride] * rank, "pads": [pad] * 2 * rank, "group": groups}
        extent = tuple((size + 2 * pad - kernel) // stride + 1 for size in x.extent)
        return replace(sums, name=self.graph.node("Conv", x.name, matrix, biases, **geometry), extent=extent)

    def pool(self, x: Stream, average: bool, kernel: int, stride: int) -> Stream:
        rank = len(x.extent)
        self.fold_elementwise("avgpool" if average else "maxpool", x, simd=self.pick([1, 1, kernel]))
        geometry: dict[str, Any] = {"kernel_shape": [kernel] * rank, "strides": [stride] * rank}
        name = self.graph.node("AveragePool" if average else "MaxPool", x.name, **geometry)
        pooled = replace(x, name=name, extent=tuple((size - kernel) // stride + 1 for size in x.extent))
        return self.quantize(pooled, normalize=False) if average else pooled

    def global_pool(self, x: Stream) -> Stream:
        self.fold_elementwise("avgpool", x)
        name = self.graph.node("Flatten", self.graph.node("GlobalAveragePool", x.name))
        return self.quantize(replace(x, name=name, extent=()), normalize=False)

    def add(self, a: Stream, b: Stream) -> Stream:
        self.fold("add", pe=self.pick([1, 1, 2]), res_type=self.res_type())
        name = self.graph.node("Add", a.name, b.name)
        total = replace(a, name=name, mean=a.mean + b.mean, deviation=math.hypot(a.deviation, b.deviation))
        return self.quantize(total, normalize=False)

    def top_k(self, scores: Stream) -> None:
        self.flags += ["--top-k", str(self.pick([1, 1, 2, 3]))]
        self.fold("topk", pe=self.lanes(scores.channels, self.pick([1, 2, 4])))
