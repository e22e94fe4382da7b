"""The factors that best turn the terms' amounts into the synthesized counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from costs.samples import Sample

# In the order of the pairs in cost_terms.json and costs.yaml.
RESOURCES = ["LUT", "FF"]
# Errors are relative to at least this many cells, or the noise of tiny layers would lead the fit.
LEAST_CELLS = 40
# A layer of four times the size has its relative error counted twice, since big layers make up a design's total.
SIZE_EXPONENT = 0.5
# Beyond this relative error, the loss is Huber's: it grows only linearly. Synthesis finds constants in a few of the
# generated layers, and those would otherwise pull the factors down.
USUAL_ERROR = 0.06
REWEIGHTINGS = 10
# A factor that is off 1 by 1 weighs as much as this relative error in a layer of the median size.
PULL = 0.2

Array = NDArray[np.float64]


@dataclass
class Fit:
    """Of one resource. `amounts` has a row for each sample and a column for each term."""

    amounts: Array
    synthesized: Array
    factors: Array

    @property
    def estimated(self) -> Array:
        return self.amounts @ self.factors

    @property
    def errors(self) -> Array:
        return (self.estimated - self.synthesized) / np.maximum(self.synthesized, LEAST_CELLS)


def weighted_fit(amounts: Array, synthesized: Array, weights: Array) -> Fit:
    terms = amounts.shape[1]
    rows = np.vstack([amounts * weights[:, None], PULL * np.eye(terms)])
    factors, _ = nnls(rows, np.concatenate([synthesized * weights, np.full(terms, PULL)]))
    # Rounded as they are written, so that the residuals are those of the compiler.
    return Fit(amounts, synthesized, factors.round(3))


def fit_resource(amounts: Array, synthesized: Array) -> Fit:
    sizes = np.maximum(synthesized, LEAST_CELLS)
    weights = (sizes / np.median(sizes)) ** SIZE_EXPONENT / sizes
    result = weighted_fit(amounts, synthesized, weights)
    for _ in range(REWEIGHTINGS):
        outlying = np.maximum(1, np.abs(result.errors) / USUAL_ERROR)
        result = weighted_fit(amounts, synthesized, weights / np.sqrt(outlying))
    return result


def fit(samples: list[Sample]) -> tuple[list[str], dict[str, Fit]]:
    """The terms, and the fit of each resource."""
    terms = sorted({term for sample in samples for term in sample.terms})
    amounts = np.array([[sample.terms.get(term, [0, 0]) for term in terms] for sample in samples], float)
    return terms, {
        key: fit_resource(amounts[:, :, index], np.array([sample.synthesized[key] for sample in samples], float))
        for index, key in enumerate(RESOURCES)
    }
