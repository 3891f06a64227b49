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
#       replications: 4000
#     quick:
#       replications: 20
# ---

# %% [markdown]
# # Risk figures for any tail
#
# **Question.** The paper's model takes two things for granted: every tail is heavy, and all groups share one scale. An actuary or a
# hydrologist seldom knows either. What becomes of the 95% interval for a high quantile when they are false, and can a wider model mend it?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import special, stats

from calibayes import audit, data, lomax, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed
from calibayes.display import with_interval
from calibayes.papers import coles2001
from calibayes.plots import lomax as plots
from calibayes.plots import style

chapter = Chapter("pareto/any_tail")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Xis = Annotated[list[Annotated[float, Field(ge=-0.9, le=5)]], Field(min_length=1)]
Ratio = Annotated[float, Field(ge=1, le=1e6)]
SampleSize = Annotated[int, Field(ge=5, le=100_000)]
HighProbability = Annotated[float, Field(ge=0.5, le=0.999999)]

# %% tags=["parameters"]
replications: Count = 120  # in each case; the paper's model sees a sixth
seed: Seed = 2001  # for all the samples
xis: Xis = [0.5, 0.0, -0.2, -0.4]  # generalised Pareto shapes of the lone groups
ratio: Ratio = 10.0  # of the scales of two heavy-tailed groups
size: SampleSize = 100  # values in a group
probability: HighProbability = 0.99  # of the quantile

# %% [markdown]
# ## One law for every tail
#
# This chapter is our own. Above a high threshold, the excesses of nearly every law in common use approach the *generalised Pareto* law
# ([Pickands, 1975](../../book/references/pareto.bib#pickands1975)). In the notation of [Coles (2001)](../../book/references/pareto.bib#coles2001),
#
# $$P(X > x) = (1 + \xi x/\sigma)^{-1/\xi}.$$
#
# For $\xi > 0$ this is [the paper's Lomax law](model.py), with shape $\alpha = 1/\xi$ and rate $\lambda = \xi/\sigma$. At $\xi = 0$ it is exponential.
# For $\xi < 0$ it ends at $-\sigma/\xi$. The paper's formulas still hold there, with $\alpha$ and $\lambda$ both negative.
#
# We give each group its own $\xi$ and $\sigma$. The prior is $1/\sigma$, which makes the answer free of the unit, times a standard Cauchy law for $\xi$.
# That law is cut at $-1$, below which the likelihood is unbounded. It is nearly flat where tails usually lie, and it is proper, which matters when
# [censoring](censoring.py) hides the tail and the prior must decide.
#
# Let $T(\lambda)$ sum $\ln(1 + \lambda x)$ over all values, and $E(\lambda)$ over the $d$ uncensored ones. A value that would have gone unrecorded below a
# deductible $t$ subtracts $\ln(1 + \lambda t)$ from $T$. The likelihood is $\sigma^{-d} e^{-E - T/\xi}$. With $g = T/\xi$ in place of $\xi$, the posterior is
#
# $$p(\lambda, g) \propto e^{-E}\Bigl(\frac{\lambda}{T}\Bigr)^{d - 1} \frac{g^{d - 2} e^{-g}}{1 + (T/g)^2}, \qquad \lambda > -\frac{1}{\max x}, \quad g > \max(0, -T).$$
#
# It is smooth through $\lambda = 0$, where $T/\lambda$ tends to $\sum x$. At a given $\lambda$, every quantile, chance and layer cost falls as $g$ rises. So the
# probability that one lies below a value is an integral over $g$ from a bound, inside an integral over $\lambda$. The library takes both by quadrature.
#
# ## How often is the interval right?
#
# We draw samples from known tails, and ask each model for its interval for a high quantile. In the last case there are two groups with $\xi = 0.5$
# and different scales, and we ask about the one with the smaller scale.

# %%
cases = [{"xi": xi, "scales": 1.0} for xi in xis] + [{"xi": 0.5, "scales": ratio}]


def draw(rng, xi, scales):
    groups = [
        scale * special.boxcox(1 / rng.random(size), xi)
        for scale in sorted({1, scales})
    ]
    return groups, stats.genpareto.ppf(probability, xi)


def own(groups, level):
    return lomax.fit(groups).quantile(probability)[0].interval(level)


def shared(groups, level):
    return lomax.fit(groups, risk="shared").quantile(probability)[0].interval(level)


wider, papers = (
    audit.coverage(draw, method, cases, replications=max(count, 2), rng=seed).summary()
    for method, count in [(own, replications), (shared, replications // 6)]
)

# %% tags=["hide-input"]
names = [f"ξ = {xi:g}".replace("-", "−") for xi in xis] + [f"scales 1 : {ratio:g}"]
models = {"each group's own tail": wider, "the paper's model": papers}
fig, ax = style.subplots(height=1.6 + 0.45 * len(cases))
ax.axvline(95, color=style.GREY, linewidth=1)
for (model, rows), look, shift in zip(
    models.items(), ["oC0", "sC1"], [-0.14, 0.14], strict=True
):
    middle = 100 * rows["coverage"]
    errors = np.abs(100 * rows[["lower", "upper"]].to_numpy().T - middle.to_numpy())
    ax.errorbar(
        middle, np.arange(len(cases)) + shift, xerr=errors, fmt=look, label=model
    )
ax.set(xlabel="95% intervals that held the truth (%)", xlim=(-2, 102))
ax.set_yticks(range(len(cases)), names)
ax.invert_yaxis()
fig.legend(loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    f"How often the interval for the {100 * probability:.10g}% quantile held the truth, with {size} values in a group. "
    "The bars show the simulation's error, and the line is at 95%.",
    "A dot chart of coverage, with a row for each true tail and a dot for each of the two models.",
    name="pareto-any-tail",
)
study = pd.concat(
    rows.assign(truth=names, model=model) for model, rows in models.items()
)
chapter.table(
    study[
        ["model", "truth", "replications", "coverage", "coverage_se", "below"]
    ].reset_index(drop=True),
    "The coverage in each case.",
    name="pareto-any-tail",
    labels={"replications": "samples", "below": "truth below the interval"},
    noisy=["below"],
)

# %% [markdown]
# We promise between 92% and 98% for $\xi$ from $-0.4$ to 2, with 30 values or more. A case refutes that if so few or so many hits would be
# a freak. The paper's model fails if some case has far too few.


# %%
def chances(rows, coverage):
    hits = (rows["coverage"] * rows["replications"]).round()
    law = stats.binom(rows["replications"], coverage)
    return law.cdf(hits), law.sf(hits - 1)


freak = simulate.FALSE_ALARM / len(cases)
promised = (
    size >= 30 and min(xis) >= -0.4 and max(xis) <= 2 and probability in (0.99, 0.999)
)
chapter.confirm(
    "pareto-own-tail-coverage",
    min(chances(wider, 0.92)[0].min(), chances(wider, 0.98)[1].min()) > freak,
    f"The intervals covered from {wider['coverage'].min():.0%} to {wider['coverage'].max():.0%}, and {wider['coverage'].mean():.1%} over all cases.",
    decidable=promised and replications >= 100,
)
chapter.confirm(
    "pareto-own-shared-fails",
    chances(papers, 0.92)[0].min() < freak,
    f"In its worst case it covered {papers['coverage'].min():.0%}.",
    decidable=replications >= 100
    and size >= 100
    and probability >= 0.99
    and min(xis) <= -0.2,
)

# %% [markdown]
# ## Rainfall: a level for a hundred years
#
# Coles fits the days above 30 mm in 48 years of rainfall in south-west England. The *100-year level* is the amount that is exceeded once in a hundred
# years on average. If $\nu$ days a year exceed the threshold, it solves $100\,\nu\,P(X > x) = 1$. So it depends on $\nu$ too, which a count of $n$ days in $Y$
# years leaves uncertain: under Jeffreys' prior it is gamma, with shape $n + \tfrac12$ and rate $Y$.

# %%
rainfall = data.load("rain")["rain"].to_numpy()
years = len(rainfall) / 365
rain = lomax.fit({"rain": rainfall}, threshold=30, years=years)
century = rain.return_level(100)["rain"].estimate()

# %% tags=["hide-input"]
chapter.figure(
    plots.return_levels(rain, 100),
    "The daily rainfall, in millimetres, that is exceeded once in so many years, with its 95% interval. Dots are the data.",
    "A rising curve of rainfall against return period, in a band that widens to the right, with the observed levels along it.",
)

# %% [markdown]
# ## Waves: a tail with an end
#
# Wave heights off south-west England, above 6.08 m, have a lighter tail than any that the paper's model allows. We fit both models, and for both data
# sets we add the maximum-likelihood estimate from SciPy.

# %%
heights = data.load("wavesurge")["wave"].to_numpy()
waves, forced = (
    lomax.fit({"waves": heights}, threshold=6.08, risk=risk)
    for risk in ("own", "shared")
)
highest, too_high = (fit.quantile(0.999)["waves"].estimate() for fit in (waves, forced))

wet, rough = rainfall[rainfall > 30] - 30, heights[heights > 6.08] - 6.08
rain_law, wave_law = (
    stats.genpareto(*stats.genpareto.fit(x, floc=0)) for x in (wet, rough)
)
likeliest_century = 30 + rain_law.isf(years / (100 * len(wet)))
likeliest_wave = 6.08 + wave_law.ppf(0.999)

# %% tags=["hide-input"]
rain_tail, wave_tail = rain.tail["rain"], waves.tail["waves"]
real = [
    ("rain", "ξ", rain_law.args[0], rain_tail.xi.estimate()),
    ("rain", "σ", rain_law.args[2], rain_tail.sigma.estimate()),
    ("rain", "100-year level", likeliest_century, century),
    ("waves", "ξ", wave_law.args[0], wave_tail.xi.estimate()),
    ("waves", "σ", wave_law.args[2], wave_tail.sigma.estimate()),
    ("waves", "99.9% quantile", likeliest_wave, highest),
    ("waves", "the same, in the paper's model", likeliest_wave, too_high),
]
chapter.table(
    pd.DataFrame(
        {"data": name, "quantity": what, **ours, "likeliest": peer}
        for name, what, peer, ours in real
    ),
    "Posterior medians with 95% intervals, beside the generalised Pareto estimate of SciPy.",
    digits=3,
    labels={"likeliest": "maximum likelihood"},
)

# %%
chapter.confirm(
    "pareto-own-rain-and-waves",
    abs(century["median"] / likeliest_century - 1) < 0.05
    and abs(highest["median"] / likeliest_wave - 1) < 0.05
    and too_high["lower"] > likeliest_wave,
    f"Rainfall has {century['median']:.0f} mm against SciPy's {likeliest_century:.0f}, and the waves {highest['median']:.1f} m against "
    f"{likeliest_wave:.1f}. The paper's model starts its interval at {too_high['lower']:.1f} m.",
)

# %% [markdown]
# A posterior median of a high quantile lies a little above the maximum-likelihood estimate, because the likelihood falls more slowly
# towards heavy tails than towards light ones.
#
# ## Checking the computation
#
# We integrate again on a plain grid of $\xi$ and $\sigma$, straight from the likelihood, and ask how much probability lies below the library's medians
# and bounds. The third data set is the rainfall as an insurer might see it: every other day has a deductible of 35 mm, and all are capped at 70 mm.

# %%
deductibles = np.resize([0.0, 5.0], len(wet))
seen = wet > deductibles
insured = np.minimum(wet, 40)[seen], wet[seen] > 40, deductibles[seen]
policy = lomax.fit(
    {"policy": 30 + insured[0]},
    censored={"policy": insured[1]},
    deductibles={"policy": 30 + insured[2]},
    threshold=30,
)
ENDS = np.array([0.025, 0.5, 0.975])

grids, gaps = {}, []
for fit, sample in [(rain, [wet]), (waves, [rough]), (policy, insured)]:
    (name,), start, x = fit.tail, fit.threshold, np.quantile(sample[0], 0.9)
    grid = grids[name] = coles2001.Grid(*sample, rows=300)
    by_xi = np.cumsum(grid.weight.sum(axis=1))
    gaps += [
        grid.cdf(lambda xi, sigma: sigma, fit.tail[name].sigma.ppf(ENDS)) - ENDS,
        grid.cdf(coles2001.quantile(0.999), fit.quantile(0.999)[name].ppf(ENDS) - start)
        - ENDS,
        grid.cdf(coles2001.chance(x), fit.exceedance(start + x)[name].ppf(ENDS)) - ENDS,
        grid.cdf(
            coles2001.cost(x, 2 * x),
            fit.layer_cost(start + x, start + 2 * x)[name].ppf(ENDS),
        )
        - ENDS,
        fit.tail[name].xi.cdf(grid.edges[30::30]) - by_xi[29::30],
        fit.tail[name].xi.cdf(fit.tail[name].xi.ppf(ENDS)) - ENDS,
    ]

# %% [markdown]
# For the yearly figures we also sum over the frequency.

# %%
scores = np.linspace(-4.5, 4.5, 13)
frequencies = stats.gamma.ppf(special.ndtr(scores), len(wet) + 0.5, scale=1 / years)
weights = special.softmax(-(scores**2) / 2)
levels = rain.return_level(100)["rain"].ppf(ENDS) - 30
costs = rain.yearly_cost(50, 100)["rain"].ppf(ENDS)
gaps += [
    [
        grids["rain"].cdf(coles2001.chance(x), 0.01 / frequencies) @ weights
        for x in levels
    ]
    - ENDS,
    grids["rain"].cdf(coles2001.cost(20, 70), np.outer(costs, 1 / frequencies))
    @ weights
    - ENDS,
]
gap = np.abs(np.concatenate(gaps)).max()
chapter.confirm(
    "pareto-own-tail-posterior",
    gap < 1e-4,
    f"Over {len(gaps)} comparisons of distributions, the probabilities differ by {gap:.0e} at most.",
)

# %% tags=["hide-input"]
worst = papers["coverage"].idxmin()
kinds = {-1: "a bounded tail", 0: "an exponential tail", 1: "a heavy tail"}
case = (
    "groups whose scales differ"
    if cases[worst]["scales"] > 1
    else kinds[np.sign(cases[worst]["xi"])]
)
least, ours = papers["coverage"].min(), wider["coverage"]
quantile = f"95% interval for the {100 * probability:.10g}% quantile"
if chances(papers, 0.92)[0].min() < 0.001:
    theirs = f"The paper's model can fail: for {case}, its {quantile} held the truth in {least:.0%} of our samples."
else:
    theirs = f"The paper's model did not clearly fail in these samples: its {quantile} held the truth in at least {least:.0%} of them."
mended = f"With a generalised Pareto tail for each group, which is our default, it held the truth in {ours.mean():.0%} over all {len(cases)} cases"
if chances(wider, 0.92)[0].min() < 0.001:
    mended += f", but in only {ours.min():.0%} in the worst"
finding = f"{theirs} {mended}."
chapter.quote(finding=finding)
chapter.answer(
    f"{finding} On real rainfall this model puts the 100-year level, in millimetres, at {with_interval(*century.values(), level=0.95)}."
)

# %% [markdown]
# ## What remains
#
# The wider model has its price. Where the groups really do share a scale, the paper's model pools them and gives narrower intervals;
# `risk="shared"` asks for it. And no model makes a threshold high enough: a lognormal or a normal tail is generalised Pareto only in the limit.
# [The trial](../audit/trial.py) measures what that costs. [The manual](../../book/manual/lomax.md) shows how to fit your own file.
