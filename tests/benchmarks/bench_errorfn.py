"""The error function tables against the random numbers they consume, and the growth of each method."""

import tracemalloc

import numpy as np
from harness import Row, faster, seconds, within
from scipy import stats

from calibayes import errorfn, simulate

# Four different values of d, so that no two proper priors share any work.
PRIORS = errorfn.six_priors(a=2, b=1.1, k=1, h=3)
SIZES, OMEGAS = [20, 50, 100, 200, 300], [1, 2, 3, 4, 5, 6]


def tables(replications):
    return errorfn.tables(PRIORS, SIZES, OMEGAS, replications, rng=1)


def gamma_variates(replications):
    generator = np.random.default_rng(1)
    return [generator.standard_gamma(size / 2, replications).size for size in SIZES for _ in OMEGAS]


def peak_memory(replications):
    tracemalloc.start()
    tables(replications)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def table_rows():
    for replications in (10_000, 100_000, 1_000_000):
        table = tables(replications)
        binomial = np.sqrt((table.exact * (1 - table.exact)).clip(0) / replications) + 1 / replications
        se = table.se.where(table.quantity != "coverage", binomial) + 1e-9 * table.exact
        worst = ((table.simulated - table.exact).abs() / se).max()
        repeats = 3 if replications > 100_000 else 9
        yield within(
            f"error function tables: 6 priors, 30 cells of {replications:,} samples, exact values included",
            "one gamma variate for each sample",
            seconds(lambda count=replications: tables(count), repeats),
            seconds(lambda count=replications: gamma_variates(count), repeats),
            at_most=5,
            accuracy=f"all {len(table):,} entries within {worst:.1f} standard errors of exact",
            accurate=worst < simulate.tolerance(len(table)),
        )
    growth = peak_memory(200_000) / peak_memory(20_000)
    work = "error function tables: peak memory at 200,000 samples a cell"
    yield Row(work, "the same at 20,000", f"{growth:.2f}× its memory", "≤ 1.2×", growth <= 1.2)


def fit_and_check(x):
    return errorfn.fit(x).summary().estimate[0]


def fit_censored(x):
    return errorfn.fit(np.clip(x, -0.5, 0.5), censored=np.abs(x) > 0.5).summary().estimate[0]


def fit_mixture(x):
    post = errorfn.fit_mixture(x, errorfn.elicit(0.5, 30), draws=200, thin=1, warmup=100, rng=1)
    return np.median(post.omega_wide)


def growth_rows():
    for work, method, size, omegas in (
        ("error function fit with its model check", fit_and_check, 100_000, [2.0]),
        ("censored error function fit", fit_censored, 100_000, [2.0]),
        ("error function mixture", fit_mixture, 1000, [2.0, 20.0]),
    ):
        small, large = (errorfn.draw(np.resize(omegas, count), count, rng=1) for count in (size, 10 * size))
        error = abs(method(large) / 2 - 1)
        yield within(
            f"{work}, {10 * size:,} values",
            f"the same on {size:,}",
            seconds(lambda method=method, x=large: method(x), 3),
            seconds(lambda method=method, x=small: method(x), 3),
            at_most=15,
            accuracy=f"ω within {error:.2%} of the truth",
            accurate=error < 5 / np.sqrt(large.size),
        )


def interval_rows():
    x = np.random.default_rng(1).laplace(0, np.sqrt(0.5), (1000, 100))

    def ours():
        return errorfn.sigma(errorfn.fit(x, centre=None).robust_interval())[::-1]

    def bootstrap():
        return stats.bootstrap((x,), np.std, n_resamples=999, batch=100, axis=-1, rng=1).confidence_interval

    covered = [np.mean((lower < 1) & (upper > 1)) for lower, upper in (ours(), bootstrap())]
    yield faster(
        "robust interval for σ with its model check, 1,000 samples of 100 Laplace errors",
        "scipy.stats.bootstrap (BCa, 999 resamples)",
        seconds(ours),
        seconds(bootstrap, 1),
        at_least=2,
        accuracy=f"covers {covered[0]:.1%} against {covered[1]:.1%}",
        accurate=abs(covered[0] - 0.95) <= abs(covered[1] - 0.95),
    )


def measurements():
    yield from interval_rows()
    yield from table_rows()
    yield from growth_rows()
