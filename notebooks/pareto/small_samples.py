# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     notebook_metadata_filter: kernelspec,profiles,jupytext,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   profiles:
#     precise:
#       bootstrapped: 5000
#       replications: 200000
#       scipy_fits: 400
#     quick:
#       bootstrapped: 200
#       replications: 10000
# ---

# %% [markdown]
# # Against maximum likelihood and the bootstrap
#
# **Question.** Most analysts would call `scipy.stats.lomax.fit` and attach a standard error or a bootstrap.
# With a few dozen values, does the matching prior do better?
#
# **Answer.** For heavy tails, yes. Over the cells below with a shape of at most one, a bound that should fail
# 5% of the time misses that level by {{ matching_error }} points on average under the matching prior, by {{ wald_error }} with a
# standard error and by {{ bootstrap_error }} with the percentile bootstrap. In up to {{ most_missing }} of samples the maximum-likelihood estimate
# does not even exist. For light tails no method's upper bound is on target, but the matching prior's errs on the safe side.

# %% tags=["remove-cell"]
from typing import Annotated

import numpy as np
import pandas as pd
from scipy import stats

from calibayes import lomax, simulate
from calibayes.book import Chapter, Count, Field, Seed
from calibayes.lomax.likelihood import maximum_likelihood, profile
from calibayes.lomax.sampling import draw_log_terms
from calibayes.plots import style

chapter = Chapter("pareto/small_samples")

# %% tags=["parameters"]
replications: Count = 20_000
bootstrapped: Count = 1000  # how many samples in each cell get a bootstrap, at most
resamples: Annotated[int, Field(ge=19, le=9999)] = 199
scipy_fits: Count = 60
seed: Seed = 1954
shapes: Annotated[
    list[Annotated[float, Field(ge=0.1, le=100)]], Field(min_length=1)
] = [0.5, 1.0, 3.0]
sizes: Annotated[list[Annotated[int, Field(ge=3, le=1000)]], Field(min_length=1)] = [
    10,
    30,
]

# %% [markdown]
# ## An estimate that may not exist
#
# SciPy fits one group, so this chapter does too. At a fixed rate the best shape is $n/S$, where
# $S = \sum \ln(1 + \lambda x_i)$. That leaves the profile log likelihood
#
# $$\ell(\lambda) = n \ln(\lambda / S) - S + \text{constant}.$$
#
# As $\lambda \to 0$ the Lomax law becomes an exponential one, and $\ell$ tends to a finite limit. If the sample
# varies less than exponential data would, $\ell$ may rise all the way to that limit and have no peak.
#
# A bootstrap study needs a million fits, so we maximise $\ell$ for many samples at once. First we make sure that
# this finds what SciPy finds.


# %%
def draw(shape, size, count, generator):
    return np.expm1(draw_log_terms([shape], [size], count, generator)[0], order="C")


def both_fits(cell, count, generator):
    samples = draw(*cell, count, generator)
    scales = [stats.lomax.fit(sample, floc=0)[2] for sample in samples]
    return {"scipy": -np.log(scales), "ours": maximum_likelihood(samples).log_rate}


(fits,) = simulate.collect(both_fits, [(2.0, 10)], scipy_fits, seed)
exists = np.isfinite(fits["ours"])

# %% tags=["hide-input"]
gap = pd.Series(fits["scipy"] - fits["ours"])[exists].abs()
runaway = pd.Series(np.exp(-fits["scipy"]))[~exists]
chapter.confirm(
    "pareto-own-scipy-estimate",
    (gap < 0.01).mean() > 0.7,
    f"In {(gap < 0.01).sum()} of {len(gap)} samples with an estimate, the two rates agree within 1%; "
    f"the median difference of their logarithms is {gap.median():.1e}.",
    decidable=scipy_fits >= 60,
)
chapter.confirm(
    "pareto-own-no-estimate",
    runaway.median() > 1000,
    f"Of {scipy_fits} samples of 10 values with shape 2 and scale 1, {len(runaway)} have no estimate. "
    f"For these the median of SciPy's fitted scales is {runaway.median():.1e}.",
    decidable=scipy_fits >= 60,
)

# %% [markdown]
# ## Five ways to bound the rate
#
# Each method gives a lower and an upper bound that should each be wrong 5% of the time.
#
# - **Matching** and **Jeffreys**: the 5% and 95% posterior quantiles.
# - **Wald**: $\ln\hat\lambda \pm 1.645$ standard errors, from the curvature of $\ell$. The logarithm is the
#   kinder scale. Without an estimate there is no interval, and we count neither bound as wrong.
# - **Profile**: the rates at which $\ell$ is $1.645^2/2$ below its greatest value.
# - **Bootstrap**: the percentile method, which takes the 5% and 95% points of the estimates from {{ resamples }} resamples
#   ([Efron and Tibshirani, 1993](../../book/references/pareto.bib#efron1993)). A resample without an estimate counts as $\hat\lambda = 0$. We try no refined bootstrap.
#
# The true rate is one. A lower bound is wrong when it lies above that, and an upper bound when it lies below.

# %% tags=["hide-input"]
z = stats.norm.ppf(0.95)


def errors(cell, count, generator):
    samples = draw(*cell, count, generator)
    jeffreys, matching = lomax.rate_cdf([samples], 1.0, ("jeffreys", "matching")).T
    peak = maximum_likelihood(samples)
    drop = np.maximum(peak.log_likelihood - profile(samples, np.zeros(count)), 0)
    root = np.sign(peak.log_rate) * np.sqrt(2 * drop)
    return {
        "matching": np.column_stack([matching < 0.05, matching > 0.95]),
        "Jeffreys": np.column_stack([jeffreys < 0.05, jeffreys > 0.95]),
        "profile": np.column_stack([root > z, root < -z]),
        "Wald": np.column_stack(
            [peak.log_rate > z * peak.se, peak.log_rate < -z * peak.se]
        ),
        "no estimate": np.isinf(peak.log_rate),
    }


# %% tags=["hide-input"]
def bootstrap_errors(cell, count, generator):
    samples = draw(*cell, count, generator)
    picks = generator.integers(cell[1], size=(count, resamples, cell[1]))
    estimates = maximum_likelihood(
        np.take_along_axis(samples[:, None], picks, axis=2)
    ).log_rate
    lower, upper = np.quantile(estimates, [0.05, 0.95], axis=1, method="inverted_cdf")
    return {"bootstrap": np.column_stack([lower > 0, upper < 0])}


# %%
cells = [(shape, size) for size in sizes for shape in shapes]
direct = simulate.summarize(errors, cells, replications, seed + 1, chunk=2000)
resampled = simulate.summarize(
    bootstrap_errors, cells, min(bootstrapped, replications), seed + 2, chunk=20
)

# %% tags=["hide-input"]
METHODS = ["matching", "Jeffreys", "profile", "Wald", "bootstrap"]
study = pd.DataFrame(
    {
        "shape": shape,
        "size": size,
        "method": method,
        "bound": bound,
        "wrong": (first | second)[method].mean[side],
        "se": (first | second)[method].se[side],
        "no_estimate": first["no estimate"].mean,
    }
    for (shape, size), first, second in zip(cells, direct, resampled, strict=True)
    for method in METHODS
    for side, bound in enumerate(["lower", "upper"])
)

fig, axes = style.subplots(1, 2, sharey=True, height=1.6 + 0.55 * min(len(cells), 20))
for ax, bound in zip(axes, ["lower", "upper"], strict=True):
    ax.axvline(5, color=style.GREY, linewidth=1)
    for place, (method, marker) in enumerate(zip(METHODS, "osD^v", strict=True)):
        rows = study[(study["method"] == method) & (study["bound"] == bound)]
        height = np.arange(len(cells)) + 0.15 * (place - 2)
        label = method if bound == "lower" else None
        ax.errorbar(
            100 * rows["wrong"],
            height,
            xerr=200 * rows["se"],
            fmt=marker,
            elinewidth=1,
            label=label,
        )
    for between in range(1, len(cells)):
        ax.axhline(between - 0.5, color=style.GREY, linewidth=0.4)
    ax.set(xlabel=f"{bound} bound wrong (%)", ylim=(len(cells) - 0.5, -0.5))
axes[0].set_yticks(
    range(len(cells)), [f"α = {shape:g}, n = {size}" for shape, size in cells]
)
axes[0].set_ylabel("shape and sample size")
fig.legend(loc="outside upper center", ncols=5, columnspacing=1, handletextpad=0.2)
chapter.figure(
    fig,
    "How often each bound for the rate is wrong, with two standard errors. The line marks the stated 5%.",
    "Two dot plots of error rates by shape and sample size. The matching prior stays nearest to 5%.",
)
chapter.table(
    study,
    "The share of samples in which each bound is wrong.",
    name="pareto-small-samples",
)

# %% [markdown]
# ## The verdict
#
# We average each method's distance from 5% over both bounds and over the cells with a shape of at most one.

# %% tags=["hide-input"]
heavy = study[study["shape"] <= 1]
distance = (
    (heavy["wrong"] - 0.05).abs().groupby(heavy["method"]).mean().reindex(METHODS)
)
variance = (
    heavy["se"].pow(2).groupby(heavy["method"]).mean().reindex(METHODS)
    * len(METHODS)
    / max(len(heavy), 1)
)
rivals = ["Wald", "bootstrap"]
margin = simulate.tolerance(2) * np.sqrt(variance[rivals] + variance["matching"])
points = (100 * distance).map("{:.1f}".format)
chapter.quote(
    matching_error=points["matching"],
    wald_error=points["Wald"],
    bootstrap_error=points["bootstrap"],
    most_missing=f"{study['no_estimate'].max():.0%}",
    resamples=resamples,
)
chapter.confirm(
    "pareto-own-small-samples",
    (distance[rivals] - distance["matching"] > margin).all(),
    "Mean distance from the stated 5%, in points: "
    + ", ".join(f"{name} {points[name]}" for name in METHODS)
    + ".",
    decidable=replications >= 10_000
    and bootstrapped >= 200
    and sorted(cell for cell in cells if cell[0] <= 1)
    == [(0.5, 10), (0.5, 30), (1, 10), (1, 30)],
)

# %% [markdown]
# The bootstrap fails in the dangerous direction. A resample can never hold a value larger than the sample's own,
# so a sample that happens to lack extremes gives resamples that all look light-tailed, and an upper bound
# for the rate that is far too low.
#
# Where the tail is light, a small sample cannot rule out the exponential limit. Then the matching prior's upper bound
# is hardly ever wrong: it is too cautious. [The coverage map](coverage_map.py) shows where that begins, and
# `calibayes lomax --coverage` checks it for [your own data](../../book/manual/lomax.md).
