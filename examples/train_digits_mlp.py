"""Trains digits_mlp/: a 64-32-10 perceptron with 3-bit weights and activations, in QONNX."""

from pathlib import Path

import autograd.numpy as np
from training import Array, Graph, Parameters, digits, quantize, save_vectors, train

FOLDER = Path(__file__).parent / "digits_mlp"
PIXEL, WEIGHT, HIDDEN = (1 / 8, 3, False), (1 / 4, 3, True), (1 / 2, 3, False)


def forward(parameters: Parameters, images: Array) -> Array:
    x = np.reshape(quantize(images, *PIXEL), (-1, 64))
    x = quantize(np.dot(x, np.transpose(quantize(parameters["w0"], *WEIGHT))) + parameters["b0"], *HIDDEN)
    return np.dot(x, np.transpose(quantize(parameters["w1"], *WEIGHT))) + parameters["b1"]


def export(parameters: Parameters) -> None:
    graph = Graph()
    x = graph.node("Flatten", graph.quant("x", *PIXEL))
    x = graph.node("Gemm", x, graph.quant(parameters["w0"], *WEIGHT), parameters["b0"], transB=1)
    x = graph.quant(graph.node("Relu", x), *HIDDEN)
    graph.node("Gemm", x, graph.quant(parameters["w1"], *WEIGHT), parameters["b1"], transB=1)
    graph.save(FOLDER / "model.onnx", (1, 8, 8), 10)


def main() -> None:
    images, labels, test_images, test_labels = digits()
    parameters = train(forward, {"w0": (32, 64), "b0": (32,), "w1": (10, 32), "b1": (10,)}, images, labels)
    export(parameters)
    save_vectors(FOLDER, test_images, forward(parameters, test_images), test_labels)


if __name__ == "__main__":
    main()
