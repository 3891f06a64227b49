import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from calibayes import audit, simulate
from calibayes.audit import bands, ranking
from calibayes.results import Caution


def normal_model(rng):
    mean = rng.normal()
    return rng.normal(mean), mean


def autoregression(rng, correlation, shape):
    noise = rng.normal(size=shape)
    noise[..., 1:] *= (1 - correlation**2) ** 0.5
    return signal.lfilter([1], [1, -correlation], noise) if correlation else noise


def posterior(bias=0.0, spread=1.0, correlation=0.0, shape=100):
    return lambda x, rng: x / 2 + 0.5**0.5 * (bias + spread * autoregression(rng, correlation, shape))


def verdicts(*arguments, **options):
    return audit.ranks(*arguments, **{"rng": 1} | options).summary()["verdict"].tolist()


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        ({}, "calibrated"),
        ({"bias": 0.25}, "biased"),
        ({"bias": -20}, "biased"),
        ({"spread": 0.75}, "too narrow"),
        ({"spread": 0.0}, "too narrow"),
        ({"spread": 1.35}, "too wide"),
        ({"spread": 50}, "too wide"),
        ({"spread": 0.6, "correlation": 0.9, "shape": 1000}, "too narrow"),
        ({"bias": 0.4, "correlation": 0.9, "shape": (4, 250)}, "biased"),
    ],
)
def test_planted_faults_are_named(fault, verdict):
    result = audit.ranks(normal_model, posterior(**fault), rng=1)
    assert result.summary()["verdict"].tolist() == [verdict]
    assert "nan" not in result.answer
    ecdf = result.ecdf()
    assert ecdf["share"].between(ecdf["lower"], ecdf["upper"]).all() == result.passed


def test_the_size_and_side_of_a_fault_are_measured():
    result = audit.ranks(normal_model, posterior(bias=-0.6, spread=1.2, shape=400), replications=4000, rng=1)
    (row,) = result.summary().itertuples()
    assert row.bias == pytest.approx(-0.6 / 1.2, abs=4 * row.bias_se)
    assert row.spread == pytest.approx(1.2, abs=4 * row.spread_se)
    assert (row.bias_se, row.spread_se) == pytest.approx((1 / 1.2 / 4000**0.5, 1.2 / 8000**0.5), rel=0.15)
    assert "too low" in result.answer


def test_a_fault_of_shape_alone_is_not_blamed_on_centre_or_width():
    def two_points(rng):
        return None, rng.choice([-1, 1])

    assert verdicts(two_points, lambda data, rng: rng.normal(size=1000)) == ["misshapen"]


@pytest.mark.parametrize(
    ("correlation", "shape"), [(0.9, 100), (0.99, 100), (0.98, 600), (0.95, (4, 100)), (-0.95, 100)]
)
def test_a_slow_chain_is_not_convicted(correlation, shape):
    assert verdicts(normal_model, posterior(correlation=correlation, shape=shape), replications=3000) == [
        "calibrated"
    ]


def test_the_autocorrelation_time_is_that_of_the_signs_of_an_autoregression():
    chains = autoregression(np.random.default_rng(1), 0.8, (20, 20_000))
    exact = 1 + 2 * np.sum(2 / np.pi * np.arcsin(0.8 ** np.arange(1, 200)))
    assert ranking.autocorrelation_time(chains).mean() == pytest.approx(exact, rel=0.05)


def test_too_few_draws_earn_a_caution():
    cautions = [
        [
            note
            for note in audit.ranks(normal_model, method, replications=50, rng=1).notes
            if type(note) is Caution
        ]
        for method in (posterior(), posterior(correlation=0.99))
    ]
    assert [len(found) for found in cautions] == [0, 1]


def test_ties_and_any_number_of_draws():
    def coin(rng):
        state = rng.random() < 0.2
        return state ^ (rng.random() < 0.1), state

    def right(seen, rng):
        return rng.random(rng.integers(1, 40)) < (0.18 / 0.26 if seen else 0.02 / 0.74)

    methods = {"right": right, "credulous": lambda seen, rng: np.full(30, seen)}
    assert [v == "calibrated" for v in verdicts(coin, methods, replications=3000)] == [True, False]


def test_several_parameters_are_judged_apart():
    def model(rng, sd):
        means = rng.normal(size=3)
        return (rng.normal(means, sd), sd), {"a": means[0], "b": means[1:]}

    def method(data, rng):
        x, sd = data
        draws = x / (1 + sd**2) + sd / (1 + sd**2) ** 0.5 * rng.normal([0, 0, 1], [1, 0.5, 1], (2, 50, 3))
        return {"a": draws[..., 0], "b": draws[..., 1:]}

    assert (
        verdicts(model, method, {"sd": [1, 3]}, replications=400)
        == ["calibrated", "too narrow", "biased"] * 2
    )


def test_failed_fits_are_counted_and_cannot_pass():
    methods = {
        "some": lambda x, rng: posterior()(x, rng) * (np.nan if x > 2 else 1),
        "all": lambda x, rng: [],
    }
    result = audit.ranks(normal_model, methods, rng=1)
    some, every = result.summary().itertuples()
    assert stats.binomtest(some.failures, 1000, stats.norm.sf(2**0.5)).pvalue > 1e-3
    assert (some.verdict, every.verdict, every.failures) == ("unreliable", "unreliable", 1000)
    assert result.causes == {"some": "a draw was NaN or infinite", "all": "ValueError: there are no draws"}


@pytest.mark.parametrize("count", [1, 3, 20, 1000])
def test_the_band_holds_as_often_as_it_says(count):
    fewest, most = bands.band(count, 0.05)
    below = np.random.default_rng(1).multinomial(count, np.full(100, 0.01), 20_000).cumsum(axis=1)[:, :-1]
    inside = ((fewest <= below) & (below <= most)).all(axis=1)
    exact = bands.chance_inside(count, fewest, most)
    assert inside.mean() == pytest.approx(exact, abs=4 * stats.sem(inside) + 1e-9)
    assert 0.95 <= exact < (0.953 if count == 1000 else 1.001)


def test_right_posteriors_are_rarely_convicted():
    def model(rng):
        means = rng.normal(size=2000)
        return rng.normal(means), means

    result = audit.ranks(
        model, lambda x, rng: rng.normal(x / 2, 0.5**0.5, (20, 2000)), replications=200, rng=1
    )
    assert result.passed
    # At a risk that lets us count, the same ranks leave the band as often as they should.
    below = 200 * result.ecdf()["share"].to_numpy().reshape(2000, -1)
    fewest, most = bands.band(200, 0.1)
    outside = ((below < fewest - 0.5) | (below > most + 0.5)).any(axis=1)
    assert stats.binomtest(outside.sum(), 2000, 0.1).pvalue > 1e-3


def test_workers_change_no_figure():
    def model(rng):
        return None, rng.normal()

    def run():
        return audit.ranks(model, lambda data, rng: rng.normal(size=50), replications=300, rng=1).ecdf()

    alone = run()
    with simulate.configure(jobs=2):
        pd.testing.assert_frame_equal(run(), alone, check_exact=True)


def test_large_fits_are_not_kept_together():
    tracemalloc.start()
    audit.ranks(normal_model, lambda x, rng: np.zeros(200_000), replications=100, rng=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 8 * 200_000
