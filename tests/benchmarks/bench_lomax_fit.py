"""One Lomax posterior against a sampler, and its growth with the data."""

import time
from importlib.util import find_spec

import numpy as np
from harness import faster, seconds, skipped, within
from scipy import special

from calibayes import lomax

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


def measurements():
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
