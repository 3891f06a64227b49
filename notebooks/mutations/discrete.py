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
#       replications: 400000
#     quick:
#       replications: 10000
# ---

# %% [markdown]
# # P-values for counts
#
# **Question.** The local false discovery rate needs null p-values that are uniform. Those of counts are not. Can
# randomizing mend them?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import special, stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.klaus2012.slides_null import LogitNormal, randomize
from calibayes.papers.klaus2012.tables import with_errors
from calibayes.plots import style

chapter = Chapter("mutations/discrete")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 40_000  # simulated null counts
seed: Seed = 2012  # of the random numbers

# %% [markdown]
# ## What the slides say
#
# Slide 17 says that sequencing counts lose the uniformity of null p-values. Slide 18 proposes to order the p-values and
# replace each by
#
# $$r_{(i)} = p_{(i-1)} + \operatorname{Unif}\bigl(p_{(i-1)},\ p_{(i)}\bigr),$$
#
# where $p_{(i)}$ is the $i$th smallest. Slide 19 is blank in our copy, and may have explained more. We judge the formula as
# it stands on the slide, not the paper that the talk presents.

# %% [markdown]
# ## Why they are not uniform
#
# A count $X$ has few possible values, so its p-value $p = P(X \ge x)$ has few too. The chance that $p \le \alpha$ is the
# largest of those values that does not exceed $\alpha$, which may be much less than $\alpha$. And a count of zero always
# has $p = 1$. Take 50 reads with an error rate of 2%.

# %%
null = LogitNormal(special.logit(0.02))  # with no variance, a plain binomial
x = np.arange(51)
above, at, chance = null.above(x, 50), null.at(x, 50), stats.binom.pmf(x, 50, 0.02)
alphas = np.linspace(0, 1, 1001)
plain_cdf = (np.minimum(above + at, 1) <= alphas[:, None] + 1e-9) @ chance

# %% [markdown]
# ## The right formula, and its proof
#
# Draw $U$ uniformly from $(0, 1)$, and set
#
# $$r = P(X > x) + U\, P(X = x),$$
#
# using *that observation's own* null law ([Lehmann and Romano, 2005](../../book/references/mutations.bib#lehmann2005)).
#
# *Proof that $r$ is uniform.* Write $S(x) = P(X > x)$. The intervals $I_x = (S(x),\, S(x-1)]$ do not overlap, and
# together they fill $(0, 1]$. The length of $I_x$ is $P(X = x)$. Now $r$ falls in $I_x$ just when $X = x$, and is then uniform
# on it. So its density there is $P(X = x)$ divided by the length of $I_x$, which is 1. ∎
#
# Since this holds for each position, it holds for any mixture of depths and error rates.

# %%
random_cdf = np.clip((alphas[:, None] - above) / at, 0, 1) @ chance

# %% tags=["hide-input"]
fig, ax = style.subplots()
ax.plot(
    alphas, plain_cdf, color=style.RED, drawstyle="steps-post", label="ordinary p-value"
)
ax.plot(alphas, random_cdf, color=style.BLUE, label="randomized")
ax.set(xlabel="Level α", ylabel="Null chance of a p-value at most α")
ax.legend()
chapter.figure(
    fig,
    "The exact distribution functions for 50 reads at an error rate of 2%. A uniform "
    "p-value lies on the diagonal.",
    "A staircase that touches the diagonal only at its corners, and a straight "
    "diagonal line.",
)

# %%
chapter.confirm(
    "mutations-discrete-not-uniform",
    np.allclose([above, at], [stats.binom.sf(x, 50, 0.02), chance], atol=1e-6)
    and (plain_cdf <= alphas + 1e-6).all()
    and (alphas - plain_cdf).max() > 0.3,
    f"With 50 reads at an error rate of 2%, a test at 5% rejects {plain_cdf[50]:.1%} "
    f"of the time, and {chance[0]:.0%} of p-values equal 1.",
)

# %% [markdown]
# ## The slides' formula
#
# As written, it adds $p_{(i-1)}$ to a number that is already at least $p_{(i-1)}$, so it exceeds 1 whenever
# $p_{(i-1)} > \tfrac12$. Most likely $r_{(i)}$ is meant to be uniform between the two. If the $p_{(i)}$ are then the *possible*
# p-values of one position, that is the right formula above. If they are the p-values *observed* at all positions, the gaps close
# as the positions grow in number, and almost nothing changes. We try these readings on null counts at depths from 20 to 100.


# %%
def trial(_, count, generator):
    depths = generator.integers(20, 101, count)
    counts = generator.binomial(depths, 0.02)
    above, at = null.above(counts, depths), null.at(counts, depths)
    return {
        "plain": np.minimum(above + at, 1),
        "randomized": randomize(above, at, generator),
    }


(draws,) = simulate.collect(trial, [None], replications, seed)
ordered = np.sort(draws["plain"])
previous = np.r_[0, ordered[:-1]]
between = np.random.default_rng(seed).uniform(previous, ordered)
versions = {
    "Ordinary": ordered,
    "Slide 18, as written": previous + between,
    "Between observed values": between,
    "The right formula": draws["randomized"],
}

# %% tags=["hide-input"]
fig, axes = style.subplots(2, 2)
for ax, (name, values) in zip(axes.flat, versions.items(), strict=True):
    ax.hist(
        values,
        np.arange(0, 2.01 if "written" in name else 1.01, 0.05),
        density=True,
        color=style.BLUE,
    )
    ax.hlines(1, 0, 1, color=style.INK, linestyle=":", linewidth=1.2)
    ax.set(title=name, xlabel="p-value", ylabel="Density")
chapter.figure(
    fig,
    "Null p-values of simulated counts. Uniform ones would follow the dotted line.",
    "Four histograms, one for each version of the p-value. The axis of the second "
    "runs to two.",
)
chapter.table(
    pd.DataFrame(
        {"version": name, **with_errors({"share": simulate.Tally.of(values <= 0.05)})}
        for name, values in versions.items()
    ),
    "The share of null p-values at or below 0.05.",
    name="mutations-randomized",
    digits=3,
)

# %%
depths = np.arange(20, 101)[:, None]
is_past_half = stats.binom.sf(x - 1, depths, 0.02) > 0.5
past_half = np.sum(stats.binom.pmf(x, depths, 0.02) * is_past_half, axis=1).mean()
from_uniform = np.abs(random_cdf - alphas).max()
chapter.correct(
    "mutations-randomized-formula",
    past_half > 0.5 and from_uniform < 1e-5,
    f"As written it exceeds 1 for about {past_half:.0%} of null counts in our "
    "example. Without its first term, and between the possible p-values of one "
    "position, it is P(X > x) + U P(X = x). That is uniform, to within "
    f"{from_uniform:.0e}.",
)

# %%
*wrong, right = (stats.kstest(values, "uniform") for values in versions.values())
chapter.confirm(
    "mutations-randomized-mixed-depths",
    max(each.pvalue for each in wrong) < simulate.FALSE_ALARM < right.pvalue,
    f"The Kolmogorov distance from uniform is {right.statistic:.3f}. For the other "
    f"three versions it is {min(each.statistic for each in wrong):.2f} or more.",
    decidable=replications >= 1000,
)

# %% [markdown]
# ## What randomizing costs
#
# It costs no power. Since $r \le p$, it rejects whenever the ordinary test does, and sometimes when that does not. The
# cost is that the answer is no longer a function of the data. For one borderline count, whose interval $I_x$ straddles
# $\alpha$, the test rejects with some probability $\gamma$. Two analysts who see that count disagree with probability
# $2\gamma(1 - \gamma)$. We compute this exactly at $\alpha = 0.01$, for a real effect that lifts the expected count by three
# null standard deviations.


# %%
def costs(expected, depth=1_000_000):
    law = LogitNormal(special.logit(expected / depth))
    counts = np.arange(int(expected + 12 * expected**0.5 + 12))
    above, at = law.above(counts, depth), law.at(counts, depth)
    gamma = np.clip((0.01 - above) / np.maximum(at, 1e-300), 0, 1)
    chance = stats.binom.pmf(counts, depth, (expected + 3 * expected**0.5) / depth)
    return {
        "expected": expected,
        "ordinary": chance @ (gamma == 1),
        "randomized": chance @ gamma,
        "disagree": chance @ (2 * gamma * (1 - gamma)),
        "size": stats.binom.pmf(counts, depth, expected / depth) @ gamma,
    }


cost = pd.DataFrame(map(costs, np.geomspace(0.1, 300, 120)))

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2)
left.semilogx(cost.expected, cost.randomized, color=style.BLUE, label="randomized")
left.semilogx(
    cost.expected, cost.ordinary, color=style.RED, linewidth=1, label="ordinary"
)
left.set(xlabel="Expected errors", ylabel="Power", ylim=(0, 0.8))
left.legend(loc="lower right")
right.semilogx(cost.expected, cost.disagree, color=style.INK, linewidth=1)
right.set(xlabel="Expected errors", ylabel="Chance that two analysts disagree")
chapter.figure(
    fig,
    "Randomizing gains power and loses reproducibility. Both effects fade as the "
    "counts grow.",
    "Left: a jagged power curve lies under a smoother one. Right: a jagged curve "
    "whose peaks fall from above a tenth to about a hundredth.",
)

# %% [markdown]
# ## Verdict
#
# The idea is right and the formula needs mending. Randomized p-values are an excellent way to *check* a null law, since
# their histogram should be flat. For *calling* mutations we would rather not toss a coin, and the
# [caller](caller.py) later in this part works with the likelihood of the counts instead.

# %%
few, many = (
    cost[cost.expected < 2].disagree.max(),
    cost[cost.expected > 100].disagree.max(),
)
chapter.confirm(
    "mutations-randomizing-cost",
    np.allclose(cost["size"], 0.01, rtol=1e-3)
    and (cost.randomized >= cost.ordinary).all()
    and few > 0.05 > many,
    f"It adds up to {100 * (cost.randomized - cost.ordinary).max():.0f} points of "
    f"power. Two analysts disagree about a real effect up to {few:.0%} of the time "
    f"when fewer than 2 errors are expected, and up to {many:.1%} when more than 100 "
    "are.",
)

# %% tags=["hide-input"]
chapter.answer(
    "Yes, exactly. The formula on the slide needs mending, since as written it puts "
    f"about {past_half:.0%} of our p-values above 1. And randomizing has a price: two "
    "analysts with the same data can disagree."
)
