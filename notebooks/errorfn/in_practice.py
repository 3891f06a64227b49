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
# # In practice: Cavendish and Michelson
#
# **Question.** [Cavendish (1798)](../../book/references/errorfn.bib#cavendish1798) measured the Earth's mean density 29
# times with a torsion balance, and Michelson the speed of light 100 times in 1879. How precise was each, and does the
# model describe their errors?

# %% tags=["remove-input"]
import numpy as np
from scipy import stats

from calibayes import data, errorfn, simulate
from calibayes.analysis.errorfn import Request, run
from calibayes.book import Chapter, Count, Options, Seed
from calibayes.display import with_interval
from calibayes.plots import errorfn as plots

chapter = Chapter("errorfn/in_practice")
chapter.reserve_answer()

# %% tags=["parameters"]
request: Options = {}  # a file of your own, and options for it
replications: Count = 10_000  # normal samples on which the model check is tried
seed: Seed = 2012  # of those samples

# %% [markdown]
# ## Cavendish: the model fits
#
# An error is a measurement less the modern value, 5.514 times the density of water. This is the analysis that
# [the command](../../book/manual/errorfn.md) makes, on this or your own file:
#
# ```bash
# calibayes errorfn bundled:cavendish --centre 5.514 --report cavendish.html
# ```

# %%
cavendish = run(Request("bundled:cavendish", centre=5.514))
chapter.findings(cavendish.findings)

# %% tags=["hide-input"]
chapter.figure(
    plots.posterior(cavendish.posterior, 0.95, "entropy"),
    caption="The posterior of ω under Jeffreys' prior, with its own 95% interval and the robust one.",
    alt="The posterior density of omega, with the credible interval shaded and a slightly longer bar for the robust interval.",
)
shape = cavendish.findings.plots[1]
chapter.figure(shape.draw(), shape.caption, shape.alt)

# %% [markdown]
# We recompute each figure with SciPy. The two p-values that SciPy does not give come from normal samples.


# %%
def statistics(x):
    scores = stats.zscore(np.sort(x), axis=-1, ddof=1)
    ranks = np.arange(1, 2 * x.shape[-1], 2) / x.shape[-1]
    return {
        "shape": -(stats.norm.logcdf(scores) + stats.norm.logsf(scores)[..., ::-1])
        @ ranks,
        "order": np.abs(
            np.sum(np.diff(x) ** 2, axis=-1) / x.var(axis=-1) / x.shape[-1] - 2
        ),
    }


def by_scipy(x):
    line, deviations = stats.linregress(np.arange(x.size), x), x - x.mean()
    return {
        "standard_deviation": stats.tstd(x),
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x, fisher=False),
        "drift": line.slope * (x.size - 1),
        "drift_pvalue": line.pvalue,
        "autocorrelation": deviations[1:] @ deviations[:-1] / (deviations @ deviations),
    }


def agrees(check, x):
    return all(
        np.isclose(getattr(check, name), value) for name, value in by_scipy(x).items()
    )


errors, check = (
    data.load("cavendish").density.to_numpy() - 5.514,
    cavendish.posterior.check,
)
observed = statistics(errors)


def trial(size, count, generator):
    x = generator.standard_normal((count, size))
    larger = {name: value > observed[name] for name, value in statistics(x).items()}
    return larger | {"flagged": ~errorfn.fit(x).model_fits}


[sound] = simulate.summarize(trial, [errors.size], replications, seed, chunk=2500)

# %%
# The formulas for these two p-values are approximations, good to about 0.02.
slack = 0.02 + simulate.tolerance(3) * 0.5 / np.sqrt(replications)
chapter.confirm(
    "errorfn-cavendish",
    check.fits
    and agrees(check, errors)
    and np.isclose(check.mean_pvalue, stats.ttest_1samp(errors, 0).pvalue)
    and abs(check.shape_pvalue - sound["shape"].mean) < slack
    and abs(check.autocorrelation_pvalue - sound["order"].mean) < slack,
    f"The tests of a zero mean (p = {check.mean_pvalue:.2f}) and of drift (p = "
    f"{check.drift_pvalue:.2f}) match SciPy's. Those of shape (p = "
    f"{check.shape_pvalue:.2f}) and autocorrelation (p = "
    f"{check.autocorrelation_pvalue:.2f}) have simulated p-values of "
    f"{sound['shape'].mean:.2f} and {sound['order'].mean:.2f}.",
)
chapter.confirm(
    "errorfn-false-alarms",
    abs(sound["flagged"].mean - 0.015)
    < 0.002 + simulate.tolerance() * np.sqrt(0.015 / replications),
    f"The model check rejects {sound['flagged'].mean:.1%} of {replications:,} normal "
    f"samples of {errors.size}.",
    decidable=replications >= 2000,
)

# %% [markdown]
# ## Michelson: it does not
#
# His values are in km/s, less 299,000, and come in five series of twenty. We leave the centre unknown, so that his
# bias plays no part. That costs one observation, and the estimate then describes scatter alone.
#
# ```bash
# calibayes errorfn bundled:morley --column Speed --unknown-centre
# ```

# %%
michelson = run(Request("bundled:morley", column="Speed", unknown_centre=True))
chapter.findings(michelson.findings)

# %% tags=["hide-input"]
order = michelson.findings.plots[0]
chapter.figure(order.draw(), order.caption, order.alt)

# %% [markdown]
# A histogram cannot show this fault, since shuffling the values leaves it unchanged. So shuffling is the check: if
# the order meant nothing, the real one would look like the others.

# %%
speed, serial = data.load("morley").Speed.to_numpy(float), michelson.posterior.check
shuffles = np.random.default_rng(seed).permuted(np.tile(speed, (999, 1)), axis=1)
shuffled = errorfn.fit(shuffles, centre=None).check.autocorrelation
classical = np.sqrt(99 * speed.var(ddof=1) / stats.chi2.interval(0.95, 99))
chapter.confirm(
    "errorfn-michelson",
    serial.autocorrelated
    and agrees(serial, speed)
    and np.sum(shuffled > serial.autocorrelation) <= 1
    and np.allclose(errorfn.sigma(michelson.posterior.interval()), classical),
    f"Each error has a correlation of {serial.autocorrelation:.2f} with the next. "
    f"Among 999 shuffles of the same values the largest is {shuffled.max():.2f}.",
)

# %% tags=["remove-input"]
facts = cavendish.findings.facts
chapter.answer(
    f"One of Cavendish's measurements had a standard deviation of {with_interval(facts['sigma'], *facts['sigma_interval'], 0.95)}, "
    f"and no test rejects the model for him. Michelson's scatter by {michelson.findings.facts['sigma']:.0f} km/s, but each "
    f"has a correlation of {serial.autocorrelation:.2f} with the next, so they are not independent repeats and the model does not fit."
)

# %% [markdown]
# ## Your own file
#
# [`calibayes errorfn`](../../book/manual/errorfn.md) does all this for your data. To see its findings here as well, set the
# parameter `request`, as in `{file: errors.csv, centre: 5.5}`.

# %% tags=["remove-input"]
if request:
    chapter.findings(run(Request(**request)).findings)
