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
# # What the conclusions come to
#
# **Question.** The paper concludes that raising one parameter of the error law improves the estimate of $\theta$, and
# that lowering it improves the estimate of $\Sigma$. Are these properties of the method?

# %% tags=["remove-input"]
from itertools import product

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.salih2021 import paper
from calibayes.papers.salih2021.paper_study import (
    draw_design,
    sigma_grid,
    sigma_risk,
    small_example,
    theta_risk,
)
from calibayes.plots import style
from calibayes.regression.bessel import GIG

chapter = Chapter("regression/conclusions")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 10_000  # pairs of data sets compared
seed: Seed = 2021  # of the random data sets

# %% [markdown]
# ## What the paper says
#
# The last section restates the [posteriors](posterior.py), the [predictive law](prediction.py) and the reading of
# the [Bayes factors](simulation.py), which we have judged already. It adds the two findings above, each with the
# other two parameters held fixed. The symbol of the parameter is lost from our copy, so we try all three, using the
# exact errors of the last chapter.

# %%
design, sigma = draw_design(100, 2021), np.array([[1.0, 0.3], [0.3, 0.5]])


def risks(law):
    return theta_risk(design, sigma, law), sigma_risk(95, sigma, law)


values = np.geomspace(0.25, 16, 7)
grid = np.array(
    [
        risks(GIG(*each))
        for each in product([-3, -1, -0.5, 0, 0.5, 1, 3], values, values)
    ]
)
theta_errors, sigma_errors = grid.T.reshape(2, 7, 7, 7)  # the axes are ν, ψ and λ
lowers_theta = {
    name: np.mean(np.diff(theta_errors, axis=axis) < 0)
    for axis, name in enumerate("νψλ")
}
lowers_sigma = np.mean(np.diff(sigma_errors, axis=2) < 0)

# %% [markdown]
# ## The estimate of θ
#
# Its error is $E[Z] \operatorname{tr} G \operatorname{tr}\Sigma$, and $E[Z]$ rises with $\nu$ and $\psi$ and falls with
# $\lambda$. So the paper's parameter must be our $\lambda$. Raising it shrinks the errors' covariance $E[Z]\,\Sigma$, and
# less noise gives a better estimate by any method, so the finding holds. Hold that covariance fixed and the effect is gone.
#
# ## The estimate of Σ
#
# Its error depends on how widely $Z$ varies, and a larger $\lambda$ makes $Z$ vary less. So raising $\lambda$ improves this
# estimate too, on average, which is the opposite of what the paper reports. We cannot call that an error: its parameter,
# its estimator and its table are all lost. We check both statements on a grid of laws, and draw one path through it.

# %%
path = [GIG(1, 2, lam) for lam in np.geomspace(0.25, 16, 25)]
along_path = np.array([risks(law) for law in path])
same_noise = np.array([theta_risk(design, sigma / law.moment(1), law) for law in path])

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2)
lambdas = [law.lam for law in path]
left.semilogx(lambdas, along_path[:, 0], label="Σ fixed")
left.semilogx(lambdas, same_noise, "--", label="noise fixed")
left.set(xlabel="λ", ylabel="Squared error of the estimate", title="θ", ylim=(0, None))
left.legend()
right.semilogx(lambdas, along_path[:, 1])
right.set(xlabel="λ", title="Σ", ylim=(0, None))
chapter.figure(
    fig,
    "Exact expected errors with ν = 1 and ψ = 2. The gain for θ vanishes when the variance of the noise is held fixed. The error for Σ falls with λ.",
    "Left: one curve falls with lambda and another is flat. Right: one curve falls with lambda.",
)

# %% [markdown]
# How might a simulation show the opposite? Each data set has one $Z$, so its error in $\Sigma$ is mostly the luck of that
# draw. We compare one data set at $\lambda = 1$ with one at $\lambda = 4$, many times over.


# %%
def trial(law, count, generator):
    fit = paper.fit(design, paper.sample_errors(count, 100, sigma, law, generator))
    return {"error": np.sum((fit.sigma_mean(law) - sigma) ** 2, axis=(1, 2))}


replications = max(replications, 2)  # a standard error needs two
low, high = simulate.collect(trial, [GIG(1, 2, 1), GIG(1, 2, 4)], replications, seed)
misleading = simulate.Tally.of(low["error"] < high["error"])

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        {
            "comparison": ["λ = 1 beats λ = 4"],
            "share": [misleading.mean],
            "share_se": [misleading.se],
        }
    ),
    "How often one data set from each model favours the lower λ for estimating Σ.",
    name="regression-single-runs",
    digits=3,
)

# %%
z_law, wishart = stats.geninvgauss(1, 2, scale=1), stats.wishart(95, sigma)
w = z_law.expect(lambda z: 1 / z) / (95 - 3)
second_moment = w**2 * z_law.moment(2) * (wishart.var() + wishart.mean() ** 2)
by_scipy = [
    z_law.mean() * np.trace(np.linalg.inv(design.T @ design)) * np.trace(sigma),
    np.sum(second_moment - 2 * w * z_law.mean() * wishart.mean() * sigma + sigma**2),
]
exact = np.allclose(risks(GIG(1, 2, 2)), by_scipy, rtol=1e-6, atol=0)

chapter.confirm(
    "regression-theta-error",
    exact
    and lowers_theta == {"ν": 0, "ψ": 0, "λ": 1}
    and np.ptp(same_noise) < 1e-9 * same_noise[0],
    f"It holds for λ at every step on a grid of {len(grid)} laws. The reason is that "
    f"λ shrinks the noise: from λ = {lambdas[0]:g} to {lambdas[-1]:g} the error falls "
    f"{along_path[0, 0] / along_path[-1, 0]:.0f}-fold, and with the noise variance "
    "held fixed it does not move.",
)
chapter.unverifiable(
    "regression-sigma-error",
    "The parameter's symbol, the printed estimator and Table 4 are all missing from "
    "our copy.",
)
chapter.confirm(
    "regression-sigma-error-on-average",
    lowers_sigma == 1,
    f"It does so at every step on a grid of {len(grid)} laws. Single data sets favour "
    f"the lower λ {misleading.mean:.0%} of the time.",
)

# %% [markdown]
# ## More data do not help
#
# As $n$ grows, $S/m$ tends to $Z\Sigma$, so the estimate of $\Sigma$ tends to $Z\, E[1/Z]\, \Sigma$. The factor in front is
# random, and by Jensen's inequality its mean exceeds 1. We follow a few data sets as they grow, and check that the
# estimate ends at that limit by giving each data set a $Z$ that we know.

# %%
law, sizes = GIG(-0.5, 1, 1), np.geomspace(10, 30_000, 12).astype(int)
generator = np.random.default_rng(seed)
z = law.rvs(8, generator)
errors = np.sqrt(z)[:, None, None] * generator.standard_normal((8, sizes[-1], 1))
estimates = np.array(
    [paper.fit(np.ones((n, 1)), errors[:, :n]).sigma_mean(law).ravel() for n in sizes]
)
off_limit = np.abs(estimates[-1] / (z * law.moment(-1)) - 1).max()
factor_range = law.moment(-1) * stats.invgauss(1).ppf(
    [0.05, 0.95]
)  # this Z is inverse Gaussian

# %% tags=["hide-input"]
fig, ax = style.subplots()
ax.axhspan(
    *factor_range, color=style.GREY, alpha=0.15, linewidth=0, label="90% of the limits"
)
ax.loglog(sizes, estimates, color=style.BLUE, linewidth=1)
ax.axhline(1, color=style.INK, linestyle="--", label="truth")
ax.set_yticks([0.25, 0.5, 1, 2, 4, 8], ["1/4", "1/2", "1", "2", "4", "8"])
ax.minorticks_off()
ax.set(xlabel="Rows", ylabel="Estimate of Σ over its true value")
fig.legend(loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    f"The posterior mean of Σ in eight growing data sets under {law}. Each settles, at a value of its own.",
    "Eight curves level off at different heights, spread widely round the true value.",
)

# %%
chapter.confirm(
    "regression-sigma-inconsistent",
    off_limit < simulate.tolerance(100) * np.sqrt(2 / sizes[-1]),
    f"With {sizes[-1]:,} rows, eight estimates lie within {off_limit:.1%} of Z E[1/Z] "
    f"Σ. Under {law} that factor has mean {law.moment(1) * law.moment(-1):.0f} and a "
    f"90% range of {factor_range[0]:.2f} to {factor_range[1]:.1f}.",
)

# %% [markdown]
# ## Other losses
#
# The authors recommend trying other losses, and name none. Could one of them make the Bessel law matter?
#
# Not for $\theta$. Each coefficient has a Student posterior, symmetric about least squares, so every symmetric convex
# loss returns least squares. An asymmetric loss picks another point of a posterior that is still free of the law of $Z$.
# LINEX loss needs an exponential moment, which a Student law lacks.
#
# For $\Sigma$ the loss does matter. Given $Z$, $\Sigma^{-1}$ is $Z$ times a Wishart matrix, whose first two moments give
# the rules below. Here $A$ is the estimate and $R = A\Sigma^{-1}$.
#
# | loss | $L$ | estimate |
# |---|---|---|
# | squared error | $\lVert A - \Sigma\rVert^2$ | $E[1/Z]\, S/(m - k - 1)$ |
# | entropy (Stein's) | $\operatorname{tr} R - \ln\lvert R\rvert - k$ | $S/(m\, E[Z])$ |
# | quadratic | $\operatorname{tr}(R - I)^2$ | $E[Z]\, S/\bigl((m + k + 1)\, E[Z^2]\bigr)$ |
#
# Each is a fixed multiple of $S$, so none can find the $Z$ of the data set at hand. We check them by direct minimisation
# on the small example, with the posterior taken from the Bessel likelihood on a grid.

# %%
small_design, y = small_example()
fit, general = paper.fit(small_design, y), GIG(1.5, 2, 3)
residuals = y - fit.predict(small_design)
nodes, log_weights = sigma_grid(residuals)
# Integrating out θ leaves the likelihood of any m rows with the same cross-product.
m_rows = np.vstack(
    [np.linalg.cholesky(fit.scatter).T, np.zeros((fit.residual_df - 2, 2))]
)
log_prior = -1.5 * np.log(np.linalg.det(nodes))
mass = special.softmax(
    paper.log_density(m_rows, nodes, general) + log_prior + log_weights
)

inverses = np.linalg.inv(nodes).reshape(-1, 4)
mean, mean_inverse = np.tensordot(mass, nodes, 1), (mass @ inverses).reshape(2, 2)
products = (inverses.T * mass @ inverses).reshape(2, 2, 2, 2)
expected_losses = {  # each less a constant
    "squared error": lambda A: np.sum(A**2 - 2 * A * mean),
    "entropy": lambda A: np.sum(A * mean_inverse) - np.linalg.slogdet(A).logabsdet,
    "quadratic": lambda A: (
        np.einsum("ij,jkli,kl", A, products, A) - 2 * np.sum(A * mean_inverse)
    ),
}


def minimiser(expected):
    def square(entries):
        root = np.array([[entries[0], 0], entries[1:]])
        return root @ root.T

    return square(
        optimize.minimize(lambda v: expected(square(v)), [0.4, 0, 0.4], tol=1e-8).x
    )


estimates = {loss: fit.sigma_estimate(general, loss) for loss in expected_losses}
sigma_gap = max(
    np.abs(minimiser(expected_losses[loss]) - A).max() / A.max()
    for loss, A in estimates.items()
)

# %%
level, grid_of_levels = (
    paper.fit(small_design[:, :1], y[:, :1]),
    np.arange(-2, 8, 0.001),
)
density = np.exp(level.log_bayes_factor(grid_of_levels[:, None, None]))
median = grid_of_levels[np.searchsorted(density.cumsum(), density.sum() / 2)]
chapter.confirm(
    "regression-other-losses",
    sigma_gap < 1e-3 and abs(median - y[:, 0].mean()) < 0.002,
    f"Three rules for Σ match direct minimisation, to {sigma_gap:.0e}. They give the "
    "first variance as "
    f"{', '.join(f'{A[0, 0]:.2f} ({loss})' for loss, A in estimates.items())}. Under "
    "absolute error the estimate of a coefficient is still least squares.",
)

# %% tags=["remove-input"]
chapter.answer(
    "The first holds, and is an effect of scale: that parameter makes the noise smaller. The second cannot be checked "
    "against our copy. In our reconstruction it runs the other way on average, although one data set from each model "
    f"points the paper's way in {misleading.mean:.0%} of {replications:,} trials. The estimate of Σ does not converge to Σ at all."
)

# %% [markdown]
# ## Verdict
#
# The distribution theory that we rederived does what the paper's prose says. But with one $Z$ for the data set it returns the normal-theory answer, as
# [Zellner (1976)](../../book/references/regression.bib#zellner1976) found for Student errors, and its simulation cannot show more than that. The aim remains a good
# one, and the authors recommend trying the model on real data. Three changes get there: one $Z$ for each row, a smooth
# term with enough columns, and a proper prior on the part under test. The [next chapter](working_model.py) makes
# them.
#
# ## Exercises
#
# **1.** Show that $Z \sim \mathrm{GIG}(\nu, \psi, \lambda)$ with scale matrix $\Sigma$ gives the same errors as
# $\mathrm{GIG}(\nu, a\psi, \lambda/a)$ with $\Sigma/a$. How many of the three parameters describe the shape of the law?
#
# <details><summary>Solution</summary>
#
# Substituting in the density shows that $aZ \sim \mathrm{GIG}(\nu, a\psi, \lambda/a)$, and $(aZ)(\Sigma/a) = Z\Sigma$.
# Only $\nu$ and the product $\psi\lambda$ describe shape. The ratio $\psi/\lambda$ is a scale that $\Sigma$ can absorb.
#
# </details>
#
# **2.** A response is converted from kilograms to grams in a model with $q = 5$ and $k = 2$. The other response is left
# alone. What happens to the Bayes factor, as we reconstructed it?
#
# <details><summary>Solution</summary>
#
# The factor is a posterior density of the coefficients. Five of them are multiplied by $10^3$, so it is divided by
# $10^{15}$.
#
# </details>
#
# **3.** With one $Z$ for each row, find the law of $Z_i$ given that row's error $e_i$. For Student errors,
# $\mathrm{GIG}(-\eta/2, \eta, 0)$, what is $E[1/Z_i \mid e_i]$, and why does it give resistance to outliers?
#
# <details><summary>Solution</summary>
#
# With $\delta_i = e_i^\top \Sigma^{-1} e_i$, the law is $\mathrm{GIG}(\nu - k/2,\ \psi + \delta_i,\ \lambda)$. For Student
# errors $1/Z_i$ is then a gamma variable with mean $(\eta + k)/(\eta + \delta_i)$. That is the row's weight in least
# squares, and it is small for a distant row. With one $Z$, all rows get the same weight, and it cancels.
#
# </details>
#
# **4.** The posterior's 95% interval covers more than 95% when $k > 1$. Which prior of the form $|\Sigma|^{-b/2}$ makes it
# exact?
#
# <details><summary>Solution</summary>
#
# Under that prior $\Sigma$ has $m + b - k - 1$ degrees of freedom, and each coefficient has $d = m + b - 2k$. The interval
# is the classical one when $d = m$, so $b = 2k$. Jeffreys' $b = k + 1$ agrees with it only for one response. The prior also
# multiplies the evidence by $Z^{k(b-k-1)/2}$, so the posterior is proper only if $E[Z^{k(k-1)/2}]$ is finite. That holds
# when $\lambda > 0$, and for Student errors when they have more than $k(k-1)$ degrees of freedom.
#
# </details>
