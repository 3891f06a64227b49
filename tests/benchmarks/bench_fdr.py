"""The local false discovery rate beside statsmodels, whose time does not include q-values as ours does."""

import warnings

import numpy as np
from harness import faster, seconds, within
from scipy.special import ndtr
from statsmodels.stats.multitest import NullDistribution, local_fdr, multipletests

from calibayes import fdr

CASE = fdr.Scenario(0.05, (-3, 3))


def draw(size):
    return CASE.draw(size, np.random.default_rng(1))[0]


def error(lfdr, z):
    return np.sqrt(np.mean((lfdr - CASE.lfdr(z)) ** 2))


def with_fitted_null(z):
    null = NullDistribution(z, estimate_null_proportion=True)
    return local_fdr(z, null.null_proportion, null.pdf)


def beside(peer, name, samples, at_least):
    ours, theirs = (
        np.mean([error(method(z), z) for z in samples]) for method in (lambda z: fdr.fit(z).lfdr, peer)
    )
    return faster(
        f"local fdr for {samples[0].size:,} scores",
        name,
        seconds(lambda: [fdr.fit(z) for z in samples]) / len(samples),
        seconds(lambda: [peer(z) for z in samples]) / len(samples),
        at_least,
        accuracy=f"RMS error against the true rate {ours:.2g}; statsmodels {theirs:.2g}",
        accurate=at_least is None or ours <= theirs,
    )


def measurements():
    warnings.simplefilter("ignore", fdr.DoubtfulNullWarning)
    small, usual, large = np.split(draw(60_000), 20), draw(1_000_000), draw(10_000_000)
    yield beside(local_fdr, "statsmodels local_fdr", [usual], 8)
    yield beside(with_fitted_null, "statsmodels local_fdr, fitting the null too", small, 2)
    yield beside(local_fdr, "statsmodels local_fdr, given the true null", small, None)

    large_error = error(fdr.fit(large).lfdr, large)
    yield within(
        "local fdr for 10,000,000 scores",
        "the same for 1,000,000",
        seconds(lambda: fdr.fit(large)),
        seconds(lambda: fdr.fit(usual)),
        15,
        accuracy=f"RMS error against the true rate {large_error:.2g}",
        accurate=large_error < 0.02,
    )

    pvalues = 2 * ndtr(-np.abs(usual))
    result = fdr.fit_pvalues(pvalues)
    gap = np.max(np.abs(result.qvalue - result.null_proportion * multipletests(pvalues, method="fdr_bh")[1]))
    yield within(
        "local fdr and q-values for 1,000,000 p-values",
        "statsmodels' Benjamini–Hochberg alone",
        seconds(lambda: fdr.fit_pvalues(pvalues)),
        seconds(lambda: multipletests(pvalues, method="fdr_bh")),
        accuracy=f"q-values within {gap:.1g} of the null share times statsmodels'",
        accurate=gap < 1e-12,
    )
