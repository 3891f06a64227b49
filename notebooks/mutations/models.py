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

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.klaus2012 import slides
from calibayes.papers.klaus2012.slides_fit import baseline, fit_noise
from calibayes.papers.klaus2012.slides_null import LogitNormal, Noise
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus
from calibayes.papers.klaus2012.tables import with_errors
from calibayes.plots import style

chapter = Chapter("mutations/models")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 40  # simulated data sets for each model
seed: Seed = 2012  # of the random numbers

# %% [markdown]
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

# %% [markdown]
# ## Fitting
#
# For each sample we maximise the likelihood of $\delta$ and $\sigma$ over all positions, with the rates integrated out. A few
# real mutations would inflate $\sigma$ and so hide themselves, so a small share of the positions may come from a much wider law:
# a normal one about the median, whose standard deviation is 2, or four times the positions' scatter if that is more.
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
    "Three simulated test samples against the baseline, as on slide 28. The lines "
    "are the fitted normal laws, which the mutations at the top should not tilt.",
    "Left: three histograms of logit rates. Right: their normal quantile plots, with "
    "a fitted line through each.",
)

# %% [markdown]
# The fit approximates each integral. To check it, we take small counts, where the approximation is at its weakest, add a few
# outliers, and maximise a plain sum over the logit rate instead.


# %%
def fit_error(size, outliers):
    counts = np.r_[stats.nbinom.ppf((np.arange(200) + 0.5) / 200, size, 0.4), outliers]
    logits = np.linspace(-12, 0, 401)
    chances = stats.binom.pmf(counts[:, None], 3000, special.expit(logits))
    median = np.median(special.logit((counts + 0.5) / 3001))
    wide = chances @ stats.norm.pdf(logits, median, 2)

    def loss(point):
        narrow, share = (
            chances @ stats.norm.pdf(logits, point[0] - 6, point[1]),
            special.expit(point[2]),
        )
        return -np.log((1 - share) * narrow + share * wide).sum()

    by_sums = optimize.fmin(loss, [0.5, 0.3, -3], disp=False)
    return np.abs(fit_noise(counts, 3000, LogitNormal(-6.0)) - by_sums[:2]).max()


# %%
in_fit = np.max(
    [fit_error(8, [30, 35, 40, 50, 60, 70]), fit_error(20, [60, 70, 80, 100, 150])]
)
in_baseline = baseline([[10, 0], [60, 0]], [[1000], [2000]])
chapter.confirm(
    "mutations-fit-is-maximum",
    in_fit < 0.003 and np.allclose(in_baseline, [60.5 / 3001, 0.5 / 3001]),
    f"The fitted bias and noise are within {in_fit:.0e} of those that maximise the "
    "plain sum.",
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


# %%
prior = LogitNormal(special.logit(mu)).plus(normal_noise)
cases = [
    (300, 0, 3),
    (3000, 10, 10),
    (3000, 10, 25),
    (3000, 20, 45),
    (30_000, 100, 200),
]
tails = pd.DataFrame(cases, columns=["N", "x", "y"])
tails["exact"] = [exact_tail(x, y, depth) for depth, x, y in cases]
tails["library"] = (
    prior.given(tails.x, tails.N).plus(tumour_noise).above(tails.y, tails.N)
)
chapter.table(
    tails,
    "The null chance that the tumour's count exceeds y, given the normal's count x.",
    digits=3,
)


# %%
def moment_error(x, depth, mean, spread):
    """The relative error of the posterior's variance, against a plain sum."""
    logits = mean + spread * steps
    weights = stats.norm.pdf(steps) * stats.binom.pmf(x, depth, special.expit(logits))
    variance = np.cov(logits, aweights=weights, ddof=0)
    return abs(LogitNormal(mean, spread**2).given(x, depth).variance / variance - 1)


# %%
in_variance = np.max(
    [
        moment_error(6, 20, -1, 1),
        moment_error(10, 20, 0, 1),
        moment_error(10, 3000, -6, 0.5),
    ]
)
tail_error = abs(tails.library / tails.exact - 1).max(skipna=False)
chapter.confirm(
    "mutations-conditional-null",
    tail_error < 0.02 and in_variance < 0.003,
    f"The conditional tail is within {tail_error:.1%} of a double sum over both "
    f"rates, down to a probability of {tails.exact.min():.0e}. The variance v is "
    f"right to a relative {in_variance:.0e}.",
)

# %% [markdown]
# Slides 23 and 30 write one depth $N_{ij}$ for both samples of a pair. Two sequencing runs seldom have the same depth, so we read
# it as each sample's own. Nothing in the model needs them equal. In our simulated pairs the two depths vary independently.

# %%
pair = simulate_pair(
    mutations=0,
    losses=0,
    normal_noise=normal_noise,
    tumour_noise=tumour_noise,
    rng=seed,
)
(x, n), (y, m) = np.array([pair.normal, pair.tumour])[..., pair.genotype == 0]
law = LogitNormal(special.logit(pair.error_rates[pair.genotype == 0]))
law = law.plus(normal_noise).given(x, n).plus(tumour_noise)
own, shared = (law.pvalues(y, depth, rng=seed + 1) for depth in (m, n))
chapter.confirm(
    "mutations-single-depth",
    stats.kstest(own, "uniform").pvalue > simulate.FALSE_ALARM,
    "With each sample's own depth the null p-values are uniform, and "
    f"{np.mean(own < 0.01):.1%} fall below 1%. With the normal's depth for both, "
    f"{np.mean(shared < 0.01):.1%} would.",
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
chapter.confirm(
    "mutations-genotype-needed",
    surprise["as written"] < 1e-6
    and surprise["with the genotype"] > 0.1
    and slides.genotypes([1, 50, 99], 100).tolist() == [0, 0.5, 1],
    "With 50 of 100 reads variant in both samples, the tumour's tail probability is "
    f"{surprise['as written']:.0e} as the model is written, and "
    f"{surprise['with the genotype']:.2f} once the genotype is allowed for.",
)

# %% [markdown]
# ## Recovering the parameters
#
# We simulate each design many times, with its mutations, and fit it twice: once with the true baseline, and once with the
# baseline estimated, as it must be in practice. We also count the small p-values at unmutated positions, under the true
# parameters and under the fitted ones.

# %%
levels = np.array([0.01, 0.1, 0.5, 0.9, 0.99])


def fit_virus(generator):
    virus = simulate_virus(rng=generator)
    test, truth, null = virus.tests[0], Noise(virus.biases[3], 0.1), ~virus.mutated
    known = LogitNormal(special.logit(virus.error_rates))
    scan = slides.scan_virus(virus.references, test, rng=generator)
    # An estimated baseline carries the references' own bias.
    offset = [virus.biases[:3].mean(), 0]
    errors = np.subtract([fit_noise(*test, known), np.add(scan.noise, offset)], truth)
    return errors, known.plus(truth).pvalues(*test, generator)[null], scan.pvalues[null]


# %%
def fit_pair(generator):
    pair = simulate_pair(
        normal_noise=normal_noise, tumour_noise=tumour_noise, rng=generator
    )
    plain, null = pair.genotype == 0, pair.change == 0
    known = LogitNormal(special.logit(pair.error_rates[plain]))
    normal, tumour = np.array([pair.normal, pair.tumour])[..., plain]
    first = fit_noise(*normal, known)
    second = fit_noise(*tumour, known.plus(first).given(*normal))
    scan = slides.scan_pair(pair.others, pair.normal, pair.tumour, rng=generator)
    errors = np.subtract(
        [first + second, scan.normal_noise + scan.noise], normal_noise + tumour_noise
    )
    true = (
        known.plus(normal_noise)
        .given(*normal)
        .plus(tumour_noise)
        .pvalues(*tumour, generator)
    )
    return (
        errors,
        true[null[plain]],
        scan.pvalues[null & plain],
        scan.pvalues[null & ~plain],
    )


# %%
def trial(fit, count, generator):
    runs = [fit(generator) for _ in range(count)]
    shares = [[np.mean(p[:, None] < levels, axis=0) for p in run[1:]] for run in runs]
    return {"error": [run[0] for run in runs], "share": shares}


results = simulate.summarize(trial, [fit_virus, fit_pair], replications, seed, chunk=10)
results = dict(zip(["virus", "tumour"], results, strict=True))

# %% tags=["hide-input"]
truths = {
    "virus": {"δ": np.nan, "σ": 0.1},
    "tumour": dict(zip("δσητ", normal_noise + tumour_noise, strict=True)),
}
recovery = pd.DataFrame(
    {"model": model, "parameter": name, "baseline": how, "truth": truth}
    | with_errors({"mean_error": cell["error"]}, (row, column))
    for model, cell in results.items()
    for column, (name, truth) in enumerate(truths[model].items())
    for row, how in enumerate(["known", "estimated"])
)
chapter.table(
    recovery,
    "The mean error of each estimate. The virus's δ is drawn afresh in each run. "
    "With an estimated baseline δ is relative to the other samples' biases, which we "
    "add back for the virus.",
    name="mutations-recovery",
    digits=2,
)
kinds = ["true", "fitted", "fitted, at inherited variants"]
uniformity = pd.DataFrame(
    {"model": model, "parameters": how, "level": level}
    | with_errors({"share_below": cell["share"]}, (row, column))
    for model, cell in results.items()
    for row, how in enumerate(kinds[: len(cell["share"].mean)])
    for column, level in enumerate(levels)
)
chapter.table(
    uniformity,
    "The share of null randomized p-values below each level.",
    name="mutations-uniformity",
    digits=3,
)

# %% [markdown]
# An estimated baseline has two effects. It raises $\sigma$, and rightly so, since the baseline's own error joins the noise. And it
# pulls $\delta$ down a little, because the logit of a mean of small rates exceeds the mean of their logits. The baseline and
# $\delta$ enter the null only through their sum, so that does no harm.
#
# ## Verdict
#
# Maximum likelihood is biased by a little, and so are p-values that rest on fitted parameters. We allow 0.005 for the first and one
# point for the second, besides the simulation's error.

# %%
known = recovery[recovery.baseline == "known"]
# A standard error from a few dozen runs is itself noisy, so the tolerance is Student's.
reach = stats.t.isf(stats.norm.sf(simulate.tolerance(19)), max(replications - 1, 1))
recovered = known.mean_error.abs() < 0.005 + reach * known.mean_error_se
allowed = (
    np.where(uniformity.parameters == "true", 0.001, 0.01)
    + reach * uniformity.share_below_se
)
uniform = (uniformity.share_below - uniformity.level).abs() < allowed
largest = known.mean_error.abs().groupby(known.model).max()
small = (
    uniformity.query("parameters == 'fitted' and level == 0.01")
    .set_index("model")
    .share_below
)

# %%
for model in results:
    chapter.confirm(
        f"mutations-{model}-model",
        recovered[known.model == model].all()
        and uniform[uniformity.model == model].all(),
        "On data simulated from it, the mean estimates miss the truth by "
        f"{largest[model]:.2g} at most, and {small[model]:.2%} of fitted null "
        "p-values fall below 1%.",
        decidable=replications >= 20,
    )

# %% tags=["hide-input"]
chapter.unverifiable(
    "mutations-logit-normal-errors",
    "The figure is missing from our copy, and the virus counts are not available to "
    "us. Our own figure is normal by construction.",
)
opening = (
    "Yes to both." if replications >= 20 else "This run has too few data sets to tell."
)
chapter.answer(
    f"{opening} With the baseline known, the mean estimates of the six parameters "
    f"miss the truth by {largest.max():.2g} at most. With it estimated, the share of "
    f"null p-values below 1% is {small['virus']:.2%} for the virus and "
    f"{small['tumour']:.2%} for the tumour."
)

# %% [markdown]
# Whether real errors are normal on the logit scale is another matter, which simulation cannot settle. The
# [results](results.py) show what happens when they are not.
