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
Quantizer = Callable[[Array, float, int, bool], Array]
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


def quantize_ties(x: Array, scale: float, bits: int, signed: bool) -> Array:
    """`quantize` for expected outputs: as in pleat, a value within 1e-9 of a step from a boundary lies on it."""
    boundary = (numpy.floor(x / scale) + 0.5) * scale
    return quantize(numpy.where(abs(x - boundary) <= 1e-9 * scale, boundary, x), scale, bits, signed)


def convolve(x: Array, weights: Array, stride: int, pad: int) -> Array:
    x = np.pad(x, ((0, 0), (0, 0), (pad, pad), (pad, pad)), mode="constant")
    outputs, _, rows, columns = weights.shape
    height, width = x.shape[2] - rows + 1, x.shape[3] - columns + 1
    taps = [x[:, :, y : y + height : stride, c : c + width : stride] for y in range(rows) for c in range(columns)]
    patches = np.reshape(np.transpose(np.stack(taps), (1, 3, 4, 2, 0)), (-1, weights.size // outputs))
    sums = np.dot(patches, np.transpose(np.reshape(weights, (outputs, -1))))
    return np.transpose(np.reshape(sums, (len(x), *taps[0].shape[2:], outputs)), (0, 3, 1, 2))


def train(
    forward: Callable[[Parameters, Array], Array],
    shapes: dict[str, tuple[int, ...]],
    x: Array,
    labels: Array,
    steps: int = 800,
    gains: Sequence[str] = (),
) -> Parameters:
    """Parameters of the given shapes that minimize the cross entropy, rounded to float32 as a model stores them.

    A sample has one label, or one for each of its frames. Training takes `steps` at each of two step sizes. The
    parameters named in `gains` start at 1.
    """
    random = numpy.random.default_rng(1)
    start = {
        name: random.normal(0, numpy.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0, shape)
        for name, shape in shapes.items()
    }
    start |= {name: numpy.ones(shapes[name]) for name in gains}

    def loss(parameters: Parameters, _step: int) -> Array:
        batch = random.integers(len(x), size=64)
        wanted = labels[batch].ravel()
        scores = np.reshape(forward(parameters, x[batch]), (len(wanted), -1))
        return np.mean(np.log(np.sum(np.exp(scores), axis=1)) - scores[np.arange(len(wanted)), wanted])

    for step_size in (0.01, 0.002):
        start = adam(grad(loss), start, step_size=step_size, num_iters=steps)
    return {name: value.astype(numpy.float32).astype(float) for name, value in start.items()}


class Graph:
    """Collects the nodes of an ONNX model whose input is `x`."""

    def __init__(self, opset: int = 13, batch: int | str = "batch") -> None:
        self.opset, self.batch = opset, batch
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Array, dtype: type = numpy.float32) -> str:
        self.constants.append(numpy_helper.from_array(numpy.asarray(value, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, op: str, *inputs: str | Array, domain: str = "", output: str = "", **attributes: Any) -> str:
        """Inputs that are not names become constants. The output has the node's name, unless it is given one."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [output or name], name, domain=domain, **attributes))
        return output or name

    def quant(self, x: str | Array, scale: float, bits: int, signed: bool, output: str = "") -> str:
        sign = int(signed)
        return self.node("Quant", x, scale, 0, bits, domain=QONNX, output=output, signed=sign, narrow=sign)

    def reshape(self, x: str, *frame: int) -> str:
        """Only for a batch of 1."""
        return self.node("Reshape", x, self.constant([1, *frame], numpy.int64))

    def save(self, path: Path, frame: Sequence[int], classes: int, state: int = 0) -> None:
        """The last node gives the scores. A `state` of some width adds the input `h_in` and the output `h_out`."""

        def port(name: str, *shape: int) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, [self.batch, *shape])

        inputs, outputs = [port("x", *frame)], [port(self.nodes[-1].output[0], classes)]
        if state:
            inputs.append(port("h_in", state))
            outputs.append(port("h_out", state))
        graph = helper.make_graph(self.nodes, path.parent.name, inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid(QONNX, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        onnx.checker.check_model(model, full_check=True)
        onnx.save(model, path)


def save_vectors(folder: Path, x: Array, scores: Array, labels: Array) -> None:
    numpy.save(folder / "input.npy", x.astype(numpy.float32))
    numpy.save(folder / "expected_output.npy", scores.astype(numpy.float32))
    numpy.save(folder / "labels.npy", labels.astype(numpy.uint8))
    print(f"{folder.name}: {numpy.sum(scores.argmax(axis=1) == labels)} of {len(labels)} test frames are right")
