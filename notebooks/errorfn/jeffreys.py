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
#
# **Answer.** Yes. Under quadratic or entropy loss its estimator is the best of all that respect a change of unit,
# and the risk that it reports is the risk that it incurs: {{ risk }} for entropy loss at $n = 10$, whatever $\omega$ is.

# %% tags=["remove-cell"]
import numpy as np
import sympy as sp

from calibayes import errorfn
from calibayes.book import Chapter
from calibayes.papers.feroze2012 import formulas
from calibayes.plots import style

chapter = Chapter("errorfn/jeffreys")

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

# %% tags=["hide-input"]
prior = errorfn.jeffreys()
ratio = sp.sqrt(information) / (
    w ** sp.Rational(prior.c - 1) * sp.exp(-sp.Rational(prior.d) * w**2)
)
chapter.confirm(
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

# %% tags=["hide-input"]
size, post = 10, errorfn.Posterior(10, 1.0)
factors = np.linspace(0.8, 1.25, 451)
fig, axes = style.subplots(1, 2, height=3)
agreements = []
for ax, loss in zip(axes, ("entropy", "quadratic"), strict=True):
    multipliers = post.estimate(loss) * factors
    risks = errorfn.average(
        lambda p, loss=loss, A=multipliers: errorfn.loss(
            loss, A[:, None] / np.sqrt(p.sum_of_squares), 3.0
        ),
        size,
        3.0,
    )
    agreements += [
        np.isclose(factors[risks.argmin()], 1),
        np.isclose(risks.min(), post.risk(loss), 1e-9, 0),
    ]
    ax.plot(multipliers, risks, color=style.RED, label="sampling risk")
    ax.axhline(post.risk(loss), ls="--", color=style.BLUE, label="posterior risk")
    ax.plot(
        post.estimate(loss),
        post.risk(loss),
        "o",
        color=style.INK,
        label="Jeffreys' rule",
    )
    ax.set(xlabel="multiplier A", ylabel="risk", title=f"{loss} loss")
fig.legend(handles=axes[0].lines, loc="outside upper right", ncols=3)
chapter.figure(
    fig,
    caption="The sampling risk of A/√S at n = 10. Jeffreys' rule sits at the minimum, which equals its posterior risk.",
    alt="Two U-shaped curves. Each touches a horizontal line at its lowest point, where a dot marks Jeffreys' rule.",
)
chapter.quote(risk=f"{post.risk('entropy'):.4f}")
chapter.confirm(
    "errorfn-jeffreys-best-rule",
    all(agreements),
    f"Among {factors.size} multipliers at n = 10, Jeffreys' has the least sampling risk under both losses: "
    f"{post.risk('entropy'):.5f} and {post.risk('quadratic'):.5f}, equal to its posterior risks.",
)

# %% [markdown]
# ## The paper's estimators, rederived
#
# Put $\alpha = n/2$ and $\beta = S$ in [the four rules](model.py), with $G(t) = \Gamma(t+\frac12)/\Gamma(t)$.
# They need $S > 0$. Entropy loss needs $n \ge 2$, and quadratic loss $n \ge 3$.

# %% tags=["hide-input"]
alpha = formulas.n / 2
chapter.math(formulas.typeset(alpha))
checks = formulas.audit(errorfn.jeffreys(), lambda w: -np.log(w), alpha)
for name, check in checks.items():
    chapter.confirm(f"errorfn-jeffreys-{name}", check.agrees, check.evidence)
