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
#       splits: 2000
#     quick:
#       noise_replications: 100
#       replications: 10
#       sizes:
#       - 200
#       - 30000
#       splits: 30
# ---

# %% [markdown]
# # A local fdr that stays quiet on noise
#
# **Question.** The slides call a gene when its local false discovery rate is below 0.2. That rate has to be
# estimated from the scores it judges, and real genes are correlated. Can one estimator, with no tuning, stay silent
# when there is nothing to find, and still find nearly everything that can be found?

# %% tags=["remove-input"]
import warnings
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.stats.multitest import NullDistribution, local_fdr

from calibayes import data, fdr, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Probability, Seed, Size
from calibayes.plots import fdr as fdr_plots
from calibayes.plots import style

chapter = Chapter("mutations/safe_fdr")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Tests = Annotated[Size, Field(ge=200)]
ListOfTests = Annotated[list[Tests], Field(min_length=1)]
Thresholds = Annotated[list[Probability], Field(min_length=1, max_length=8)]

# %% tags=["parameters"]
replications: Count = 40  # data sets for each case with signal
noise_replications: Count = 300  # data sets of independent noise
splits: Count = 150  # random splits of the patients
seed: Seed = 2012  # of every simulation
size: Tests = 3000  # scores in a simulated data set
sizes: ListOfTests = [200, 1000, 30000, 1000000]  # further numbers of scores to try
thresholds: Thresholds = [0.01, 0.05, 0.2, 0.5]  # of the local fdr, to explore

# %% [markdown]
# ## What correlation does to a histogram
#
# Take the 27 patients with ALL from the [leukaemia data](microarrays.py), and split them into two halves at random.
# No gene truly differs between the halves, and each gene's z-score is close to $N(0, 1)$ over many splits. But genes
# move together. In any *one* split, whole families of them are pushed the same way.

# %%
levels = data.load("golub").filter(like="ALL_").to_numpy()
genes, patients = levels.shape


@cache
def t_of_split(number):
    order = np.random.default_rng([seed, number]).permutation(patients)
    return fdr.pooled_t(*np.array_split(levels[:, order], 2, axis=1))


@cache
def split(share, number):
    """The z-scores of one split, with a share of its t statistics moved by 4."""
    generator = np.random.default_rng([seed, number, 1])
    real = generator.random(genes) < share
    t = t_of_split(number) + real * generator.choice([-4, 4], genes)
    return fdr.z_from_t(t, patients - 2), real


noise = np.array([split(0, number)[0] for number in range(max(splits, 2))])
widths, skews = noise.std(axis=1), stats.skew(noise, axis=1)

# %% tags=["hide-input"]
fig, axes = style.subplots(1, 2, sharey=True)
extremes = {
    "The widest split": widths.argmax(),
    "The most lopsided": abs(skews).argmax(),
}
for ax, (title, row) in zip(axes, extremes.items(), strict=True):
    with warnings.catch_warnings(action="ignore"):
        fdr_plots.draw_fit(ax, fdr.fit(noise[row]))
    x = np.linspace(-5, 5, 201)
    ax.plot(x, stats.norm.pdf(x), ":", color=style.INK, label="N(0, 1)")
    ax.set(title=title, xlabel="z-score", xlim=(-5, 5), ylim=(0, 0.52))
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
chapter.figure(
    fig,
    caption="Pure noise, from real patients. These two splits were chosen as the extremes; the curves are our fit.",
    alt="Two histograms of z-scores, each with the fitted null and the standard normal density.",
)

# %%
by_chance = np.sqrt([0.5 / genes, 6 / genes])
width_ratio, skew_ratio = np.array([widths.std(ddof=1), skews.std(ddof=1)]) / by_chance
chapter.confirm(
    "mutations-fdr-correlation",
    width_ratio > 3 and skew_ratio > 1.25,
    f"From split to split the width varies {width_ratio:.1f} times as much as it would for independent genes, and the "
    f"skewness {skew_ratio:.1f} times as much. The widths run from {widths.min():.2f} to {widths.max():.2f}.",
    decidable=splits >= 150,
)

# %% [markdown]
# An empirical null ([Efron, 2004](../../book/references/mutations.bib#efron2004)) repairs the centre and the width. But
# a normal curve is symmetric, so it leaves the longer tail sticking out, and that tail then looks like signal. A
# **split normal** gives each side its own width. To see what that buys, we take the most lopsided quarter of the splits
# and count the scores beyond the two points that should each leave 1%. Both curves are set by the 10%, 50% and 90% quantiles.

# %%
lopsided = abs(skews) >= np.quantile(abs(skews), 0.75)
# Turn each split so that its longer tail is on the right.
turned = noise[lopsided] * np.sign(skews[lopsided, None])
low, middle, high = np.quantile(turned, [0.1, 0.5, 0.9], axis=1, keepdims=True)
reach = stats.norm.isf(0.01) / stats.norm.isf(0.1)


def tails(left, right):
    above, below = turned > middle + reach * right, turned < middle - reach * left
    return above.mean(), below.mean()


long, short = tails((high - low) / 2, (high - low) / 2)
split_long, split_short = tails(middle - low, high - middle)
chapter.confirm(
    "mutations-fdr-split-normal",
    long > 1.4 * short and abs(split_long - split_short) < 0.6 * (long - short),
    f"A normal null leaves {long:.2%} of the scores in the longer tail and {short:.2%} in the shorter. "
    f"A split normal leaves {split_long:.2%} and {split_short:.2%}.",
    decidable=splits >= 150,
)

# %% [markdown]
# These genes were filtered and are only mildly lopsided. In a whole array the longer side can hold a shoulder of thousands
# of genes, which a symmetric null must call; the [manual](../../book/manual/fdr.md) has the figures.

# %% [markdown]
# ## The method
#
# A share $\pi_0$ of the tests are null, with scores from $f_0$. If $f$ is the density of all the scores, Bayes' rule
# gives the probability that a test with score $z$ is null:
#
# $$\mathrm{lfdr}(z) = \frac{\pi_0 f_0(z)}{f(z)}, \qquad f = \pi_0 f_0 + \sum_j w_j g_j, \qquad
# f_0 \propto \exp\left(-\tfrac{1}{k}\left|\tfrac{z - m}{\sigma_\pm}\right|^k\right).$$
#
# The null has its own width $\sigma_\pm$ on each side of its mode $m$. With $k = 2$ it is the split normal. A larger
# $k$ flattens the top and lightens the tails, as a hidden factor does. The signal is a sum of fixed normal shapes $g_j$,
# and one likelihood fits the null and the weights together.
#
# Narrow shapes side by side can imitate one wide null, so the likelihood alone cannot say where the null ends. A
# penalty on the signal's share settles that in favour of the null, as in
# [Stephens (2017)](../../book/references/mutations.bib#stephens2017). Correlation bends a histogram by an amount that
# does not shrink as genes are added, so the penalties grow with the number of tests.
#
# Three candidate models are fitted: with no signal, with outliers only, and with signal near the null. The local fdr
# averages their answers by their model weights. Last comes a test that correlation does not upset: nothing is called
# at 0.2 unless the procedure of [Benjamini and Hochberg (1995)](../../book/references/mutations.bib#benjamini1995) finds
# something against the fitted null. The [manual](../../book/manual/fdr.md) lists every constant.
#
# First we check that the fit recovers a known truth, on scores spaced evenly through their quantiles.

# %%
case = fdr.Scenario(0.1, (-4, 4), spread=0.5, centre=0.3, width=1.2)
parts = [(0.9, stats.norm(0.3, 1.2))]
parts += [(0.05, stats.norm(0.3 + 1.2 * e, 1.2 * np.hypot(1, 0.5))) for e in (-4, 4)]
z = np.concatenate(
    [law.ppf(np.arange(0.5, 1e5 * share) / (1e5 * share)) for share, law in parts]
)
null, *signal = (share * law.pdf(z) for share, law in parts)
exact, fit = null / (null + sum(signal)), fdr.fit(z)
found = [fit.null_proportion, fit.null_centre, fit.null_width, fit.null_skewness]
chapter.confirm(
    "mutations-fdr-recovery",
    np.allclose(found, [0.9, 0.3, 1.2, 0], atol=0.015)
    and np.allclose(fit.null_density(z), null, atol=0.003)
    and np.allclose(fit.density(z), null + sum(signal), atol=0.003)
    and np.allclose(fit.lfdr, exact, atol=0.05)
    and np.allclose(case.lfdr(z), exact),
    f"The null's share, centre and width are {found[0]:.3f}, {found[1]:.3f} and {found[2]:.3f}, against a true 0.9, 0.3 "
    f"and 1.2. The local fdr is everywhere within {abs(fit.lfdr - exact).max():.3f} of the exact one.",
)

# %% [markdown]
# ## The rivals
#
# They are Benjamini and Hochberg's procedure at 5%, and statsmodels' `local_fdr`, both as it comes (with the null
# $N(0, 1)$) and with the null that its `NullDistribution` fits. We also give our own method the p-values, which have
# lost their signs and take $N(0, 1)$ for granted. Fitting the null is slow in statsmodels, so that rival gets a tenth of the data sets.


# %%
def statsmodels_plain(z, *null):
    try:
        return local_fdr(z, *null) < 0.2
    except (
        ValueError
    ):  # its Poisson regression now and then diverges, and then nothing is called
        return np.zeros(z.size, dtype=bool)


def statsmodels_fitted(z):
    null = NullDistribution(z, estimate_null_proportion=True)
    return statsmodels_plain(z, null.null_proportion, null.pdf)


def pvalues(z):
    return 2 * special.ndtr(-abs(z))


methods = {
    "calibayes": lambda z: fdr.fit(z).lfdr < 0.2,
    "calibayes, from p-values": lambda z: fdr.fit_pvalues(pvalues(z)).lfdr < 0.2,
    "Benjamini–Hochberg": lambda z: stats.false_discovery_control(pvalues(z)) <= 0.05,
    "statsmodels": statsmodels_plain,
    "statsmodels, fitted null": statsmodels_fitted,
}


def simulated(case, number):
    return case.draw(size, np.random.default_rng([seed, number]))


def judge(method, data_sets):
    counts = []
    for z, real in data_sets:
        with warnings.catch_warnings(action="ignore"):
            called = methods[method](z)
        counts.append([np.sum(called & ~real), np.sum(called & real), real.sum()])
    false, true, effects = np.transpose(counts)
    outcomes = {
        "any": false > 0,
        "burst": false >= 20,
        "fdr": false / np.maximum(false + true, 1),
        "power": true / np.maximum(effects, 1),
    }
    return {name: simulate.Tally.of(values) for name, values in outcomes.items()}


def means(tally, names):
    return {
        name + suffix: getattr(tally[name], part)
        for name in names
        for suffix, part in [("", "mean"), ("_se", "se")]
    }


def compare(draws, count, names, chosen=tuple(methods)):
    """A row for each method and each way to draw a data set. Every method sees the same draws."""
    rows = []
    for method in chosen:
        runs = max(count // 10 if "fitted" in method else count, 2)
        for name, draw in draws.items():
            tally = judge(method, map(draw, range(runs)))
            row = {"case": name, "method": method, "data_sets": runs}
            rows.append(row | means(tally, names))
    return pd.DataFrame(rows)


def at_most(share, count, limit):
    """Whether a share of so many data sets is compatible with a true rate within the limit."""
    return stats.binom.sf(round(share * count) - 1, count, limit) > simulate.FALSE_ALARM


# %% [markdown]
# ## When there is nothing to find
#
# With no signal every call is false. A *burst* is 20 or more of them in one data set.

# %%
independent = {"independent": partial(simulated, fdr.Scenario(0))}
quiet = pd.concat(
    [
        compare(independent, noise_replications, ["any", "burst"]),
        compare({"real splits": partial(split, 0)}, splits, ["any", "burst"]),
    ]
).set_index(["case", "method"])
chapter.table(
    quiet,
    "The share of pure-noise data sets with any call, and with a burst of calls.",
    name="mutations-fdr-noise",
    digits=2,
    labels={"any": "any call", "case": "noise"},
)

# %%
plain, real = (
    quiet.loc["independent", "calibayes"],
    quiet.loc["real splits", "calibayes"],
)
unsigned = quiet.loc["real splits", "calibayes, from p-values"]
chapter.confirm(
    "mutations-fdr-no-signal",
    at_most(plain["any"], plain.data_sets, 0.02),
    f"{plain['any']:.1%} of {plain.data_sets:,.0f} data sets of independent noise had a call.",
    decidable=noise_replications >= 300 and size == 3000,
)
chapter.confirm(
    "mutations-fdr-real-noise",
    at_most(real["any"], real.data_sets, 0.08)
    and at_most(max(real.burst, unsigned.burst), real.data_sets, 0.01),
    f"Of {real.data_sets:,.0f} splits, {real['any']:.1%} had a call and {real.burst:.1%} a burst. From p-values, "
    f"{unsigned.burst:.1%} had a burst.",
    decidable=splits >= 100,
)

# %% [markdown]
# ## Effects among real genes
#
# Now 3% of the $t$ statistics in each split are moved by 4, up or down. Power is the share of them that are called.

# %%
planted = compare({"real splits": partial(split, 0.03)}, splits, ["fdr", "power"])
planted = planted.drop(columns="case").set_index("method")
chapter.table(
    planted,
    "Effects planted in random splits of the patients.",
    name="mutations-fdr-planted",
    digits=3,
    labels={"fdr": "false discovery rate"},
)
among, margin = planted.loc["calibayes"], simulate.tolerance(2)
chapter.confirm(
    "mutations-fdr-real-power",
    among.fdr - margin * among.fdr_se <= 0.05
    and among.power + margin * among.power_se >= 0.6,
    f"The false discovery rate is {among.fdr:.1%}, and the power {among.power:.0%}.",
    decidable=splits >= 100,
)

# %% [markdown]
# ## Against an oracle
#
# With simulated scores we can ask how far the estimate falls short of an oracle, which applies Bayes' rule with the
# true densities. A score is an effect plus standard normal noise, and the whole may then be shifted or widened. These
# cases and the splits above were in view when the method's constants were chosen. The manual gives its results on
# matrices that were not.

# %%
cases = {
    "5% at ±3": fdr.Scenario(0.05, (-3, 3)),
    "widened by 1.3": fdr.Scenario(0.05, (-3, 3), width=1.3),
    "shifted by 0.5": fdr.Scenario(0.05, (-3, 3), centre=0.5),
    "5% at +3": fdr.Scenario(0.05, (3,)),
    "15% at +3": fdr.Scenario(0.15, (3,)),
    "sparse": fdr.Scenario(0.005, (-4, 4)),
    "dense": fdr.Scenario(0.2, (-3, 3)),
    "spread out": fdr.Scenario(0.1, (0,), spread=3),
    "two sizes": fdr.Scenario(0.06, (-6, -2.5, 2.5, 6)),
    "narrow, drifting": fdr.Scenario(0.12, (2,), spread=2, centre=-0.3, width=0.8),
}

# %% [markdown]
# To cut the Monte Carlo error, a call counts as false by its true probability of being null, and not by its simulated
# label. The expectation is the same. The labels are kept for two further checks below.


# %%
def against_oracle(cell, count, generator):
    case, tests = cell
    outcomes = []
    for _ in range(count):
        z, real = case.draw(tests, generator)
        with warnings.catch_warnings(action="ignore"):
            fit = fdr.fit(z)
        truth, called, row = case.lfdr(z), fit.lfdr < 0.2, fit.summary(0.2).iloc[0]
        band = np.minimum(fit.lfdr * 10, 9).astype(int)
        power, best = (
            (1 - truth[each]).sum() / case.share / tests
            for each in (called, truth < 0.2)
        )
        false_share = np.sum(called & ~real) / max(called.sum(), 1)
        outcomes.append(
            {
                "fdr": truth[called].sum() / max(called.sum(), 1),
                "power": power,
                "oracle": best,
                "surplus": power - 0.85 * best,
                "covered": row.lower <= false_share <= row.upper,
                "bands": [
                    np.bincount(band, each, 10)
                    for each in (None, fit.lfdr, ~real - fit.lfdr)
                ],
            }
        )
    return {name: np.array([each[name] for each in outcomes]) for name in outcomes[0]}


def study(names, tests, count):
    cells = [(cases[name], tests) for name in names]
    tallies = simulate.summarize(against_oracle, cells, max(count, 2), seed)
    rows = [means(tally, ["fdr", "power", "oracle", "surplus"]) for tally in tallies]
    return pd.DataFrame(rows, index=pd.Index(names, name="case")), tallies


def within_limit(rows):
    return (rows.fdr <= 0.08 + simulate.tolerance(len(rows)) * rows.fdr_se).all()


ours, tallies = study(list(cases), size, replications)
draws = {name: partial(simulated, case) for name, case in cases.items()}
rivals = compare(draws, replications, ["fdr", "power"], list(methods)[2:])

# %% tags=["hide-input"]
table = pd.concat([ours.reset_index().assign(method="calibayes"), rivals])
table = table[["case", "method", "fdr", "fdr_se", "power", "power_se"]]
chapter.table(
    table.reset_index(drop=True),
    "False discovery rate and power of each method.",
    name="mutations-fdr-cases",
    digits=3,
    labels={"fdr": "false discovery rate"},
)
fig, (left, right) = style.subplots(1, 2, sharey=True, height=5.2)
heights = np.arange(len(cases))
right.plot(ours.oracle, heights, "|", color=style.INK, markersize=20, label="oracle")
for place, (method, rows) in enumerate(table.groupby("method", sort=False)):
    look = {"marker": "os^v"[place], "linestyle": "", "color": style.PALETTE[place]}
    left.plot(rows.fdr, heights + 0.16 * (place - 1.5), label=method, **look)
    right.plot(rows.power, heights + 0.16 * (place - 1.5), **look)
left.axvspan(0, 0.08, color=style.GREY, alpha=0.15, linewidth=0)
left.set(
    xlabel="false discovery rate",
    yticks=heights,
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
    caption="The grey band ends at a false discovery rate of 8%. Power gained outside it is paid for in false calls.",
    alt="Two dot plots, of false discovery rate and of power, for four methods in ten cases.",
)

# %%
decidable = replications >= 40 and size == 3000
share, margin = ours.power / ours.oracle, simulate.tolerance(len(ours))
widened = rivals.set_index(["case", "method"]).loc[
    "widened by 1.3", "Benjamini–Hochberg"
]
chapter.confirm(
    "mutations-fdr-controlled",
    within_limit(ours),
    f"Over {len(cases)} cases the rate runs from {ours.fdr.min():.1%} to {ours.fdr.max():.1%}, "
    f"with standard errors of at most {ours.fdr_se.max():.1%}.",
    decidable=decidable,
)
chapter.confirm(
    "mutations-fdr-power",
    (ours.surplus + margin * ours.surplus_se >= 0).all()
    and (ours.power + margin * ours.power_se)["5% at ±3"] >= 0.4,
    f"Power is {share.min():.0%} to {share.max():.0%} of the oracle's. With 5% of scores at ±3 it is "
    f"{ours.power['5% at ±3']:.3f}.",
    decidable=decidable,
)
chapter.confirm(
    "mutations-fdr-widened-null",
    widened.fdr - simulate.tolerance() * widened.fdr_se > 0.2,
    f"Its rate is {widened.fdr:.1%}, where ours is {ours.fdr['widened by 1.3']:.1%}.",
    decidable=decidable,
)

# %% [markdown]
# ## Does 0.2 mean 0.2?
#
# A local fdr is a probability, so it can be checked like a weather forecast. We pool the cases, sort the tests
# into bands by their stated rate, and count the nulls in each band by their simulated labels. The 95% interval that
# `summary()` gives for the false share of a list is checked in the same way.

# %%
tests, stated, excess = sum(tally["bands"].mean for tally in tallies)
error = np.sqrt(sum(tally["bands"].se[2] ** 2 for tally in tallies))
tests = np.maximum(tests, 1e-9)
bands = pd.DataFrame(
    {"stated": stated / tests, "excess": excess / tests, "excess_se": error / tests}
)
covered = sum((tally["covered"] for tally in tallies[1:]), tallies[0]["covered"])
low = bands[:5]
chapter.confirm(
    "mutations-fdr-calibrated",
    (low.excess <= 0.03 + simulate.tolerance(5) * low.excess_se).all(),
    f"In the five bands, the share of nulls minus the stated rate runs from {low.excess.min():+.3f} "
    f"to {low.excess.max():+.3f}, with standard errors of up to {low.excess_se.max():.3f}.",
    decidable=decidable,
)
chapter.confirm(
    "mutations-fdr-interval",
    at_most(1 - covered.mean, covered.count, 0.05),
    f"It held the true share in {covered.mean:.1%} of {covered.count:,} data sets. It leaves room for correlation, "
    "which these scores lack.",
    decidable=decidable,
)

# %% tags=["hide-input"]
chapter.table(
    bands.set_axis(
        pd.Index([f"{k / 10:g} to {(k + 1) / 10:g}" for k in range(10)], name="band")
    ),
    "The stated local fdr, and the share of nulls less that rate. A positive excess is over-confidence.",
    name="mutations-fdr-calibration",
    digits=2,
    labels={"stated": "mean stated rate", "excess": "excess of nulls"},
    noisy=["stated"],
)

# %% [markdown]
# ## Fewer scores, and more
#
# With few scores the null is uncertain, and the method gives up power to stay safe. Larger data sets vary
# less, so they get fewer replications.

# %%
chosen = ["5% at ±3", "sparse", "dense", "spread out"]
growth = pd.concat(
    study(chosen, tests, min(replications, replications * 3000 // tests))[0].assign(
        scores=tests
    )
    for tests in sizes
).reset_index()
chapter.confirm(
    "mutations-fdr-any-size",
    within_limit(growth),
    f"From {min(sizes):,} to {max(sizes):,} scores the highest rate is {growth.fdr.max():.1%}.",
    decidable=replications >= 40 and min(sizes) == 200 and max(sizes) >= 1_000_000,
)

# %% tags=["hide-input"]
chapter.table(
    growth.set_index(["scores", "case"]).drop(columns=["surplus", "surplus_se"]),
    "False discovery rate and power by the number of scores.",
    name="mutations-fdr-sizes",
    digits=3,
    labels={"fdr": "false discovery rate", "oracle": "oracle's power"},
)

# %% [markdown]
# ## Choosing a threshold
#
# The threshold is the chance of error on the *weakest* call, so the list as a whole does much better: its
# q-value is the mean local fdr of its members. Move the threshold to see what each step gains and costs.

# %% tags=["hide-input"]
examples = {}
for name in ["5% at ±3", "dense"]:
    z, labels = cases[name].draw(size, np.random.default_rng(seed))
    with warnings.catch_warnings(action="ignore"):
        examples[name] = z, labels, fdr.fit(z).lfdr


def draw(threshold, name):
    z, labels, lfdr = examples[name]
    called = lfdr < threshold
    fig, ax = style.subplots()
    edges, floor = np.linspace(-8, 8, 65), 0
    for label, members, colour in [
        ("false call", called & ~labels, style.RED),
        ("true call", called & labels, style.BLUE),
        ("not called", ~called, "#D0D3D8"),
    ]:
        heights = floor + np.histogram(z[members].clip(-8, 8), edges)[0]
        label = f"{label}: {members.sum():,}"
        ax.stairs(heights, edges, baseline=floor, fill=True, color=colour, label=label)
        floor = heights
    ax.set(xlabel="score", ylabel="tests", ylim=(0, size / 50))
    ax.legend(loc="upper left", handlelength=1, borderaxespad=0)
    return fig


chapter.explorer(
    draw,
    {"threshold": thresholds, "case": list(examples)},
    caption="Discoveries by threshold in one simulated data set. The middle of the histogram runs off the top.",
    alt="A histogram of scores in which the true and the false calls are coloured.",
)
chapter.table(
    pd.DataFrame(
        {
            "case": name,
            "threshold": threshold,
            "calls": np.sum(lfdr < threshold),
            "expected_false": lfdr[lfdr < threshold].sum(),
            "false": np.sum((lfdr < threshold) & ~labels),
        }
        for name, (_, labels, lfdr) in examples.items()
        for threshold in thresholds
    ),
    "The numbers behind the figure.",
    name="mutations-fdr-thresholds",
    digits=3,
    noisy=["calls", "expected_false", "false"],
)

# %% [markdown]
# ## Limits
#
# Three limits are not the estimator's to lift. A null with heavy tails cannot be told from a normal null with signal,
# so its tails are called; the fit then says so first, as the [next chapter](fdr_in_practice.py) shows. A p-value has
# lost its sign, so a histogram of p-values cannot tell a wide null from many small effects. And a threshold of 0.2
# does not in itself promise 8%: when every effect is weak, most calls lie near the threshold, and even the oracle's
# rate climbs towards 20%.

# %% tags=["hide-input"]
peer = quiet.loc["real splits", "statsmodels"]
met = real["any"] <= 0.08 and among.fdr <= 0.05 and share.min() >= 0.85
if not met:
    verdict = "Not on every count in this run"
elif decidable and splits >= 100:
    verdict = "Yes, if the null has no heavy tails"
else:
    verdict = "The parameters of this run cannot decide it"
chapter.answer(
    f"{verdict}. In {real.data_sets:,.0f} "
    f"random splits of real patients, where nothing differs, `fdr.fit` makes a call in {real['any']:.1%} of them, against "
    f"{peer['any']:.0%} for statsmodels. With effects planted among those genes it finds "
    f"{among.power:.0%} of them, and {among.fdr:.1%} of its calls are false. In {len(cases)} simulated cases of "
    f"{size:,} scores, it finds at least {share.min():.0%} as many effects as an oracle that knows the truth."
)
