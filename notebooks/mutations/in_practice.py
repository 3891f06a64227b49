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

# %% [markdown] tags=["example"]
# # In practice: from reads to variants
#
# **Question.** What does [the caller](caller.py) make of a real tumour, and how deeply must one sequence to
# find a rare variant?
#
# **Answer.** Among {{ sites }} candidate sites it calls {{ called }} somatic mutations, and so recovers
# {{ recovered }} of the {{ flagged }} that the file itself flags. It also finds {{ imbalanced }} inherited alleles
# whose balance the tumour has shifted. In simulation, a variant in {{ middle_fraction }} of the molecules is found
# {{ shallow_power }} of the time at depth {{ shallow }}, and {{ deep_power }} of the time at depth {{ deep }}.

# %% [markdown] tags=["report"]
# # Rare substitutions

# %% tags=["remove-cell"]
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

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

# %% tags=["parameters"]
request: Options = {
    "files": ["bundled:tumor_normal"],
    "tumor": "LIB-02240e4",
    "normal": "LIB-02252e4",
}
repeats: Count = 10
seed: Seed = 2012
depths: Annotated[list[Annotated[Size, Field(ge=50)]], Field(min_length=1)] = [
    1000,
    3000,
    10_000,
    30_000,
    100_000,
]
fractions: Annotated[
    list[Annotated[Probability, Field(le=0.5)]], Field(min_length=1)
] = [0.001, 0.005, 0.025]

# %% [markdown] tags=["example"]
# ## A tumour and its matched normal
#
# The bundled VCF file, from the Bioconductor package PureCN, gives the reads of each allele in a tumour and in
# normal tissue from the same person. It lists candidate sites only, and most of them are inherited. That is far
# from the slides' setting, where nearly every position is null, and the depths are ordinary ones.
# We use the allele depths (`AD`) and nothing else. One command does what this section does, and writes the same
# figures as a report; [the manual](../../book/manual/call.md) shows how to start from BAM files.
#
# ```bash
# calibayes call bundled:tumor_normal --tumor LIB-02240e4 \
#   --normal LIB-02252e4 --report tumour.html
# ```

# %%
analysis = run(Request(**request))
alleles = analysis.alleles
chapter.findings(analysis.findings)

# %% [markdown]
# In a table of calls, *fraction* is the allele's share of the molecules beyond the rate seen in the control,
# with a 95% interval. *fdr* is the local false discovery rate: the probability, under the fitted model, that the
# excess is error.
#
# ## Against the control
#
# An error that belongs to the position shows in both samples, and lies near the diagonal of the next figure.
# So does an inherited allele. A variant lies above the diagonal, by more than chance and the differences
# between samples allow.

# %% tags=["hide-input"]
names = ("tumour", "normal") if analysis.roles.paired else ("test", "control")
chapter.figure(
    plots.against_control(alleles, *names),
    caption=f"Alleles seen in the {names[0]}. One that the {names[1]} lacks is drawn at half a read.",
    alt=f"Scatter plot, on logarithmic axes, of each allele's share in the {names[0]} against its share in the "
    f"{names[1]}, with the calls marked.",
)

# %% [markdown]
# ## Along the genome
#
# A stretch without calls says little where either sample is thinly covered. Calls that crowd together deserve a
# look at the reads, since misaligned reads bring several false alleles at once.

# %% tags=["hide-input"]
chapter.figure(
    plots.along_genome(alleles, *names),
    caption="The calls with their 95% intervals, and the depth of both samples.",
    alt="Two panels along the genome: the estimated fraction of each call above, and the depths below.",
)

# %% tags=["hide-input"]
if analysis.findings.facts["counts_by_strand"]:
    chapter.figure(
        plots.by_strand(alleles),
        caption="A variant shows on both strands, near the diagonal; an excess on one strand is taken for an "
        "artefact. Sites covered on one strand only are not drawn, and no reads count as half a read.",
        alt="Scatter plot of each allele's share of the reverse reads against its share of the forward reads.",
    )
if analysis.roles.paired and alleles["imbalance_q"].notna().any():
    chapter.figure(
        plots.allelic_balance(alleles),
        caption="Inherited alleles on one of two copies sit near 50%. Where the tumour has gained or lost a copy, "
        "they split into two bands.",
        alt="Two panels along the genome, with the share of each heterozygous allele in the normal and in the tumour.",
    )

# %% [markdown] tags=["example"]
# ## Can we believe it?
#
# Nobody knows the whole truth about this tumour, but two checks are open to us. First, the file carries the
# verdict of the program that wrote it, as a `SOMATIC` flag. That program saw the reads themselves, and the caller
# never sees the flag.

# %% tags=["example", "hide-input"]
example = Request(["bundled:tumor_normal"], tumor="LIB-02240e4", normal="LIB-02252e4")
pair = analysis if Request(**request) == example else run(example)
columns = {0: "chrom", 1: "pos", 4: "alt", 7: "info"}
records = pd.read_csv(
    data.path("tumor_normal"), sep="\t", comment="#", header=None
).rename(columns=columns)
listed = records[list(columns.values())].merge(pair.alleles, on=["chrom", "pos", "alt"])
listed["flagged"] = listed["info"].str.contains("SOMATIC")
both = (
    listed["count"] + listed["control_count"],
    listed["depth"] + listed["control_depth"],
)
listed["fisher_p"] = hypergeom.sf(
    listed["count"] - 1, both[1], both[0], listed["depth"]
)
somatic = listed[listed["flagged"] | listed["called"]]

# %% tags=["example", "hide-input"]
facts = pair.findings.facts
flagged, recovered = (
    listed["flagged"].sum(),
    (listed["flagged"] & listed["called"]).sum(),
)
chapter.quote(
    sites=f"{len(records):,}",
    called=facts["called"],
    imbalanced=f"{facts['imbalanced_alleles']:,}",
    flagged=flagged,
    recovered=recovered,
)
somatic = somatic.assign(
    tumour=somatic["count"].astype(str) + " / " + somatic["depth"].astype(str),
    normal=somatic["control_count"].astype(str)
    + " / "
    + somatic["control_depth"].astype(str),
)
chapter.table(
    somatic[
        ["chrom", "pos", "flagged", "called", "tumour", "normal", "fdr", "fisher_p"]
    ],
    "The sites that either calls somatic: variant reads out of all reads, and the one-sided p-value of Fisher's exact test.",
    digits=2,
)
chapter.confirm(
    "mutations-practice-somatic",
    recovered == facts["called"] > 0
    and (somatic["called"] | (somatic["fisher_p"] > 0.01)).all(),
    f"{recovered} of the {flagged} flagged sites are called, and {facts['called'] - recovered} of the other "
    f"{len(records) - flagged:,}.",
)

# %% [markdown] tags=["example"]
# The weakest sites have few reads in the normal, which then cannot show that it lacks the allele. Fisher's test
# sees each site alone. The caller also uses what the other sites say about how rare such errors are.
#
# Second, we can make a pair in which nothing has happened. Deal each of the normal's reads at random to one of two
# samples, and call one a tumour. Every somatic or imbalanced site is then false. The halves share one library and
# one sequencing run, so this tests the handling of real genotypes and depths, not of differences between runs.

# %% tags=["example"]
bases = ["A", "C", "G", "T"]
normal = pair.counts[pair.counts["sample"] == example.normal]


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
    return dict(zip(("somatic", "imbalance"), np.transpose(false), strict=True))


# %% tags=["example", "hide-input"]
(split,) = simulate.summarize(split_normal, [None], repeats, seed, chunk=10)
wrong = pd.DataFrame(
    [(label, t.mean, t.se) for label, t in split.items()],
    columns=["label", "sites", "se"],
)
chapter.table(
    wrong,
    "False labels in a split of the normal, on average.",
    name="mutations-split-normal",
)
chapter.confirm(
    "mutations-practice-split-normal",
    wrong["sites"].sum() < len(normal) / 200,
    f"Over {repeats} splits, {split['somatic'].mean:.2f} of {len(normal):,} sites were labelled somatic "
    f"and {split['imbalance'].mean:.2f} imbalanced, on average.",
    decidable=repeats >= 5,
)

# %% [markdown] tags=["example"]
# ## Deep sequencing of a mixture
#
# The slides' own problem is harder: a variant in a few molecules per thousand, which is about as common as the
# errors. No such data with known truth can ship with this book ([the manual](../../book/manual/caller_accuracy.md)
# reports on some), so we simulate them. Error rates differ by position, strand and sample. We also plant
# artefacts that are twice as strong as the variants, but on one strand only.

# %% tags=["example"]
experiment = mutations.simulate_counts(
    2000, variants=20, fraction=0.005, depth=20_000, artefacts=20, rng=seed
)
mixture = mutations.call(experiment.counts, test="test", reference=["control"])
score = mutations.score_calls(mixture, experiment.truth)

# %% tags=["example", "hide-input"]
chapter.figure(
    plots.by_strand(mixture),
    caption=f"The caller finds {score.true} of {len(experiment.truth)} planted variants, and makes "
    f"{score.false} false calls. The grey points far out on one strand are the artefacts.",
    alt="Scatter plot of reverse against forward shares: a cloud of errors, a cluster of calls above it on the "
    "diagonal, and two clusters of artefacts on either side.",
)

# %% [markdown] tags=["example"]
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
# among 500 positions.

# %% tags=["example"]


def detect(cell, count, generator):
    depth, fraction = cell
    power, false_share = [], []
    for _ in range(count):
        experiment = mutations.simulate_counts(
            500, 10, fraction, depth, noise=0.1, rng=generator
        )
        alleles = mutations.call(experiment.counts, "test", ["control"])
        true, false, missed = mutations.score_calls(alleles, experiment.truth)
        power.append(true / (true + missed))
        false_share.append(false / max(true + false, 1))
    return {"power": np.array(power), "fdr": np.array(false_share)}


cells = list(product(sorted(set(depths)), sorted(set(fractions))))
tallies = simulate.summarize(detect, cells, repeats, seed, chunk=10)

# %% tags=["example", "hide-input"]
study = pd.DataFrame(
    [
        (*cell, t["power"].mean, t["power"].se, t["fdr"].mean, t["fdr"].se)
        for cell, t in zip(cells, tallies, strict=True)
    ],
    columns=["depth", "fraction", "power", "power_se", "fdr", "fdr_se"],
)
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
figure.legend(title="variant fraction", loc="outside upper center", ncols=5)
chapter.figure(
    figure,
    caption="Power by depth, with one standard error either side.",
    alt="Line chart of the share of variants found against depth, with one line for each variant fraction.",
)
chapter.table(
    study, "Power and realised false discovery rate.", name="mutations-depth", digits=3
)

# %% tags=["example", "hide-input"]
middle = study[
    study["fraction"] == study["fraction"].quantile(0.5, interpolation="lower")
]
shallow, deep = middle.iloc[0], middle.iloc[-1]
chapter.quote(
    middle_fraction=f"{100 * deep['fraction']:g}%",
    shallow=f"{shallow['depth']:,.0f}",
    shallow_power=f"{shallow['power']:.0%}",
    deep=f"{deep['depth']:,.0f}",
    deep_power=f"{deep['power']:.0%}",
)
fdr, fdr_se = study["fdr"].mean(), np.linalg.norm(study["fdr_se"]) / len(study)
chapter.confirm(
    "mutations-practice-depth",
    fdr <= 0.1,
    f"The realised false discovery rate averages {fdr:.1%} (standard error {fdr_se:.1%}) over {len(study)} "
    f"settings, with {repeats} experiments in each.",
    decidable=repeats >= 10
    and cells
    == list(product([1000, 3000, 10_000, 30_000, 100_000], [0.001, 0.005, 0.025])),
)

# %% [markdown] tags=["example"]
# Too little depth costs power, and not trust: where the variants drown in the errors, the caller falls silent.
