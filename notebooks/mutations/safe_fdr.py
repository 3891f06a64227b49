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
#       noise_replications: 10000
#       replications: 1000
#       sizes:
#       - 200
#       - 1000
#       - 3000
#       - 30000
#       - 1000000
#       - 10000000
#     quick:
#       noise_replications: 200
#       replications: 40
#       sizes:
#       - 200
#       - 30000
# ---

# %% [markdown]
# # A local fdr that stays quiet on noise
#
# **Question.** The slides call a gene when its local false discovery rate is below 0.2. That rate has to be
# estimated from the scores it judges. Can one estimator, with no tuning, stay silent when there is nothing to
# find, survive a null of the wrong width, and still find nearly everything that can be found?
#
# **Answer.** Yes, for a normal null. On pure noise `fdr.fit` makes a call in {{ noise_ours }} of data sets,
# against {{ noise_peer }} for statsmodels. In {{ case_count }} cases with signal, its false discovery rate is at
# most {{ worst_fdr }}, and it finds at least {{ worst_power }} as many effects as an oracle that knows the truth.

# %% tags=["remove-cell"]
import warnings

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.stats.multitest import NullDistribution, local_fdr

from calibayes import fdr, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Probability, Seed, Size
from calibayes.plots import style

chapter = Chapter("mutations/safe_fdr")

# %% tags=["parameters"]
replications: Count = 120
noise_replications: Count = 1000
seed: Seed = 2012
size: Annotated[Size, Field(ge=200)] = 3000
sizes: Annotated[list[Annotated[Size, Field(ge=200)]], Field(min_length=1)] = [
    200,
    1000,
    30000,
    1000000,
]
thresholds: Annotated[list[Probability], Field(min_length=1, max_length=8)] = [
    0.01,
    0.05,
    0.1,
    0.2,
    0.35,
    0.5,
]

# %% [markdown]
# ## Why the plain estimate is unsafe
#
# A share $\pi_0$ of the tests are null, with scores from $f_0 = N(\mu, \sigma^2)$. If $f$ is the density of all
# the scores, Bayes' rule gives the probability that a test with score $z$ is null ([Efron, 2004](../../book/references/mutations.bib#efron2004)):
#
# $$\mathrm{lfdr}(z) = \frac{\pi_0 f_0(z)}{f(z)}.$$
#
# The usual estimate smooths the histogram to get $f$, fits $f_0$ to its middle, and divides. Calls are made in
# the tails, and both parts are weakest there.
#
# - Far out, $f$ rests on a handful of scores. One chance score at 4 lifts $f$ at 4, and so votes for itself.
# - The tail of $f_0$ is very sensitive to its width: $\partial \ln f_0 / \partial \ln \sigma = u^2 - 1$ at $u$
#   widths from the centre. A null that is 5% too narrow makes the rate at $u = 3.3$ about 40% too small.
#
# ## The method
#
# We fit $f_0$ and $f$ together, as one mixture. The signal is a sum of fixed normal shapes $g_k$, so only the
# null and the weights $w_k \ge 0$ are unknown. With $y_j$ scores in the bin at $x_j$, we maximise
#
# $$\sum_j y_j \ln f(x_j) - \lambda (1 - \pi_0), \qquad f = \pi_0 f_0 + \sum_k w_k g_k.$$
#
# Narrow shapes side by side can imitate one wide normal law, so the likelihood alone cannot say where the null
# ends. The penalty settles that in favour of the null, as in [Stephens (2017)](../../book/references/mutations.bib#stephens2017). Four accounts are fitted:
#
# | account | signal shapes |
# |---|---|
# | no signal | none |
# | outliers | centred 5 or more null widths from the null, on either side |
# | effects set apart | centred 2.2 or more null widths from the null, on either side |
# | effects scattered | centred on the null, and 2.2 or more times as wide |
#
# Each account is weighted by its penalised likelihood, less a charge for each shape it uses, and the local fdr
# is the weighted mean of their answers. Under the first, every test is null. So nothing can be called at 0.2
# until the data give odds of four to one against pure noise. The second account keeps that guard on the other
# scores when a few stand far out. The [manual](../../book/manual/fdr.md) lists the constants.
#
# ## The cases and the rivals
#
# A score is an effect plus standard normal noise, and the whole may then be shifted or widened. The constants
# of the method were chosen on simulations like the first seven cases. The last three played no part in that.

# %%
cases = {
    "5% at ±3": fdr.Scenario(0.05, (-3, 3)),
    "widened by 1.3": fdr.Scenario(0.05, (-3, 3), width=1.3),
    "shifted by 0.5": fdr.Scenario(0.05, (-3, 3), centre=0.5),
    "one-sided": fdr.Scenario(0.05, (3,)),
    "sparse": fdr.Scenario(0.005, (-4, 4)),
    "dense": fdr.Scenario(0.2, (-3, 3)),
    "spread out": fdr.Scenario(0.1, (0,), spread=3),
    "lopsided": fdr.Scenario(0.08, (-4, 2.8, 2.8, 2.8), spread=0.5),
    "two sizes": fdr.Scenario(0.06, (-6, -2.5, 2.5, 6)),
    "narrow, drifting": fdr.Scenario(0.12, (2,), spread=2, centre=-0.3, width=0.8),
}

# %% [markdown]
# The oracle applies Bayes' rule with the true densities, and so sets the standard that an estimate can
# approach. The rivals are the procedure of [Benjamini and Hochberg (1995)](../../book/references/mutations.bib#benjamini1995) at 5%, and statsmodels' `local_fdr`,
# both as it comes (with the null $N(0, 1)$) and with the null that its `NullDistribution` fits.


# %%
def statsmodels_fitted(z, case):
    null = NullDistribution(z, estimate_null_proportion=True)
    return local_fdr(z, null.null_proportion, null.pdf) < 0.2


methods = {
    "oracle": lambda z, case: case.lfdr(z) < 0.2,
    "calibayes": lambda z, case: fdr.fit(z).lfdr < 0.2,
    "Benjamini–Hochberg": lambda z, case: (
        fdr.benjamini_hochberg(2 * special.ndtr(-abs(z))) <= 0.05
    ),
    "statsmodels": lambda z, case: local_fdr(z) < 0.2,
    "statsmodels, fitted null": statsmodels_fitted,
}


# %% tags=["hide-input"]
def trial(cell, count, generator):
    case, tests, method = cell
    outcomes = []
    for _ in range(count):
        z, _ = case.draw(tests, generator)
        with warnings.catch_warnings(action="ignore"):
            called = methods[method](z, case)
        truth = case.lfdr(z)
        found, best = (1 - truth[called]).sum(), (1 - truth[truth < 0.2]).sum()
        # Power is measured against the oracle on the same scores, which cancels most of the noise.
        gap = (found - best) / max(case.share * tests, 1)
        outcomes.append([called.any(), truth[called].sum() / max(called.sum(), 1), gap])
    return dict(zip(["any_call", "fdr", "gap"], np.transpose(outcomes), strict=True))


def oracle_power(case):
    if case.share == 0:
        return np.nan
    z = case.centre + case.width * np.linspace(-25, 25, 50_001)
    signal = sum(
        stats.norm.pdf((z - case.centre) / case.width, e, np.hypot(1, case.spread))
        for e in case.effects
    )
    return signal[case.lfdr(z) < 0.2].sum() / signal.sum()


def study(named_cases, tests, method, count):
    cells = [(case, tests, method) for case in named_cases.values()]
    results = simulate.summarize(trial, cells, count, rng=seed, chunk=250)
    rows = []
    for (name, case), tally in zip(named_cases.items(), results, strict=True):
        best = oracle_power(case)
        rows.append(
            {"case": name, "scores": tests, "method": method, "replications": count}
            | {"any_call": tally["any_call"].mean, "any_call_se": tally["any_call"].se}
            | {"fdr": tally["fdr"].mean, "fdr_se": tally["fdr"].se}
            | {
                "power": best + tally["gap"].mean,
                "power_se": tally["gap"].se,
                "oracle_power": best,
            }
        )
    return pd.DataFrame(rows)


def compare(named_cases, count):
    # statsmodels is by far the slowest, and its faults are large enough to see in a tenth of the runs.
    counts = {
        method: -(-count // 10) if "statsmodels" in method else count
        for method in methods
    }
    return pd.concat(
        [study(named_cases, size, *pair) for pair in counts.items()], ignore_index=True
    )


def within_limit(rows):
    return bool((rows.fdr <= 0.08 + simulate.tolerance(len(rows)) * rows.fdr_se).all())


# %% [markdown]
# ## When there is nothing to find
#
# With no signal every call is false, so the false discovery rate is the chance of making any call.

# %%
noise = compare({"no signal": fdr.Scenario(0)}, noise_replications).set_index("method")
columns = ["replications", "any_call", "any_call_se"]
chapter.table(
    noise[columns],
    "The share of pure-noise data sets with any call.",
    name="mutations-fdr-noise",
    digits=2,
)

# %% tags=["hide-input"]
alarms = round(noise.any_call["calibayes"] * noise_replications)
chapter.quote(
    noise_ours=f"{noise.any_call['calibayes']:.1%}",
    noise_peer=f"{noise.any_call['statsmodels']:.0%}",
)
chapter.confirm(
    "mutations-fdr-no-signal",
    stats.binom.sf(alarms - 1, noise_replications, 0.02) > simulate.FALSE_ALARM,
    f"{alarms} of {noise_replications:,} data sets of pure noise had a call.",
    decidable=noise_replications >= 500 and size == 3000,
)

# %% [markdown]
# ## When there is
#
# Power is the share of the effects that are called. A claim here fails if the simulation contradicts it by more
# than its Monte Carlo error allows. To cut that error, a call counts
# as false by its true probability of being null, not by its simulated label. The expectation is the same.

# %%
table = compare(cases, replications)
ours = table[table.method == "calibayes"].set_index("case")
shown = table.drop(columns=["any_call", "any_call_se", "oracle_power"])
chapter.table(
    shown,
    "False discovery rate and power of each method.",
    name="mutations-fdr-cases",
    digits=3,
)

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2, sharey=True, height=5.2)
marks = zip(
    methods,
    "|os^v",
    [style.INK, style.BLUE, style.ORANGE, style.RED, style.PURPLE],
    strict=True,
)
for place, (method, marker, colour) in enumerate(marks):
    rows = table[table.method == method]
    heights = np.arange(len(cases)) + (0.16 * (place - 2.5) if place else 0)
    look = {
        "marker": marker,
        "color": colour,
        "linestyle": "",
        "markersize": 5 if place else 20,
    }
    left.plot(rows.fdr, heights, label=method, **look)
    right.plot(rows.power, heights, **look)
left.axvspan(0, 0.08, color=style.GREEN, alpha=0.12, linewidth=0)
left.set(
    xlabel="false discovery rate",
    yticks=range(len(cases)),
    yticklabels=list(cases),
    ylabel="case",
)
left.set_xlim(left=0)
left.invert_yaxis()
right.set(xlabel="power", xlim=(0, 1))
fig.legend(
    loc="outside upper center",
    ncols=3,
    columnspacing=1,
    handletextpad=0.2,
    labelspacing=1,
)
chapter.figure(
    fig,
    caption="Our calls (blue) stay beside the oracle's in every case. The green band ends at a false discovery "
    "rate of 8%. Power gained outside it is paid for in false calls.",
    alt="Two dot plots, of false discovery rate and of power, for five methods in ten cases. The methods that "
    "assume a standard null leave the 8% band when it is widened or shifted.",
)

# %% tags=["hide-input"]
decidable = replications >= 100 and size == 3000
share = ours.power / ours.oracle_power
hopeful = ours.power + simulate.tolerance(len(ours) + 2) * ours.power_se
widened = (
    table[table.case == "widened by 1.3"].set_index("method").loc["Benjamini–Hochberg"]
)
chapter.quote(
    case_count=len(cases),
    worst_fdr=f"{ours.fdr.max():.1%}",
    worst_power=f"{share.min():.0%}",
)
chapter.confirm(
    "mutations-fdr-controlled",
    within_limit(ours),
    f"Over {len(cases)} cases the rate runs from {ours.fdr.min():.1%} to {ours.fdr.max():.1%}, "
    f"with standard errors of at most {ours.fdr_se.max():.1%}.",
    decidable=decidable,
)
chapter.confirm(
    "mutations-fdr-power",
    (hopeful >= 0.85 * ours.oracle_power).all()
    and (hopeful[["5% at ±3", "widened by 1.3"]] >= 0.4).all(),
    f"Power is {share.min():.0%} to {share.max():.0%} of the oracle's. With 5% of scores at ±3 it is "
    f"{ours.power['5% at ±3']:.3f}, and {ours.power['widened by 1.3']:.3f} when all are widened.",
    decidable=decidable,
)
chapter.confirm(
    "mutations-fdr-widened-null",
    widened.fdr - simulate.tolerance() * widened.fdr_se > 0.2,
    f"Its rate is {widened.fdr:.1%}, where ours is {ours.fdr['widened by 1.3']:.1%}.",
    decidable=decidable,
)

# %% [markdown]
# Where $N(0, 1)$ is the true null, Benjamini–Hochberg keeps its promise and is hard to beat. It fails when the
# null is wider or shifted, and loses power when the null is narrower. statsmodels' fitted null repairs much of that,
# but it rests on the middle of the histogram alone, and it is no quieter when nothing is there.
#
# ## From hundreds of scores to millions
#
# With few scores the null is uncertain, and the method gives up power to stay safe. Larger data sets vary
# less, so they get fewer replications.

# %%
chosen = {name: cases[name] for name in ["5% at ±3", "sparse", "dense", "spread out"]}
counts = [min(replications, max(3, replications * 3000 // tests)) for tests in sizes]
growth = pd.concat(
    [
        study(chosen, tests, "calibayes", count)
        for tests, count in zip(sizes, counts, strict=True)
    ]
)
shown = growth.drop(columns=["method", "any_call", "any_call_se"])
chapter.table(
    shown,
    "False discovery rate and power by the number of scores.",
    name="mutations-fdr-sizes",
    digits=3,
)

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2)
for (name, rows), marker in zip(
    growth.groupby("case", sort=False), "os^v", strict=True
):
    left.errorbar(rows.scores, rows.fdr, 2 * rows.fdr_se, marker=marker, label=name)
    right.plot(rows.scores, rows.power / rows.oracle_power, marker=marker)
left.axhline(0.08, color=style.INK, linestyle=":")
right.axhline(0.85, color=style.INK, linestyle=":")
left.set(
    xscale="log",
    xlabel="number of scores",
    ylabel="false discovery rate",
    ylim=(0, 0.1),
)
right.set(
    xscale="log",
    xlabel="number of scores",
    ylabel="power ÷ oracle's power",
    ylim=(0, 1.1),
)
fig.legend(loc="outside upper center", ncols=4, columnspacing=1)
chapter.figure(
    fig,
    caption="Small samples cost power, not false discoveries. Bars are two standard errors; "
    "the dotted lines mark 8% and 85%.",
    alt="False discovery rate and relative power against the number of scores, for four cases. The rate stays "
    "under 8%, and the power climbs to the oracle's.",
)
chapter.confirm(
    "mutations-fdr-any-size",
    within_limit(growth),
    f"From {min(sizes):,} to {max(sizes):,} scores the highest rate is {growth.fdr.max():.1%}.",
    decidable=replications >= 100 and min(sizes) == 200 and max(sizes) >= 1_000_000,
)

# %% [markdown]
# ## Does 0.2 mean 0.2?
#
# A local fdr is a probability, so it can be checked like a weather forecast. We pool the cases, sort the tests
# into bands by their stated rate, and count the nulls in each band by their simulated labels.


# %% tags=["hide-input"]
def calibration_trial(cell, count, generator):
    sums = np.zeros((count, 3, 10))
    for replication in sums:
        for case in cases.values():
            z, real = case.draw(size, generator)
            with warnings.catch_warnings(
                action="ignore", category=fdr.DoubtfulNullWarning
            ):
                stated = fdr.fit(z).lfdr
            band = np.minimum(stated * 10, 9).astype(int)
            replication += [
                np.bincount(band, weights, 10) for weights in (None, stated, ~real)
            ]
    return {"sums": sums, "excess": sums[:, 2] - sums[:, 1]}


(tally,) = simulate.summarize(
    calibration_trial, [None], -(-replications // 4), rng=seed
)
tests, stated, nulls = tally["sums"].mean
tests = np.where(tests > 0, tests, np.nan)
bands = pd.DataFrame(
    {
        "stated": stated / tests,
        "null_share": nulls / tests,
        "se": tally["excess"].se / tests,
    }
)
chapter.table(
    bands,
    "The stated rate and the share of nulls, by band.",
    name="mutations-fdr-calibration",
    digits=3,
)

fig, ax = style.subplots()
ax.plot([0, 1], [0, 1], color=style.GREY, linestyle=":")
ax.errorbar(bands.stated, bands.null_share, 2 * bands.se, marker="o")
ax.set(xlabel="stated local fdr", ylabel="share that are null")
chapter.figure(
    fig,
    caption="Stated rates against what happened. A point's height above the diagonal is over-confidence.",
    alt="The share of nulls in ten bands of the stated local fdr. The points lie close to the diagonal.",
)
excess = (bands.null_share - bands.stated)[:5]
chapter.confirm(
    "mutations-fdr-calibrated",
    (excess <= 0.03 + simulate.tolerance(5) * bands.se[:5]).all(),
    f"In the five bands, the share of nulls minus the stated rate runs from {excess.min():+.3f} "
    f"to {excess.max():+.3f}, with standard errors of up to {bands.se[:5].max():.3f}.",
    decidable=decidable,
)

# %% [markdown]
# ## Choosing a threshold
#
# The threshold is the chance of error on the *weakest* call, so the list as a whole does much better: its
# q-value is the mean local fdr of its members. Move the threshold to see what each step gains and costs.

# %% tags=["hide-input"]
examples = {}
for name in ["5% at ±3", "dense", "spread out"]:
    z, real = cases[name].draw(size, np.random.default_rng(seed))
    examples[name] = z, real, fdr.fit(z).lfdr


def draw(threshold, name):
    z, real, lfdr = examples[name]
    called = lfdr < threshold
    groups = {
        "not called": ~called,
        "true call": called & real,
        "false call": called & ~real,
    }
    fig, ax = style.subplots()
    edges, floor = np.linspace(-8, 8, 65), 0
    for label, colour in [
        ("false call", style.RED),
        ("true call", style.BLUE),
        ("not called", "#D0D3D8"),
    ]:
        heights = floor + np.histogram(z[groups[label]].clip(-8, 8), edges)[0]
        ax.stairs(
            heights,
            edges,
            baseline=floor,
            fill=True,
            color=colour,
            label=f"{label}: {groups[label].sum():,}",
        )
        floor = heights
    ax.set(xlabel="score", ylabel="tests", ylim=(0, size / 50))
    ax.set_title(
        f"{called.sum():,} calls, of which {lfdr[called].sum():.1f} are expected to be false"
    )
    ax.legend(loc="upper left", handlelength=1, borderaxespad=0)
    return fig


chapter.explorer(
    draw,
    {"threshold": thresholds, "case": list(examples)},
    caption="Discoveries by threshold in one simulated data set. The middle of the histogram runs off the top.",
    alt="A histogram of scores in which the true and the false calls are coloured.",
)

# %% [markdown]
# ## Verdict and limits
#
# One default does nearly as well as knowing the truth, provided that the null is normal and holds most of the
# scores. Two limits are not the estimator's to lift. A null with heavy or skewed tails cannot be told from a
# normal null with signal, so its tails will be called. And a threshold of 0.2 does not in itself promise 8%:
# when every effect is weak, most calls lie near the threshold, and even the oracle's rate climbs towards 20%.
#
# The [next chapter](fdr_in_practice.py) puts the method to work on real scores.
