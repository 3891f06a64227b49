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
#
# **Answer.** As too many reads that differ from the reference, *compared with the same position in another sample*. A
# high rate alone is weak evidence. In our simulated virus, the 14 highest rates include on average {{ by_rate }} of the 14
# mutations, and the 14 largest rises over the reference include {{ by_rise }}.
#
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
# The slides speak of RNA-Seq, in their title and on slides 3, 17 and 39. We take that for a slip. The experiments that they
# describe look for mutations at positions of a genome and measure no expression, and the paper's abstract says that it
# detects DNA mutations. This rests on reading, and no computation of ours can test it, so the ledger lists it as
# unverifiable. Nothing else depends on it: both kinds of experiment lead to many tests on counts.

# %% tags=["remove-cell"]
import numpy as np
import pandas as pd

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.klaus2012.slides import expected_change
from calibayes.papers.klaus2012.slides_fit import baseline
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus
from calibayes.plots import style

chapter = Chapter("mutations/designs")

# %% tags=["parameters"]
replications: Count = 100
seed: Seed = 2012

# %% [markdown]
# ## A virus with known mutations
#
# A synthetic sequence is read in three reference samples, and in three samples to which a little of a mutated sequence has
# been added. We simulate 300 positions at a depth near a million, with 14 mutations carried by one molecule in a thousand.
# That is about as common as the errors are.


# %%
def two_scores(virus):
    rate = virus.tests[0].rates
    return {"rate": rate, "rise": rate / baseline(*virus.references)}


virus = simulate_virus(rng=seed)
scores = two_scores(virus)

# %% tags=["hide-input"]
fig, axes = style.subplots(2, 1, sharex=True)
positions = np.arange(1, virus.mutated.size + 1)
for ax, score, label in zip(
    axes, scores.values(), ["Error rate", "Rate over the references'"], strict=True
):
    ax.semilogy(
        positions[~virus.mutated],
        score[~virus.mutated],
        ".",
        color=style.GREY,
        label="not mutated",
    )
    ax.semilogy(
        positions[virus.mutated],
        score[virus.mutated],
        "D",
        color=style.RED,
        label="mutated",
    )
    ax.set_ylabel(label)
axes[0].set_yticks([1e-4, 3e-4, 1e-3, 3e-3], ["0.01%", "0.03%", "0.1%", "0.3%"])
axes[0].minorticks_off()
axes[1].set_yticks([0.5, 1, 2, 5, 10], ["0.5", "1", "2", "5", "10"])
axes[1].minorticks_off()
axes[1].set_xlabel("Position")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    "Simulated virus data. The mutations have high rates, but so do many error-prone positions. Dividing by the reference samples' rate brings them out.",
    "Top: mutated positions lie in the upper part of a wide cloud. Bottom: they stand above a narrow band.",
)

# %% [markdown]
# We repeat the experiment, and judge each score in two ways: by the chance that a mutated position outscores an ordinary
# one, and by the number of mutations among the 14 highest scores.


# %%
def separation(score, truth):
    return np.mean(score[truth, None] > score[~truth])


def trial(name, count, generator):
    viruses = [simulate_virus(rng=generator) for _ in range(count)]
    runs = [(two_scores(virus)[name], virus.mutated) for virus in viruses]
    return {
        "separation": np.array([separation(*run) for run in runs]),
        "top": np.array(
            [truth[np.argsort(-score)[:14]].sum() for score, truth in runs]
        ),
    }


by_rate, by_rise = simulate.summarize(trial, ["rate", "rise"], replications, seed)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        [
            (name, *(x for tally in cell.values() for x in (tally.mean, tally.se)))
            for name, cell in [("rate", by_rate), ("rise", by_rise)]
        ],
        columns=["score", "separation", "separation_se", "in_top_14", "in_top_14_se"],
    ),
    "How well the error rate, and its rise over the references, pick out the mutations.",
    name="mutations-virus-scores",
    digits=3,
)
chapter.quote(
    by_rate=f"{by_rate['top'].mean:.1f}", by_rise=f"{by_rise['top'].mean:.1f}"
)
chapter.confirm(
    "mutations-virus-design",
    by_rate["separation"].mean > 0.7 and by_rise["separation"].mean > 0.95,
    f"In simulation a mutated position has the higher rate {by_rate['separation'].mean:.0%} of the time, and the larger rise "
    f"over the references {by_rise['separation'].mean:.1%} of the time.",
    decidable=replications >= 20,
)

# %% [markdown]
# ## A tumour and its matched normal
#
# Each lymphoma patient gives a sample of tumour and one of healthy tissue. People differ from the reference by
# inheritance, in half their reads or in all, so here a high rate means even less. What matters is a *difference* within the
# pair. We simulate 4,000 positions at a depth near 3,000, with 20 new mutations and 10 inherited variants of which the tumour
# has largely lost one copy.
#
# Slide 23 calls the tumour $x$ and the normal $y$, and slide 30 does the reverse. The effect size on slide 37 is
# $y/N - x/N$, which is positive for a new mutation only if **$x$ is the normal and $y$ the tumour**. We use those letters.

# %%
pair = simulate_pair(rng=seed)
normal, tumour, changed = pair.normal.rates, pair.tumour.rates, pair.change != 0
new = changed & (pair.genotype == 0)
as_on_slide_30 = expected_change(0, normal, tumour)[new]
as_on_slide_23 = expected_change(0, tumour, normal)[new]

# %% tags=["hide-input"]
fig, ax = style.subplots(height=4)
ax.plot(normal[~changed], tumour[~changed], ".", color=style.GREY, label="unchanged")
ax.plot(normal[new], tumour[new], "D", color=style.RED, label="new mutation")
ax.plot(
    normal[changed & ~new],
    tumour[changed & ~new],
    "s",
    color=style.BLUE,
    label="one copy lost",
)
ax.set(xlabel="Non-reference share in the normal, x/N", ylabel="In the tumour, y/N")
ax.legend(loc="lower right")
chapter.figure(
    fig,
    "A simulated pair. Nearly all positions sit at the origin, inherited variants lie along the diagonal, and changes lie off it.",
    "Grey points along the diagonal near zero, a half and one. Red points rise from the origin, and blue points lie far above and below the middle.",
)

# %% [markdown]
# ## Verdict
#
# Both designs work by comparison with a sample that shares the position's error rate. The
# [next chapter](variation.py) asks how far two such samples can differ when nothing has changed.

# %% tags=["hide-input"]
chapter.confirm(
    "mutations-tumour-design",
    separation(np.abs(tumour - normal), changed) > 0.99,
    f"In simulation the median difference within the pair is {np.median(np.abs(tumour - normal)[changed]):.2f} at changed positions "
    f"and {np.median(np.abs(tumour - normal)[~changed]):.4f} elsewhere.",
)
chapter.correct(
    "mutations-letters",
    (as_on_slide_23 < 0).all() and (as_on_slide_30 > 0).all(),
    f"The letters are swapped between the slides. With slide 23's, all {new.sum()} simulated new mutations get a negative effect "
    "size; with slide 30's (x normal, y tumour) all are positive.",
)
chapter.unverifiable(
    "mutations-rna-seq",
    "We read this as a slip: the slides describe searches for mutations, and the paper's abstract says that they are in DNA. "
    "A test by computation would need the reads, which we do not have.",
)
chapter.unverifiable(
    "mutations-virus-figure",
    "The figure is missing from our copy, and the virus counts are not available to us.",
)
