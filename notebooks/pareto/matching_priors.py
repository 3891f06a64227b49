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
# # Probability matching priors
#
# **Question.** Which prior makes a 95% posterior bound on the rate hold in 95% of repeated samples?
#
# **Answer.** To first order, the paper's prior (2.16) does, and Jeffreys' prior does not. That is what the paper's abstract
# claims. One sentence of its outline also mentions second-order priors, which is a slip.

# %% tags=["remove-input"]
import numpy as np
import sympy as sp
from scipy import integrate

from calibayes import lomax
from calibayes.book import Chapter
from calibayes.papers.kang2012 import theory
from calibayes.papers.kang2012.theory import (
    PARAMETERS,
    TOTAL_WEIGHT,
    alpha,
    beta,
    m,
    n,
    rate,
    x,
)
from calibayes.plots import style

chapter = Chapter("pareto/matching_priors")

# %% [markdown]
# ## What matching means
#
# Let $\lambda_\eta$ be the posterior $\eta$-quantile. It depends on the data, so at fixed parameters the event
# $\lambda \le \lambda_\eta$ has a probability, its *coverage*. For a smooth prior the coverage misses $\eta$ by a term
# of order $N^{-1/2}$, with $N = n + m$. A *first-order matching* prior removes that term, and a *second-order* one removes the next,
# of order $N^{-1}$. These are the paper's definitions (2.9) and (2.10).
#
# ## Orthogonal parameters
#
# The search is easiest when the other parameters are *orthogonal* to the rate, so that the information between them
# is zero ([Cox and Reid, 1987](../../book/references/pareto.bib#cox1987)). A new parameter is orthogonal if it stays constant along the curves on which
# $I_{\alpha\alpha}\,d\alpha + I_{\alpha\lambda}\,d\lambda = 0$. With [our information matrix](reference_priors.py),
#
# $$\Bigl(\frac1\alpha + \frac1{\alpha^2}\Bigr) d\alpha + \frac{d\lambda}{\lambda} = 0.$$
#
# Integrating gives the paper's choice: $\theta_1 = \lambda$,
#
# $$\theta_2 = \ln(\alpha\lambda) - \frac1\alpha, \quad \theta_3 = \ln(\beta\lambda) - \frac1\beta.$$

# %%
theta = sp.Matrix(
    [rate, sp.log(alpha * rate) - 1 / alpha, sp.log(beta * rate) - 1 / beta]
)
jacobian = theta.jacobian(PARAMETERS)
chapter.math(r"\frac{\partial \theta}{\partial(\lambda, \alpha, \beta)} =", jacobian)

# %% [markdown]
# The information in the new parameters should be diagonal, with the entries of equation (2.13). The first is
# $W/\lambda^2$, where $W = n\,w(\alpha) + m\,w(\beta)$ [as before](reference_priors.py).

# %%
back = jacobian.inv().applyfunc(sp.factor)
orthogonal = back.T * theory.information() * back
diagonal = sp.diag(
    TOTAL_WEIGHT / rate**2,
    n * alpha**2 / (1 + alpha) ** 2,
    m * beta**2 / (1 + beta) ** 2,
)

# %%
printed = sp.Matrix(
    [
        [1, 0, 0],
        [1 / rate, 1 / alpha**2 + 1 / alpha, 0],
        [1 / rate, 0, 1 / beta**2 + 1 / beta],
    ]
)
chapter.confirm(
    "pareto-jacobian",
    theory.vanishes(jacobian - printed),
    "SymPy's nine derivatives equal the printed ones.",
)
chapter.confirm(
    "pareto-orthogonal",
    theory.vanishes(orthogonal - diagonal),
    "The transformed information is diagonal, with entries W/λ², nα²/(1 + α)² and "
    "mβ²/(1 + β)². Their reciprocals are the entries of (2.12).",
)

# %% tags=["hide-input"]
rates, shapes = np.meshgrid(np.geomspace(1e-3, 1e3, 150), np.geomspace(0.08, 100, 150))
fig, ax = style.subplots()
ax.contour(
    rates,
    shapes,
    np.log(shapes * rates) - 1 / shapes,
    levels=np.arange(-8, 9, 2),
    colors=style.BLUE,
    linestyles="solid",
)
ax.set(xscale="log", yscale="log", xlabel="rate λ", ylabel="shape α")
chapter.figure(
    fig,
    caption="Curves of constant θ₂, in steps of 2. They follow the ridge of the "
    "likelihood: when λ moves a little, the best-fitting shape moves along one of "
    "them.",
    alt="Parallel curves that fall diagonally from large shapes at small rates, and "
    "flatten at small shapes.",
)

# %% [markdown]
# ## The matching equation
#
# With orthogonal parameters, [Tibshirani (1989)](../../book/references/pareto.bib#tibshirani1989) showed that the first-order matching priors are
# $\sqrt{I_{11}}\;g(\theta_2, \theta_3)$ for any smooth positive $g$. That is equation (2.14). Returning to
# $(\lambda, \alpha, \beta)$ multiplies it by the Jacobian's determinant, which gives (2.15). The paper then takes
# $g = 1$, which gives (2.16):
#
# $$\pi_M \propto \frac{(1 + \alpha)(1 + \beta)}{\lambda\,\alpha^2\beta^2}\sqrt W.$$
#
# We test these by a route that needs no orthogonal parameters. [Peers (1965)](../../book/references/pareto.bib#peers1965) showed that a prior matches to
# first order exactly when
#
# $$\sum_j \frac{\partial}{\partial\phi_j}\Bigl(\pi\,\frac{I^{1j}}{\sqrt{I^{11}}}\Bigr) = 0,$$
#
# where $\phi = (\lambda, \alpha, \beta)$ and $I^{ij}$ is an entry of the inverse of the information. The next function
# gives the left side, divided by $\pi\sqrt{I^{11}}/\lambda$ to leave a simple rational expression.

# %%
inverse = theory.information().inv(method="LU").applyfunc(sp.factor)


def mismatch(prior):
    log_size = sp.expand_log(sp.log(prior) + sp.log(inverse[0, 0]) / 2, force=True)
    direction = (rate * inverse[0, :] / inverse[0, 0]).applyfunc(sp.factor)
    terms = [
        d * log_size.diff(phi) + d.diff(phi)
        for d, phi in zip(direction, PARAMETERS, strict=True)
    ]
    return sp.factor(sum(terms) - 1)


# %% [markdown]
# A function of $\theta_2$ and $\theta_3$ drops out of the equation if both of them do. So it is enough to try
# $g = 1$, $g = e^{\theta_2}$ and $g = e^{\theta_3}$.

# %%
matching = sp.sqrt(diagonal[0, 0]) * jacobian.det()
residuals = [mismatch(matching * g) for g in (1, sp.exp(theta[1]), sp.exp(theta[2]))]
chapter.math(r"\text{residuals:}\quad", sp.Tuple(*residuals))

# %%
chapter.confirm(
    "pareto-matching-class",
    residuals == [0, 0, 0],
    "Peers's equation holds identically for g = 1, and multiplying by a function of "
    "θ₂ or θ₃ adds nothing to it.",
)

# %%
ours = theory.prior_formula(lomax.PRIORS["matching"])
as_printed = (
    (1 + alpha) * (1 + beta) * sp.sqrt(TOTAL_WEIGHT) / (rate * alpha**2 * beta**2)
)
chapter.confirm(
    "pareto-matching-prior",
    theory.proportional(matching, as_printed)
    and theory.proportional(matching, ours)
    and mismatch(ours) == 0,
    "The derived prior is proportional to the printed one and to the library's, "
    "which satisfies Peers's equation.",
)
chapter.unverifiable(
    "pareto-other-matching-priors",
    "The paper names no other function g, and gives no figures for any.",
)

# %% [markdown]
# Jeffreys' prior leaves a residual that is negative for all shapes. Its posterior therefore sits to one side of where
# it should, and its coverage is out by a term of order $N^{-1/2}$.

# %%
residual = mismatch(theory.prior_formula(lomax.PRIORS["jeffreys"]))
expected = -alpha / (1 + alpha) ** 2 - beta / (1 + beta) ** 2
chapter.math(
    r"\text{residual} =", expected if theory.vanishes(residual - expected) else residual
)
chapter.confirm(
    "pareto-jeffreys-not-matching",
    theory.vanishes(residual - expected),
    "Jeffreys' prior leaves the residual −α/(1 + α)² − β/(1 + β)² in Peers's "
    "equation, which is never zero.",
)

# %% [markdown]
# ## Second order
#
# One sentence of the paper's outline says that section 2 develops first- and second-order matching priors. Everywhere
# else, the abstract included, the paper calls its prior first order, and it derives no other. Might (2.16) be of second
# order all the same? For $g = 1$ and diagonal
# information, the condition of [Mukerjee and Ghosh (1997)](../../book/references/pareto.bib#mukerjee1997) is
#
# $$\frac16 D_1\Bigl(\frac{L_{1,1,1}}{I_{11}^{3/2}}\Bigr) + \sum_{s=2}^3 D_s\Bigl(\frac{L_{11s}}{I_{ss}\sqrt{I_{11}}}\Bigr) = 0.$$
#
# Here $D_s$ is the derivative in $\theta_s$. For the log likelihood $\ell$, $L_{1,1,1} = E[(D_1\ell)^3]$ and
# $L_{11s} = E[D_1^2 D_s \ell]$.


# %%
def derivative(expression, *indices):
    for index in indices:
        expression = sum(
            back[j, index] * expression.diff(phi) for j, phi in enumerate(PARAMETERS)
        )
    return expression


skewness = theory.sample_expectation(lambda log_f: derivative(log_f, 0) ** 3)
condition = derivative(skewness / sp.sqrt(diagonal[0, 0]) ** 3, 0) / 6
for s in (1, 2):
    third = theory.sample_expectation(lambda log_f, s=s: derivative(log_f, 0, 0, s))
    condition += derivative(third / diagonal[s, s] / sp.sqrt(diagonal[0, 0]), s)

# %% [markdown]
# The moments come from the Beta law of $1/(1 + \lambda X)$. We check the hardest of them by numerical integration.

# %%
point = {rate: 1, alpha: 2, beta: 2, n: 1, m: 1}
cubed = derivative(theory.log_density(alpha), 0) ** 3 * theory.density(alpha)
integral, _ = integrate.quad(sp.lambdify(x, cubed.subs(point)), 0, np.inf)
value = float(condition.subs(point))
chapter.erratum(
    "pareto-second-order",
    np.isclose(2 * integral, float(skewness.subs(point))) and abs(value) > 1e-6,
    "The paper derives first-order priors only, and claims no more for the one that "
    "it recommends. That one is not of second order: with shapes 2 and one value in "
    f"each group, the condition gives {value:.4f} where zero is needed.",
)

# %% [markdown]
# Nothing else in the paper depends on that sentence. [Simulation](coverage.py) shows how far first-order matching goes.
