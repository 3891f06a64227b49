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

# %% tags=["remove-input"]
from functools import partial

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from calibayes import simulate
from calibayes.book import Annotated, Chapter, Count, Field, Probability, Seed, Size
from calibayes.papers.klaus2012 import slides
from calibayes.papers.klaus2012.slides_null import LogitNormal, Noise
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus
from calibayes.papers.klaus2012.tables import with_errors
from calibayes.plots import style

chapter = Chapter("mutations/results")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Positions = Annotated[Size, Field(ge=100, le=1_000_000)]
Depth = Annotated[Size, Field(ge=20)]
Losses = Annotated[int, Field(ge=0)]
Range = Annotated[list[Probability], Field(min_length=2, max_length=2)]
Spread = Annotated[float, Field(ge=0, le=3)]
Spreads = tuple[Spread, Spread]
Bias = Annotated[float, Field(ge=-2, le=2)]
Biases = tuple[Bias, Bias]
TailDf = Annotated[float, Field(gt=2)]

# %% tags=["parameters"]
replications: Count = 120  # simulated viruses in each cell
pairs: Count = 20  # simulated tumours in each cell
seed: Seed = 2012  # of the random numbers
positions: Positions = 300  # in the virus
mutations: Size = 14  # mutated positions in the virus
fraction: Probability = 0.001  # the share of molecules with each mutation
depth: Size = 1_000_000  # the virus's mean depth
noises: list[Spread] = [0.1, 0.2, 0.3, 0.5]  # the virus's σ
threshold: Probability = 0.2  # the local fdr below which the virus gets a call
tail_df: TailDf = 3.0  # degrees of freedom of the heavy-tailed noise
tail_noise: Spread = 0.2  # the virus's σ where the tails are compared
pair_positions: Positions = 4000  # in the tumour and its normal
pair_mutations: Size = 20  # new mutations in the tumour
pair_fractions: Range = [0.1, 0.6]  # the range of their shares of its molecules
pair_losses: Losses = 10  # inherited variants of which it loses a copy
pair_depth: Depth = 3000  # its mean depth
pair_biases: Biases = [0.1, -0.1]  # δ and η
pair_noises: Spreads = [0.3, 0.2]  # σ and τ
pair_threshold: Probability = 0.1  # the local fdr below which the tumour gets a call
least_change: Probability = 0.25  # the size of Δ that such a call also needs

# %% [markdown]
# ## What the slides say
#
# Slides 32 and 33 show the p-values and the discoveries for the virus. Slides 35 and 36 find that the tumour's null is too
# wide, and mend it with an empirical null. Slide 37 adds an effect size and a calling rule, and slide 38 reports the totals.
# The real counts are not available to us, so **everything here is [simulated](designs.py)**.
#
# ## The virus
#
# Each test sample gets its fitted null, [randomized p-values](discrete.py) and local false discovery rates. Positions below
# the threshold are called.

# %%
generator = np.random.default_rng(seed)
draw_virus = partial(simulate_virus, positions, fraction=fraction, depth=depth)
scan_virus = partial(slides.scan_virus, threshold=threshold)
virus = draw_virus(mutations, noise=min(noises), rng=generator)
scans = [scan_virus(virus.references, test, rng=generator) for test in virus.tests]

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2)
pvalues = np.concatenate([scan.pvalues for scan in scans])
lfdr = np.concatenate([scan.lfdr for scan in scans])
mutated, places = np.tile(virus.mutated, 3), np.tile(np.arange(1, positions + 1), 3)
left.hist(
    [pvalues[~mutated], pvalues[mutated]],
    np.linspace(0, 1, 21),
    stacked=True,
    color=[style.GREY, style.RED],
    label=["not mutated", "mutated"],
)
left.set(xlabel="Randomized p-value", ylabel="Positions")
right.plot(places[~mutated], lfdr[~mutated], ".", color=style.GREY)
right.plot(places[mutated], lfdr[mutated], "D", color=style.RED, markersize=4)
right.axhline(threshold, color=style.INK, linestyle=":", linewidth=1.2)
right.set(xlabel="Position", ylabel="Local fdr")
fig.legend(loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    "The p-values and the discoveries of three simulated virus samples with σ = "
    f"{min(noises):g}. Of their {mutated.sum():,} mutations, "
    f"{np.sum(lfdr[mutated] < threshold):,} lie below the dotted threshold and are "
    "called.",
    "Left: a histogram of p-values. Right: the local fdr along the sequence. "
    "Mutations are marked in both.",
)

# %% [markdown]
# One data set proves little. We repeat the experiment at each level of noise, and record the share of calls that are false
# (taken as 0 when there are none) and the share of mutations found. Three more cells have no mutations, or noise from
# Student's $t$ law with the same variance, or both.


# %%
def outcome(called, real):
    false_share = np.sum(called & ~real) / max(called.sum(), 1)
    return false_share, called[real].mean() if real.any() else np.nan


def virus_trial(cell, count, generator):
    df, noise, planted = cell
    rows = []
    for _ in range(count):
        virus = draw_virus(planted, noise=noise, tail_df=df, rng=generator)
        scan = scan_virus(virus.references, virus.tests[0], rng=generator)
        rows.append(outcome(scan.called, virus.mutated))
    return dict(zip(["fdr", "power"], np.transpose(rows), strict=True))


# %%
cells = [(None, noise, mutations) for noise in sorted(set(noises))]
cells += [
    (None, tail_noise, 0),
    (tail_df, tail_noise, mutations),
    (tail_df, tail_noise, 0),
]
results = simulate.summarize(virus_trial, cells, replications, seed, chunk=40)
study = pd.DataFrame(
    {
        "tails": "heavy" if df else "normal",
        "noise": noise,
        "mutations": planted,
        **with_errors(tallies),
    }
    for (df, noise, planted), tallies in zip(cells, results, strict=True)
)
curve, normal, quiet, heavy = study[:-3], study[:-2], study.iloc[-3], study.iloc[-1]

# %% tags=["hide-input"]
LABELS = {"fdr": "share of calls false", "power": "share found"}
chapter.table(
    study,
    "The realised false discovery rate and power of the virus analysis. With no "
    "mutations, the rate is the share of samples that get any call.",
    name="mutations-virus-study",
    digits=3,
    labels={"noise": "noise σ", **LABELS},
)
fig, ax = style.subplots()
bars = 2 * curve[["power_se", "fdr_se"]].fillna(0)
ax.errorbar(curve.noise, curve.power, bars.power_se, marker="o", label="power")
ax.errorbar(
    curve.noise,
    curve.fdr,
    bars.fdr_se,
    fmt="s--",
    color=style.RED,
    label="false discovery rate",
)
ax.axhline(threshold, color=style.INK, linestyle=":", linewidth=1.2, label="threshold")
ax.set(xlabel="Noise σ", ylabel="Share", ylim=(-0.03, 1.03))
ax.legend()
chapter.figure(
    fig,
    "The virus analysis under normal noise, with bars of two standard errors. If the "
    "local rates are honest, the share of false calls stays below the threshold.",
    "Power and the false discovery rate against the noise, with a dotted line at the "
    "threshold.",
)

# %%
as_planned = replications >= 100 and (
    positions,
    mutations,
    fraction,
    depth,
    threshold,
    tail_noise,
) == (300, 14, 0.001, 10**6, 0.2, 0.2)
chapter.confirm(
    "mutations-virus-calls",
    (normal.fdr + simulate.tolerance(len(normal)) * normal.fdr_se < 0.2).all()
    and curve.power.iloc[0] > 0.7,
    "In simulation the realised false discovery rate is at most "
    f"{normal.fdr.max():.1%}. Power is {curve.power.iloc[0]:.0%} at σ = "
    f"{curve.noise.iloc[0]:g}, the least noise tried.",
    decidable=as_planned and min(noises) == 0.1 and max(noises) <= 0.5,
)
chapter.confirm(
    "mutations-heavy-tails-mislead",
    heavy.fdr - simulate.tolerance() * heavy.fdr_se > 0.2,
    f"With no mutations, {heavy.fdr:.0%} of samples get a call under Student noise on "
    f"{tail_df:g} degrees of freedom, against {quiet.fdr:.1%} under normal noise.",
    decidable=as_planned and tail_df == 3,
)

# %% tags=["hide-input"]
chapter.unverifiable(
    "mutations-virus-results",
    "The figures are missing from our copy, and the virus counts are not available "
    "to us.",
)

# %% [markdown]
# ## The tumour's null
#
# The slides find too few p-values near the ends, and conclude that the null is too wide. They fit an empirical null to
# $z = \Phi^{-1}(r)$, the standard normal quantile of the randomized p-value $r$. That flattens the histogram but leaves an
# excess at both 0 and 1.
#
# One simple cause would give both pictures, though we cannot know that it was at work. If the noise has heavy tails, a normal law of the same variance is too wide in the middle
# and too narrow far out. We simulate one fixed example of that, with no mutations.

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
empirical = slides.fit_scores(special.ndtri(before), "empirical")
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
    "A simulated pair with heavy-tailed noise shows what slides 35 and 36 describe: "
    "a hump, and then a flatter histogram with an excess at each end.",
    "Left: a histogram with a hump in the middle. Right: a nearly level histogram "
    "whose first and last bars are tall.",
)

# %%
# A flat histogram gives 1. The ends, where the slides see an excess, are left out.
hump = [
    np.mean(abs(p - 0.5) < 0.2) / np.mean(abs(abs(p - 0.5) - 0.3) < 0.1)
    for p in (before, after)
]
chapter.confirm(
    "mutations-underdispersion",
    hump[0] > 1.3
    and empirical.null_width < 0.9
    and abs(hump[1] - 1) < (hump[0] - 1) / 2,
    "In simulation a null that is too wide makes the middle of the histogram "
    f"{hump[0]:.2f} times as high as its flanks. The empirical null has width "
    f"{empirical.null_width:.2f}, and brings that to {hump[1]:.2f}.",
)
chapter.unverifiable(
    "mutations-pair-7",
    "The figures and the counts of pair 7 are not available to us. Heavy-tailed "
    f"noise gives the same pattern, with {np.mean(abs(after - 0.5) > 0.495):.1%} of "
    "p-values in the outer 1%.",
)

# %% [markdown]
# The slides blame the logit scale, on which a trifling change in a small rate looks large. The slope of the logit is
# $1/(p(1-p))$, so their example must have a rate a little under 1%.


# %%
def stretched(rate):
    return special.logit(rate + 0.002) - special.logit(rate)


example = optimize.brentq(lambda rate: stretched(rate) - 0.25, 1e-6, 0.5)
chapter.confirm(
    "mutations-logit-exaggerates",
    np.isclose(0.002 / ((example + 0.001) * (0.999 - example)), 0.25, rtol=0.01)
    and stretched(0.5) < 0.01,
    f"A rise from {example:.4f} to {example + 0.002:.4f} is 0.25 on the logit scale. "
    f"The same rise from ½ is {stretched(0.5):.3f}.",
)

# %% [markdown]
# ## The effect size
#
# So slide 37 asks for a change that is large as well as significant. It defines $\Delta$ as the observed difference times
# the local fdr, and calls a position if $\text{fdr} < 0.1$ and $|\Delta| > 0.25$. But a difference of rates is at most 1, so
# the first condition forces $|\Delta| < 0.1$, and nothing could be called. Slide 38 reports hundreds of calls, so the analysis
# itself must have weighted by the probability that the rates *differ*:
#
# $$\Delta_{ij} = (1 - \text{fdr}_{ij}) \left( \frac{y_{ij}}{N_{ij}} - \frac{x_{ij}}{N_{ij}} \right).$$
#
# This is the posterior mean of the change, if the observed difference stands in for its size. Our copy may have lost a
# $\ne$ from the slide's $P(p = q \mid x, y)$, but its next step, which equates that with the fdr, would still need the correction.
# The slip may come from the paper that the slides present, which we have not compared with them.

# %%
example = simulate_pair(1000, 10, (0.5, 0.6), losses=0, rng=generator)
scan = slides.scan_pair(example.others, example.normal, example.tumour, rng=generator)
difference = example.tumour.rates - example.normal.rates
as_written = (scan.lfdr < 0.1) & (np.abs(scan.lfdr * difference) > 0.25)
found = scan.called[example.change != 0].sum()
chapter.correct(
    "mutations-effect-size",
    not as_written.any()
    and found >= 9
    and np.allclose(scan.change, difference - scan.lfdr * difference),
    "The weight must be 1 − fdr. Of 10 simulated mutations that are each in half the "
    f"reads or more, the rule as written calls {as_written.sum()}, as it must for any "
    f"data. Corrected, it calls {found}.",
)

# %% [markdown]
# We now try the corrected rule on many pairs, with and without its condition on $\Delta$.

# %%
normal_noise, tumour_noise = map(Noise, pair_biases, pair_noises)
design = pair_positions, pair_mutations, sorted(pair_fractions), pair_depth
rule = {"threshold": pair_threshold, "least_change": least_change}


def scan_a_pair(df, generator):
    noises = {"normal_noise": normal_noise, "tumour_noise": tumour_noise}
    pair = simulate_pair(
        *design, losses=pair_losses, **noises, tail_df=df, rng=generator
    )
    scan = slides.scan_pair(
        pair.others, pair.normal, pair.tumour, **rule, rng=generator
    )
    return scan, pair.change != 0


def pair_trial(df, count, generator):
    runs = (scan_a_pair(df, generator) for _ in range(count))
    rows = np.array(
        [
            [outcome(scan.lfdr < pair_threshold, real), outcome(scan.called, real)]
            for scan, real in runs
        ]
    )
    return {"fdr": rows[..., 0], "power": rows[..., 1]}


# %%
rules = [f"fdr < {pair_threshold:g}", f"and |Δ| > {least_change:g}"]
pair_results = simulate.summarize(pair_trial, [None, tail_df], pairs, seed, chunk=10)
pair_study = pd.DataFrame(
    {"tails": tails, "rule": name, **with_errors(tallies, row)}
    for tails, tallies in zip(["normal", "heavy"], pair_results, strict=True)
    for row, name in enumerate(rules)
)

# %% tags=["hide-input"]
scan, changed = scan_a_pair(tail_df, generator)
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
for edge in (-least_change, least_change):
    ax.axhline(edge, color=style.INK, linestyle=":", linewidth=1.2)
ax.set(xlabel="z-score, −Φ⁻¹(r), cut off at ±9", ylabel="Corrected effect size Δ")
ax.legend(loc="upper left")
chapter.figure(
    fig,
    "One simulated pair with heavy-tailed noise. The condition on Δ sets aside "
    "whatever lies between the dotted lines, however extreme its z-score.",
    "The effect size against the z-score, with the changed positions marked.",
)
chapter.table(
    pair_study,
    "The realised false discovery rate and power of the tumour analysis.",
    name="mutations-tumour-study",
    digits=3,
    labels=LABELS,
)

# %%
both, alone = pair_study[pair_study.rule == rules[1]], pair_study.iloc[2]
usual = (4000, 20, [0.1, 0.6], 3000), 10, Noise(0.1, 0.3), Noise(-0.1, 0.2), 0.1, 0.25
chapter.confirm(
    "mutations-calling-rule",
    (both.fdr + simulate.tolerance(2) * both.fdr_se < 0.1).all()
    and (both.power > 0.5).all(),
    f"With both conditions, at most {both.fdr.max():.1%} of simulated calls are "
    f"false, and {both.power.min():.0%} or more of the changes are found. Under "
    f"heavy-tailed noise the fdr alone lets {alone.fdr:.0%} of its calls be false.",
    decidable=pairs >= 20
    and tail_df >= 3
    and (design, pair_losses, normal_noise, tumour_noise, *rule.values()) == usual,
)

# %% [markdown]
# ## Verdict


# %% tags=["hide-input"]
def side(rows, limit, runs):
    """1 if some false discovery rate is clearly above the limit, -1 if all are clearly below it, and else 0."""
    margin = 3 * np.maximum(rows.fdr_se, 1 / runs)
    return int(runs >= 10) * (
        int(np.any(rows.fdr - margin > limit)) - int(np.all(rows.fdr + margin < limit))
    )


worst, limit = normal.loc[normal.fdr.idxmax()], f"the threshold of {100 * threshold:g}%"
when_true = {
    -1: f"When the model is true, the virus analysis is honest: at most {worst.fdr:.1%} of its calls are false, against {limit}.",
    0: f"This run cannot tell whether the virus analysis is honest: up to {worst.fdr:.1%} of its calls are false, against {limit}.",
    1: f"With these settings the virus analysis is not honest, even on data from its own model: at σ = {worst.noise:g}, "
    f"{worst.fdr:.0%} of its calls are false, against {limit}.",
}[side(normal, threshold, replications)]
if not curve.power.any() and not normal.fdr.any():
    when_true = "With these settings the virus analysis makes no call at all under normal noise."
least, most = (f"{share:.0%}" for share in (curve.power.min(), curve.power.max()))
power = f"It finds {least if least == most else f'{least} to {most}'} of the mutations."
misled = side(heavy, threshold, replications) > 0
when_heavy = (
    "Heavy-tailed noise misleads it: " if misled else "Under heavy-tailed noise, "
) + (f"{heavy.fdr:.0%} of samples with no mutation get a call.")
chapter.answer(
    f"{when_true} {power} {when_heavy} The rule for tumours needs one correction, "
    "without which it can never call anything."
)
chapter.quote(finding=f"{when_true} {when_heavy}")

guarded = side(alone, pair_threshold, pairs) > 0 and both.fdr.max() < pair_threshold
chapter.write(
    (
        "The condition on $\\Delta$ is a real safeguard against the model's thin "
        "tails. "
        if guarded
        else ""
    )
    + f"Under heavy-tailed noise, {alone.fdr:.1%} of the tumour's calls are false "
    f"without the condition, and {both.fdr.iloc[1]:.1%} with it. Its price is that no "
    f"observed change of {least_change:g} or less can be called."
)

# %% [markdown]
# Slide 38 reports 427 calls among about 309,000 positions, 22% of them in repetitive regions, against 36% in the earlier analysis of
# [Natsoulis and others (2011)](../../book/references/mutations.bib#natsoulis2011). We cannot check these figures. The slide is careful to say only that they *may* show higher power: without a
# list of the true mutations, more calls could also be more false ones.

# %% tags=["hide-input"]
chapter.unverifiable(
    "mutations-total-calls",
    "The lymphoma counts are not available to us, and a simulation cannot stand in "
    "for them.",
)
chapter.unverifiable(
    "mutations-repeat-shares",
    "We have neither list of calls, nor the annotation of repetitive regions.",
)
chapter.unverifiable(
    "mutations-repeats-mislead",
    "This needs reads mapped to a genome with known truth. The slides' models, and "
    "so our simulations, have no mapping step.",
)
chapter.unverifiable(
    "mutations-higher-power",
    "We have neither list of calls, and a comparison of power would also need the "
    "true mutations.",
)
