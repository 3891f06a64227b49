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

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import stats

from calibayes import lomax, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed
from calibayes.lomax.likelihood import maximum_likelihood, profile
from calibayes.lomax.sampling import draw_log_terms
from calibayes.plots import style

chapter = Chapter("pareto/small_samples")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Resamples = Annotated[int, Field(ge=19, le=9999)]
Shape = Annotated[float, Field(ge=0.1, le=100)]
SampleSize = Annotated[int, Field(ge=3, le=1000)]

# %% tags=["parameters"]
replications: Count = 20_000  # samples in each cell
bootstrapped: Count = 1000  # how many samples in each cell get a bootstrap, at most
resamples: Resamples = 199  # in each bootstrap
scipy_fits: Count = 60  # samples on which our estimate is checked against SciPy's
seed: Seed = 1954  # of the random numbers
shapes: list[Shape] = [0.5, 1.0, 3.0]  # α
sizes: list[SampleSize] = [10, 30]  # n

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
# this finds what SciPy finds, on samples that are the same for any seed.


# %%
def draw(shape, size, count, generator):
    return np.expm1(draw_log_terms([shape], [size], count, generator)[0], order="C")


samples = draw(2.0, 10, scipy_fits, np.random.default_rng(0))
peak = maximum_likelihood(samples)
exists = np.isfinite(peak.log_rate)
scales = np.array([stats.lomax.fit(sample, floc=0)[2] for sample in samples])
agree = np.abs(peak.log_rate + np.log(scales))[exists] < 0.01

# %% [markdown]
# SciPy's density also gives the height of the profile and its curvature at the peak, which two of the methods below need.


# %%
def by_scipy(log_rate):
    rate = np.exp(log_rate[exists])[:, None]
    shape = 1 / np.log1p(rate * samples[exists]).mean(axis=1, keepdims=True)
    return stats.lomax.logpdf(samples[exists], shape, scale=1 / rate).sum(axis=1)


left, top, right = (by_scipy(peak.log_rate + step) for step in (-0.01, 0, 0.01))
same_error = np.isclose(
    peak.se[exists], 0.01 / np.sqrt(2 * top - left - right), rtol=0.03
)
zeros = np.zeros(scipy_fits)
drop = (peak.log_likelihood - profile(samples, zeros))[exists]
same_drop = np.isclose(drop, top - by_scipy(zeros), atol=1e-6)

# %%
chapter.confirm(
    "pareto-own-scipy-estimate",
    (agree & same_error & same_drop).sum() >= 0.99 * exists.sum(),
    f"Of {exists.sum()} samples with an estimate, the two rates agree within 1% in "
    f"{agree.sum()}, the standard errors within 3% in {same_error.sum()}, and the "
    f"likelihood ratios in {same_drop.sum()}.",
    decidable=scipy_fits >= 60,
)
runaway = scales[~exists] > 1000
chapter.confirm(
    "pareto-own-no-estimate",
    len(runaway) > scipy_fits / 10 and runaway.mean() >= 0.99,
    f"Of {scipy_fits} samples of 10 values with shape 2 and scale 1, {len(runaway)} "
    f"have no estimate. For {runaway.sum()} of these SciPy reports a scale above "
    "1,000.",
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
# - **Bootstrap**: the percentile method, which takes the 5% and 95% points of the estimates from resamples
#   ([Efron and Tibshirani, 1993](../../book/references/pareto.bib#efron1993)). A resample without an estimate counts as $\hat\lambda = 0$. We try no refined bootstrap.
#
# The true rate is one. A lower bound is wrong when it lies above that, and an upper bound when it lies below.

# %%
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


# %%
def bootstrap_errors(cell, count, generator):
    samples = draw(*cell, count, generator)
    picks = generator.integers(cell[1], size=(count, resamples, cell[1]))
    estimates = maximum_likelihood(
        np.take_along_axis(samples[:, None], picks, axis=2)
    ).log_rate
    lower, upper = np.quantile(estimates, [0.05, 0.95], axis=1, method="inverted_cdf")
    return {"bootstrap": np.column_stack([lower > 0, upper < 0])}


# %%
cells = [(shape, size) for size in sorted(set(sizes)) for shape in sorted(set(shapes))]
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
        "wrong_se": (first | second)[method].se[side],
        "no_estimate": first["no estimate"].mean,
        "no_estimate_se": first["no estimate"].se,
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
            xerr=200 * rows["wrong_se"].fillna(0),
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
    "How often each bound for the rate is wrong, with two standard errors. The line "
    "marks the stated 5%.",
    "Two dot plots of error rates by shape and sample size, for five methods.",
)
chapter.table(
    study,
    "The share of samples in which each bound is wrong.",
    name="pareto-small-samples",
    labels={"wrong": "share wrong", "no_estimate": "share with no estimate"},
)

# %% [markdown]
# ## The verdict
#
# We average each method's distance from 5% over both bounds, and over the cells with a heavy tail: a shape of at most
# one. If there are none, we use every cell.

# %%
heavy = study[study["shape"] <= 1] if min(shapes) <= 1 else study
distance = (heavy.wrong - 0.05).abs().groupby(heavy.method).mean()[METHODS]
variance = (heavy.wrong_se**2).groupby(
    heavy.method
).mean() / heavy.method.value_counts()
rivals = ["Wald", "bootstrap"]
lead = (distance[rivals] - distance["matching"]) / np.sqrt(
    variance[rivals] + variance["matching"]
)
points = ", ".join(f"{name} {100 * value:.1f}" for name, value in distance.items())
chapter.confirm(
    "pareto-own-small-samples",
    (lead > simulate.tolerance(2)).all(),
    f"Mean distance from the stated 5%, in points: {points}.",
    decidable=replications >= 10_000
    and bootstrapped >= 200
    and resamples >= 99
    and {cell for cell in cells if cell[0] <= 1}
    == {(0.5, 10), (0.5, 30), (1, 10), (1, 30)},
)

# %% tags=["hide-input"]
enough = min(bootstrapped, replications) >= 100
scope = "heavy tails" if min(shapes) <= 1 else "these shapes"
beaten, better = lead.index[lead > 3], lead.index[lead < -3]
if enough and len(beaten) == len(rivals):
    opening = f"For {scope}, yes."
elif enough and len(better):
    opening = f"For {scope}, no: the {' and '.join(better)} bounds come closer."
else:
    opening = "This run shows no clear lead over both."
missing = study.no_estimate.max()
chapter.answer(
    f"{opening} A bound that should fail 5% of the time misses that level by "
    f"{100 * distance['matching']:.1f} points on average under the matching prior, by "
    f"{100 * distance['Wald']:.1f} with a standard error and by "
    f"{100 * distance['bootstrap']:.1f} with the percentile bootstrap."
    + (
        f" In up to {missing:.0%} of a cell's samples the maximum-likelihood estimate "
        "does not exist."
        if missing >= 0.01
        else ""
    )
)

upper = study[study.bound == "upper"]
rash = upper[upper.method == "bootstrap"].nlargest(1, "wrong").iloc[0]
if enough and rash.wrong - 3 * rash.wrong_se > 0.05:
    chapter.write(
        "The bootstrap fails in the dangerous direction: its upper bound is wrong up "
        f"to {rash.wrong:.0%} of the time. A resample can never hold a value larger "
        "than the sample's own. So a sample that happens to lack extremes gives "
        "resamples that all look light-tailed, and an upper bound for the rate that "
        "is far too low."
    )
timid = upper[upper.method == "matching"].nsmallest(1, "wrong").iloc[0]
if enough and timid.wrong + 3 * timid.wrong_se < 0.025:
    chapter.write(
        f"With shape {timid['shape']:g} and {timid['size']} values, the matching "
        f"prior's upper bound is too cautious: it is wrong {timid.wrong:.1%} of the "
        "time. Such a sample cannot rule out the exponential limit."
    )

# %% [markdown]
# [The coverage map](coverage_map.py) shows where the matching prior can be trusted, and `calibayes lomax --coverage` checks
# it for [your own data](../../book/manual/lomax.md).
