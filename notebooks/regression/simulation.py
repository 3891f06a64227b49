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
#       replications: 3000
# ---

# %% [markdown]
# # The simulation, rebuilt
#
# **Question.** The paper simulates four models, finds every Bayes factor below 1, and concludes that its sample
# does not come from a Bessel population. Does that follow?

# %% tags=["remove-input"]
from itertools import product

import numpy as np
import pandas as pd

from calibayes import simulate
from calibayes.book import Annotated, Chapter, Count, Field, Literal, Positive, Seed
from calibayes.papers.salih2021 import paper, paper_study
from calibayes.papers.salih2021.kernels import KERNELS
from calibayes.plots import style
from calibayes.regression.bessel import GIG

chapter = Chapter("regression/simulation")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Rows = Annotated[int, Field(ge=10, le=10_000)]
Few = Annotated[int, Field(ge=1, le=30)]
Order = Annotated[float, Field(ge=-100, le=100)]
Correlation = Annotated[float, Field(ge=-0.999, le=0.999)]
Kernel = Literal[
    "uniform",
    "triangular",
    "Epanechnikov",
    "biweight",
    "triweight",
    "tricube",
    "cosine",
    "Gaussian",
]
Bandwidth = Positive | Literal["rule of thumb"]

# %% tags=["parameters"]
replications: Count = 40_000  # data sets for each model
seed: Seed = 2021  # of the errors
design_seed: Seed = 2021  # of the covariates
rows: Rows = 100  # n, the rows of a data set
responses: Few = 2  # k, the number of responses
linear_covariates: Few = 2  # p, the number of linear covariates
smooth_covariates: Few = 2  # s, the number of smooth covariates
covariate_mean: Positive = 1.0  # of the uniform, linear covariates
kernel: Kernel = "Gaussian"  # any of the eight in Table 1
bandwidth: Bandwidth = "rule of thumb"  # the kernel's h: a number, or this rule
nus: list[Order] = [1.0, 2.0]  # values of nu in the law of Z
psi: Positive = 2.0  # psi in the law of Z
lambdas: list[Positive] = [1.0, 4.0]  # values of lambda, each paired with every nu
first_theta: list[float] = [1.0, 2.0, -1.5, 1.0, 0.5]  # for responses 1, 3, ...
second_theta: list[float] = [-1.0, 0.5, 3.0, -0.5, 1.0]  # for responses 2, 4, ...
variances: list[Positive] = [1.0, 0.5]  # the diagonal of Sigma
correlation: Correlation = 0.4  # of each response with the next

# %% [markdown]
# ## What the paper says
#
# Section 8 draws $n = 100$ rows of $k = 2$ responses. There are two linear covariates made from uniform draws, and two
# standard normal ones that enter through Gaussian kernel weights, with the bandwidth from the rule of thumb. Table 3
# sets the parameters of four models, Table 4 gives the mean squared error (MSE) of the estimates, section 8.2 prints the best
# estimates, Figure 1 shows the fit of the best model, and Table 5 gives Bayes factors.
#
# All their entries are lost from our copy. **The settings below are our own**, so our tables follow the paper's
# description of its own, but not its numbers. The prose mentions no replications; we replicate, and give standard errors.

# %% [markdown]
# ## The models
#
# The design is drawn once and then held fixed, since the paper treats it as known. Each data set has
# [one $Z$](model.py). A list of coefficients or variances is repeated or cut to the length needed, and responses $j$ apart
# have the given correlation to the power $j$.

# %%
design = paper_study.draw_design(
    rows,
    design_seed,
    linear=linear_covariates,
    smooth=smooth_covariates,
    mean=covariate_mean,
    kernel=KERNELS[kernel],
    bandwidth=None if bandwidth == "rule of thumb" else bandwidth,
)
q, k = design.shape[1], responses
theta = np.resize([np.resize(first_theta, q), np.resize(second_theta, q)], (k, q)).T
deviations, apart = (
    np.sqrt(np.resize(variances, k)),
    np.abs(np.arange(k)[:, None] - range(k)),
)
sigma = np.outer(deviations, deviations) * correlation**apart
laws = [GIG(nu, psi, lam) for lam, nu in product(lambdas, nus)]

# %% tags=["hide-input"]
models = pd.DataFrame(
    [
        (number, law.nu, law.psi, law.lam, law.moment(1))
        for number, law in enumerate(laws, 1)
    ],
    columns=["model", "ν", "ψ", "λ", "E[Z]"],
)
chapter.table(
    models,
    f"Table 3, with our settings: n = {rows:,}, k = {k}, p = {linear_covariates}, s = {smooth_covariates} and the {kernel} "
    "kernel. θ and Σ are the same in every model, and are shown beside their estimates below.",
    name="regression-models",
    digits=3,
    folded=False,
)

# %% [markdown]
# ## The errors of the estimates
#
# The paper does not define its MSE in prose. Ours is the squared error averaged over the entries of a matrix, and then over replications. It can also be had
# exactly. Given $Z$, $\hat\theta$ is normal and $S$ is $Z$ times a Wishart matrix, so with $w = E[1/Z]\, m/(m - k - 1)$
#
# $$E\lVert\hat\theta - \theta\rVert^2 = E[Z]\, \operatorname{tr} G\, \operatorname{tr} \Sigma ,$$
#
# $$
# \begin{aligned}
# E\lVert\hat\Sigma - \Sigma\rVert^2 = {}& \bigl(w^2 E[Z^2] - 2w\,E[Z] + 1\bigr) \lVert\Sigma\rVert^2 \\
# & + w^2 E[Z^2]\, \frac{\lVert\Sigma\rVert^2 + (\operatorname{tr}\Sigma)^2}{m} .
# \end{aligned}
# $$


# %%
def trial(law, count, generator):
    y = design @ theta + paper.sample_errors(count, rows, sigma, law, generator)
    fit = paper.fit(design, y)
    logs = {
        "zero": fit.log_bayes_factor(0 * theta),
        "truth": fit.log_bayes_factor(theta),
    }
    return {
        "theta": np.mean((fit.theta - theta) ** 2, axis=(1, 2)),
        "sigma": np.mean((fit.sigma_mean(law) - sigma) ** 2, axis=(1, 2)),
        **{f"log10_{null}": log / np.log(10) for null, log in logs.items()},
        **{f"below_{null}": log < 0 for null, log in logs.items()},
    }


replications = max(replications, 2)  # a standard error needs two
results = simulate.summarize(
    trial, laws, replications, seed, chunk=1 + 200_000 // (rows * k)
)


# %% tags=["hide-input"]
def by_model(*names):
    table = models[["model"]].copy()
    for name in names:
        table[name] = [cell[name].mean for cell in results]
        table[f"{name}_se"] = [cell[name].se for cell in results]
    return table


errors = by_model("theta", "sigma").assign(
    exact_theta=[
        paper_study.theta_risk(design, sigma, law) / theta.size for law in laws
    ],
    exact_sigma=[
        paper_study.sigma_risk(rows - q, sigma, law) / sigma.size for law in laws
    ],
)
chapter.table(
    errors,
    "Table 4, with our settings: the mean squared errors of the two estimates.",
    name="regression-mse",
    labels={
        "theta": "MSE of θ",
        "sigma": "MSE of Σ",
        "exact_theta": "exact, θ",
        "exact_sigma": "exact, Σ",
    },
    folded=False,
)

# %%
strays = np.ravel(
    [
        abs(errors[name] - errors[f"exact_{name}"]) / errors[f"{name}_se"]
        for name in ("theta", "sigma")
    ]
)
# Squared errors are so skewed under a diffuse Z that their standard error is no guide.
concentrated = all(law.moment(4) < 10 * law.moment(2) ** 2 for law in laws)
chapter.confirm(
    "regression-exact-mse",
    (strays < simulate.tolerance(strays.size)).all(),
    f"The {strays.size} simulated errors lie within {strays.max():.1f} standard "
    "errors of the formulas.",
    decidable=replications >= 40_000 and concentrated and rows - q - k >= 23,
)

# %% [markdown]
# ## The best estimates
#
# The paper prints the estimate of $\theta$ from the model with the least error in $\theta$, and likewise for $\Sigma$. Its
# figure shows the generated and the fitted responses of the first of these. Here are ours, from one data set each.

# %%
best_theta, best_sigma = errors.exact_theta.idxmin(), errors.exact_sigma.idxmin()
y, other = (
    design @ theta + paper.sample_errors(1, rows, sigma, laws[best], seed)[0]
    for best in (best_theta, best_sigma)
)
fit, sigma_estimate = (
    paper.fit(design, y),
    paper.fit(design, other).sigma_mean(laws[best_sigma]),
)

# %% tags=["hide-input"]
names = [f"response {j + 1}" for j in range(k)]
terms = [
    "intercept",
    *(f"linear {j + 1}" for j in range(linear_covariates)),
    *(f"smooth {j + 1}" for j in range(smooth_covariates)),
]
for symbol, best, truth, estimate, index in (
    ("θ", best_theta, theta, fit.theta, terms),
    ("Σ", best_sigma, sigma, sigma_estimate, names),
):
    chapter.table(
        pd.DataFrame(
            np.hstack([truth, estimate]),
            index,
            pd.MultiIndex.from_product([[f"true {symbol}", "estimate"], names]),
        ),
        f"The estimate of {symbol} from one data set of model {best + 1}.",
        digits=3,
        folded=False,
    )

# %% tags=["hide-input"]
shown = min(k, 3)
fig, axes = style.subplots(shown, 1, sharex=True, squeeze=False, height=1 + 1.7 * shown)
row = np.arange(1, min(rows, 200) + 1)
for index, ax in enumerate(axes.flat):
    ax.plot(row, y[row - 1, index], "o", color=style.ORANGE, ms=3.5, label="generated")
    ax.plot(
        row, fit.predict(design)[row - 1, index], color=style.BLUE, lw=1, label="fitted"
    )
    ax.set_ylabel(f"Response {index + 1}")
ax.set_xlabel("Row")
fig.legend(handles=ax.lines, loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    f"Figure 1, with our settings: {row.size} rows from model {best_theta + 1}, and their fit. The data were generated from "
    "the very columns that are fitted, so this does not test the kernel term.",
    "For each response, the generated values as points and the fitted values as a jagged line, against the row.",
)

# %% [markdown]
# ## The Bayes factors
#
# We do not know which $\theta_0$ the paper tested, so we try zero and the truth. As [before](bayes_factor.py), we take
# the height of the flat prior to be 1.

# %% tags=["hide-input"]
factors = by_model("log10_zero", "below_zero", "log10_truth", "below_truth")
chapter.table(
    factors,
    "Table 5, with our settings: the mean of log₁₀ BF against a free θ, and the share of factors below 1.",
    name="regression-bayes-factors",
    digits=3,
    labels={
        "log10_zero": "log₁₀ BF for θ = 0",
        "below_zero": "below 1, θ = 0",
        "log10_truth": "log₁₀ BF for the true θ",
        "below_truth": "below 1, true θ",
    },
    folded=False,
)

# %% [markdown]
# Could a factor below 1 count against the Bessel law? Only if one hypothesis had that law and the other did not. The
# prose conditions both integrals on $Z$, so both have it. Perhaps the authors meant only the one Bessel population with
# location $\theta_0$. A small factor does count against that, but the abstract and the conclusions speak of the
# generalised modified Bessel population as such.
#
# On our reading the factor does not even change with the law. We integrate the Bessel likelihood of one small data set
# by brute force, under four laws of $Z$ and under normal errors. On [the other reading](bayes_factor.py) the law adds a
# constant, which is the same for every data set.

# %%
small_design, small_responses = paper_study.small_example()
small_fit = paper.fit(small_design, small_responses)
error_laws = [*paper_study.LAWS.values(), GIG(1, 1e9, 1e9)]
by_law = (
    np.array([paper_study.integrate_sigma(small_responses, law) for law in error_laws])
    - small_fit.log_evidence
)
gap = np.abs(by_law - small_fit.log_bayes_factor(np.zeros((3, 2)))).max()

# %% [markdown]
# ## Verdict
#
# The tables and the figure cannot be checked against our copy. The conclusion drawn from Table 5 can, and it does not
# hold. The [next chapter](conclusions.py) takes up the conclusions drawn from Table 4.

# %%
chapter.refute(
    "regression-not-bessel",
    gap < 1e-5 and by_law.max() < 0,
    "Both hypotheses have Bessel errors, and the paper's own sample was drawn from a "
    f"Bessel law. In our reconstruction, for one data set, ln BF is {by_law[0]:.2f} "
    f"under four Bessel laws and under normal errors alike (to {gap:.0e}), so it says "
    "nothing about the error law.",
)

# %% tags=["hide-input"]
chapter.unverifiable(
    "regression-table-3",
    "The parameter values of Table 3 are missing from our copy. We use settings of our own.",
)
chapter.unverifiable(
    "regression-table-4",
    "The entries of Table 4, the settings behind them and the random draws are all missing.",
)
chapter.unverifiable(
    "regression-estimates",
    "Both matrices, and the data behind them, are missing from our copy. We give estimates from our own settings.",
)
chapter.unverifiable(
    "regression-figure-1",
    "The figure is missing from our copy. We draw one of the same kind from our own settings.",
)
chapter.unverifiable(
    "regression-table-5",
    "The entries of Table 5 and the value of θ under the null hypothesis are missing from our copy.",
)

# %% tags=["remove-input"]
chapter.answer(
    "No. The sample was drawn from a Bessel law and both hypotheses have Bessel errors, so the factor speaks only of θ. "
    f"With our settings, {factors.below_zero.mean():.0%} of Bessel data sets give a factor below 1 for the hypothesis θ = 0, "
    f"and {factors.below_truth.mean():.0%} do for the true θ."
)
