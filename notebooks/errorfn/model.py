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
# # The model, and one posterior for six priors
#
# **Question.** Do six priors need six derivations?
#
# **Answer.** One is enough. Every prior has the form $\omega^{c-1}e^{-d\omega^2}$, so $\omega^2$ always has a gamma
# posterior, and all 24 estimators follow from its moments.

# %% tags=["remove-input"]
import mpmath
import numpy as np
import pandas as pd
import sympy as sp

from calibayes import errorfn
from calibayes.book import Chapter
from calibayes.papers.feroze2012 import formulas
from calibayes.papers.feroze2012.brute_force import BruteForce, typical_sample
from calibayes.plots import style

chapter = Chapter("errorfn/model")

# %% [markdown]
# ## The law and its likelihood
#
# Section 2 of the paper takes a normal law with mean zero. In [our reconstruction](introduction.py) its density is
#
# $$f(x \mid \omega) = \frac{\omega}{\sqrt\pi}\, e^{-\omega^2 x^2}, \qquad \omega > 0.$$
#
# Its standard deviation is $\sigma = 1/(\omega\sqrt2)$. Its name comes from
# $P(|X| \le x) = \operatorname{erf}(\omega x)$. The paper calls $\omega$ a scale; it is an *inverse* scale.
# With $S = \sum x_i^2$, a sample of size $n$ has likelihood $\pi^{-n/2}\omega^n e^{-\omega^2 S}$.

# %%
x = typical_sample(8, omega=1.5)
densities = errorfn.density(x, 2.0)
normal = [float(mpmath.npdf(value, 0, errorfn.sigma(2.0))) for value in x]
likelihood = np.pi**-4 * 2.0**8 * np.exp(-4.0 * x @ x)
gap = np.abs([*densities / normal - 1, densities.prod() / likelihood - 1]).max()
chapter.rederive(
    "errorfn-model",
    gap < 1e-12,
    "At ω = 2, eight densities match the normal law's and their product matches the "
    f"likelihood, to within {max(gap, 1e-16):.0e}.",
)

# %% [markdown]
# ## The family
#
# | prior | $c$ | $d$ |
# |---|---|---|
# | [uniform](uniform.py) | 1 | 0 |
# | [Jeffreys](jeffreys.py) | 0 | 0 |
# | [Maxwell](maxwell.py) | 3 | $1/(2a^2)$ |
# | [Rayleigh](rayleigh.py) | 2 | $1/(2b^2)$ |
# | [chi](chi.py) | $k$ | $1/2$ |
# | [half-normal](half_normal.py) | 1 | $1/(2h^2)$ |
#
# Multiply $\omega^{c-1}e^{-d\omega^2}$ by the likelihood and change the variable to $\omega^2$:
#
# $$\begin{gathered}\omega^2 \mid x \sim \text{Gamma}(\alpha, \text{rate } \beta), \\ \alpha = \frac{n + c}{2}, \qquad \beta = S + d.\end{gathered}$$
#
# So a prior acts like $c$ earlier observations whose squares sum to $d$. The posterior is proper when $\alpha$
# and $\beta$ are both positive. The gamma integral gives its moments,
#
# $$E[\omega^r] = \frac{\Gamma(\alpha + r/2)}{\Gamma(\alpha)\,\beta^{r/2}},$$
#
# provided that $n + c + r > 0$. Differentiating at $r = 0$ gives $E[\ln\omega] = (\psi(\alpha) - \ln\beta)/2$, with $\psi$ the digamma function.
#
# ## Four losses
#
# A loss $L(\delta, \omega)$ prices the estimate $\delta$.
#
# | loss | $L$ |
# |---|---|
# | squared error | $(\delta-\omega)^2$ |
# | quadratic | $(1-\delta/\omega)^2$ |
# | entropy | $\delta/\omega - \ln(\delta/\omega) - 1$ |
# | precautionary | $(\delta-\omega)^2/\delta$ |
#
# The Bayes estimate minimises the posterior mean of the loss, and that minimum is the **posterior risk** $\rho$.
# Expand each loss, take expectations, and set the derivative in $\delta$ to zero:
#
# - Squared error: $\delta = E[\omega]$ and $\rho = E[\omega^2] - \delta^2$.
# - Quadratic: $\delta = E[\omega^{-1}]/E[\omega^{-2}]$ and $\rho = 1 - \delta E[\omega^{-1}]$.
# - Entropy: $\delta = 1/E[\omega^{-1}]$ and $\rho = E[\ln\omega] - \ln\delta$.
# - Precautionary: $\delta = \sqrt{E[\omega^2]}$ and $\rho = 2(\delta - E[\omega])$.

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3.2)
delta = np.linspace(0.3, 4.2, 200)
for loss, dash in zip(errorfn.LOSSES, ("-", ":", "--", "-."), strict=True):
    ax.plot(delta, errorfn.loss(loss, delta, 2.0), dash, label=loss.replace("_", " "))
ax.set(xlabel="estimate δ, when ω = 2", ylabel="loss", ylim=(0, 1.5))
fig.legend(loc="outside upper right", ncols=4, columnspacing=1)
chapter.figure(
    fig,
    caption="Entropy and precautionary loss punish an underestimate more than an equal overestimate. The other two "
    "are symmetric: quadratic loss is squared error relative to ω.",
    alt="Four loss curves with their minimum at 2. Entropy loss is the flattest there, and squared error the steepest.",
)

# %% [markdown]
# Now insert the moments, and write $G(t) = \Gamma(t + \tfrac12)/\Gamma(t)$, which is close to $\sqrt{t - 1/4}$.
# Every estimate is a constant divided by $\sqrt\beta$.

# %% tags=["hide-input"]
alpha, beta = sp.Symbol("alpha", positive=True), formulas.beta
chapter.math(formulas.typeset(alpha))

# %% [markdown]
# SymPy confirms that each $\delta$ is a stationary point of the expected loss, and that $\rho$ is the value there.
# The losses are convex, so the point is the minimum.

# %%
d, r = sp.symbols("delta r")
moment = sp.gamma(alpha + r / 2) / sp.gamma(alpha) / beta ** (r / 2)
E = {power: moment.subs(r, power) for power in (-2, -1, 1, 2)}
expected = {
    "squared_error": d**2 - 2 * d * E[1] + E[2],
    "quadratic": 1 - 2 * d * E[-1] + d**2 * E[-2],
    "entropy": d * E[-1] - sp.log(d) + moment.diff(r).subs(r, 0) - 1,
    "precautionary": d - 2 * E[1] + E[2] / d,
}

# %%
residuals = []
for loss, forms in formulas.closed_forms(alpha).items():
    estimate, risk = map(formulas.spell_out, forms)
    for residual in (expected[loss].diff(d), expected[loss] - risk):
        # Shifting α by one makes every argument of Γ positive, so that the logarithms split.
        shifted = residual.subs(d, estimate).subs(alpha, alpha + 1)
        residuals.append(sp.expand(sp.expand_func(shifted)))
chapter.confirm(
    "errorfn-four-rules",
    all(residual == 0 for residual in residuals),
    f"{residuals.count(0)} of the {len(residuals)} identities reduce to zero "
    "symbolically.",
)

# %% [markdown]
# ## When an estimator exists
#
# Entropy loss needs $E[\omega^{-1}]$, so $n + c > 1$. Quadratic loss needs $E[\omega^{-2}]$, so $n + c > 2$.
# Otherwise every estimate has infinite expected loss, though the gamma function may still return a number.
# The library refuses in that case. To test it, we cut the integral off at $\omega = e^{-50}$ and at $e^{-100}$, and
# see whether it has settled.


# %%
def settles(prior, size):
    x = np.linspace(0.5, 1, size)
    cuts = [
        BruteForce(x, lambda w: (prior.c - 1) * np.log(w) - prior.d * w**2, floor)
        for floor in (-50, -100)
    ]
    return [
        np.isclose(*(cut.expected_loss(loss, 1.0) for cut in cuts))
        for loss in errorfn.LOSSES
    ]


priors, sizes = errorfn.six_priors(a=1, b=1, k=0.5, h=1), (1, 2, 3)
settled = np.array([[settles(prior, n) for n in sizes] for prior in priors])
exists = [
    [list(map(errorfn.Posterior(n, 1.0, prior).exists, errorfn.LOSSES)) for n in sizes]
    for prior in priors
]
chapter.confirm(
    "errorfn-existence",
    np.all(settled == exists),
    "The condition predicts whether the integral converges in "
    f"{np.sum(settled == exists)} of {settled.size} cases.",
)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        1 + settled.argmax(axis=1),
        pd.Index([prior.name for prior in priors], name="prior"),
        errorfn.LOSSES,
    ),
    "The fewest observations (from one up) for which each estimator exists.",
)

# %% [markdown]
# ## Large samples
#
# Each risk is a difference of nearly equal numbers, and evaluating it from log-gamma values loses every digit by
# $n = 10^9$. The library uses series for the differences themselves. We compare it with 50-digit arithmetic.

# %%
gaps = []
for size in (39, 43, 10**3, 10**6, 10**9):
    post = errorfn.Posterior(size, size / 4)
    values = {alpha: sp.Float(size / 2, 50), beta: sp.Float(size / 4, 50)}
    for loss, forms in formulas.closed_forms(alpha).items():
        exact = [float(formulas.spell_out(form.xreplace(values))) for form in forms]
        gaps += [post.estimate(loss) / exact[0] - 1, post.risk(loss) / exact[1] - 1]
gap = np.abs(gaps).max()
chapter.confirm(
    "errorfn-large-samples",
    gap < 1e-10,
    f"Up to n = 10⁹ the largest relative error is {gap:.0e}.",
)
