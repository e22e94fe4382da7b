"""What the examples' scripts share: differentiable layers, an optimizer, and an ONNX writer."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import autograd.numpy as np
import numpy
import onnx
from autograd import grad
from autograd.misc.optimizers import adam
from autograd.tracer import getval
from onnx import TensorProto, helper, numpy_helper
from sklearn.datasets import load_digits

# A NumPy array, or autograd's stand-in for one.
Array = Any
Parameters = dict[str, Array]
QONNX = "qonnx.custom_op.general"


def digits() -> tuple[Array, Array, Array, Array]:
    """The 8 x 8 digits of Alpaydin and Kaynak (UCI), from 0 to 1: images and labels to train on, then to test."""
    data = load_digits()
    order = numpy.random.default_rng(0).permutation(len(data.target))
    images, labels = data.images[order, None] / 16, data.target[order]
    return images[300:], labels[300:], images[:300], labels[:300]


def quantize(x: Array, scale: float, bits: int, signed: bool) -> Array:
    """QONNX's Quant, narrow if signed. The gradient passes straight through the rounding."""
    high = 2 ** (bits - signed) - 1
    clipped = np.clip(x / scale, -high if signed else 0, high)
    return (clipped - getval(clipped) + numpy.round(getval(clipped))) * scale


def convolve(x: Array, weights: Array, stride: int, pad: int) -> Array:
    x = np.pad(x, ((0, 0), (0, 0), (pad, pad), (pad, pad)), mode="constant")
    outputs, _, rows, columns = weights.shape
    height, width = x.shape[2] - rows + 1, x.shape[3] - columns + 1
    taps = [x[:, :, y : y + height : stride, c : c + width : stride] for y in range(rows) for c in range(columns)]
    patches = np.reshape(np.transpose(np.stack(taps), (1, 3, 4, 2, 0)), (-1, weights.size // outputs))
    sums = np.dot(patches, np.transpose(np.reshape(weights, (outputs, -1))))
    return np.transpose(np.reshape(sums, (len(x), *taps[0].shape[2:], outputs)), (0, 3, 1, 2))


def train(
    forward: Callable[[Parameters, Array], Array], shapes: dict[str, tuple[int, ...]], x: Array, labels: Array
) -> Parameters:
    """Parameters of the given shapes that minimize the cross entropy, rounded to float32 as a model stores them."""
    random = numpy.random.default_rng(1)
    start = {
        name: random.normal(0, numpy.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0, shape)
        for name, shape in shapes.items()
    }

    def loss(parameters: Parameters, _step: int) -> Array:
        batch = random.integers(len(x), size=64)
        scores = forward(parameters, x[batch])
        return np.mean(np.log(np.sum(np.exp(scores), axis=1)) - scores[np.arange(64), labels[batch]])

    for step_size in (0.01, 0.002):
        start = adam(grad(loss), start, step_size=step_size, num_iters=800)
    return {name: value.astype(numpy.float32).astype(float) for name, value in start.items()}


class Graph:
    """Collects the nodes of an ONNX model whose input is `x`."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, op: str, *inputs: str | Array, domain: str = "", **attributes: Any) -> str:
        """Inputs that are not names become constants."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array = numpy.asarray(value, numpy.float32)
                self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [name], name, domain=domain, **attributes))
        return name

    def quant(self, x: str | Array, scale: float, bits: int, signed: bool) -> str:
        return self.node("Quant", x, scale, 0, bits, domain=QONNX, signed=int(signed), narrow=int(signed))

    def save(self, path: Path, frame: Sequence[int], classes: int) -> None:
        x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", *frame])
        y = helper.make_tensor_value_info(self.nodes[-1].name, TensorProto.FLOAT, ["batch", classes])
        graph = helper.make_graph(self.nodes, path.parent.name, [x], [y], self.constants)
        opsets = [helper.make_opsetid("", 13), helper.make_opsetid(QONNX, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)


def save_vectors(folder: Path, x: Array, scores: Array, labels: Array) -> None:
    numpy.save(folder / "input.npy", x.astype(numpy.float32))
    numpy.save(folder / "expected_output.npy", scores.astype(numpy.float32))
    numpy.save(folder / "labels.npy", labels.astype(numpy.uint8))
    print(f"{folder.name}: {numpy.sum(scores.argmax(axis=1) == labels)} of {len(labels)} test frames are right")
