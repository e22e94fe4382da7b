"""Prints how well a fit holds on its own samples."""

import numpy as np

from costs.fit import Fit
from costs.samples import Sample
from driver.markdown import Table

WORST = 8


def print_factors(family: str, terms: list[str], fits: dict[str, Fit]) -> None:
    table = Table(f"Term, {family}", *(f"{key} {what}" for key in fits for what in ("factor", "share", "samples")))
    for index, term in enumerate(terms):
        cells: list[object] = []
        for fit in fits.values():
            amounts, factor = fit.amounts[:, index], float(fit.factors[index])
            share = factor * amounts.sum() / max(fit.estimated.sum(), 1)
            cells += [factor, f"{share:.1%}", int(np.count_nonzero(amounts))]
        table.row(term, *cells)


def print_errors(family: str, fits: dict[str, Fit]) -> None:
    sizes = ["Error, median size", "90th percentile", "greatest"]
    table = Table(f"Estimated against synthesized, {family}", "Samples", *sizes, "Error of the sum")
    for key, fit in fits.items():
        errors = [f"{error:.1%}" for error in np.percentile(np.abs(fit.errors), [50, 90, 100])]
        table.row(key, len(fit.errors), *errors, f"{fit.estimated.sum() / fit.synthesized.sum() - 1:+.1%}")


def print_worst(key: str, fit: Fit, terms: list[str], samples: list[Sample]) -> None:
    table = Table("Folder", "Layer", f"{key}, estimated", "synthesized", "Error", "Greatest terms, estimated")
    for index in np.argsort(-np.abs(fit.errors))[:WORST]:
        sample, parts = samples[index], fit.amounts[index] * fit.factors
        greatest = ", ".join(f"{terms[term]} {parts[term]:.0f}" for term in np.argsort(-parts)[:3] if parts[term])
        counts = [round(fit.estimated[index]), sample.synthesized[key]]
        table.row(sample.folder, sample.layer, *counts, f"{fit.errors[index]:+.1%}", greatest)


def print_hard_blocks(samples: list[Sample]) -> None:
    """These have no factors, so a difference is a fault of the formula."""
    wrong = [(one, key) for one in samples for key in ("BRAM", "DSP") if one.estimated[key] != one.synthesized[key]]
    if not wrong:
        print("\nEvery sample's estimated BRAM and DSP counts equal the synthesized ones.")
        return
    table = Table("Folder", "Layer", "Resource", "Estimated", "Synthesized")
    for sample, key in wrong:
        table.row(sample.folder, sample.layer, key, sample.estimated[key], sample.synthesized[key])


def print_residuals(family: str, terms: list[str], fits: dict[str, Fit], samples: list[Sample]) -> None:
    print_factors(family, terms, fits)
    print_errors(family, fits)
    for key, fit in fits.items():
        print_worst(key, fit, terms, samples)
    print_hard_blocks(samples)
