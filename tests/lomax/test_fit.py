import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, interpolate, special, stats

from calibayes import data, lomax
from calibayes.errors import InputError

REFERENCE = json.loads((Path(__file__).parent / "fixtures" / "pareto-quantiles.json").read_text())
LEVELS = np.array([0.025, 0.05, 0.5, 0.95, 0.975])

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.CalibrationWarning")


def draw(shapes, sizes, seed=0):
    generator = np.random.default_rng(seed)
    return [np.expm1(generator.exponential(size=n) / shape) for shape, n in zip(shapes, sizes, strict=True)]


def brute_log_density(groups, prior, u, flags=None):
    """ln p(u) by a tensor product over the shapes, sharing no code with the library."""
    flags = flags or [np.zeros(len(x), bool) for x in groups]
    log_weight, bracket, total = 0.0, 0.0, 0.0
    for axis, (x, censored) in enumerate(zip(groups, flags, strict=True)):
        n, terms = (~censored).sum(), np.logaddexp(0, u + np.log(x))
        total -= np.logaddexp(-u, np.log(x[~censored])).sum()
        grid = np.arange(-45, 4, 0.25) if n < 5 else np.linspace(-13, 8, 50) / np.sqrt(n)
        shape = (np.exp(grid) * n / terms.sum()).reshape([-1 if i == axis else 1 for i in range(len(groups))])
        log_weight = log_weight + (n - prior.a + 1) * np.log(shape) + prior.b * np.log1p(shape)
        log_weight = log_weight - shape * terms.sum()
        bracket = bracket + n * shape / (1 + shape) ** 2 / (2 + shape)
    return total + special.logsumexp(log_weight + prior.c * np.log(bracket))


def brute_log_quantiles(groups, prior, ends, flags=None, nodes=161):
    centre, scale = ends[1], min(1.0, (ends[2] - ends[0]) / 8)
    s = np.linspace(*np.arcsinh((ends[[0, 2]] - centre) / scale), nodes)
    logs = np.array([brute_log_density(groups, prior, centre + scale * np.sinh(one), flags) for one in s])
    height = np.exp(logs - logs.max()) * np.cosh(s)
    assert max(height[0], height[-1]) < 1e-7 * height.max()
    fine = np.linspace(s[0], s[-1], 200_001)
    density = np.exp(interpolate.make_interp_spline(s, logs - logs.max(), k=7)(fine)) * np.cosh(fine)
    cdf = integrate.cumulative_trapezoid(density, fine, initial=0)
    return centre + scale * np.sinh(np.interp(LEVELS, cdf / cdf[-1], fine))


def assert_matches_brute_force(groups, prior=lomax.MATCHING, flags=None, nodes=161):
    law = lomax.fit(groups, prior, flags).log_rate
    expected = brute_log_quantiles(groups, prior, law.ppf([1e-10, 0.5, 1 - 1e-10]), flags, nodes)
    np.testing.assert_allclose(law.ppf(LEVELS), expected, atol=5e-7, rtol=1e-7)


@pytest.mark.parametrize("prior", ["jeffreys", "matching"])
@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["name"])
def test_reference_quantiles(case, prior):
    quantiles = lomax.fit(case["groups"], prior).rate.ppf(case["probabilities"])
    tolerance = 1e-4 if min(map(len, case["groups"])) < 5 else 1e-6
    np.testing.assert_allclose(quantiles, case["rate_quantiles"][prior], rtol=tolerance)


@pytest.mark.parametrize(
    ("shapes", "sizes", "nodes"),
    [
        ((0.05, 0.05), (2, 2), 601),
        ((50, 50), (2, 3), 301),
        ((0.05, 50), (20, 20), 301),
        ((1,), (2,), 601),
        ((0.05, 1), (100_000, 2), 41),
        ((50, 50), (100_000, 1000), 101),
        ((0.5, 2), (100_000, 100_000), 31),
        ((0.5, 1, 3), (6, 40, 500), 61),
    ],
)
def test_quantiles_match_brute_force(shapes, sizes, nodes):
    assert_matches_brute_force(draw(shapes, sizes), nodes=nodes)


@pytest.mark.parametrize(
    "prior", [lomax.JEFFREYS, lomax.Prior(2, 0, 0), lomax.Prior(1, 0, 1), lomax.Prior(0.5, 0.5, 2.3)], ids=str
)
def test_other_priors_match_brute_force(prior):
    assert_matches_brute_force(draw((0.5, 2), (8, 12)), prior)


def test_ties_single_values_and_censoring_match_brute_force():
    assert_matches_brute_force([np.full(300, 7.0), np.repeat([1.0, 50.0], 200)])
    assert_matches_brute_force([np.array([3.0]), np.array([0.5, 9.0])], lomax.JEFFREYS, nodes=401)
    groups = [np.minimum(x, 8) for x in draw((0.5, 1), (30, 30))]
    assert_matches_brute_force(groups, lomax.JEFFREYS, [x == 8 for x in groups], nodes=301)


def test_a_lone_value_is_enough_when_the_bracket_tames_small_shapes():
    assert_matches_brute_force([np.array([3.0])], lomax.Prior(2.2, 0, 4), nodes=601)


def test_two_far_modes_are_both_found():
    groups = [np.array([1e-12, 2e-12, 0.3, 1.0, 4.0, 9.0]), np.array([0.5, 0.8, 2.0, 3.0, 5.0, 20.0] * 3)]
    assert_matches_brute_force(groups, nodes=1201)


def test_many_groups_match_importance_sampling():
    groups = draw(np.linspace(0.3, 4, 60), [8] * 60)
    law = lomax.fit(groups).log_rate
    u = law.ppf(LEVELS)
    gammas = np.random.default_rng(1).gamma([[7], [8]], size=(60, 2, 20_000))
    logs = []
    for one in u:
        sums = np.array([np.log1p(np.exp(one) * x).sum() for x in groups])
        # The factor 1 + α makes each shape a mixture of two gamma laws.
        second = np.random.default_rng(2).random((60, 20_000)) < (7 / (sums + 7))[:, None]
        shapes = np.where(second, gammas[:, 1], gammas[:, 0]) / sums[:, None]
        root = np.sqrt((shapes / (1 + shapes) ** 2 / (2 + shapes)).sum(axis=0)).mean()
        logs.append(480 * one + (np.log1p(7 / sums) - 7 * np.log(sums) - sums).sum() + np.log(root))
    assert np.ptp(np.log(law.pdf(u)) - logs) < 3e-4


def expectation(groups, u, function):
    """The posterior mean of function(rate, first shape) under the matching prior, on a plain grid."""
    weights, values = [], []
    for one in u:
        sums = [np.log1p(np.exp(one) * x).sum() for x in groups]
        grids = [np.linspace(-10, 6, nodes) / np.sqrt(len(groups[0])) for nodes in (3001, 25)]
        a, b = (np.exp(grid) * len(x) / s for grid, x, s in zip(grids, groups, sums, strict=True))
        own = [
            len(x) * one - s + (len(x) - 1) * np.log(shape) + np.log1p(shape) - shape * s
            for x, s, shape in zip(groups, sums, (a, b), strict=True)
        ]
        root = np.sqrt(lomax.information(a)[:, None] + lomax.information(b))
        weights.append(own[0] + own[1].max() + np.log(root @ np.exp(own[1] - own[1].max())))
        values.append(function(np.exp(one), a))
    weights = np.exp(np.array(weights) - np.max(weights))
    return np.einsum("ij,i...j->...", weights, np.array(values, dtype=float)) / weights.sum()


@pytest.mark.parametrize(("shapes", "size"), [((0.7, 2), 15), ((0.05, 0.05), 400), ((50, 50), 400)])
def test_shapes_predictions_and_risk_measures_match_a_plain_grid(shapes, size):
    groups = draw(shapes, (size, size))
    posterior = lomax.fit(groups, risk="shared")
    x, top = np.quantile(groups[0], [0.5, 0.9])
    laws = [posterior.shape, posterior.exceedance(x), posterior.quantile(0.9), posterior.layer_cost(x, top)]
    bounds = [law[0].ppf(0.9) for law in laws]

    def events(rate, shape):
        survival = (1 + rate * x) ** -shape
        cost = ((1 + rate * x) * survival - (1 + rate * top) ** (1 - shape)) / (rate * (shape - 1))
        quantities = [shape, survival, np.expm1(np.log(10) / shape) / rate, cost]
        return [*(value <= bound for value, bound in zip(quantities, bounds, strict=True)), survival]

    u = np.linspace(*posterior.log_rate.ppf([1e-8, 1 - 1e-8]), 500)
    *below, survival = expectation(groups, u, events)
    np.testing.assert_allclose(below, 0.9, atol=2e-4)
    assert posterior.predictive[0].sf(x) == pytest.approx(survival, abs=1e-7)


@pytest.mark.parametrize(("shape", "size"), [(1, 3), (0.05, 50), (50, 100_000)])
def test_a_shape_is_a_mixture_of_gamma_laws_when_the_prior_separates(shape, size):
    groups = draw((shape, shape), (size, size))
    posterior = lomax.fit(groups, lomax.Prior(2, 0, 0))
    s = np.linspace(*np.arcsinh(posterior.log_rate.ppf([1e-10, 1 - 1e-10])), 20_001)
    log_sum = interpolate.make_interp_spline(
        s[::200], [np.log(np.logaddexp(0, u + np.log(groups[0])).sum()) for u in np.sinh(s[::200])], k=7
    )
    weight = posterior.log_rate.pdf(np.sinh(s)) * np.cosh(s)
    below = special.gammainc(size - 1, np.outer(posterior.shape[0].ppf(LEVELS), np.exp(log_sum(s))))
    np.testing.assert_allclose(below @ weight / weight.sum(), LEVELS, atol=1e-6)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.floats(1e-8, 1e8), min_size=2, max_size=12), min_size=2, max_size=3), st.booleans()
)
def test_every_distribution_is_coherent(groups, censor):
    flags = [np.arange(len(x)) >= (2 if censor else len(x)) for x in groups]
    posterior = lomax.fit(groups, censored=flags, risk="shared")
    for law in (posterior.rate, posterior.scale, posterior.shape[1], posterior.predictive[0]):
        quantiles = law.ppf(LEVELS)
        ordinary = (quantiles > 1e-250) & (quantiles < 1e250)
        x = quantiles[ordinary]
        np.testing.assert_allclose(law.cdf(x), LEVELS[ordinary], atol=1e-8)
        slope = (law.cdf(x * 1.0001) - law.cdf(x / 1.0001)) / (2 * np.log(1.0001))
        np.testing.assert_allclose(law.pdf(x) * x, slope, rtol=1e-4)


@pytest.mark.parametrize("unit", [1e-6, 1e6, 1e-200, 1e200])
def test_the_unit_does_not_matter(unit):
    groups = [np.minimum(x, 40) for x in draw((0.5, 1), (25, 10))]
    flags = [x == 40 for x in groups]
    plain, scaled = lomax.fit(groups, censored=flags), lomax.fit([x * unit for x in groups], censored=flags)
    np.testing.assert_allclose(scaled.scale.ppf(LEVELS), plain.scale.ppf(LEVELS) * unit, rtol=1e-8)
    np.testing.assert_allclose(scaled.shape[0].ppf(LEVELS), plain.shape[0].ppf(LEVELS), rtol=1e-8)
    assert scaled.predictive[1].median() == pytest.approx(plain.predictive[1].median() * unit, rel=1e-8)


def test_distributions_keep_the_shape_of_their_argument_and_know_their_support():
    posterior = lomax.fit(pd.DataFrame({"a": [1, 2, 30, 400], "b": [1, 3, 5, 70]}))
    for law in (posterior.rate, posterior.scale, posterior.shape["a"], posterior.predictive["b"]):
        assert law.ppf(np.full((2, 3), 0.5)).shape == (2, 3)
        assert isinstance(law.cdf(1.0), float)
        np.testing.assert_array_equal(law.cdf([-1, 0, np.inf, np.nan]), [0, 0, 1, np.nan])
        np.testing.assert_array_equal(law.ppf([0, 1]), [0, np.inf])
        assert law.pdf(-1) == 0
        assert law.interval(0.9) == pytest.approx(law.ppf([0.05, 0.95]))
        with pytest.raises(InputError, match="between 0 and 1"):
            law.interval(95)
    assert "<table" in posterior._repr_html_()


def test_a_large_sample_predicts_its_own_law():
    predictive = lomax.fit(draw((2,), (100_000,))).predictive[0]
    np.testing.assert_allclose(predictive.ppf(LEVELS), stats.lomax(2).ppf(LEVELS), rtol=0.03)


def test_a_quantile_beyond_the_float_range_is_infinite():
    posterior = lomax.fit({"x": [1, 5]})
    assert posterior.log_rate.ppf(0.975) == pytest.approx(1142, abs=1)
    assert (posterior.rate.ppf(0.975), posterior.scale.ppf(0.025)) == (np.inf, 0)


@pytest.mark.parametrize(("size", "x"), [(100_000, 1e11), (2000, 1e11), (40, 1e60)])
def test_a_far_chance_under_the_shared_model_keeps_its_digits(size, x):
    (values,) = draw((2,), (size,))
    posterior = lomax.fit([values], lomax.Prior(2, 0, 0), risk="shared")
    # Under this prior the shape integrates out.
    middle, high = posterior.log_rate.ppf([0.5, 0.99])
    u = middle + (high - middle) * np.linspace(-14, 8, 150 if size > 40 else 3000)
    sums = np.array([np.log1p(np.exp(one) * values).sum() for one in u])
    with_x, without = (
        special.logsumexp(size * u - sums - (size - 1) * np.log(sums + more))
        for more in (np.log1p(np.exp(u) * x), 0)
    )
    assert with_x - without < -30
    assert posterior.predictive[0].sf(x) == pytest.approx(np.exp(with_x - without), rel=1e-4, abs=0)


def test_both_tails_of_the_rate_keep_their_digits():
    posterior = lomax.fit(draw((1, 2), (200, 200)))
    start = posterior.log_rate.median() + 3
    beyond = integrate.quad(posterior.log_rate.pdf, start, start + 3, epsabs=0)[0]
    assert 0 < beyond < 1e-17
    assert posterior.rate.sf(np.exp(start)) == pytest.approx(beyond, rel=1e-3, abs=0)
    assert posterior.scale.cdf(np.exp(-start)) == pytest.approx(beyond, rel=1e-3, abs=0)


@pytest.mark.parametrize("deductibles", [2.0, np.linspace(0, 2, 60), np.linspace(1, 2, 60)])
def test_the_rate_with_deductibles_matches_a_plain_grid(deductibles):
    values = deductibles + (1 + deductibles) * draw((1.5,), (60,))[0]
    law = lomax.fit([values], lomax.Prior(2, 0, 0), deductibles=[deductibles]).log_rate
    u = np.linspace(-20, 40, 12_001)
    terms, entries = (np.log1p(np.outer(np.exp(u), x * np.ones(60))) for x in (values, deductibles))
    logs = 60 * u - terms.sum(axis=1) - 59 * np.log((terms - entries).sum(axis=1)) - entries.min(axis=1)
    cdf = integrate.cumulative_trapezoid(np.exp(logs - logs.max()), initial=0)
    np.testing.assert_allclose(np.interp(law.ppf(LEVELS), u, cdf / cdf[-1]), LEVELS, atol=2e-5)


def test_a_threshold_fits_the_excesses_and_predicts_in_the_original_units():
    (x,) = draw((1,), (80,))
    above, excess = lomax.fit([x], threshold=2), lomax.fit([x[x > 2] - 2])
    assert above.scale.median() == excess.scale.median()
    assert above.predictive[0].ppf(0.9) == pytest.approx(excess.predictive[0].ppf(0.9) + 2)
    assert above.quantile(0.9)[0].median() == pytest.approx(excess.quantile(0.9)[0].median() + 2)
    assert above.layer_cost(2, 9)[0].median() == pytest.approx(excess.layer_cost(0, 7)[0].median())
    assert above.exceedance(9)[0].median() == pytest.approx(excess.exceedance(7)[0].median())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": [[1, 2, 3], [4, 5]], "prior": "reference"}, "improper"),
        ({"groups": [[1, 2, 3], [4, 5]], "prior": lomax.Prior(0.25, 0, 0.5)}, "improper"),
        ({"groups": [[1, 2], [4, 5, 9]], "prior": lomax.Prior(2.99, 1, 0.5)}, "too close to improper"),
        ({"groups": [[1, 2, 3]], "prior": "flat"}, "Unknown prior"),
        ({"groups": {"a": [0, 0, 3, -1, 4]}}, "2 zero and 1 negative.*threshold"),
        ({"groups": {"a": [1, 2], "b": [3]}}, "'b' has 1 value.*at least 2"),
        ({"groups": {"a": [1, 2, 9]}, "threshold": 5}, "1 value.*threshold 5.*at least 2"),
        ({"groups": {"a": [1, 2, 9]}, "censored": {"a": [1, 2, 1]}}, "code 2"),
        ({"groups": {"a": [1, 2, 9]}, "censored": {"a": [0, None, 1]}}, "missing"),
        ({"groups": {"a": [1, 2, 9]}, "censored": {"a": [True] * 3}}, "all censored"),
        ({"groups": {"a": [1, 2, 9]}, "censored": {"a": [True]}}, "1 censoring flags"),
        ({"groups": {"a": [1, 2, 9]}, "censored": {"b": [True]}}, "not one of the groups"),
        ({"groups": {"a": [1, np.nan, 9]}}, "missing or infinite"),
        ({"groups": {"a": [1, "two"]}}, "real numbers"),
        ({"groups": [1, 2, 3]}, "flat list"),
        ({"groups": {}}, "0 groups"),
        ({"groups": [[1, 2, 9]], "risk": "mine"}, "'own' or 'shared'"),
        ({"groups": [[1, 2, 9]], "years": 0}, "positive number of years"),
        ({"groups": {"a": [1, 2, 9]}, "years": {"b": 3}}, "'a' must last"),
        ({"groups": [[1, 2, 9]], "deductibles": [[0, 3, 1]]}, "1 value.*below.*2 against 3"),
        ({"groups": [[1, 2, 9]], "deductibles": [[0, -1, 1]]}, "negative"),
        ({"groups": [[1, 2, 9]], "deductibles": [[0, 1]]}, "2 deductibles"),
        ({"groups": [[1, 2, 9]], "deductibles": [[1, 2, 9]]}, "nothing to fit"),
        ({"groups": [[1, 2, 9]], "deductibles": {"b": 1}}, "not one of the groups"),
        ({"groups": None}, "Pass groups"),
        ({"groups": [np.ma.masked_equal([1, 2, 9, 999], 999)]}, "1 of 4 are missing"),
        ({"groups": [np.array([1, 2, 9j])]}, "complex"),
        ({"groups": [[1, 2, 9]], "threshold": "1"}, "finite number"),
        ({"groups": [[1, 2, 9]], "prior": "reference"}, "however many values"),
        ({"groups": [[1], [2]], "prior": lomax.Prior(1.75, 0, 0.25)}, "only 1 uncensored"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        lomax.fit(**arguments)


@pytest.mark.parametrize("layer", [(1, np.inf), (5, 1), (-1, 2)])
def test_a_predictive_layer_must_be_finite_and_ordered(layer):
    with pytest.raises(InputError, match="layer"):
        lomax.fit([[1, 2, 9]]).predictive[0].layer_mean(*layer)


def test_real_losses_with_zeros_need_a_threshold():
    losses = {name: rows["value"] for name, rows in data.load("danish_raw_with_zeros").groupby("group")}
    with pytest.raises(InputError, match=f"{sum((x == 0).sum() for x in losses.values())} zero"):
        lomax.fit(losses)
    assert lomax.fit(losses, threshold=5).scale.median() > 0
