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
#       sweep_replications: 40000
#     quick:
#       replications: 10000
#       sweep_replications: 1000
# ---

# %% [markdown]
# # Censored values
#
# **Question.** A claim stops at the policy limit, and a life test stops before every unit has failed. Does the matching prior
# still match when some values are known only to exceed a limit?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
import sympy as sp
from scipy import integrate, optimize, stats

from calibayes import data, lomax, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed
from calibayes.lomax.fast.censored import censored_cdf, draw_censored
from calibayes.lomax.limits import Limits
from calibayes.papers import coles2001
from calibayes.plots import lomax as plots
from calibayes.plots import style

chapter = Chapter("pareto/censoring")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Two = Field(min_length=2, max_length=2)
Shapes = Annotated[list[Annotated[float, Field(ge=0.1, le=100)]], Two]
Sizes = Annotated[list[Annotated[int, Field(ge=10, le=10_000)]], Two]
Share = Annotated[float, Field(ge=0.01, le=0.6)]
Shares = Annotated[list[Annotated[float, Field(ge=0, le=0.95)]], Field(min_length=1)]

# %% tags=["parameters"]
replications: Count = 40_000  # samples under one limit
sweep_replications: Count = 4000  # for each share in the figure, at most
seed: Seed = 1958  # for all the samples
shapes: Shapes = [0.5, 1.0]  # of the two groups
sizes: Sizes = [30, 30]  # of the two groups
share: Share = 0.2  # of all values that the one limit censors
sweep: Shares = [0.0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85]  # censored shares in the figure

# %% [markdown]
# ## What censoring does to the information
#
# The paper does not treat censoring; this chapter is our own. Write $u = \ln\lambda$ and $v = \ln\alpha$. Every value contributes
# its survival $(1 + \lambda x)^{-\alpha}$ to the likelihood, and an uncensored one also its hazard $h = \alpha\lambda/(1 + \lambda x)$.
# So the posterior keeps its form, with the number $r_g$ of uncensored values in group $g$ in place of its size $n_g$. Using $r_g$ in the paper's prior too
# gives what we call the *plain* matching prior.
#
# The information is the mean product of the derivatives of $\ln h$, taken over uncensored values. Those derivatives are
# $1$ for $v$ and $V = 1/(1 + \lambda x)$ for $u$. With a limit $L$ and $q = 1/(1 + \lambda L)$, all that we need is
#
# $$m_k = E[V^k;\ x < L] = \frac{\alpha\,(1 - q^{\alpha + k})}{\alpha + k}.$$
#
# When the shapes are unknown, what is left for $u$ is
#
# $$J = \sum_g n_g \Bigl(m_2 - \frac{m_1^2}{m_0}\Bigr).$$
#
# Without censoring $q = 0$, and each term is [the paper's $n_g w(\alpha_g)$](reference_priors.py).
#
# ## The matching equation
#
# Let $\mu = m_1/m_0$, and write the prior of $(u, v_1, \dots, v_G)$ as $\sqrt{J}\,\prod_g \rho_g(u, v_g)$. The condition of
# [Peers (1965)](../../book/references/pareto.bib#peers1965) for [first-order matching](matching_priors.py) then splits into one equation for each group:
#
# $$\frac{\partial\rho}{\partial u} = \frac{\partial(\mu\rho)}{\partial v}.$$
#
# Without censoring $\mu = \alpha/(1 + \alpha)$, and $\rho = 1/\mu$ gives the paper's prior. With censoring $\mu$ depends on $u$,
# and we know no solution in closed form. But coverage to first order depends only on the prior's slope near the true parameters, so
# it is enough to solve the equation where the likelihood is high ([Sweeting, 2005](../../book/references/pareto.bib#sweeting2005)). That is along the ridge $\hat\alpha_g(u) = r_g/S_g(u)$,
# where $S_g$ sums $\ln(1 + \lambda x)$ over all of the group's values.
#
# Try $\rho = k(u)\,(1 + \alpha)/\alpha$. The equation becomes
#
# $$\frac{d\ln k}{du} = \frac{\partial\mu}{\partial v} - \frac{\mu}{1 + \alpha},$$
#
# which we integrate along the ridge. The *adjusted* prior is the plain one times
#
# $$\sqrt{\frac{J}{\sum_g r_g\, w(\hat\alpha_g)}}\ \prod_g k_g(u).$$
#
# This factor depends on the rate alone, so the rest of the computation is unchanged, and it is one when nothing is censored.
# Limits that differ from value to value replace each $m_k$ by its average over their law, which we estimate by the method of
# [Kaplan and Meier (1958)](../../book/references/pareto.bib#kaplan1958). The prior therefore depends on the data. It is a device for right coverage, and no statement of belief.
#
# As a check, SymPy differentiates the censored likelihood and quadrature takes the mean products of its scores,
# with no use of the formulas above.

# %%
u, v, x = sp.symbols("u v x", real=True)
log_survival = -sp.exp(v) * sp.log(1 + sp.exp(u) * x)
log_density = log_survival + v + u - sp.log(1 + sp.exp(u) * x)


def weighted_scores(log_likelihood):
    score = sp.Matrix([log_likelihood.diff(u), log_likelihood.diff(v)])
    return sp.lambdify((u, v, x), score * score.T * sp.exp(log_likelihood))


observed, at_limit = weighted_scores(log_density), weighted_scores(log_survival)


def fisher(log_shape, limit):
    below, _ = integrate.quad_vec(
        lambda value: observed(0.0, log_shape, value), 0, limit, epsrel=1e-12
    )
    return below + at_limit(0.0, log_shape, limit)


# %%
gaps = []
for shape, limit in [(0.5, 10.0), (1.0, 4.0), (3.0, 0.2), (60.0, 0.02)]:
    before, here, after = (
        fisher(np.log(shape) + step, limit) for step in (-1e-4, 0, 1e-4)
    )
    mu = [matrix[0, 1] / matrix[1, 1] for matrix in (before, here, after)]
    left, slope = Limits(np.log([limit]), np.ones(1)).effect(
        np.zeros(1), np.log([shape])
    )
    gaps.append(
        left[0] * lomax.information(shape) / (here[0, 0] - here[0, 1] * mu[1]) - 1
    )
    gaps.append(slope[0] / ((mu[2] - mu[0]) / 2e-4 - mu[1] / (1 + shape)) - 1)
worst = np.abs(gaps).max()
chapter.confirm(
    "pareto-own-censored-information",
    worst < 1e-5,
    f"At four pairs of shape and limit, the information and the slope agree with quadrature to {worst:.0e}.",
)

# %% [markdown]
# ## When censoring hides the tail
#
# Matching is a property of large samples. When a limit hides much of the tail, the data say little about the shape, unless there are very
# many, and the prior decides. The matching prior has the factor $(1 + \alpha)/\alpha$, which favours very heavy tails. Jeffreys' prior
# lacks it, but puts only 3% of its mass on shapes above 20, so its intervals often miss those. The adjusted prior therefore hands over to
# a wider form of Jeffreys' as the share of values beyond the greatest limit rises from 25% to 45%. With $G$ groups, and a
# weight $\omega$ that falls from 1 to 0 over that range, the plain prior is multiplied by
#
# $$F(u) = \Biggl(\sqrt{\frac{J}{\sum_g r_g\, w(\hat\alpha_g)}}\ \prod_g k_g(u)\Biggr)^{\omega}
#   \Biggl(\prod_g \Bigl(\frac{\hat\alpha_g}{1 + \hat\alpha_g}\Bigr)^{1 - 1/G}
#   \Bigl(\frac{\hat\alpha_g}{1000 + \hat\alpha_g}\Bigr)^{1/2G}\Biggr)^{1 - \omega}.$$
#
# ## The adjusted posterior is proper
#
# Let every group have two uncensored values. A censored value multiplies the likelihood by a survival probability, which is at most one.
# So the plain posterior has no more mass than that of the uncensored values alone, [which is finite](propriety.py). It remains to show that
# $F$ is bounded.
#
# The last product is below one. Censoring loses information, so $J \le \sum_g n_g w(\hat\alpha_g)$, and the root is at most
# $\sqrt{\max_g n_g/r_g}$. For $k$, write $H = \alpha\ln(1 + \lambda L)$ for the hazard at a limit, so that $m_0 = E[1 - e^{-H}]$, and differentiate $\mu$:
#
# $$\frac{d\ln k}{du} = E\Bigl[\frac{H e^{-H}}{m_0}\Bigl(\frac{\alpha q}{1 + \alpha} - \mu\Bigr)\Bigr].$$
#
# The mean is over the limits, and an infinite one adds nothing. Now $H e^{-H} \le 1 - e^{-H}$, so the weights $H e^{-H}/m_0$ sum to at most one, and
# $0 \le \mu \le 1$. With $L_-$ and $L_+$ the least and the greatest finite limit,
#
# $$-\Bigl(\lambda L_+ + \frac{1}{\alpha}\Bigr) \ \le\ \frac{d\ln k}{du}\ \le\ \frac{1}{1 + \lambda L_-}.$$
#
# The upper bound has a finite integral as $u \to \infty$, so $k$ is bounded on that side. On the ridge $1/\hat\alpha = S/r \le \lambda \sum x/r$, so the
# lower bound is a multiple of $e^u$. Its integral is finite as $u \to -\infty$, and $k$ is bounded there too. $\blacksquare$
#
# We hold the library to the three bounds on a wide grid, with two limits and some values that have none.

# %%
log_rate, log_shape = (
    grid.ravel()
    for grid in np.meshgrid(np.linspace(-20, 20, 81), np.linspace(-12, 20, 65))
)
law = Limits(np.log([0.5, 8.0, np.inf]), np.array([0.3, 0.6, 0.1]))
left, slope = law.effect(log_rate, log_shape)
floor = -(8.0 * np.exp(log_rate) + np.exp(-log_shape))
ceiling = 1 / (1 + 0.5 * np.exp(log_rate))
overstep = max((left - 1).max(), (slope - ceiling).max(), (floor - slope).max())
chapter.confirm(
    "pareto-own-censored-proper",
    overstep < 1e-9,
    f"The bounds of the proof hold at all {len(slope):,} pairs of rate and shape.",
)

# %% [markdown]
# ## Does it work?
#
# We draw two groups, and censor both at one limit. Both priors see the same samples. A sample with under two uncensored values in a
# group has no posterior and is left out.

# %%
LEVELS = np.array([0.05, 0.95])


def covered(shares, count, generator):
    cdf = censored_cdf(
        shapes, sizes, shares, ["matching"] * 2, count, generator, adjust=[False, True]
    )
    usable = ~np.isnan(cdf[:, 0])
    return {"hits": cdf[usable, :, None] <= LEVELS}


def beyond(log_term):
    return np.exp(-np.array(shapes) * log_term)


common = optimize.brentq(
    lambda log_term: np.average(beyond(log_term), weights=sizes) - share, 0, 100
)
(main,) = simulate.collect(covered, [beyond(common).tolist()], replications, seed)


# %% tags=["hide-input"]
def tidy(hits):
    """Each bound's coverage. Without a usable sample there is no row."""
    rows = [(prior, level) for prior in ("plain", "adjusted") for level in LEVELS]
    frame = pd.DataFrame(rows, columns=["prior", "probability"])
    count = max(len(hits), 1)
    coverage = hits.sum(axis=0).ravel() / count
    se = np.sqrt(coverage * (1 - coverage) / count)
    return frame.assign(coverage=coverage, coverage_se=se)[: 4 * len(hits)]


LABELS = {"probability": "stated level"}
first = tidy(main["hits"])
chapter.table(
    first,
    f"Coverage of the rate's bounds, for shapes {shapes[0]:g} and {shapes[1]:g} and sizes {sizes[0]} and {sizes[1]}, "
    f"when one limit censors {share:.0%} of the values.",
    name="pareto-censoring",
    labels=LABELS,
)

# %%
usable = max(len(main["hits"]), 1)
plain, adjusted = main["hits"].sum(axis=0) / usable
se = np.sqrt(0.05 * 0.95 / usable)
stated = replications >= 40_000 and (shapes, sizes, share) == ([0.5, 1], [30, 30], 0.2)
chapter.confirm(
    "pareto-own-censored-drift",
    plain[0] - 0.05 > simulate.tolerance() * se,
    f"The plain prior's 5% bound covers {plain[0]:.2%} (standard error {se:.2%}).",
    decidable=stated,
)
chapter.confirm(
    "pareto-own-censored-matching",
    (np.abs(adjusted - LEVELS) + simulate.tolerance(2) * se < 0.015).all(),
    f"They cover {adjusted[0]:.2%} and {adjusted[1]:.2%} of {usable:,} samples (standard error {se:.2%}).",
    decidable=stated,
)

# %% [markdown]
# The simulation has a fast path of its own. It must give what `lomax.fit` gives, before, during and after the handover.

# %%
differences = []
for censored in (0.15, 0.35, 0.6):
    design = (0.5, 1.0), (30, 30), censored
    fast = censored_cdf(*design, ["matching"], 1, np.random.default_rng(1))
    logs, flags, _ = draw_censored(*design, 1, np.random.default_rng(1))
    fit = lomax.fit(np.exp(logs)[:, 0], censored=np.array(flags)[:, 0])
    differences.append(abs(fit.rate.cdf(1) - fast[0, 0]))
chapter.confirm(
    "pareto-own-censored-fit",
    max(differences) < 3e-4,
    f"In three samples the posterior probabilities differ by {max(differences):.0e} at most.",
)

# %% [markdown]
# Next each group gets a limit of its own, and we vary the share that it censors.

# %%
cells = simulate.collect(
    covered, sweep, min(sweep_replications, replications), seed + 1
)

# %% tags=["hide-input"]
study = pd.concat(
    tidy(cell["hits"]).assign(censored=each)
    for each, cell in zip(sweep, cells, strict=True)
)
study = study.sort_values("censored", kind="stable", ignore_index=True)

fig, axes = style.subplots(1, 2)
for ax, level in zip(axes, LEVELS, strict=True):
    ax.axhspan(
        100 * level - 1.5, 100 * level + 1.5, color=style.GREY, alpha=0.15, linewidth=0
    )
    ax.axhline(100 * level, color=style.GREY, linewidth=1)
    for prior, colour, marker in [
        ("plain", style.ORANGE, "s--"),
        ("adjusted", style.BLUE, "o-"),
    ]:
        rows = study[(study["prior"] == prior) & (study["probability"] == level)]
        ax.errorbar(
            *(100 * rows[column] for column in ("censored", "coverage")),
            200 * rows["coverage_se"],
            fmt=marker,
            color=colour,
            label=prior,
        )
    ax.set(
        xlabel="values censored (%)", ylabel="coverage (%)", title=f"{level:.0%} bound"
    )
axes[0].legend()
chapter.figure(
    fig,
    "Coverage against censoring, with two standard errors. The band reaches 1.5 points to each side of the stated level.",
    "Two line charts, for the 5% and the 95% bound: the coverage under each prior against the share censored.",
)
chapter.table(
    study,
    "Coverage by the share censored in each group.",
    name="pareto-censoring-sweep",
    labels=LABELS | {"censored": "share censored"},
)
if len(study):
    heaviest = study[study["censored"] == study["censored"].max()]
    inside = np.diff(heaviest["coverage"].to_numpy()[:4].reshape(2, 2))[:, 0]
    chapter.write(
        f"At the greatest share, {heaviest['censored'].iloc[0]:.0%}, the 90% interval between the two bounds held the rate "
        f"in {inside[0]:.0%} of the samples under the plain prior, and in {inside[1]:.0%} under the adjusted one."
    )

# %% [markdown]
# ## Liability claims
#
# [Frees and Valdez (1998)](../../book/references/pareto.bib#frees1998) give liability losses, a few of which reached their policy limit. Those few are
# among the largest. We price a layer from [the losses' own tail](any_tail.py) above 100,000 dollars: first properly, and then in the two ways that
# a tool without censoring forces on its user.

# %%
claims = data.load("lossalae").query("group == 'loss' and value > 100_000")
loss, capped = claims["value"].to_numpy(), claims["censored"].to_numpy(dtype=bool)
ways = {
    "censored": (loss, capped),
    "taken as exact": (loss, np.zeros_like(capped)),
    "left out": (loss[~capped], capped[~capped]),
}
fits = {
    way: lomax.fit({"loss": values}, censored={"loss": flags}, threshold=1e5)
    for way, (values, flags) in ways.items()
}
costs = {way: fit.layer_cost(5e5, 1e6)["loss"].estimate() for way, fit in fits.items()}

# %%
direct = [
    coles2001.Grid(values - 1e5, flags).cdf(
        coles2001.cost(4e5, 9e5), [*costs[way].values()]
    )
    for way, (values, flags) in ways.items()
]
gap = np.abs(np.array(direct) - [0.5, 0.025, 0.975]).max()
chapter.confirm(
    "pareto-own-censored-layer",
    gap < 1e-4,
    f"A plain grid puts 2.5%, 50% and 97.5% below the library's three figures, to within {gap:.0e}.",
)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame({"capped losses": way, **cost} for way, cost in costs.items()),
    "The expected cost of the layer from 500,000 to 1,000,000 dollars, for one loss above 100,000, with 95% intervals.",
)
chapter.figure(
    plots.tails(fits["censored"]),
    "The observed chance of a larger loss (dots), and the censored fit with its 95% interval.",
    "A plot of the observed tail of the losses against the fitted curve and its band.",
)
proper, exact, dropped = (cost["median"] for cost in costs.values())
observed_tail = stats.ecdf(stats.CensoredData.right_censored(loss, capped)).sf
layer = np.linspace(5e5, 1e6, 5001)
chapter.write(
    f"Of these {len(loss)} losses, {capped.sum()} are capped. The censored fit prices the layer at {proper:,.0f} dollars, and the "
    f"Kaplan–Meier curve, which rests on few losses out there, at {integrate.trapezoid(observed_tail.evaluate(layer), layer):,.0f}. "
    f"Taking the capped losses as exact lowers the fitted price by {1 - exact / proper:.0%}, and leaving them out by {1 - dropped / proper:.0%}."
)


def judged(coverage):
    """True if both bounds are surely within 1.5 points of their levels, False if one is surely a point off."""
    error = np.abs(coverage - LEVELS).max()
    margin = 2 * max(se, np.sqrt(coverage * (1 - coverage) / usable).max())
    if error + margin < 0.015:
        return True
    return False if error - margin > 0.01 else None


opening = {
    (False, True): "No, but a factor derived from the censored information repairs it.",
    (True, True): "Here it does, with or without our adjustment for censoring.",
    (
        False,
        False,
    ): "Not here, and our adjustment for censoring does not repair it: matching needs data that show the tail clearly.",
    (True, False): "Here it does, and our adjustment for censoring makes it worse.",
}.get((judged(plain), judged(adjusted)), "These samples cannot settle it.")
chapter.answer(
    f"{opening} With {share:.0%} of the values censored, the rate lay below its 5% and 95% bounds {plain[0]:.1%} and {plain[1]:.1%} of the time "
    f"under the plain prior, and {adjusted[0]:.1%} and {adjusted[1]:.1%} under the adjusted one, which `lomax.fit` uses by default."
    if len(main["hits"])
    else "No sample had enough uncensored values to tell."
)

# %% [markdown]
# All three fits assume that a policy's limit says nothing about the size of its losses, which these data cannot confirm.
# On the command line a column named `censored` is all that it takes: `calibayes lomax bundled:lossalae --only loss --threshold 100000`.
