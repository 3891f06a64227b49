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
# its list of mutations, and its count of the false ones, can be trusted on real reads?

# %% tags=["remove-input"]
import warnings

import numpy as np
import pandas as pd
from scipy import optimize, stats
from scipy.special import logit, logsumexp, softmax

from calibayes import mutations, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed
from calibayes.errors import CalibrationWarning
from calibayes.mutations.likelihood import refined_log_kernel
from calibayes.mutations.weights import fit_members
from calibayes.papers.klaus2012 import slides
from calibayes.plots import style
from calibayes.trial.mutations import DEPARTURES, experiment_with

warnings.simplefilter("ignore", CalibrationWarning)
chapter = Chapter("mutations/caller")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Sigmas = Annotated[list[Annotated[Positive, Field(le=2)]], Field(min_length=1)]

# %% tags=["parameters"]
repeats: Count = (
    10  # experiments in each setting; some studies use a multiple or a part of it
)
seed: Seed = 2012  # of every simulation
sigmas: Sigmas = [0.1, 0.3, 0.5]  # noise between samples in the virus design

# %% [markdown]
# ## The controls are each other's null
#
# The slides ([Klaus, 2012](../../book/references/mutations.bib#klaus2012)) learn an *empirical null* from
# the very data in which they search. Real libraries make that hard. A copying error in an early round of
# amplification shows on both strands, in one library only, exactly as a rare variant does. No study of the
# test alone can say how many of its excesses are of that kind.
#
# The controls can. They hold no variant, so we call each of them against all the other samples, as if it were
# the test. Whatever turns up is error. With a single control, that is the same comparison backwards.
# The caller has three steps.
#
# **1. Expect.** An allele's error rate on each strand is that of the other samples, leaving out any that
# *carries* the allele, which means 15% of its reads and four times its odds in another. A rate of 0 in
# 1,500 reads is not zero, so it is shrunk towards that of the same substitution. Where the samples disagree by
# more than counting explains, that site's rate is less certain. The slides' one bias $\delta$ becomes a factor
# for the substitution, each neighbouring base, the level of the rate and the region. Factors shrink to 1
# unless the data show that they vary.
#
# **2. Learn the null.** We keep the slides' likelihood. On one strand, $x$ of $n$ reads show an allele, and
#
# $$
# x \sim \mathrm{Binomial}(n, p), \qquad \operatorname{logit} p \sim N(m, v).
# $$
#
# Each choice of $m$ and $v$ for the two strands is a component of a mixture: noise of several widths about the
# expected rate $e$, or an excess that makes the rate $f + (1 - f)e$ on one strand or on both, evenly or not, for each $f$ on a
# grid. Weights fitted to the controls give the null density $f_0$. Sites that are read mostly on one strand
# get weights of their own. Libraries differ, so the test is allowed 1.4 times the controls' excesses.
#
# **3. Judge the test.** Its alleles are a mixture of $f_0$, of errors $g_j$ of its own that the strands or a
# second library give away, and of variants $h_k$. With weights fitted to the *other* alleles of the test,
#
# $$
# \mathrm{fdr} = \frac{w_0 f_0 + \sum_j u_j g_j}{w_0 f_0 + \sum_j u_j g_j + \sum_k v_k h_k}.
# $$
#
# We average this over mixtures with and without variants and uneven errors, so that a few chance alleles cannot
# vouch for each other. An allele is called when the result is below 0.2, the cutoff of slide 14. The fdrs of the calls add up to the
# expected number of false ones. Unlike the slides' randomized p-values, none of this uses random numbers.
#
# ## The arithmetic
#
# Every component is an integral over $\operatorname{logit} p$. At great depth the binomial is far narrower than
# the normal, so we use Laplace's expansion at the mode of their product, to its second term. Here it is against a plain sum.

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
worst = np.abs(refined_log_kernel(x, n, logit(rate), variance) - by_sum).max()
chapter.confirm(
    "mutations-caller-likelihood",
    worst < 0.005,
    f"The largest difference in {len(n)} cases is {worst:.4f}.",
)

# %% [markdown]
# Most alleles have no reads at all, and fit many components alike. EM then needs thousands of steps, so the
# weights come from an interior-point method. A general optimiser must find the same ones.

# %%
likelihood, prior = generator.random((300, 5)) ** [1, 1, 2, 4, 8], np.full(5, 0.5)
ours = (fit_members(likelihood, np.ones(300), prior) + prior) / (300 + prior.sum())
best = optimize.minimize(
    lambda u: -np.log(likelihood @ softmax(u)).sum() - prior @ np.log(softmax(u)),
    np.zeros(5),
    tol=1e-9,
)
apart = np.abs(ours - softmax(best.x)).max()
chapter.confirm(
    "mutations-caller-weights",
    apart < 1e-3,
    f"The weights differ by {apart:.0e} at most.",
)

# %% [markdown]
# Positions and samples are sorted before anything is fitted, so the order of the rows cannot matter.

# %%
example = mutations.simulate_counts(
    900, variants=12, fraction=0.002, depth=500_000, artefacts=10, rng=seed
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
ringed = {"s": 90, "facecolors": "none", "edgecolors": style.ORANGE, "label": "called"}
ax.scatter(forward[calls.called], reverse[calls.called], **ringed)
ax.set(
    xlabel="forward strand: log₂ of test rate / control rate",
    ylabel="reverse strand: the same",
)
fig.legend(loc="outside upper center", ncols=3)
chapter.figure(
    fig,
    caption="Each point is one allele of a simulated experiment. Variants rise on both strands, and planted "
    "artefacts on one. A test on the summed strands could not tell them apart.",
    alt="Scatter plot of the excess on the two strands, with errors, variants and calls marked.",
)

# %% [markdown]
# ## Can the expected number of false calls be believed?
#
# Each row below has 400 positions, 20 variants and three controls. All but the first depart from a fixed error
# rate in one way. The slides' model is given each allele as a position of its own, and the controls' summed reads. We chose
# these departures to break it, so this is no measure of it on its own data.


# %%
def both_methods(departure, count, generator):
    rows = []
    for _ in range(count):
        experiment = experiment_with(departure, generator)
        ours = mutations.call(experiment.counts, "test", experiment.references)
        control = [ours.control_count], [ours.control_depth]
        theirs = ours.assign(
            called=slides.scan_virus(
                control, (ours["count"], ours.depth), rng=generator
            ).called
        )
        scores = [
            mutations.score_calls(result, experiment.truth) for result in (ours, theirs)
        ]
        rows.append([ours.fdr[ours.called].sum(), *scores[0][1:], *scores[1][1:]])
    return dict(
        zip(
            ["expected", "false", "missed", "slides_false", "slides_missed"],
            np.transpose(rows),
            strict=True,
        )
    )


each = max(repeats // 2, 1)
runs = simulate.collect(both_methods, list(DEPARTURES), each, seed, chunk=5)


# %% tags=["hide-input"]
def means(quantities):
    """Each quantity's mean over the runs, and its standard error."""
    tallies = {name: simulate.Tally.of(values) for name, values in quantities.items()}
    return {
        name + end: value
        for name, t in tallies.items()
        for end, value in (("", t.mean), ("_se", t.se))
    }


flawed = pd.DataFrame(
    {"departure": name} | means(run) for name, run in zip(DEPARTURES, runs, strict=True)
)
fig, ax = style.subplots(height=3.8)
ax.plot(
    flawed.slides_false + flawed.slides_missed,
    flawed.departure,
    "s",
    color=style.RED,
    label="slides' model",
    clip_on=False,
)
ax.plot(
    flawed["false"] + flawed.missed,
    flawed.departure,
    "o",
    color=style.BLUE,
    label="caller",
    clip_on=False,
)
ax.set(xlim=(0, None), xlabel="false calls plus misses in a run", ylabel="departure")
ax.invert_yaxis()
ax.grid(axis="y", color=style.GREY, alpha=0.3)
fig.legend(loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    caption="Errors under each departure; further left is better.",
    alt="Dot plot of the mean errors of the slides' model and of the caller, with a row for each departure.",
    name="mutations-caller-departures",
)
chapter.table(
    flawed,
    "Mean numbers in a run with 20 variants.",
    name="mutations-caller-departures",
    digits=2,
    labels={
        "expected": "expected false",
        "slides_false": "slides: false",
        "slides_missed": "slides: missed",
    },
)

# %% [markdown]
# The caller promises at most twice as many false calls as it expects. False calls come in bursts, so the
# standard error is taken between runs. Against the slides' model we count the runs that each wins.

# %%
total = {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}
surplus = simulate.Tally.of(total["false"] - 2 * total["expected"])
chapter.confirm(
    "mutations-caller-expected",
    surplus.mean < simulate.tolerance() * surplus.se and total["missed"].mean() < 5,
    f"In {surplus.count} runs it makes {total['false'].sum():.0f} false calls and expects "
    f"{total['expected'].sum():.1f}. It misses {total['missed'].mean():.1f} of 20 variants in a run.",
    decidable=repeats >= 10,
)
errors, slides_errors = (
    total[f"{who}false"] + total[f"{who}missed"] for who in ("", "slides_")
)
wins, losses = (errors < slides_errors).sum(), (errors > slides_errors).sum()
chapter.confirm(
    "mutations-caller-slides",
    stats.binom.sf(wins - 1, wins + losses, 0.5) < 0.01
    and errors.sum() < slides_errors.sum() / 2,
    f"The caller wins {wins} runs and loses {losses}, with {errors.sum():.0f} errors against {slides_errors.sum():.0f}.",
    decidable=repeats >= 10,
)

# %% [markdown]
# ## A plain variant is always called
#
# A null that is learnt can learn too much. But carriers were left out of it, so it has nothing to say of an
# allele that the test carries and the controls lack. One that has 15% of at least 100 reads, on both strands,
# where the controls have under 1%, is called whatever else the table holds. We hide such an allele, with 20
# reads of 100, among sites whose error rates swing wildly between the samples.

# %%
plain = [[80, 20, 0, 0, 40, 10, 0, 0], [199, 1, 0, 0, 100, 0, 0, 0]]
columns = ["A", "C", "G", "T", "A_rev", "C_rev", "G_rev", "T_rev"]
found = []
for noise in (0.1, 1, 3):
    wild = mutations.simulate_counts(
        200, 0, depth=300, noise=noise, error_rates=(1e-3, 0.03), rng=generator
    ).counts
    wild.loc[wild.pos == 1, columns], wild.loc[wild.pos == 1, "ref"] = plain, "A"
    found.append(
        mutations.call(wild, "test", "control")
        .query("pos == 1 and alt == 'C'")
        .called.item()
    )
chapter.confirm(
    "mutations-caller-plain",
    all(found),
    f"It is called at {sum(found)} of 3 levels of noise.",
)

# %% [markdown]
# ## When there is nothing to find
#
# A fitted prior can fool itself. One outlier is best explained by a component of just its size, and would be
# its own evidence, which is why an allele's weights come from the others. Tiny fractions look like noise, so a
# variant must fit a tenth better than an error to gain weight, and must be large enough to give three reads.
#
# We test this on a design like the slides' virus experiment: 400 positions, three references, a depth of a
# million and no strands, with either 14 variants at 0.1% or none. At most 10% of the calls should be false,
# and at most 5% of the runs without variants should make a call. A check fails when an exact binomial test
# rejects its bound, so more repeats make it sharper.


# %%
def counted(experiment, tests="test"):
    calls = mutations.call(experiment.counts, tests, experiment.references)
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
    scores = np.array(
        [
            counted(mutations.simulate_counts(400, variants, 0.001, **design))
            for _ in range(count)
        ]
    )
    return {"true": scores[:, 0], "false": scores[:, 1]}


def at_most(share, events, trials):
    """Whether so many events are believable when each trial has at most this chance."""
    return bool(
        np.all(
            stats.binom.sf(events - 1, trials, share)
            > simulate.FALSE_ALARM / np.size(events)
        )
    )


mutated = simulate.collect(
    virus, [(sigma, 14) for sigma in sigmas], repeats, seed + 1, chunk=10
)
clean = simulate.collect(
    virus, [(sigma, 0) for sigma in sigmas], 3 * repeats, seed + 2, chunk=10
)
true, false = (
    np.array([run[kind].sum() for run in mutated]) for kind in ("true", "false")
)
alarms = np.array([np.count_nonzero(run["false"]) for run in clean])
in_range = repeats >= 10 and max(sigmas) <= 0.5
chapter.confirm(
    "mutations-caller-virus-fdr",
    at_most(0.10, false, true + false),
    f"At the worst noise level {(false / np.maximum(true + false, 1)).max():.1%} of calls are false.",
    decidable=in_range,
)
chapter.confirm(
    "mutations-caller-virus-null",
    at_most(0.05, alarms, 3 * repeats),
    f"At the worst noise level {alarms.max()} of {3 * repeats} runs make a call.",
    decidable=in_range,
)

# %% tags=["hide-input"]
study = pd.DataFrame(
    {"sigma": sigma}
    | means(
        {
            "found": some["true"],
            "false_share": some["false"] / np.maximum(some["true"] + some["false"], 1),
            "false_alarms": none["false"] > 0,
        }
    )
    for sigma, some, none in zip(sigmas, mutated, clean, strict=True)
)
chapter.table(
    study,
    "The virus design, with 14 variants or with none.",
    name="mutations-caller-virus",
    digits=3,
    labels={
        "sigma": "noise σ",
        "false_share": "share of calls that are false",
        "false_alarms": "share of clean runs with a call",
    },
)
noisiest = study.loc[study.sigma.idxmax()]
chapter.write(
    f"At σ = {noisiest.sigma:g} the caller finds {noisiest.found:.1f} of the 14 variants. "
    + (
        "Caution has a price: variants of 0.1% then hide among errors of 0.01% to 0.1%, and most go uncalled."
        if noisiest.found < 7
        else "At least half of them stand out from errors of 0.01% to 0.1%."
    )
)

# %% [markdown]
# ## A second library
#
# The controls tell how *many* of the test's small excesses are copying errors, but not which. A second library
# of the test does, since it has the variants and other errors. Here one allele in 20 has such an error, and the
# variants are of the same sizes.


# %%
def replicated(_, count, generator):
    design = {
        "libraries": 2,
        "references": 2,
        "flaws": mutations.Flaws(library_errors=0.05),
        "rng": generator,
    }
    experiments = [
        mutations.simulate_counts(400, 20, (0.003, 0.01), **design)
        for _ in range(count)
    ]
    return {
        "scores": np.array(
            [[counted(e), counted(e, ["test", "test2"])] for e in experiments]
        )
    }


one, two = simulate.collect(replicated, [None], each, seed + 3, chunk=5)[0][
    "scores"
].sum(axis=0)
chapter.confirm(
    "mutations-caller-replicates",
    two[0] > one[0]
    and at_most(0.1, two[2], 20 * each)
    and at_most(0.2, two[1], two[0] + two[1]),
    f"Of {20 * each} variants, one library finds {one[0]} and two find {two[0]}. The false calls number "
    f"{one[1]} and {two[1]}.",
    decidable=repeats >= 10,
)

# %% [markdown]
# ## Ordinary depths
#
# The same defaults serve a tumour read 100 times. We call each experiment twice: from every position, and
# from the sites with three or more alternative reads, which is what a VCF file would list. The errors in such a
# list were chosen for having a few reads, so they get a component of their own.


# %%
def ordinary(listed_only, count, generator):
    design = {"error_rates": (1e-4, 5e-3), "rng": generator}
    experiments = [
        mutations.simulate_counts(1000, 60, 0.25, 100, **design) for _ in range(count)
    ]
    return {
        "scores": np.array(
            [counted(e.candidates() if listed_only else e) for e in experiments]
        )
    }


true, false, missed = np.transpose(
    [
        run["scores"].sum(axis=0)
        for run in simulate.collect(ordinary, [False, True], each, seed + 4, chunk=5)
    ]
)
chapter.confirm(
    "mutations-caller-ordinary-depth",
    (missed <= 0.1 * (true + missed)).all() and (false <= 0.1 * (true + false)).all(),
    f"With {60 * each} variants and the worse input, the misses number {missed.max()} and the false calls {false.max()}.",
    decidable=repeats >= 10,
)

# %% [markdown]
# ## Tumour in the normal
#
# If a share $c$ of the normal is tumour, a somatic allele with fraction $f$ shows there at the rate $cf$, and
# looks like a noisy site. One $c$ serves all such alleles, so `call_paired` estimates it from the clear ones
# and takes those reads out of the normal. Here 40 variants have a fraction of 40% at depth 100.


# %%
def contaminated(share, count, generator):
    rows = []
    for _ in range(count):
        rate = np.where(np.arange(1000) < 40, 0.4, 0.001)
        reads = generator.binomial(
            100, np.append(rate, share * rate + (1 - share) * 0.001)
        )
        sites = {
            "sample": np.repeat(["tumour", "normal"], 1000),
            "chrom": "1",
            "pos": np.tile(np.arange(1000), 2),
        }
        calls = mutations.call_paired(
            pd.DataFrame(sites).assign(A=100 - reads, C=reads, G=0, T=0),
            "tumour",
            "normal",
        )
        rows.append(
            [
                calls.called[calls.pos < 40].sum() / 40,
                calls.run.tumor_in_normal.estimate,
            ]
        )
    return dict(zip(["found", "estimate"], np.transpose(rows), strict=True))


shares = np.array([0, 0.1, 0.2])
mixed = pd.DataFrame(
    map(means, simulate.collect(contaminated, list(shares), each, seed + 5, chunk=5))
)
mixed.insert(0, "share", shares)
# The normal has about 1,600 c reads of the variants, and they are nearly Poisson.
allowed = 0.01 + simulate.tolerance(3) * np.sqrt(shares / 1600 / each)
chapter.confirm(
    "mutations-caller-tumor-in-normal",
    (mixed.found >= [0.95, 0.9, 0.75]).all()
    and (abs(mixed.estimate - shares) < allowed).all(),
    f"With a fifth of the normal tumour, the estimate is {mixed.estimate[2]:.1%}, and {mixed.found[2]:.0%} of the variants are found.",
    decidable=repeats >= 10,
)

# %% tags=["hide-input"]
chapter.table(
    mixed,
    "Somatic variants under a normal that holds some tumour.",
    name="mutations-caller-tumor-in-normal",
    digits=3,
    labels={
        "share": "tumour's share",
        "found": "share of variants found",
        "estimate": "estimated share",
    },
)

# %% [markdown]
# ## Is the 95% interval right 95% of the time?
#
# The fraction is the allele's rate in excess of its background, $\hat f = (x/n - e)/(1 - e)$. Its interval
# joins Wilson's limits for $x/n$ ([Wilson, 1927](../../book/references/mutations.bib#wilson1927)) with
# logit-normal limits for $e$, by the method of
# [Zou and Donner (2008)](../../book/references/mutations.bib#zou2008). We check it on every planted variant,
# called or not. Among the called alone, the weakest are overestimated, because they were called for being lucky.


# %%
def covered(_, count, generator):
    sides = []
    for _ in range(count):
        experiment = mutations.simulate_counts(1500, 400, (0.001, 0.5), rng=generator)
        calls = mutations.call(experiment.counts, "test", "control")
        both = experiment.truth.merge(calls, on=["pos", "alt"], suffixes=("_true", ""))
        sides.append(
            [
                both.fraction_true < both.fraction_lower,
                both.fraction_true > both.fraction_upper,
            ]
        )
    return {"sides": np.array(sides)}


below, above = simulate.collect(covered, [None], each, seed + 6, chunk=5)[0][
    "sides"
].sum(axis=(0, 2))
planted = 400 * each
chapter.confirm(
    "mutations-caller-interval",
    at_most(0.035, np.array([below, above]), planted)
    and at_most(0.985, planted - np.array([below, above]), planted),
    f"Of {planted:,} fractions from 0.1% to 50% at depth 20,000, {below / planted:.1%} lie below it and {above / planted:.1%} above.",
    decidable=repeats >= 10,
)

# %% [markdown]
# ## What these simulations cannot show
#
# They plant flaws that we chose, so they show what the caller does, and not how often it is needed. The null
# is honest only as far as the controls were made as the test was: errors that the test alone can suffer, on
# both strands, look like variants. The design was shaped on real data from Illumina and Ion Torrent machines,
# and [the manual](../../book/manual/caller_accuracy.md) says which, and how it fares on each. The
# [next chapter](in_practice.py) puts the caller to work.

# %% tags=["remove-input"]
chapter.answer(
    "Call each control against the other samples, and take what turns up as the null. Over "
    f"{len(DEPARTURES)} simulated settings the caller then makes {errors.mean():.1f} errors in an average run, "
    f"{'against' if errors.sum() < slides_errors.sum() else 'no fewer than'} {slides_errors.mean():.1f} for the "
    f"slides' model. It makes {total['false'].sum():.0f} false calls in all, "
    f"{'and expects' if surplus.mean <= 0 else 'but expects only'} {total['expected'].sum():.1f}. The manual "
    "gives its [accuracy on real data](../../book/manual/caller_accuracy.md)."
)
