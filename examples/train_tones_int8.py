"""Trains tones_int8/: a convolution and a dense layer, as in keyword spotting, quantized by onnxruntime to int8 QDQ.

The spectrograms are synthetic: noise alone, or with a steady, a rising or a falling tone.
"""

import tempfile
from pathlib import Path

import autograd.numpy as np
import numpy
import onnxruntime
from onnxruntime.quantization import CalibrationDataReader, quantize_static
from training import Array, Graph, Parameters, convolve, save_vectors, train

FOLDER = Path(__file__).parent / "tones_int8"
TIMES, BANDS, FILTERS = 24, 16, 8


def spectrograms(count: int, seed: int) -> tuple[Array, Array]:
    random = numpy.random.default_rng(seed)
    labels = random.integers(4, size=count)
    times, bands = numpy.arange(TIMES)[:, None] - TIMES / 2, numpy.arange(BANDS)
    frames = random.exponential(0.2, (count, 1, TIMES, BANDS))
    for frame, label in zip(frames, labels, strict=True):
        pitch = random.uniform(5, 10) + times * [0, 0, 1, -1][label] * random.uniform(0.2, 0.5)
        frame += (label > 0) * numpy.exp(-((bands - pitch) ** 2) - ((times - random.uniform(-4, 4)) / 8) ** 2)
    return frames.astype(numpy.float32), labels


def forward(parameters: Parameters, frames: Array) -> Array:
    x = np.maximum(convolve(frames, parameters["w0"], stride=2, pad=2) + np.reshape(parameters["b0"], (-1, 1, 1)), 0)
    return np.dot(np.reshape(x, (len(x), -1)), np.transpose(parameters["w1"])) + parameters["b1"]


class Calibration(CalibrationDataReader):
    def __init__(self, frames: Array) -> None:
        self.batches = iter([{"x": frames}])

    def get_next(self) -> dict[str, Array] | None:
        return next(self.batches, None)


def export(parameters: Parameters, frames: Array) -> None:
    graph = Graph()
    x = graph.node("Conv", "x", parameters["w0"], parameters["b0"], strides=[2, 2], pads=[2, 2, 2, 2])
    graph.node("Gemm", graph.node("Flatten", graph.node("Relu", x)), parameters["w1"], parameters["b1"], transB=1)
    with tempfile.TemporaryDirectory() as scratch:
        floats = Path(scratch, FOLDER.name, "float.onnx")
        floats.parent.mkdir()
        graph.save(floats, (1, TIMES, BANDS), 4)
        quantize_static(floats, FOLDER / "model.onnx", Calibration(frames), per_channel=True)


def main() -> None:
    frames, labels = spectrograms(4000, seed=0)
    shapes = {"w0": (FILTERS, 1, 6, 6), "b0": (FILTERS,), "w1": (4, FILTERS * TIMES * BANDS // 4), "b1": (4,)}
    export(train(forward, dict(shapes), frames, labels), frames[:500])
    test_frames, test_labels = spectrograms(40, seed=1)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    (scores,) = onnxruntime.InferenceSession(FOLDER / "model.onnx", options).run(None, {"x": test_frames})
    save_vectors(FOLDER, test_frames, scores, test_labels)


if __name__ == "__main__":
    main()
