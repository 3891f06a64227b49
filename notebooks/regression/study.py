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
#       replications: 10000
#     quick:
#       replications: 300
# ---

# %% [markdown]
# # Does the working model keep its promises?
#
# **Question.** The [working model](working_model.py) uses approximations. Do its 95% intervals cover 95% of the time? What do heavy tails gain,
# and what do they cost when they are not needed? Does its Bayes factor see curves that are not there?
#
# **Answer.** The intervals for slopes cover {{ least_coverage }} to {{ most_coverage }} of the time. Compared with assuming normal errors, the slopes
# have these efficiencies: {{ efficiencies }}. When the truth is straight, the Bayes factor exceeds 10 in at most {{ false_curves }} of data sets.

# %% tags=["remove-cell"]
import tracemalloc
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from calibayes import regression, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed, Size
from calibayes.plots import style
from calibayes.regression.simulation import LINEAR, RESPONSES, SLOPES, true_surface

chapter = Chapter("regression/study")

# %% tags=["parameters"]
replications: Count = 1000
seed: Seed = 2021
rows: Annotated[Size, Field(ge=20, le=1_000_000)] = 200
noises: Annotated[
    list[Literal["normal", "t3", "contaminated", "nig", "cauchy"]], Field(min_length=1)
] = [
    "normal",
    "t3",
    "contaminated",
]
errors: Literal["t", "nig"] = "t"

# %% [markdown]
# ## The design
#
# Each data set has {{ rows }} rows and two responses with correlated errors. There are two linear covariates and one smooth term:
#
# $$y = \beta^\top x + \tfrac12 t + (\sin 2t, \ \tfrac12 t^2)^\top + \sqrt{z}\,u.$$
#
# Here $u$ is a standard normal pair with correlation one half. The linear covariates are correlated with each other and with the curve, so a poor curve would bias the slopes. The errors are normal ($z = 1$), $t_3$, or
# *contaminated*: one row in twenty has ten times the noise. The last law is in neither of the model's families.
#
# We fit each data set twice, with heavy tails and with normal errors, and record what happens to the four slopes.


# %%
def slopes_trial(noise, count, generator):
    outcomes = []
    for _ in range(count):
        frame = regression.simulate_rows(rows, noise, rng=generator)
        robust = regression.fit(frame, RESPONSES, LINEAR, ["t"], errors).summary()
        normal = regression.fit(frame, RESPONSES, LINEAR, ["t"], "normal").coefficients
        columns = [
            robust.lower,
            robust.upper,
            robust.estimate,
            normal.to_numpy().ravel(),
        ]
        outcomes.append(np.array(columns)[:, 2:6] - SLOPES.ravel())
    lower, upper, robust, normal = np.stack(outcomes, axis=1)
    return {
        "covered": np.mean((lower < 0) & (upper > 0), axis=1),
        "robust": np.mean(robust**2, axis=1),
        "normal": np.mean(normal**2, axis=1),
        "sum": np.mean(robust**2 + normal**2, axis=1),
    }


tallies = simulate.summarize(slopes_trial, noises, replications, seed, chunk=100)

# %% [markdown]
# Efficiency is the mean squared error of the fit that assumes normal errors, divided by that of the heavy-tailed fit. An efficiency of 2 is worth twice as many rows. Both
# fits see the same data, so the standard error of the ratio allows for their covariance.


# %% tags=["hide-input"]
def measures(tally):
    robust, normal = tally["robust"], tally["normal"]
    ratio = normal.mean / robust.mean
    covariance = (tally["sum"].se ** 2 - robust.se**2 - normal.se**2) / 2
    ratio_se = (
        np.sqrt(np.abs(normal.se**2 - 2 * ratio * covariance + ratio**2 * robust.se**2))
        / robust.mean
    )
    return [
        float(value)
        for value in (tally["covered"].mean, tally["covered"].se, ratio, ratio_se)
    ]


columns = ["coverage", "coverage_se", "efficiency", "efficiency_se"]
slopes = pd.DataFrame(map(measures, tallies), pd.Index(noises, name="noise"), columns)
chapter.table(
    slopes,
    "Coverage of the slopes' 95% intervals, and their efficiency.",
    name="regression-study-slopes",
    digits=3,
)

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2, height=2.6, sharey=True)
left.axvspan(93, 97, color=style.GREY, alpha=0.18, linewidth=0)
left.errorbar(100 * slopes.coverage, noises, xerr=200 * slopes.coverage_se, fmt="o")
left.set(xlabel="Coverage (%)", ylabel="True errors", ylim=(len(noises) - 0.5, -0.5))
right.axvline(1, color=style.GREY, linewidth=1)
right.errorbar(slopes.efficiency, noises, xerr=2 * slopes.efficiency_se, fmt="o")
right.set(xlabel="Efficiency", xlim=(0, None))
chapter.figure(
    fig,
    caption="Coverage, with the range from 93% to 97% shaded, and efficiency against the fit with normal errors. Bars are two standard errors.",
    alt="Coverage is near 95% for every error law. Efficiency is one for normal errors, and well above one for the others.",
)

# %% [markdown]
# The targets are a coverage of 93% to 97%, and the least efficiencies below. A target counts as met unless the estimate misses it by more than Monte Carlo error allows, and is left undecided if
# there are too few replications to notice a real miss.

# %%
targets = {"normal": 0.95, "t3": 1.8, "contaminated": 3.5}
judged = slopes[slopes.index.isin(targets)]
decidable = replications >= 300 and rows == 200 and set(targets) <= set(noises)
z = simulate.tolerance(3)
covers = (
    np.abs(judged.coverage - 0.95) < np.maximum(0.02, 0.005 + z * judged.coverage_se)
).all()
gains = (judged.efficiency + z * judged.efficiency_se > judged.index.map(targets)).all()

# %% tags=["hide-input"]
coverages = ", ".join(
    f"{row.coverage:.1%} ({row.Index})" for row in slopes.itertuples()
)
efficiencies = ", ".join(
    f"{row.efficiency:.2f} ({row.Index})" for row in slopes.itertuples()
)
chapter.quote(rows=rows, efficiencies=efficiencies)
chapter.quote(
    least_coverage=f"{slopes.coverage.min():.1%}",
    most_coverage=f"{slopes.coverage.max():.1%}",
)
chapter.confirm(
    "regression-study-coverage",
    covers,
    f"In {replications:,} data sets each, coverage is {coverages}, with standard errors up to {100 * slopes.coverage_se.max():.1f} points.",
    decidable=decidable,
)
chapter.confirm(
    "regression-study-efficiency",
    gains,
    f"The efficiencies are {efficiencies}, with standard errors up to {(slopes.efficiency_se / slopes.efficiency).max():.0%} of their size.",
    decidable=decidable,
)

# %% [markdown]
# Theory gives a ceiling to compare with. For $t_\eta$ errors with $k$ responses, known $\eta$ and endless data, the efficiency is
#
# $$\frac{\eta}{\eta - 2} \cdot \frac{\eta + k}{\eta + k + 2},$$
#
# which is $15/7$ for $\eta = 3$ and $k = 2$. Learning $\eta$ and the weights from a finite sample costs a little of it.
#
# ## Curves that are not there
#
# Now remove the bends, so that the truth is straight. A Bayes factor above 10 is then a false alarm. Heavy tails make this hard: one outlier near the end of the
# range looks like a bend.


# %%
def straight_trial(noise, count, generator):
    frames = (
        regression.simulate_rows(rows, noise, bend=0, rng=generator)
        for _ in range(count)
    )
    factors = [
        regression.fit(frame, RESPONSES, LINEAR, ["t"], errors).log_bayes_factor["t"]
        for frame in frames
    ]
    return {"curved": np.greater(factors, np.log(10)), "straight": np.less(factors, 0)}


alarms = simulate.summarize(straight_trial, noises, replications, seed + 1, chunk=100)
worst = max(round(float(tally["curved"].mean) * replications) for tally in alarms)
# Under 1% of the runs; with few runs, as many as a rate of one in 750 could give by chance.
allowed = max(
    np.ceil(replications / 100) - 1,
    stats.binom.isf(simulate.FALSE_ALARM, replications, 1 / 750),
)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        [
            [
                float(value)
                for name in tally
                for value in (tally[name].mean, tally[name].se)
            ]
            for tally in alarms
        ],
        slopes.index,
        ["above_10", "above_10_se", "below_1", "below_1_se"],
    ),
    "When the truth is straight: how often the Bayes factor for a curve is above 10, and how often it favours the straight line.",
    name="regression-study-straight",
    digits=3,
)
chapter.quote(false_curves=f"{worst / replications:.1%}")
chapter.confirm(
    "regression-study-false-curves",
    worst <= allowed,
    f"The factor exceeds 10 in at most {worst} of {replications:,} data sets under any one error law.",
    decidable=decidable,
)

# %% [markdown]
# A factor that never fired would pass that test too. So put the bends back, and ask how often they are found. The same runs show how often the bands hold the true
# surface, and how often the prediction intervals hold a fresh row.


# %%
def inside(band, values):
    return np.mean(
        (band.lower.to_numpy() < values.ravel())
        & (values.ravel() < band.upper.to_numpy())
    )


def curves_trial(noise, count, generator):
    outcomes = []
    for _ in range(count):
        frame, fresh = (
            regression.simulate_rows(rows, noise, rng=generator) for _ in range(2)
        )
        fit = regression.fit(frame, RESPONSES, LINEAR, ["t"], errors)
        surface = inside(fit.predict_interval(fresh, noise=False), true_surface(fresh))
        new_row = inside(fit.predict_interval(fresh), fresh[RESPONSES].to_numpy())
        outcomes.append([fit.log_bayes_factor["t"] > np.log(10), surface, new_row])
    events = ["curve found", "surface in band", "new row in interval"]
    return dict(zip(events, np.transpose(outcomes), strict=True))


curves = simulate.summarize(
    curves_trial, noises, -(-replications // 10), seed + 2, chunk=50
)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        [
            (noise, name, float(tally.mean), float(tally.se))
            for noise, cell in zip(noises, curves, strict=True)
            for name, tally in cell.items()
        ],
        columns=["noise", "event", "share", "se"],
    ),
    "When the truth is curved: how often the Bayes factor exceeds 10, and the coverage of 95% bands and prediction intervals.",
    name="regression-study-curves",
    digits=3,
)

# %% [markdown]
# The bands are calibrated on average along the curve. They cover less at sharp peaks, where smoothing is biased, and more where the curve is flat.
#
# ## Size
#
# A kernel smoother's matrix has $n^2$ entries. Here the largest array is the design, with $n$ rows and a few dozen columns, and each step of the fit is one pass
# over it. [The speed page](../../book/manual/speed.md) has the timings; memory can be measured here.


# %%
def peak_megabytes(size):
    frame = regression.simulate_rows(size, rng=seed)
    tracemalloc.start()
    regression.fit(frame, RESPONSES, LINEAR, ["t"]).log_bayes_factor
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


small, large = peak_megabytes(4000), peak_megabytes(40_000)

# %% tags=["hide-input"]
chapter.confirm(
    "regression-study-linear-memory",
    large < 15 * small,
    f"The fit and its Bayes factor need {small:.0f} MB for 4,000 rows and {large:.0f} MB for 40,000. "
    f"One square matrix of that size would take {8 * 40_000**2 / 1e6:,.0f} MB.",
)

# %% [markdown]
# ## What the study does not show
#
# Every data set here has independent rows, symmetric errors and the same noise everywhere. Real data break each of these, and the
# [next chapter](in_practice.py) meets an example. The curves here are also easy to see. A faint, rapid wiggle is smoothed away, and if a
# linear covariate follows that wiggle, its slope absorbs it and its interval misses.
