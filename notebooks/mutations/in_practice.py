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
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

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
