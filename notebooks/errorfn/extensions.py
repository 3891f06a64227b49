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
#       replications: 20000
#     quick:
#       replications: 1000
# ---

# %% [markdown]
# # Censoring, mixtures and elicited priors
#
# **Question.** The paper leaves three things for later: censored data, a mixture of error function laws, and priors
# elicited from an expert. Can they be done, and how would we know that the answers are right?
#
# **Answer.** They need one integral, a Gibbs sampler and one equation. We test each by simulation-based
# calibration, beside a plausible mistake that the same test must catch.

# %% tags=["remove-cell"]
import numpy as np
import pandas as pd
from scipy import special

from calibayes import errorfn, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed, Size
from calibayes.papers.feroze2012.brute_force import BruteForce
from calibayes.plots import errorfn as plots

chapter = Chapter("errorfn/extensions")

# %% tags=["parameters"]
replications: Count = 2000
size: Annotated[Size, Field(le=10_000)] = 30
seed: Seed = 2012

# %% [markdown]
# ## The test
#
# Draw $\omega$ from the prior, draw data given $\omega$, and compute the posterior. The true $\omega$ is then itself a draw from
# that posterior, so the posterior probability below it is uniform on $(0, 1)$. This is **simulation-based calibration**
# ([Talts et al., 2018](../../book/references/errorfn.bib#talts2018)). We count these probabilities in ten bins and apply a chi-squared test. It checks the computation,
# given the prior. It does not check that the prior suits your problem.


# %% tags=["hide-input"]
def calibrate(name, trial, mistake, caption, decidable=True):
    """Run a trial whose outputs are posterior probabilities. Only the one named `mistake` should fail."""

    def binned(cell, count, generator):
        probabilities = trial(count, generator)
        return {
            key: np.minimum(10 * p, 9).astype(int)[:, None] == np.arange(10)
            for key, p in probabilities.items()
        }

    [tallies] = simulate.summarize(binned, [name], replications, seed, chunk=500)
    table = pd.concat(
        pd.DataFrame(
            {"quantity": key, "bin": range(1, 11), "share": tally.mean, "se": tally.se}
        )
        for key, tally in tallies.items()
    )
    chapter.figure(
        plots.calibration(
            {key: tally.mean for key, tally in tallies.items()}, replications, mistake
        ),
        caption=f"{caption} Each bar should fall in the grey band 99 times in 100.",
        alt=f"Histograms of the truth's posterior probability. All are flat except the last, '{mistake}'.",
    )
    chapter.table(
        table,
        "The share of replications in each bin.",
        name=f"errorfn-calibration-{name}",
    )
    statistics = {
        key: 10 * replications * np.sum((tally.mean - 0.1) ** 2)
        for key, tally in tallies.items()
    }
    control, worst = statistics.pop(mistake), np.max(list(statistics.values()))
    limit = special.chdtri(9, simulate.FALSE_ALARM / len(tallies))
    chapter.confirm(
        f"errorfn-calibration-{name}",
        worst < limit < control,
        f"Over {replications:,} data sets, χ² on 9 degrees of freedom is at most {worst:.1f}, against a limit of "
        f"{limit:.1f}. The deliberate mistake scores {control:,.0f}.",
        decidable=decidable and replications >= 1000 and size >= 20,
    )


# %% [markdown]
# ## A prior from two quantiles
#
# An expert is 90% sure that $\omega$ lies between $\omega_1$ and $\omega_2$. Each of the paper's priors has one free constant and
# can match only one of the two. The whole family has two. Under it $d\omega^2$ is Gamma($c/2$), with quantiles $q_p$, so
#
# $$\frac{q_{0.95}}{q_{0.05}} = \frac{\omega_2^2}{\omega_1^2}, \qquad d = \frac{q_{0.05}}{\omega_1^2}.$$
#
# The ratio on the left falls steadily as $c$ grows, so the first equation has one root. For 1 and 3 it gives
# $c$ = {{ c }} and $d$ = {{ d }}. So this expert's opinion weighs as much as {{ c }} observations.

# %%
expert = errorfn.elicit(1, 3)


def elicited(count, generator):
    omega = expert.rvs(count, generator)
    x = errorfn.draw(omega[:, None], (count, size), generator)
    return {
        "ω": errorfn.fit(x, expert).cdf(omega),
        "true ω three times as large": errorfn.fit(x / 3, expert).cdf(3 * omega),
    }


# %% tags=["hide-input"]
chapter.quote(c=f"{expert.c:.2f}", d=f"{expert.d:.3f}")
belief = BruteForce([], lambda w: (expert.c - 1) * np.log(w) - expert.d * w**2)
masses = belief.mass(0, 1), belief.mass(1, 3)
chapter.confirm(
    "errorfn-elicited-quantiles",
    np.allclose(masses, [0.05, 0.9], rtol=0, atol=1e-9),
    f"By quadrature, the prior has mass {masses[0]:.7f} below 1 and {masses[1]:.7f} between 1 and 3.",
)
calibrate(
    "elicited",
    elicited,
    "true ω three times as large",
    "A right expert, and one who is out by a factor of three.",
)

# %% [markdown]
# ## Censored errors
#
# A gauge that runs off its scale at $T$ reports only that $|x| > T$, which has probability $\operatorname{erfc}(\omega T)$. With $n$
# and $S$ now counting the exact values alone,
#
# $$p(\omega \mid x) \propto \omega^{n+c-1} e^{-(S+d)\omega^2} \prod_j \operatorname{erfc}(\omega T_j).$$
#
# This is no longer a gamma law, but it is log-concave in $\ln\omega$ and easy to integrate. The new factors tend to 1 as
# $\omega \to 0$, so the conditions on $n + c$ stand. The formula serves a fixed limit (type I censoring), and also a rule
# such as "record only the smallest two thirds" (type II), where $T$ is the largest magnitude recorded. We draw one
# of the two schemes at random for each data set.


# %%
def censored(count, generator):
    omegas, probabilities = expert.rvs(count, generator), []
    for omega in omegas:
        x = errorfn.draw(omega, size, generator)
        limit = generator.choice([0.4, np.sort(np.abs(x))[2 * size // 3]])
        recorded = np.clip(x, -limit, limit)
        right, naive = (
            errorfn.fit(recorded, expert, censored=np.abs(x) > limit),
            errorfn.fit(recorded, expert),
        )
        probabilities.append([right.cdf(omega), naive.cdf(omega)])
    return dict(
        zip(["ω", "limits taken as exact"], np.transpose(probabilities), strict=True)
    )


# %% tags=["hide-input"]
calibrate(
    "censored",
    censored,
    "limits taken as exact",
    "Treating a limit as a measurement overstates the precision.",
)

# %% [markdown]
# The four rules apply as before, with moments found numerically. We check them by direct minimisation, for five
# exact errors and three that exceed 0.8.

# %% tags=["hide-input"]
seen = [0.31, -0.74, 0.12, -0.05, 0.48]
fitted = errorfn.fit([*seen, 0.8, -0.8, 0.8], censored=[False] * 5 + [True] * 3)
direct = BruteForce(
    seen, lambda w: 3 * special.log_ndtr(-0.8 * np.sqrt(2) * w) - np.log(w)
)
ratios = [
    np.divide([fitted.estimate(loss), fitted.risk(loss)], direct.minimise(loss))
    for loss in errorfn.LOSSES
]
gap = np.abs(np.subtract(ratios, 1)).max()
chapter.confirm(
    "errorfn-censored-rules",
    gap < 1e-9,
    f"The largest relative gap among four estimates and four risks is {gap:.0e}.",
)

# %% [markdown]
# ## A mixture of two laws
#
# Suppose that a share $w$ of the errors comes from a worse instrument:
#
# $$w f(x \mid \omega_1) + (1 - w) f(x \mid \omega_2), \quad \omega_1 < \omega_2.$$
#
# Give $w$ a uniform prior and each $\omega_j$ the same member of the family. A Gibbs sampler then alternates two steps.
#
# 1. Given the parameters, assign each error to a component, in proportion to its term in the mixture.
# 2. Given the assignments, $w$ is Beta($n_1 + 1$, $n_2 + 1$), and each $\omega_j$ has [the usual posterior](model.py) for its own errors.
#
# Sorting each draw enforces the order. The prior must be proper: a component may be empty, and its $\omega$ then keeps
# the prior, so the uniform and Jeffreys priors leave the posterior improper.
#
# For a sampler, the test ranks the truth among nine well-spaced draws. We rank the likelihood as well, because
# a sampler that ignored the data and returned the prior would pass on the parameters alone. The chain moves more
# slowly in larger samples, and our spacing suits up to 50 errors. With more, check the R-hat in the fit's summary.

# %% tags=["hide-input"]
broad = errorfn.elicit(0.5, 10)


def log_likelihood(x, weight, wide, narrow):
    return np.log(
        weight * errorfn.density(x, wide)
        + (1 - weight) * errorfn.density(x, narrow)
        + 1e-300
    ).sum(axis=1)


def mixture(count, generator):
    weight, (wide, narrow) = (
        generator.random((count, 1)),
        np.sort(broad.rvs((2, count, 1), generator), axis=0),
    )
    x = errorfn.draw(
        np.where(generator.random((count, size)) < weight, wide, narrow),
        (count, size),
        generator,
    )
    post = errorfn.fit_mixture(
        x, broad, chains=1, draws=9, thin=40, warmup=150, rng=generator
    )
    draws = post.weight, post.omega_wide, post.omega_narrow
    truth = log_likelihood(x, weight, wide, narrow)[:, None]
    below = {
        "weight w": post.weight[:, 0] < weight,
        "ω₁": post.omega_wide[:, 0] < wide,
        "ω₂": post.omega_narrow[:, 0] < narrow,
        "likelihood": log_likelihood(x[..., None], *draws) < truth,
        "likelihood, data ignored": log_likelihood(
            x[..., None], *np.roll(draws, 1, axis=1)
        )
        < truth,
    }
    return {name: (flags.sum(axis=1) + 0.5) / 10 for name, flags in below.items()}


# %% tags=["hide-input"]
calibrate(
    "mixture",
    mixture,
    "likelihood, data ignored",
    "The Gibbs sampler, and draws that belong to another data set.",
    decidable=size <= 50,
)

# %% [markdown]
# The [manual](../../book/manual/errorfn.md) shows how to use all three on your own data.
