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
# ---

# %% [markdown]
# # False discovery rates in practice
#
# **Question.** You have a spreadsheet with one score or p-value for each of thousands of tests. Which are
# discoveries, and how far can the list be trusted?

# %% tags=["remove-input"]
import warnings

import numpy as np
import statsmodels.api as sm
from scipy import optimize, special, stats

from calibayes import CalibrationWarning, data, fdr
from calibayes.analysis.fdr import Request, run
from calibayes.book import Chapter, Options
from calibayes.fdr.binning import Histogram, Peak, group
from calibayes.fdr.mixture import Penalty, maximise
from calibayes.fdr.null import SplitNull
from calibayes.plots import fdr as plots

chapter = Chapter("mutations/fdr_in_practice")
chapter.reserve_answer()

# %% tags=["parameters"]
request: Options = {}  # a file of your own, and options for it

# %% [markdown]
# ## One command
#
# ```bash
# calibayes fdr bundled:golub_scores --null theoretical --report golub.html
# ```
#
# The file holds the pooled $t$ statistic (ALL minus AML) of each leukaemia gene of
# [Golub et al. (1999)](../../book/references/mutations.bib#golub1999), with the matching z-score and p-value. We begin
# with the textbook null, $N(0, 1)$, which is right for independent genes with no hidden factor. The
# [manual](../../book/manual/fdr.md) lists the options.
#
# A test's **local fdr** is the probability that it is null, given its score. Its **q-value** is the share of
# false calls to expect in the shortest list that includes it.

# %%
theoretical = run(Request("bundled:golub_scores", null="theoretical"))
chapter.findings(theoretical.findings)

# %% tags=["hide-input"]
for plot in theoretical.findings.plots:
    chapter.figure(plot.draw(), plot.caption, plot.alt)

# %% [markdown]
# ## A check by hand
#
# The local rates of a list should add up to the number of false calls in it. That number can also be found with no
# fitted density. Nearly all scores close to 0 are null, which gives the number of nulls, and the normal tail area
# beyond the list's two cut-offs says how many of them are called.

# %%
z, called = theoretical.result.scores, theoretical.result.lfdr < 0.2
nulls = np.sum(abs(z) < 0.5) / (2 * stats.norm.cdf(0.5) - 1)
cuts = z[called & (z < 0)].max(), z[called & (z > 0)].min()
by_hand = nulls * (stats.norm.cdf(cuts[0]) + stats.norm.sf(cuts[1]))
row = theoretical.result.summary(0.2).iloc[0]
chapter.confirm(
    "mutations-fdr-golub-tail-areas",
    abs(row.expected_false / by_hand - 1) < 0.1
    and row.calls == called.sum()
    and np.isclose(row.fdr, row.expected_false / called.sum())
    and np.isclose(row.fdr, theoretical.result.qvalue[called].max()),
    f"The {called.sum()} local rates add up to {row.expected_false:.1f} false calls; the tail areas give {by_hand:.1f}.",
)

# %% [markdown]
# ## The same genes against an empirical null
#
# Without `--null theoretical`, the null is fitted to the scores. This needs their signs: an analysis of the
# p-values (`--column p`) always takes the textbook null for granted.

# %%
empirical = run(Request("bundled:golub_scores"))
for sentences in (empirical.findings.answer, *empirical.result.notes):
    chapter.say(sentences)

# %% tags=["hide-input"]
chapter.figure(
    plots.overview(empirical.result),
    caption="One wide null explains the whole histogram, so no gene stands out.",
    alt="The Golub scores with a wide null that covers them, above a local fdr curve that stays near 1.",
)
chapter.write(
    f"The histogram is {z.std():.1f} times as wide as $N(0, 1)$. Either about "
    f"{1 - theoretical.result.null_proportion:.0%} of the genes differ between the two leukaemias, most of them "
    "slightly, or something shared by the samples has widened the null. The scores cannot decide between the two; "
    "[the first chapter](microarrays.py) looks further. The default takes the cautious reading and gives the count "
    "under the other, so that the choice is in plain view."
)

# %% [markdown]
# ## When the tails are heavy
#
# A common slip is to treat $t$ statistics as z-scores. Their tails are heavier than normal, and scores alone cannot tell
# heavy tails from signal. The fit then makes calls, and its first note says why they may not be believed.

# %%
t = data.load("golub_scores").t
with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
    raw, converted = fdr.fit(t), fdr.fit(fdr.z_from_t(t, df=36))
chapter.say(raw.notes[0])

# %%
df = stats.t.fit(t)[0]
stated = float(raw.notes[0].split("a t law with ")[1].split()[0])
before, after = (np.sum(fit.lfdr < 0.2) for fit in (raw, converted))
chapter.confirm(
    "mutations-fdr-heavy-tails",
    abs(stated / df - 1) < 0.15 and after < before / 10,
    f"The raw statistics get {before} calls and a caution that names {stated:g} degrees of freedom; SciPy fits "
    f"{df:.1f}. As z-scores they get {after}.",
)

# %% [markdown]
# ## Every step again
#
# [Simulation](safe_fdr.py) shows that the recipe works. It would not notice a small slip in the code, so here we follow
# [the manual's recipe](../../book/manual/fdr.md#method) with SciPy's densities. The one step that we borrow is the
# library's search for a maximum, and each time we record how far SciPy can climb from where it stopped.

# %%
climbs = []


def unit(x, null):
    return np.exp(null[1] + null[2] * np.sign(x - null[0]))


def null_pdf(x, null):
    k, u = 2 * np.exp(null[3]), (x - null[0]) / unit(x, null)
    area = np.exp(null[1]) * np.cosh(null[2])
    return stats.gennorm.pdf(u, k, scale=k ** (1 / k)) / area


def peak(x, counts, null, shapes, penalty, free):
    mixture, height = maximise(
        Histogram(x, counts), null, *shapes, Penalty(*penalty), move_null=free
    )
    signals = stats.norm.pdf(x[:, None], mixture.centres, mixture.widths)

    def loss(point):
        null, weights = point[:4] if free else mixture.null, special.softmax(point[4:])
        density = weights[0] * null_pdf(x, null) + signals @ weights[1:]
        charge = np.dot(penalty, [1 - weights[0], null[2] ** 2, null[3]])
        return charge - counts @ np.log(density + 1e-87)

    point = np.append(mixture.null, np.log(mixture.weights))
    bounds = [(0 if place == 3 else None, None) for place in range(point.size)]
    top = optimize.minimize(loss, point, bounds=bounds, options={"maxiter": 2})
    climbs.append([abs(height + loss(point)), loss(point) - top.fun])
    return mixture, height


def candidate(x, counts, gap, free):
    n, null = counts.sum(), SplitNull(log_width=-free / gap)
    known = [4 + 0.4 * np.sqrt(n), 0, 0]
    penalty = [10 + 0.004 * n, 25 + 0.005 * n, 3 + 0.003 * n] if free else known
    ladder = [(c, max(1, c / 6)) for c in gap * 1.15 ** np.arange(30) if c < np.inf]
    ladder += [(c, 0.55) for c in np.arange(3.4, 6, 0.5) if c >= gap]
    shapes = np.reshape([(side * c, w) for side in (-1, 1) for c, w in ladder], (-1, 2))
    for _ in range(8 if free else 1):
        centres, widths = shapes.T * unit(null.mode + shapes[:, 0], null)
        centres += null.mode
        near = (centres + widths > x.min()) & (centres - widths < x.max())
        laid_out = centres[near], widths[near]
        mixture, height = peak(x, counts, null, laid_out, penalty, free)
        moved, null = np.abs(np.subtract(mixture.null, null)[:3]).max(), mixture.null
        if moved < 0.05 or not mixture.centres.size:
            break
    charge = free * 0.2 * n * (1 - mixture.weights[0]) ** 2 + mixture.centres.size
    return mixture, height - charge


# %%
def parts(mixture, x, free):
    """The densities of the nulls and of all the scores. A known null takes all that it can."""
    at = np.append(x, np.linspace(-3, 3, 61))
    null = null_pdf(at, mixture.null) + 1e-87
    signals = stats.norm.pdf(at[:, None], mixture.centres, mixture.widths)
    total = mixture.weights[0] * null + signals @ mixture.weights[1:]
    share = mixture.weights[0] if free else (total / null)[-61:].min()
    return share, np.minimum(share * null / total, 1)[:-61]


def by_recipe(z, free):
    """Each score's local fdr, the share of nulls, and the null's mean, width and skewness."""
    starts = np.linspace(0.5 / z.size, 0.6 - 0.5 / z.size, 61)
    spans = np.quantile(z, [starts, starts + 0.4], method="hazen")
    low, high = spans[:, np.diff(spans, axis=0).argmin()]
    rough = (low + high) / 2, (high - low) / (2 * stats.norm.ppf(0.7))
    centre, width = rough if free else (0, 1)
    x, bins = (z - centre) / width, np.linspace(-12, 12, 241)
    counts = np.histogram(x.clip(-12, 12), 241, (-12.05, 12.05))[0].astype(float)
    gaps = np.inf, 6, 2.6 if free else 1.4
    fits = [candidate(bins[counts > 0], counts[counts > 0], g, free) for g in gaps]
    mixtures, heights = zip(*fits, strict=True)
    shares, rates = zip(*(parts(each, x, free) for each in mixtures), strict=True)

    best = np.argmax(heights)
    null, k = mixtures[best].null, 2 * np.exp(mixtures[best].null.flatness)
    distance = np.abs(x - null.mode) / unit(x, null)
    normal = distance / stats.gennorm.std(k, scale=k ** (1 / k))
    p = np.where(normal < 1.5, 1, 2 * stats.norm.sf(normal))
    simes = [stats.false_discovery_control(p[distance < g]).min() for g in gaps[:2]]
    least = np.minimum([*np.multiply(simes, 4 if free else 20), 1], 1)
    sums = np.maximum.accumulate(np.maximum(special.softmax(heights).cumsum(), least))
    weights = np.diff(sums, prepend=0)
    lfdr = np.maximum(weights @ rates, shares[best] * stats.false_discovery_control(p))
    for side in (x < null.mode, x > null.mode):
        outwards = np.flatnonzero(side)[np.argsort(distance[side])]
        lfdr[outwards] = np.minimum.accumulate(lfdr[outwards])

    mass = weights @ [null_pdf(bins, each.null) for each in mixtures]
    law = stats.rv_discrete(values=(centre + width * bins, mass / mass.sum()))
    return lfdr, [weights @ shares, law.mean(), law.std(), law.stats(moments="s")]


# %% [markdown]
# We try it on the genes under both nulls, on their $t$ statistics, and on two made-up lists: one with lopsided,
# flat-topped noise and a few far effects, and one so short that Simes's test holds the signal back.

# %%
generator = np.random.default_rng(0)
lopsided = stats.gennorm.rvs(3, size=2000, random_state=generator)
lopsided = np.append(lopsided * np.where(lopsided > 0, 1.8, 1.2), [5, 5.5, 6, 9, -12])
short = np.append(generator.normal(size=290), generator.normal(3.2, 0.3, 10))
lists = [(z, False), (z, True), (t.to_numpy(), True), (lopsided, True)]
gaps = []
for scores, free in [*lists, (short, True), (short, False)]:
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        fit = fdr.fit(scores, "empirical" if free else "theoretical")
    lfdr, null = by_recipe(scores, free)
    given = [fit.null_proportion, fit.null_centre, fit.null_width, fit.null_skewness]
    gaps.append(
        [np.abs(fit.lfdr - lfdr).mean(), np.abs(np.subtract(given, null)).max()]
    )
rates, nulls = np.max(gaps, axis=0)
heights, rises = np.transpose(climbs)
chapter.confirm(
    "mutations-fdr-recipe",
    rates < 2e-3
    and nulls < 1e-4
    and heights.max() < 0.1
    and rises.max() < 1
    and np.quantile(rises, 0.9) < 0.01,
    f"In {len(gaps)} fits, the null's share and moments agree to {nulls:.0e}, and the local rates on average to {rates:.0e}. "
    "SciPy adds under 0.01 to the log likelihood in nine searches of ten, and never as much as 1.",
)

# %% [markdown]
# That leaves the slopes which guide the search, the interval for the share of false calls, the roughness that
# discounts repeated rows, and the counts of calls that the notes give under other nulls.

# %%
null, x = np.array([0.2, -0.1, 0.15, 0.3]), np.linspace(-3, 3, 12)
slopes = optimize.approx_fprime(null, lambda null: np.log(null_pdf(x, null)))

table = theoretical.result.summary()
size = table.calls / (1 + (0.5 + 200 / z.size) * table.expected_false)
wrong, right = size * table.fdr, size * (1 - table.fdr)
lower = np.floor(table.calls * stats.beta.ppf(0.025, wrong, right + 1)) / table.calls
upper = stats.beta.ppf(0.975, wrong + 1, right)

# A rounded score is spread evenly over its rounding step.
rounded, edges = np.round(4 * short.repeat(10)) / 4, np.linspace(-12.05, 12.05, 242)
below = stats.uniform.cdf(edges[:, None], rounded - 1 / 8, 1 / 4).sum(axis=1)
bins, counts = edges[1:] - 0.05, np.diff(below)
middle = (abs(below[1:] / rounded.size - 0.5) < 0.48) & (abs(bins) < 2.55)
roots = 2 * np.sqrt(counts[middle] + 0.25)
roughness = sm.OLS(roots, np.vander(bins[middle], 7)).fit().scale
copies = group(rounded).histogram(Peak(0, 1))

with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
    against_t = fdr.fit(stats.norm.ppf(stats.t.cdf(t, *stats.t.fit(t))), "theoretical")
chapter.confirm(
    "mutations-fdr-figures",
    np.allclose(SplitNull(*null).log_slopes(x), slopes, rtol=1e-4, atol=1e-5)
    and np.allclose(table[["lower", "upper"]].T, [lower, upper])
    and np.allclose(copies.counts, counts[counts > 1e-6])
    and np.isclose(copies.dispersion, roughness)
    and [len(fit.notes) for fit in (empirical.result, raw)] == [1, 2]
    and f"About {1 - theoretical.result.null_proportion:.0%} "
    in theoretical.result.notes[0]
    and f"would be {called.sum()} " in empirical.result.notes[0]
    and f"with {df:.2g} degrees" in raw.notes[0]
    and f"and {np.sum(against_t.lfdr < 0.2)} if the null is that t law" in raw.notes[0],
    f"All agree. Ten copies of each rounded score make the histogram {roughness:.1f} times as rough as chance would.",
)

# %% tags=["hide-input"]
chapter.answer(
    "One command gives each test a local fdr and a q-value, and says what the list depends on. For the leukaemia "
    f"genes it depends on the null: {empirical.findings.facts['calls'] or 'no'} genes stand out from the rest, while "
    f"{called.sum()} stand out from what independent noise would give."
)

# %% [markdown]
# ## Your own file
#
# [`calibayes fdr`](../../book/manual/fdr.md) does all this for your data. To see its findings here as well, set the
# parameter `request`, as in `{file: scores.csv, column: z}`.

# %% tags=["remove-input"]
if request:
    chapter.findings(run(Request(**request)).findings)
