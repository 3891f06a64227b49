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
# # The Rayleigh prior: letting the data choose b
#
# **Question.** Section 6 of the paper takes a Rayleigh prior, which we write as
# $p(\omega) \propto \omega e^{-\omega^2/2b^2}$. That makes $\omega^2$
# exponential with mean $2b^2$. Can the data choose $b$?

# %% tags=["remove-input"]
import numpy as np
from scipy import stats

from calibayes import errorfn
from calibayes.book import Annotated, Chapter, Field, Positive
from calibayes.papers.feroze2012 import formulas
from calibayes.papers.feroze2012.brute_force import BruteForce, typical_sample
from calibayes.plots import style

chapter = Chapter("errorfn/rayleigh")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Constant = Annotated[Positive, Field(ge=0.01, le=100)]

# %% tags=["parameters"]
b: Constant = 1.1  # the Rayleigh prior's scale, in the check of its estimators

# %% [markdown]
# ## The evidence for $b$
#
# A proper prior gives the data a probability density, the *evidence*. With $d = 1/(2b^2)$ it is
#
# $$p(x \mid b) = \frac{\Gamma(n/2 + 1)}{\pi^{n/2}}\,\frac{d}{(S + d)^{n/2+1}}.$$
#
# This is greatest at $d = 2S/n$, that is at $2b^2 = n/(2S)$. The precautionary estimate $\sqrt{\alpha/\beta}$ is then
# $\sqrt{n/(2S)}$, exactly the maximum likelihood estimate. We find the evidence by quadrature too.

# %%
x = typical_sample(5, omega=2.0)
likeliest = np.sqrt(x.size / (2 * x @ x))
scales = likeliest / np.sqrt(2) * np.geomspace(0.2, 5, 21)
posteriors = [errorfn.Posterior(5, x @ x, errorfn.rayleigh(s)) for s in scales]
evidence = np.array([post.log_evidence for post in posteriors])
direct = [
    BruteForce(x, lambda w, s=s: np.log(w / s**2) - w**2 / (2 * s**2)).log_evidence
    for s in scales
]
tuned = posteriors[np.argmax(direct)]

# %% [markdown]
# The tuned limits are fixed multiples of $1/\sqrt S$, and $\omega^2 S$ is Gamma($n/2$), which gives their coverage.

# %%
covered = np.ptp(stats.gamma(5 / 2).cdf(np.square(tuned.interval(0.95)) * (x @ x)))
gap = np.abs(evidence - direct).max()
chapter.confirm(
    "errorfn-rayleigh-evidence",
    gap < 1e-9
    and np.isclose(tuned.estimate("precautionary"), likeliest, 1e-9, 0)
    and covered < 0.95,
    f"The log evidence matches quadrature to {gap:.0e}. At its peak the precautionary "
    f"estimate is the maximum likelihood estimate, {likeliest:.4f}, and the 95% "
    f"interval has coverage {covered:.1%} at n = 5.",
)

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3)
ax.plot(scales, evidence, label="formula")
ax.plot(scales, direct, "o", label="quadrature")
ax.axvline(likeliest / np.sqrt(2), color=style.GREY, ls=":", label="2b² = n/(2S)")
ax.set(xlabel="hyper-parameter b", ylabel="log evidence")
ax.legend(loc="lower right")
chapter.figure(
    fig,
    caption="The evidence from five errors. A b that is too small, which holds ω down, costs most.",
    alt="The log evidence rises steeply with b to a peak at the dotted line and then falls slowly.",
)
chapter.answer(
    "They can, but the prior then brings no news. The best-supported b puts the prior mean of ω² at its maximum "
    "likelihood estimate, and the posterior counts the same data again as two more observations. At n = 5 the "
    f"95% interval then covers {covered:.1%} of the time."
)

# %% [markdown]
# ## The four estimators, rederived
#
# Put $\alpha = n/2 + 1$ and $\beta = S + 1/(2b^2)$ in [the four rules](model.py), with
# $G(t) = \Gamma(t+\frac12)/\Gamma(t)$. One observation is enough for all four.

# %% tags=["hide-input"]
alpha = (formulas.n + 2) / 2
chapter.math(formulas.typeset(alpha))

# %% [markdown]
# The check uses none of this algebra. It multiplies the prior by the likelihood on a grid, and searches for the
# estimate with the least expected loss.

# %%
checks = formulas.audit(
    errorfn.rayleigh(b), lambda w: np.log(w) - w**2 / (2 * b**2), alpha
)
for name, check in checks.items():
    chapter.rederive(f"errorfn-rayleigh-{name}", check.agrees, check.evidence)
