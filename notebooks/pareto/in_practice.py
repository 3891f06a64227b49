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
# # In practice: Danish fire losses
#
# **Question.** A fire damages a building and its contents. How heavy is the tail of each cover, how large a loss should an insurer be
# ready for, and does it matter whether the two share a scale, as the paper assumes?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import interpolate, optimize, stats

from calibayes import data, lomax
from calibayes.analysis.lomax import Request, run
from calibayes.book import Chapter, Options
from calibayes.display import with_interval
from calibayes.papers import coles2001
from calibayes.plots import lomax as plots

chapter = Chapter("pareto/in_practice")
chapter.reserve_answer()

# %% tags=["parameters"]
request: Options = {}  # a file of your own, and options for it

# %% [markdown]
# The data are losses from large Danish fires of 1980 to 1990, a standard test for tail models ([McNeil, 1997](../../book/references/pareto.bib#mcneil1997)). Each value is the
# excess of one cover's loss over five million kroner. This is what [the command](../../book/manual/lomax.md) finds:
#
# ```bash
# calibayes lomax bundled:danish_excess5 --exceed 100 --layer 15:45
# ```
#
# Each estimate is a posterior median, with a 95% interval. *Predictive* averages over the uncertainty of the fit, and is the figure to use for the
# next loss. The cost of a layer is the expected part of one loss that falls within it. The risk figures come from [each cover's own tail](any_tail.py).

# %%
findings = run(Request("bundled:danish_excess5", exceed=[100], layers=[[15, 45]]))
chapter.findings(findings)

losses = {
    cover: x.to_numpy()
    for cover, x in data.load("danish_excess5").groupby("group")["value"]
}
danish = lomax.fit(losses)

# %% tags=["hide-input"]
chapter.figure(
    plots.tails(danish),
    "The observed share of larger losses (dots), and the fitted chance with its 95% interval. Single dots may lie outside the band.",
    "For each cover, a log-log plot in which the observed tail follows the fitted curve.",
)

# %% [markdown]
# ## What the shared scale does
#
# The paper takes a common scale as given. The test above speaks against it, though not loudly, so we set its answer beside ours.

# %%
pooled = lomax.fit(losses, risk="shared")
quantiles = {"its own": danish.quantile(0.99), "shared": pooled.quantile(0.99)}

# %% tags=["hide-input"]
comparison = pd.DataFrame(
    {"cover": cover, "scale": scale, **laws[cover].estimate()}
    for cover in losses
    for scale, laws in quantiles.items()
)
chapter.table(
    comparison,
    "The 99% quantile of each cover's excess, in million kroner, with 95% intervals.",
)

# %% [markdown]
# With one scale, only the shape can express that contents losses are typically the larger, so their tail comes out the heavier.
# With a scale each, the order of the tails reverses. These data cannot settle which cover has the heavier tail.
# One fire can also hit both covers, so the groups are not quite independent.
#
# ## Checking the risk figures
#
# The rest of this page computes every figure above again, by other means. For each cover's own tail, a plain grid of $\xi$ and $\sigma$ says how much
# probability lies below each median and bound, and gives the predictive figures as means.

# %%
ENDS, COLUMNS = np.array([0.025, 0.5, 0.975]), ["lower", "median", "upper"]
reported = findings.export.set_index(["quantity", "group"])
grids = {cover: coles2001.Grid(x, rows=50) for cover, x in losses.items()}
figures = {
    "sigma": lambda xi, sigma: sigma,
    "99% quantile": coles2001.quantile(0.99),
    "chance above 100": coles2001.chance(100),
    "cost of 15 to 45": coles2001.cost(15, 45),
}
gaps = []
for cover, grid in grids.items():
    rows = reported.xs(cover, level="group")
    predicted = rows["predictive"]
    gaps += [
        grid.cdf(figure, rows.loc[name, COLUMNS]) - ENDS
        for name, figure in figures.items()
    ]
    gaps += [
        [grid.mean(figures[name]) / predicted[name] - 1] for name in list(figures)[2:]
    ]
    gaps += [[grid.mean(coles2001.chance(predicted["99% quantile"])) / 0.01 - 1]]
gap = np.abs(np.concatenate(gaps)).max()
chapter.confirm(
    "pareto-own-danish-risk",
    gap < 1e-4,
    f"The probabilities, and the ratios of the predictive figures, agree to within {gap:.0e}.",
)

# %% [markdown]
# ## Checking the paper's model
#
# The library never forms the integral over all three parameters. Here we do, on a plain grid, straight from the likelihood and the
# paper's matching prior (2.16).

# %%
log_scales, log_shapes = np.linspace(0, 4.6, 185), np.linspace(-0.9, 2.9, 115)
scale, *shapes = np.ix_(*map(np.exp, (log_scales, log_shapes, log_shapes)))
height, information = 1.0, 0.0
for x, shape in zip(losses.values(), shapes, strict=True):
    total = np.log1p(x / scale[..., None]).sum(axis=-1)
    log_likelihood = len(x) * np.log(shape / scale) - (shape + 1) * total
    height = height * np.exp(log_likelihood - log_likelihood.max()) * (1 + 1 / shape)
    information = information + len(x) * shape / ((1 + shape) ** 2 * (2 + shape))
mass = height * np.sqrt(information)
mass /= mass.sum()


def below(masses, grid, at):
    """For masses on a grid (the first axis), the total below each point, by column."""
    return interpolate.CubicSpline(grid, masses).antiderivative()(
        np.clip(at, grid[0], grid[-1])
    ) / (grid[1] - grid[0])


# %%
def ends(quantity, cover=""):
    return reported.loc[(quantity, cover), COLUMNS].to_numpy(dtype=float)


gaps = [
    below(mass.sum(axis=(1, 2)), log_scales, np.log(at)) - ENDS
    for at in (ends("scale"), 1 / ends("rate")[::-1])
]
for other, cover in zip((2, 1), losses, strict=True):
    joint = mass.sum(axis=other).T
    gaps.append(
        below(joint.sum(axis=1), log_shapes, np.log(ends("shape", cover))) - ENDS
    )
    # The quantile is below x where the shape is above ln 100 / ln(1 + x / scale).
    bounds = np.log(100) / np.log1p(
        quantiles["shared"][cover].ppf(ENDS)[:, None] / scale.ravel()
    )
    gaps.append(1 - np.einsum("pii", below(joint, log_shapes, np.log(bounds))) - ENDS)
gap = np.abs(gaps).max()
chapter.confirm(
    "pareto-own-danish-posterior",
    gap < 1e-5,
    f"The direct integral puts 2.5%, 50% and 97.5% below the library's quantiles, to within {gap:.0e}.",
)

# %% [markdown]
# ## Checking the tests
#
# The tests of a shared scale and of exponential tails are likelihood ratios, which SciPy can form. An exponential law is an edge of the paper's model,
# which halves the usual p-value.


# %%
def peak(samples):
    """The greatest log likelihood of Lomax laws with one scale."""

    def loss(scale):
        return -sum(
            stats.lomax.logpdf(x, 1 / np.log1p(x / scale).mean(), 0, scale).sum()
            for x in samples
        )

    return -optimize.minimize_scalar(loss, bounds=(1, 50)).fun


together, apart = peak(losses.values()), sum(peak([x]) for x in losses.values())
exponential = sum(stats.expon.logpdf(x, scale=x.mean()).sum() for x in losses.values())
p_shared = stats.chi2.sf(2 * (apart - together), 1)
p_exponential = stats.chi2.sf(2 * (together - exponential), 1) / 2
given = [findings.facts["p_shared_scale"], findings.facts["p_exponential_tail"]]
chapter.confirm(
    "pareto-own-danish-scale",
    np.allclose(given, [p_shared, p_exponential], rtol=1e-4, atol=0)
    and 0.01 < p_shared < 0.05,
    f"SciPy and the library both give p = {p_shared:.3f} for one scale, and {p_exponential:.0e} for exponential tails.",
)

# %% [markdown]
# The other tests use the cumulative hazards $\ln(1 + \lambda x)/\xi$, which are standard exponential if the law is right. The *bands* compare their counts
# in five ranges with the time at risk there ([Akritas, 1988](../../book/references/pareto.bib#akritas1988)). The *largest* of $n$ such values takes a share $s$ of their sum with a chance
# of at most $n(1 - s)^{n - 1}$, which we average over the posterior. *Drift* is their correlation with their place in the file.

# %%
expected_p = []
for cover, x in losses.items():
    grid, n = grids[cover], len(x)
    rate = (
        np.expm1(grid.mean(lambda xi, sigma, x=x: np.log1p(xi * x.max() / sigma)))
        / x.max()
    )
    hazards = np.log1p(rate * x) / np.log1p(rate * x).mean()
    cuts = -np.log([1, 0.8, 0.5, 0.25, 0.1, 1e-99])
    at_risk = np.diff(np.minimum.outer(hazards, cuts).sum(axis=0))
    terms = np.log1p(np.multiply.outer(grid.xi / grid.sigma, x))
    share = np.abs(terms).max(axis=-1) / np.abs(terms).sum(axis=-1)
    score = stats.pearsonr(np.arange(n), hazards).statistic * np.sqrt(n - 1)
    expected_p.append(
        [
            stats.chisquare(np.histogram(hazards, cuts)[0], at_risk).pvalue,
            (grid.weight * np.minimum(n * (1 - share) ** (n - 1), 1)).sum(),
            2 * stats.norm.sf(abs(score)),
        ]
    )
given = np.c_[
    findings.tables["tail_checks"][["p_bands", "p_largest"]],
    lomax.drift(danish)["p_drift"],
]
chapter.confirm(
    "pareto-own-danish-fit",
    np.allclose(given, expected_p, rtol=1e-3, atol=0)
    and given.min() > 0.01
    and p_exponential < 0.001,
    f"All {given.size} p-values agree with the library's, and the smallest is {given.min():.2f}.",
)

# %% tags=["hide-input"]
xi, own, one = (
    [with_interval(*law.estimate().values()) for law in laws]
    for laws in (
        [tail.xi for tail in danish.tail.values()],
        *(q.values() for q in quantiles.values()),
    )
)
chapter.answer(
    f"Both tails are heavy: ξ is {xi[0]} for buildings and {xi[1]} for contents, with 95% intervals. One large loss in a hundred has an "
    f"excess above {own[0]} million kroner for buildings, and {own[1]} million for contents. A shared scale is in doubt (p = {p_shared:.3f}), "
    f"and it matters: it would make those figures {one[0]} and {one[1]} million."
)

# %% [markdown]
# ## Your own file
#
# [`calibayes lomax`](../../book/manual/lomax.md) does all this for your data. To see its findings here as well, set the
# parameter `request`, as in `{file: losses.csv, quantiles: [0.99]}`.

# %% tags=["remove-input"]
if request:
    chapter.findings(run(Request(**request)))
