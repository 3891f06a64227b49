"""One Lomax posterior against a sampler, a return level against R, and their growth with the data."""

import shutil
import subprocess
import time
from importlib.util import find_spec

import numpy as np
from harness import faster, seconds, skipped, within
from scipy import special, stats

from calibayes import data, lomax
from calibayes.papers import coles2001

LEVELS = [0.025, 0.05, 0.5, 0.95, 0.975]
PEER = "PyMC with nutpie, 4,000 draws"


def draw(groups, size):
    generator = np.random.default_rng(1)
    return [generator.pareto(shape, size) for shape in np.linspace(0.5, 1, groups)]


def quantile_error(groups):
    """The relative error of the rate's quantiles, by a plain integral over all three parameters."""
    rate = lomax.fit(groups).log_rate
    ends = rate.ppf([1e-11, *LEVELS, 1 - 1e-11])
    nodes, weights = special.roots_legendre(40)

    def density(u):
        log_weight, bracket = 0, 0
        for x, grid in zip(groups, np.ix_(*[np.linspace(-12, 7, 45)] * 2), strict=True):
            total = np.log1p(np.exp(u) * x).sum()
            shape = len(x) / total * np.exp(grid / np.sqrt(len(x)))
            log_weight = log_weight + len(x) * (u + np.log(shape)) - (shape + 1) * total + np.log1p(1 / shape)
            bracket = bracket + len(x) * shape / ((1 + shape) ** 2 * (2 + shape))
        return special.logsumexp(log_weight + np.log(bracket) / 2)

    logs = np.vectorize(density)(ends[:-1, None] + np.diff(ends)[:, None] * (nodes + 1) / 2)
    below = np.cumsum(np.exp(logs - logs.max()) @ weights * np.diff(ends))
    return np.abs((below[:-1] / below[-1] - LEVELS) / rate.pdf(ends[1:-1])).max()


def sample_with_nutpie(groups):
    """The best time of three runs on one core, and the median of their worst errors."""
    import nutpie
    import pymc as pm

    with pm.Model() as model:
        log_rate, log_shapes = pm.Flat("log_rate"), pm.Flat("log_shapes", shape=2)
        target, bracket = 0, 0
        for index, x in enumerate(groups):
            shape, total = pm.math.exp(log_shapes[index]), pm.math.log1pexp(log_rate + np.log(x)).sum()
            target += (
                len(x) * (log_rate + log_shapes[index]) - (shape + 1) * total + pm.math.log(1 + 1 / shape)
            )
            bracket += len(x) * shape / ((1 + shape) ** 2 * (2 + shape))
        pm.Potential("posterior", target + pm.math.log(bracket) / 2)
    compiled, exact = nutpie.compile_pymc_model(model), lomax.fit(groups).log_rate.ppf(LEVELS)
    timings, errors = [], []
    for seed in range(3):
        started = time.process_time()
        trace = nutpie.sample(compiled, draws=4000, chains=1, cores=1, seed=seed, progress_bar=False)
        quantiles = np.quantile(trace.posterior["log_rate"].to_numpy(), LEVELS)
        timings.append(time.process_time() - started)
        errors.append(np.abs(np.expm1(quantiles - exact)).max())
    return min(timings), np.median(errors)


def fit_time(groups, repeats=5):
    return seconds(lambda: lomax.fit(groups).rate.ppf(LEVELS), repeats)


# The profile stops just beyond the 95% interval, which takes half the time of evd's default.
EVD = """
suppressMessages(library(evd))
x <- read.csv(commandArgs(TRUE))$rain
level <- function() {
  capture.output(p <- profile(fpot(x, 30, npp = 365, mper = 100), which = 'rlevel', conf = 0.96))
  confint(p)
}
cat(min(replicate(5, system.time(for (i in 1:10) level())[['user.self']])) / 10)
"""


def return_level(values, threshold, years):
    return lomax.fit([values], threshold=threshold, years=years).return_level(100)[0].ppf([0.025, 0.5, 0.975])


def return_level_rows():
    work, peer = "rainfall's 100-year level with its interval", "R's evd with a profile interval"
    rain = data.load("rain")["rain"].to_numpy()
    given = rain, 30, len(rain) / 365
    grid, scores = coles2001.Grid(rain[rain > 30] - 30), np.linspace(-5, 5, 21)
    numbers = stats.gamma.ppf(special.ndtr(scores), (rain > 30).sum() + 0.5) / given[2]
    below = np.array([grid.cdf(coles2001.chance(x - 30), 0.01 / numbers) for x in return_level(*given)])
    error = np.abs(below @ special.softmax(-(scores**2) / 2) - [0.025, 0.5, 0.975]).max()
    command = ["Rscript", "-e", EVD, str(data.path("rain"))]
    done = shutil.which("Rscript") and subprocess.run(command, capture_output=True, text=True)
    if done and done.returncode == 0:
        ours = seconds(lambda: return_level(*given), 50)
        yield faster(work, peer, ours, float(done.stdout), 4, f"CDF within {error:.0e}", error < 1e-4)
    else:
        yield skipped(work, peer, "R and evd are not installed")
    many = np.random.default_rng(2).pareto(2, 1_000_000)
    times = [seconds(lambda size=size: return_level(many[:size], 0, 50)) for size in (1_000_000, 100_000)]
    yield within("a return level from a million values", "a tenth of the values", *times, 15)


def measurements():
    yield from return_level_rows()
    work, groups = "one Lomax posterior with quantiles, n = m = 20", draw(2, 20)
    error = quantile_error(groups)
    if find_spec("nutpie") and find_spec("pymc"):
        theirs, their_error = sample_with_nutpie(groups)
        accuracy = f"quantile error {error:.0e}; the sampler's is {their_error:.0%}"
        yield faster(work, PEER, fit_time(groups, 30), theirs, 20, accuracy, error < 1e-6)
    else:
        yield skipped(work, PEER, "PyMC and nutpie are not installed")

    for size in (200, 100_000):
        large = draw(2, size)
        error = quantile_error(large)
        times = fit_time(large), fit_time(draw(2, size // 10))
        work = f"one Lomax posterior, n = m = {size:,}"
        yield within(work, "a tenth of the values", *times, 12, f"quantile error {error:.0e}", error < 1e-6)
    # Each rate costs time in proportion to the groups, and a narrower posterior needs a few more rates.
    times = fit_time(draw(200, 20)), fit_time(draw(20, 20))
    yield within("one Lomax posterior, 200 groups of 20", "a tenth of the groups", *times, 15)
