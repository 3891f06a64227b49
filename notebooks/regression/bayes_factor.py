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
# # A Bayes factor with an arbitrary constant
#
# **Question.** Can the paper's Bayes factor be read on Jeffreys' scale of evidence?

# %% tags=["remove-input"]
import numpy as np
import sympy
from scipy import stats

from calibayes.book import Chapter
from calibayes.papers.salih2021 import paper
from calibayes.papers.salih2021.paper_study import LAWS, integrate_sigma, small_example
from calibayes.plots import style

chapter = Chapter("regression/bayes_factor")
chapter.reserve_answer()

# %% [markdown]
# ## What the paper says
#
# Section 6 defines the Bayes factor as the ratio of the posterior probabilities of two hypotheses, and works out a
# numerator and a denominator. The hypotheses are lost from our copy. But the numerator integrates over $\Sigma$ and
# $Z$, and the denominator over $\theta$ too, so we read them as
#
# $$H_0\colon \theta = \theta_0 \quad\text{against}\quad H_1\colon \theta \text{ is free}.$$

# %% [markdown]
# ## The definition
#
# A Bayes factor is the ratio of the *evidences* $p(Y \mid H_0)$ and $p(Y \mid H_1)$, which is what the paper goes on
# to compute. The ratio of posterior probabilities is that times the prior odds, so the two agree only when the
# hypotheses are equally likely beforehand.

# %%
null, free, prior = sympy.symbols("m_0 m_1 pi_0", positive=True)
null_probability = prior * null / (prior * null + (1 - prior) * free)
excess = sympy.cancel(null_probability / (1 - null_probability) / (null / free))
equal_at = sympy.solve(excess - 1, prior)

# %%
chapter.erratum(
    "regression-bayes-factor-definition",
    equal_at == [sympy.Rational(1, 2)],
    "The ratio of posterior probabilities is the Bayes factor times the prior odds. "
    f"They are equal only if the null has prior probability {equal_at[0]}. The paper "
    "goes on to compute the ratio of the evidences, so no result depends on the slip.",
)

# %% [markdown]
# ## The two integrals
#
# Let $S_0$ be the cross-product of $Y - C\theta_0$. Given $Z$, the integral over $\Sigma$ is an inverse Wishart
# constant, from which $Z$ cancels. With $\Gamma_k$ for the multivariate gamma function,
#
# $$p(Y \mid H_0) = \pi^{-nk/2}\, \Gamma_k(n/2)\, |S_0|^{-n/2} .$$
#
# Under $H_1$ the prior of $\theta$ is flat, at some height $c$. In the notation of the
# [last chapter](posterior.py),
#
# $$p(Y \mid H_1) = c\, \pi^{-mk/2}\, \Gamma_k(m/2)\, |G|^{k/2}\, |S|^{-m/2} .$$
#
# Their ratio is the posterior density at $\theta_0$, divided by that height:
#
# $$\mathrm{BF}_{01} = \frac{p(\theta_0 \mid Y)}{c} .$$
#
# The paper's prose does not mention $c$, so we take it to be 1. The numerator is checked by summing the Bessel likelihood
# over a grid of $\Sigma$. For the denominator we keep one response and the intercept, and sum over both parameters.
# The ratio is checked on the full example.

# %%
design, responses = small_example()
posterior = paper.fit(design, responses)
theta_0 = np.array([[1.2, 2.6], [1.5, -1.2], [1.3, -0.8]])
numerators = np.array(
    [integrate_sigma(responses - design @ theta_0, law) for law in LAWS.values()]
)
numerator_error = np.abs(numerators - posterior.log_null_evidence(theta_0)).max()

steps, variances = np.arange(-4, 4, 0.05), np.exp(np.arange(-8, 9, 0.2))[:, None, None]
errors = responses[:, :1] - (3 + np.sinh(steps))[:, None, None, None]
denominators = [
    np.cosh(steps)
    @ np.exp(paper.log_density(errors, variances, law)).sum(axis=1)
    * 0.05
    * 0.2
    for law in LAWS.values()
]
denominator_error = np.abs(
    np.log(denominators) - paper.fit(design[:, :1], responses[:, :1]).log_evidence
).max()

matrix_t = stats.matrix_t(
    posterior.theta, posterior.spread, posterior.scatter, df=posterior.df
)
ratio_error = abs(posterior.log_bayes_factor(theta_0) - matrix_t.logpdf(theta_0))

# %%
chapter.rederive(
    "regression-bayes-factor-numerator",
    numerator_error < 1e-5,
    "Its logarithm matches direct integration of the Bessel likelihood to "
    f"{numerator_error:.0e}, under four laws of Z.",
)
chapter.rederive(
    "regression-bayes-factor-denominator",
    denominator_error < 1e-5,
    "Its logarithm matches direct integration over θ and Σ to "
    f"{denominator_error:.0e}, under four laws of Z, with the flat prior's height set "
    "to 1.",
)
chapter.rederive(
    "regression-bayes-factor-formula",
    ratio_error < 1e-9,
    f"The ratio equals SciPy's matrix-t density at θ₀, to {ratio_error:.0e} on the "
    "log scale. It is free of ν, ψ and λ.",
)

# %% [markdown]
# ## Change the units
#
# A density has units, and a weight of evidence must not. Multiply $Y$ and $\theta_0$ by $a$: the hypothesis is the
# same, but the density of the $qk$ coefficients, and with it the Bayes factor, is multiplied by $a^{-qk}$. The
# improper prior of $\Sigma$ does no such harm, since both hypotheses share it and its constant cancels.


# %%
def log10_factor(unit):
    return paper.fit(design, unit * responses).log_bayes_factor(
        unit * theta_0
    ) / np.log(10)


units = 10.0 ** np.arange(-3, 4)
factors = np.array([log10_factor(unit) for unit in units])
slope = np.polyfit(np.log10(units), factors, 1)[0]

# %% tags=["hide-input"]
fig, ax = style.subplots()
ax.axhspan(2, 30, color=style.BLUE, alpha=0.12, linewidth=0)
ax.axhspan(-30, -2, color=style.RED, alpha=0.12, linewidth=0)
ax.plot(np.log10(units), factors, "o-", color=style.INK)
ax.text(3, 19, "decisive for the hypothesis", ha="right")
ax.text(-3, -17, "decisive against it")
ax.set_xticks([-3, 0, 2, 3], ["km", "m", "cm", "mm"])
ax.set(
    xlabel="Unit of the responses", ylabel="log₁₀ of the Bayes factor", ylim=(-20, 24)
)
chapter.figure(
    fig,
    "The same data and the same hypothesis, in different units. Jeffreys' whole scale, from 1/100 to 100, is the unshaded strip.",
    "A straight line falls from about twenty to minus fifteen as the unit goes from kilometres to millimetres, crossing a narrow unshaded strip.",
)

# %% [markdown]
# ## On the other reading of the prior
#
# That evidence from units depends on our reconstruction. Suppose instead that each hypothesis has its own Jeffreys
# prior, so that under $H_1$ it is [the joint one](posterior.py), $c\,|\Sigma|^{-(q+k+1)/2}$. The same integrals then give
#
# $$\mathrm{BF}_{01} = \frac{\bigl(|S|/|S_0|\bigr)^{n/2}}{c\,(2\pi)^{qk/2}\,|G|^{k/2}\,E[Z^{qk/2}]} ,$$
#
# which is free of the responses' units. But $c$ is still there, and an improper prior is the same prior whatever $c$ is.
# We check the formula by brute force in two units. The evidence under $H_1$ is the integral over $\Sigma$ at
# $\hat\theta$, divided by the posterior density there.

# %%
law, n, (q, k) = LAWS["general"], len(design), theta_0.shape


def joint_factor(unit):
    fit = paper.fit(design, unit * responses)
    peak = stats.matrix_t.logpdf(
        fit.theta, fit.theta, fit.spread, fit.scatter, df=n - k + 1
    )
    free = integrate_sigma(unit * responses - design @ fit.theta, law, (q + k + 1) / 2)
    return integrate_sigma(unit * (responses - design @ theta_0), law) - (free - peak)


away = responses - design @ theta_0
log_s, log_s0, log_g = (
    np.linalg.slogdet(matrix).logabsdet
    for matrix in (posterior.scatter, away.T @ away, posterior.spread)
)
constant = (2 * np.pi) ** (q * k / 2) * law.moment(q * k / 2)
by_formula = n / 2 * (log_s - log_s0) - k / 2 * log_g - np.log(constant)
joint_error = max(abs(joint_factor(unit) - by_formula) for unit in (1, 100))

# %% [markdown]
# ## Verdict
#
# The integrals can be done as the prose describes. But on either reading their ratio holds an arbitrary constant, so
# it cannot be compared with the thresholds of [Jeffreys (1961)](../../book/references/regression.bib#jeffreys1961), or
# with 1. That follows whenever an improper prior is integrated out of one side only. The cure is a proper prior, scaled
# by $\Sigma$, on the coefficients under test. The [working model](working_model.py) has one.

# %%
metres, centimetres = 10 ** log10_factor(1), 10 ** log10_factor(100)
chapter.refute(
    "regression-jeffreys-scale",
    np.isclose(slope, -q * k)
    and metres > 10
    and centimetres < 0.01
    and joint_error < 1e-4,
    "The factor is divided by the height of an improper prior, which is arbitrary. "
    f"On our reading of that prior, one data set gives {metres:,.0f} in metres and "
    f"{centimetres:.0e} in centimetres. On the other reading the units cancel, to "
    f"{joint_error:.0e}, but the arbitrary height remains.",
)

# %% tags=["remove-input"]
chapter.answer(
    "No. It is divided by the height of an improper prior, which can be any number. On our reading of that prior, "
    f"a change of unit shows it: one data set gives {metres:,.0f} if the responses are in metres, and 1 in "
    f"{1e-9 / centimetres:.0f} billion if they are in centimetres."
)
