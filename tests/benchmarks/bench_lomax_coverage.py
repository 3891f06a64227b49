"""Table 4.1 beside the cost of drawing its samples, and how the study grows."""

import tracemalloc

import numpy as np
from harness import Row, seconds, within

from calibayes import data, lomax
from calibayes.lomax import sampling
from calibayes.lomax.fast import tables

REPLICATIONS = 10_000
YARDSTICK = "NumPy drawing as many exponential variates"


def from_cold(cells):
    tables._pair_table.cache_clear()
    tables._group_table.cache_clear()
    lomax.coverage_study(cells, REPLICATIONS, rng=1)


def draw_only(cells):
    """Into one small buffer, so that the yardstick pays nothing for memory."""
    generator, buffer = np.random.default_rng(1), np.empty(REPLICATIONS)
    for _ in range(sum(sum(sizes) for _, sizes in cells)):
        generator.standard_exponential(out=buffer)


def largest_error(cells):
    """Against fit, for ten samples from a batch in each cell, spread over the range of their CDFs."""
    generator, errors = np.random.default_rng(2), []
    for cell in sorted(set(cells)):
        samples = [np.expm1(terms) for terms in sampling.draw_log_terms(*cell, 1000, generator)]
        cdf = lomax.rate_cdf(samples, 1.0)
        for row in np.argsort(cdf[:, 1])[::111]:
            fits = [lomax.fit([group[row] for group in samples], prior) for prior in ("jeffreys", "matching")]
            errors.append(cdf[row] - [fit.rate.cdf(1.0) for fit in fits])
    return np.abs(errors).max()


def beside_the_draws(work, cells, at_most=None):
    error = largest_error(cells)
    ours, floor = seconds(lambda: from_cold(cells), 3), seconds(lambda: draw_only(cells), 3)
    return within(
        work, YARDSTICK, ours, floor, at_most, f"CDF within {error:.0e} of fit", bool(error <= 1e-4)
    )


def one_cell(size, replications):
    return lambda: lomax.coverage((0.5, 1), (size, size), replications, rng=1)


def peak_bytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measurements():
    table = [
        ((row.alpha, row.beta), (row.n, row.m)) for row in data.load("pareto_table_printed").itertuples()
    ]
    yield beside_the_draws("Table 4.1, both priors, with its set-up", table, at_most=12)
    yield beside_the_draws("Lomax coverage, two groups of 1,000", [((0.5, 1), (1000, 1000))])
    yield beside_the_draws("Lomax coverage, three groups of 20", [((0.5, 1, 2), (20, 20, 20))])

    usual, longer = one_cell(20, 100_000), one_cell(20, 1_000_000)
    base = seconds(usual, 3)
    yield within("Lomax coverage, 10× the replications", "100,000 of them", seconds(longer, 2), base, 13)
    yield within(
        "Lomax coverage, 10× the group sizes", "groups of 20", seconds(one_cell(200, 100_000), 2), base, 13
    )
    growth = peak_bytes(longer) / peak_bytes(usual)
    yield Row(
        "Lomax coverage, 10× the replications",
        "peak memory",
        f"{growth:.2f}× its memory",
        "≤ 1.2×",
        growth <= 1.2,
    )
