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
# # The Maxwell prior: three observations for free
#
# **Question.** Section 5 of the paper takes a Maxwell prior, which we write as
# $p(\omega) \propto \omega^2 e^{-\omega^2/2a^2}$, and the paper ends by favouring it. Why does it report such a small risk?

# %% tags=["remove-input"]
import numpy as np

from calibayes import errorfn
from calibayes.book import Annotated, Chapter, Field, Positive
from calibayes.papers.feroze2012 import formulas
from calibayes.plots import style
from calibayes.plots.errorfn import log_axis

chapter = Chapter("errorfn/maxwell")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Constant = Annotated[Positive, Field(ge=0.01, le=100)]

# %% tags=["parameters"]
a: Constant = 2.0  # the Maxwell prior's scale, in the check of its estimators

# %% [markdown]
# ## A risk that cannot see the prior's scale
#
# Under entropy and quadratic loss, $\beta$ cancels from the posterior risk, which then depends on $n + c$ alone.
# Both the data and $a$ live in $\beta$. So no conflict between them can raise this risk.

# %%
scales = np.geomspace(0.2, 20, 80)
reported = np.array(
    [errorfn.Posterior(20, 2.5, errorfn.maxwell(scale)).risk() for scale in scales]
)
incurred = np.array(
    [errorfn.sampling_risk(20, 2.0, errorfn.maxwell(scale)) for scale in scales]
)
benchmark = errorfn.sampling_risk(20, 2.0, errorfn.jeffreys())
chapter.confirm(
    "errorfn-maxwell-blind-risk",
    np.allclose(reported, errorfn.Posterior(23, 1.0).risk(), 1e-12, 0)
    and incurred.max() > 10 * reported[0],
    f"For a from 0.2 to 20 the posterior risk at n = 20 is {reported[0]:.5f}, which "
    f"is Jeffreys' at n = 23. The sampling risk at ω = 2 reaches {incurred.max():.3f}.",
)

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3.2)
ax.plot(scales, incurred, color=style.RED, label="Maxwell: sampling risk")
ax.plot(scales, reported, "--", color=style.BLUE, label="Maxwell: posterior risk")
ax.axhline(benchmark, color=style.GREY, ls=":", label="Jeffreys: either risk")
log_axis(ax, "x")
log_axis(ax, "y")
ax.set(xlabel="hyper-parameter a", ylabel="risk under entropy loss")
ax.legend()
helpful = scales[incurred < benchmark]
chapter.figure(
    fig,
    caption=f"With n = 20 and a true ω of 2, the Maxwell prior beats Jeffreys' only for a between about "
    f"{helpful.min():.1f} and {helpful.max():.1f}. Its posterior risk claims a win everywhere.",
    alt="Posterior risk is a flat line just below Jeffreys' risk. Sampling risk is far higher for small a, "
    "dips below both near a = 1, and settles above both for large a.",
)
chapter.answer(
    "It counts as three extra observations, whether or not they are any good. At n = 20 its posterior risk under "
    f"entropy loss is {reported[0]:.4f} for every a and every sample. When the true ω is 2, the risk that it really "
    f"incurs runs from {incurred.min():.4f} to {incurred.max():.2f} as a varies between {scales[0]:g} and {scales[-1]:g}."
)

# %% [markdown]
# ## The four estimators, rederived
#
# Put $\alpha = (n+3)/2$ and $\beta = S + 1/(2a^2)$ in [the four rules](model.py), with
# $G(t) = \Gamma(t+\frac12)/\Gamma(t)$. With $c = 3$, all four exist even before any data arrive.

# %% tags=["hide-input"]
alpha = (formulas.n + 3) / 2
chapter.math(formulas.typeset(alpha))

# %% [markdown]
# The check uses none of this algebra. It multiplies the prior by the likelihood on a grid, and searches for the
# estimate with the least expected loss.

# %%
checks = formulas.audit(
    errorfn.maxwell(a), lambda w: 2 * np.log(w) - w**2 / (2 * a**2), alpha
)
for name, check in checks.items():
    chapter.rederive(f"errorfn-maxwell-{name}", check.agrees, check.evidence)
