"""The generated models. Each chains several layers, since Yosys takes seconds to start and counts them apart."""

import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import yaml

from costs.layers import Layers, Stream
from costs.precisions import BINARY, FIXED, INT8, LOW, MIDDLE, MIXED, Precision


def classify(layers: Layers, x: Stream) -> Stream:
    """A last layer without a requantizer. Its scores share a scale, or a top-k would need one."""
    scores = layers.dense(x, layers.pick([5, 8, 10, 12, 16]), one_scale=True)
    if layers.chance(0.4):
        layers.top_k(scores)
    return scores


def perceptron(layers: Layers) -> Stream:
    x = layers.enter(layers.pick([32, 96, 250, 480]), (), raw=layers.chance(0.6))
    for _ in range(4):
        x = layers.quantize(layers.dense(x, layers.pick([12, 16, 24, 32, 48, 60, 96, 128])))
    return classify(layers, x)


def parallel(layers: Layers) -> Stream:
    # Narrow numbers leave room for more of them.
    widths = [3, 4, 5, 6] if max(layers.precision.code_bits) > 5 else [6, 8, 12, 16]
    x = layers.enter(layers.pick(widths), (), raw=False)
    for _ in range(3):
        x = layers.quantize(layers.dense(x, layers.pick(widths), parallel=True))
    return layers.dense(x, layers.pick(widths), parallel=True)


def any_conv(layers: Layers, x: Stream) -> Stream:
    kernel = layers.pick([size for size in (1, 3, 3, 3, 5) if size <= max(min(x.extent) - 2, 1)])
    stride = 2 if min(x.extent) > 12 and layers.chance(0.3) else 1
    pad = kernel // 2 if layers.chance(0.5) else 0
    return layers.quantize(layers.conv(x, layers.pick([4, 8, 12, 16, 24, 32]), kernel, stride, pad))


def finish(layers: Layers, x: Stream) -> Stream:
    is_big = x.channels * np.prod(x.extent) > 600
    return classify(layers, layers.global_pool(x) if is_big or layers.chance(0.3) else x)


def convolutional(layers: Layers, extent: tuple[int, ...]) -> Stream:
    x = any_conv(layers, layers.enter(layers.pick([1, 3, 4, 8]), extent, raw=layers.chance(0.3)))
    x = any_conv(layers, layers.pool(x, False, layers.pick([2, 2, 3]), 2))
    if min(x.extent) >= 4 and layers.chance(0.6):
        x = layers.pool(x, layers.chance(0.6), 2, 2)
    return finish(layers, any_conv(layers, x))


def image(layers: Layers) -> Stream:
    return convolutional(layers, (layers.pick([20, 26, 36]), layers.pick([20, 30, 40])))


def sequence(layers: Layers) -> Stream:
    return convolutional(layers, (layers.pick([40, 64, 100]),))


def separable(layers: Layers) -> Stream:
    x = layers.enter(layers.pick([8, 16, 24]), (layers.pick([12, 20]), layers.pick([10, 16])), raw=False)
    for stride in (1, 2):
        x = layers.quantize(layers.conv(x, x.channels, 3, stride, pad=1, groups=x.channels))
        x = layers.quantize(layers.conv(x, layers.pick([16, 32, 48]), 1))
    return finish(layers, x)


def residual(layers: Layers) -> Stream:
    x = layers.enter(layers.pick([4, 8, 16]), (layers.pick([8, 12, 18]),) * 2, raw=False)
    x = layers.add(layers.quantize(layers.conv(x, x.channels, 3, pad=1)), x)
    outputs = layers.pick([8, 16])
    main = layers.quantize(layers.conv(x, outputs, 3, stride=2, pad=1))
    return layers.global_pool(layers.add(main, layers.quantize(layers.conv(x, outputs, 1, stride=2))))


Recipe = tuple[Callable[[Layers], Stream], Precision]

RECIPES: dict[str, Recipe] = {
    "perceptron_binary": (perceptron, BINARY),
    "perceptron_low": (perceptron, LOW),
    "perceptron_mixed": (perceptron, MIXED),
    "perceptron_fixed": (perceptron, FIXED),
    "perceptron_int8": (perceptron, INT8),
    "parallel_low": (parallel, LOW),
    "parallel_fixed": (parallel, FIXED),
    "image_binary": (image, BINARY),
    "image_low": (image, LOW),
    "image_middle": (image, MIDDLE),
    "image_int8": (image, INT8),
    "sequence_middle": (sequence, MIDDLE),
    "separable_mixed": (separable, MIXED),
    "separable_int8": (separable, INT8),
    "residual_middle": (residual, MIDDLE),
    "residual_int8": (residual, INT8),
}


def write_model(name: str, seed: int, folder: Path) -> list[object]:
    """Writes model.onnx and its folding file, and returns the build's flags."""
    recipe, precision = RECIPES[name]
    # Seeded by name, so that a new recipe leaves the other models, and their kept syntheses, as they are.
    layers = Layers(np.random.default_rng([seed, zlib.crc32(name.encode())]), precision)
    output = recipe(layers)
    layers.graph.save(folder / "model.onnx", layers.frame, output.name)
    (folder / "folding.yaml").write_text(yaml.safe_dump({"layers": layers.folding}, default_flow_style=None))
    return ["--folding", folder / "folding.yaml", *layers.flags]
