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
#       replications: 1000000
#     quick:
#       replications: 20000
# ---

# %% [markdown]
# # The model and its likelihood
#
# **Question.** What do two Lomax samples say about their common rate?
#
# **Answer.** At each rate, the data enter through just two sums. The likelihood has a long ridge towards small rates
# that never falls to zero, so the prior always has work to do.

# %% tags=["remove-input"]
import numpy as np
import sympy as sp
from scipy import stats

from calibayes import lomax, simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.lomax import sampling
from calibayes.papers.kang2012 import theory
from calibayes.papers.kang2012.theory import alpha, rate, x
from calibayes.plots import style

chapter = Chapter("pareto/model")

# %% tags=["parameters"]
replications: Count = 200_000  # draws with which the sampler is checked
seed: Seed = 2012  # of the random numbers

# %% [markdown]
# ## What the paper says
#
# Section 2 takes $n$ values $x_i$ with shape $\alpha$ and $m$ values $y_j$ with shape $\beta$, all independent and
# all with rate $\lambda$. The density of the first group, equation (2.1), is
#
# $$f(x) = \alpha\lambda\,(1 + \lambda x)^{-\alpha - 1}.$$
#
# It should be minus the derivative of a survival function that falls from one to zero, and it should be the law
# that SciPy calls `lomax`.

# %%
density, survival = theory.density(alpha), (1 + rate * x) ** -alpha
is_density = (
    sp.simplify(-survival.diff(x) / density) == 1 and sp.limit(survival, x, sp.oo) == 0
)
points = np.geomspace(1e-3, 1e3, 25)
ratio = sp.lambdify((x, alpha, rate), density)(points, 0.7, 3.0) / stats.lomax.pdf(
    points, 0.7, scale=1 / 3.0
)
chapter.confirm(
    "pareto-densities",
    is_density and np.allclose(ratio, 1, rtol=1e-12, atol=0),
    "The density integrates to 1 − (1 + λx)^(−α), which tends to one. It equals "
    "SciPy's Lomax density with scale 1/λ to a relative "
    f"{np.abs(ratio - 1).max():.0e}, so λ is the reciprocal of the usual scale.",
)

# %% [markdown]
# ## Two sums
#
# Write $N = n + m$ and
#
# $$S_1 = \sum_i \ln(1 + \lambda x_i), \quad S_2 = \sum_j \ln(1 + \lambda y_j).$$
#
# The likelihood (2.3) is then
#
# $$L = \lambda^N e^{-S_1 - S_2} \cdot \alpha^n e^{-\alpha S_1} \cdot \beta^m e^{-\beta S_2}.$$
#
# At a given rate each shape has a gamma likelihood, with its peak at $n/S_1$ or $m/S_2$. We try the formula on two
# small made-up samples.

# %%
first, second = (
    np.array([0.1, 0.3, 0.4, 1.1, 2.5, 7.0, 60.0]),
    np.array([0.05, 0.2, 0.6, 0.9, 4.0]),
)


def log_likelihood(values, shape, rate):
    total = np.log1p(np.multiply.outer(rate, values)).sum(axis=-1)
    return len(values) * np.log(shape * rate) - (shape + 1) * total


# %%
shapes, rates = np.meshgrid(np.geomspace(0.05, 300, 120), np.geomspace(1e-4, 300, 120))
gap = max(
    np.abs(
        log_likelihood(values, shapes, rates)
        - sum(stats.lomax.logpdf(v, shapes, scale=1 / rates) for v in values)
    ).max()
    for values in (first, second)
)
chapter.confirm(
    "pareto-likelihood",
    gap < 1e-8,
    f"For both samples and {shapes.size:,} pairs of parameters, the formula's "
    f"logarithm is within {gap:.0e} of the sum of SciPy's log densities.",
)

# %% tags=["hide-input"]
surface = log_likelihood(first, shapes, rates)
fig, ax = style.subplots()
filled = ax.contourf(
    rates, shapes, surface - surface.max(), levels=np.arange(-12, 0.1, 2), cmap="Blues"
)
fig.colorbar(filled, label="log likelihood, from its peak")
ax.set(xscale="log", yscale="log", xlabel="rate λ", ylabel="shape α")
chapter.figure(
    fig,
    caption="The likelihood of the first sample. Along the ridge to the upper left, "
    "αλ is nearly constant and the likelihood levels off at that of an exponential "
    "law.",
    alt="Contours with a peak near rate 3 and shape 0.5, and a narrow ridge that "
    "runs to the upper left edge.",
)

# %% [markdown]
# ## Drawing samples
#
# Since $P(\ln(1 + \lambda X) > t) = e^{-\alpha t}$, each term of $S_1$ is exponential with rate $\alpha$. The library
# draws these terms directly. Every simulation in this part rests on that sampler, so we check it at SciPy's deciles.

# %%
deciles, trial_shapes = np.arange(1, 10) / 10, [0.05, 0.5, 2.0, 50.0]


def below_deciles(shape, count, generator):
    (terms,) = sampling.draw_log_terms([shape], [1], count, generator)
    limits = np.log1p(stats.lomax.ppf(deciles, shape))
    return {"below": terms <= limits}


tallies = simulate.summarize(
    below_deciles, trial_shapes, replications, seed, chunk=50_000
)

# %%
shares = np.array([tally["below"].mean for tally in tallies])
worst = (
    np.abs((shares - deciles) / stats.bernoulli.std(deciles)).max() * replications**0.5
)
errors = [tally["below"].se * (replications - 1) ** 0.5 for tally in tallies]
chapter.confirm(
    "pareto-sampler",
    worst < simulate.tolerance(shares.size)
    and np.allclose(errors, stats.bernoulli.std(shares)),
    f"In {replications:,} draws at each of {len(trial_shapes)} shapes, the share "
    f"below each decile is within {worst:.1f} standard errors of its target.",
    decidable=replications >= 2000,
)

# %% [markdown]
# ## The unit does not matter
#
# The likelihood depends on the data only through the products $\lambda x$, and every prior in the paper depends on
# $\lambda$ only through a factor $1/\lambda$. Multiplying the data by $k$ therefore divides each posterior quantile
# of $\lambda$ by $k$. Whether a quantile covers the true rate is then the same event at every rate, which will matter
# for [the paper's table](coverage.py).

# %%
levels, units = [0.05, 0.5, 0.95], [1, 1e-6, 1e6]
quantiles = np.array(
    [k * lomax.fit([k * first, k * second]).rate.ppf(levels) for k in units]
)
drift = np.abs(quantiles / quantiles[0] - 1).max()
chapter.confirm(
    "pareto-equivariance",
    drift < 1e-6,
    "With the data multiplied by a millionth and by a million, three rescaled "
    f"quantiles move by a relative {drift:.0e}.",
)
