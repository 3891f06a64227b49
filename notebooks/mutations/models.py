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
#       replications: 400
#     quick:
#       replications: 20
# ---

# %% [markdown]
# # The virus model and the tumour model
#
# **Question.** Can the slides' two models be fitted, and do they give uniform p-values when they are true?
#
# **Answer.** Yes to both. With the baseline known, the mean estimate of each of the six parameters is within {{ recovery }}
# of the truth. With it estimated from three references, the fitted noise is {{ inflation }} too large, and rightly so: it takes in the error of
# the baseline.
#
# ## What the slides say
#
# Slide 28 takes $\mu_i$ to be the mean error rate of the three reference samples, and plots
# $\operatorname{logit}(x_{ij}/N_{ij}) - \operatorname{logit}\mu_i$. That suggests slide 29's **virus model**:
#
# $$
# \begin{aligned}
# \operatorname{logit} p_{ij} &\sim N(\operatorname{logit}\mu_i + \delta_j,\ \sigma_j^2), \\
# x_{ij} \mid p_{ij} &\sim \operatorname{Binomial}(N_{ij},\ p_{ij}).
# \end{aligned}
# $$
#
# Here $p_{ij}$ is the true error rate at position $i$ of sample $j$, and $\delta_j$ and $\sigma_j$ are the sample's bias and noise.
# Slide 30's **tumour model** uses this for the normal sample. A second step, with bias $\eta_j$ and noise $\tau_j$, gives the
# tumour's rate $q_{ij}$ and its count $y_{ij}$:
#
# $$
# \begin{aligned}
# \operatorname{logit} q_{ij} \mid p_{ij} &\sim N(\operatorname{logit} p_{ij} + \eta_j,\ \tau_j^2), \\
# y_{ij} \mid q_{ij} &\sim \operatorname{Binomial}(N_{ij},\ q_{ij}).
# \end{aligned}
# $$
#
# The slides do not say how the parameters are estimated, so the method below is ours. The data are
# [simulated](designs.py).

# %% tags=["remove-cell"]
import numpy as np
import pandas as pd
from scipy import special, stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.klaus2012 import slides
from calibayes.papers.klaus2012.slides_fit import baseline, fit_noise
from calibayes.papers.klaus2012.slides_null import LogitNormal, Noise
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus
from calibayes.plots import style

chapter = Chapter("mutations/models")

# %% tags=["parameters"]
replications: Count = 40
seed: Seed = 2012

# %% [markdown]
# ## Fitting
#
# For each sample we maximise the likelihood of $\delta$ and $\sigma$ over all positions, with the rates integrated out. A few
# real mutations would inflate $\sigma$ and so hide themselves, so a small share of the positions may come from a much wider law.
# Half a read is added to each baseline, since the logit of zero is infinite.

# %%
virus = simulate_virus(rng=seed)
centre = special.logit(baseline(*virus.references))
noises = [fit_noise(*test, LogitNormal(centre)) for test in virus.tests]

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2)
quantiles = stats.norm.ppf((np.arange(centre.size) + 0.5) / centre.size)
for number, (test, noise) in enumerate(zip(virus.tests, noises, strict=True), 1):
    difference, colour = special.logit(test.rates) - centre, style.PALETTE[number - 1]
    left.hist(
        difference,
        np.arange(-1.2, 2.6, 0.07),
        histtype="step",
        color=colour,
        label=f"sample {number}",
    )
    right.plot(quantiles, np.sort(difference), ".", color=colour, markersize=3)
    right.plot(
        quantiles, noise.bias + noise.spread * quantiles, color=colour, linewidth=1
    )
left.set(xlabel="Logit rate minus logit μ", ylabel="Positions")
right.set(xlabel="Normal quantile", ylabel="Logit rate minus logit μ")
fig.legend(loc="outside upper center", ncols=3)
chapter.figure(
    fig,
    "Three simulated test samples against the baseline, as on slide 28. Each is normal about a bias of its own. The mutations leave the fitted lines at the top, and do not tilt them.",
    "Left: three bell-shaped histograms with different centres. Right: three parallel lines of points, each bending sharply upwards at its end.",
)

# %% [markdown]
# ## The null law of a count
#
# In the virus model a count's null law is the binomial, averaged over the normal law of its logit rate. In the tumour model
# we need the law of $y$ *given* $x$. The normal's count updates $\operatorname{logit} p$ to a posterior that is close to some
# $N(m, v)$, and then
#
# $$\operatorname{logit} q \mid x \;\approx\; N(m + \eta,\ v + \tau^2),$$
#
# which is the same kind of law again. The library also carries the posterior's slight skewness, which matters far out. We
# compare its tail with a double sum over both rates, which makes no approximation.

# %%
normal_noise, tumour_noise, mu = Noise(0.1, 0.3), Noise(-0.1, 0.2), 0.003
steps = np.linspace(-7, 7, 281)


def exact_tail(x, y, depth):
    logit_p = special.logit(mu) + normal_noise.bias + normal_noise.spread * steps
    weights = stats.norm.pdf(steps)
    posterior = weights * stats.binom.pmf(x, depth, special.expit(logit_p))
    logit_q = logit_p[:, None] + tumour_noise.bias + tumour_noise.spread * steps
    tail = stats.binom.sf(y, depth, special.expit(logit_q))
    return np.average(tail, weights=np.outer(posterior, weights))


# %% tags=["hide-input"]
prior = LogitNormal(special.logit(mu)).plus(normal_noise)
tails = pd.DataFrame(
    [(300, 0, 3), (3000, 10, 10), (3000, 10, 25), (3000, 20, 45), (30_000, 100, 200)],
    columns=["N", "x", "y"],
)
tails["exact"] = [exact_tail(x, y, depth) for depth, x, y in tails.to_numpy()]
tails["library"] = (
    prior.given(tails.x, tails.N).plus(tumour_noise).above(tails.y, tails.N)
)
chapter.table(
    tails,
    "The null chance that the tumour's count exceeds y, given the normal's count x.",
    digits=3,
)

# %% [markdown]
# One thing must be added. A patient who inherited a variant has a rate near $\tfrac12$ or 1, far from any error rate. The model as
# written would shrink such a rate towards $\mu_i$, and then find the tumour surprising. So we read the normal's genotype from
# its counts, and centre $\operatorname{logit} p$ on 0 for one inherited copy, or on $-(\operatorname{logit}\mu_i + \delta_j)$ for two.
# The slides do not mention this step; the analysis that they summarise may well include it.

# %%
inherited = {
    "as written": prior,
    "with the genotype": LogitNormal(0.0, normal_noise.spread**2),
}
surprise = {
    name: float(law.given(50, 100).plus(tumour_noise).above(50, 100))
    for name, law in inherited.items()
}

# %% tags=["hide-input"]
chapter.confirm(
    "mutations-genotype-needed",
    surprise["as written"] < 1e-6
    and surprise["with the genotype"] > 0.1
    and slides.genotypes(50, 100) == 0.5,
    f"With 50 of 100 reads variant in both samples, the tumour's tail probability is {surprise['as written']:.0e} as the model is "
    f"written, and {surprise['with the genotype']:.2f} once the genotype is allowed for.",
)

# %% [markdown]
# ## Recovering the parameters
#
# We simulate each design many times, with its mutations, and fit it twice: once with the true baseline, and once with the
# baseline estimated, as it must be in practice. We also count the small p-values at unmutated positions, under the true
# parameters and under the fitted ones.

# %% tags=["hide-input"]
levels = np.array([0.01, 0.1, 0.5, 0.9, 0.99])


def fit_virus(generator):
    virus = simulate_virus(rng=generator)
    test, truth = virus.tests[0], Noise(virus.biases[3], 0.1)
    known = LogitNormal(special.logit(virus.error_rates))
    scan = slides.scan_virus(virus.references, test, rng=generator)
    # An estimated baseline carries the references' own bias.
    offset = [virus.biases[:3].mean(), 0]
    errors = np.subtract([fit_noise(*test, known), np.add(scan.noise, offset)], truth)
    return (
        errors,
        known.plus(truth).pvalues(*test, generator)[~virus.mutated],
        scan.pvalues[~virus.mutated],
    )


def fit_pair(generator):
    pair = simulate_pair(
        normal_noise=normal_noise, tumour_noise=tumour_noise, rng=generator
    )
    plain, null = pair.genotype == 0, (pair.genotype == 0) & (pair.change == 0)
    known = LogitNormal(special.logit(pair.error_rates[plain]))
    normal, tumour = np.array([pair.normal, pair.tumour])[..., plain]
    first = fit_noise(*normal, known)
    second = fit_noise(*tumour, known.plus(first).given(*normal))
    scan = slides.scan_pair(pair.others, pair.normal, pair.tumour, rng=generator)
    errors = np.subtract(
        [first + second, scan.normal_noise + scan.noise], normal_noise + tumour_noise
    )
    true_law = known.plus(normal_noise).given(*normal).plus(tumour_noise)
    return errors, true_law.pvalues(*tumour, generator)[null[plain]], scan.pvalues[null]


def trial(model, count, generator):
    runs = [
        (fit_virus if model == "virus" else fit_pair)(generator) for _ in range(count)
    ]
    shares = [[np.mean(p[:, None] < levels, axis=0) for p in run[1:]] for run in runs]
    return {"error": np.array([run[0] for run in runs]), "share": np.array(shares)}


results = dict(
    zip(
        ["virus", "tumour"],
        simulate.summarize(trial, ["virus", "tumour"], replications, seed, chunk=10),
        strict=True,
    )
)

# %% tags=["hide-input"]
truths = {
    "virus": {"δ": np.nan, "σ": 0.1},
    "tumour": dict(zip("δσητ", normal_noise + tumour_noise, strict=True)),
}
recovery = pd.DataFrame(
    [
        (
            model,
            name,
            how,
            truth,
            cell["error"].mean[row, column],
            cell["error"].se[row, column],
        )
        for model, cell in results.items()
        for column, (name, truth) in enumerate(truths[model].items())
        for row, how in enumerate(["known", "estimated"])
    ],
    columns=["model", "parameter", "baseline", "truth", "mean_error", "se"],
)
chapter.table(
    recovery,
    "The mean error of each estimate. The virus's δ is drawn afresh in each run. With an estimated baseline δ is relative to the other samples' biases, which we add back for the virus.",
    name="mutations-recovery",
    digits=2,
)
uniformity = pd.DataFrame(
    [
        (
            model,
            how,
            level,
            cell["share"].mean[row, column],
            cell["share"].se[row, column],
        )
        for model, cell in results.items()
        for row, how in enumerate(["true", "fitted"])
        for column, level in enumerate(levels)
    ],
    columns=["model", "parameters", "level", "share_below", "se"],
)
chapter.table(
    uniformity,
    "The share of null randomized p-values below each level.",
    name="mutations-uniformity",
    digits=3,
)

# %% [markdown]
# An estimated baseline also pulls $\delta$ down a little, because the logit of a mean of small rates exceeds the mean of their
# logits. The baseline and $\delta$ enter the null only through their sum, so the p-values do not suffer.
#
# ## Verdict
#
# Both models can be fitted, and their p-values are uniform. Whether real errors are normal on the logit scale is another
# matter, which simulation cannot settle. The [results](results.py) show what happens when they are not.

# %% tags=["hide-input"]
known = recovery[recovery.baseline == "known"]
estimated_sigma = recovery.query(
    "model == 'virus' and parameter == 'σ' and baseline == 'estimated'"
).iloc[0]
chapter.quote(
    recovery=f"{known.mean_error.abs().max():.3f}",
    inflation=f"{estimated_sigma.mean_error / 0.1:.0%}",
)
tail_error = abs(tails.library / tails.exact - 1).max()
# A standard error from a few dozen runs is itself noisy, so the tolerance is Student's.
reach = stats.t.isf(stats.norm.sf(simulate.tolerance(14)), max(replications - 1, 1))


def holds(model):
    errors, shares = known[known.model == model], uniformity[uniformity.model == model]
    # Maximum likelihood is biased by a little, and so are p-values that rest on fitted parameters.
    recovered = (errors.mean_error.abs() < 0.005 + reach * errors.se).all()
    return (
        recovered
        and (
            abs(shares.share_below - shares.level)
            < np.where(shares.parameters == "true", 0.001, 0.01) + reach * shares.se
        ).all()
    )


def evidence(model):
    fitted = uniformity.query(
        "model == @model and parameters == 'fitted' and level == 0.01"
    ).share_below.item()
    return (
        f"On data simulated from it, the mean estimates lie within {known[known.model == model].mean_error.abs().max():.3f} of the truth, "
        f"and {fitted:.2%} of fitted null p-values fall below 1%."
    )


chapter.confirm(
    "mutations-virus-model",
    holds("virus"),
    evidence("virus"),
    decidable=replications >= 20,
)
chapter.confirm(
    "mutations-tumour-model",
    holds("tumour"),
    evidence("tumour"),
    decidable=replications >= 20,
)
chapter.confirm(
    "mutations-conditional-null",
    tail_error < 0.1,
    f"The conditional tail is within {tail_error:.1%} of a double sum over both rates, down to a probability of {tails.exact.min():.0e}.",
)
chapter.unverifiable(
    "mutations-logit-normal-errors",
    "The figure is missing from our copy, and the virus counts are not available to us. Our own figure is normal by construction.",
)
