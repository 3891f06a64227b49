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
#       repeats: 4
# ---

# %% [markdown]
# # A caller for real data
#
# **Question.** The slides' model has one bias and one noise level for each sample. What must change before
# its list of mutations can be trusted on real reads?
#
# **Answer.** Real errors depend on the strand, the substitution, the neighbouring bases and the region,
# and they have heavy tails. We plant each flaw in simulated data and add the part that answers it. Over
# all of them the slides' model makes {{ slides_errors }} errors in the median run, and the finished caller
# {{ caller_errors }}. It needs no random numbers. The manual gives its
# [accuracy on real data](../../book/manual/caller_accuracy.md).

# %% tags=["remove-cell"]
import numpy as np
import pandas as pd
from scipy.special import bdtrc, logit, logsumexp

from calibayes import mutations, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed
from calibayes.mutations import Flaws
from calibayes.mutations.likelihood import log_kernel
from calibayes.papers.klaus2012 import slides
from calibayes.plots import style

chapter = Chapter("mutations/caller")

# %% tags=["parameters"]
repeats: Count = 10  # for each flaw; the cheaper studies use multiples of it
seed: Seed = 2012
sigmas: Annotated[list[Annotated[Positive, Field(le=2)]], Field(min_length=1)] = [
    0.1,
    0.3,
    0.5,
]

# %% [markdown]
# ## From p-values to a mixture
#
# The slides ([Klaus, 2012](../../book/references/mutations.bib#klaus2012)) turn each count into a randomized p-value and fit a density to those. Two
# things are lost on the way. The answer depends on the random draw, and a p-value forgets how deep its
# position was, so it cannot say what size of variant the count would fit.
#
# We keep the slides' likelihood and skip the p-values. On one strand, $x$ of $n$ reads show an allele, and
#
# $$
# x \sim \mathrm{Binomial}(n, p), \qquad \operatorname{logit} p \sim N(m, v).
# $$
#
# The variance $v$ allows for the noise between samples and for what the control leaves uncertain.
# If the allele is an error, the mean $m$ is close to the logit of the error rate $e$ that the control predicts. If a
# share $f$ of the molecules carries it, the rate is $f + (1 - f)e$ on *both* strands. Each kind of error and
# each $f$ on a grid is one component $k$ of a mixture, with likelihood $L_k$. The weights $w_k$ are fitted
# to all the alleles, which is the empirical-Bayes step, and the local false discovery rate is
#
# $$
# \mathrm{fdr} = \frac{\sum_{k \in \text{errors}} w_k L_k}{\sum_k w_k L_k}.
# $$
#
# An allele is called when this is below 0.2, the cutoff of slide 14.
#
# Every $L_k$ is an integral over $\operatorname{logit} p$. At great depth the binomial is far narrower than
# the normal, so we use Laplace's approximation at the mode of their product. Here it is against a plain sum
# over a fine grid.

# %%
generator = np.random.default_rng(seed)
n = np.rint(30 * 1e5 ** generator.random((200, 1)))
rate, variance = (
    10 ** generator.uniform(-5, -1, n.shape),
    10 ** generator.uniform(-2, 0, n.shape),
)
x = generator.binomial(n.astype(int), rate * generator.uniform(0.3, 3, n.shape))

t, step = np.linspace(-18, 4, 22_001, retstep=True)
joint = x * t - n * np.logaddexp(0, t) - (t - logit(rate)) ** 2 / (2 * variance)
by_sum = logsumexp(joint, axis=1, keepdims=True) + np.log(
    step / np.sqrt(2 * np.pi * variance)
)
worst = np.abs(log_kernel(x, n, logit(rate), variance) - by_sum).max()
chapter.confirm(
    "mutations-caller-likelihood",
    worst < 0.05,
    f"The largest difference in {len(n)} cases is {worst:.3f}.",
)

# %% [markdown]
# Nothing in this is random, and the positions are sorted before anything is fitted.

# %%
example = mutations.simulate_counts(
    positions=900, variants=12, fraction=0.002, depth=500_000, artefacts=10, rng=seed
)
calls = mutations.call(example.counts, test="test", reference="control")
shuffled = mutations.call(
    example.counts.sample(frac=1, random_state=generator), "test", "control"
)
chapter.confirm(
    "mutations-caller-deterministic",
    calls.equals(shuffled),
    f"All {calls.size:,} entries of the result were compared after a shuffle.",
)


# %% tags=["hide-input"]
def log_rates(prefix):
    """A sample's log2 rates on the forward and the reverse strand."""
    x, n, x_rev, n_rev = (
        calls[prefix + name] for name in ("count", "depth", "count_rev", "depth_rev")
    )
    return np.log2([(x - x_rev + 0.5) / (n - n_rev), (x_rev + 0.5) / n_rev])


forward, reverse = log_rates("") - log_rates("control_")
real = (
    calls.merge(example.truth, on=["pos", "alt"], how="left", indicator=True)["_merge"]
    == "both"
)
fig, ax = style.subplots(height=4.2)
ax.scatter(
    forward[~real],
    reverse[~real],
    s=12,
    color=style.GREY,
    alpha=0.6,
    linewidths=0,
    label="error",
)
ax.scatter(forward[real], reverse[real], s=22, color=style.BLUE, label="variant")
ax.scatter(
    forward[calls.called],
    reverse[calls.called],
    s=90,
    facecolors="none",
    edgecolors=style.ORANGE,
    label="called",
)
ax.set(
    xlabel="forward strand: log₂ of test rate / control rate",
    ylabel="reverse strand: the same",
)
fig.legend(loc="outside upper center", ncols=3)
chapter.figure(
    fig,
    caption="Each point is one allele of a simulated experiment. Variants rise on both strands. The errors "
    "far out along one axis are as extreme, and a test on the summed strands would call them.",
    alt="Scatter plot of the excess on the two strands. Errors form a cloud at the origin with a few points "
    "along each axis; the variants lie up the diagonal and are ringed as called.",
)

# %% [markdown]
# ## One flaw at a time
#
# **The control is itself a sample.** A rate of 0 in 1,500 reads is not zero. Each rate is *shrunk* towards
# those of the same substitution and strand, under a fitted beta prior. That alone would drag down the few
# *noisy sites* whose errors really are common, and make them look mutated, so the prior has a second, wide
# part.
#
# **One bias is not enough.** The slides' $\delta$ moves every error rate of a sample together. We fit a
# factor for each *substitution* and strand, each neighbouring base (the *context*), each *level* of error
# rate and each *region* of 51 bases. Factors shrink to 1 unless the data show that they vary, and outlying
# alleles have no say in them, so variants are not absorbed.
#
# **One noise level is not enough.** The slides' $\sigma$ becomes a mixture of three widths, for *heavy
# tails*. An error made before sequencing, in amplification say, shows on both strands, so the noise may
# also be *shared* between them.
#
# **The strands are two witnesses.** An excess on one strand alone is an *artefact*. But if the other strand
# was hardly read, its silence means nothing: at such a *one-strand* site the allele is judged as if it
# were unstranded, and its strand bias is marked untestable.
#
# **A list of *candidates* is not a sample of the genome.** Most of its rows are variants, which must not be
# taken for bias. Its errors were listed because they happened to have a few reads, so they get a component
# of their own.
#
# Each row below has one flaw. We call it three ways: by the slides' model, by the caller without the part
# that answers the flaw, and by the whole caller. The slides' model is given each allele as a position of its
# own, which spares it the errors of the other two. All three methods get a single control. The slides had
# three, and we chose these flaws to break their model, so this is no measure of it on its own data.

# %%
flawed = {  # the part under test, and how the data differ from 500 positions with 20 variants
    "shrinkage": {"depth": 3000, "fraction": 0.003, "error_rates": (1e-4, 3e-4)},
    "noisy_sites": {"depth": 1000, "fraction": 0.02, "flaws": Flaws(noisy_sites=0.015)},
    "substitution_bias": {"positions": 100, "depth": 1e6, "fraction": 0.002, "flaws": Flaws(substitution=1)},
    "context_bias": {"depth": 1e6, "fraction": 0.0007, "flaws": Flaws(context=0.6)},
    "level_bias": {"depth": 1e6, "fraction": 0.002, "error_rates": (1e-6, 1e-3), "flaws": Flaws(floor=2e-4)},
    "region_bias": {"depth": 1e5, "fraction": 0.001, "flaws": Flaws(drift=0.7)},
    "heavy_tails": {"depth": 1e6, "fraction": 0.004, "noise": 0.2, "stranded": False, "flaws": Flaws(wild=0.1)},
    "shared_noise": {"depth": 1e6, "fraction": 0.008, "noise": 0.5, "flaws": Flaws(correlation=1)},
    "artefacts": {"depth": 200, "fraction": 0.1, "artefacts": 20},
    "one_strand": {"depth": 20_000, "fraction": 0.01, "flaws": Flaws(one_strand=1)},
    "candidates": {"depth": 1e5, "fraction": 0.002, "variants": 450},
}  # fmt: skip
methods = ["slides' model", "without the part", "whole caller"]


def by_slides(calls, generator):
    """The same alleles, called by the slides' model instead."""
    seen = calls[calls["count"] + calls.control_count > 0]
    control = [seen.control_count], [seen.control_depth]
    scan = slides.scan_virus(control, (seen["count"], seen.depth), rng=generator)
    return seen.assign(called=scan.called)


def one_flaw(part, count, generator):
    scores = []
    for _ in range(count):
        experiment = mutations.simulate_counts(
            **{"positions": 500} | flawed[part], rng=generator
        )
        if part == "candidates":
            experiment = experiment.candidates()
        without, whole = (
            mutations.call(experiment.counts, "test", "control", without=w)
            for w in ([part], [])
        )
        results = by_slides(whole, generator), without, whole
        scores.append(
            [mutations.score_calls(result, experiment.truth) for result in results]
        )
    scores = np.array(scores)
    return {"false": scores[..., 1], "missed": scores[..., 2]}


runs = dict(
    zip(
        flawed,
        simulate.collect(one_flaw, list(flawed), repeats, seed, chunk=5),
        strict=True,
    )
)
errors = {
    part: run["false"] + run["missed"] for part, run in runs.items()
}  # runs by methods

# %% tags=["hide-input"]
ablation = pd.DataFrame(
    {"flaw": part, "method": method}
    | {kind: run[kind][:, column].mean() for kind in ("false", "missed")}
    | {
        "errors": errors[part][:, column].mean(),
        "se": simulate.Tally.of(errors[part][:, column]).se,
    }
    for part, run in runs.items()
    for column, method in enumerate(methods)
)
fig, ax = style.subplots(height=4.6)
for method, colour, marker in zip(
    methods, (style.RED, style.ORANGE, style.BLUE), "sDo", strict=True
):
    rows = ablation[ablation.method == method]
    ax.plot(
        rows.errors,
        rows.flaw.str.replace("_", " "),
        marker,
        color=colour,
        label=method,
        clip_on=False,
    )
ax.set_xscale("symlog", linthresh=1, linscale=0.5)
ax.xaxis.set_major_formatter("{x:g}")
ax.set(
    xlim=(0, None), xlabel="false calls plus misses in a run", ylabel="part under test"
)
ax.invert_yaxis()
ax.grid(axis="y", color=style.GREY, alpha=0.3)
fig.legend(loc="outside upper center", ncols=3)
chapter.figure(
    fig,
    caption="Errors on data with one flaw each; further left is better. The gap from a diamond to its circle "
    "is what that part is worth.",
    alt="Dot plot of mean errors for eleven flaws and three methods. The whole caller is at or near the left "
    "of every row.",
    name="mutations-caller-ablation",
)
chapter.table(
    ablation,
    "Mean errors in a run, by flaw and method.",
    name="mutations-caller-ablation",
    digits=3,
)

# %% [markdown]
# Counts of errors come in bursts, so we judge by signs and not by standard errors. If a part made no
# difference, a run would be no more likely to improve than to worsen. Three parts gain too little, or too
# seldom, for so few runs to show: shrinkage, heavy tails and the substitution's bias, most of which the
# context's factors can take over. The real data in the manual speak for the first two.


# %%
def sign_test(gains):
    """The chance of so many gains above zero, if losses were as likely."""
    return bdtrc((gains > 0).sum() - 1, np.count_nonzero(gains), 0.5)


every_run = np.vstack(list(errors.values()))
by_method = np.median(every_run, axis=0)
chapter.quote(slides_errors=f"{by_method[0]:g}", caller_errors=f"{by_method[2]:g}")
chapter.confirm(
    "mutations-caller-slides",
    sign_test(every_run[:, 0] - 2 * every_run[:, 2]) < simulate.FALSE_ALARM
    and by_method[2] < by_method[0] / 2,
    f"In the median of {len(every_run)} runs the slides' model makes {by_method[0]:g} errors, and the caller "
    f"{by_method[2]:g}.",
    decidable=repeats >= 10,
)

subtle = "shrinkage", "heavy_tails", "substitution_bias"
gains = {part: e[:, 1] - e[:, 2] for part, e in errors.items() if part not in subtle}
weakest = min(gains, key=lambda part: gains[part].mean())
chapter.confirm(
    "mutations-caller-parts",
    sign_test(np.concatenate(list(gains.values()))) < simulate.FALSE_ALARM
    and gains[weakest].mean() > 1,
    f"Each of {len(gains)} parts saves more than one error in an average run. The smallest saving is "
    f"{gains[weakest].mean():.1f}, for {weakest.replace('_', ' ')}.",
    decidable=repeats >= 10,
)

# %% [markdown]
# ## When there is nothing to find
#
# A fitted prior can fool itself. One outlier is best explained by a component of just its size, and then
# serves as its own evidence. Tiny fractions look like noise, and gain weight wherever the noise is slightly
# misfitted. Three rules prevent this:
#
# - **Leave one out.** An allele's own contribution is taken off the weights before its fdr is computed.
# - **A gap.** A variant must add at least three noise widths to its background.
# - **A few reads.** A fraction too small to give three reads counts as an error.
#
# We test them on a design like the slides' virus experiment: 400 positions, three references, a depth of a
# million and no strands, with either 14 variants at 0.1% or none. At most 10% of the calls should be false,
# and at most 5% of the runs without variants should make a call. The table gives the estimates. A check fails
# when an exact binomial test rejects its bound, so more repeats make it sharper.


# %%
def counted(experiment, **options):
    calls = mutations.call(experiment.counts, "test", experiment.references, **options)
    return mutations.score_calls(calls, experiment.truth)


def virus(cell, count, generator):
    sigma, variants = cell
    design = {
        "depth": 1e6,
        "references": 3,
        "noise": sigma,
        "stranded": False,
        "rng": generator,
    }
    scores = [
        counted(mutations.simulate_counts(400, variants, 0.001, **design))
        for _ in range(count)
    ]
    return {"true": np.array(scores)[:, 0], "false": np.array(scores)[:, 1]}


mutated = simulate.collect(
    virus, [(sigma, 14) for sigma in sigmas], 4 * repeats, seed + 1, chunk=20
)
clean = simulate.collect(
    virus, [(sigma, 0) for sigma in sigmas], 10 * repeats, seed + 2, chunk=20
)

# %% tags=["hide-input"]
study = pd.DataFrame(
    {"sigma": sigma}
    | {
        name + suffix: getattr(simulate.Tally.of(values), statistic)
        for name, values in {
            "found": some["true"],
            "false_share": some["false"] / np.maximum(some["true"] + some["false"], 1),
            "false_alarms": none["false"] > 0,
        }.items()
        for suffix, statistic in (("", "mean"), ("_se", "se"))
    }
    for sigma, some, none in zip(sigmas, mutated, clean, strict=True)
)
chapter.table(
    study,
    "The virus design: variants found out of 14, the share of calls that are false, and the share of runs "
    "without variants that make a call.",
    name="mutations-caller-virus",
    digits=3,
)


# %%
def at_most(share, events, trials):
    """Whether so many events are believable when each trial has at most this chance."""
    return bool(
        np.all(
            bdtrc(events - 1, trials, share) > simulate.FALSE_ALARM / np.size(events)
        )
    )


in_range = repeats >= 10 and max(sigmas) <= 0.5
true, false = (
    np.array([run[kind].sum() for run in mutated]) for kind in ("true", "false")
)
chapter.confirm(
    "mutations-caller-virus-fdr",
    true.min() > 0 and at_most(0.10, false, true + false),
    f"At the worst noise level {(false / np.maximum(true + false, 1)).max():.1%} of calls are false.",
    decidable=in_range,
)
alarms = np.array([np.count_nonzero(run["false"]) for run in clean])
chapter.confirm(
    "mutations-caller-virus-null",
    at_most(0.05, alarms, 10 * repeats),
    f"At the worst noise level {alarms.max()} of {10 * repeats} runs make a call.",
    decidable=in_range,
)

# %% [markdown]
# Caution has a price, which the table shows. At $\sigma = 0.5$, most variants of 0.1%
# cannot be told from errors of 0.01% to 0.1%, and the caller leaves them uncalled.
#
# ## Ordinary depths
#
# The same defaults serve a tumour read 100 times. We call each experiment twice: from every position, and
# from the sites with three or more alternative reads, which is what a VCF file would list.


# %%
def ordinary(listed_only, count, generator):
    experiments = [
        mutations.simulate_counts(
            2000, 60, 0.25, 100, error_rates=(1e-4, 5e-3), rng=generator
        )
        for _ in range(count)
    ]
    scores = np.array(
        [counted(e.candidates() if listed_only else e) for e in experiments]
    )
    return dict(zip(mutations.Score._fields, scores.T, strict=True))


totals = pd.DataFrame(
    [
        {kind: values.sum() for kind, values in run.items()}
        for run in simulate.collect(ordinary, [False, True], repeats, seed + 3, chunk=5)
    ],
    index=pd.Index(["every position", "candidate sites"], name="input"),
)
chapter.table(
    totals, f"Variants of fraction 0.25 at depth 100, in {repeats} runs together."
)
chapter.confirm(
    "mutations-caller-ordinary-depth",
    (totals.missed <= 0.1 * (totals.true + totals.missed)).all()
    and (totals.false <= 0.1 * (totals.true + totals.false)).all(),
    f"With {60 * repeats} variants and the worse input, the misses number {totals.missed.max()} and the "
    f"false calls {totals.false.max()}.",
    decidable=repeats >= 10,
)

# %% [markdown]
# ## Is the 95% interval right 95% of the time?
#
# The fraction is the allele's rate in excess of its background, $\hat f = (x/n - e)/(1 - e)$. Its interval
# joins Wilson's limits for $x/n$ ([Wilson, 1927](../../book/references/mutations.bib#wilson1927)) with log-normal limits for $e$, by the method of
# [Zou and Donner (2008)](../../book/references/mutations.bib#zou2008). We check it on every planted variant, called or not. Among the called alone, the
# weakest are overestimated, because they were called for being lucky.


# %%
def covered(_, count, generator):
    hits = []
    for _ in range(count):
        experiment = mutations.simulate_counts(1000, 200, (0.001, 0.5), rng=generator)
        calls = mutations.call(experiment.counts, "test", "control")
        both = experiment.truth.merge(calls, on=["pos", "alt"], suffixes=("_true", ""))
        hits.append(
            both.fraction_true.between(both.fraction_lower, both.fraction_upper)
        )
    return {"covered": np.array(hits)}


hits = simulate.collect(covered, [None], repeats, seed + 4, chunk=5)[0]["covered"]
chapter.confirm(
    "mutations-caller-interval",
    at_most(0.07, np.count_nonzero(~hits), hits.size),
    f"It covers {hits.mean():.1%} of {hits.size:,} fractions from 0.1% to 50%, at depth 20,000.",
    decidable=repeats >= 10,
)

# %% [markdown]
# ## Verdict
#
# The slides' central idea survives: learn the errors from the data, and report the probability that each
# finding is one of them. What needs changing is the picture of the errors. These simulations plant flaws
# that we chose, so they show what each part does, and not how often it is needed. The
# [real data](../../book/manual/caller_accuracy.md) speak to that, and the
# [next chapter](in_practice.py) puts the caller to work.
