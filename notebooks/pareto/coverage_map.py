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

# %% tags=["remove-input"]
from itertools import islice, product

import numpy as np
import pandas as pd
from scipy import stats
from scipy.stats import qmc

from calibayes import lomax, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed, Size
from calibayes.plots import pareto

chapter = Chapter("pareto/coverage_map")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Shape = Annotated[Positive, Field(ge=0.01, le=10_000)]
GroupSize = Annotated[Size, Field(ge=2, le=1_000_000)]
Probes = Annotated[Count, Field(le=1000)]

# %% tags=["parameters"]
replications: Count = 10_000  # samples for each setting
seed: Seed = 2012  # of the random numbers
shapes: list[Shape] = [0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10]  # α
sizes: list[GroupSize] = [3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300]  # n
probes: Probes = 24  # settings off the map, on which the rule is tested

# %% [markdown]
# ## The map
#
# Each cell of the map has two groups with the same shape and size. One value of the posterior CDF
# [serves every level](coverage.py), so we record them all. We shall sum the map up by one number,
#
# $$K = \sum_g \frac{n_g}{(1 + \alpha_g)^2},$$
#
# where group $g$ has $n_g$ values and shape $\alpha_g$.

# %%
map_rng, probe_rng, groups_rng = np.random.default_rng(seed).spawn(3)


def study(described, cells, rng, **options):
    """Each cell's coverage, beside the row that describes it."""
    found = lomax.coverage_study(cells, replications, rng, **options)
    found = found.rename(columns={"se": "coverage_se"}).set_index("cell")
    return described.join(found).reset_index(drop=True)


# %%
grid = pd.DataFrame(
    product(sorted(set(sizes)), sorted(set(shapes))), columns=["size", "shape"]
)
cells = [((shape, shape), (size, size)) for size, shape in grid.itertuples(index=False)]
grid["K"] = 2 * grid["size"] / (1 + grid["shape"]) ** 2
curves = study(
    grid, cells, map_rng, probabilities=np.r_[0.01, np.arange(1, 20) / 20, 0.99]
)
bounds = curves[curves.probability.isin([0.05, 0.95])].reset_index(drop=True)

# %% tags=["hide-input"]
LABELS = {"probability": "level"}
chapter.figure(
    pareto.coverage_map(bounds, boundary=8),
    caption="How far each bound's coverage is from nominal. Unshaded cells are "
    "within one point. The solid line marks K = 8 and the dashed box the paper's "
    "range of shapes and sizes, where they fall on the map.",
    alt="Four maps of coverage error by shape and size: the 5% and 95% bounds, under "
    "the matching prior and Jeffreys' prior.",
)
chapter.table(
    bounds,
    "Coverage of the 5% and 95% bounds in every cell.",
    name="pareto-coverage-map",
    labels=LABELS,
)
chapter.write(
    f"The map took {2 * len(grid) * replications:,} posteriors. A coverage near its "
    f"level has a standard error of {100 * np.sqrt(0.05 * 0.95 / replications):.1f} "
    "points."
)

# %% [markdown]
# ## Why light tails are hard
#
# A large shape is close to [the exponential limit](introduction.py), in which $\lambda \to 0$. The evidence against
# that limit is of order $\sqrt{n}/\alpha$ standard errors, which suggests the form of $K$. When $K$ is small, the data
# say only that $\lambda$ is not large. The upper bound then settles where the tail would begin to look heavy, far
# above the true rate, so we expect it to cover nearly always.

# %%
matching = bounds[bounds.prior == "matching"]
light = matching.query("K < 2 and probability == 0.95")
slack = simulate.tolerance(len(light)) * np.sqrt(0.99 * 0.01 / replications)
shows_light = len(light) > 0 and replications >= 2000
chapter.confirm(
    "pareto-map-light-tails",
    (light.coverage > 0.99 - slack).all(),
    f"In the {len(light)} cells with K below 2, the 95% bound covers at least "
    f"{light.coverage.min():.1%} of the time."
    if len(light)
    else "No cell has K below 2.",
    decidable=shows_light,
)

# %% tags=["hide-input"]
lower = matching.query("probability == 0.05")
worst = lower.loc[lower.coverage.idxmax()]
excess = stats.binom.sf(round(worst.coverage * replications) - 1, replications, 0.06)
chapter.write(
    "An upper bound that covers too often errs on the safe side. "
    + (
        f"The lower bound errs on the other: with shape {worst['shape']:g} and "
        f"{worst['size']} values a group, it lies above the true rate "
        f"{worst.coverage:.1%} of the time, not 5%."
        if excess * len(lower) < 0.001
        else "In no cell of this map does the lower bound clearly fail more than 6% "
        "of the time."
    )
)

# %% [markdown]
# ## Explore the whole curve
#
# A perfectly matching prior would have no error at any level.

# %% tags=["hide-input"]
some_shapes = sorted(set(shapes))[:: -(-len(set(shapes)) // 5)]
some_sizes = sorted(set(sizes))[:: -(-len(set(sizes)) // 4)]
shown = curves[curves["shape"].isin(some_shapes) & curves["size"].isin(some_sizes)]
chapter.explorer(
    lambda shape, size: pareto.calibration(
        shown[(shown["shape"] == shape) & (shown["size"] == size)]
    ),
    {"shape": some_shapes, "values in each group": some_sizes},
    caption="Coverage minus nominal, at every level. Choose a shape and a sample size.",
    alt="Coverage error against the nominal level, for Jeffreys' prior and the "
    "matching prior.",
)
chapter.table(
    shown.reset_index(drop=True),
    "The numbers behind those curves.",
    name="pareto-coverage-curves",
    labels=LABELS,
)

# %% [markdown]
# ## Testing the rule off the map
#
# Our rule trusts the matching prior when $K \ge 8$ and each group has five values or more. We read that threshold
# from a map like this one, so the map cannot test it. A fair test needs other settings: unequal shapes,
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
described = pd.DataFrame(
    [[", ".join(map(str, part)) for part in setting] for setting in settings],
    columns=["shapes", "sizes"],
)
probed = study(described, settings, probe_rng, priors=["matching"])
chapter.table(
    probed,
    "The matching prior in settings that just meet the rule.",
    name="pareto-coverage-probes",
    labels=LABELS,
)

# %%
trusted = bounds[(bounds.K >= 8) & (bounds["size"] >= 5)]
on_map = (trusted.coverage - trusted.probability).abs().groupby(trusted.prior).max()
off_map = (probed.coverage - probed.probability).abs()
largest = max(off_map.max(), on_map.get("matching", 0))
se = np.sqrt(0.06 * 0.94 / replications)
chapter.confirm(
    "pareto-map-rule",
    largest < 0.01 + simulate.tolerance(len(probed) + len(trusted) // 2) * se
    and off_map.mean()
    < 0.005 + se * (1 + simulate.tolerance() / np.sqrt(len(settings))),
    f"In {len(settings)} settings off the map, the bounds miss their levels by "
    f"{100 * off_map.mean():.2f} points on average and {100 * off_map.max():.1f} at "
    "most, simulation error included.",
    decidable=replications >= 2000,
)

# %% [markdown]
# ## Many small groups
#
# Matching is a promise about large groups, not about many groups. Each group brings its own unknown shape and leaves a
# small bias. The biases add up while the posterior narrows. Here every group has three values and shape 1.

# %%
counts = [2, 6, 12]
cells = [([1] * count, [3] * count) for count in counts]
crowded = study(
    pd.DataFrame({"groups": counts}), cells, groups_rng, priors=["matching"]
)
chapter.table(
    crowded,
    "The matching prior with ever more groups of three.",
    name="pareto-coverage-groups",
    labels=LABELS,
)

# %%
wrong = crowded.set_index(["groups", "probability"]).coverage[counts[-1], 0.05]
chapter.confirm(
    "pareto-map-many-groups",
    wrong > 0.05 + simulate.tolerance() * np.sqrt(0.05 * 0.95 / replications),
    f"With {counts[-1]} groups of three, K is {counts[-1] * 3 / 4:g}, and the 5% "
    f"bound covers {wrong:.1%} of the time.",
    decidable=replications >= 3000,
)

# %% tags=["hide-input"]
rule = r"two or three groups of five values or more, with $K = \sum_g n_g/(1 + \alpha_g)^2 \ge 8$"
if replications >= 2000:
    answer = f"The matching prior's 5% and 95% bounds on the rate are within about one point of nominal for {rule}."
else:
    answer = (
        f"This run has too few samples to tell. For {rule}, the matching prior's 5% "
        f"and 95% bounds miss their levels by {100 * off_map.mean():.1f} points on "
        f"average, but the simulation's own error is {100 * se:.1f}."
    )
if len(trusted) and replications >= 2000:
    answer += (
        " On this map its largest miss in such cells is "
        f"{100 * on_map['matching']:.1f} points, and that of Jeffreys' prior is "
        f"{100 * on_map['jeffreys']:.1f}."
    )
if shows_light:
    answer += f" With $K$ below 2 the upper bound is too cautious, and covers at least {light.coverage.min():.1%} of the time."
if replications >= 3000:
    answer += f" With {counts[-1]} groups of three the lower bound fails {wrong:.1%} of the time, not 5%."
chapter.answer(answer)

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
# 2. **Tables of the shapes' integral.** The data enter it only through [the sums](model.py) $S_g$, so one table for each
#    group size serves every sample. The integral is so smooth that every second trial rate is usually enough.
# 3. **A short grid.** Some twenty-five rates, spaced by a hyperbolic sine, reach both tails. The density is smooth, so
#    its sinc interpolant ([Stenger, 1993](../../book/references/pareto.bib#stenger1993)) gives the CDF with an error that falls exponentially with the spacing.
# 4. **A check on every sample.** The density's spectrum and its end values estimate that error. A sample that fails
#    goes to a finer and wider grid, as often as it needs.
#
# `lomax.fit` uses none of these, so it can check them. We try the corners of the usual map, and more groups.


# %%
def fast_error(shapes, sizes):
    generator = np.random.default_rng(0)
    samples = [
        stats.lomax.rvs(shape, size=(40, size), random_state=generator)
        for shape, size in zip(shapes, sizes, strict=True)
    ]
    cdf = lomax.rate_cdf(samples, 1.0, ["matching"])[:, 0]
    return max(
        abs(cdf[row] - lomax.fit([group[row] for group in samples]).rate.cdf(1.0))
        for row in np.argsort(cdf)[[0, 20, -1]]
    )


# %%
corners = [([shape] * 2, [size] * 2) for shape, size in product([0.1, 10], [3, 300])]
hard = [*corners, ([0.3, 1, 4], [6, 40, 150]), ([1] * 12, [3] * 12)]
error = np.max([fast_error(*cell) for cell in hard])
chapter.confirm(
    "pareto-map-accuracy",
    error < 1e-4,
    f"In {len(hard)} settings, for the two most extreme of 40 samples and a middling "
    f"one, the CDFs differ by {error:.0e} at most.",
)

# %% [markdown]
# The manual has [the measured speed](../../book/manual/speed.md).
