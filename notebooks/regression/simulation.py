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
#
# **Answer.** No. The sample was drawn from a Bessel law, both hypotheses have Bessel errors, and the factor does not
# depend on the error law at all. In our rebuilding, {{ below }} of Bessel data sets give a factor below 1 for the
# hypothesis $\theta = 0$, simply because $\theta$ is not zero.
#
# ## What the paper says
#
# Section 8 draws $n = 100$ rows of $k = 2$ responses. There are two linear covariates made from uniform draws, and two
# standard normal ones that enter through Gaussian kernel weights, with the bandwidth from the rule of thumb. Table 3
# sets the parameters of four models, Table 4 gives the mean squared error (MSE) of the estimates, Figure 1 shows the
# fit of the best model, and Table 5 gives Bayes factors.
#
# All their entries are lost from our copy. **The settings below are our own**, so our tables have the paper's form but
# not its numbers. The prose mentions no replications; we use many, and give standard errors.

# %% tags=["remove-cell"]
from itertools import product

import numpy as np
import pandas as pd

from calibayes import simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed
from calibayes.papers.salih2021 import paper, paper_study
from calibayes.plots import style
from calibayes.regression.bessel import GIG

chapter = Chapter("regression/simulation")

# %% tags=["parameters"]
replications: Count = 40_000
seed: Seed = 2021
rows: Annotated[int, Field(ge=10, le=10_000)] = 100
nus: list[Annotated[float, Field(ge=-100, le=100)]] = [1.0, 2.0]
psi: Positive = 2.0
lambdas: list[Positive] = [1.0, 4.0]
first_theta: Annotated[list[float], Field(min_length=5, max_length=5)] = [
    1.0,
    2.0,
    -1.5,
    1.0,
    0.5,
]
second_theta: Annotated[list[float], Field(min_length=5, max_length=5)] = [
    -1.0,
    0.5,
    3.0,
    -0.5,
    1.0,
]
variances: Annotated[list[Positive], Field(min_length=2, max_length=2)] = [1.0, 0.5]
correlation: Annotated[float, Field(ge=-0.999, le=0.999)] = 0.4

# %% [markdown]
# ## The four models
#
# The design is drawn once and then held fixed, since the paper treats it as known. Each data set has
# [one $Z$](model.py).

# %%
design = paper_study.draw_design(rows, seed)
theta = np.column_stack([first_theta, second_theta])
sigma = np.sqrt(np.outer(variances, variances)) * [[1, correlation], [correlation, 1]]
laws = [GIG(nu, psi, lam) for lam, nu in product(lambdas, nus)]
models = pd.DataFrame(
    [
        (number, law.nu, law.psi, law.lam, law.moment(1))
        for number, law in enumerate(laws, 1)
    ],
    columns=["model", "ν", "ψ", "λ", "E[Z]"],
)
chapter.table(
    models,
    "Table 3, rebuilt. θ and Σ are the same in every model.",
    name="regression-models",
    digits=3,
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
nulls = {
    "θ = 0": (0 * theta, 1),
    "the true θ": (theta, 1),
    "the true θ, with Y × 100": (theta, 100),
}


def trial(law, count, generator):
    responses = design @ theta + paper.sample_errors(count, rows, sigma, law, generator)
    fit = paper.fit(design, responses)
    fits = {1: fit, 100: paper.fit(design, 100 * responses)}
    logs = np.column_stack(
        [fits[unit].log_bayes_factor(unit * null) for null, unit in nulls.values()]
    )
    return {
        "θ": np.mean((fit.theta - theta) ** 2, axis=(1, 2)),
        "Σ": np.mean((fit.sigma_mean(law) - sigma) ** 2, axis=(1, 2)),
        "log10": logs / np.log(10),
        "below": logs < 0,
    }


results = simulate.summarize(trial, laws, replications, seed)

# %% tags=["hide-input"]
errors = pd.DataFrame(
    [
        (number, name, cell[name].mean, cell[name].se, exact)
        for number, (law, cell) in enumerate(zip(laws, results, strict=True), 1)
        for name, exact in [
            ("θ", paper_study.theta_risk(design, sigma, law) / theta.size),
            ("Σ", paper_study.sigma_risk(rows - len(theta), sigma, law) / sigma.size),
        ]
    ],
    columns=["model", "estimate", "mse", "se", "exact"],
).sort_values(["estimate", "model"], ascending=[False, True])
chapter.table(
    errors,
    "Table 4, rebuilt: the mean squared errors, simulated and exact.",
    name="regression-mse",
)
strays = abs(errors.mse - errors.exact) / errors.se
# Squared errors are so skewed under a diffuse Z that their standard error is no guide.
concentrated = (
    all(law.moment(4) < 10 * law.moment(2) ** 2 for law in laws) and rows >= 30
)
chapter.confirm(
    "regression-exact-mse",
    (strays < simulate.tolerance(len(errors))).all(),
    f"The {len(errors)} simulated errors lie within {strays.max():.1f} standard errors of the formulas.",
    decidable=replications >= 40_000 and concentrated,
)

# %% [markdown]
# The paper's figure shows the generated and the fitted responses of the model with the least error in $\theta$.
# Here is ours. A close fit shows only that the data were generated from the very columns that are then fitted.

# %% tags=["hide-input"]
best = int(np.argmin(models["E[Z]"]))
responses = design @ theta + paper.sample_errors(1, rows, sigma, laws[best], seed)[0]
fitted = paper.fit(design, responses).predict(design)
fig, axes = style.subplots(2, 1, sharex=True, height=4.4)
for index, ax in enumerate(axes):
    ax.plot(
        np.arange(1, rows + 1),
        responses[:, index],
        "o",
        color=style.ORANGE,
        markersize=3.5,
        label="generated",
    )
    ax.plot(
        np.arange(1, rows + 1),
        fitted[:, index],
        color=style.BLUE,
        linewidth=1,
        label="fitted",
    )
    ax.set_ylabel(f"Response {index + 1}")
axes[1].set_xlabel("Row")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    f"Figure 1, rebuilt: one data set from model {best + 1}, and its fit.",
    "Two panels in which a jagged fitted line passes close to the generated points.",
)

# %% [markdown]
# ## The Bayes factors
#
# We do not know which $\theta_0$ the paper tested, so we try zero and the truth. We also try the truth with the
# responses in a unit a hundred times smaller.

# %% tags=["hide-input"]
factors = pd.concat(
    pd.DataFrame(
        {
            "model": number,
            "hypothesis": list(nulls),
            "mean_log10": cell["log10"].mean,
            "se": cell["log10"].se,
            "share_below_1": cell["below"].mean,
            "share_se": cell["below"].se,
        }
    )
    for number, cell in enumerate(results, 1)
).sort_values(["hypothesis", "model"])
chapter.table(
    factors,
    "Table 5, rebuilt: the Bayes factor for each hypothesis against a free θ.",
    name="regression-bayes-factors",
    digits=3,
)
chapter.quote(
    below=f"{factors[factors.hypothesis == 'θ = 0'].share_below_1.mean():.0%}"
)

# %% [markdown]
# A factor below 1 is easily had from Bessel data, even when the hypothesis is true. Could it ever count against the
# Bessel law? Only if it changed with that law. We integrate the Bessel likelihood of one small data set by brute
# force, under four laws of $Z$ and under normal errors.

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

# %% tags=["hide-input"]
chapter.refute(
    "regression-not-bessel",
    gap < 1e-5 and by_law.max() < 0,
    f"Both hypotheses have Bessel errors. For one data set, ln BF is {by_law[0]:.2f} under four Bessel laws and under normal "
    f"errors alike (to {gap:.0e}), so it says nothing about the error law. The paper's own sample was drawn from a Bessel law.",
)
chapter.unverifiable(
    "regression-table-3",
    "The parameter values of Table 3 are missing from our copy. We use settings of our own.",
)
chapter.unverifiable(
    "regression-table-4",
    "The entries of Table 4, the settings behind them and the random draws are all missing.",
)
chapter.unverifiable(
    "regression-figure-1",
    "The figure is missing from our copy. We draw one of the same kind from our own settings.",
)
chapter.unverifiable(
    "regression-table-5",
    "The entries of Table 5 and the value of θ under the null hypothesis are missing from our copy.",
)
