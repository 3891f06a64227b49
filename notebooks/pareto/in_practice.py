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

# %% [markdown] tags=["example"]
# # In practice: Danish fire losses
#
# **Question.** A fire damages a building and its contents. How heavy is the tail of each cover, can the two share a scale, and how
# large a loss should an insurer be ready for?
#
# **Answer.** Both tails are heavy, with shapes near {{ building_shape }} for buildings and {{ contents_shape }} for contents if they share a scale. One large loss in a
# hundred then has an excess above {{ building }} million kroner for buildings, and {{ contents }} million for contents. But the shared scale is in doubt (p = {{ p_shared }}),
# and it matters: with a scale each, those figures become {{ building_alone }} and {{ contents_alone }} million. (All four are
# predictive quantiles, which allow for the uncertainty of the fit and so exceed the posterior medians below.)
#
# The data are losses from large Danish fires of 1980 to 1990, a standard test for tail models ([McNeil, 1997](../../book/references/pareto.bib#mcneil1997)). Each value is the
# excess of one cover's loss over five million kroner. The model survives that step: the excesses of a Lomax law over a threshold $d$
# are Lomax again, with the same shape and the scale $1/\lambda + d$.
#
# This page is also what `calibayes lomax FILE --report FILE.html` makes of [your own file](../../book/manual/lomax.md).

# %% [markdown] tags=["report"]
# # A Lomax fit of your data
#
# The model says that the chance of a value above x is (1 + x / scale) to the power of minus the shape. Each group has its own shape,
# and all share the scale. The rate is one over the scale. A smaller shape means a heavier tail.

# %% tags=["remove-cell"]
from calibayes import lomax
from calibayes.analysis.lomax import Request, run
from calibayes.book import Chapter, Options
from calibayes.plots import lomax as plots

chapter = Chapter("pareto/in_practice")

# %% tags=["parameters"]
request: Options = {
    "file": "bundled:danish_excess5",
    "quantiles": [0.99, 0.999],
    "exceed": [100],
    "layers": [[15, 45]],
}

# %% [markdown]
# ## The fit
#
# Each estimate is a posterior median, with the ends of an equal-tailed interval. Posterior means of the rate and the scale are infinite,
# so none is given. Among the risk figures, *predictive* averages over the uncertainty of the fit: it is the figure to use for
# the next value. The cost of a layer is the expected part of one value that falls within it. *Events* are the values that are not censored.

# %%
analysis = run(Request(**request))
posterior, level = analysis.posterior, analysis.request.level
chapter.findings(analysis.findings)

# %% tags=["hide-input"]
shown = [group.name for group in plots.shown_groups(posterior)]
if len(shown) < len(posterior.groups):
    chapter.say(
        f"The figures show the {len(shown)} largest of the {len(posterior.groups):,} groups."
    )
chapter.figure(
    plots.parameters(posterior),
    "The posterior of the scale and of each shape. The axes are logarithmic.",
    "Posterior density curves: one for the scale on the left, and one for each group's shape on the right.",
)

# %% [markdown]
# ## Does the tail fit?
#
# If the model is right, the dots follow the curve, with more scatter among the last few. The band is the uncertainty of the curve, so single
# dots may lie outside it. Two checks in the table above put numbers on the picture. `p_bands` compares the counts in ranges of size with
# what the fit expects. `p_largest` is small if the largest value is too large for the fitted tail.

# %% tags=["hide-input"]
chapter.figure(
    plots.tails(posterior, level),
    f"The observed share of larger values (dots), and the fitted chance with its {level * 100:g}% interval.",
    "For each group, a log-log plot of the observed tail against the fitted curve and its interval.",
)

# %% [markdown]
# ## Does the threshold matter?
#
# Here the model is fitted again to the excesses over higher and higher thresholds. For a Lomax tail, the shapes and the scale less
# the threshold stay level while their intervals widen. A steady drift means that the smaller values do not belong to the tail:
# choose a threshold beyond which the drift stops. A group's line ends where it has too few values left.

# %% tags=["hide-input"]
refits = lomax.stability(posterior, level=level)
if refits["threshold"].nunique() > 1:
    chapter.figure(
        plots.stability(refits, shown),
        f"Posterior medians and {level * 100:g}% intervals against the threshold.",
        "Two line charts with bands: each shape, and the scale less the threshold, against the threshold.",
    )
else:
    chapter.say("There are too few distinct values to try higher thresholds.")

# %% [markdown] tags=["example"]
# For the Danish losses the shapes drift downwards: the very largest losses look heavier-tailed than the rest. Few values are left
# at the high thresholds, and the refits share most of their data, so the drift is a warning and no proof.
#
# ## Checking the computation
#
# The library never forms the integral over all three parameters. Here we do, on a plain grid, straight from the likelihood and the
# paper's matching prior (2.16), and ask how much probability lies below the library's quantiles of the scale.

# %% tags=["example", "remove-cell"]
import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from scipy import integrate  # noqa: E402

from calibayes import data  # noqa: E402

# %% tags=["example"]
losses = {
    cover: rows["value"].to_numpy()
    for cover, rows in data.load("danish_excess5").groupby("group")
}
danish = lomax.fit(losses)


def log_density(log_scale):
    """The log posterior of the log scale, summed over a grid of both log shapes."""
    grids = np.ix_(*[np.linspace(-8, 5, 30)] * len(losses))
    log_weight, information = 0.0, 0.0
    for x, grid in zip(losses.values(), grids, strict=True):
        total = np.log1p(x / np.exp(log_scale)).sum()
        shape = len(x) / total * np.exp(grid / np.sqrt(len(x)))
        log_likelihood = len(x) * (np.log(shape) - log_scale) - (shape + 1) * total
        log_weight = log_weight + log_likelihood + np.log1p(1 / shape)
        information = information + len(x) * shape / ((1 + shape) ** 2 * (2 + shape))
    return np.logaddexp.reduce(log_weight + np.log(information) / 2, axis=None)


# %% tags=["example", "hide-input"]
probabilities = np.array([0.025, 0.5, 0.975])
ends = np.log([0.3, *danish.scale.ppf(probabilities), 300])
peak = log_density(ends[2])
density = np.vectorize(lambda log_scale: np.exp(log_density(log_scale) - peak))
masses = np.cumsum(
    [integrate.fixed_quad(density, ends[i], ends[i + 1], n=24)[0] for i in range(4)]
)
gap = np.abs(masses[:3] / masses[3] - probabilities).max()
chapter.confirm(
    "pareto-own-danish-posterior",
    gap < 1e-6,
    f"The direct integral puts 2.5%, 50% and 97.5% below the library's quantiles, to within {gap:.0e}.",
)

heavy, tails = lomax.heavy_tail(danish), lomax.tail_fit(danish)
least = tails[["p_bands", "p_largest"]].to_numpy().min()
chapter.confirm(
    "pareto-own-danish-fit",
    heavy.p_value < 0.001 and least > 0.05,
    f"Exponential tails have p = {heavy.p_value:.0e}. The smallest of the {2 * len(tails)} tail checks has p = {least:.2f}.",
)

# %% [markdown] tags=["example"]
# ## What the shared scale costs
#
# The paper takes a common scale as given. Here the check speaks against it, though not loudly, so we also fit each cover alone.

# %% tags=["example"]
alone = {cover: lomax.fit({cover: x}) for cover, x in losses.items()}
shared = lomax.shared_scale(danish)

# %% tags=["example", "hide-input"]
comparison = pd.DataFrame(
    {"cover": cover, "quantity": quantity, "scale": scale, **law(fit, cover).estimate()}
    for cover in losses
    for quantity, law in [
        ("shape", lambda fit, cover: fit.shape[cover]),
        ("99% quantile", lambda fit, cover: fit.quantile(0.99)[cover]),
    ]
    for scale, fit in [("shared", danish), ("its own", alone[cover])]
)
chapter.table(
    comparison,
    "Each cover with a shared scale and with its own, with 95% intervals.",
    digits=3,
)
chapter.confirm(
    "pareto-own-danish-scale",
    0.01 < shared.p_value < 0.05,
    f"The likelihood-ratio statistic is {shared.statistic:.2f} on one degree of freedom (p = {shared.p_value:.3f}).",
)
for cover in losses:
    chapter.quote(
        **{
            cover: f"{danish.predictive[cover].ppf(0.99):.0f}",
            f"{cover}_alone": f"{alone[cover].predictive[cover].ppf(0.99):.0f}",
            f"{cover}_shape": f"{danish.shape[cover].median():.1f}",
        }
    )
chapter.quote(p_shared=f"{shared.p_value:.3f}")

# %% [markdown] tags=["example"]
# With one scale, only the shape can express that contents losses are typically the larger, so their tail comes out the heavier.
# With a scale each, the order of the shapes reverses. These data cannot settle which cover has the heavier tail, and a careful
# insurer would price both ways.
#
# Two more cautions. One fire can hit both covers, so the groups are not quite independent. And a 99.9% quantile estimated from so few
# losses rests almost wholly on the Lomax form.
