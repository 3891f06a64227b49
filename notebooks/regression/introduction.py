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
#   profiles:
#     precise:
#       replications: 400000
#     quick:
#       replications: 20000
# ---

# %% [markdown]
# # Heavy tails, or one unlucky scale?
#
# **Question.** [Salih and Aboudi (2021)](../../book/references/regression.bib#salih2021) replace the normal errors of a multivariate regression with a
# *matrix-variate Bessel* law, to cope with heavy tails. Does a data set drawn from that law have heavy tails?

# %% tags=["remove-input"]
import numpy as np
from scipy import stats

from calibayes import simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed
from calibayes.papers.salih2021 import paper
from calibayes.plots import style
from calibayes.regression.bessel import GIG

chapter = Chapter("regression/introduction")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
Rows = Annotated[int, Field(ge=5, le=10_000)]

# %% tags=["parameters"]
replications: Count = 40_000  # data sets drawn
seed: Seed = 2021  # of the random data sets
rows: Rows = 100  # in a data set

# %% [markdown]
# > **What is reconstructed.** Our copy of the paper has its prose, but none of its equations, table entries or figure, and we could not
# > consult the two papers that it builds on ([Thabane and Drekic, 2003](../../book/references/regression.bib#thabane2003); [Thabane and Haq, 2004](../../book/references/regression.bib#thabane2004)). **Every formula in this part is
# > our own derivation, and no published number can be checked.**
# >
# > The prose fixes the dimensions, the mixture of a normal with a generalised inverse Gaussian law, a
# > noninformative prior, the matrix-t results and the size of the simulation. We inferred the letters of the
# > mixing law, the exponent of the prior, the entries of the kernel matrix, the list of kernels and the
# > hypotheses tested. So a lost formula has the verdict *rederived*: ours does what the prose says, and we cannot
# > vouch for the printed one. Any other verdict that needs one of these inferences is marked as resting on our
# > reconstruction. Equation numbers that the prose does not cite are inferred from their neighbours.
#
# ## What the paper says
#
# Classical multivariate regression assumes normal errors. The introduction names two cases in which that
# fails: errors that are uncorrelated but dependent, and data with heavier tails than the normal law has. It
# proposes the Bessel law for both. It also surveys earlier work, which we do not retest.
#
# ## One scale for the whole data set
#
# The [next chapter](model.py) gives the law in full. With one response it is simple: draw one positive
# number $Z$, draw independent standard normal $N_1, \dots, N_n$, and set
#
# $$e_i = \sqrt{Z}\, N_i .$$
#
# Two different errors have $E[e_i e_j] = 0$. But a large $Z$ inflates both, so their squares are correlated,
# and by Jensen's inequality each has a kurtosis above 3:
#
# $$
# \operatorname{Cov}(e_i^2, e_j^2) = \operatorname{Var} Z ,
# \qquad
# \frac{E[e_i^4]}{E[e_i^2]^2} = 3\,\frac{E[Z^2]}{E[Z]^2} .
# $$

# %% [markdown]
# Here $Z$ is inverse Gaussian with mean and variance one, which the next chapter writes as
# $\mathrm{GIG}(-\tfrac12, 1, 1)$. We take the expectations by summing the library's density for two errors over a
# fine grid.

# %%
law = GIG(-0.5, 1, 1)
steps = np.arange(-4.5, 4.51, 0.1)
first, second = np.meshgrid(np.sinh(steps), np.sinh(steps))
pairs = np.stack([first, second], axis=-1)[..., None]
mass = (
    np.exp(paper.log_density(pairs, [[1.0]], law))
    * np.outer(np.cosh(steps), np.cosh(steps))
    * 0.1**2
)

variance = np.sum(mass * first**2)
covariance = np.sum(mass * first * second)
square_covariance = np.sum(mass * first**2 * second**2) - variance**2
across = np.sum(mass * first**4) / variance**2

# %%
chapter.confirm(
    "regression-dependent-errors",
    abs(covariance) < 1e-9
    and np.isclose(square_covariance, law.moment(2) - law.moment(1) ** 2, rtol=1e-6),
    f"Under {law}, two errors have covariance {abs(covariance):.3f} and their squares "
    f"have covariance {square_covariance:.3f}, which is Var Z.",
)
chapter.confirm(
    "regression-heavy-marginal",
    across > 3
    and np.isclose(across, 3 * law.moment(2) / law.moment(1) ** 2, rtol=1e-6),
    f"Under {law}, one error has kurtosis {across:.3f} across data sets; a normal "
    "error has 3.",
)

# %% [markdown]
# ## What an analyst sees
#
# Any measure of the *shape* of a sample is unchanged when the sample is multiplied by a constant. So $\sqrt Z$
# cancels from all of them, and each has exactly the law that it has under normal errors. For example, the
# sample kurtosis $n \sum e_i^4 / (\sum e_i^2)^2$ has mean $3n/(n+2)$. We compare that with a law that looks
# much the same on paper, in which each row has a $Z$ of its own.


# %%
def draw(shared, count, rows, generator):
    shape = (count, rows) if shared else (count * rows, 1)
    return paper.sample_errors(*shape, [[1.0]], law, generator).reshape(count, rows)


def trial(shared, count, generator):
    squares = draw(shared, count, rows, generator) ** 2
    return {"kurtosis": np.mean(squares**2, axis=1) / np.mean(squares, axis=1) ** 2}


replications = max(replications, 2)  # a standard error needs two
(one_z,) = simulate.summarize(trial, [True], replications, seed)
(own_z,) = simulate.summarize(trial, [False], max(replications // 20, 2), seed)

# %% tags=["hide-input"]
fig, axes = style.subplots(1, 2, sharey=True)
quantiles = stats.norm.ppf((np.arange(1000) + 0.5) / 1000)
generator = np.random.default_rng(seed)
for ax, shared, title in zip(
    axes, [True, False], ["One Z for the data set", "One Z for each row"], strict=True
):
    ax.plot(
        quantiles,
        np.sort(draw(shared, 5, 1000, generator)).T,
        marker=".",
        markersize=3,
        linewidth=0.8,
    )
    ax.set(xlabel="Normal quantile", title=title)
axes[0].set_ylabel("Ordered error")
chapter.figure(
    fig,
    "Normal quantile plots of five data sets of 1,000 rows under each law. With one Z (the paper's model) every data set "
    "follows a straight line, and only the slopes differ. With one Z for each row the lines bend at both ends.",
    "Two panels of five curves. On the left they are straight lines of different slopes; on the right they "
    "share a slope in the middle and bend away at the ends.",
)

# %% [markdown]
# ## Verdict
#
# The law does describe errors that are dependent but uncorrelated, and each has heavy tails, as the paper says. It
# suits a study in which the size of the noise differs from one data set to the next. It does not describe a data set in which a
# few observations lie far from the rest. That needs one $Z$ for each row, which is the
# [working model](working_model.py) at the end of this part.

# %%
normal_mean, within = 3 * rows / (rows + 2), one_z["kurtosis"]
chapter.correct(
    "regression-suits-heavy-tails",
    abs(within.mean - normal_mean) < simulate.tolerance() * within.se,
    f"It holds across data sets, but not within one. In a data set of {rows} rows the "
    f"mean sample kurtosis is {within.mean:.3f} (standard error {within.se:.3f}); "
    f"normal errors give {normal_mean:.3f}. One Z for each row gives "
    f"{own_z['kurtosis'].mean:.2f}.",
    decidable=replications >= 2000,
)

# %% tags=["remove-input"]
chapter.answer(
    f"No. One error, followed across many data sets, has heavy tails: its kurtosis here is {across:.1f}, against 3 for a "
    "normal law. But within any one data set the errors are exactly normal, with a variance that happened to be drawn "
    "at random. An analyst has only one data set."
)
