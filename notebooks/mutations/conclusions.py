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
#       replications: 40000
#     quick:
#       replications: 1000
# ---

# %% [markdown]
# # What carries over to counts
#
# **Question.** The slides conclude that empirical Bayes carries over to sequencing counts, that randomized p-values let one
# use methods made for continuous data, and that the fitting is complicated. Are they right?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import special, stats

from calibayes import fdr, simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.klaus2012.slides_fit import baseline
from calibayes.papers.klaus2012.slides_null import LogitNormal, randomize
from calibayes.papers.klaus2012.tables import with_errors
from calibayes.plots import style

chapter = Chapter("mutations/conclusions")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 4000  # simulated lists of positions
seed: Seed = 2012  # of the random numbers

# %% [markdown]
# ## Continuous methods on discrete data
#
# For independent, uniform null p-values, the procedure of [Benjamini and Hochberg (1995)](../../book/references/mutations.bib#benjamini1995) at level $\alpha$ has a false discovery rate of
# exactly $\eta_0 \alpha$, where $\eta_0$ is the share of nulls. That makes a sharp test. We simulate 200 positions of depth 50 with an
# error rate of 2%, raise the rate to 10% at a tenth of them, and take $\alpha = 0.1$.

# %%
null, possible = LogitNormal(special.logit(0.02)), np.arange(51)
above, at = null.above(possible, 50), null.at(possible, 50)


def draw(shape, generator):
    real = np.arange(shape[-1]) < shape[-1] // 10
    x = generator.binomial(50, np.where(real, 0.1, 0.02), shape)
    return real, {
        "ordinary": np.minimum(above + at, 1)[x],
        "randomized": randomize(above[x], at[x], generator),
    }


def trial(_, count, generator):
    real, pvalues = draw((count, 200), generator)
    calls = (
        stats.false_discovery_control(np.stack(list(pvalues.values()), axis=1), axis=-1)
        <= 0.1
    )
    false_share = (calls & ~real).sum(axis=-1) / np.maximum(calls.sum(axis=-1), 1)
    return {"fdr": false_share, "power": calls[..., real].mean(axis=-1)}


(result,) = simulate.summarize(trial, [None], replications, seed)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        {"pvalues": name, **with_errors(result, row)}
        for row, name in enumerate(["ordinary", "randomized"])
    ),
    "Benjamini–Hochberg on simulated counts. For continuous data its false discovery "
    "rate would be 0.09.",
    name="mutations-benjamini-hochberg",
    digits=3,
    labels={
        "pvalues": "p-values",
        "fdr": "share of calls false",
        "power": "share found",
    },
)

# %%
rate, power = result["fdr"], result["power"]
chapter.confirm(
    "mutations-continuous-methods",
    abs(rate.mean[1] - 0.09) < simulate.tolerance() * rate.se[1],
    f"With randomized p-values the realised rate is {rate.mean[1]:.4f}, against 0.09 "
    f"in theory. With ordinary ones it is {rate.mean[0]:.4f}.",
    decidable=replications >= 1000,
)

# %% [markdown]
# Empirical Bayes asks more: that the share of nulls and the local fdr can be *estimated* from the p-values. We fit 50,000 such
# positions, and compare the mean estimate at each count with the exact posterior probability of the null.

# %%
real, pvalues = draw([50_000], np.random.default_rng(seed))
fitted = fdr.fit_pvalues(pvalues["randomized"])
counts = np.arange(9)
ordinary = np.minimum(above + at, 1)[counts]
estimated = np.array([fitted.lfdr[pvalues["ordinary"] == p].mean() for p in ordinary])
ratio = stats.binom.pmf(counts, 50, 0.1) / stats.binom.pmf(counts, 50, 0.02)
exact = 0.9 / (0.9 + 0.1 * ratio)

# %% tags=["hide-input"]
fig, ax = style.subplots()
ax.plot(counts, exact, color=style.GREY, label="exact")
ax.plot(
    counts, estimated, "o", color=style.BLUE, label="estimated from randomized p-values"
)
ax.set(xlabel="Non-reference reads out of 50", ylabel="Local fdr")
ax.legend(loc="lower left")
chapter.figure(
    fig,
    "An estimator made for continuous p-values recovers the posterior probability "
    "that a count is null.",
    "Points follow an S-shaped curve that falls from one to zero as the count rises.",
)

# %%
chapter.confirm(
    "mutations-empirical-bayes-adapts",
    np.abs(estimated - exact).max() < 0.1 and abs(fitted.null_proportion - 0.9) < 0.03,
    "On simulated counts the estimated local fdr is within "
    f"{np.abs(estimated - exact).max():.2f} of the exact one at every count, and the "
    f"null share is {fitted.null_proportion:.3f}, against a true 0.9.",
)

# %% [markdown]
# ## Why the fitting is complicated
#
# The null law has no closed form, and the obvious ways round that fail.
#
# 1. *Quadrature on the normal law.* At a depth of a million the binomial is so narrow that it falls between the nodes. They must be
#    centred on the mode of the integrand.
# 2. *A beta-binomial law with the same mean and variance.* It has a closed form, but a thinner upper tail, which is where mutations are
#    called.
# 3. *The plain mean as the baseline.* A position with no errors in the references gets a logit of $-\infty$, and then a single error in
#    the test sample is impossible under the null.
#
# We measure the first two against a sum over a very fine grid.

# %%
depth, mean, spread = 1_000_000, special.logit(0.001), 0.3
law, x = LogitNormal(mean, spread**2), np.arange(400, 3301, 50)
steps = np.linspace(-8, 8, 4001)
rates, weights = (
    special.expit(mean + spread * steps),
    stats.norm.pdf(steps) * (steps[1] - steps[0]),
)
true_pmf, true_tail = (
    stats.binom.pmf(x[:, None], depth, rates) @ weights,
    stats.binom.sf(x[-10], depth, rates) @ weights,
)

nodes, node_weights = np.polynomial.hermite_e.hermegauss(40)
naive_pmf = (
    stats.binom.pmf(x[:, None], depth, special.expit(mean + spread * nodes))
    @ node_weights
    / np.sqrt(2 * np.pi)
)
average = rates @ weights
size = average * (1 - average) / ((rates - average) ** 2 @ weights) - 1
beta_pmf = stats.betabinom.pmf(
    np.arange(20_000), depth, size * average, size * (1 - average)
)

# %% tags=["hide-input"]
fig, ax = style.subplots()
ax.semilogy(x, true_pmf, color=style.GREY, linewidth=5, alpha=0.5, label="exact")
ax.semilogy(
    x, law.at(x, depth), color=style.BLUE, linewidth=1.2, label="nodes on the mode"
)
ax.semilogy(
    x,
    naive_pmf,
    ".-",
    color=style.RED,
    linewidth=0.8,
    label="40 nodes on the normal law",
)
ax.semilogy(x, beta_pmf[x], "--", color=style.GREEN, label="beta-binomial")
ax.set(xlabel="Errors in a million reads", ylabel="Null probability", ylim=(1e-9, 1e-2))
ax.legend(loc="lower left")
chapter.figure(
    fig,
    "The null law at an error rate of 0.1% and σ = 0.3, computed in four ways.",
    "A smooth hump on a log scale, which one curve follows exactly. Another swings "
    "wildly above and below it, and a third falls away too fast on the right.",
)

# %%
library_error = max(
    np.abs(law.at(x, depth) / true_pmf - 1).max(),
    abs(law.above(x[-10], depth) / true_tail - 1),
)
too_thin, too_low = (
    true_tail / beta_pmf[x[-10] + 1 :].sum(),
    (true_pmf / naive_pmf).max(),
)
chapter.confirm(
    "mutations-fitting-is-complicated",
    library_error < 1e-6
    and too_thin > 2
    and too_low > 10
    and np.isfinite(special.logit(baseline([0], [1000]))).all(),
    f"Plain quadrature is out by a factor of up to {too_low:,.0f}, and a matched "
    f"beta-binomial tail by a factor of {too_thin:.0f} at a probability of "
    f"{true_tail:.0e}. Centring on the mode is accurate to {library_error:.0e}.",
)

# %% tags=["hide-input"]
opening = (
    "Yes, on all three. With randomized p-values, the Benjamini–Hochberg procedure "
    "has just the false discovery rate that it has for continuous data."
    if replications >= 1000
    else "On the first and the last, yes. This run is too small to judge the second."
)
chapter.answer(
    f"{opening} In our example the power is {power.mean[0]:.0%} with ordinary "
    f"p-values and {power.mean[1]:.0%} with randomized ones. Three natural short cuts "
    "in the fitting each give wrong answers."
)

# %% [markdown]
# ## What remains
#
# For daily use the slides' method has two weaknesses: the calls depend on a [random seed](discrete.py), and a null
# with one normal noise term can be [misled by heavy tails](results.py). The rest of this part builds a
# [safer local fdr](safe_fdr.py), and a [caller](caller.py) that uses no random numbers and learns the shape of the noise.
#
# ## Exercises
#
# **1.** The *mid-p-value* is $P(X > x) + \tfrac12 P(X = x)$. Show that its null mean is $\tfrac12$. Is it uniform?
#
# <details><summary>Solution</summary>
#
# It is the mean of the randomized p-value $r$ given $X$, so its mean is that of $r$. It is not uniform: it takes few values, and by the
# law of total variance its variance is $\tfrac1{12}\bigl(1 - \sum_x P(X = x)^3\bigr)$, which is below $\tfrac1{12}$.
#
# </details>
#
# **2.** Errors occur at a rate of 0.1%, with noise $\sigma = 0.2$. At what depth is the binomial variance of the logit rate equal to
# $\sigma^2$? How much can any further depth shrink its standard deviation?
#
# <details><summary>Solution</summary>
#
# Setting $1/(N\mu) = \sigma^2$ gives $N = 25{,}000$. The variance is then $2\sigma^2$ and can fall only to $\sigma^2$, so the standard
# deviation can shrink by a factor of $\sqrt2$ at most.
#
# </details>
#
# **3.** All positions with a local fdr below 0.2 are called. Why is the false discovery rate of the list usually far below 20%?
#
# <details><summary>Solution</summary>
#
# The expected share of false calls is the *mean* of the local fdr over the list. The cut-off is its largest value, and clear mutations
# contribute values near zero.
#
# </details>
#
# **4.** A tumour sample is 40% cancer cells, and each of them has a mutation in one of its two copies. Can the corrected rule of slide 37
# call it?
#
# <details><summary>Solution</summary>
#
# Hardly ever. The mutation is in 20% of the reads, so $|\Delta|$ is about 0.2 at most, however deep the sequencing. The rule needs a
# sample that is more than half cancer cells.
#
# </details>
