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
#       direct_replications: 1500
#       replications: 100000
#     quick:
#       direct_replications: 100
#       replications: 2500
# ---

# %% [markdown]
# # Table 4.1, regenerated
#
# **Question.** Do the posterior quantiles of the rate have the coverage that the paper prints?

# %% tags=["remove-input"]
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from calibayes import lomax, simulate
from calibayes.book import (
    Annotated,
    Chapter,
    Count,
    Field,
    Literal,
    Positive,
    Probability,
    Seed,
    Size,
)
from calibayes.papers.kang2012 import direct, printed_table
from calibayes.papers.kang2012.printed_table import FIGURE, SETTING
from calibayes.plots import pareto

chapter = Chapter("pareto/coverage")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
two = Field(min_length=2, max_length=2)
Shapes = Annotated[list[Annotated[Positive, Field(ge=0.01, le=10_000)]], two]
Sizes = Annotated[list[Annotated[Size, Field(ge=2, le=1_000_000)]], two]
Powers = Annotated[list[float], Field(min_length=3, max_length=3)]
Prior = Literal["jeffreys", "matching"] | Powers

# %% tags=["parameters"]
replications: Count = 10_000  # samples for each row
direct_replications: Count = 150  # the same, for the slow second method
seed: Seed = 2012  # of the random numbers
shapes: list[Shapes] = [[0.5, 0.5], [0.5, 1], [0.5, 2], [1, 1], [1, 2]]  # α and β
rates: list[Positive] = [0.5, 1.0, 1.5, 3.0]  # λ
sizes: list[Sizes] = [[10, 10], [10, 20], [20, 20], [20, 30], [30, 30]]  # n and m
levels: list[Probability] = [0.05, 0.95]  # of the posterior quantiles
priors: list[Prior] = ["jeffreys", "matching"]  # names, or the powers a, b, c of (3.1)

# %% [markdown]
# ## What the paper does
#
# Section 4 takes five pairs of shapes, four rates and five pairs of sizes. For each of these 100 rows it draws 10,000
# samples, and counts how often $\lambda$ lies below its posterior 5% and 95% quantiles. Perfect matching would give
# 0.05 and 0.95.
#
# The section's first sentence says that it studies the reference prior. That is a slip of the pen. The table's columns are
# Jeffreys' prior and the matching prior, and the reference posterior has no quantiles: its median is wherever the
# integration is started.

# %%
spread = stats.qmc.Halton(2, scramble=False).random(31)[1:].T  # needs no seed
example = stats.lomax.ppf(spread[:, :3], 1)


def reference_median(start):
    u = np.arange(start, 20, 0.5)
    log_density = direct.log_marginal(
        *example, u, (1, 0, 0), np.arange(-12, 5 - start, 0.5)
    )
    mass = np.exp(log_density).cumsum()
    return np.interp(0.5, mass / mass[-1], u)


# %%
near, far = reference_median(-50), reference_median(-100)
chapter.erratum(
    "pareto-section-4-prior",
    abs(near - far - 25) < 0.1,
    "The table is for Jeffreys' prior and the matching prior. Under the reference "
    "prior, moving the start of the integration from ln λ = −50 to −100 moves the "
    f"median of ln λ from −{-near:.0f} to −{-far:.0f}.",
)

# %% [markdown]
# Coverage [cannot depend on the rate](model.py), so rows that differ only in their rate are repeats of one experiment.
# Their scatter tells how many samples the authors drew: a share $p$ of $R$ samples has variance $p(1 - p)/R$.

# %%
printed = printed_table.tidy()
repeats = printed.groupby(["alpha", "beta", "n", "m", *FIGURE]).printed
variance = printed_table.variance(repeats.mean())
ratio, df = (repeats.var() / variance).mean(), 3 * repeats.ngroups
chapter.confirm(
    "pareto-table-replications",
    stats.chi2.ppf(0.001, df) < ratio * df < stats.chi2.isf(0.001, df),
    f"The variance among the printed repeats is {ratio:.2f} times what 10,000 samples "
    "and rounding would give.",
)

# %% [markdown]
# ## One number for each sample
#
# No quantile need be computed. The rate lies below its $\eta$-quantile exactly when the posterior CDF at the true
# rate is at most $\eta$, so equation (4.1) is
#
# $$P(\lambda \le \lambda_\eta) = P\bigl(F(\lambda \mid x, y) \le \eta\bigr).$$
#
# `lomax.rate_cdf` finds that one value of $F$ for many samples at once, by
# [a method built for the purpose](coverage_map.py). At the quantiles that `lomax.fit` gives, it should return $\eta$.

# %%
errors = []
for prior, shape, size in product(printed_table.PRIORS, [0.5, 1, 2], [10, 30]):
    x, y = stats.lomax.ppf(spread[:, :size], shape)
    quantiles = lomax.fit([x, y], prior).rate.ppf(printed_table.LEVELS)
    for level, quantile in zip(printed_table.LEVELS, quantiles, strict=True):
        errors.append(abs(lomax.rate_cdf([[x], [y]], quantile, [prior]).item() - level))
chapter.confirm(
    "pareto-coverage-definition",
    np.max(errors) < 1e-4,
    f"At {len(errors)} posterior quantiles, the fast CDF is within "
    f"{np.max(errors):.0e} of the quantile's level.",
)

# %% [markdown]
# ## The table
#
# We draw fresh samples for each row, and every prior sees the same ones.

# %%
first_rng, second_rng, variation_rng = np.random.default_rng(seed).spawn(3)


def regenerate(rows, rng, **options):
    """Simulate each row, and set any printed figure beside each result."""
    cells = [((row.alpha, row.beta), (row.n, row.m)) for row in rows.itertuples()]
    study = lomax.coverage_study(cells, replications, rng, **options)
    study = study.rename(columns={"se": "coverage_se"}).set_index("cell")
    return rows.join(study).merge(printed, how="left", on=SETTING + FIGURE)


# %%
settings = [(*pair, rate, *size) for pair, rate, size in product(shapes, rates, sizes)]
rows = pd.DataFrame(settings, columns=SETTING).astype(printed[SETTING].dtypes)
chosen = [lomax.PRIORS[p] if isinstance(p, str) else lomax.Prior(*p) for p in priors]
table = regenerate(
    rows.drop_duplicates(ignore_index=True),
    first_rng,
    priors=list(dict.fromkeys(chosen)),
    probabilities=sorted(set(levels)),
)
compared = table.dropna(subset="printed")
complete = len(compared) == len(printed) and replications >= 2000

# %% tags=["hide-input"]
top = (compared if len(compared) else table).probability.max()
front = (compared if len(compared) else table).query("probability == @top")
holds = front.groupby("prior", sort=False)[["coverage", "printed"]].mean()
promise = f"{100 * top:g}%"
front_caption = (
    f"How often an upper bound that promises {promise} holds, in "
    f"{len(front) // len(holds)} simulated setting{'s' * (len(front) > len(holds))} "
    "with Pareto data. Each dot is one setting. "
) + (
    "Grey dots are the paper's printed figures, and coloured dots come from its own "
    "formulas."
    if len(compared)
    else "The paper prints no figure for them."
)
by_prior = ", and ".join(
    f"{row.coverage:.1%} of the time under {pareto.label(row.Index)}"
    + (f" (printed: {row.printed:.1%})" if len(compared) else "")
    for row in holds[::-1].itertuples()
)
front_alt = (
    f"Rows of dots beside a line at {promise}. On average the bound holds {by_prior}."
)
chapter.figure(pareto.promise_kept(front), front_caption, front_alt, name="front")

# %% tags=["hide-input"]
first_level, *others = (f"{level:g}" for level in sorted(set(levels)))
chapter.table(
    printed_table.in_its_layout(table),
    f"Table 4.1 in the paper's layout: the coverage of the {first_level}"
    + (f" ({', '.join(others)})" if others else "")
    + f" posterior quantiles of λ. Ours rest on {replications:,} samples a row"
    + (
        f", with standard errors of {table.coverage_se.max():.4f} or less."
        if replications > 1
        else "."
    ),
    folded=False,
)
LABELS = {"alpha": "α", "beta": "β", "rate": "λ", "probability": "level"}
chapter.table(
    table,
    "The same figures, one to a row, with their standard errors.",
    name="pareto-coverage",
    labels=LABELS,
    folded=True,
)

# %% [markdown]
# ## Does it agree with the printed table?
#
# We pool the rows that differ only in their rate, and measure each gap in standard errors. These allow for the simulation
# error of both tables, and for rounding to three places.


# %%
def gaps(results):
    repeats = results.groupby(["alpha", "beta", "n", "m", *FIGURE])
    ours, theirs = repeats.coverage.mean(), repeats.printed.mean()
    variance = printed_table.variance(theirs) + theirs * (1 - theirs) / replications
    return (ours - theirs) / np.sqrt(variance / repeats.size())


z = gaps(compared)
far_off = int((z.abs() > 3).sum())
# The normal approximation needs some dozens of misses in each row.
differs = replications >= 500 and bool(z.abs().max() > simulate.tolerance(len(z)))

# %% tags=["hide-input"]
if len(compared):
    chapter.figure(
        pareto.printed_against_simulated(compared),
        caption="The printed figures against the regenerated ones, with a point for "
        "each row. Agreement would put the points on the diagonal, and perfect "
        "matching would put them on the dashed line.",
        alt="Scatter plots of regenerated against printed coverage, one for each "
        "level.",
        name="pareto-table",
    )
    chapter.write(
        f"The gap exceeds three standard errors for {far_off} of the pooled figures, "
        f"out of {len(z)}. The squared gaps add up to {(z**2).sum():,.0f}, where "
        f"chance would give about {len(z)}."
    )
else:
    chapter.write(
        "The paper prints no figure for these settings, so there is nothing to compare."
    )

# %% [markdown]
# ## A second method
#
# A disagreement with a published table is more likely to be our error than theirs, until shown otherwise. So we also run
# the paper's own 100 rows with no code in common. SciPy draws the samples, at each row's own rate. The priors' exponents are read
# afresh from the paper. The posterior is the [plain grid sum](propriety.py) of equation (3.9), with no tables and
# no shortcuts. It is far slower, so it gets fewer samples, and we compare means over the table.


# %%
def plain_trial(row, count, generator):
    rate, exponents = row["rate"], [(1, 0, 0.5), (2, 1, 0.5)]
    draw = partial(stats.lomax.rvs, scale=1 / rate, random_state=generator)
    x = draw(row["alpha"], size=(count, row["n"]))
    y = draw(row["beta"], size=(count, row["m"]))
    cdf = np.column_stack([direct.rate_cdf(x, y, rate, abc) for abc in exponents])
    difference = np.abs(cdf - lomax.rate_cdf([x, y], rate)).max(axis=1)
    return {
        "covered": cdf[..., None] <= printed_table.LEVELS,
        "difference": difference,
        "differs": ~(difference < 1e-3),
    }


paper_rows = printed[SETTING].drop_duplicates(ignore_index=True)
plain = simulate.summarize(
    plain_trial,
    paper_rows.to_dict("records"),
    direct_replications,
    second_rng,
    chunk=50,
)


# %%
def error_of_mean(share, *counts):
    """Of a mean over the table, or of a difference, from so many samples a row."""
    return np.sqrt(
        share * (1 - share) * sum(1 / count for count in counts) / len(paper_rows)
    )


means = printed.groupby(FIGURE)[["printed"]].mean()
if len(compared) == len(printed):
    means["first"] = compared.groupby(FIGURE).coverage.mean()
    means["first_se"] = error_of_mean(means["first"], replications)
means["second"] = np.mean([cell["covered"].mean for cell in plain], axis=0).ravel()
means["second_se"] = error_of_mean(means.second, direct_replications)

# %% tags=["hide-input"]
names = {"probability": "level", "first": "first method", "second": "second method"}
chapter.table(
    means.reset_index(),
    "Mean coverage over the paper's rows.",
    name="pareto-coverage-methods",
    labels={key: name for key, name in names.items() if key in means.reset_index()},
)

# %%
both_complete = complete and direct_replications >= 100
first = means.get("first", means.second)
between = (means.second - first) / error_of_mean(
    first, replications, direct_replications
)
binomial = table.coverage_se * (replications - 1) ** 0.5 - stats.bernoulli.std(
    table.coverage
)
differing = sum(cell["differs"].mean for cell in plain) * direct_replications
chapter.confirm(
    "pareto-two-methods",
    between.abs().max() < simulate.tolerance(len(means))
    and differing == 0
    and np.allclose(binomial, 0),
    f"Given the same {len(plain) * direct_replications:,} samples, the two CDFs "
    f"differ by {np.mean([cell['difference'].mean for cell in plain]):.0e} on "
    f"average, and {differing:.0f} differ by 0.001 or more."
    + (
        f" On separate samples the four means are within {between.abs().max():.1f} "
        "standard errors."
        if both_complete
        else ""
    ),
    decidable=both_complete,
)

# %%
second_gap = (means.second - means.printed).abs() / error_of_mean(
    means.printed, printed_table.REPLICATIONS, direct_replications
)
by_second = (
    "An independent method misses the printed means by up to "
    f"{second_gap.max():.1f} standard errors."
)
chapter.refute(
    "pareto-table-4-1",
    differs and second_gap.max() > simulate.tolerance(len(means)),
    f"The gap exceeds three standard errors for {far_off} of {len(z)} pooled figures. "
    f"{by_second}"
    if len(z)
    else by_second,
    decidable=both_complete,
)

# %% [markdown]
# ## What would give the printed table?
#
# We looked for a small change that reproduces the printed figures. Our candidate evaluates both priors at
# $(10\alpha, 10\beta)$, and leaves the likelihood as it is. Here it is on the paper's own rows.
#
# > **Warning.** This variation was found after the fact, and the factor of ten was fitted to the table. At most it shows what
# > *would* produce the printed figures. It does not show what the authors did.

# %%
variation = regenerate(paper_rows, variation_rng, stretch=10)
varied_z = gaps(variation)
chapter.confirm(
    "pareto-table-variation",
    varied_z.abs().max() < simulate.tolerance(len(varied_z)),
    f"The {len(varied_z)} pooled figures are all within {varied_z.abs().max():.1f} "
    f"standard errors of the printed ones (χ² = {(varied_z**2).sum():,.0f}).",
    decidable=replications >= 2000,
)

# %% tags=["hide-input"]
chapter.figure(
    pareto.printed_against_simulated(variation, "varied"),
    caption="The printed figures against ours with both priors evaluated at ten "
    "times the shapes. Agreement would put the points on the diagonal.",
    alt="Scatter plots of varied against printed coverage, for the 5% and the 95% "
    "bound.",
)
chapter.table(
    variation,
    "Table 4.1 with both priors evaluated at ten times the shapes.",
    name="pareto-coverage-variation",
    labels=LABELS,
)

# %% [markdown]
# ## The paper's conclusion
#
# The paper recommends the matching prior, because its coverage is much nearer to nominal. We ask for at most half of
# Jeffreys' mean error, at each level.

# %%
judged = compared if complete else table
error = (
    (judged.coverage - judged.probability)
    .abs()
    .groupby([judged.prior, judged.probability])
    .mean()
)
misses = " and by ".join(
    f"{100 * error[prior, top]:.1f} points under {pareto.label(prior)}"
    for prior in holds.index[::-1]
)
chapter.confirm(
    "pareto-recommendation",
    complete and (error["matching"] < error["jeffreys"] / 2).all(),
    f"On average the {promise} bound misses its level by {misses}.",
    decidable=complete,
)

# %% tags=["hide-input"]
summary = f"A bound that promises {promise} holds {by_prior}."
if not len(compared):
    opening, closing = "The paper prints none of the settings of this run.", ""
elif differs:
    opening = f"No. The gap exceeds three standard errors for {far_off} of the figures compared, out of {len(z)}."
    closing = " So the printed table does not follow from the paper's formulas"
    closing += (
        ", but its recommendation of the matching prior stands." if complete else "."
    )
else:
    opening = "This run is too small to tell: no figure differs from the printed one beyond doubt."
    closing = ""
chapter.answer(f"{opening} {summary}{closing}")
chapter.quote(
    finding=summary + closing, front_caption=front_caption, front_alt=front_alt
)

# %% [markdown]
# [The next chapter](coverage_map.py) goes beyond the paper's grid, to lighter tails and smaller samples.
#
# ## Exercises
#
# **1.** Suppose that both shapes are known. Show that the prior $1/\lambda$ then gives exact coverage at every sample size.
#
# <details><summary>Solution</summary>
#
# The logarithms of the data form a location family, with location $-\ln\lambda$ and a flat prior. Let $T$ be their
# mean, and $A$ their deviations from it. Given $A$, the pivot $T + \ln\lambda$ has a density proportional to the
# likelihood, and so does its posterior. Hence $F(\lambda \mid x, y)$ is the pivot's own conditional CDF, evaluated at
# the pivot, and is uniform. All the difficulty in this part comes from the unknown shapes.
#
# </details>
#
# **2.** Why does the matching prior need two values in each group, when Jeffreys' prior needs only one?
#
# <details><summary>Solution</summary>
#
# Near $\alpha = 0$ the likelihood behaves like $\alpha^n$ and the matching prior like $\alpha^{-2}$, because the other
# group keeps $W$ away from zero. With $n = 1$ their product is $1/\alpha$, whose integral diverges. Jeffreys' prior has
# $\alpha^{-1}$ instead. This is condition 1 of [the corrected theorem](propriety.py).
#
# </details>
#
# **3.** The matching prior is Jeffreys' prior times $(1 + 1/\alpha)(1 + 1/\beta)$. Use this to explain why, where the matching
# prior is accurate, Jeffreys' coverage is too *low* at every level.
#
# <details><summary>Solution</summary>
#
# The extra factor favours small shapes. Along the likelihood's ridge small shapes go with large rates, so the matching
# posterior of $\lambda$ lies to the right of Jeffreys'. If the matching quantiles are right, then each of Jeffreys'
# is too small, and $\lambda$ lies below it too rarely.
#
# </details>
