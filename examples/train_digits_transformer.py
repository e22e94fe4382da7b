"""Trains digits_transformer/: a transformer encoder of one block with 4-bit weights, in QONNX.

Each row of an image is a token. The block has two heads of attention and a perceptron, each followed by a residual sum
and a LayerNormalization. A dense layer classifies the mean of the tokens.
"""

from pathlib import Path

import autograd.numpy as np
import numpy
from training import Array, Graph, Parameters, Quantizer, digits, quantize, quantize_ties, save_vectors, train

FOLDER = Path(__file__).parent / "digits_transformer"
TOKENS, WIDTH, HEADS, INNER = 8, 16, 2, 32
HEAD = WIDTH // HEADS
PIXEL, WEIGHT, HIDDEN = (1 / 16, 4, False), (1 / 8, 4, True), (1 / 4, 4, False)
TOKEN, PROJECTED, ATTENTION, SUM = (1 / 8, 6, True), (1 / 4, 5, True), (1 / 32, 5, False), (1 / 8, 7, True)
# As the model stores them, in float32.
EPSILON, SCORE_SCALE = float(numpy.float32(1e-5)), float(numpy.float32(HEAD**-0.5))
# Behind a Softmax or a norm, the hardware may round a value either way if it is this close to a boundary, in steps.
MARGIN = 2**-20


def evaluate(parameters: Parameters, images: Array, quant: Quantizer) -> tuple[Array, list[Array]]:
    """The scores, and what the Softmax and each norm give their quantizer, in its steps."""
    approximated = []

    def project(x: Array, layer: str) -> Array:
        weights = quant(parameters[f"w_{layer}"], *WEIGHT)
        sums = np.dot(np.reshape(x, (-1, x.shape[-1])), np.transpose(weights))
        return np.reshape(sums, (*x.shape[:-1], -1))

    def dense(x: Array, layer: str) -> Array:
        return project(x, layer) + parameters[f"b_{layer}"]

    def heads(x: Array, layer: str, order: tuple[int, ...]) -> Array:
        return np.transpose(np.reshape(quant(project(x, layer), *PROJECTED), (-1, TOKENS, HEADS, HEAD)), order)

    def softmax(x: Array) -> Array:
        powers = np.exp(x - np.max(x, axis=-1, keepdims=True))
        y = powers / np.sum(powers, axis=-1, keepdims=True)
        approximated.append(y / ATTENTION[0])
        return quant(y, *ATTENTION)

    def norm(x: Array, layer: str) -> Array:
        x = quant(x, *SUM)
        x = x - np.mean(x, axis=-1, keepdims=True)
        x = x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + EPSILON)
        y = x * parameters[f"g_{layer}"] + parameters[f"b_{layer}"]
        approximated.append(y / TOKEN[0])
        return quant(y, *TOKEN)

    x = quant(project(quant(images[:, 0], *PIXEL), "embed") + parameters["positions"], *TOKEN)
    attention = softmax(np.matmul(heads(x, "query", (0, 2, 1, 3)), heads(x, "key", (0, 2, 3, 1))) * SCORE_SCALE)
    mixed = quant(np.matmul(attention, heads(x, "value", (0, 2, 1, 3))), *PROJECTED)
    mixed = np.reshape(np.transpose(mixed, (0, 2, 1, 3)), (-1, TOKENS, WIDTH))
    x = norm(x + quant(dense(mixed, "mix"), *SUM), "norm0")
    x = norm(x + quant(dense(quant(dense(x, "up"), *HIDDEN), "down"), *SUM), "norm1")
    return dense(quant(np.mean(x, axis=1), *TOKEN), "classes"), approximated


def forward(parameters: Parameters, images: Array) -> Array:
    return evaluate(parameters, images, quantize)[0]


def export(parameters: Parameters) -> None:
    graph = Graph(opset=17, batch=1)

    def project(x: str, layer: str) -> str:
        return graph.node("MatMul", x, graph.quant(parameters[f"w_{layer}"].T, *WEIGHT))

    def dense(x: str, layer: str) -> str:
        return graph.node("Add", project(x, layer), parameters[f"b_{layer}"])

    def heads(x: str, layer: str, order: tuple[int, ...]) -> str:
        split = graph.reshape(graph.quant(project(x, layer), *PROJECTED), TOKENS, HEADS, HEAD)
        return graph.node("Transpose", split, perm=order)

    def add_and_norm(x: str, branch: str, layer: str) -> str:
        x = graph.quant(graph.node("Add", x, graph.quant(branch, *SUM)), *SUM)
        gain, bias = parameters[f"g_{layer}"], parameters[f"b_{layer}"]
        return graph.quant(graph.node("LayerNormalization", x, gain, bias, axis=-1, epsilon=EPSILON), *TOKEN)

    x = project(graph.reshape(graph.quant("x", *PIXEL), TOKENS, 8), "embed")
    x = graph.quant(graph.node("Add", x, parameters["positions"]), *TOKEN)
    scores = graph.node("MatMul", heads(x, "query", (0, 2, 1, 3)), heads(x, "key", (0, 2, 3, 1)))
    attention = graph.quant(graph.node("Softmax", graph.node("Mul", scores, SCORE_SCALE), axis=-1), *ATTENTION)
    mixed = graph.quant(graph.node("MatMul", attention, heads(x, "value", (0, 2, 1, 3))), *PROJECTED)
    mixed = graph.reshape(graph.node("Transpose", mixed, perm=(0, 2, 1, 3)), TOKENS, WIDTH)
    x = add_and_norm(x, dense(mixed, "mix"), "norm0")
    x = add_and_norm(x, dense(graph.quant(graph.node("Relu", dense(x, "up")), *HIDDEN), "down"), "norm1")
    dense(graph.quant(graph.node("ReduceMean", x, axes=[1], keepdims=0), *TOKEN), "classes")
    graph.save(FOLDER / "model.onnx", (1, 8, 8), 10)


def margins(parameters: Parameters, images: Array) -> Array:
    """For each image, how close a value behind the Softmax or a norm comes to a rounding boundary, in steps."""
    _, approximated = evaluate(parameters, images, quantize_ties)
    steps = numpy.hstack([values.reshape(len(images), -1) for values in approximated])
    return abs(steps % 1 - 0.5).min(axis=1)


def main() -> None:
    images, labels, test_images, test_labels = digits()
    shapes: dict[str, tuple[int, ...]] = {"w_embed": (WIDTH, 8), "positions": (TOKENS, WIDTH)}
    shapes |= {f"w_{layer}": (WIDTH, WIDTH) for layer in ("query", "key", "value")}
    dense = {"mix": (WIDTH, WIDTH), "up": (INNER, WIDTH), "down": (WIDTH, INNER), "classes": (10, WIDTH)}
    for layer, shape in dense.items():
        shapes |= {f"w_{layer}": shape, f"b_{layer}": shape[:1]}
    shapes |= {name: (WIDTH,) for name in ("g_norm0", "b_norm0", "g_norm1", "b_norm1")}
    parameters = train(forward, shapes, images, labels, gains=("g_norm0", "g_norm1"))
    export(parameters)
    # Only images that have one right answer can be compared exactly.
    chosen = numpy.flatnonzero(margins(parameters, test_images) > MARGIN)[:100]
    frames = test_images[chosen]
    assert len(frames) == 100 and margins(parameters, frames).min() > MARGIN
    save_vectors(FOLDER, frames, evaluate(parameters, frames, quantize_ties)[0], test_labels[chosen])


if __name__ == "__main__":
    main()
