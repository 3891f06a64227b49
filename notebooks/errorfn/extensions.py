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
# # Further losses, elicited priors, censoring and mixtures
#
# **Question.** The paper leaves four things for later: more losses, priors elicited from an expert, censored data, and
# a mixture of error function laws. Can they be done, and how would we know that the answers are right?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import optimize, special

from calibayes import errorfn, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Seed, Size
from calibayes.papers.feroze2012.brute_force import BruteForce, typical_sample
from calibayes.plots import errorfn as plots

chapter = Chapter("errorfn/extensions")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
SampleSize = Annotated[Size, Field(le=10_000)]

# %% tags=["parameters"]
replications: Count = 2000  # data sets in each test of calibration
size: SampleSize = 30  # errors in a data set
seed: Seed = 2012  # of the random data sets

# %% [markdown]
# ## Further losses
#
# The paper names none, so we take six in common use. Setting the derivative of the expected loss to zero gives each
# rule, as [before](model.py).
#
# | loss | $L(\delta, \omega)$ | Bayes estimate |
# |---|---|---|
# | absolute error | $\lvert\delta - \omega\rvert$ | the posterior median |
# | weighted squared error | $(\delta - \omega)^2/\omega$ | $1/E[\omega^{-1}]$ |
# | LINEX | $e^{\delta - \omega} - (\delta - \omega) - 1$ | $-\ln E[e^{-\omega}]$ |
# | DeGroot | $(1 - \omega/\delta)^2$ | $E[\omega^2]/E[\omega]$ |
# | squared log error | $\ln^2(\delta/\omega)$ | $\exp E[\ln\omega]$ |
# | general entropy, power 2 | $(\delta/\omega)^2 - 2\ln(\delta/\omega) - 1$ | $E[\omega^{-2}]^{-1/2}$ |
#
# Only LINEX needs more than the moments that we have. With the parabolic cylinder function $D$,
#
# $$E[e^{-\omega}] = 2^{1-\alpha}\,\frac{\Gamma(2\alpha)}{\Gamma(\alpha)}\, e^{1/(8\beta)}\, D_{-2\alpha}\big(1/\sqrt{2\beta}\big).$$

# %%
losses = {
    "absolute error": lambda d, w: np.abs(d - w),
    "weighted squared error": lambda d, w: (d - w) ** 2 / w,
    "LINEX": lambda d, w: np.exp(d - w) - (d - w) - 1,
    "DeGroot": lambda d, w: (1 - w / d) ** 2,
    "squared log error": lambda d, w: np.log(d / w) ** 2,
    "general entropy": lambda d, w: (d / w) ** 2 - 2 * np.log(d / w) - 1,
}


def rules(post):
    alpha, beta = post.shape, post.rate
    cylinder = special.pbdv(-2 * alpha, (2 * beta) ** -0.5)[0]
    decay = (
        2 ** (1 - alpha) * special.poch(alpha, alpha) * np.exp(1 / 8 / beta) * cylinder
    )
    return [
        post.ppf(0.5),
        post.estimate("entropy"),
        -np.log(decay),
        alpha / beta / post.estimate("squared_error"),
        np.exp(special.digamma(alpha) / 2) / np.sqrt(beta),
        np.sqrt((alpha - 1) / beta),
    ]


# %% [markdown]
# We check them by direct minimisation, for twelve errors with a true $\omega$ of 1.5. One Maxwell prior suits that
# truth, and the other holds $\omega$ far too low.

# %%
x, grid = typical_sample(12, omega=1.5), np.linspace(0.02, 4.5, 20_000)


def minimised(scale):
    mass = BruteForce(x, lambda w: 2 * np.log(w) - w**2 / (2 * scale**2)).pdf(grid)
    mass /= mass.sum()
    found = [
        optimize.minimize_scalar(lambda d, L=L: L(d, grid) @ mass, bounds=(0.1, 4))
        for L in losses.values()
    ]
    return np.transpose([(best.x, best.fun) for best in found])


(suited, suited_risks), (wrong, wrong_risks) = minimised(1), minimised(0.2)
formulas = [rules(errorfn.Posterior(12, x @ x, errorfn.maxwell(a))) for a in (1, 0.2)]
gap = np.abs(np.subtract(formulas, [suited, wrong])).max()
chapter.confirm(
    "errorfn-further-losses",
    gap < 3e-4 and np.all(wrong_risks < 1.0001 * suited_risks),
    f"Six more rules match direct minimisation to {gap:.0e}. They do not change the "
    "lesson: under each, the badly wrong prior reports no more posterior risk than "
    "the suitable one.",
)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        np.transpose([suited, suited_risks, wrong, wrong_risks]),
        pd.Index(losses, name="loss"),
        pd.MultiIndex.from_product(
            [["Maxwell(1)", "Maxwell(0.2)"], ["estimate", "risk"]]
        ),
    ),
    "Estimates and posterior risks when the truth is 1.5. The last three losses are free of units, so their risk cannot see the prior's scale.",
    digits=3,
)

# %% [markdown]
# ## A test for the other three
#
# Draw $\omega$ from the prior, draw data given $\omega$, and compute the posterior. The true $\omega$ is then itself a draw from
# that posterior, so the posterior probability below it is uniform on $(0, 1)$. This is **simulation-based calibration**
# ([Talts et al., 2018](../../book/references/errorfn.bib#talts2018)). We count these probabilities in ten bins and apply a chi-squared test. It checks the computation,
# given the prior. It does not check that the prior suits your problem.


# %% tags=["hide-input"]
def binned(name, trial, mistake, caption):
    """Run a trial whose outputs are posterior probabilities, and show their share in each bin."""

    def indicators(cell, count, generator):
        return {
            key: np.minimum(10 * p, 9).astype(int)[:, None] == np.arange(10)
            for key, p in trial(count, generator).items()
        }

    [tallies] = simulate.summarize(indicators, [name], replications, seed, chunk=500)
    shares = {key: tally.mean for key, tally in tallies.items()}
    chapter.figure(
        plots.calibration(shares, replications, mistake),
        caption=f"{caption} If the posterior is right, a bar falls in the grey band about 99 times in 100.",
        alt=f"Histograms of the truth's posterior probability. The last, '{mistake}', is the deliberate mistake.",
    )
    chapter.table(
        pd.concat(
            pd.DataFrame(
                {
                    "quantity": key,
                    "bin": range(1, 11),
                    "share": tally.mean,
                    "share_se": tally.se,
                }
            )
            for key, tally in tallies.items()
        ),
        "The share of replications in each bin.",
        name=f"errorfn-calibration-{name}",
    )
    return shares


# %%
decided = {}


def calibrate(name, trial, mistake, caption, decidable=True):
    """Every output of the trial should be uniform, except the one named `mistake`."""
    statistics = {
        key: 10 * replications * np.sum((shares - 0.1) ** 2)
        for key, shares in binned(name, trial, mistake, caption).items()
    }
    limit = special.chdtri(9, simulate.FALSE_ALARM / len(statistics))
    control, worst = statistics.pop(mistake), max(statistics.values())
    decided[name] = decidable and replications >= 1000 and size >= 20
    chapter.confirm(
        f"errorfn-calibration-{name}",
        worst < limit < control,
        f"Over {replications:,} data sets, χ² on 9 degrees of freedom is at most "
        f"{worst:.1f}, against a limit of {limit:.1f}. The deliberate mistake scores "
        f"{control:,.0f}.",
        decidable=decided[name],
    )


# %% [markdown]
# ## A prior from two quantiles
#
# An expert is 90% sure that $\omega$ lies between $\omega_1$ and $\omega_2$. Each of the paper's priors has one free constant and
# can match only one of the two. The whole family has two. Under it $d\omega^2$ is Gamma($c/2$), with quantiles $q_p$, so
#
# $$\frac{q_{0.95}}{q_{0.05}} = \frac{\omega_2^2}{\omega_1^2}, \qquad d = \frac{q_{0.05}}{\omega_1^2}.$$
#
# The ratio on the left falls steadily as $c$ grows, so the first equation has one root.

# %%
expert = errorfn.elicit(1, 3)


def elicited(count, generator):
    omega = expert.rvs(count, generator)
    x = errorfn.draw(omega[:, None], (count, size), generator)
    return {
        "ω": errorfn.fit(x, expert).cdf(omega),
        "true ω three times as large": errorfn.fit(x / 3, expert).cdf(3 * omega),
    }


# %%
belief = BruteForce([], lambda w: (expert.c - 1) * np.log(w) - expert.d * w**2)
masses = belief.mass(0, 1), belief.mass(1, 3)
chapter.confirm(
    "errorfn-elicited-quantiles",
    np.allclose(masses, [0.05, 0.9], rtol=0, atol=1e-9),
    f"For 1 and 3 the equations give c = {expert.c:.2f} and d = {expert.d:.3f}, so "
    f"this expert's opinion weighs as much as {expert.c:.1f} observations. By "
    f"quadrature, the prior has mass {masses[0]:.7f} below 1 and {masses[1]:.7f} "
    "between 1 and 3.",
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
        beyond = np.abs(x) > limit
        right = errorfn.CensoredPosterior(
            x[~beyond], np.full(beyond.sum(), limit), expert
        )
        naive = errorfn.Posterior(size, np.sum(np.minimum(x**2, limit**2)), expert)
        probabilities.append([right.cdf(omega), naive.cdf(omega)])
    return dict(
        zip(["ω", "limits taken as exact"], np.transpose(probabilities), strict=True)
    )


# %%
calibrate(
    "censored",
    censored,
    "limits taken as exact",
    "Treating a limit as a measurement overstates the precision.",
)

# %% [markdown]
# The four rules apply as before, with moments found numerically. We check them by direct minimisation, for five
# exact errors and three that exceed 0.8.

# %%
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

# %%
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


# %%
calibrate(
    "mixture",
    mixture,
    "likelihood, data ignored",
    "The Gibbs sampler, and draws that belong to another data set.",
    decidable=size <= 50,
)

# %% [markdown]
# The [manual](../../book/manual/errorfn.md) shows how to use elicitation, censoring and mixtures on your own data.

# %% tags=["remove-input"]
outcome = (
    "The last three pass simulation-based calibration, a test that catches a plausible mistake in each."
    if all(decided.values())
    else "We test the last three by simulation-based calibration, but these parameters leave "
    f"{3 - sum(decided.values())} of those three tests undecided."
)
chapter.answer(
    "Yes. Six more losses have closed forms, which match direct minimisation. Elicitation needs one equation, "
    f"censoring one integral, and a mixture a Gibbs sampler. {outcome}"
)
