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
# **Question.** Do the 5% and 95% posterior quantiles of the rate have the coverage that the paper prints?
#
# **Answer.** No. The matching prior is better than printed, and Jeffreys' prior is worse. On average the 95% bound
# covers {{ matching_ours }} of the time under the matching prior (printed: {{ matching_printed }}) and
# {{ jeffreys_ours }} under Jeffreys' (printed: {{ jeffreys_printed }}). The paper's recommendation stands, with more force.

# %% tags=["remove-cell"]
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from calibayes import data, lomax, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed, Size
from calibayes.errors import InputError
from calibayes.papers.kang2012 import direct
from calibayes.plots import pareto

chapter = Chapter("pareto/coverage")

# %% tags=["parameters"]
replications: Count = 10_000
direct_replications: Count = 150
seed: Seed = 2012
shapes: list[
    Annotated[
        list[Annotated[Positive, Field(ge=0.01, le=10_000)]],
        Field(min_length=2, max_length=2),
    ]
] = [[0.5, 0.5], [0.5, 1.0], [0.5, 2.0], [1.0, 1.0], [1.0, 2.0]]
rates: list[Positive] = [0.5, 1.0, 1.5, 3.0]
sizes: list[
    Annotated[
        list[Annotated[Size, Field(ge=2, le=1_000_000)]],
        Field(min_length=2, max_length=2),
    ]
] = [[10, 10], [10, 20], [20, 20], [20, 30], [30, 30]]

# %% [markdown]
# ## What the paper does
#
# Section 4 takes five pairs of shapes, four rates and five pairs of sizes. For each of these 100 rows it draws 10,000
# samples, and counts how often $\lambda$ lies below its posterior 5% and 95% quantiles. Perfect matching would give
# 0.05 and 0.95.
#
# The section's first sentence says that it studies the reference prior. That is a slip of the pen: the table's
# columns are Jeffreys' prior and the matching prior, and the reference posterior has no quantiles.

# %% tags=["hide-input"]
try:
    refusal = f"It returned {len(lomax.coverage((1, 1), (10, 10), 1, seed, priors=['reference']))} figures."
except InputError as error:
    refusal = str(error)
chapter.correct(
    "pareto-section-4-prior",
    "improper" in refusal,
    f"The table is for Jeffreys' prior and the matching prior. For the reference prior the library says: “{refusal}”",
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
priors, levels, errors = ["jeffreys", "matching"], [0.05, 0.95], []
spread = stats.qmc.Halton(2, scramble=False).random(31)[1:].T  # needs no seed
for prior, shape, size in product(priors, [0.5, 1, 2], [10, 30]):
    x, y = stats.lomax.ppf(spread[:, :size], shape)
    quantiles = lomax.fit([x, y], prior).rate.ppf(levels)
    for level, quantile in zip(levels, quantiles, strict=True):
        errors.append(lomax.rate_cdf([[x], [y]], quantile, [prior]).item() - level)

# %% tags=["hide-input"]
chapter.confirm(
    "pareto-coverage-definition",
    np.abs(errors).max() < 1e-4,
    f"At {len(errors)} posterior quantiles, the fast CDF is within {np.abs(errors).max():.0e} of the quantile's level.",
)

# %% [markdown]
# ## The table
#
# We draw {{ replications }} fresh samples for each row. The simulation works with the products $\lambda x$, since
# [coverage cannot depend on the rate](model.py). Rows that differ only in their rate are therefore repeats of
# one experiment, in the paper's table as in ours.

# %% tags=["hide-input"]
first_rng, second_rng, variation_rng = np.random.default_rng(seed).spawn(3)
SETTING, FIGURE = ["alpha", "beta", "rate", "n", "m"], ["prior", "probability"]
PRINTED_REPLICATIONS = 10_000
paper_rows = data.load("pareto_table_printed")
printed = pd.concat(
    paper_rows[SETTING].assign(
        prior=prior,
        probability=level,
        printed=paper_rows[f"{prior}_{100 * level:02.0f}"],
    )
    for prior, level in product(priors, levels)
)


def regenerate(rows, rng, **options):
    """Simulate each row, and set the printed figure beside each result."""
    cells = [((row.alpha, row.beta), (row.n, row.m)) for row in rows.itertuples()]
    study = lomax.coverage_study(cells, replications, rng, **options)
    results = (
        rows[SETTING]
        .merge(study, left_index=True, right_on="cell")
        .drop(columns="cell")
    )
    return results.merge(printed, how="left", on=SETTING + FIGURE)


# %%
rows = pd.DataFrame(
    [(*pair, rate, *size) for pair, rate, size in product(shapes, rates, sizes)],
    columns=SETTING,
)
table = regenerate(rows, first_rng)
chapter.table(
    table,
    "Table 4.1, regenerated, with standard errors and the printed figures.",
    name="pareto-coverage",
)

# %% tags=["hide-input"]
compared = table.dropna(subset="printed").drop_duplicates(SETTING + FIGURE)
complete = len(compared) == len(printed) and replications >= 2000
chapter.figure(
    pareto.printed_against_simulated(table),
    caption="The paper's Table 4.1 against the same table regenerated from its formulas, one point for each row. "
    "Agreement would put the points on the diagonal. The matching prior is closer to the nominal level than printed, "
    "and Jeffreys' prior is further away.",
    alt="Two scatter plots, for the 5% and 95% bounds. In both, the matching prior's points lie along the nominal "
    "level and above the diagonal, and those of Jeffreys' prior lie well below both.",
    name="pareto-table",
)

# %% [markdown]
# Pooling the four repeats leaves 100 figures. We measure each gap in standard errors, which allow for the simulation
# error of both tables and for rounding to three places.


# %% tags=["hide-input"]
def gaps(results):
    pooled = results.groupby(["alpha", "beta", "n", "m", *FIGURE])[
        ["coverage", "printed"]
    ].mean()
    variance = (
        pooled.printed
        * (1 - pooled.printed)
        * (1 / PRINTED_REPLICATIONS + 1 / replications)
        + 1e-6 / 12
    )
    return (pooled.coverage - pooled.printed) / np.sqrt(
        variance / paper_rows.rate.nunique()
    )


z = gaps(compared)

# %% [markdown]
# Of the {{ figures }} figures compared, {{ far_off }} differ by more than three standard errors. Their squares add up to
# {{ chi_square }}, where chance would give about one for each figure.
#
# ## A second method
#
# A disagreement with a published table is more likely to be our error than theirs, until shown otherwise. So we repeat
# the study with no code in common. SciPy draws the samples, at each row's own rate. The priors' exponents are read
# afresh from the paper. The posterior is the [plain grid sum](propriety.py) of equation (3.9), with no tables and
# no shortcuts. It is far slower, so it gets {{ direct_replications }} samples a row, and we compare means over
# the table.


# %%
def plain_trial(row, count, generator):
    rate, exponents = row["rate"], [(1, 0, 0.5), (2, 1, 0.5)]
    draw = partial(stats.lomax.rvs, scale=1 / rate, random_state=generator)
    x = draw(row["alpha"], size=(count, row["n"]))
    y = draw(row["beta"], size=(count, row["m"]))
    cdf = np.column_stack([direct.rate_cdf(x, y, rate, abc) for abc in exponents])
    difference = np.abs(cdf - lomax.rate_cdf([x, y], rate)).max(axis=1)
    return {
        "covered": cdf[..., None] <= levels,
        "difference": difference,
        "differs": ~(difference < 1e-3),
    }


plain = simulate.summarize(
    plain_trial,
    paper_rows.to_dict("records"),
    direct_replications,
    second_rng,
    chunk=50,
)

# %% tags=["hide-input"]
means = printed.groupby(FIGURE)[["printed"]].mean()
means["first method"] = compared.groupby(FIGURE).coverage.mean()
means["second method"] = np.mean(
    [cell["covered"].mean for cell in plain], axis=0
).ravel()


def standard_error(share, *counts):
    """Of a difference between means over the table, each from so many samples a row."""
    return np.sqrt(
        share * (1 - share) * sum(1 / count for count in counts) / len(paper_rows)
    )


means["se of second"] = standard_error(means["second method"], direct_replications)
chapter.table(
    means, "Mean coverage over the table's rows.", name="pareto-coverage-methods"
)

# %% tags=["hide-input"]
both_complete = complete and direct_replications >= 100
first, second = means["first method"], means["second method"]
between = (
    ((second - first) / standard_error(first, replications, direct_replications))
    .abs()
    .max(skipna=False)
)
second_gap = (
    (
        (second - means.printed)
        / standard_error(means.printed, PRINTED_REPLICATIONS, direct_replications)
    )
    .abs()
    .max()
)
agreement = f"The two methods' four means are within {between:.1f} standard errors of each other. "
differing = sum(cell["differs"].mean for cell in plain) * direct_replications
chapter.confirm(
    "pareto-two-methods",
    between < simulate.tolerance(len(means)) and differing == 0,
    (agreement if complete else "")
    + f"Given the same {len(plain) * direct_replications:,} samples, their CDFs differ by "
    f"{np.mean([cell['difference'].mean for cell in plain]):.0e} on average, and {differing:.0f} differ by 0.001 or more.",
    decidable=both_complete,
)
far_off = int((z.abs() > 3).sum())
chapter.refute(
    "pareto-table-4-1",
    z.abs().max() > simulate.tolerance(len(z))
    and second_gap > simulate.tolerance(len(means)),
    f"Of {len(z)} pooled figures, {far_off} lie more than three standard errors from the printed ones (χ² = "
    f"{(z**2).sum():,.0f}). An independent method misses the printed means by up to {second_gap:.0f} standard errors.",
    decidable=both_complete,
)
overall = table.groupby(FIGURE).coverage.mean()
chapter.quote(
    replications=f"{replications:,}",
    direct_replications=f"{direct_replications:,}",
    figures=len(z),
    far_off=far_off,
    chi_square=f"{(z**2).sum():,.0f}",
    **{f"{prior}_ours": f"{overall[prior, 0.95]:.1%}" for prior in priors},
    **{f"{prior}_printed": f"{means.printed[prior, 0.95]:.1%}" for prior in priors},
)

# %% [markdown]
# ## What would give the printed table?
#
# The printed figures are too regular to be noise, so we looked for a small change that reproduces them. One does:
# evaluate both priors at $(10\alpha, 10\beta)$, and leave the likelihood as it is.
#
# > **Warning.** This variation was found after the fact, and the factor of ten was fitted to the table. It shows what *would* produce
# > the printed figures. It does not show what the authors did.

# %%
variation = regenerate(paper_rows, variation_rng, stretch=10)
varied_z = gaps(variation)

# %% tags=["hide-input"]
chapter.figure(
    pareto.printed_against_simulated(variation, "varied"),
    caption="With both priors evaluated at ten times the shapes, the points fall on the diagonal.",
    alt="The same two scatter plots. The points of both priors now lie along the diagonal.",
)
chapter.table(
    variation,
    "Table 4.1 with both priors evaluated at ten times the shapes.",
    name="pareto-coverage-variation",
)
chapter.confirm(
    "pareto-table-variation",
    varied_z.abs().max() < simulate.tolerance(len(varied_z)),
    f"The {len(varied_z)} pooled figures are all within {varied_z.abs().max():.1f} standard errors of the printed "
    f"ones (χ² = {(varied_z**2).sum():,.0f}).",
    decidable=replications >= 2000,
)

# %% [markdown]
# ## The paper's conclusion
#
# The paper recommends the matching prior, because its coverage is much nearer to nominal. We ask for at most half of
# Jeffreys' mean error, at each level.

# %%
error = (
    (table.coverage - table.probability)
    .abs()
    .groupby([table.prior, table.probability])
    .mean()
)

# %% tags=["hide-input"]
printed_error = (
    (printed.printed - printed.probability)
    .abs()
    .groupby([printed.prior, printed.probability])
    .mean()
)
chapter.confirm(
    "pareto-recommendation",
    (error["matching"] < error["jeffreys"] / 2).all(),
    f"The 95% bound misses its level by {100 * error['matching', 0.95]:.1f} points on average under the matching prior "
    f"and by {100 * error['jeffreys', 0.95]:.1f} under Jeffreys'. The printed table has "
    f"{100 * printed_error['matching', 0.95]:.1f} and {100 * printed_error['jeffreys', 0.95]:.1f}.",
    decidable=complete,
)

# %% [markdown]
# The matching prior is least accurate in the rows with the lightest tails and the fewest values.
# [The next chapter](coverage_map.py) follows that lead beyond the paper's grid.
#
# ## Exercises
#
# **1.** The four rates give four independent repeats of each printed figure. Use them to check that the paper really
# drew about 10,000 samples a row.
#
# <details><summary>Solution</summary>
#
# A share $p$ from $R$ samples has variance $p(1 - p)/R$. Estimate $R$ from the scatter among the repeats:
#
# ```python
# repeats = printed.groupby(["alpha", "beta", "n", "m", *FIGURE]).printed
# p = repeats.mean()
# 1 / (repeats.var() / (p * (1 - p))).mean()
# ```
#
# This gives {{ implied_replications }}. An estimate with 300 degrees of freedom has a standard error of about 8%, so the
# printed table behaves like a real simulation of roughly the stated size.
#
# </details>
#
# **2.** Suppose that both shapes are known. Show that the prior $1/\lambda$ then gives exact coverage at every sample size.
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
# **3.** Why does the matching prior need two values in each group, when Jeffreys' prior needs only one?
#
# <details><summary>Solution</summary>
#
# Near $\alpha = 0$ the likelihood behaves like $\alpha^n$ and the matching prior like $\alpha^{-2}$, because the other
# group keeps $W$ away from zero. With $n = 1$ their product is $1/\alpha$, whose integral diverges. Jeffreys' prior has
# $\alpha^{-1}$ instead. This is condition 1 of [the corrected theorem](propriety.py).
#
# </details>
#
# **4.** The matching prior is Jeffreys' prior times $(1 + 1/\alpha)(1 + 1/\beta)$. Use this to explain why Jeffreys'
# coverage is too *low* at both levels.
#
# <details><summary>Solution</summary>
#
# The extra factor favours small shapes. Along the likelihood's ridge small shapes go with large rates, so the matching
# posterior of $\lambda$ lies to the right of Jeffreys'. If the matching quantiles are right, then each of Jeffreys'
# is too small, and $\lambda$ lies below it too rarely.
#
# </details>

# %% tags=["remove-cell"]
repeats = printed.groupby(["alpha", "beta", "n", "m", *FIGURE]).printed
implied = 1 / (repeats.var() / (repeats.mean() * (1 - repeats.mean()))).mean()
chapter.quote(implied_replications=f"{round(implied, -2):,.0f}")
