"""Table 4.1 beside the cost of drawing its samples, and how the study grows."""

import tracemalloc

import numpy as np
from harness import Row, in_turn, seconds, within

from calibayes import data, lomax
from calibayes.lomax.fast import cdf, censored, tables

REPLICATIONS = 10_000
PRIORS = ("jeffreys", "matching")
YARDSTICK = "NumPy drawing as many exponential variates"


def from_cold(cells, censoring=0.0):
    caches = tables._pair_table, tables._group_table, tables._windows, tables._t_rule
    for cached in (*caches, tables.PriorFactors.of_sizes, cdf.Plan.of):
        cached.cache_clear()
    lomax.coverage_study(cells, REPLICATIONS, rng=1, censoring=censoring)


def draw_only(cells):
    """Into one small buffer, so that the yardstick pays nothing for memory."""
    generator, buffer = np.random.default_rng(1), np.empty(REPLICATIONS)
    for _ in range(sum(sum(sizes) for _, sizes in cells)):
        generator.standard_exponential(out=buffer)


def largest_error(cells, censoring):
    """Against fit, for ten samples from a batch in each cell, spread over the range of their CDFs."""
    errors = []
    for cell in sorted(set(cells)):
        logs, flags, _ = censored.draw_censored(*cell, censoring, 1000, np.random.default_rng(2))
        if censoring:
            found = censored.censored_cdf(*cell, censoring, PRIORS, 1000, np.random.default_rng(2))
        else:
            found = lomax.rate_cdf([np.exp(group) for group in logs], 1.0)
        for row in np.argsort(found[:, 1])[::111]:
            sample, marks = [np.exp(group[row]) for group in logs], [group[row] for group in flags]
            errors.append(found[row] - [lomax.fit(sample, prior, marks).rate.cdf(1.0) for prior in PRIORS])
    return np.abs(errors).max()


def beside_the_draws(work, cells, at_most=None, censoring=0.0):
    error = largest_error(cells, censoring)
    ours, floor = in_turn(lambda: from_cold(cells, censoring), lambda: draw_only(cells))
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
    yield beside_the_draws("Table 4.1, both priors, with its set-up", table, at_most=5)
    yield beside_the_draws("Lomax coverage, two groups of 1,000", [((0.5, 1), (1000, 1000))])
    groups = {
        "two groups of 30": ((0.5, 1), (30, 30)),
        "three groups of 10": ((0.5, 1, 2), (10, 10, 10)),
        "four groups of 10": ((0.5, 1, 2, 1), (10, 10, 10, 10)),
        "three groups of 20": ((0.5, 1, 2), (20, 20, 20)),
        "four groups of 10 to 30": ((0.5, 1, 2, 1), (10, 20, 30, 15)),
    }
    for name, cell in groups.items():
        if len(cell[0]) > 2:
            yield beside_the_draws(f"Lomax coverage, {name}", [cell], at_most=20)
        yield beside_the_draws(f"Lomax coverage, {name}, 20% censored", [cell], at_most=40, censoring=0.2)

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
