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
#       replications: 100000
#     quick:
#       replications: 3000
# ---

# %% [markdown]
# # Where the matching prior can be trusted
#
# **Question.** The paper tries shapes from 0.5 to 2, with 10 to 30 values a group. What happens elsewhere?
#
# **Answer.** For two or three groups, one number tells you:
#
# $$K = \sum_g \frac{n_g}{(1 + \alpha_g)^2},$$
#
# where group $g$ has $n_g$ values and shape $\alpha_g$. If $K \ge 8$ and each group has five values or more, the matching prior's 5% and 95% bounds on the rate are within
# about one point of nominal. Below that, the upper bound becomes too cautious. Jeffreys' prior needs far more data.

# %% tags=["remove-cell"]
from itertools import islice, product

import numpy as np
import pandas as pd
from scipy.stats import qmc

from calibayes import lomax, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed, Size
from calibayes.plots import pareto

chapter = Chapter("pareto/coverage_map")

# %% tags=["parameters"]
replications: Count = 10_000
seed: Seed = 2012
shapes: list[Annotated[Positive, Field(ge=0.01, le=10_000)]] = [
    0.1,
    0.15,
    0.2,
    0.3,
    0.5,
    0.7,
    1,
    1.5,
    2,
    3,
    5,
    7,
    10,
]
sizes: list[Annotated[Size, Field(ge=2, le=1_000_000)]] = [
    3,
    5,
    7,
    10,
    15,
    20,
    30,
    50,
    70,
    100,
    150,
    200,
    300,
]
probes: Annotated[Count, Field(le=1000)] = 24

# %% [markdown]
# ## The map
#
# Each cell of the map has two groups with the same shape and size. One value of the posterior CDF
# [serves every level](coverage.py), so we record them all. That makes {{ posteriors }} posteriors.

# %%
map_rng, probe_rng, groups_rng = np.random.default_rng(seed).spawn(3)
grid = pd.DataFrame(
    product(sorted(set(sizes)), sorted(set(shapes))), columns=["size", "shape"]
)
cells = [((shape, shape), (size, size)) for size, shape in grid.itertuples(index=False)]
levels = np.r_[0.01, np.arange(1, 20) / 20, 0.99]
study = lomax.coverage_study(cells, replications, map_rng, probabilities=levels)

# %% tags=["hide-input"]
grid["K"] = 2 * grid["size"] / (1 + grid["shape"]) ** 2
curves = (
    grid.merge(study, left_index=True, right_on="cell")
    .drop(columns="cell")
    .reset_index(drop=True)
)
bounds = curves[curves.probability.isin([0.05, 0.95])].reset_index(drop=True)
chapter.quote(
    posteriors=f"{2 * len(grid) * replications:,}",
    se=f"{100 * np.sqrt(0.05 * 0.95 / replications):.1f}",
)
chapter.figure(
    pareto.coverage_map(bounds, boundary=8),
    caption="How far each bound's coverage is from nominal. Unshaded cells are within one point. Above the line, K is at least 8. "
    "The dashed box holds the paper's range of shapes and sizes.",
    alt="Four maps of coverage error by shape and size. For the matching prior they are unshaded except at large shapes "
    "and small sizes. For Jeffreys' prior most cells show too little coverage.",
)
chapter.table(
    bounds,
    "Coverage of the 5% and 95% bounds in every cell.",
    name="pareto-coverage-map",
)

# %% [markdown]
# Each cell has a standard error of about {{ se }} points. Heavy tails are the easy case: the matching prior is nearly
# exact there with only five values a group. The trouble lies with light tails.
#
# ## Why light tails are hard
#
# A large shape is close to [the exponential limit](introduction.py), in which $\lambda \to 0$. The evidence against
# that limit is of order $\sqrt{n}/\alpha$ standard errors, which suggests the form of $K$. When $K$ is small, the data
# say only that $\lambda$ is not large. The upper bound then settles where the tail would begin to look heavy, far
# above the true rate, and it covers nearly always.

# %%
matching = bounds[bounds.prior == "matching"]
light = matching[(matching.K < 2) & (matching.probability == 0.95)]

# %% tags=["hide-input"]
chapter.confirm(
    "pareto-map-light-tails",
    (
        light.coverage
        > 0.99 - simulate.tolerance(len(light)) * np.sqrt(0.99 * 0.01 / replications)
    ).all(),
    f"In the {len(light)} cells with K below 2, the 95% bound covers at least {light.coverage.min():.1%} of the time."
    if len(light)
    else "No cell has K below 2.",
    decidable=len(light) > 0 and replications >= 2000,
)

# %% [markdown]
# That error is on the safe side. The lower bound's is not: in the map's lightest and smallest corner, it lies above the
# true rate more often than it should. There the prior, not the data, sets both ends of the interval.
#
# ## Explore the whole curve
#
# A perfectly matching prior would have no error at any level.

# %% tags=["hide-input"]
chapter.explorer(
    lambda shape, size: pareto.calibration(
        curves[(curves["shape"] == shape) & (curves["size"] == size)]
    ),
    {
        "shape": sorted(set(shapes))[:: -(-len(set(shapes)) // 5)],
        "values in each group": sorted(set(sizes))[:: -(-len(set(sizes)) // 4)],
    },
    caption="Coverage minus nominal, at every level. Choose a shape and a sample size.",
    alt="Coverage error against the nominal level, for Jeffreys' prior and the matching prior.",
)

# %% [markdown]
# ## Testing the rule off the map
#
# We read the threshold of 8 from the map, so the map cannot test it. A fair test needs other settings: unequal shapes,
# unequal sizes, and three groups as well as two. We take them from a Halton sequence, keeping only those with $K$
# between 8 and 16, where the rule is most at risk.


# %%
def near_the_threshold():
    for number, point in enumerate(
        qmc.Halton(6, scramble=False).random(50 * probes + 200)
    ):
        groups = 2 + (number % 5 == 0)
        alphas, ns = (
            (0.1 * 100 ** point[:groups]).round(2),
            (5 * 40 ** point[3 : 3 + groups]).round(),
        )
        if 8 <= np.sum(ns / (1 + alphas) ** 2) < 16:
            yield alphas.tolist(), ns.astype(int).tolist()


settings = list(islice(near_the_threshold(), probes))
probed = lomax.coverage_study(settings, replications, probe_rng, priors=["matching"])

# %% tags=["hide-input"]
described = pd.DataFrame(
    [[", ".join(map(str, part)) for part in setting] for setting in settings],
    columns=["shapes", "sizes"],
)
chapter.table(
    described.merge(probed, left_index=True, right_on="cell")
    .drop(columns="cell")
    .reset_index(drop=True),
    "The matching prior in settings that just meet the rule.",
    name="pareto-coverage-probes",
)
trusted = bounds[(bounds.K >= 8) & (bounds["size"] >= 5)]
misses = {
    name: (frame.coverage - frame.probability).abs()
    for name, frame in {
        "probes": probed,
        **{
            prior: trusted[trusted.prior == prior] for prior in ("matching", "jeffreys")
        },
    }.items()
}
every = pd.concat([misses["probes"], misses["matching"]])
on_the_map = (
    f" In the map's {len(misses['matching']) // 2} cells that meet the rule, the largest miss is "
    f"{100 * misses['matching'].max():.1f} points, against {100 * misses['jeffreys'].max():.1f} for Jeffreys' prior."
)
se = np.sqrt(0.06 * 0.94 / replications)
chapter.confirm(
    "pareto-map-rule",
    every.max(skipna=False) < 0.01 + simulate.tolerance(len(every)) * se
    and misses["probes"].mean()
    < 0.005 + se * (1 + simulate.tolerance() / np.sqrt(len(settings))),
    f"In {len(settings)} settings off the map, the bounds miss their levels by {100 * misses['probes'].mean():.2f} points "
    f"on average and {100 * misses['probes'].max():.1f} at most, simulation error included."
    + (on_the_map if len(trusted) else ""),
    decidable=replications >= 2000,
)

# %% [markdown]
# ## Many small groups
#
# Matching is a promise about large groups, not about many groups. Each group brings its own unknown shape and leaves a
# small bias. The biases add up while the posterior narrows. Here every group has three values and shape 1.

# %%
counts = [2, 6, 12]
crowded = lomax.coverage_study(
    [([1] * g, [3] * g) for g in counts], replications, groups_rng, priors=["matching"]
)
crowded.insert(0, "groups", np.take(counts, crowded.pop("cell")))
chapter.table(
    crowded,
    "More groups of three make the lower bound worse.",
    name="pareto-coverage-groups",
)

# %% tags=["hide-input"]
worst = crowded.set_index(["groups", "probability"]).coverage[counts[-1], 0.05]
chapter.confirm(
    "pareto-map-many-groups",
    worst > 0.05 + simulate.tolerance() * np.sqrt(0.05 * 0.95 / replications),
    f"With {counts[-1]} groups of three, K is {counts[-1] * 3 / 4:g}, yet the 5% bound covers {worst:.1%} of the time.",
    decidable=replications >= 3000,
)

# %% [markdown]
# ## In practice
#
# $K$ uses the true shapes, and you have only estimates. Compute it from the upper ends of the shapes' intervals to be
# safe. Near the threshold, with many groups or with censoring, simulate your own case:
#
# ```python
# lomax.coverage(shapes=(1.2, 2.5), sizes=(40, 25), rng=1)
# ```
#
# ## How a posterior takes a microsecond
#
# The library needs only $F$ at the true rate, to four decimal places. Four ideas make that cheap.
#
# 1. **Products in place of logarithms.** $\sum \ln(1 + \lambda x)$ is the logarithm of a polynomial in $\lambda$. Its
#    coefficients are found once for each sample, and a matrix product evaluates it at every trial rate.
# 2. **A table of the shapes' integral.** The data enter it only through [the sums](model.py) $S_1$ and $S_2$, so one
#    table serves every sample of the same sizes.
# 3. **A short grid.** About thirty rates, spaced by a hyperbolic sine, reach both tails. The density is smooth, so
#    its sinc interpolant ([Stenger, 1993](../../book/references/pareto.bib#stenger1993)) gives the CDF with an error that falls exponentially with the spacing.
# 4. **A check on every sample.** The density's spectrum and its end values estimate that error. A sample that fails
#    goes to a finer and wider grid, as often as it needs.
#
# The manual has [the measured speed](../../book/manual/speed.md).
