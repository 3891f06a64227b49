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
#       replications: 60
# ---

# %% [markdown]
# # Three sources of variation
#
# **Question.** Why do error rates differ when there is no mutation, and can deeper sequencing remove the differences?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import special

from calibayes import simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed
from calibayes.papers.klaus2012.slides import genotypes
from calibayes.papers.klaus2012.slides_fit import baseline, fit_noise
from calibayes.papers.klaus2012.slides_null import LogitNormal
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus
from calibayes.papers.klaus2012.tables import with_errors
from calibayes.plots import style

chapter = Chapter("mutations/variation")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Depth = Annotated[int, Field(ge=100_000, le=1_000_000_000)]

# %% tags=["parameters"]
replications: Count = 200  # simulated viruses in each cell
seed: Seed = 2012  # of the random numbers
depths: list[Depth] = [300_000, 1_000_000, 10_000_000, 100_000_000]  # mean depths

# %% [markdown]
# ## What the slides say
#
# Slide 25 names three sources, and a remedy for two of them.
#
# | source | what varies | remedy |
# |---|---|---|
# | finite depth | the count, which is binomial given its rate | |
# | position | the baseline rate $\mu_i$ | pool the samples |
# | sample | the rates of a whole sample | pool the positions |
#
# Slide 26 shows the variation between two reference samples of the tumour data. Ours are [simulated](designs.py).

# %% tags=["hide-input"]
others = simulate_pair(depth=20_000, rng=seed).others
first, second = others.rates[:2, (genotypes(*others)[:2] == 0).all(axis=0)]
fig, ax = style.subplots(height=4)
ax.loglog(first, second, ".", color=style.BLUE, markersize=2, alpha=0.5)
line = np.geomspace(3e-4, 3e-2, 100)
band = np.exp(2 * np.sqrt(2 / (20_000 * line)))
ax.plot(line, line, color=style.INK, linewidth=1, label="equal rates")
ax.plot(
    np.r_[line, np.nan, line],
    np.r_[line * band, np.nan, line / band],
    "--",
    color=style.RED,
    linewidth=1.2,
    label="95% range from depth alone",
)
ax.set(xlabel="Error rate in one normal sample", ylabel="In another")
ax.legend(loc="upper left")
chapter.figure(
    fig,
    "Two simulated normal samples at a depth near 20,000. Position stretches the "
    "cloud along the diagonal. Any difference in the samples' biases moves it off "
    "the diagonal, and their noise makes it wider than depth alone allows.",
    "An elongated cloud of points on log axes, wider than a dashed funnel drawn "
    "round the diagonal.",
)

# %% [markdown]
# ## Adding them up
#
# On the scale $\operatorname{logit} p = \ln(p/(1-p))$ the three sources add. Let $\delta_j$ be the bias of sample $j$, which is
# common to all its positions, and $\sigma$ the standard deviation of its noise, which is not. Then
#
# $$\operatorname{logit} \frac{x_{ij}}{N_{ij}} \approx \operatorname{logit} \mu_i + \delta_j + \varepsilon_{ij},$$
#
# $$\operatorname{Var} \varepsilon_{ij} \approx \frac{1}{N_{ij}\, \mu_i (1 - \mu_i)} + \sigma^2 .$$
#
# The first term is the binomial one, by the delta method. It vanishes with depth, and $\sigma^2$ does not. We measure the
# variance with and without noise, and count how often a plain binomial test rejects.


# %%
def trial(cell, count, generator):
    depth, noise = cell
    rows = []
    for _ in range(count):
        virus = simulate_virus(mutations=0, depth=depth, noise=noise, rng=generator)
        x, n = virus.tests[0]
        centre = special.logit(virus.error_rates) + virus.biases[3]
        binomial = 1 / (n * special.expit(centre) * special.expit(-centre))
        squares = (special.logit((x + 0.5) / (n + 1)) - centre) ** 2
        rows.append([squares, binomial + noise**2, squares / binomial > 1.96**2])
    variance, formula, rejected = np.mean(rows, axis=2).T
    return {"variance": variance, "formula": formula, "rejected": rejected}


cells = [(depth, noise) for noise in (0.0, 0.1) for depth in sorted(set(depths))]
results = simulate.summarize(trial, cells, replications, seed)
table = pd.DataFrame(
    {"depth": depth, "noise": noise, **with_errors(tallies)}
    for (depth, noise), tallies in zip(cells, results, strict=True)
)

# %% tags=["hide-input"]
chapter.table(
    table,
    "The variance of the logit error rate about its expected value, and the share of "
    "positions that a binomial test at 5% rejects.",
    name="mutations-variation",
    labels={
        "noise": "noise σ",
        "formula": "by the formula",
        "rejected": "share rejected",
    },
    digits=3,
)
fig, ax = style.subplots()
for (noise, part), marker in zip(
    table.sort_values("depth").groupby("noise"), "os", strict=True
):
    (curve,) = ax.loglog(part.depth, np.sqrt(part.formula), linewidth=1)
    ax.loglog(
        part.depth,
        np.sqrt(part.variance),
        marker,
        color=curve.get_color(),
        label=f"σ = {noise:g}",
    )
ax.set(xlabel="Depth", ylabel="Standard deviation of the logit rate")
ax.legend()
chapter.figure(
    fig,
    "Simulation (points) and the formula (lines). No depth takes the standard "
    "deviation below the noise σ.",
    "The standard deviation of the logit rate against the depth, with and without "
    "noise between samples.",
)

# %%
# The delta method's own error is of the order of one over the expected count.
allowed = 0.05 * table.formula + simulate.tolerance(len(table)) * table.variance_se
chapter.confirm(
    "mutations-depth-variation",
    (abs(table.variance - table.formula) < allowed).all(),
    "The simulated variance is within "
    f"{abs(table.variance / table.formula - 1).max():.1%} of the binomial term plus "
    f"σ², in all {len(table)} cells.",
    decidable=replications >= 50 and min(depths) >= 300_000,
)

# %% [markdown]
# ## The two remedies
#
# Averaging three reference samples should cut the error of the baseline by a factor of $\sqrt 3$. And 300 positions should
# give a sample's bias to about $1/\sqrt{300}$ of the scatter at one of them. Only differences between biases can be known,
# since adding a constant to every $\delta_j$ and taking it from every $\operatorname{logit}\mu_i$ changes nothing.


# %%
def remedies(_, count, generator):
    rows = []
    for _ in range(count):
        virus = simulate_virus(mutations=0, rng=generator)
        truth, (x, n) = special.logit(virus.error_rates), virus.references
        one, three = (
            np.var(special.logit(baseline(x[:used], n[:used])) - truth)
            for used in (1, 3)
        )
        bias = fit_noise(*virus.tests[0], LogitNormal(truth)).bias
        rows.append([one, three, (bias - virus.biases[3]) ** 2])
    return {"squares": rows}


(pooling,) = simulate.summarize(remedies, [None], replications, seed)

# %% tags=["hide-input"]
names = ["baseline from one sample", "baseline from three", "bias from 300 positions"]
chapter.table(
    pd.DataFrame(
        {"estimate": name, **with_errors(pooling, row)}
        for row, name in enumerate(names)
    ),
    "The errors on the logit scale.",
    name="mutations-pooling",
    digits=3,
    labels={"squares": "mean squared error"},
)

# %% [markdown]
# ## Verdict
#
# Pooling deals with the position and with the sample's bias. What is left is the noise $\sigma$, which the
# [models](models.py) must include in their null.

# %%
one, three, bias = np.sqrt(pooling["squares"].mean)
chapter.confirm(
    "mutations-position-variation",
    abs(one / three / np.sqrt(3) - 1) < 0.1,
    f"In simulation the baseline's error on the logit scale falls from {one:.3f} with "
    f"one sample to {three:.3f} with three.",
    decidable=replications >= 50,
)
chapter.confirm(
    "mutations-sample-variation",
    bias < 2 * one / np.sqrt(300),
    f"In simulation 300 positions give a sample's bias to {bias:.4f}, where one "
    f"position would give it to {one:.2f}.",
    decidable=replications >= 50,
)

# %% tags=["hide-input"]
chapter.unverifiable(
    "mutations-variation-figure",
    "The figure is missing from our copy, and the lymphoma counts are not available "
    "to us.",
)
noisy = table[table.noise > 0]
typical = noisy.loc[np.log(noisy.depth / 1e6).abs().idxmin()]
chapter.answer(
    "They differ by chance, by position and by sample. Depth removes only the first. "
    f"In our simulated virus at a depth of {typical.depth:,.0f}, a binomial test that "
    f"ignores the noise between samples rejects {typical.rejected:.0%} of unmutated "
    "positions at the 5% level, even when it is told each position's rate and each "
    "sample's bias."
)
