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
# # Jeffreys' prior: a risk that tells the truth
#
# **Question.** Section 4 of the paper derives Jeffreys' prior and treats it as one of six. Is it special?

# %% tags=["remove-input"]
import numpy as np
import sympy as sp

from calibayes import errorfn
from calibayes.book import Chapter
from calibayes.papers.feroze2012 import formulas
from calibayes.plots import style

chapter = Chapter("errorfn/jeffreys")
chapter.reserve_answer()

# %% [markdown]
# ## The prior
#
# It is the square root of the Fisher information. With $E[x^2] = 1/(2\omega^2)$:

# %%
w, x = sp.symbols("omega x", positive=True)
information = -(sp.log(w) - w**2 * x**2).diff(w, 2).subs(x**2, 1 / (2 * w**2))
chapter.math(
    r"I(\omega) =", information, r",\qquad p(\omega) \propto", sp.sqrt(information / 2)
)

# %%
prior = errorfn.jeffreys()
ratio = sp.sqrt(information) / (
    w ** sp.Rational(prior.c - 1) * sp.exp(-sp.Rational(prior.d) * w**2)
)
chapter.rederive(
    "errorfn-jeffreys-prior",
    not ratio.has(w),
    f"The root of the information, divided by the library's prior, is {ratio}.",
)

# %% [markdown]
# ## Why the two risks agree
#
# The **sampling risk** is the loss averaged over samples at a fixed true $\omega$. It measures accuracy. The
# posterior risk averages over $\omega$ for a fixed sample. Over samples, $U = \omega^2 S$ is Gamma($n/2$). Under this
# prior, and no other in the family, $U$ has that same law in the posterior.
#
# An estimator that uses $S$ and follows a change of unit must be $A/\sqrt S$, so $\delta/\omega = A/\sqrt U$.
# Quadratic and entropy loss depend on that ratio alone. Both risks are therefore the same integral over $U$, and
# the same $A$ minimises both. We check by searching over $A$.

# %%
post, factors = errorfn.Posterior(10, 1.0), np.linspace(0.8, 1.25, 451)


def sampling_risks(loss):
    A = post.estimate(loss) * factors[:, None]
    return errorfn.average(
        lambda p: errorfn.loss(loss, A / np.sqrt(p.sum_of_squares), 3.0), 10, 3.0
    )


risks = {loss: sampling_risks(loss) for loss in ("quadratic", "entropy")}
chapter.confirm(
    "errorfn-jeffreys-best-rule",
    all(
        np.isclose(factors[risk.argmin()], 1)
        and np.isclose(risk.min(), post.risk(loss), 1e-9, 0)
        for loss, risk in risks.items()
    ),
    f"Among {factors.size} multipliers at n = 10, Jeffreys' has the least sampling "
    f"risk, which is also its posterior risk: {post.risk('quadratic'):.5f} under "
    f"quadratic loss and {post.risk('entropy'):.5f} under entropy loss.",
)

# %% tags=["hide-input"]
fig, axes = style.subplots(1, 2, height=3)
for ax, (loss, risk) in zip(axes, risks.items(), strict=True):
    best, least = post.estimate(loss), post.risk(loss)
    ax.plot(best * factors, risk, color=style.RED, label="sampling risk")
    ax.axhline(least, ls="--", color=style.BLUE, label="posterior risk")
    ax.plot(best, least, "o", color=style.INK, label="Jeffreys' rule")
    ax.set(xlabel="multiplier A", ylabel="risk", title=f"{loss} loss")
fig.legend(handles=axes[0].lines, loc="outside upper right", ncols=3)
chapter.figure(
    fig,
    caption="The sampling risk of A/√S at n = 10. Jeffreys' rule sits at the minimum, which equals its posterior risk.",
    alt="Two U-shaped curves. Each touches a horizontal line at its lowest point, where a dot marks Jeffreys' rule.",
)
chapter.answer(
    "Yes. Under quadratic or entropy loss its estimator is the best of all that respect a change of unit, and the "
    f"risk that it reports is the risk that it incurs: {post.risk('entropy'):.4f} for entropy loss at n = 10, whatever ω is."
)

# %% [markdown]
# ## The four estimators, rederived
#
# Put $\alpha = n/2$ and $\beta = S$ in [the four rules](model.py), with $G(t) = \Gamma(t+\frac12)/\Gamma(t)$.
# They need $S > 0$. Entropy loss needs $n \ge 2$, and quadratic loss $n \ge 3$.

# %% tags=["hide-input"]
alpha = formulas.n / 2
chapter.math(formulas.typeset(alpha))

# %% [markdown]
# The check uses none of this algebra. It multiplies the prior by the likelihood on a grid, and searches for the
# estimate with the least expected loss.

# %%
checks = formulas.audit(errorfn.jeffreys(), lambda w: -np.log(w), alpha)
for name, check in checks.items():
    chapter.rederive(f"errorfn-jeffreys-{name}", check.agrees, check.evidence)
