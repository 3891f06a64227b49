"""What a false discovery analysis means for the data in hand, in plain sentences."""

from __future__ import annotations

import numpy as np
from scipy.special import chdtrc

from calibayes import fdr
from calibayes.fdr.fitting import FEWEST_FOR_SHARE
from calibayes.results import Floats

# A departure is mentioned when it is both this unlikely by chance and large enough to matter.
_SURPRISE = 0.001
_MATERIAL = 0.1


def remarks(result: fdr.Result, threshold: float) -> list[str]:
    """The result's own notes, then the calls, then each diagnostic that has something to say."""
    values = result.scores[~np.isnan(result.scores)]
    found = [*result.notes, _on_the_calls(result, threshold)]
    if result.null == "empirical":
        found += [_on_the_empirical_null(result, values, threshold), _on_the_shape(result, values)]
    elif result.null != "centred" and values.size >= FEWEST_FOR_SHARE:
        found += [_on_the_signal_share(result), _on_large_pvalues(values) if result.null == "uniform" else ""]
    return [remark for remark in found if remark]


def _on_the_calls(result: fdr.Result, threshold: float) -> str:
    row = result.summary(threshold).iloc[0]
    calls = f"Tests with a local fdr below {threshold:g}: {row.calls:,.0f}"
    if row.calls:
        calls += f", of which about {row.expected_false:,.1f} ({row.fdr:.1%}) are expected to be false."
    else:
        calls += ". This does not show that there are no effects, only that none stands out from the null."
    return f"{calls} Tests with a q-value of at most 0.05: {np.count_nonzero(result.qvalue <= 0.05):,}."


def _on_the_empirical_null(result: fdr.Result, scores: Floats, threshold: float) -> str:
    null = f"The fitted null has centre {result.null_centre:.3g} and width {result.null_width:.3g}"
    leeway = _MATERIAL + 2 / np.sqrt(scores.size)
    if abs(result.null_centre) < leeway and abs(np.log(result.null_width)) < leeway:
        return f"{null}, close to the 0 and 1 of a z-score."
    theoretical = np.count_nonzero(fdr.fit(scores, "theoretical").lfdr < threshold)
    return (
        f"{null}, where a z-score would have 0 and 1. Correlated tests, a hidden factor or many small "
        "effects can cause this, and the scores alone cannot tell which. "
        f"Against N(0, 1) the number of calls would be {theoretical:,} (--null theoretical): "
        "believe those only if the design rules out the first two causes."
    )


def _on_the_shape(result: fdr.Result, scores: Floats) -> str:
    """Compare the middle of the histogram, which decides the null, with the fitted density."""
    edges = result.null_centre + result.null_width * np.linspace(-2, 2, 9)
    middle = scores[(scores > edges[0]) & (scores < edges[-1])]
    if np.unique(middle[:10_000]).size < 0.5 * min(middle.size, 10_000):
        return (
            "Most scores are tied, so the null's normal shape was not checked. Coarse rounding costs power."
        )
    observed = np.histogram(middle, edges)[0]
    expected = result.density(edges[:-1, None] + np.diff(edges)[:, None] * np.linspace(0.05, 0.95, 10)).sum(
        axis=1
    )
    expected *= observed.sum() / expected.sum()
    pvalue = chdtrc(observed.size - 3, np.sum((observed - expected) ** 2 / expected))
    gap = np.max(np.abs(observed / expected - 1))
    if pvalue < _SURPRISE and gap > _MATERIAL:
        return (
            f"Within two widths of the null, the histogram departs from the fit by up to {gap:.0%}. "
            "The null may not be normal, so read the rates as a ranking more than as probabilities."
        )
    return "Within two widths of the null, the histogram agrees with the fit. Its tails cannot be checked."


def _on_the_signal_share(result: fdr.Result) -> str:
    if result.null_proportion > 0.75:
        return ""
    return (
        f"About {1 - result.null_proportion:.0%} of the tests depart from the assumed null. "
        "Correlated tests or a hidden factor can look the same. If most tests should be null, compare with "
        "an empirical null, which needs signed scores."
    )


def _on_large_pvalues(pvalues: Floats) -> str:
    top, below = np.count_nonzero(pvalues > 0.8), np.count_nonzero((pvalues > 0.6) & (pvalues <= 0.8))
    if top - below > max(3 * np.sqrt(top + below), _MATERIAL * below):
        return (
            "The p-values pile up towards 1, as discrete, one-sided or conservative tests make them do. "
            "The rates then err on the high side."
        )
    return ""
