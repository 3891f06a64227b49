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
# # Heavy tails with a common scale
#
# **Question.** Two samples have heavy tails of different weight but share one scale. With no prior knowledge, which
# prior gives intervals for that scale that mean what they say?
#
# **Answer.** [Kang et al. (2012)](../../book/references/pareto.bib#kang2012) derive three candidates and recommend one, a *probability matching*
# prior, which is built for that purpose. This chapter introduces the law and the candidates.

# %% tags=["remove-input"]
import numpy as np
import sympy as sp
from scipy import stats

from calibayes.book import Chapter
from calibayes.papers.kang2012 import theory
from calibayes.papers.kang2012.theory import alpha, rate, x
from calibayes.plots import style

chapter = Chapter("pareto/introduction")

# %% [markdown]
# ## The law
#
# Incomes, insurance losses and times to failure often have a tail that falls like a power. The paper's model for them
# is the Pareto law of the second kind, also called the Lomax law ([Lomax, 1954](../../book/references/pareto.bib#lomax1954)):
#
# $$P(X > x) = (1 + \lambda x)^{-\alpha}, \quad x > 0.$$
#
# The *shape* $\alpha$ sets the weight of the tail: only moments of order below $\alpha$ exist. The power law takes
# over at about $x = 1/\lambda$. The paper calls $\lambda$ the scale parameter. We call it the *rate*, and keep the
# word *scale* for $1/\lambda$, which has the units of the data.
#
# Section 1 of the paper describes the law as reverse J-shaped and positively skewed, with a falling hazard rate.
# SymPy can settle the signs for every value of the parameters.

# %%
hazard = sp.powsimp(theory.density(alpha) * (1 + rate * x) ** alpha)
chapter.math("h(x) =", hazard)

# %%
density_falls = theory.log_density(alpha).diff(x).is_negative
hazard_falls = hazard.diff(x).is_negative
least_skewness = stats.lomax.stats(np.geomspace(3.01, 1000, 50), moments="s").min()
chapter.confirm(
    "pareto-law",
    bool(density_falls and hazard_falls and least_skewness > 0),
    "The slopes of the log density and of the hazard rate are negative for all "
    f"parameters. The skewness exists for α > 3, and is at least {least_skewness:.2f} "
    "at 50 shapes up to 1,000.",
)

# %% [markdown]
# ## Why the scale is hard to estimate
#
# Let $\alpha$ grow and $\lambda$ shrink with their product fixed. The law tends to an exponential one, in which only
# the product can be estimated. So unless a sample shows a clearly heavy tail, it cannot rule out *any* small value
# of $\lambda$. Most of what is surprising in this part comes from that limit.

# %% tags=["hide-input"]
fig, ax = style.subplots()
values = np.geomspace(0.1, 1000, 200)
for shape, colour in [(0.5, style.BLUE), (2, style.GREEN), (10, style.ORANGE)]:
    law = stats.lomax(shape, scale=1 / (2 ** (1 / shape) - 1))
    ax.loglog(values, law.sf(values), color=colour, label=f"shape {shape}")
ax.loglog(values, 0.5**values, "--", color=style.INK, label="exponential")
ax.set(xlabel="x, in medians", ylabel="P(X > x)", ylim=(1e-4, 1.2))
ax.legend(loc="lower left")
chapter.figure(
    fig,
    caption="Lomax laws with the same median. A small sample cannot tell a large "
    "shape from the exponential limit.",
    alt="Survival curves on logarithmic axes. Shape 0.5 falls slowly along a "
    "straight line, shape 2 faster, and shape 10 lies close to the exponential curve.",
)

# %% [markdown]
# ## Three priors that claim to know nothing
#
# - **Jeffreys' prior** ([Jeffreys, 1946](../../book/references/pareto.bib#jeffreys1946)) is the square root of the determinant of Fisher's information. It treats
#   all parameters alike.
# - **A reference prior** ([Bernardo, 1979](../../book/references/pareto.bib#bernardo1979); [Berger and Bernardo, 1992](../../book/references/pareto.bib#berger1992)) makes the data as informative as possible about one
#   parameter of interest.
# - **A matching prior** ([Welch and Peers, 1963](../../book/references/pareto.bib#welch1963); [Tibshirani, 1989](../../book/references/pareto.bib#tibshirani1989)) makes a 95% posterior bound on that parameter hold in very
#   nearly 95% of repeated samples.
#
# With a single parameter the three coincide. With two unknown shapes beside the rate they differ, and the paper
# works out how. We follow its order.
#
# | Section | Chapter | What we find |
# |---|---|---|
# | 2 | [The model](model.py) | Correct. |
# | 2.1 | [Reference priors](reference_priors.py) | Correct. |
# | 2.2 | [Matching priors](matching_priors.py) | Correct, to first order. |
# | 3 | [Propriety](propriety.py) | One theorem needs other conditions, and the estimator is infinite. |
# | 4 | [Coverage](coverage.py) | We regenerate the table, and set it beside the printed one. |
#
# > **Our copy.** It is extracted text. The equations and the table survive, but fractions and matrices are scrambled, and we
# > read each formula in the one way that fits its symbols and its neighbours. The copy ends with Table 4.1. We have not seen
# > what follows, such as closing remarks or the list of references.
