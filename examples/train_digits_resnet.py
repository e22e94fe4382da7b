"""Trains digits_resnet/: a convolution, a residual block, a max pool and a dense layer at 4 bits, in QONNX."""

from pathlib import Path

import autograd.numpy as np
from training import Array, Graph, Parameters, convolve, digits, quantize, save_vectors, train

FOLDER = Path(__file__).parent / "digits_resnet"
CHANNELS = 6
PIXEL, WEIGHT, FEATURE, RESIDUAL = (1 / 16, 4, False), (1 / 8, 4, True), (1 / 4, 4, False), (1 / 2, 4, True)


def forward(parameters: Parameters, images: Array) -> Array:
    def conv(x: Array, layer: int) -> Array:
        sums = convolve(x, quantize(parameters[f"w{layer}"], *WEIGHT), stride=1, pad=1)
        return sums + np.reshape(parameters[f"b{layer}"], (-1, 1, 1))

    skip = quantize(conv(quantize(images, *PIXEL), 0), *FEATURE)
    residual = quantize(conv(quantize(conv(skip, 1), *FEATURE), 2), *RESIDUAL)
    x = np.max(np.reshape(quantize(skip + residual, *FEATURE), (-1, CHANNELS, 4, 2, 4, 2)), axis=(3, 5))
    return np.dot(np.reshape(x, (len(x), -1)), np.transpose(quantize(parameters["w3"], *WEIGHT))) + parameters["b3"]


def export(parameters: Parameters) -> None:
    graph = Graph()

    def conv(x: str, layer: int) -> str:
        weights = graph.quant(parameters[f"w{layer}"], *WEIGHT)
        return graph.node("Conv", x, weights, parameters[f"b{layer}"], pads=[1, 1, 1, 1])

    def activated(x: str) -> str:
        return graph.quant(graph.node("Relu", x), *FEATURE)

    skip = activated(conv(graph.quant("x", *PIXEL), 0))
    residual = graph.quant(conv(activated(conv(skip, 1)), 2), *RESIDUAL)
    x = graph.node("MaxPool", activated(graph.node("Add", skip, residual)), kernel_shape=[2, 2], strides=[2, 2])
    graph.node("Gemm", graph.node("Flatten", x), graph.quant(parameters["w3"], *WEIGHT), parameters["b3"], transB=1)
    graph.save(FOLDER / "model.onnx", (1, 8, 8), 10)


def main() -> None:
    images, labels, test_images, test_labels = digits()
    inner = (CHANNELS, CHANNELS, 3, 3)
    shapes: dict[str, tuple[int, ...]] = {"w3": (10, CHANNELS * 16), "b3": (10,)}
    for layer, shape in enumerate([(CHANNELS, 1, 3, 3), inner, inner]):
        shapes |= {f"w{layer}": shape, f"b{layer}": (CHANNELS,)}
    parameters = train(forward, shapes, images, labels)
    export(parameters)
    save_vectors(FOLDER, test_images[:100], forward(parameters, test_images[:100]), test_labels[:100])


if __name__ == "__main__":
    main()
