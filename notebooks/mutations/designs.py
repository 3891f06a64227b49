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
#       replications: 50
# ---

# %% [markdown]
# # Two experiments
#
# **Question.** How does a mutation show itself in sequencing counts?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logit

from calibayes import simulate
from calibayes.book import Annotated, Chapter, Count, Field, Probability, Seed, Size
from calibayes.papers.klaus2012.slides import scan_pair
from calibayes.papers.klaus2012.slides_fit import baseline
from calibayes.papers.klaus2012.slides_null import Noise
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus
from calibayes.papers.klaus2012.tables import with_errors
from calibayes.plots import style

chapter = Chapter("mutations/designs")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Positions = Annotated[Size, Field(ge=100, le=1_000_000)]
Depth = Annotated[Size, Field(ge=20)]
Losses = Annotated[int, Field(ge=0)]
Range = Annotated[list[Probability], Field(min_length=2, max_length=2)]

# %% tags=["parameters"]
replications: Count = 100  # simulated viruses
seed: Seed = 2012  # of the random numbers
positions: Positions = 300  # in the virus
mutations: Size = 14  # mutated positions in the virus
fraction: Probability = 0.001  # the share of molecules with each mutation
depth: Size = 1_000_000  # the virus's mean depth
pair_positions: Positions = 4000  # in the tumour and its normal
pair_mutations: Size = 20  # new mutations in the tumour
pair_fractions: Range = [0.1, 0.6]  # the range of their shares of its molecules
pair_losses: Losses = 10  # inherited variants of which it loses a copy
pair_depth: Depth = 3000  # its mean depth

# %% [markdown]
# > **These data are simulated.** The virus and lymphoma counts behind the slides are not available to us. In this chapter and the next four, all counts
# > are **simulated** from the slides' own models, with depths, error rates and noise that we chose. They can show that a
# > method works when its model is true. They cannot confirm what the slides report about the real data.
#
# ## What the slides say
#
# Reads are aligned to a reference. At position $i$ of sample $j$, $x_{ij}$ of the $N_{ij}$ reads differ from it. Most of
# these are sequencing errors, so the slides call $x_{ij}/N_{ij}$ the *error rate*. Slides 21 to 23 describe two
# experiments of [Muralidharan et al. (2012)](../../book/references/mutations.bib#muralidharan2012).
#
# The slides speak of RNA-Seq, in their title and on slides 3, 17 and 39. The experiments that they describe look for mutations
# at positions of a genome and measure no expression, and the paper's abstract says that it detects DNA mutations. No
# computation of ours can tell which molecule was read, and nothing depends on it: both lead to many tests on counts.
#
# ## A virus with known mutations
#
# A synthetic sequence is read in three reference samples, and in three samples to which a little of a mutated sequence has
# been added. Our error rates run from 0.01% to 0.3%. We give each position two scores: its rate, and the rise of that rate
# over the references'.


# %%
def scores_of_a_virus(generator):
    virus = simulate_virus(positions, mutations, fraction, depth, rng=generator)
    rate = virus.tests[0].rates
    return np.array([rate, rate / baseline(*virus.references)]), virus.mutated


scores, mutated = scores_of_a_virus(seed)

# %% tags=["hide-input"]
fig, axes = style.subplots(2, 1, sharex=True)
places = np.arange(1, positions + 1)
names = ["Error rate (%)", "Rate over the references'"]
for ax, score, label in zip(axes, scores * [[100], [1]], names, strict=True):
    ax.plot(
        places[~mutated], score[~mutated], ".", color=style.GREY, label="not mutated"
    )
    ax.plot(places[mutated], score[mutated], "D", color=style.RED, label="mutated")
    ax.set(ylabel=label, yscale="log" if score.min() > 0 else "linear")
    if score.min() > 0:
        ax.yaxis.get_major_locator().set_params(subs=(1, 3))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter("")
axes[1].set_xlabel("Position")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    f"One simulated virus: {positions:,} positions at a depth near {depth:,}, with "
    f"{mutations:,} mutations that are each in {100 * fraction:g}% of the molecules. "
    "Dividing by the references' rate removes the differences between positions.",
    "Two panels of points along the sequence, with the mutated positions marked: "
    "error rates, and their rise over the references.",
)

# %% [markdown]
# We repeat the experiment, and judge each score in two ways. One is the chance that a mutated position outscores an ordinary
# one. For the other we take as many of the highest scores as there are mutations, and count the mutations among them.


# %%
def separation(score, truth):
    """The Mann–Whitney statistic as a share, with ties counted as a half."""
    ranks = stats.rankdata(score)[truth]
    return (ranks.mean() - (len(ranks) + 1) / 2) / max(np.sum(~truth), 1)


def trial(_, count, generator):
    runs = [scores_of_a_virus(generator) for _ in range(count)]
    return {
        "separation": [
            [separation(score, truth) for score in both] for both, truth in runs
        ],
        "found": [
            truth[np.argsort(-both)[:, :mutations]].sum(axis=1) for both, truth in runs
        ],
    }


(study,) = simulate.summarize(trial, [None], replications, seed)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        {"score": name, **with_errors(study, row)}
        for row, name in enumerate(["rate", "rise"])
    ),
    "How well the error rate, and its rise over the references, pick out the "
    "mutations.",
    name="mutations-virus-scores",
    digits=3,
    labels={
        "separation": "chance of outscoring",
        "found": "mutations among the highest",
    },
)

# %%
by_rate, by_rise = study["separation"].mean
chapter.confirm(
    "mutations-virus-design",
    by_rate > 0.7 and by_rise > 0.95,
    f"In simulation a mutated position has the higher rate {by_rate:.0%} of the time, "
    f"and the larger rise over the references {by_rise:.1%} of the time.",
    decidable=replications * mutations >= 250
    and mutations <= positions / 2
    and fraction >= 0.001
    and depth >= 1_000_000,
)

# %% [markdown]
# ## A tumour and its matched normal
#
# Each lymphoma patient gives a sample of tumour and one of healthy tissue. People differ from the reference by
# inheritance, in half their reads or in all, so here a high rate means even less. What matters is a *difference* within the
# pair. We simulate new mutations, and inherited variants of which the tumour has largely lost one copy.

# %%
pair = simulate_pair(
    pair_positions,
    pair_mutations,
    sorted(pair_fractions),
    pair_depth,
    losses=pair_losses,
    rng=seed,
)
normal, tumour, changed = pair.normal.rates, pair.tumour.rates, pair.change != 0
new = changed & (pair.genotype == 0)

# %% tags=["hide-input"]
fig, ax = style.subplots(height=4)
ax.plot(normal[~changed], tumour[~changed], ".", color=style.GREY, label="unchanged")
ax.plot(normal[new], tumour[new], "D", color=style.RED, label="new mutation")
lost = changed & ~new
ax.plot(normal[lost], tumour[lost], "s", color=style.BLUE, label="one copy lost")
ax.set(xlabel="Non-reference share in the normal, x/N", ylabel="In the tumour, y/N")
ax.legend(loc="lower right")
chapter.figure(
    fig,
    f"A simulated pair: {pair_positions:,} positions at a depth near {pair_depth:,}, "
    f"with {pair_mutations:,} new mutations and {pair_losses:,} losses. A position "
    "with the same share in both samples lies on the diagonal.",
    "The tumour's share of non-reference reads against the normal's, with new "
    "mutations and losses marked.",
)

# %%
difference = np.abs(tumour - normal)
clear = (
    min(pair_fractions) >= 0.1
    and pair_depth >= 1000
    and changed.mean() < 0.02
    and pair_mutations >= 10
)
chapter.confirm(
    "mutations-tumour-design",
    separation(difference, changed) > 0.99,
    "In simulation a changed position has a larger difference within the pair than "
    f"an unchanged one {separation(difference, changed):.1%} of the time. The median "
    f"difference at changed positions is {np.median(difference[changed]):.2g}.",
    decidable=clear,
)

# %% [markdown]
# Slide 23 calls the tumour $x$ and the normal $y$, and slide 30 does the reverse. Each slide is consistent in itself. We use
# slide 30's letters: **$x$ is the normal and $y$ the tumour**. With them, [the effect size](results.py) $\Delta$ of slide 37,
# which is built on $y/N - x/N$, should estimate the change that we planted, sign and all.

# %%
scan = scan_pair(pair.others, pair.normal, pair.tumour, rng=seed)
recovered = np.median(scan.change[new] / pair.change[new])
chapter.erratum(
    "mutations-letters",
    abs(recovered - 1) < 0.1,
    f"With slide 30's letters, Δ is typically {recovered:.2f} times the planted "
    "change. Slide 23's would reverse its sign, which alters no call, since the rule "
    "uses |Δ|.",
    decidable=clear,
)

# %% [markdown]
# ## Checking the simulators
#
# Everything that follows rests on these two simulators. At an enormous depth the observed rates are the true ones, so we can
# undo each step of [the models](models.py) and compare what is left with the law that it should have.

# %%
deep = simulate_virus(2000, 1000, 0.3, 10**11, noise=0.2, tail_df=5, rng=seed)
planted = 0.3 * deep.mutated
errors = (deep.tests[0].rates - planted) / (1 - planted)
should_follow = [
    (deep.error_rates, stats.loguniform(1e-4, 3e-3)),
    (deep.references.depths[0], stats.uniform(0.5e11, 1e11)),
    (
        logit(errors) - logit(deep.error_rates),
        stats.t(5, deep.biases[3], 0.2 * 0.6**0.5),
    ),
]

# %%
noises = {"normal_noise": Noise(0.5, 0.3), "tumour_noise": Noise(-0.4, 0.2)}
deep = simulate_pair(20_000, 1000, (0.2, 0.5), 10**11, losses=1000, **noises, rng=seed)
p, q = deep.normal.rates, deep.tumour.rates
planted = np.where(deep.genotype == 0, deep.change, 0)
shift = np.where(deep.genotype == 0.5, logit(0.5 + deep.change - planted), 0)
should_follow += [
    (deep.error_rates, stats.loguniform(1e-3, 1e-2)),
    (planted[planted > 0], stats.uniform(0.2, 0.3)),
    ((logit(p) - logit(deep.error_rates))[deep.genotype == 0], stats.norm(0.5, 0.3)),
    (logit(p)[deep.genotype == 0.5], stats.norm(0, 0.3)),
    ((logit(p) + logit(deep.error_rates))[deep.genotype == 1], stats.norm(-0.5, 0.3)),
    (logit((q - planted) / (1 - planted)) - logit(p) - shift, stats.norm(-0.4, 0.2)),
]
least = np.min([stats.kstest(values, law.cdf).pvalue for values, law in should_follow])
chapter.confirm(
    "mutations-simulators",
    least * len(should_follow) > simulate.FALSE_ALARM
    and np.count_nonzero(deep.change) == 2000,
    f"Of {len(should_follow)} Kolmogorov–Smirnov tests against SciPy's laws, the "
    f"smallest p-value is {least:.2g}.",
)

# %% [markdown]
# ## Verdict
#
# Both designs compare a sample with one that shares each position's error rate. The
# [next chapter](variation.py) asks how far two such samples can differ when nothing has changed.

# %% tags=["hide-input"]
chapter.unverifiable(
    "mutations-rna-seq",
    "The slides describe searches for mutations, and the paper's abstract says that "
    "they are in DNA. A test by computation would need the reads, which we do not "
    "have.",
)
chapter.unverifiable(
    "mutations-virus-figure",
    "The figure is missing from our copy, and the virus counts are not available to "
    "us.",
)
found = study["found"]
gain = found.mean[1] - found.mean[0]
if replications >= 10 and gain > 3 * np.hypot(*found.se):
    lesson = "So the comparison finds what a high rate alone would miss."
else:
    lesson = "In this run the comparison does no better than the rate alone, as far as we can tell."
chapter.answer(
    "As too many reads that differ from the reference, *compared with the same "
    f"position in another sample*. In our simulated virus, the {mutations:,} highest "
    f"rates include on average {found.mean[0]:.1f} of the {mutations:,} mutations, "
    f"and the {mutations:,} largest rises over the references include "
    f"{found.mean[1]:.1f}. {lesson}"
)
