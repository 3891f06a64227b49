import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibayes import lomax
from calibayes.errors import InputError
from calibayes.lomax import sampling
from calibayes.lomax.fast import censored, grid, polynomials, tables
from calibayes.lomax.fast.cdf import Plan
from calibayes.lomax.shapes import log_inner
from calibayes.papers.kang2012 import direct


def draw(shapes, sizes, count, rate=1.0):
    terms = sampling.draw_log_terms(shapes, sizes, count, np.random.default_rng(41))
    return [np.expm1(group) / rate for group in terms]


def by_fit(samples, rows, rate, priors=("jeffreys", "matching")):
    return [[lomax.fit([group[row] for group in samples], p).rate.cdf(rate) for p in priors] for row in rows]


@pytest.mark.parametrize(
    ("shapes", "sizes"),
    [
        ((0.5, 1), (10, 20)),
        ((1, 2), (30, 30)),
        ((0.5, 2), (2, 2)),
        ((1, 1), (2, 3)),
        ((0.05, 0.05), (2, 2)),
        ((0.05, 0.05), (3, 3)),
        ((0.05, 0.05), (30, 30)),
        ((0.05, 0.05), (1000, 1000)),
        ((0.05, 50), (2, 3)),
        ((50, 50), (2, 3)),
        ((50, 50), (30, 30)),
        ((50, 50), (2000, 2000)),
        ((1, 0.5), (2, 3000)),
        ((1, 2), (30_000, 30_000)),
        ((1,), (2,)),
        ((2,), (40,)),
        ((0.5, 1, 2), (5, 10, 20)),
        ((0.5, 1, 2), (10, 10, 10)),
        ((0.11, 33, 4), (11, 28, 357)),
        ((1,) * 12, (4,) * 12),
    ],
)
def test_each_cdf_agrees_with_fit(shapes, sizes):
    samples = draw(shapes, sizes, min(100, 120_000 // sum(sizes)), rate=0.003)
    cdf = lomax.rate_cdf(samples, 0.003)
    # The extremes are the hardest, since their posteriors lie where the grid is coarse.
    order = np.argsort(cdf[:, 1])
    rows = sorted({order[0], order[-1], 0, 1})
    np.testing.assert_allclose(cdf[rows], by_fit(samples, rows, 0.003), rtol=0, atol=1e-4)


@pytest.mark.parametrize(("shapes", "sizes"), [((0.5, 0.5), (10, 10)), ((1, 2), (10, 20))])
def test_every_sample_of_a_batch_agrees_with_a_plain_grid_sum(shapes, sizes):
    x, y = draw(shapes, sizes, 1000)
    plain = np.column_stack([direct.rate_cdf(x, y, 1.0, powers) for powers in [(1, 0, 0.5), (2, 1, 0.5)]])
    np.testing.assert_allclose(lomax.rate_cdf([x, y], 1.0), plain, rtol=0, atol=1e-4)


@pytest.mark.parametrize("prior", [lomax.Prior(2, 0, 0), lomax.Prior(1, 0, 1), lomax.Prior(1.5, 0.25, 0.5)])
def test_other_priors_agree_with_fit(prior):
    samples = draw((0.7, 1.5), (6, 9), 4)
    expected = by_fit(samples, range(4), 1.0, [prior])
    np.testing.assert_allclose(lomax.rate_cdf(samples, 1.0, [prior]), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("size", [15, 500])
@pytest.mark.parametrize("rate", [1e-12, 0.02, 30.0, 1e12])
def test_a_rate_far_from_the_truth(size, rate):
    samples = draw((0.5, 1), (size, size), 2)
    np.testing.assert_allclose(
        lomax.rate_cdf(samples, rate), by_fit(samples, [0, 1], rate), rtol=0, atol=1e-4
    )


@given(
    size=st.integers(1, 70),
    shape=st.sampled_from([0.01, 0.05, 0.5, 3.0, 1e4]),
    reach=st.sampled_from([0.5, 12.0, 100.0, 500.0]),
)
def test_products_give_the_sums_of_logarithms(size, shape, reach):
    terms = np.random.default_rng(size).exponential(1 / shape, (size, 5))
    nodes = np.linspace(-reach, reach, 7)
    log_ratios = terms + np.log(-np.expm1(-terms))
    expected = np.logaddexp(0, log_ratios + nodes[:, None, None]).sum(axis=1)
    np.testing.assert_allclose(
        polynomials.Sums(nodes, size, 1 / shape, np.float64).of(terms), expected, rtol=1e-11
    )


@pytest.mark.parametrize("sizes", [(2, 30, 30), (5, 5, 5), (5, 400, 9, 20), (5,), (2, 9)])
@pytest.mark.parametrize("count", [1, 3])
def test_the_tables_give_the_integral_over_the_shapes(sizes, count):
    priors = (lomax.MATCHING, lomax.JEFFREYS, lomax.Prior(1.5, 0.25, 0.5))[:count]
    levels = np.random.default_rng(1).uniform(-4, 10, (len(sizes), 1, 300)).astype(np.float32)
    found = tables.PriorFactors.of_sizes(sizes, priors).at(levels, slice(None))
    log_sums = np.log(sizes)[:, None, None] - levels
    for prior, values in zip(priors, found, strict=True):
        # They may differ by a constant.
        assert np.ptp(log_inner(log_sums, sizes, prior) + np.tensordot(sizes, log_sums, 1) - values) < 1e-3


@pytest.mark.parametrize(
    ("shapes", "sizes", "share"),
    [
        ((0.5, 2), (10, 10), 0),
        ((0.09,), (4,), 0),
        ((0.5, 1), (300, 300), 0),
        ((0.12, 0.13, 2.7), (3, 5, 95), 0.2),
        ((24, 54, 6, 0.2), (135, 2679, 60, 69), 0.5),
    ],
)
def test_interpolating_between_knots_changes_no_sample(monkeypatch, shapes, sizes, share):
    def batch():
        count = min(2000, 200_000 // sum(sizes))
        return censored.censored_cdf(
            shapes, sizes, share, lomax.fast.DEFAULT_PRIORS, count, np.random.default_rng(1)
        )

    interpolated = batch()
    monkeypatch.setattr(grid, "_CLOSE", 0)
    monkeypatch.setattr(Plan, "of", Plan.of.__wrapped__)
    np.testing.assert_allclose(interpolated, batch(), rtol=0, atol=5e-5)


def test_single_precision_rounds_the_same_draws():
    terms = sampling.draw_log_terms((0.3, 2), (7, 5), 5000, np.random.default_rng(1), np.float32)
    plain = np.random.default_rng(1).standard_exponential((12, 5000))
    np.testing.assert_allclose(np.hstack(terms), plain.T / np.repeat([0.3, 2], [7, 5]), rtol=3e-7)


def test_one_sample_that_overflows_single_precision_spoils_nothing():
    x, y = draw((1, 1), (10, 10), 200)
    x[7, :] *= 1e12
    cdf = lomax.rate_cdf([x, y], 1.0)
    np.testing.assert_allclose(cdf[[6, 7]], by_fit([x, y], [6, 7], 1.0), rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        ([], 1, "one row for each sample"),
        ([[1.0, 2.0]], 1, "one row for each sample"),
        ([[[1.0, 2.0]], [[1.0, 2.0], [3.0, 4.0]]], 1, "one row for each sample"),
        ([[[0.0, 2.0]]], 1, "positive and finite"),
        ([[[np.nan, 2.0]]], 1, "positive and finite"),
        ([[[1.0, 2.0]]], -1, "positive and finite"),
        ([[[1.0]], [[1.0, 2.0]]], 1, "improper"),
    ],
)
def test_bad_input_is_refused(samples, rate, cause):
    with pytest.raises(InputError, match=cause):
        lomax.rate_cdf(samples, rate)


@pytest.mark.parametrize("seed", range(12))
def test_random_censored_cells_agree_with_fit(seed):
    generator = np.random.default_rng(seed)
    groups = 1 + seed % 4
    shapes, sizes = np.exp(generator.uniform(-2.5, 3, groups)), np.exp(generator.uniform(1.5, 5.5, groups))
    cell = shapes.tolist(), sizes.astype(int).tolist(), generator.uniform(0, 0.6, groups)
    priors = ["jeffreys", "matching", *[lomax.Prior(1.5, 0, 1)] * (seed == 5)]
    cdf = censored.censored_cdf(*cell, priors, 60, np.random.default_rng(1))
    logs, flags, _ = censored.draw_censored(*cell, 60, np.random.default_rng(1))
    proper = np.flatnonzero(np.isfinite(cdf).all(axis=1))
    for row in proper[np.argsort(cdf[proper, 1])[[0, len(proper) // 2, -1]]]:
        sample, marks = [np.exp(group[row]) for group in logs], [group[row] for group in flags]
        expected = [lomax.fit(sample, prior, marks).rate.cdf(1.0) for prior in priors]
        np.testing.assert_allclose(cdf[row], expected, rtol=0, atol=1e-4)
