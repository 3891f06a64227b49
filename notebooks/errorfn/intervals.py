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
#       replications: 200000
#     quick:
#       replications: 5000
# ---

# %% [markdown]
# # Credible intervals, and how often they are right
#
# **Question.** Section 9 of the paper gives a 95% interval for each prior. Does each contain the true $\omega$ in
# 95% of samples?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import stats

from calibayes import errorfn, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed, Size
from calibayes.papers.feroze2012.brute_force import (
    BruteForce,
    binomial_pvalues,
    typical_sample,
)
from calibayes.plots import style

chapter = Chapter("errorfn/intervals")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Constant = Annotated[Positive, Field(ge=0.01, le=100)]
Omega = Annotated[Positive, Field(ge=1e-6, le=1e6)]
SampleSize = Annotated[Size, Field(le=10_000)]

# %% tags=["parameters"]
replications: Count = 20_000  # samples for each true value
seed: Seed = 2012  # of the random samples
size: SampleSize = 10  # errors in a sample
omegas: list[Omega] = [1.0, 3.0, 6.0]  # true values of omega
a: Constant = 2.0  # the Maxwell prior's scale
b: Constant = 1.1  # the Rayleigh prior's scale
k: Constant = 1.0  # the chi prior's degrees of freedom
h: Constant = 3.0  # the half-normal prior's scale

# %% [markdown]
# ## Six intervals from one formula
#
# Since $\omega^2$ is Gamma($\alpha$, $\beta$), the quantity $2\beta\omega^2$ is chi-squared with $n + c$ degrees of freedom.
# Write $\chi^2_p$ for its quantiles. The equal-tailed interval of level $1 - \gamma$ is
#
# $$\sqrt{\frac{\chi^2_{\gamma/2}}{2\beta}} \;\le\; \omega \;\le\; \sqrt{\frac{\chi^2_{1-\gamma/2}}{2\beta}}.$$
#
# | prior | $n + c$ | $2\beta$ |
# |---|---|---|
# | uniform | $n + 1$ | $2S$ |
# | Jeffreys | $n$ | $2S$ |
# | Maxwell | $n + 3$ | $2S + 1/a^2$ |
# | Rayleigh | $n + 2$ | $2S + 1/b^2$ |
# | chi | $n + k$ | $2S + 1$ |
# | half-normal | $n + 1$ | $2S + 1/h^2$ |
#
# The first two need $S > 0$; the other four always exist. To check them,
# we integrate prior times likelihood numerically below and between the limits.

# %%
priors = errorfn.six_priors(a, b, k, h)
log_priors = {
    "uniform": lambda w: 0 * w,
    "jeffreys": lambda w: -np.log(w),
    "maxwell": lambda w: 2 * np.log(w) - w**2 / (2 * a**2),
    "rayleigh": lambda w: np.log(w) - w**2 / (2 * b**2),
    "chi": lambda w: (k - 1) * np.log(w) - w**2 / 2,
    "half-normal": lambda w: -(w**2) / (2 * h**2),
}
x = typical_sample(12, omega=1.5)
for prior, (name, log_prior) in zip(priors, log_priors.items(), strict=True):
    lower, upper = errorfn.Posterior(12, x @ x, prior).interval(0.95)
    direct = BruteForce(x, log_prior)
    below, between = direct.mass(0, lower), direct.mass(lower, upper)
    chapter.rederive(
        f"errorfn-{name}-interval",
        np.allclose([below, between], [0.025, 0.95], rtol=0, atol=1e-9),
        f"Twelve errors give {lower:.4g} to {upper:.4g}, with mass {below:.7f} below "
        f"and {between:.7f} inside.",
    )

# %% [markdown]
# ## Coverage, without simulation
#
# The interval holds the true $\omega$ when $2\beta\omega^2$ lies between the two quantiles. Now
# $2\beta\omega^2 = 2\omega^2 S + 2d\omega^2$, and over samples the first term is chi-squared with $n$ degrees of freedom.
# With $F_n$ its distribution function and $\tau = d\omega^2$, the coverage is
#
# $$F_n\big(\chi^2_{1-\gamma/2} - 2\tau\big) - F_n\big(\chi^2_{\gamma/2} - 2\tau\big).$$
#
# Jeffreys' prior has $c = \tau = 0$, so this is exactly $1 - \gamma$. Under a proper prior it is exactly zero once
# $2\tau$ passes the upper quantile: no sample at all can then reach the truth. We test the formula on samples of
# normal errors.


# %%
def trial(omega, count, generator):
    samples = errorfn.draw(omega, (count, size), generator)
    limits = np.array([errorfn.fit(samples, prior).interval(0.95) for prior in priors])
    return {"covered": ((limits[:, 0] <= omega) & (omega <= limits[:, 1])).T}


tallies = [
    cell["covered"]
    for cell in simulate.summarize(
        trial, omegas, replications, seed, chunk=1 + 25_000 // size
    )
]

# %% tags=["hide-input"]
table = pd.DataFrame(
    {
        "omega": omega,
        "prior": prior.name,
        "simulated": mean,
        "simulated_se": se,
        "exact": errorfn.coverage(size, omega, prior),
    }
    for omega, tally in zip(omegas, tallies, strict=True)
    for prior, mean, se in zip(priors, tally.mean, tally.se, strict=True)
)
chapter.table(
    table,
    f"Coverage of the 95% intervals at n = {size}.",
    name="errorfn-coverage",
    labels={"omega": "true ω"},
)

# %%
pvalues = binomial_pvalues(table.simulated, table.exact, replications)
chapter.confirm(
    "errorfn-exact-coverage",
    pvalues.min() > simulate.FALSE_ALARM / len(table),
    f"In {len(table)} comparisons of {replications:,} samples each, the largest gap "
    f"is {(table.simulated - table.exact).abs().max():.4f} and the least exact "
    f"p-value {pvalues.min():.2g}.",
    decidable=replications >= 1000,
)

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3.6)
shown = errorfn.draw(6.0, (30, 10), seed)
for prior, colour, offset in (
    (errorfn.jeffreys(), style.BLUE, -0.17),
    (errorfn.maxwell(1), style.RED, 0.17),
):
    label = f"{prior.name}: covers {errorfn.coverage(10, 6.0, prior):.0%}"
    ax.vlines(
        np.arange(1, 31) + offset,
        *errorfn.fit(shown, prior).interval(0.95),
        colour,
        lw=2.5,
        label=label,
    )
ax.axhline(6, color=style.INK, lw=1, label="true ω")
ax.set(xlabel="sample", ylabel="95% interval for ω", ylim=(0, None))
fig.legend(loc="outside upper right", ncols=3, columnspacing=1)
chapter.figure(
    fig,
    caption="Thirty samples of ten errors, with a true ω of 6. The prior that expects a small ω gives the "
    "narrower intervals, in the wrong place.",
    alt="Long intervals under Jeffreys' prior are scattered about the line at 6. Short Maxwell intervals all lie below it.",
)

# %%
exact = np.array([errorfn.coverage(n, [1e-3, 1.0, 1e3]) for n in (1, 2, 5, 20, 1000)])
chapter.confirm(
    "errorfn-jeffreys-coverage",
    np.allclose(exact, 0.95, rtol=0, atol=1e-12),
    "For n from 1 to 1,000 and ω from 0.001 to 1,000, coverage is within "
    f"{np.abs(exact - 0.95).max():.0e} of 0.95.",
)

# %% [markdown]
# ## When the errors are not normal
#
# All of this assumes normal tails, and more data do not weaken that assumption. If the errors have kurtosis
# $\kappa$, then $S$ has relative variance $(\kappa - 1)/n$, where the posterior assumes $2/n$. So each error is worth
# only a share $w = 2/(\kappa - 1)$ of an observation. Raising the likelihood to the power $w$ says just that:
#
# $$\alpha = \frac{wn + c}{2}, \qquad \beta = wS + d .$$
#
# We estimate $\kappa$ by $\hat\kappa = (n + 2)\sum x_i^4/S^2$, which is unbiased for normal errors. A sample that has
# missed the tails understates $\sigma$ and $\kappa$ together, so we add a margin of
# $(\hat\kappa - 2)\min(0.7,\ 3.5/\sqrt n)$, and never let $w$ exceed 1. This is `robust_interval`, which
# [the command](../../book/manual/errorfn.md) reports. It is ours, not the paper's. We set the margin's two constants by
# simulation on the three laws below.


# %%
def by_formula(x):
    kurtosis = (x.size + 2) * np.sum(x**4) / (x @ x) ** 2
    w = min(1, 2 / (kurtosis - 1 + (kurtosis - 2) * min(0.7, 3.5 / x.size**0.5)))
    return np.sqrt(
        np.divide(stats.chi2.interval(0.95, w * x.size + 3), 2 * w * x @ x + 1 / a**2)
    )


laws = {
    "normal": stats.norm(),
    "Student t, 5 df": stats.t(5),
    "Laplace": stats.laplace(),
}


def tails_trial(cell, count, generator):
    law, n = laws[cell[0]], cell[1]
    post, omega = (
        errorfn.fit(law.rvs((count, n), generator)),
        1 / np.sqrt(2 * law.var()),
    )
    limits = {"normal theory": post.interval(), "robust": post.robust_interval()}
    return {
        name: (low <= omega) & (omega <= high) for name, (low, high) in limits.items()
    }


cells = [(law, n) for law in laws for n in (30, 100)]
results = simulate.summarize(
    tails_trial, cells, 2 + replications // 10, seed, chunk=2500
)

# %% tags=["hide-input"]
tails = pd.DataFrame(cells, columns=["errors", "n"])
for name, column in (("normal theory", "normal_theory"), ("robust", "robust")):
    tails[column] = [cell[name].mean for cell in results]
    tails[f"{column}_se"] = [cell[name].se for cell in results]
chapter.table(
    tails,
    "Coverage of the two 95% intervals under Jeffreys' prior.",
    name="errorfn-heavy-tails",
    digits=3,
)

# %%
x = stats.t(3).ppf((np.arange(40) + 0.5) / 40)
found = np.ravel(errorfn.fit([x], errorfn.maxwell(a)).robust_interval())
normal, heavy = tails[:2], tails[2:]
slack = simulate.tolerance(len(tails)) * tails.robust_se.max()
chapter.confirm(
    "errorfn-robust-coverage",
    np.allclose(found, by_formula(x), rtol=1e-9, atol=0)
    and heavy.robust.min() > 0.9 - slack
    and normal.robust.between(0.93 - slack, 0.98 + slack).all()
    and heavy.normal_theory.max() < 0.9,
    f"Under heavy tails the robust interval covers at least {heavy.robust.min():.1%}, "
    f"and the normal-theory one at most {heavy.normal_theory.max():.1%}. Under normal "
    f"errors the robust one covers {normal.robust.min():.1%} to "
    f"{normal.robust.max():.1%}.",
    decidable=replications >= 10_000,
)

# %% tags=["remove-input"]
proper = table[~table.prior.isin(["uniform", "Jeffreys"])]
best, worst = proper.exact.max(), proper.loc[proper.exact.idxmin()]
spread = (
    f"here it runs from {best:.1%} down to {worst.exact:.1%}, for {worst.prior} at ω = {worst.omega:g}"
    if best - worst.exact >= 0.001
    else f"here it is {best:.1%} throughout"
)
chapter.answer(
    "If the errors are normal, Jeffreys' interval does, exactly, at every n and ω. The uniform prior's covers "
    f"{errorfn.coverage(size, 1.0, errorfn.uniform()):.1%} at n = {size:,}. A proper prior's coverage depends on the "
    f"truth: {spread}. Heavy tails need the wider interval of the last section."
)
