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
#       replications: 2000
#     quick:
#       replications: 40
# ---

# %% [markdown]
# # Does the working model keep its promises?
#
# **Question.** The [working model](working_model.py) uses approximations. Do its 95% intervals cover 95% of the time, when the noise is heavy-tailed, uneven, skewed or shared within groups?
# What does its flexibility cost when none is needed? Does its Bayes factor see curves that are not there?

# %% tags=["remove-input"]
import tracemalloc
import warnings
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from calibayes import CalibrationWarning, audit, regression, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed, Size
from calibayes.plots import style
from calibayes.regression.simulation import (
    DESIGNS,
    LINEAR,
    RESPONSES,
    SLOPES,
    simulate_line,
    true_surface,
)

chapter = Chapter("regression/study")
chapter.reserve_answer()


def fit(*arguments, **options):
    """The working model, without its warnings."""
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        return regression.fit(*arguments, **{"errors": errors} | options)


# %% tags=["kinds", "remove-cell"]
Rows = Annotated[Size, Field(ge=20, le=1_000_000)]
Noises = Annotated[
    list[Literal["normal", "t3", "contaminated", "nig", "cauchy"]], Field(min_length=1)
]
Law = Literal["t", "nig"]

# %% tags=["parameters"]
replications: Count = (
    100  # data sets for each design; the dearer experiments use a share of them
)
seed: Seed = 2021  # of all the experiments
rows: Rows = 200  # in each data set
noises: Noises = [
    "normal",
    "t3",
    "contaminated",
]  # the true errors in the study of efficiency
errors: Law = "t"  # the law that the working model assumes

# %% [markdown]
# A target counts as met unless the estimate misses it by more than Monte Carlo error allows. The default run is small, so it would notice only a gross miss. The `precise` profile repeats it with far more data sets.
#
# ## Noise that changes
#
# Each data set has one covariate with slope one. In four designs $x$ is lognormal, and the noise is constant or proportional to $x$. In the other two $x$ marks a group of one row in ten, whose noise is three times that of the rest, or a third of it.
# The yardstick is least squares with HC3 standard errors, the usual remedy for uneven noise.


# %%
def line(rng, design):
    return simulate_line(rows, design, rng), 1.0


def working_model(frame, level):
    return tuple(fit(frame, "y", "x").interval(level).loc[1, ["lower", "upper"]])


def hc3(frame, level):
    design, y = np.vander(frame.x, 2), frame.y.to_numpy()
    pulls = np.linalg.pinv(design)
    left_out = (y - design @ (pulls @ y)) / (1 - np.sum(design * pulls.T, axis=1))
    return stats.norm.interval(level, pulls[0] @ y, np.linalg.norm(pulls[0] * left_out))


methods = {"working model": working_model, "HC3": hc3}
study = audit.coverage(
    line, methods, {"design": list(DESIGNS)}, replications=replications, rng=seed
)
ours, theirs = (
    study.summary().set_index(["method", "design"]).loc[name] for name in methods
)

# %% tags=["hide-input"]
chapter.table(
    study.summary()[
        ["design", "method", "coverage", "coverage_se", "width", "width_se"]
    ],
    "Coverage and mean width of the slope's 95% interval.",
    name="regression-study-designs",
    digits=3,
)
fig, (left, right) = style.subplots(1, 2, height=3.2, sharey=True)
places = np.arange(len(ours))
for shift, found, name, colour in (
    (-0.12, ours, "working model", style.BLUE),
    (0.12, theirs, "HC3", style.ORANGE),
):
    reach = np.clip(
        [found.coverage - found.lower, found.upper - found.coverage], 0, None
    )
    left.errorbar(
        100 * found.coverage,
        places + shift,
        xerr=100 * reach,
        fmt="o",
        color=colour,
        label=name,
    )
left.axvline(95, color=style.GREY, linewidth=1)
left.set(
    xlabel="Coverage (%)",
    yticks=places,
    yticklabels=ours.index,
    ylim=(len(ours) - 0.5, -0.5),
)
right.axvline(1, color=style.ORANGE, linewidth=1)
right.plot(ours.width / theirs.width, places, "o")
right.set(xlabel="Width, relative to HC3", xlim=(0, None))
fig.legend(loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    caption="Coverage with its Monte Carlo interval, and the width of the working model's interval as a share of HC3's.",
    alt="For six designs, the coverage of two methods and the ratio of their widths.",
)

# %% [markdown]
# With 200 rows, the targets are a coverage of 92.5% to 97% in every design, and at most 0.7 of HC3's width when the noise is proportional to $x$.


# %%
def within(shares, count, least, most):
    """Whether shares of `count` trials could come from rates between these."""
    chance = simulate.FALSE_ALARM / np.size(shares)
    low, high = (
        stats.binom.ppf(chance, count, least),
        stats.binom.isf(chance, count, most),
    )
    return bool(
        np.all((low <= np.round(shares * count)) & (np.round(shares * count) <= high))
    )


decidable = replications >= 40 and rows == 200
pooled = ours.coverage.mean()
sharper = (ours.width / theirs.width).filter(like="proportional")
chapter.confirm(
    "regression-study-changing-noise",
    within(ours.coverage, replications, 0.925, 0.97)
    and within(pooled, len(ours) * replications, 0.925, 0.97)
    and (sharper < 0.7 + 1 / np.sqrt(replications)).all(),
    f"In {replications:,} data sets each, coverage runs from {ours.coverage.min():.1%} to {ours.coverage.max():.1%}, and is {pooled:.1%} over all. "
    f"With proportional noise the intervals have {sharper.min():.2f} to {sharper.max():.2f} of HC3's width.",
    decidable=decidable,
)

# %% [markdown]
# ## Heavy tails
#
# Now each data set has two responses with correlated errors, two linear covariates and one smooth term:
#
# $$y = \beta^\top x + \tfrac12 t + (\sin 2t, \ \tfrac12 t^2)^\top + \sqrt{z}\,u.$$
#
# Here $u$ is a standard normal pair with correlation one half. The linear covariates are correlated with each other and with the curve, so a poor curve would bias the slopes. Under *contaminated* errors one row in twenty has ten times the noise,
# a law that is in neither of the model's families.
#
# We fit each data set with heavy tails and with normal errors. Efficiency is the ratio of the slopes' mean squared errors: an efficiency of 2 is worth twice as many rows.


# %%
def slopes_trial(noise, count, generator):
    outcomes = []
    for _ in range(count):
        frame = regression.simulate_rows(rows, noise, rng=generator)
        robust = fit(frame, RESPONSES, LINEAR, ["t"]).summary()
        normal = fit(frame, RESPONSES, LINEAR, ["t"], errors="normal").coefficients
        columns = robust.lower, robust.upper, robust.estimate, normal.to_numpy().ravel()
        outcomes.append(np.array(columns)[:, 2:6] - SLOPES.ravel())
    lower, upper, robust, normal = np.stack(outcomes, axis=1)
    covered = np.mean((lower < 0) & (upper > 0), axis=1)
    return {
        "covered": covered,
        "robust": np.mean(robust**2, 1),
        "normal": np.mean(normal**2, 1),
    }


def mean_and_se(values):
    return np.mean(values), np.std(values) / np.sqrt(max(len(values) - 1, 1))


def measures(covered, robust, normal):
    ratio = normal.mean() / robust.mean()
    return (
        *mean_and_se(covered),
        ratio,
        mean_and_se(normal - ratio * robust)[1] / robust.mean(),
    )


half = -(-replications // 2)
runs = simulate.collect(slopes_trial, noises, half, seed + 1, chunk=30)
columns = ["coverage", "coverage_se", "efficiency", "efficiency_se"]
slopes = pd.DataFrame(
    [measures(**run) for run in runs], pd.Index(noises, name="noise"), columns
)
chapter.table(
    slopes,
    "Coverage of the slopes' 95% intervals, and their efficiency.",
    name="regression-study-slopes",
    digits=3,
)

# %% [markdown]
# The targets are a coverage of 93% to 97%, and the least efficiencies below. Theory gives a ceiling. For $t_\eta$ errors with $k$ responses, known $\eta$ and endless data, the efficiency is
#
# $$\frac{\eta}{\eta - 2} \cdot \frac{\eta + k}{\eta + k + 2},$$
#
# which is $15/7$ for $\eta = 3$ and $k = 2$.

# %%
targets = {"normal": 0.95, "t3": 1.8, "contaminated": 3.5}
judged = slopes[slopes.index.isin(targets)]
complete = decidable and set(targets) <= set(noises)
efficiencies = ", ".join(
    f"{row.efficiency:.2f} ({row.Index})" for row in slopes.itertuples()
)
chapter.confirm(
    "regression-study-coverage",
    # A data set's four slopes are correlated, and count as two.
    complete
    and within(judged.coverage, 2 * half, 0.93, 0.97)
    and within(judged.coverage.mean(), 6 * half, 0.93, 0.97),
    f"In {half:,} data sets each, coverage runs from {slopes.coverage.min():.1%} to {slopes.coverage.max():.1%}.",
    decidable=complete,
)
best_case = judged.efficiency * np.exp(
    simulate.tolerance(3) * judged.efficiency_se / judged.efficiency
)
chapter.confirm(
    "regression-study-efficiency",
    (best_case > judged.index.map(targets)).all(),
    f"The efficiencies are {efficiencies}, with standard errors up to {(slopes.efficiency_se / slopes.efficiency).max():.0%} of their size.",
    decidable=complete and replications >= 100,
)

# %% [markdown]
# ## Groups
#
# The rows now fall into 20 groups. One term varies only between them, and one within. Each group has its own intercept, and its own slope too, which the model does not expect. The target is a coverage of 92% to 98% for both terms.


# %%
def nested(rng):
    group = np.arange(max(rows, 40)) % 20
    between, intercept, tilt = rng.standard_normal((3, 20))[:, group]
    inside, own = rng.standard_normal((2, len(group)))
    y = between + (1 + tilt / 2) * inside + intercept + own
    frame = pd.DataFrame({"between": between, "within": inside, "y": y, "group": group})
    return frame, {"between": 1.0, "within": 1.0}


def intervals(groups):
    def method(frame, level):
        bounds = fit(frame, "y", ["between", "within"], groups=groups).interval(level)
        return {row.term: (row.lower, row.upper) for row in bounds[1:].itertuples()}

    return method


methods = {"declared": intervals("group"), "ignored": intervals(None)}
grouped = audit.coverage(nested, methods, replications=half, rng=seed + 2).summary()
declared, ignored = (grouped.coverage[grouped.method == name] for name in methods)
chapter.confirm(
    "regression-study-groups",
    within(declared, half, 0.92, 0.98)
    and within(declared.mean(), 2 * half, 0.92, 0.98),
    f"In {half:,} data sets, the intervals cover {declared.min():.0%} to {declared.max():.0%} with the groups declared, and "
    f"{ignored.min():.0%} to {ignored.max():.0%} without.",
    decidable=decidable,
)

# %% tags=["hide-input"]
chapter.table(
    grouped[["method", "quantity", "coverage", "coverage_se"]],
    "Coverage of 95% intervals with 20 groups.",
    name="regression-study-groups",
    digits=3,
    labels={"method": "groups", "quantity": "term"},
)

# %% [markdown]
# ## New rows
#
# A prediction interval should miss 2.5% of new rows on each side, in every part of the range. The target allows 1.5 points either way, in each fifth of the range of $x$. The noise here shrinks along $x$, or is skewed and grows.

# %%
SHAPES = {
    "shrinking": lambda x, rng: 5 * rng.standard_normal(len(x)) / (1 + x),
    "skewed and growing": lambda x, rng: (1 + x) * rng.lognormal(0, 1, len(x)),
}


def prediction_trial(shape, count, generator):
    misses = []
    for _ in range(count):
        x = np.append(generator.uniform(0, 10, rows), np.linspace(0, 10, 1000))
        frame = pd.DataFrame({"x": x, "y": x + SHAPES[shape](x, generator)})
        band, new = (
            fit(frame[:rows], "y", "x").predict_interval(frame[rows:]),
            frame.y[rows:].to_numpy(),
        )
        misses.append(
            np.reshape([new < band.lower, new > band.upper], (2, 5, -1)).mean(axis=2)
        )
    return {"misses": np.array(misses)}


quarter = -(-replications // 4)
runs = simulate.collect(prediction_trial, list(SHAPES), quarter, seed + 3, chunk=15)
misses = pd.DataFrame(
    [
        (
            shape,
            fifth + 1,
            *(
                value
                for side in (0, 1)
                for value in mean_and_se(run["misses"][:, side, fifth])
            ),
        )
        for shape, run in zip(SHAPES, runs, strict=True)
        for fifth in range(5)
    ],
    columns=["noise", "fifth", "below", "below_se", "above", "above_se"],
)
rates, errors_of_rates = (
    misses[["below", "above"]].to_numpy(),
    misses[["below_se", "above_se"]].to_numpy(),
)
chapter.confirm(
    "regression-study-predictions",
    (
        np.abs(rates - 0.025) < 0.015 + simulate.tolerance(rates.size) * errors_of_rates
    ).all(),
    f"Over {quarter:,} data sets each, a side of a fifth misses {rates.min():.1%} to {rates.max():.1%} of new rows.",
    decidable=decidable and replications >= 100,
)
chapter.table(
    misses,
    "The share of new rows below and above the 95% interval.",
    name="regression-study-predictions",
    digits=2,
)

# %% [markdown]
# ## Curves that are there, and curves that are not
#
# When the truth is straight, a Bayes factor above 10 is a false alarm. Heavy tails and uneven noise make this hard, for a wild row near the end of the range looks like a bend.
# A factor that never fired would pass that test too. So we also ask how often it finds the curves of the second experiment, and how often the bands hold the true surface.


# %%
def straight_trial(design, count, generator):
    frames = (simulate_line(rows, design, generator) for _ in range(count))
    return {
        "alarm": np.array(
            [
                fit(one, "y", smooth="x").log_bayes_factor["x"] > np.log(10)
                for one in frames
            ]
        )
    }


def curves_trial(noise, count, generator):
    outcomes = []
    for _ in range(count):
        frame = regression.simulate_rows(rows, noise, rng=generator)
        one, truth = fit(frame, RESPONSES, LINEAR, ["t"]), true_surface(frame).ravel()
        band = one.predict_interval(frame, noise=False)
        outcomes.append(
            [
                one.log_bayes_factor["t"] > np.log(10),
                np.mean((band.lower < truth) & (truth < band.upper)),
            ]
        )
    return dict(zip(["found", "held"], np.transpose(outcomes), strict=True))


straight = list(DESIGNS)[:4]
alarms = [
    run["alarm"]
    for run in simulate.collect(straight_trial, straight, half, seed + 4, chunk=30)
]
curves = simulate.collect(
    curves_trial, noises, -(-replications // 12), seed + 5, chunk=10
)
found, held = (
    np.concatenate([run[name] for run in curves]) for name in ("found", "held")
)
chapter.confirm(
    "regression-study-false-curves",
    within(np.mean(alarms), np.size(alarms), 0, 0.01)
    and found.mean() > 0.9
    and 0.88 < held.mean() < 0.998,
    f"The factor exceeds 10 in {np.sum(alarms)} of {np.size(alarms):,} straight data sets, and in {found.sum():.0f} of {len(found):,} curved ones. "
    f"The 95% bands hold {held.mean():.0%} of the true surface.",
    decidable=complete and replications >= 100,
)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        map(mean_and_se, alarms),
        pd.Index(straight, name="noise"),
        ["above_10", "above_10_se"],
    ),
    "When the truth is straight: how often the Bayes factor for a curve is above 10.",
    name="regression-study-straight",
    digits=2,
)

# %% [markdown]
# Bands are calibrated on average along a curve. They cover less at sharp peaks, where smoothing is biased, and more where the curve is flat.
#
# ## Size
#
# A kernel smoother's matrix has $n^2$ entries. Here the largest array is the design, with $n$ rows and a few dozen columns, and each step of the fit is one pass
# over it. [The speed page](../../book/manual/speed.md) has the timings; memory can be measured here.


# %%
def peak_megabytes(size):
    frame = regression.simulate_rows(size, rng=seed)
    tracemalloc.start()
    fit(frame, RESPONSES, LINEAR, ["t"], errors="t").log_bayes_factor
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


small, large = peak_megabytes(2000), peak_megabytes(20_000)
chapter.confirm(
    "regression-study-linear-memory",
    large < 15 * small,
    f"The fit and its Bayes factor need {small:.0f} MB for 2,000 rows and {large:.0f} MB for 20,000. "
    f"One square matrix of that size would take {8 * 20_000**2 / 1e6:,.0f} MB.",
)

# %% tags=["remove-input"]
ratio = sharper.mean()
finding = (
    f"With one scale for each row, 95% intervals for a slope covered {pooled:.0%} of {len(ours) * replications:,} simulated data sets "
    "with even, uneven or heavy-tailed noise. Where the noise grows with the covariate, they were "
    + (
        f"{1 - ratio:.0%} narrower"
        if ratio < 0.995
        else f"{ratio - 1:.0%} wider"
        if ratio > 1.005
        else "no narrower"
    )
    + " than those of least squares with robust errors."
)
chapter.quote(finding=finding)
chapter.answer(
    f"{finding} Compared with assuming normal errors, the slopes have these efficiencies: {efficiencies}. "
    f"When the truth was straight, the Bayes factor exceeded 10 in {np.sum(alarms)} of {np.size(alarms):,} data sets."
)

# %% [markdown]
# ## What the study does not show
#
# The curves here are easy to see. A faint, rapid wiggle is smoothed away, and if a linear covariate follows that wiggle, its slope absorbs it and its interval misses.
# Rows that depend on each other without being declared as groups make any of these intervals too narrow. The [next chapter](in_practice.py) turns to real data.
