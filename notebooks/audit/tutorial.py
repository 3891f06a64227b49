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
#       fits: 10000
#     quick:
#       fits: 1000
# ---

# %% [markdown]
# # Audit a method of your own
#
# **Question.** You have a function that gives a 95% interval, or draws from a posterior. How can you tell whether
# it is right as often as it says?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import signal, special, stats

from calibayes import audit
from calibayes.audit.bands import chance_inside
from calibayes.audit.bounds import Rule
from calibayes.book import Annotated, Chapter, Count, Field, Seed, Size
from calibayes.plots import audit as plots
from calibayes.plots import style
from calibayes.simulate import FALSE_ALARM, Tally, tolerance

chapter = Chapter("audit/tutorial")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Tosses = Annotated[Size, Field(le=10_000)]
Sizes = Annotated[list[Tosses], Field(min_length=1)]
Chances = Annotated[
    list[Annotated[float, Field(ge=0.001, le=0.999)]], Field(min_length=1)
]
Level = Annotated[float, Field(ge=0.5, le=0.999)]
Fits = Annotated[Count, Field(ge=20, le=1_000_000)]

# %% tags=["parameters"]
seed: Seed = 1927  # of the simulated data
level: Level = 0.95  # of the intervals
sizes: Sizes = [20, 200]  # numbers of tosses in the grid
chances: Chances = [0.02, 0.5]  # chances of heads in the grid
searched_size: Tosses = 40  # tosses in the search for a worst case
fits: Fits = 1000  # data sets for each posterior

# %% [markdown]
# ## Two small functions
#
# The first function makes one data set, and returns it with the truth. Here a coin with chance $p$ of heads is
# tossed $n$ times.


# %%
def simulate(rng, n, p):
    return (rng.binomial(n, p), n), p


# %% [markdown]
# The second turns the data into an interval. We try three: the textbook interval, named after Wald; that of
# [Wilson (1927)](../../book/references/mutations.bib#wilson1927); and the posterior interval under Jeffreys' prior.


# %%
def wald(data, level):
    (k, n), z = data, special.ndtri((1 + level) / 2)
    half = z * (k * (n - k) / n**3) ** 0.5
    return k / n - half, k / n + half


def wilson(data, level):
    (k, n), z = data, special.ndtri((1 + level) / 2)
    centre, half = k + z**2 / 2, z * (k * (n - k) / n + z**2 / 4) ** 0.5
    return (centre - half) / (n + z**2), (centre + half) / (n + z**2)


def jeffreys(data, level):
    (k, n), ends = data, ((1 - level) / 2, (1 + level) / 2)
    return [special.betaincinv(k + 0.5, n - k + 0.5, end) for end in ends]


# %% [markdown]
# That is all. `audit.coverage` gives each method the same data sets, at each setting of a grid.

# %%
methods = {"Wald": wald, "Wilson": wilson, "Jeffreys": jeffreys}
grid = {"n": sizes, "p": chances}
result = audit.coverage(simulate, methods, grid, level=level, rng=seed)
table = result.summary()

# %% tags=["hide-input"]
chapter.write(result.answer)
chapter.figure(
    plots.coverage(result),
    caption=f"Coverage with its bounds. A method is calibrated if its bounds lie in the band, {result.accepted}.",
    alt="A dot and a line for each method and setting, beside the band of coverages that count as right.",
)

# %% [markdown]
# A method is *too narrow* if its bounds lie below the band, and *too wide* if they lie above it. If they still
# reach across an edge when the audit ends, it is *undecided*. A fit that raises an error counts as a miss.
#
# A coin needs no simulation, because we can sum over every number of heads. That gives the exact answer to
# compare with.


# %%
def exact(method, n, p):
    k = np.arange(n + 1)
    (lower, upper), chance = methods[method]((k, n), level), stats.binom.pmf(k, n, p)
    places = {
        "coverage": (lower <= p) & (p <= upper),
        "below": p < lower,
        "above": p > upper,
    }
    return {name: min(chance @ place, 1) for name, place in places.items()}


truth = pd.DataFrame(map(exact, table["method"], table["n"], table["p"]))

# %% tags=["hide-input"]
shown = table.assign(exact=truth["coverage"])
chapter.table(
    shown[
        [
            "method",
            "n",
            "p",
            "verdict",
            "replications",
            "coverage",
            "coverage_se",
            "exact",
            "below",
            "above",
        ]
    ],
    "The audit beside the exact coverage.",
    name="audit-binomial",
    digits=3,
    labels={"replications": "fits", "below": "truth below", "above": "truth above"},
    noisy=["verdict", "replications", "below", "above"],
)

# %% [markdown]
# The same sum shows what lies between the settings of a grid.

# %% tags=["hide-input"]
fine = np.arange(1, 51) / 100
curves = pd.DataFrame(
    {"n": n, "p": p, **{name: exact(name, n, p)["coverage"] for name in methods}}
    for n in (10, 30, 100)
    for p in fine
)


def draw(n):
    fig, ax = style.subplots(height=3)
    for name in methods:
        ax.plot(fine, 100 * curves.loc[curves["n"] == n, name], label=name)
    ax.axhline(100 * level, color=style.INK, ls="--", lw=1)
    ax.set(xlabel="chance of heads", ylabel="coverage (%)", ylim=(80 * level, 100.5))
    fig.legend(loc="outside upper right", ncols=3)
    return fig


chapter.explorer(
    draw,
    {"tosses": [10, 30, 100]},
    caption="Exact coverage against the chance of heads. The dashed line is the promise, and the lowest values are cut off.",
    alt="A jagged line for each of the three intervals, beside a level dashed line.",
)
chapter.table(curves, "The exact coverages.", name="audit-exact-coverage", digits=3)

# %% [markdown]
# ## Where is it worst?
#
# A grid tests only the settings that you thought of. `audit.worst_case` searches a range. The lowest of many noisy
# figures is too low, so it measures the winner again on fresh draws.

# %%
worst = audit.worst_case(
    simulate,
    {"Wilson": wilson},
    {"p": (0.01, 0.5)},
    {"n": searched_size},
    level=level,
    rng=seed,
)
there = exact("Wilson", **worst.setting)["coverage"]

# %% tags=["hide-input"]
curve = pd.Series(
    {
        p: exact("Wilson", searched_size, p)["coverage"]
        for p in np.geomspace(0.01, 0.5, 800)
    }
)
chapter.write(
    f"{worst.answer} The lowest exact coverage on a fine grid is {curve.min():.1%}, so the search "
    + (
        "came within a point of it."
        if there < curve.min() + 0.01
        else "missed a deeper dip, as a search can."
    )
)
figure = plots.search(worst)
figure.axes[0].plot(curve, color=style.INK, linewidth=0.8, zorder=0)
figure.axes[0].set(xscale="log", xlabel="chance of heads, p")
figure.axes[0].set_xticks(
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.5], ["0.01", "0.02", "0.05", "0.1", "0.2", "0.5"]
)
chapter.figure(
    figure,
    caption=f"Wilson's interval at n = {searched_size}. The line is the exact coverage. Each dot is a setting "
    "that the search tried, and is larger if it got more fits.",
    alt="The exact coverage against p, with the settings tried as dots and the confirmed worst case as a diamond.",
)

# %% [markdown]
# ## A whole posterior
#
# A Bayesian method promises more than one interval. Draw the truth from the prior, and data from the truth. If the
# posterior is right, the truth is just one more draw from it, so its rank among the draws is uniform. This is
# simulation-based calibration ([Talts and others, 2018](../../book/references/errorfn.bib#talts2018)).
#
# Take a mean with a standard normal prior, and one observation $x$ of variance 1. The posterior is normal, with mean
# $x/2$ and variance $1/2$. We plant three faults in it.


# %%
def from_the_prior(rng):
    mean = rng.normal()
    return rng.normal(mean), mean


def posterior(bias, spread):
    return lambda x, rng: x / 2 + rng.normal(bias, spread, 400) / 2**0.5


planted = pd.DataFrame(
    {"bias": [0, 0.5, 0, 0], "spread": [1, 1, 0.6, 1.6]},
    index=["right", "shifted", "squeezed", "stretched"],
)
posteriors = {name: posterior(*fault) for name, fault in planted.iterrows()}
ranked = audit.ranks(from_the_prior, posteriors, replications=fits, rng=seed)

# %% tags=["hide-input"]
chapter.figure(
    plots.ranks(ranked),
    caption="The share of ranks below each point, less the share expected. A posterior that lies too high makes a "
    "hump. One that is too narrow makes a wave that rises first, and one that is too wide a wave that falls first.",
    alt="Four panels, one for each posterior, each with a curve and an oval band around zero.",
)
chapter.table(
    ranked.summary()[["method", "verdict", "bias", "bias_se", "spread", "spread_se"]],
    "The diagnoses. The bias is in posterior standard deviations, and the spread is a multiple of the right one.",
    name="audit-ranks",
    labels={"method": "posterior"},
    noisy=["verdict"],
)

# %% [markdown]
# The band is that of [Säilynoja, Bürkner and Vehtari (2022)](../../book/references/audit.bib#sailynoja2022). Right
# posteriors stay inside it at every point, in all panels at once, 99 times in 100. Ranks cannot tell how far outside the
# draws a truth lies, so they understate how much a posterior is squeezed.
#
# ## What an audit cannot tell you
#
# - **It tests only the worlds that you simulate.** A method nearly always passes on its own model. Add the outliers,
#   skew and dependence that your data may have, as [we do for our own methods](trial.py).
# - **Calibrated is not the same as useful.** Between two calibrated intervals, compare the widths.
#
# [The manual](../../book/manual/audit.md) shows how to audit a PyMC model, and how to make an audit part of your tests.

# %% [markdown]
# ## Why it may stop early
#
# A bad method shows itself soon, and a good one takes thousands of fits to clear. So each row stops when its verdict
# is decided. With ordinary bounds that would be cheating: look often enough, and luck will give the answer that you
# want.
#
# The audit therefore fixes in advance when it will look, and divides a risk of 1% equally among all looks at all rows.
# Each gets the exact interval of [Clopper and Pearson (1934)](../../book/references/audit.bib#clopper1934). With
# probability 99% every one of those intervals holds, and then it does not matter at which look a row stops.
#
# We can compute the chance of each verdict exactly, by carrying the distribution of the number of hits from one look to
# the next. A wrong verdict is likeliest for a method at the very edge of the band.


# %%
rule = Rule.plan(level, result.tolerance, len(table), None, None)


def chance_of(verdicts, coverage, by=np.inf):
    running, done, total = np.ones(1), 0, 0.0
    for look in (look for look in rule.looks if look <= by):
        more = stats.binom.pmf(np.arange(look - done + 1), look - done, coverage)
        running, done = signal.fftconvolve(running, more), look
        likely = np.flatnonzero(running > 1e-13)
        found = rule.verdicts(likely, look)
        total += running[likely[np.isin(found, verdicts)]].sum()
        running[likely[found != "undecided"]] = 0
    return total


at_the_edge = chance_of(["too narrow", "calibrated"], level - result.tolerance)
cleared = chance_of(["calibrated"], level)

# %%
count = table["replications"]
hits = (count * table["coverage"]).round()
tails = [
    *stats.binom.sf(hits - 1, count, table["lower"])[hits > 0],
    *stats.binom.cdf(hits, count, table["upper"])[hits < count],
]
chapter.confirm(
    "audit-stopping",
    np.allclose(tails, 0.01 / (2 * len(table) * len(rule.looks)))
    and len(table) * at_the_edge < 0.01
    and cleared > 0.999,
    "With every row at the edge, the chance of any verdict there is at most "
    f"{len(table) * at_the_edge:.2%}. An exact method is cleared in over 99.9% of audits.",
)

# %% tags=["hide-input"]
chapter.write(
    f"This audit looks {len(rule.looks)} times, after {rule.looks[0]} fits at first and {rule.looks[-1]:,} at last. "
    f"A method that covers {level - 0.15:.0%} is convicted within 300 fits in "
    f"{chance_of(['too narrow'], level - 0.15, by=300):.1%} of audits. Stopping early, the table took "
    f"{count.sum():,} fits, of a possible {len(table) * rule.looks[-1]:,}."
)

# %% [markdown]
# ## Auditing the audit
#
# The hits, and the misses on each side, must agree with the exact sums. Each look is one more chance to stray.

# %%
pvalues = [
    stats.binomtest(round(n * share), n, chance).pvalue
    for name in ("coverage", "below", "above")
    for n, share, chance in zip(count, table[name], truth[name], strict=True)
]
errors = [stats.sem(np.arange(n) < k, ddof=0) for n, k in zip(count, hits, strict=True)]
chapter.confirm(
    "audit-binomial",
    min(pvalues) > FALSE_ALARM / (len(pvalues) * len(rule.looks))
    and np.allclose(table["coverage_se"], errors),
    f"In {len(pvalues)} comparisons the least p-value is {min(pvalues):.2g}.",
)

# %%
fresh = int(worst.summary()["replications"][0])
chapter.confirm(
    "audit-worst-case",
    stats.binomtest(round(worst.coverage * fresh), fresh, there).pvalue > FALSE_ALARM,
    f"The fresh draws give {worst.coverage:.1%}, and the exact sum {there:.1%}.",
)

# %% [markdown]
# Every simulation in this book keeps its means and standard errors in running tallies, which must agree with SciPy.

# %%
values = np.random.default_rng(0).exponential(size=20)
tallies = [(Tally.of(x[:7]) + Tally.of(x[7:]), x) for x in (values, values > 1)]
chapter.confirm(
    "audit-tallies",
    all(np.allclose([t.mean, t.se], [x.mean(), stats.sem(x)]) for t, x in tallies),
    "Two tallies, added together, give the mean and the standard error of the whole sample.",
)

# %% [markdown]
# The search should spend its 40,000 fits, and count its hits rightly. It starts from the two ends and one point in each of 98
# equal strata, every other one on a log scale. Up to 17 more lie near those.

# %%
tried, number = worst.search["p"].to_numpy(), worst.search["replications"]
exactly = [exact("Wilson", searched_size, p)["coverage"] for p in tried]
law, scored = (
    stats.binom(number, np.minimum(exactly, 1)),
    (number * worst.search["coverage"]).round(),
)
shares = [*np.log(tried[2:100:2] / 0.01) / np.log(50), *(tried[3:100:2] - 0.01) / 0.49]
reaches = [abs(p / tried[:at] - 1).min() for at, p in enumerate(tried) if at >= 100]
chapter.confirm(
    "audit-search",
    np.minimum(law.cdf(scored), law.sf(scored - 1)).min() > FALSE_ALARM / 1000
    and np.allclose(tried[:2], [0.01, 0.5])
    and sorted(np.floor(98 * np.array(shares))) == list(range(98))
    and 100 < len(tried) <= 117
    and max(reaches) <= 0.4
    and 39_800 < number.sum() <= 40_000,
    "It does, and at each setting its hits agree with the exact sum.",
)

# %% [markdown]
# The diagnoses must be what we planted. Grouping the ranks into bins can move a figure by 0.02.

# %%
found = ranked.summary().set_index("method")
gaps = (found[["bias", "spread"]] - planted).abs()
errors = found[["bias_se", "spread_se"]].to_numpy()
measured = (gaps < tolerance(6) * errors + 0.02).drop("squeezed").all(axis=None)
chapter.confirm(
    "audit-planted-faults",
    found["verdict"].tolist()[1:] == ["biased", "too narrow", "too wide"]
    and measured
    and np.allclose(errors[0], [fits**-0.5, (2 * fits) ** -0.5], rtol=0.25),
    f"After {fits:,} fits the verdicts are: {', '.join(found['verdict'])}.",
    decidable=fits >= 1000,
)

# %% [markdown]
# Last, each of the four panels has a quarter of the risk. So uniform ranks should leave a band 0.25% of the time.
# The library's chance of staying inside must also match a direct sum, in which each bin takes a binomial share of what is left.

# %%
band = fits * ranked.ecdf().query("row == 0")[["lower", "upper"]].to_numpy().T
in_bins = np.random.default_rng(seed).multinomial(fits, [0.01] * 100, 40_000)
below = in_bins.cumsum(axis=1)[:, :-1]
left = ((below < band[0] - 0.5) | (below > band[1] + 0.5)).any(axis=1)

states, inside = np.arange(61), np.eye(61)[0]
fewest, most = stats.binom.interval(0.99, 60, np.arange(1, 100) / 100)
for step, (low, high) in enumerate(zip(fewest, most, strict=True)):
    moves = stats.binom.pmf(
        states - states[:, None], 60 - states[:, None], 1 / (100 - step)
    )
    inside = inside @ moves * ((low <= states) & (states <= high))
chapter.confirm(
    "audit-band",
    stats.binomtest(left.sum(), len(left), 0.0025).pvalue > FALSE_ALARM
    and np.isclose(
        chance_inside(60, fewest.astype(int), most.astype(int)), inside.sum()
    )
    and 0.0022 < 1 - chance_inside(fits, *band.round().astype(int)) <= 0.0025,
    f"Of {len(left):,} sets of uniform ranks, {left.mean():.2%} leave the band.",
    decidable=fits >= 1000,
)

# %% tags=["hide-input"]
of_wald = table[table["method"] == "Wald"]
narrow = of_wald[of_wald["verdict"] == "too narrow"]
if len(narrow):
    low = narrow.loc[narrow["coverage"].idxmin()]
    example = (
        f"Here it takes {low['replications']:,} fits to convict the textbook {100 * level:g}% interval for a proportion, "
        f"which covers only {truth['coverage'][low.name]:.0%} of the time at n = {low['n']} and p = {low['p']:g}."
    )
else:
    example = "At the settings tried here, it does not find the textbook interval for a proportion too narrow."
named = sum(found["verdict"][1:] == ["biased", "too narrow", "too wide"])
chapter.answer(
    f"Write a function that simulates data with a known truth, and hand both to `audit`. {example} "
    f"From posterior draws alone it names {['none of', 'one of', 'two of', 'all'][named]} three planted faults."
)

# %% [markdown]
# ## Exercises
#
# **1.** A method fails with an error on a tenth of the data sets, and covers 95% of the rest. What is its coverage?
#
# <details><summary>Solution</summary>
#
# $0.9 \times 0.95 = 85.5\%$, since a failed fit gives no interval that holds the truth. Dropping the failures would
# report 95%, for data sets that the method itself chose.
#
# </details>
#
# **2.** Without simulating, show that Wald's interval covers less than 34% of the time when $n = 20$ and $p = 0.02$.
#
# <details><summary>Solution</summary>
#
# With no heads the interval is the single point 0, and misses. That has the chance $0.98^{20} \approx 0.668$, at any level.
#
# </details>
#
# **3.** A lazy sampler ignores the data, and returns draws from the prior. Does it pass `audit.ranks`? How could you catch it?
#
# <details><summary>Solution</summary>
#
# It passes, because the truth is a draw from the prior too. Rank a quantity that depends on the data as well. Let the
# simulator return `{"mean": mean, "misfit": (x - mean) ** 2}` as the truth, and let the sampler return both for each
# draw. The truth fits the data better than draws from the prior do, so its misfit ranks low.
#
# </details>
