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
#
# **Answer.** No. With {{ share }} of the values censored, the rate lies below its 5% bound {{ plain_low }} of the time. A factor derived from the censored
# information repairs it: the 5% and 95% bounds then cover {{ adjusted_low }} and {{ adjusted_high }}. `lomax.fit` applies that factor by default.

# %% tags=["remove-cell"]
from typing import Annotated

import numpy as np
import pandas as pd
import sympy as sp
from scipy import integrate, optimize, stats

from calibayes import data, lomax, simulate
from calibayes.book import Chapter, Count, Field, Seed
from calibayes.lomax.fast import censored_cdf
from calibayes.lomax.limits import Limits
from calibayes.plots import lomax as plots
from calibayes.plots import style

chapter = Chapter("pareto/censoring")

# %% tags=["parameters"]
replications: Count = 40_000
sweep_replications: Count = 4000  # for each share in the figure, at most
seed: Seed = 1958
shapes: Annotated[
    list[Annotated[float, Field(ge=0.1, le=100)]], Field(min_length=2, max_length=2)
] = [
    0.5,
    1.0,
]
sizes: Annotated[
    list[Annotated[int, Field(ge=10, le=10_000)]], Field(min_length=2, max_length=2)
] = [30, 30]
share: Annotated[float, Field(ge=0.01, le=0.6)] = 0.2
sweep: Annotated[list[Annotated[float, Field(ge=0, le=0.6)]], Field(min_length=1)] = [
    0.0,
    0.1,
    0.2,
    0.35,
    0.5,
]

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


# %% tags=["hide-input"]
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
# ## Does it work?
#
# We draw two groups with shapes {{ shapes }} and sizes {{ sizes }}, and censor both at the one limit that cuts off {{ share }} of all values
# on average. Both priors see the same samples. A sample with under two uncensored values in a group has no posterior and is left out.

# %% tags=["hide-input"]
LEVELS = np.array([0.05, 0.95])


def covered(shares, count, generator):
    cdf = censored_cdf(
        shapes, sizes, shares, ["matching"] * 2, count, generator, adjust=[False, True]
    )
    usable = ~np.isnan(cdf[:, 0])
    return {
        "covered": simulate.Tally.of_hits(
            (cdf[usable, :, None] <= LEVELS).sum(axis=0), usable.sum()
        )
    }


def beyond(log_term):
    return np.exp(-np.array(shapes) * log_term)


common = optimize.brentq(
    lambda log_term: np.average(beyond(log_term), weights=sizes) - share, 0, 100
)
(main,) = simulate.summarize(covered, [beyond(common).tolist()], replications, seed)


# %% tags=["hide-input"]
def tidy(tally):
    index = pd.MultiIndex.from_product(
        [["plain", "adjusted"], LEVELS], names=["prior", "probability"]
    )
    return pd.DataFrame(
        {"coverage": tally.mean.ravel(), "se": tally.se.ravel()}, index
    ).reset_index()


chapter.table(
    tidy(main["covered"]),
    "Coverage of the rate's bounds under one limit.",
    name="pareto-censoring",
)
(plain, adjusted), (plain_se, adjusted_se) = main["covered"].mean, main["covered"].se
chapter.quote(
    share=f"{share:.0%}",
    shapes=" and ".join(f"{shape:g}" for shape in shapes),
    sizes=" and ".join(map(str, sizes)),
    plain_low=f"{plain[0]:.1%}",
    adjusted_low=f"{adjusted[0]:.1%}",
    adjusted_high=f"{adjusted[1]:.1%}",
)
decidable = replications >= 40_000 and (shapes, sizes, share) == (
    [0.5, 1],
    [30, 30],
    0.2,
)
chapter.confirm(
    "pareto-own-censored-drift",
    plain[0] - 0.05 > simulate.tolerance() * plain_se[0],
    f"The plain prior's 5% bound covers {plain[0]:.2%} (standard error {plain_se[0]:.2%}).",
    decidable=decidable,
)
chapter.confirm(
    "pareto-own-censored-matching",
    (np.abs(adjusted - LEVELS) + simulate.tolerance(2) * adjusted_se < 0.015).all(),
    f"They cover {adjusted[0]:.2%} and {adjusted[1]:.2%} of {replications:,} samples "
    f"(standard error {adjusted_se.max():.2%}).",
    decidable=decidable,
)

# %% [markdown]
# Next each group gets a limit of its own, and we vary the share that it censors.

# %% tags=["hide-input"]
tallies = simulate.summarize(
    covered, sweep, min(sweep_replications, replications), seed + 1
)
study = pd.concat(
    tidy(cell["covered"]).assign(censored=each)
    for each, cell in zip(sweep, tallies, strict=True)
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
        rows = 100 * study[
            (study["prior"] == prior) & (study["probability"] == level)
        ].drop(columns="prior")
        ax.errorbar(
            rows["censored"],
            rows["coverage"],
            2 * rows["se"],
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
    "Coverage as censoring grows, with two standard errors. The band reaches 1.5 points to each side of the stated level.",
    "Two line charts. The plain prior's coverage climbs as censoring grows; the adjusted prior's stays near its level for longer.",
)
chapter.table(
    study,
    "Coverage by the share censored in each group.",
    name="pareto-censoring-sweep",
)

# %% [markdown]
# The repair has a limit. Heavy censoring hides the tail, so the data can no longer rule out an exponential law. The 95% bound
# then grows cautious, as it does [for light tails](small_samples.py).
#
# ## Liability claims
#
# [Frees and Valdez (1998)](../../book/references/pareto.bib#frees1998) give {{ claims }} liability losses, of which {{ capped }} reached their policy limit. That is a small share, but they are
# among the largest. We fit them properly, and then in the two ways that a tool without censoring forces on its user.

# %%
claims = data.load("lossalae").query("group == 'loss'")
loss, capped = claims["value"].to_numpy(), claims["censored"].to_numpy(dtype=bool)
fits = {
    "censored": lomax.fit({"loss": loss}, censored={"loss": capped}),
    "taken as exact": lomax.fit({"loss": loss}),
    "left out": lomax.fit({"loss": loss[~capped]}),
}

# %% tags=["hide-input"]
comparison = pd.DataFrame(
    {"quantity": quantity, "capped losses": way, **law["loss"].estimate()}
    for way, fit in fits.items()
    for quantity, law in [
        ("shape", fit.shape),
        ("cost of 500,000 to 1,000,000", fit.layer_cost(5e5, 1e6)),
    ]
).sort_values("quantity", ascending=False, kind="stable", ignore_index=True)
chapter.table(
    comparison,
    "The shape, and a layer's expected cost in dollars for each claim, with 95% intervals.",
)
costs = comparison["median"].to_numpy()[3:]
observed_tail = stats.ecdf(stats.CensoredData.right_censored(loss, capped)).sf
layer = np.linspace(5e5, 1e6, 5001)
chapter.quote(
    claims=f"{len(loss):,}",
    capped=capped.sum(),
    fitted_cost=f"{costs[0]:,.0f}",
    observed_cost=f"{integrate.trapezoid(observed_tail.evaluate(layer), layer):,.0f}",
    exact_gap=f"{1 - costs[1] / costs[0]:.0%}",
    dropped_gap=f"{1 - costs[2] / costs[0]:.0%}",
)
chapter.figure(
    plots.tails(fits["censored"]),
    "The Kaplan–Meier estimate of the chance of a larger loss (dots), and the censored fit with its 95% interval.",
    "A log-log plot in which the observed tail follows the fitted curve and falls somewhat below it among the largest losses.",
)

# %% [markdown]
# Taking the capped losses as exact lowers the layer's estimated cost by {{ exact_gap }}, and leaving them out lowers it by {{ dropped_gap }}.
# All three fits assume that a policy's limit says nothing about the size of its losses, which these data cannot confirm.
#
# They also assume the Lomax form, and the largest losses fall below its curve. The censored fit prices the layer at
# {{ fitted_cost }} dollars, and the Kaplan–Meier curve, which rests on few losses out there, at {{ observed_cost }}.
# Allowing for censoring does not excuse you from looking at the tail.
#
# On the command line a column named `censored` is all that it takes: `calibayes lomax bundled:lossalae`.
