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
# # The chi prior: an answer that depends on the unit
#
# **Question.** Section 7 of the paper takes a chi prior, which we write as
# $p(\omega) \propto \omega^{k-1} e^{-\omega^2/2}$, and the paper favours it for intervals. Would two laboratories with the same measurements agree?

# %% tags=["remove-input"]
import numpy as np
import sympy as sp

from calibayes import errorfn
from calibayes.book import Annotated, Chapter, Field, Positive
from calibayes.papers.feroze2012 import formulas
from calibayes.papers.feroze2012.brute_force import typical_sample
from calibayes.plots import style
from calibayes.plots.errorfn import log_axis

chapter = Chapter("errorfn/chi")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Constant = Annotated[Positive, Field(ge=0.01, le=100)]

# %% tags=["parameters"]
k: Constant = 1.0  # the chi prior's degrees of freedom

# %% [markdown]
# ## A hidden unit
#
# This prior frees $c = k$ and fixes $d = \frac12$. For $k = 1, 2, 3$ it is the half-normal, Rayleigh or Maxwell prior
# with scale 1. But $d$ is added to $S$, so it is half a *square unit*, and nothing in the prior can follow a change
# of unit. When the recorded numbers are small, that half swamps the data.

# %%
x = typical_sample(20, omega=errorfn.sigma(10.0))  # in millimetres
units = np.geomspace(1, 1000, 61)


def sigma_in_millimetres(prior):
    return (
        errorfn.sigma(errorfn.fit(x / units[:, None], prior).estimate("entropy"))
        * units
    )


under_chi, under_jeffreys = map(
    sigma_in_millimetres, [errorfn.chi(k), errorfn.jeffreys()]
)
chapter.confirm(
    "errorfn-chi-units",
    under_chi[-1] > 10 * under_chi[0]
    and np.allclose(under_jeffreys, under_jeffreys[0], 1e-12, 0),
    "Changing from millimetres to metres multiplies the chi prior's estimate of σ by "
    f"{under_chi[-1] / under_chi[0]:.1f}. Jeffreys' stays at {under_jeffreys[0]:.2f} "
    "mm.",
)

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3)
ax.plot(units, under_chi, color=style.RED, label=f"chi({k:g})")
ax.plot(units, under_jeffreys, "--", color=style.BLUE, label="Jeffreys")
log_axis(ax, "x")
ax.set(
    xlabel="the unit of the records (mm)", ylabel="estimate of σ (mm)", ylim=(0, None)
)
ax.legend()
chapter.figure(
    fig,
    caption="The same 20 errors, recorded in units from a millimetre to a metre.",
    alt="Jeffreys' estimate is a flat line near 10. The chi prior's estimate climbs steeply as the unit grows.",
)
chapter.answer(
    f"Only if they use the same unit. Take 20 errors with a standard deviation of 10 mm. Under chi({k:g}) they give "
    f"σ = {under_chi[0]:.1f} mm if they are recorded in millimetres, and {under_chi[-1]:.0f} mm if in metres."
)

# %% [markdown]
# ## The four estimators, rederived
#
# Put $\alpha = (n+k)/2$ and $\beta = S + \frac12$ in [the four rules](model.py), with
# $G(t) = \Gamma(t+\frac12)/\Gamma(t)$. Entropy loss needs $n + k > 1$, and quadratic loss $n + k > 2$.

# %% tags=["hide-input"]
alpha = (formulas.n + sp.Symbol("k", positive=True)) / 2
chapter.math(formulas.typeset(alpha))

# %% [markdown]
# The check uses none of this algebra. It multiplies the prior by the likelihood on a grid, and searches for the
# estimate with the least expected loss.

# %%
checks = formulas.audit(
    errorfn.chi(k), lambda w: (k - 1) * np.log(w) - w**2 / 2, alpha, k=k
)
for name, check in checks.items():
    chapter.rederive(f"errorfn-chi-{name}", check.agrees, check.evidence)
