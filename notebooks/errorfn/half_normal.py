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
# # The half-normal prior: a ceiling on precision
#
# **Question.** Section 8 of the paper takes a normal prior with mean zero, which we write as
# $p(\omega) \propto e^{-\omega^2/2h^2}$. Since
# $\omega > 0$ it is a half-normal law. How does it differ from the uniform prior, its limit as $h$ grows?

# %% tags=["remove-input"]
import numpy as np

from calibayes import errorfn
from calibayes.book import Annotated, Chapter, Field, Positive
from calibayes.papers.feroze2012 import formulas
from calibayes.plots import style

chapter = Chapter("errorfn/half_normal")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Constant = Annotated[Positive, Field(ge=0.01, le=100)]

# %% tags=["parameters"]
h: Constant = 3.0  # the half-normal prior's scale

# %% [markdown]
# ## Pure shrinkage
#
# The two priors share $c = 1$, and so share $\alpha$. Each estimate and each limit is therefore the uniform prior's
# times $\sqrt{S/(S + d)}$, with $d = 1/(2h^2)$. Each estimate is $A/\sqrt{S + d}$ for some constant $A$, so as $S$ falls to zero it rises only to
# $Ah\sqrt2$. The other proper priors have a ceiling too; this one shows it with nothing else changed.

# %%
prior = errorfn.half_normal(h)
squares = prior.d * np.geomspace(0.04, 1e4, 200)
flat, shrunk = (
    errorfn.Posterior(20, squares, errorfn.uniform()),
    errorfn.Posterior(20, squares, prior),
)
ceiling = errorfn.Posterior(20, 0, prior).estimate("entropy")
factor = np.sqrt(squares / (squares + 1 / (2 * h**2)))
chapter.confirm(
    "errorfn-half-normal-ceiling",
    all(
        np.allclose(shrunk.estimate(loss), factor * flat.estimate(loss), 1e-12, 0)
        for loss in errorfn.LOSSES
    )
    and np.allclose(shrunk.risk("entropy"), flat.risk("entropy"), 1e-12, 0)
    and shrunk.estimate().max() < ceiling,
    f"The factor holds for all four losses at {squares.size} values of S. Where the "
    f"uniform prior estimates {flat.estimate()[0]:.3g}, this one estimates "
    f"{shrunk.estimate()[0]:.3g}, under its ceiling of {ceiling:.3g}.",
)

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3)
ax.plot(flat.estimate(), shrunk.estimate(), color=style.RED, label=prior.name)
ax.axline((0, 0), slope=1, color=style.BLUE, ls="--", label="no shrinkage")
ax.axhline(ceiling, color=style.GREY, ls=":", label="ceiling")
ax.set(
    xlabel="estimate under the uniform prior",
    ylabel="estimate of ω",
    ylim=(0, 1.3 * ceiling),
)
ax.legend(loc="lower right")
chapter.figure(
    fig,
    caption="Entropy estimates at n = 20. The more precise the instrument, the less the prior believes it.",
    alt="The half-normal estimate follows the diagonal near zero and then flattens below a horizontal ceiling.",
)
chapter.answer(
    f"It pulls every estimate down, and sets a ceiling that no data can break. With h = {h:g}, even 20 errors of "
    f"exactly zero give an entropy estimate of only {ceiling:.3g}. Yet its posterior risk under that loss is the uniform prior's."
)

# %% [markdown]
# ## The four estimators, rederived
#
# They are the uniform prior's with $\beta = S + 1/(2h^2)$, and $G(t) = \Gamma(t+\frac12)/\Gamma(t)$ as
# [before](model.py). Quadratic loss needs $n \ge 2$. The errors may now all be zero.

# %% tags=["hide-input"]
alpha = (formulas.n + 1) / 2
chapter.math(formulas.typeset(alpha))

# %% [markdown]
# The check uses none of this algebra. It multiplies the prior by the likelihood on a grid, and searches for the
# estimate with the least expected loss.

# %%
checks = formulas.audit(errorfn.half_normal(h), lambda w: -(w**2) / (2 * h**2), alpha)
for name, check in checks.items():
    chapter.rederive(f"errorfn-half-normal-{name}", check.agrees, check.evidence)
