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
#       pairs: 300
#       replications: 2000
#     quick:
#       pairs: 10
#       replications: 50
# ---

# %% [markdown]
# # Calling the mutations
#
# **Question.** Do the slides' analyses find the mutations, and are their false discovery rates honest?
#
# **Answer.** When the model is true, yes: in our simulated virus at most {{ worst_fdr }} of the calls are false. When the noise
# has heavy tails they are not honest, and {{ heavy_alarms }} of samples with no mutation get a call. The rule for tumours needs one
# correction, without which it can never call anything.
#
# ## What the slides say
#
# Slides 32 and 33 show the p-values and the discoveries for the virus. Slides 35 and 36 find that the tumour's null is too
# wide, and mend it with an empirical null. Slide 37 adds an effect size and a calling rule, and slide 38 reports the totals.
# The real counts are not available to us, so **everything here is [simulated](designs.py)**.

# %% tags=["remove-cell"]
import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from calibayes import fdr, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Probability, Seed, Size
from calibayes.papers.klaus2012 import slides
from calibayes.papers.klaus2012.slides_null import LogitNormal, Noise
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus
from calibayes.plots import style

chapter = Chapter("mutations/results")

# %% tags=["parameters"]
replications: Count = 200
pairs: Count = 30
seed: Seed = 2012
noises: list[Annotated[float, Field(ge=0, le=3)]] = [0.1, 0.2, 0.3, 0.5]
fraction: Probability = 0.001
depth: Size = 1_000_000
tail_df: Annotated[float, Field(gt=2)] = 3.0

# %% [markdown]
# ## The virus
#
# Each test sample gets its fitted null, [randomized p-values](discrete.py) and local false discovery rates. Positions below
# 0.2 are called.

# %%
generator = np.random.default_rng(seed)
virus = simulate_virus(rng=generator)
scans = [
    slides.scan_virus(virus.references, test, rng=generator) for test in virus.tests
]

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2)
pvalues, mutated = (
    np.concatenate([scan.pvalues for scan in scans]),
    np.tile(virus.mutated, 3),
)
left.hist(
    [pvalues[~mutated], pvalues[mutated]],
    np.linspace(0, 1, 21),
    stacked=True,
    color=[style.GREY, style.RED],
    label=["not mutated", "mutated"],
)
left.set(xlabel="Randomized p-value", ylabel="Positions")
lfdr, positions = (
    np.concatenate([scan.lfdr for scan in scans]),
    np.tile(np.arange(1, 301), 3),
)
right.plot(positions[~mutated], lfdr[~mutated], ".", color=style.GREY)
right.plot(positions[mutated], lfdr[mutated], "D", color=style.RED, markersize=4)
right.axhline(0.2, color=style.INK, linestyle=":", linewidth=1.2)
right.set(xlabel="Position", ylabel="Local fdr")
fig.legend(loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    "The p-values and the discoveries of three simulated virus samples. The mutations that are missed sit on positions with high error rates.",
    "Left: a flat histogram with a spike of mutations at zero. Right: most mutations lie at a local fdr of zero, and nearly all other positions near one.",
)

# %% [markdown]
# One data set proves little. We repeat the experiment at several levels of noise, and record the share of calls that are false
# (taken as 0 when there are none) and the share of mutations found. Three more cells have no mutations, or noise from
# Student's $t$ law with the same variance, or both.


# %%
def outcome(called, real):
    false_share = np.sum(called & ~real) / max(called.sum(), 1)
    return false_share, called[real].mean() if real.any() else np.nan


def virus_trial(cell, count, generator):
    noise, mutations, df = cell
    rows = []
    for _ in range(count):
        virus = simulate_virus(
            300, mutations, fraction, depth, noise=noise, tail_df=df, rng=generator
        )
        scan = slides.scan_virus(virus.references, virus.tests[0], rng=generator)
        rows.append(outcome(scan.called, virus.mutated))
    return dict(zip(["fdr", "power"], np.transpose(rows), strict=True))


cells = [(noise, 14, None) for noise in noises] + [
    (0.2, 0, None),
    (0.2, 14, tail_df),
    (0.2, 0, tail_df),
]
results = simulate.summarize(virus_trial, cells, replications, seed, chunk=50)


# %% tags=["hide-input"]
def tidy(labels, results):
    columns = [
        {
            key: value
            for name, tally in cell.items()
            for key, value in [(name, tally.mean), (f"{name}_se", tally.se)]
        }
        for cell in results
    ]
    return pd.concat([pd.DataFrame(labels), pd.DataFrame(columns)], axis=1)


study = tidy(
    [
        {"tails": "heavy" if df else "normal", "noise": noise, "mutations": count}
        for noise, count, df in cells
    ],
    results,
)
chapter.table(
    study,
    "The realised false discovery rate and power of the virus analysis. With no mutations, the rate is the share of samples that get any call.",
    name="mutations-virus-study",
    digits=3,
)
normal, heavy_null = study[study.tails == "normal"], study.iloc[-1]
fig, ax = style.subplots()
curve = normal[normal.mutations > 0].sort_values("noise")
ax.errorbar(curve.noise, curve.power, 2 * curve.power_se, marker="o", label="power")
ax.errorbar(
    curve.noise,
    curve.fdr,
    2 * curve.fdr_se,
    marker="s",
    linestyle="--",
    color=style.RED,
    label="false discovery rate",
)
ax.set(xlabel="Noise σ", ylabel="Share", ylim=(-0.03, 1))
ax.legend()
chapter.figure(
    fig,
    "With normal noise the analysis stays honest, and pays for more noise in power. Bars are two standard errors.",
    "As the noise grows, the power falls steeply while the false discovery rate stays close to zero.",
)
chapter.quote(worst_fdr=f"{normal.fdr.max():.1%}", heavy_alarms=f"{heavy_null.fdr:.0%}")
as_planned = replications >= 200 and (fraction, depth) == (0.001, 1_000_000)
chapter.confirm(
    "mutations-virus-calls",
    (normal.fdr + simulate.tolerance(len(normal)) * normal.fdr_se < 0.2).all()
    and curve.power.iloc[0] > 0.7,
    f"In simulation the realised false discovery rate is at most {normal.fdr.max():.1%}. Power is {curve.power.iloc[0]:.0%} at "
    f"σ = {curve.noise.iloc[0]:g} and {curve.power.iloc[-1]:.0%} at σ = {curve.noise.iloc[-1]:g}.",
    decidable=as_planned and min(noises) == 0.1 and max(noises) <= 0.5,
)
chapter.confirm(
    "mutations-heavy-tails-mislead",
    heavy_null.fdr - simulate.tolerance() * heavy_null.fdr_se > 0.2,
    f"With no mutations, {heavy_null.fdr:.0%} of samples get a call under Student noise on {tail_df:g} degrees of freedom, against "
    f"{normal.fdr.iloc[-1]:.1%} under normal noise.",
    decidable=as_planned and tail_df == 3,
)
chapter.unverifiable(
    "mutations-virus-results",
    "The figures are missing from our copy, and the virus counts are not available to us.",
)

# %% [markdown]
# ## The tumour's null
#
# The slides find too few p-values near the ends, and conclude that the null is too wide. They fit an empirical null to
# $z = \Phi^{-1}(r)$, the standard normal quantile of the randomized p-value $r$. That flattens the histogram but leaves an
# excess at both 0 and 1.
#
# One simple cause would give both pictures, though we cannot know that it was at work. If the noise has heavy tails, a normal law of the same variance is too wide in the middle
# and too narrow far out. We simulate that, with no mutations.

# %%
wide = Noise(0.0, 0.5)
pair = simulate_pair(
    20_000,
    0,
    depth=30_000,
    losses=0,
    normal_noise=Noise(0, 0.3),
    tumour_noise=wide,
    tail_df=3,
    rng=generator,
)
prior = LogitNormal((1 - 2 * pair.genotype) * special.logit(pair.error_rates), 0.3**2)
before = prior.given(*pair.normal).plus(wide).pvalues(*pair.tumour, generator)
empirical = fdr.fit(special.ndtri(before))
after = stats.norm.cdf(empirical.scores, empirical.null_centre, empirical.null_width)

# %% tags=["hide-input"]
fig, axes = style.subplots(1, 2, sharey=True)
for ax, values, title in zip(
    axes, [before, after], ["The model's null", "The empirical null"], strict=True
):
    ax.hist(values, np.linspace(0, 1, 41), density=True, color=style.BLUE)
    ax.axhline(1, color=style.INK, linestyle=":", linewidth=1.2)
    ax.set(title=title, xlabel="Randomized p-value")
axes[0].set_ylabel("Density")
chapter.figure(
    fig,
    "A simulated pair with heavy-tailed noise shows what slides 35 and 36 describe: a hump, and then a flat histogram with an excess at each end.",
    "Left: a histogram with a hump in the middle. Right: a level histogram whose first and last bars are tall.",
)
# The ends are left out, since the slides expect an excess there. A flat histogram gives 1.
hump = [
    np.mean(abs(p - 0.5) < 0.2) / np.mean(abs(abs(p - 0.5) - 0.3) < 0.1)
    for p in (before, after)
]
chapter.confirm(
    "mutations-underdispersion",
    hump[0] > 1.3
    and empirical.null_width < 0.9
    and abs(hump[1] - 1) < (hump[0] - 1) / 2,
    f"In simulation a null that is too wide makes the middle of the histogram {hump[0]:.2f} times as high as its flanks. The empirical null has width "
    f"{empirical.null_width:.2f}, and brings that to {hump[1]:.2f}.",
)
chapter.unverifiable(
    "mutations-pair-7",
    f"The figures and the counts of pair 7 are not available to us. Heavy-tailed noise gives the same pattern, with "
    f"{np.mean(abs(after - 0.5) > 0.495):.1%} of p-values in the outer 1%.",
)

# %% [markdown]
# The slides blame the logit scale, on which a trifling change in a small rate looks large. The slope of the logit is
# $1/(p(1-p))$, so their example must have a rate a little under 1%.


# %%
def stretched(rate):
    return special.logit(rate + 0.002) - special.logit(rate)


example = optimize.brentq(lambda rate: stretched(rate) - 0.25, 1e-6, 0.5)

# %% tags=["hide-input"]
chapter.confirm(
    "mutations-logit-exaggerates",
    np.isclose(0.002 / ((example + 0.001) * (0.999 - example)), 0.25, rtol=0.01)
    and stretched(0.5) < 0.01,
    f"A rise from {example:.4f} to {example + 0.002:.4f} is 0.25 on the logit scale. The same rise from ½ is {stretched(0.5):.3f}.",
)

# %% [markdown]
# ## The effect size
#
# So slide 37 asks for a change that is large as well as significant. It defines $\Delta$ as the observed difference times
# the local fdr, and calls a position if $\text{fdr} < 0.1$ and $|\Delta| > 0.25$. But a difference of rates is at most 1, so
# the first condition forces $|\Delta| < 0.1$. The weight must be the probability that the rates *differ*:
#
# $$\Delta_{ij} = (1 - \text{fdr}_{ij}) \left( \frac{y_{ij}}{N_{ij}} - \frac{x_{ij}}{N_{ij}} \right).$$
#
# This is the posterior mean of the change, if the observed difference stands in for its size. Our copy may have lost a
# $\ne$ from the slide's $P(p = q \mid x, y)$, but its next step, which equates that with the fdr, would still need the correction.

# %%
rates, false_rates = np.linspace(0, 1, 21), np.linspace(0, 0.1, 11)[:, None, None]
largest_as_written = np.abs(false_rates * np.subtract.outer(rates, rates)).max()

pair = simulate_pair(tail_df=3, rng=generator)
scan = slides.scan_pair(pair.others, pair.normal, pair.tumour, rng=generator)
changed, large = pair.change != 0, np.abs(pair.change) > 0.39

# %% tags=["hide-input"]
fig, ax = style.subplots()
z = np.clip(scan.mixture.scores, -9, 9)
ax.plot(z[~changed], scan.change[~changed], ".", color=style.GREY, label="unchanged")
ax.plot(
    z[changed],
    scan.change[changed],
    "D",
    color=style.RED,
    markersize=4,
    label="changed",
)
for edge in (-0.25, 0.25):
    ax.axhline(edge, color=style.INK, linestyle=":", linewidth=1.2)
ax.set(xlabel="z-score, −Φ⁻¹(r), cut off at ±9", ylabel="Corrected effect size Δ")
ax.legend(loc="upper left")
chapter.figure(
    fig,
    "A simulated pair with heavy-tailed noise. Some unchanged positions have extreme z-scores but almost no effect, and the rule on Δ (dotted) sets them aside. It sets aside small real changes too.",
    "Grey points lie along zero at all z-scores. Red points lie at the far left and right, most of them beyond the dotted lines.",
)
chapter.correct(
    "mutations-effect-size",
    largest_as_written < 0.25
    and np.isclose(slides.expected_change(0.05, 0.1, 0.5), 0.38)
    and scan.called[large].mean() > 0.5,
    f"The weight must be 1 − fdr. As written, fdr < 0.1 keeps |Δ| below {largest_as_written:.1f}, so nothing can be called. "
    f"Corrected, the rule calls {scan.called[changed].sum()} of {changed.sum()} changes in one simulated pair.",
)

# %% [markdown]
# We repeat this too, with and without the condition on $\Delta$.


# %%
def pair_trial(df, count, generator):
    rows = []
    for _ in range(count):
        pair = simulate_pair(tail_df=df, rng=generator)
        scan = slides.scan_pair(pair.others, pair.normal, pair.tumour, rng=generator)
        rules = scan.lfdr < 0.1, scan.called
        rows.append([outcome(called, pair.change != 0) for called in rules])
    return {"fdr": np.array(rows)[..., 0], "power": np.array(rows)[..., 1]}


pair_results = simulate.summarize(pair_trial, [None, tail_df], pairs, seed, chunk=10)

# %% tags=["hide-input"]
pair_study = tidy(
    [
        {"tails": tails, "rule": ["fdr < 0.1", "and |Δ| > 0.25"]}
        for tails in ("normal", "heavy")
    ],
    pair_results,
)
pair_study = pair_study.explode(
    list(pair_study.columns[1:]), ignore_index=True
).infer_objects()
chapter.table(
    pair_study,
    "The realised false discovery rate and power of the tumour analysis.",
    name="mutations-tumour-study",
    digits=3,
)
both = pair_study[pair_study.rule != "fdr < 0.1"]
chapter.confirm(
    "mutations-calling-rule",
    (both.fdr + simulate.tolerance(2) * both.fdr_se < 0.1).all()
    and (both.power > 0.5).all(),
    f"With Δ corrected, at most {both.fdr.max():.1%} of simulated calls are false, and {both.power.min():.0%} or more of the changes are "
    f"found. Under heavy-tailed noise the fdr alone lets {pair_study.fdr.iloc[2]:.0%} of its calls be false.",
    decidable=pairs >= 30 and tail_df >= 3,
)

# %% [markdown]
# ## Verdict
#
# Both analyses work on data from their own models, and the condition on $\Delta$ is a real safeguard against the model's thin
# tails. Its price is that no mutation in fewer than a quarter of the reads can be called.
#
# Slide 38 reports 427 calls among about 309,000 positions, 22% of them in repetitive regions, against 36% in the earlier analysis of
# [Natsoulis and others (2011)](../../book/references/mutations.bib#natsoulis2011). We cannot check these figures. The slide is careful to say only that they *may* show higher power: without a
# list of the true mutations, more calls could also be more false ones.

# %% tags=["hide-input"]
chapter.unverifiable(
    "mutations-total-calls",
    "The lymphoma counts are not available to us, and a simulation cannot stand in for them.",
)
chapter.unverifiable(
    "mutations-repeat-shares",
    "We have neither list of calls, nor the annotation of repetitive regions.",
)
chapter.unverifiable(
    "mutations-repeats-mislead",
    "This needs reads mapped to a genome with known truth. The slides' models, and so our simulations, have no mapping step.",
)
chapter.unverifiable(
    "mutations-higher-power",
    "We have neither list of calls, and a comparison of power would also need the true mutations.",
)
