"""Trains tones_streaming/: a GRU with 4-bit weights that takes one step for each frame, in QONNX.

A frame is one spectrum of a synthetic signal: noise alone, or with a steady, a rising or a falling tone. One spectrum
shows where a tone is but not where it is going, so the network needs its state to tell the three apart.
"""

from pathlib import Path

import autograd.numpy as np
import numpy
from training import Array, Graph, Parameters, Quantizer, quantize, quantize_ties, save_vectors, train

FOLDER = Path(__file__).parent / "tones_streaming"
BANDS, WIDTH, CLASSES = 8, 16, 4
# The spectrum and the state share a scale, so that a gate is one plain dense layer over both.
SPECTRUM, STATE = (1 / 32, 6, False), (1 / 32, 6, True)
WEIGHT, GATE = (1 / 4, 4, True), (1 / 16, 4, False)


def signal(length: int, seed: int) -> tuple[Array, Array]:
    """Consecutive spectra, and a label for each. The sound changes every 10 to 20 frames."""
    random = numpy.random.default_rng(seed)
    labels: list[int] = []
    slopes: list[float] = []
    label = 0
    while len(labels) < length:
        label, frames = (label + int(random.integers(1, CLASSES))) % CLASSES, int(random.integers(10, 21))
        labels += [label] * frames
        slopes += [[0, 0, 1, -1][label] * random.uniform(0.4, 0.8)] * frames
    # The bands form a ring, so that a tone can rise for ever and its pitch says nothing of its direction.
    pitch = random.uniform(0, BANDS) + numpy.cumsum(slopes)[:, None]
    distance = (numpy.arange(BANDS) - pitch + BANDS / 2) % BANDS - BANDS / 2
    tones = (numpy.array(labels)[:, None] > 0) * numpy.exp(-(distance**2))
    spectra = tones + random.exponential(0.08, tones.shape)
    return spectra[:length].astype(numpy.float32).astype(float), numpy.array(labels[:length])


def forward(parameters: Parameters, spectra: Array, quant: Quantizer = quantize) -> Array:
    """The scores of each frame, for spectra of [signal, frame, band]. Each signal starts with a state of zero."""
    weights = {name: np.transpose(quant(value, *WEIGHT)) for name, value in parameters.items() if name.startswith("w_")}

    def dense(x: Array, layer: str) -> Array:
        return np.dot(x, weights[f"w_{layer}"]) + parameters[f"b_{layer}"]

    def gate(x: Array, layer: str) -> Array:
        return quant(1 / (1 + np.exp(-dense(x, layer))), *GATE)

    h, scores = numpy.zeros((len(spectra), WIDTH)), []
    for x in numpy.swapaxes(quant(spectra, *SPECTRUM), 0, 1):
        both = np.concatenate([x, h], axis=1)
        kept = quant(gate(both, "reset") * h, *STATE)
        candidate = quant(np.tanh(dense(np.concatenate([x, kept], axis=1), "candidate")), *STATE)
        h = quant(candidate + gate(both, "update") * (h - candidate), *STATE)
        scores.append(dense(h, "classes"))
    return np.stack(scores, axis=1)


def export(parameters: Parameters) -> None:
    graph = Graph(batch=1)

    def dense(x: str, layer: str, output: str = "") -> str:
        weights = graph.quant(parameters[f"w_{layer}"], *WEIGHT)
        return graph.node("Gemm", x, weights, parameters[f"b_{layer}"], output=output, transB=1)

    def gate(x: str, layer: str) -> str:
        return graph.quant(graph.node("Sigmoid", dense(x, layer)), *GATE)

    x, h = graph.quant("x", *SPECTRUM), graph.quant("h_in", *STATE)
    both = graph.node("Concat", x, h, axis=1)
    kept = graph.quant(graph.node("Mul", gate(both, "reset"), h), *STATE)
    candidate = graph.quant(graph.node("Tanh", dense(graph.node("Concat", x, kept, axis=1), "candidate")), *STATE)
    held = graph.node("Mul", gate(both, "update"), graph.node("Sub", h, candidate))
    h = graph.quant(graph.node("Add", candidate, held), *STATE, output="h_out")
    dense(h, "classes", output="logits")
    graph.save(FOLDER / "model.onnx", (BANDS,), CLASSES, state=WIDTH)


def main() -> None:
    # Training cuts one long signal into pieces, most of which span a change of the sound.
    pieces, length = 2000, 24
    spectra, labels = signal(pieces * length, seed=0)
    shapes: dict[str, tuple[int, ...]] = {"w_classes": (CLASSES, WIDTH), "b_classes": (CLASSES,)}
    for layer in ("reset", "update", "candidate"):
        shapes |= {f"w_{layer}": (WIDTH, BANDS + WIDTH), f"b_{layer}": (WIDTH,)}
    parameters = train(forward, shapes, spectra.reshape(pieces, length, -1), labels.reshape(pieces, -1), steps=400)
    export(parameters)
    test_spectra, test_labels = signal(200, seed=1)
    save_vectors(FOLDER, test_spectra, forward(parameters, test_spectra[None], quantize_ties)[0], test_labels)
    forgetful = forward(parameters, test_spectra[:, None], quantize_ties)[:, 0]
    print(f"With a state of zero at every frame, {numpy.sum(forgetful.argmax(axis=1) == test_labels)} are right")


if __name__ == "__main__":
    main()
