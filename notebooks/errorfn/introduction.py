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
# # One parameter, twenty-four estimates
#
# **Question.** You want the precision of an instrument from a sample of its errors. Which prior and which loss
# should you use?
#
# **Answer.** [Feroze and Aslam (2012)](../../book/references/errorfn.bib#feroze2012) compare six priors and four
# losses, and find that a Maxwell prior with entropy loss "can be preferred". We keep the loss and recommend
# Jeffreys' prior. The two answers differ because the paper ranks methods by how sure they are, and we rank them by
# how close they come.

# %% tags=["remove-input"]
import numpy as np

from calibayes import data, errorfn
from calibayes.book import Chapter
from calibayes.plots import style

chapter = Chapter("errorfn/introduction")

# %% [markdown]
# ## What the paper does
#
# Its model is the *error function law*, a normal law with mean zero and one parameter $\omega$ that grows with
# precision. For each prior it derives the posterior, four estimators, their posterior risks and a credible
# interval. It then averages these over simulated samples, in nine tables, and picks the smallest risk and the
# narrowest interval. Our chapters follow its sections.
#
# The choice matters in small samples. Here are all 24 estimates from five of Cavendish's measurements of the
# Earth's density, less the modern value. Every hyper-parameter is set to 2.

# %%
errors = data.load("cavendish").density[:5] - 5.514
priors = errorfn.six_priors(a=2, b=2, k=2, h=2)
posteriors = [errorfn.Posterior(5, errors @ errors, prior) for prior in priors]
estimates = np.array([list(map(post.estimate, errorfn.LOSSES)) for post in posteriors])

# %% tags=["hide-input"]
fig, ax = style.subplots(height=3.3)
for loss, column, marker in zip(errorfn.LOSSES, estimates.T, "osD^", strict=True):
    ax.plot(
        column,
        [prior.name for prior in priors],
        marker,
        ms=7,
        label=loss.replace("_", " "),
    )
ax.set(xlabel="estimate of ω", ylabel="prior", ylim=(5.5, -0.5))
fig.legend(loc="outside upper right", ncols=4, handletextpad=0, columnspacing=0.6)
chapter.figure(
    fig,
    caption=f"Five measurements give estimates from {estimates.min():.2f} to {estimates.max():.2f}.",
    alt="A dot plot with a row for each prior. In every row quadratic loss gives the smallest estimate, "
    "then entropy, squared error and precautionary loss.",
)

# %% [markdown]
# ## What we had to reconstruct
#
# Our copy of the paper keeps its prose. Its equations survive only as fragments, and its tables are empty.
# **Every formula in this part is rederived, and no number here is the authors'.**
#
# | status | what |
# |---|---|
# | legible in our copy | the model; the names of the priors and losses; the hyper-parameters $a, b, k, h$; the 95% level; the conclusions |
# | reconstructed from textbook definitions | the letter $\omega$; the algebra of each loss; how $a$, $b$ and $h$ scale their priors; the name of the loss in some sentences |
# | lost | the printed formulas; every table entry; the sample sizes, replications and hyper-parameter values |
# | added by us | the family that unites the priors; when each estimator exists; exact sampling risk and coverage; three extensions |
#
# So each lost formula has the verdict *rederived*: ours is right for the prior and loss that the paper names, and we
# cannot say whether the printed one matches it. A conclusion that we can judge only through those formulas is
# marked as resting on our reconstruction. Another scaling of $a$, $b$ or $h$ would relabel the priors and change no
# verdict. Our copy has also dropped the letters i, n, x and R from most words. Quotations restore them.

# %% tags=["hide-input"]
chapter.unverifiable(
    "errorfn-printed-formulas",
    "Our copy has only fragments of the equations, so we rederive them all.",
)
chapter.unverifiable(
    "errorfn-printed-tables",
    "Our copy has no table entries, and the text gives neither the hyper-parameters nor the replications.",
)
