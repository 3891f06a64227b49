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
# # Predicting new rows
#
# **Question.** Do future responses follow a matrix-t law, as the paper finds?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.salih2021 import paper
from calibayes.papers.salih2021.paper_study import LAWS, integrate_sigma, small_example
from calibayes.plots import style
from calibayes.regression.bessel import GIG

chapter = Chapter("regression/prediction")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 20_000  # data sets for each kind of new row
seed: Seed = 2021  # of the random data sets

# %% [markdown]
# ## What the paper says
#
# Section 7 gives new rows $Y_0 = C_0\theta + E_0$ errors from the Bessel law, and defines their predictive density by its
# equation 43. It calls that difficult, and so conditions on $Z$, integrates, and averages over $Z$ at the end. The result
# is a matrix-t law, whose mean is the prediction. As ever, the formulas
# are [our reconstruction](introduction.py).

# %% [markdown]
# ## With the same Z
#
# Given $Z$ and $\Sigma$, the error of prediction $D = Y_0 - C_0\hat\theta$ is the sum of the new errors and the error
# in $\hat\theta$. It is matrix normal, with row covariance $V = I + C_0 G C_0^\top$ and column covariance $Z\Sigma$.
# The [posterior](posterior.py) of $Z\Sigma$ is inverse Wishart whatever $Z$ is, so for $n_0$ new rows
#
# $$p(Y_0 \mid Y) \propto \bigl|S + D^\top V^{-1} D\bigr|^{-(m + n_0)/2} .$$
#
# This is a matrix-t law with $m - k + 1$ degrees of freedom, centred on $C_0\hat\theta$. For a check by brute force,
# note that $p(Y_0 \mid Y)$ is the evidence of all the rows over the evidence of the old ones. Each evidence is the
# Bessel likelihood at $\hat\theta$, summed over a grid of $\Sigma$, divided by the posterior density there.

# %%
design, responses = small_example()
posterior = paper.fit(design, responses)
new_design, new = (
    np.array([[1, 0.5, 0.2], [1, 2.5, 0.6]]),
    np.array([[2.0, 1.5], [6.5, -0.5]]),
)


def log_evidence(design, responses, law):
    fit = paper.fit(design, responses)
    peak = stats.matrix_t.logpdf(
        fit.theta, fit.theta, fit.spread, fit.scatter, df=fit.df
    )
    return integrate_sigma(responses - design @ fit.theta, law) - peak


everything = np.vstack([design, new_design]), np.vstack([responses, new])
brute_force = [
    log_evidence(*everything, law) - log_evidence(design, responses, law)
    for law in LAWS.values()
]
row_spread = np.eye(2) + new_design @ posterior.spread @ new_design.T
matrix_t = stats.matrix_t(
    posterior.predict(new_design), row_spread, posterior.scatter, df=posterior.df
)
density_error = np.abs(
    [*brute_force, matrix_t.logpdf(new)] - posterior.log_predictive(new_design, new)
).max()

# %% [markdown]
# The prediction under squared error is the mean of this density, which we find for one new row on a grid.

# %%
row, steps = new_design[:1], np.arange(-4, 4, 0.08)
values = 2 + np.sinh(np.stack(np.meshgrid(steps, steps), axis=-1))
mass = (
    np.exp(posterior.log_predictive(row, values[..., None, :]))
    * np.outer(np.cosh(steps), np.cosh(steps))
    * 0.08**2
)
mean_error = np.abs(
    np.tensordot(mass, values) - row @ np.linalg.lstsq(design, responses)[0]
).max()

# %%
chapter.confirm(
    "regression-predictive",
    density_error < 1e-5,
    "For new rows that share the data's Z, the log density matches SciPy's matrix-t, "
    f"and direct integration under four laws of Z, to {density_error:.0e}.",
)
chapter.rederive(
    "regression-prediction",
    mean_error < 1e-6,
    "The integrated predictive mean is the least-squares prediction, to "
    f"{mean_error:.0e}.",
)

# %% [markdown]
# ## With a fresh Z
#
# Conditioning on one $Z$ assumes that the new rows share it. If they belong to a new data set, they have a $Z_0$ of
# their own. Then one new row with leverage
# $h = c_0^\top G c_0$ has an error of prediction with covariance
#
# $$(Z_0/Z + h)\, Z\Sigma \quad\text{in place of}\quad (1 + h)\, Z\Sigma .$$
#
# The ratio $Z_0/Z$ does not cancel, and the data say nothing about it. We average the Student law over that ratio
# on a grid, to get the exact coverage of the matrix-t interval, and then simulate both cases.

# %%
law, m = GIG(-0.5, 1, 1), posterior.residual_df
leverage, log_z = row_spread[0, 0] - 1, np.arange(-8, 8, 0.1)
weights = np.exp(law.logpdf(np.exp(log_z)) + log_z) * 0.1
ratios = np.exp(0.1 * np.arange(1 - log_z.size, log_z.size))
ratio_weights = np.correlate(weights, weights, "full")
widening = np.sqrt((ratios + leverage) / (1 + leverage))


def exact_coverage(levels):
    reach = stats.t.ppf((1 + levels) / 2, m - 1) * np.sqrt(m / (m - 1))
    fresh = stats.t.cdf(reach[:, None] / widening, m) @ ratio_weights
    return {"same Z": 2 * stats.t.cdf(reach, m) - 1, "fresh Z": 2 * fresh - 1}


levels = np.array([0.5, 0.8, 0.9, 0.95, 0.99])
exact = exact_coverage(levels)


# %%
def trial(case, count, generator):
    errors = paper.sample_errors(count, 15, np.eye(2), law, generator)
    if case == "fresh Z":
        errors[:, 14:] = paper.sample_errors(count, 1, np.eye(2), law, generator)
    fit, future = paper.fit(design, errors[:, :14]), errors[:, 14, 0]
    ends = np.array([fit.predictive_interval(row, level) for level in levels])
    lower, upper = ends[:, 0, :, 0, 0], ends[:, 1, :, 0, 0]
    return {"covered": ((lower < future) & (future < upper)).T}


replications = max(replications, 2)  # a standard error needs two
results = simulate.summarize(trial, list(exact), replications, seed)

# %% tags=["hide-input"]
coverage = pd.concat(
    pd.DataFrame(
        {
            "new row": case,
            "level": levels,
            "coverage": cell["covered"].mean,
            "coverage_se": cell["covered"].se,
            "exact": exact[case],
        }
    )
    for case, cell in zip(exact, results, strict=True)
).reset_index(drop=True)
chapter.table(
    coverage,
    f"Coverage of the matrix-t predictive interval under {law}, with 14 rows.",
    name="regression-predictive-coverage",
)

fig, ax = style.subplots()
fine = np.linspace(0.5, 0.999, 100)
lines = exact_coverage(fine)
for (case, part), marker in zip(
    coverage.groupby("new row", sort=False), "os", strict=True
):
    (line,) = ax.plot(100 * fine, 100 * (lines[case] - fine), linewidth=1)
    ax.errorbar(
        100 * part.level,
        100 * (part.coverage - part.level),
        200 * part.coverage_se,
        fmt=marker,
        color=line.get_color(),
        label=case,
    )
ax.axhline(0, color=style.GREY, linewidth=1)
ax.set(xlabel="Stated level (%)", ylabel="Coverage minus level (points)")
ax.legend(loc="lower left")
chapter.figure(
    fig,
    "The matrix-t interval is slightly cautious for a row that shares the data's Z, and at high levels too short for one that does not. Lines are exact; points are simulated, with two standard errors.",
    "Two curves against the stated level. One stays just above zero; the other falls to more than four points below it.",
)

# %% [markdown]
# ## Verdict
#
# The matrix-t law is right for more rows of the *same* data set, which is the natural thing to predict. It should not be
# used for rows with a $Z$ of their own. Equation 43 would show which the authors meant, but our copy has lost it.

# %%
chapter.unverifiable(
    "regression-predictive-integral",
    "Equation 43 is lost, and the prose does not describe it. The step holds if the "
    "new rows share the data's Z. If they have their own, the 95% matrix-t interval "
    f"covers {exact['fresh Z'][3]:.1%} under {law}.",
)
scales = np.sqrt(np.outer(np.diag(row_spread), np.diag(posterior.scatter)) / (m - 1))
by_scipy = stats.t.interval(0.95, m - 1, new_design @ posterior.theta, scales)
hits = np.round(coverage.coverage * replications)
tails = np.minimum(
    stats.binom.cdf(hits, replications, coverage.exact),
    stats.binom.sf(hits - 1, replications, coverage.exact),
)
chapter.confirm(
    "regression-predictive-coverage",
    np.allclose(posterior.predictive_interval(new_design), by_scipy)
    and abs(weights.sum() - 1) < 1e-9
    and tails.min() > simulate.FALSE_ALARM / (2 * len(coverage)),
    "Simulated and exact coverage differ by at most "
    f"{abs(coverage.coverage - coverage.exact).max():.4f}, at five levels, with the "
    "same Z and with a fresh one.",
    decidable=replications >= 2000,
)

# %% tags=["remove-input"]
chapter.answer(
    "Yes, if they share the data's own Z, and then the prediction is the one that normal errors give. If they come with "
    f"a fresh Z, the law is not matrix-t, and in our example the matrix-t 95% interval covers only {exact['fresh Z'][3]:.0%}."
)
