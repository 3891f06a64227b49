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
#       repeats: 100
#     quick:
#       repeats: 5
# ---

# %% [markdown]
# # In practice: from reads to variants
#
# **Question.** What does [the caller](caller.py) make of a real tumour, and how deeply must one sequence to
# find a rare variant?

# %% tags=["remove-input"]
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.robust.norms import TukeyBiweight
from statsmodels.stats.proportion import proportion_confint

from calibayes import data, mutations, simulate
from calibayes.analysis.call import Request, run
from calibayes.book import (
    Annotated,
    Chapter,
    Count,
    Field,
    Options,
    Probability,
    Seed,
    Size,
)
from calibayes.mutations import alleles, background, bias, components, estimates
from calibayes.mutations.counts import pile_up
from calibayes.mutations.mixture import Null, Sample, judge
from calibayes.mutations.weights import fit_members
from calibayes.plots import mutations as plots
from calibayes.plots import style

chapter = Chapter("mutations/in_practice")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Depths = Annotated[list[Annotated[Size, Field(ge=50)]], Field(min_length=1)]
Fractions = Annotated[list[Annotated[Probability, Field(le=0.5)]], Field(min_length=1)]

# %% tags=["parameters"]
request: Options = {}  # a file of your own, and options for it
repeats: Count = 6  # experiments at each depth and fraction, and splits of the normal
seed: Seed = 2012  # of every simulation
depths: Depths = [1000, 3000, 10_000, 30_000, 100_000]  # reads at a position
fractions: Fractions = [0.001, 0.005, 0.025]  # a variant's share of the molecules

# %% [markdown]
# ## A tumour and its matched normal
#
# The bundled VCF file, from the Bioconductor package PureCN, gives the reads of each allele in a tumour and in
# normal tissue from the same person. It lists candidate sites only, and most of them are inherited. That is far
# from the slides' setting, where nearly every position is null, and the depths are ordinary ones.
# We use the allele depths (`AD`) and nothing else. One command does what this section does, and writes a
# report; [the manual](../../book/manual/call.md) shows how to start from BAM files.
#
# ```bash
# calibayes call bundled:tumor_normal --tumor LIB-02240e4 \
#   --normal LIB-02252e4 --report tumour.html
# ```

# %%
pair = run(
    Request(["bundled:tumor_normal"], tumors=["LIB-02240e4"], normals=["LIB-02252e4"])
)
chapter.findings(pair.findings)

# %% [markdown]
# *Fraction* is the allele's share of the molecules beyond the errors, with a 95% interval. *fdr* is the local
# false discovery rate: the probability, under the fitted model, that the excess is error.

# %% tags=["hide-input"]
for plot in pair.findings.plots:
    chapter.figure(plot.draw(), plot.caption, plot.alt)

# %% [markdown]
# ## Can we believe it?
#
# Nobody knows the whole truth about this tumour, but three checks are open to us. First, the file carries the
# verdict of the program that wrote it, as a `SOMATIC` flag. That program saw the reads themselves, and the caller
# never sees the flag. Fisher's exact test, which sees each site alone, is a second opinion.

# %%
columns = {0: "chrom", 1: "pos", 4: "alt", 7: "info"}
records = pd.read_csv(
    data.path("tumor_normal"), sep="\t", comment="#", header=None
).rename(columns=columns)
listed = records[list(columns.values())].merge(pair.alleles, on=["chrom", "pos", "alt"])
x, n, y, m = (
    listed[name] for name in ("count", "depth", "control_count", "control_depth")
)
listed = listed.assign(
    flagged=listed["info"].str.contains("SOMATIC"),
    fisher_p=stats.hypergeom.sf(x - 1, n + m, x + y, n),
)

flagged, called = listed["flagged"].sum(), pair.alleles["called"].sum()
recovered = (listed["flagged"] & listed["called"]).sum()
chapter.confirm(
    "mutations-practice-somatic",
    recovered == called > 0
    and listed.query("flagged and fisher_p < 0.01")["called"].all(),
    f"{recovered} of the {flagged} flagged sites are called, and {called - recovered} of the other {len(records) - flagged:,}.",
)

# %% tags=["hide-input"]
shown = listed.assign(
    tumour=x.astype(str) + " / " + n.astype(str),
    normal=y.astype(str) + " / " + m.astype(str),
)
chapter.table(
    shown.query("flagged or called")[
        ["chrom", "pos", "flagged", "called", "tumour", "normal", "fdr", "fisher_p"]
    ],
    "The sites that either calls somatic, with variant reads out of all reads.",
    digits=2,
    labels={"fisher_p": "Fisher's one-sided p"},
)

# %% [markdown]
# Second, the test of imbalance is Woolf's test of a log odds ratio, with a variance of $0.1^2$ added for the
# difference between libraries. We repeat it with SciPy, from the file's own depths.

# %%
inherited = listed[listed["imbalance_q"].notna()]
x, n, y, m = (
    inherited[name] for name in ("count", "depth", "control_count", "control_depth")
)
cells = np.array([x, n - x, y, m - y]) + 0.5
z = [1, -1, -1, 1] @ np.log(cells) / np.sqrt((1 / cells).sum(axis=0) + 0.1**2)
by_scipy = stats.false_discovery_control(2 * stats.norm.sf(abs(z)))
imbalanced = (inherited["label"] == "imbalance").sum()
chapter.confirm(
    "mutations-practice-imbalance",
    np.allclose(inherited["imbalance_q"], by_scipy, rtol=0.01)
    and imbalanced == (by_scipy < 0.05).sum(),
    f"The q-values of {len(inherited):,} heterozygous sites agree, and {imbalanced:,} are below 0.05.",
)

# %% [markdown]
# Third, we can make a pair in which nothing has happened. Deal each of the normal's reads at random to one of two
# samples, and call one a tumour. Every somatic or imbalanced site is then false. With nothing to find, a false
# discovery rate of 5% allows any imbalance at all in one split of 20, and we hold the somatic calls to the same.
# The halves share one library, so this tests real genotypes and depths, not differences between runs.

# %%
bases = ["A", "C", "G", "T"]
normal = pair.counts[pair.counts["sample"] == "LIB-02252e4"].astype(
    dict.fromkeys(bases, int)
)


def split_normal(_, count, generator):
    false = []
    for _ in range(count):
        first, second = normal.assign(sample="first"), normal.assign(sample="second")
        first[bases] = generator.binomial(normal[bases], 0.5)
        second[bases] = normal[bases] - first[bases]
        labels = mutations.call_paired(pd.concat([first, second]), "first", "second")[
            "label"
        ]
        false.append([(labels == "somatic").sum(), (labels == "imbalance").sum()])
    return {"false": np.array(false)}


false = simulate.collect(split_normal, [None], 2 * repeats, seed, chunk=10)[0]["false"]
spoilt = np.count_nonzero(false, axis=0)
chapter.confirm(
    "mutations-practice-split-normal",
    stats.binom.sf(spoilt - 1, len(false), 0.05).min() > simulate.FALSE_ALARM
    and false.sum() <= len(false),
    f"In {len(false)} splits of {len(normal):,} sites, {false[:, 0].sum()} were labelled somatic and {false[:, 1].sum()} imbalanced.",
    decidable=repeats >= 5,
)

# %% [markdown]
# ## Every step again
#
# A slip in the caller's arithmetic could cost a few calls, and no simulation of this size would notice. So we repeat
# [its steps](caller.py) on one small experiment, with SciPy's laws and plain sums. First come the expected error rates:
# a beta prior for each substitution, and the disagreement between the controls.

# %%
flaws = mutations.Flaws(substitution=0.4, context=0.4, drift=0.6, noisy_sites=0.03)
small = mutations.simulate_counts(
    200, 10, 0.01, 8000, references=3, noise=0.3, flaws=flaws, rng=0
)
(block,) = pile_up(small.counts, ["test"], small.references).blocks("checking")
table = alleles.alleles_against(block, block.genome, 1, False)
ys, ms = np.broadcast_arrays(table.x[1:].astype(float), table.n[1:])
y, m, kind = ys.sum(axis=0), ms.sum(axis=0), table.substitution


def by_group(values, groups, how="sum"):
    grouped = pd.Series(values.ravel()).groupby(groups.ravel())
    return grouped.transform(how).to_numpy().reshape(values.shape)


usual = y <= 0.05 * m + 1
mean = (y[usual].sum() + 0.5) / (m[usual].sum() + 100)
for _ in range(3):
    seen, depth = usual * [np.minimum(y, 3 + 8 * mean * m), m] / (1 + mean * m)
    overall = (seen.sum() + 0.5) / (depth.sum() + 100)
    mean = (by_group(seen, kind) + 1) / (by_group(depth, kind) + 1 / overall)


def support(a):
    chance = stats.nbinom.pmf(y, a, a / (a + mean * m)) + 0.003 / (y + 1)
    return np.log(chance[usual]).sum() + stats.norm.logpdf(np.log(a), 0, 2)


a = max(2 ** np.arange(-2, 4.5, 0.5), key=support)
shrunk = stats.beta(y + a, m - y + a / mean).mean()
least = np.maximum(m * shrunk, y - np.sqrt(y) / 2)
odds = np.maximum(shrunk / (1 - shrunk), least / (m - least + 1))
levels = [
    (np.minimum(c, d / 100 + 1).sum() + 1) / (d.sum() + 1)
    for c, d in zip(ys, ms, strict=True)
]
exposure = (ms.T * levels).T
due = y * exposure / exposure.sum(axis=0)
surplus = np.maximum(np.sum((ys - due) ** 2 / (due + 0.5), axis=0) - 2, 0)
doubt = 1 / (y + a) + 1 / (m - y + 1) + surplus / (y + 1) / 2
controls = background.background_of(table, table.x[1:], table.n[1:])
gaps = {"rates": [controls.odds / odds, controls.uncertainty / doubt]}

# %% [markdown]
# Next are the test's own factors: cautious medians, then shrunken ratios by substitution, context, level and region.

# %%
x, n = np.broadcast_arrays(table.x[0].astype(float), table.n[0])


def anscombe(seen, due, variation):
    return np.diff(np.sqrt(np.add([due, seen], 3 / 8)), axis=0)[0] / np.sqrt(
        (1 + variation * due) / 4
    )


def cautious_median(ratios):
    rank = int(len(ratios) / 2 - np.sqrt(len(ratios)))
    return np.clip(1, *np.sort(ratios)[[rank, -1 - rank]]) if len(ratios) >= 6 else 1.0


def weighted():
    due = n * odds / (1 + odds)
    pooled = np.sum(due**2 * doubt, axis=0) / due.sum(axis=0) ** 2
    both = anscombe(x.sum(axis=0), due.sum(axis=0), pooled + 0.09)
    far = np.maximum(abs(anscombe(x, due, doubt + 0.09)), both)
    return TukeyBiweight(4).weights(far) / (1 + (doubt + 0.09) * due) * [x, due]


def factors(seen, due, say):
    excess = ((seen - due) ** 2 - due) / np.maximum(due, 1e-6)
    variance = max(
        np.sum(say / (1 + due) * excess) / np.sum(say / (1 + due) * due), 1e-12
    )
    return stats.gamma.mean(1 / variance + seen, scale=1 / (1 / variance + due))


def factors_of(groups):
    seen, due = (np.bincount(groups.ravel(), each.ravel()) for each in weighted())
    return factors(seen, due, due)


for groups in (0 * kind, kind, *table.contexts):
    odds *= by_group((x + 2) / (n * odds / (1 + odds) + 2), groups, cautious_median)
for groups in (kind, *table.contexts):
    odds *= factors_of(groups)[groups]
level = 2 * np.log10(1 + 1 / odds)
steps = factors_of(level.round().astype(int))
odds *= np.interp(level, range(len(steps)), steps)
own, apart = weighted().sum(axis=2), abs(np.subtract.outer(range(200), range(200)))
odds *= factors(*own @ ((apart > 0) & (apart <= 25)), own[1])[:, None]
gaps["factors"] = [bias.remove_bias(table, 0, controls).odds / odds]

# %% [markdown]
# Each component's likelihood is a sum over a grid of logit rates, which we take for three alleles.

# %%
reads = components.Evidence(
    *np.array(
        [
            [[9, 40, 60], [14, 9, 45]],
            [[9000, 5000, 800], [7000, 6000, 700]],
            [[0.002, 0.001, 0.04], [0.001, 0.002, 0.03]],
            [[0.05, 0.1, 0.02], [0.1, 0.03, 0.04]],
        ]
    )
)
t, f, widths = np.arange(-14, 2, 0.04), components.FRACTIONS, components.NOISE_WIDTHS
binomial = stats.binom.pmf(reads.x[..., None], reads.n[..., None], special.expit(t))
rate, unsure = reads.rate[..., None], reads.uncertainty[..., None]


def averaged(mean, variance):
    normal = stats.norm.pdf(t, mean[..., None], np.sqrt(variance)[..., None]) * 0.04
    return np.einsum("sat,sakt->sak", binomial, normal)


def at_rate(rate, variation):
    return averaged(special.logit(rate) - np.log1p(variation) / 2, np.log1p(variation))


def either(one, other):
    return (one[0] * other[1] + one[1] * other[0]) / 2


def blurred(spread, shift=0):
    kernel = stats.norm.pdf(special.logit(f)[:, None], special.logit(f) + shift, spread)
    return kernel / kernel.sum(axis=0)


centre = special.logit(rate) - np.log1p(unsure) / 2
noise = averaged(centre, np.log1p(unsure) + widths**2)
shared = sum(
    weight
    * averaged(
        centre + node * np.sqrt(0.8) * widths, np.log1p(unsure) + 0.2 * widths**2
    ).prod(axis=0)
    for node, weight in zip(
        np.linspace(-6, 6, 49),
        special.softmax(-(np.linspace(-6, 6, 49) ** 2) / 2),
        strict=True,
    )
)
deficit = at_rate(rate / [2, 6, 50], np.add(unsure, [0.05, 0.2, 1]))
total = 1 - (1 - f) * (1 - rate)
excess = at_rate(
    total, (1 - f / total) ** 2 * (unsure + 0.3**2) + (0.2 * f / total) ** 2
)
# Errors that were listed for their few reads are geometric, and fall on the strands at random.
split = stats.hypergeom.pmf(
    reads.x[0], reads.n.sum(axis=0), reads.n[0], reads.x.sum(axis=0)
)
by_sums = np.hstack(
    [
        noise.prod(axis=0),
        shared,
        (deficit.prod(axis=0) + either(deficit, noise[..., :1])) / 2,
        stats.geom.pmf(reads.x.sum(axis=0)[:, None] - [1, 2, 3, 4], 0.75)
        * split[:, None],
        either(excess, noise[..., :1]),
        either(excess, excess @ blurred(0.55, -np.log(7))),
        (excess @ blurred(0.55)).prod(axis=0),
        excess.prod(axis=0),
    ]
)
by_sums /= by_sums.max(axis=1, keepdims=True)
misfit = abs(np.log((components.likelihoods(reads, 0.3) + 1e-14) / (by_sums + 1e-14)))
misfit = (
    misfit[:, components.KINDS != "shared noise"].max(),
    abs(components.likelihoods(reads, 0.3) - by_sums).max(),
)

# %% [markdown]
# The null's weights come from one control, and then each allele's fdr from the other alleles of the test.

# %%
kinds = components.KINDS
flat = [np.reshape(each, (2, -1))[:, :300] for each in (x, n, odds, doubt)]
test = components.Evidence(*np.array(flat)[:, None])
control = replace(
    test, x=ys[:1].reshape(1, 2, -1)[..., :300], n=ms[:1].reshape(1, 2, -1)[..., :300]
)
ones, used = np.ones(300), ~np.isin(kinds, ["listed", "uneven"])
null = Null.fit(Sample(control, ones, ones))

prior = np.repeat([0.5, 0.25, 1e-4], [7, 7, used.sum() - 14])
fits = components.likelihoods(*control.libraries()) / np.where(kinds == "even", 1.1, 1)
first, twice = (
    (fit_members(fits[:, used], ones, prior) + prior)[:14],
    np.tile(widths, 2),
)
prior[:14] /= 1 + twice**4 / np.average(twice**2, weights=first) ** 2
weights = np.zeros(len(kinds))
weights[used] = (fit_members(fits[:, used], ones, prior) + prior) * (
    kinds[used] != "deficit"
)
for name in ("one strand", "skewed", "even"):
    weights[kinds == name] = 1.4 * blurred(0.25) @ weights[kinds == name]
weights /= weights.sum()
width = np.sqrt(np.average(twice**2, weights=weights[:14]))

fits = components.likelihoods(*test.libraries(), width)
extra = ~np.isin(kinds, ["noise", "shared noise", "listed"])
fits, names = np.c_[fits @ weights, fits[:, extra]], ["null", *kinds[extra]]
prior = np.array(
    [{"null": 10, "skewed": 1e-4, "uneven": 1e-4}.get(k, 0.01) for k in names]
)
handicaps = [{"even": 1.1, "uneven": 1.1, "skewed": 1.5}.get(k, 1) for k in names]
enough, shares, support = np.outer(test.n.sum(axis=(0, 1)), f) >= 3, [], []
for uneven, even in product([0, 1], repeat=2):
    kept = [{"skewed": uneven, "uneven": uneven, "even": even}.get(k, 1) for k in names]
    members = fit_members(fits / handicaps * kept, ones, prior)
    density = fits / handicaps @ (members + prior) / (members + prior).sum()
    support.append(np.log(density).sum() + np.log(1e-4**uneven * 0.01**even))
    own = fits * (members + prior) / (fits @ (members + prior))[:, None]
    joint = fits * (np.maximum(members - own, 0) + prior)
    shares.append((joint[:, -len(f) :] * enough).sum(axis=1) / joint.sum(axis=1))
local = 1 - special.softmax(support) @ shares
verdicts = judge(test, Sample(test, ones, ones), null, False)
gaps["mixture"] = [
    null.weights[0, weights > 0] / weights[weights > 0],
    (verdicts.fdr + 1e-6) / (local + 1e-6),
]

# %% [markdown]
# Last comes the fraction's interval, from statsmodels' Wilson limits and SciPy's lognormal law.

# %%
count, depth = reads.x.sum(axis=0), reads.n.sum(axis=0)
errors = reads.n * reads.rate
seen, e = count / depth, errors.sum(axis=0) / depth
spread = np.log1p(
    np.sum(errors**2 * reads.uncertainty, axis=0) / errors.sum(axis=0) ** 2
)
law = stats.norm(special.logit(e) - spread / 2, np.sqrt(spread + 0.1**2))
wilson = np.array(proportion_confint(count, depth, method="wilson")) - seen
others = (special.expit(law.interval(0.95))[::-1] - e) * np.minimum(
    (1 - seen) / (1 - e), 1
)
ends = seen + np.sign(wilson) * np.hypot(wilson, others)
fractions_again = np.clip((np.vstack([seen, ends]) - e) / (1 - e), 0, 1)
gaps["interval"] = [
    (estimates.fraction_with_interval(reads, 0.1) + 1e-9) / (fractions_again + 1e-9)
]

gap = max(abs(ratio - 1).max() for ratios in gaps.values() for ratio in ratios)
chapter.confirm(
    "mutations-practice-steps",
    gap < 1e-3 and max(misfit) < 0.01,
    "The rates, factors, weights, local fdrs and intervals agree to a thousandth, and the likelihoods to a hundredth.",
)

# %% [markdown]
# The simulator must be right too. At a huge depth its counts show the rates, whose laws we know.


# %%
def simulated_rates(variants=0, **design):
    design = {"noise": 0, "bias": 0, "error_rates": (1e-3, 1e-3), "rng": 0} | design
    made = mutations.simulate_counts(3000, variants, 0.4, 5e8, **design)
    (block,) = pile_up(made.counts, ["test"], ["control"]).blocks("checking")
    table = alleles.alleles_against(block, block.genome, 1, False)
    return table.x[0] / table.n[0]


wide = np.log10(simulated_rates(error_rates=(1e-4, 1e-2)))
noisy = special.logit(
    simulated_rates(noise=0.3, flaws=mutations.Flaws(correlation=0.5))
)
wave = special.logit(simulated_rates(flaws=mutations.Flaws(drift=0.5))) - special.logit(
    1e-3
)
struck = simulated_rates(flaws=mutations.Flaws(library_errors=0.5))
mutated, spoilt = simulated_rates(9), simulated_rates(artefacts=9)
found = [
    wide.mean(),
    wide.var(),
    noisy.mean(),
    noisy.std(),
    np.corrcoef(noisy.reshape(2, -1))[0, 1],
    struck.mean(),
    mutated.max(),
    mutated.min(),
    spoilt.max(),
]
exact = [
    -3,
    1 / 3,
    special.logit(1e-3),
    0.3,
    0.5,
    1e-3 + stats.loguniform.mean(1e-3, 1e-2) / 2,
    0.4,
    0.6e-3,
    0.8,
]
chapter.confirm(
    "mutations-practice-simulator",
    np.allclose(found, exact, rtol=0.04, atol=0)
    and np.allclose(wave, np.sin(np.arange(3000) * np.pi / 150) / 2, atol=0.02),
    "The error rates, their noise and drift, the variants and the artefacts have the stated sizes.",
)

# %% [markdown]
# ## Deep sequencing of a mixture
#
# The slides' own problem is harder: a variant in a few molecules per thousand, which is about as common as the
# errors. No such data with known truth can ship with this book ([the manual](../../book/manual/caller_accuracy.md)
# reports on some), so we simulate them. Error rates differ by position, strand and sample. We also plant
# artefacts that are twice as strong as the variants, but on one strand only.

# %%
experiment = mutations.simulate_counts(
    2000, variants=20, fraction=0.005, depth=20_000, artefacts=20, rng=seed
)
mixture = mutations.call(experiment.counts, test="test", reference=["control"])
score = mutations.score_calls(mixture, experiment.truth)

# %% tags=["hide-input"]
chapter.figure(
    plots.by_strand(mixture),
    caption=f"Planted variants found: {score.true} of {len(experiment.truth)}. False calls: {score.false}. "
    "The points far out on one strand are the artefacts.",
    alt="Scatter plot of each allele's share of the reverse reads against its share of the forward reads, "
    "with the calls marked.",
)

# %% [markdown]
# ## How deep is deep enough?
#
# At depth $n$ and error rate $\mu$, a variant of fraction $f$ adds $nf$ reads to about $n\mu$ errors. If the rate
# varies between samples by a share $\sigma$, the difference between test and control has a standard deviation
# near $\sqrt{2n\mu + 2(n\mu\sigma)^2}$, so the variant stands out by
#
# $$z \approx \frac{f}{\sqrt{2\mu/n + 2\mu^2\sigma^2}}$$
#
# standard deviations. Depth helps until $n$ passes $1/(\mu\sigma^2)$. After that only cleaner or more alike
# libraries do. The simulation below has error rates from 0.01% to 0.1% and $\sigma = 0.1$, with ten variants
# among 300 positions.


# %%
def detect(cell, count, generator):
    depth, fraction = cell
    scores = []
    for _ in range(count):
        experiment = mutations.simulate_counts(
            300, 10, fraction, depth, noise=0.1, rng=generator
        )
        scores.append(
            mutations.score_calls(
                mutations.call(experiment.counts, "test", "control"), experiment.truth
            )
        )
    true, false, _ = np.transpose(scores)
    return {"power": true / 10, "fdr": false / np.maximum(true + false, 1)}


cells = list(product(sorted(set(depths)), sorted(set(fractions))))
tallies = simulate.summarize(detect, cells, repeats, seed, chunk=10)
study = pd.DataFrame(
    [
        (*cell, t["power"].mean, t["power"].se, t["fdr"].mean, t["fdr"].se)
        for cell, t in zip(cells, tallies, strict=True)
    ],
    columns=["depth", "fraction", "power", "power_se", "fdr", "fdr_se"],
)
fdr, ample = (
    study["fdr"].mean(),
    study.query("depth * fraction >= 50 and fraction >= 0.005"),
)
chapter.confirm(
    "mutations-practice-depth",
    fdr <= 0.1 and ample["power"].mean() >= 0.95,
    f"The realised false discovery rate averages {fdr:.1%} over {len(study)} settings, with {repeats} experiments in each.",
    decidable=repeats >= 5 and len(study) >= 10 and len(ample) > 0,
)

# %% tags=["hide-input"]
figure, ax = style.subplots()
for fraction, rows in study.groupby("fraction"):
    ax.errorbar(
        rows["depth"],
        rows["power"],
        rows["power_se"],
        marker="o",
        label=f"{100 * fraction:g}%",
    )
ax.set(
    xscale="log", xlabel="depth", ylabel="share of variants found", ylim=(-0.03, 1.03)
)
figure.legend(title="variant fraction", loc="outside upper center", ncols=4)
chapter.figure(
    figure,
    caption="Power by depth, with one standard error either side.",
    alt="Line chart of the share of variants found against depth, with one line for each variant fraction.",
)
chapter.table(
    study,
    "Power and realised false discovery rate.",
    name="mutations-depth",
    digits=3,
    labels={"fdr": "false discovery rate"},
)
if len(starved := study.query("power < 0.5")):
    chapter.write(
        f"Where fewer than half of the variants are found, the false discovery rate averages {starved['fdr'].mean():.1%}. "
        + (
            "Too little depth costs power, and not trust."
            if starved["fdr"].mean() <= 0.1
            else "There the few calls deserve doubt."
        )
    )
else:
    chapter.write(
        "At least half of the variants are found in every one of these settings."
    )

# %% tags=["remove-input"]
middle = study[
    study["fraction"] == study["fraction"].quantile(0.5, interpolation="lower")
]
powers = ", and ".join(
    f"{row.power:.0%} of the time at depth {row.depth:,}"
    for row in middle.iloc[sorted({0, len(middle) - 1})].itertuples()
)
chapter.answer(
    f"Among {len(records):,} candidate sites it calls {called} somatic mutations, and so recovers {recovered} of the "
    f"{flagged} that the file itself flags. It also finds {imbalanced:,} inherited alleles whose balance the tumour "
    f"has shifted. In simulation, a variant in {100 * middle['fraction'].iloc[0]:g}% of the molecules is found {powers}."
)

# %% [markdown]
# ## Your own file
#
# [`calibayes call`](../../book/manual/call.md) does all this for your data. To see its findings here as well, set the
# parameter `request`, as in `{files: [pair.vcf], tumor: T, normal: N}`.

# %% tags=["remove-input"]
if request:
    options = dict(request)
    for role in ("test", "tumor", "normal"):
        if sample := options.pop(role, None):
            options[f"{role}s"] = [sample]
    chapter.findings(run(Request(**options)).findings)
