"""The local false discovery rate beside statsmodels, whose time does not include q-values as ours does."""

import numpy as np
from harness import faster, seconds, within
from scipy.special import ndtr
from statsmodels.stats.multitest import local_fdr, multipletests

from calibayes import fdr

CASE = fdr.Scenario(0.05, (-3, 3))


def draw(size):
    return CASE.draw(size, np.random.default_rng(1))[0]


def error(lfdr, z):
    return np.sqrt(np.mean((lfdr - CASE.lfdr(z)) ** 2))


def beside_statsmodels(z, at_least):
    ours, theirs = error(fdr.fit(z).lfdr, z), error(local_fdr(z), z)
    return faster(
        f"local fdr for {z.size:,} scores",
        "statsmodels local_fdr",
        seconds(lambda: fdr.fit(z), 15),
        seconds(lambda: local_fdr(z)),
        at_least,
        accuracy=f"RMS error against the true rate {ours:.2g}; statsmodels {theirs:.2g}",
        accurate=ours <= theirs,
    )


def measurements():
    usual, large = draw(1_000_000), draw(10_000_000)
    yield beside_statsmodels(draw(3000), 2)
    yield beside_statsmodels(usual, 8)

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
