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
# # The uniform prior: flat in what?
#
# **Question.** Section 3 of the paper takes the uniform prior, $p(\omega) \propto 1$, as non-informative. Does it add nothing
# to the data?

# %% tags=["remove-input"]
import numpy as np
from scipy import stats

from calibayes import errorfn
from calibayes.book import Chapter
from calibayes.papers.feroze2012 import formulas
from calibayes.papers.feroze2012.brute_force import typical_sample
from calibayes.plots import style

chapter = Chapter("errorfn/uniform")
chapter.reserve_answer()

# %% [markdown]
# ## An invisible observation
#
# The prior has $c = 1$ and $d = 0$: one more value, and nothing added to the sum of squares. So its posterior is
# what [Jeffreys' prior](jeffreys.py) gives once a zero is appended to the data.

# %%
x = typical_sample(5, omega=1.0)
flat, padded = errorfn.fit(x, errorfn.uniform()), errorfn.fit([*x, 0.0])
omega = np.linspace(0.01, 2.6, 300)
gap = np.abs(flat.cdf(omega) - padded.cdf(omega)).max()

bias = errorfn.average(lambda post: post.estimate(), 5, 1.0, errorfn.uniform()) - 1
by_scipy = stats.gamma(5 / 2).expect(lambda s: flat.estimate() * np.sqrt(x @ x / s)) - 1
chapter.confirm(
    "errorfn-uniform-extra-zero",
    gap < 1e-12 and bias > 0 and np.isclose(bias, by_scipy),
    f"The two distribution functions agree at {omega.size} points. At n = 5 the "
    f"entropy estimate's bias is {bias:+.1%}.",
)

# %% tags=["remove-input"]
chapter.answer(
    "It adds one observation, an error of exactly zero. That flatters the instrument: with five errors, the "
    f"entropy estimate of ω is {bias:.0%} too high on average."
)

# %% [markdown]
# Flatness also depends on the parameter we happen to name. A prior flat in $\omega^2$ has $c = 2$. One flat in
# $\sigma$ has $c = -1$, since $|d\sigma/d\omega| \propto \omega^{-2}$.

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3)
for c, name, dash in ((1, "ω", "-"), (2, "ω²", "--"), (-1, "σ", ":")):
    ax.plot(
        omega,
        errorfn.Posterior(5, x @ x, errorfn.Prior(c, 0)).pdf(omega),
        dash,
        label=f"flat in {name}",
    )
ax.set(xlabel="ω", ylabel="posterior density")
ax.legend()
chapter.figure(
    fig,
    caption="Three flat priors give three answers from the same five errors.",
    alt="Three posterior densities. The prior flat in sigma peaks furthest left, and the one flat in omega squared furthest right.",
)

# %% [markdown]
# ## The four estimators, rederived
#
# Put $\alpha = (n+1)/2$ and $\beta = S$ in [the four rules](model.py), with $G(t) = \Gamma(t+\frac12)/\Gamma(t)$.
# They need $S > 0$, and quadratic loss needs $n \ge 2$.

# %% tags=["hide-input"]
alpha = (formulas.n + 1) / 2
chapter.math(formulas.typeset(alpha))

# %% [markdown]
# The check uses none of this algebra. It multiplies the prior by the likelihood on a grid, and searches for the
# estimate with the least expected loss.

# %%
checks = formulas.audit(errorfn.uniform(), lambda w: 0 * w, alpha)
for name, check in checks.items():
    chapter.rederive(f"errorfn-uniform-{name}", check.agrees, check.evidence)
