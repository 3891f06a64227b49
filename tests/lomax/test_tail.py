"""Each group's own generalised Pareto posterior, against brute force, simulation and published fits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from calibayes import data, lomax, simulate
from calibayes.errors import InputError
from calibayes.lomax.risk import LogChance
from calibayes.lomax.tail import OwnJoint
from calibayes.papers import coles2001

LEVELS = np.array([0.025, 0.5, 0.975])

pytestmark = [
    pytest.mark.filterwarnings("ignore::calibayes.CalibrationWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]


def draw(xi, size, seed=0):
    return stats.genpareto.rvs(xi, size=size, random_state=np.random.default_rng(seed))


def cases():
    for xi, size in [(-0.4, 30), (-0.2, 150), (0.0, 60), (0.5, 100), (2, 30), (0.3, 5)]:
        yield pytest.param(draw(xi, size), np.inf, 0.0, (400, 121), id=f"xi {xi}, n {size}")
    yield pytest.param(np.round(draw(-0.3, 5000) * 30) + 0.5, np.inf, 0.0, (400, 121), id="condensed")
    yield pytest.param(np.sqrt(draw(-1, 40)), np.inf, 0.0, (3000, 361), id="beyond the prior's cut")
    yield pytest.param(draw(0.7, 200), 0.1, 0.0, (400, 121), id="mostly censored")
    floors = np.tile([0.5, 1.0], 30)
    yield pytest.param(floors + (1 + floors / 3) * draw(1 / 3, 60), 9.0, floors, (400, 121), id="deductibles")


@pytest.mark.parametrize(("values", "limit", "deductibles", "size"), list(cases()))
def test_every_figure_matches_brute_force(values, limit, deductibles, size):
    flags, values = values > limit, np.minimum(values, limit)
    posterior = lomax.fit([values], censored=[flags], deductibles=[deductibles], years=10)
    grid, tail = coles2001.Grid(values, flags, deductibles, *size), posterior.tail[0]
    low, high = np.quantile(values, 0.8), 1.05 * values.max()
    cost, chance = coles2001.cost(low, high), coles2001.chance
    figures = {
        "sigma": (tail.sigma, lambda xi, sigma: sigma),
        "quantile": (posterior.quantile(0.99)[0], coles2001.quantile(0.99)),
        "chance": (posterior.exceedance(low)[0], chance(low)),
        "cost": (posterior.layer_cost(low, high)[0], cost),
    }
    for name, (law, figure) in figures.items():
        np.testing.assert_allclose(grid.cdf(figure, law.ppf(LEVELS)), LEVELS, atol=1e-4, err_msg=name)
    by_xi = np.append(0, np.cumsum(grid.weight.sum(axis=1)))
    np.testing.assert_allclose(tail.xi.cdf(grid.edges[::25]), by_xi[::25], atol=1e-4)
    assert posterior.predictive[0].sf(high) == pytest.approx(grid.mean(chance(high)), rel=1e-3)
    assert posterior.predictive[0].layer_mean(low, high) == pytest.approx(grid.mean(cost), rel=1e-4)

    # Yearly figures, by a rule over the frequency of values above the greatest deductible.
    base, scores = np.max(deductibles), np.linspace(-5, 5, 31)
    numbers = stats.gamma((values >= base).sum() + 0.5, scale=0.1).ppf(special.ndtr(scores))
    weights = special.softmax(-(scores**2) / 2)

    def below(figure, at):
        return grid.cdf(lambda *p: figure(*p) / chance(base)(*p), np.divide.outer(at, numbers)) @ weights

    np.testing.assert_allclose(
        below(cost, posterior.yearly_cost(low, high)[0].ppf(LEVELS)), LEVELS, atol=1e-4
    )
    levels = posterior.return_level(100)[0].ppf(LEVELS)
    np.testing.assert_allclose([below(chance(x), 0.01) for x in levels], LEVELS, atol=1e-4)


@pytest.mark.parametrize("risk", ["own", "shared"])
@pytest.mark.parametrize("base", [0, 0.5])
def test_figures_that_the_frequency_dominates_match_a_sum_over_the_nodes(risk, base):
    floors = np.tile([0, base], 40)
    values = floors + (1 + floors / 2) * draw(0.5, 80)
    posterior, count = lomax.fit([values], deductibles=[floors], years=20, risk=risk), (values >= base).sum()
    rates, log_shape, weight = posterior.joint(0).nodes
    xi, rate = rates.sign * np.exp(-log_shape), rates.sign * np.exp(rates.log_size)

    def at_most(number, x):
        chance = np.maximum((1 + rate * x) / (1 + rate * base), 1e-9) ** (-1 / xi)
        return (weight * stats.gamma(count + 0.5, scale=1 / 20).cdf(number / np.maximum(chance, 1e-99))).sum()

    for period in (0.4, 0.5, 0.8):
        levels = posterior.return_level(period)[0].ppf([0.5, 0.975])
        assert [at_most(1 / period, x) for x in levels] == pytest.approx([0.5, 0.975], abs=3e-4)
    numbers = posterior.yearly_exceedances(base + 0.1)[0].ppf(LEVELS)
    assert [at_most(number, base + 0.1) for number in numbers] == pytest.approx(LEVELS, abs=1e-4)


@pytest.mark.parametrize(("size", "x"), [(100_000, 1e11), (100, 1e150)])
def test_a_far_chance_keeps_its_digits(size, x):
    values = np.random.default_rng(1).pareto(2, size)
    posterior = lomax.fit([values])
    xi = np.linspace(*((0.44, 0.58) if size > 100 else (0.02, 12)), 200 if size > 100 else 600)[:, None]
    rate = np.exp(np.linspace(-0.2, 0.2, 60) if size > 100 else np.linspace(-6, 12, 300))
    total = np.array([np.log1p(one * values).sum() for one in rate])
    logs = size * np.log(rate / xi) - (1 + 1 / xi) * total - np.log1p(xi**2)
    expected = np.exp(special.logsumexp(logs - np.log1p(rate * x) / xi) - special.logsumexp(logs))
    assert expected < 1e-20
    assert posterior.predictive[0].sf(x) == pytest.approx(expected, rel=2e-3, abs=0)


def test_a_chance_beyond_a_bounded_tail_may_be_exactly_zero():
    posterior = lomax.fit([draw(-0.4, 200)])
    chance, cost = posterior.exceedance(2.6)[0], posterior.layer_cost(2.6, 5)[0]
    ends_before = posterior.quantile(1 - 1e-16)[0].cdf(2.6)
    assert 0.1 < ends_before < 0.975
    assert (chance.cdf(0), cost.cdf(0)) == pytest.approx((ends_before, ends_before), abs=1e-3)
    assert chance.interval()[0] == cost.interval()[0] == 0 < chance.interval()[1]


@settings(max_examples=15)
@given(st.lists(st.floats(1e-8, 1e8), min_size=2, max_size=30), st.booleans())
def test_every_distribution_is_coherent(values, censor):
    posterior = lomax.fit([values], censored=[np.arange(len(values)) >= (2 if censor else 99)], years=1)
    middle = float(np.median(values))
    for law in (
        posterior.tail[0].sigma,
        posterior.predictive[0],
        posterior.quantile(0.9)[0],
        posterior.layer_cost(middle / 2, 3 * middle)[0],
        posterior.return_level(20)[0],
    ):
        quantiles = law.ppf(LEVELS)
        ordinary = (quantiles > 1e-250) & (quantiles < 1e250)
        x = quantiles[ordinary]
        np.testing.assert_allclose(law.cdf(x), LEVELS[ordinary], atol=1e-4)
        np.testing.assert_allclose(law.cdf(x) + law.sf(x), 1, atol=1e-4)


def test_densities_are_the_slopes_of_their_distributions():
    posterior = lomax.fit([draw(0.05, 80)], years=20)
    laws = [
        posterior.exceedance(2),
        posterior.layer_cost(1, 3),
        posterior.quantile(0.9),
        posterior.predictive,
    ]
    laws += [
        posterior.return_level(50),
        posterior.return_level(0.4),
        posterior.yearly_cost(1, 3),
        posterior.frequency,
    ]
    for law in [*(law[0] for law in laws), posterior.tail[0].sigma, posterior.tail[0].xi]:
        x = np.linspace(*law.ppf([0.05, 0.95]), 33)
        assert integrate.simpson(law.pdf(x), x=x) == pytest.approx(0.9, abs=2e-4)
    xi = posterior.tail[0].xi
    assert xi.pdf(0) == pytest.approx(np.diff(xi.cdf([-0.005, 0.005]))[0] / 0.01, rel=5e-3)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_and_the_other_groups_do_not_matter(unit):
    values = draw(-0.2, 50)
    alone, beside = lomax.fit([values]), lomax.fit([values * unit, draw(1, 30) * unit * 50])
    np.testing.assert_allclose(
        beside.quantile(0.99)[0].ppf(LEVELS) / unit, alone.quantile(0.99)[0].ppf(LEVELS), rtol=1e-6
    )
    np.testing.assert_allclose(beside.tail[0].xi.ppf(LEVELS), alone.tail[0].xi.ppf(LEVELS), atol=1e-6)


def test_a_deductible_below_the_threshold_changes_nothing():
    values = 1 + draw(0.3, 200)
    plain, truncated = (lomax.fit([values], threshold=1.5, deductibles=floors) for floors in (None, [1.0]))
    assert truncated.summary().equals(plain.summary())


@pytest.mark.parametrize(
    ("xi", "size", "share"), [(-0.4, 30, 0), (0, 400, 0), (2, 30, 0), (2 / 3, 200, 0.95)]
)
def test_intervals_cover_and_predictions_fail_at_their_rate(xi, size, share):
    law, count = stats.genpareto(xi), 300
    limit, truth = law.isf(share), law.ppf(0.99)
    places, exceeded = [], []
    for values in draw(xi, (count, size), 1):
        posterior = lomax.fit([np.minimum(values, limit)], censored=[values > limit])
        places.append(posterior.quantile(0.99)[0].cdf(truth))
        exceeded.append(law.sf(posterior.predictive[0].ppf(0.9)))
    covered = np.mean(np.abs(np.array(places) - 0.5) < 0.475)
    assert covered > 0.95 - simulate.tolerance() * np.sqrt(0.95 * 0.05 / count)
    if not share:
        assert np.mean(exceeded) == pytest.approx(0.1, rel=0.15)


def test_rainfall_and_waves_agree_with_the_published_fits():
    rain = lomax.fit([data.load("rain")["rain"]], threshold=30, years=17_531 / 365)
    assert (rain.tail[0].xi.median(), rain.tail[0].sigma.median()) == pytest.approx(
        (0.184, 7.44), rel=0.02, abs=0.02
    )
    assert rain.return_level(100)[0].ppf(LEVELS) == pytest.approx([81, 106, 185], rel=0.07)
    waves = lomax.fit([data.load("wavesurge")["wave"]], threshold=6.08)
    assert waves.quantile(0.999)[0].ppf(LEVELS) == pytest.approx([10.5, 11.3, 13.5], rel=0.05)


def test_real_motor_claims_give_the_maximum_likelihood_shape(external_data):
    claims = np.loadtxt(external_data / "secura.csv", delimiter=",", skiprows=1)[:, 1]
    posterior = lomax.fit([claims], threshold=2.5e6)
    xi, _, _ = stats.genpareto.fit(claims[claims > 2.5e6] / 1e6 - 2.5, floc=0)
    assert posterior.tail[0].xi.median() == pytest.approx(xi, abs=0.04)


def test_yearly_figures_refuse_what_the_record_cannot_give():
    values = 1 + draw(0.3, 40)
    with pytest.raises(InputError, match="length of the record"):
        lomax.fit([values]).return_level(100)
    with pytest.raises(InputError, match=r"spacing of exceedances.*once in 2 years"):
        lomax.fit([values], years=80).return_level(1.5)
    with pytest.raises(InputError, match="greatest deductible, 1"):
        lomax.fit([values], deductibles=[1], years=80).yearly_cost(0.5, 3)
    with pytest.raises(InputError, match="a tail of its own needs 2"):
        lomax.fit([values, [3.0]], "jeffreys").quantile(0.9)[1]


def test_simulated_coverage_exposes_the_shared_model_and_clears_the_default():
    groups = draw(-0.3, (1, 300))
    figures = {"quantile": lambda p: p.quantile(0.99), "level": lambda p: p.return_level(50)}
    own, shared = (
        lomax.risk_coverage(lomax.fit(groups, years=30, risk=risk), figures, replications=count, rng=1)
        for risk, count in (("own", 100), ("shared", 10))
    )
    assert own["coverage"].min() > 0.85 > 0.3 > shared["coverage"].max()
    assert own["xi"][:3].is_monotonic_increasing


def test_simulated_samples_keep_the_limits_and_deductibles():
    floors = np.tile([0.0, 1.0], 100)
    values, limits = floors + (1 + floors / 2) * draw(0.5, 200), floors + np.repeat([2.0, 20.0], 100)
    posterior = lomax.fit(
        [np.minimum(values, limits)], censored=[values > limits], deductibles=[floors], years=5
    )
    figures = {"cost": lambda p: p.yearly_cost(2, 9), "chance": lambda p: p.exceedance(3)}
    study = lomax.risk_coverage(posterior, figures, level=0.5, replications=100, rng=1)
    np.testing.assert_allclose(study[["below", "above"]].mean(), 0.25, atol=0.09)


def test_a_batch_gives_each_sample_the_probability_of_its_own_fit():
    values = draw(0.5, 900)
    fits = [
        lomax.fit([draw(-0.4, 50)]),
        lomax.fit([draw(2.0, 3)]),
        lomax.fit([np.minimum(values, 4)], censored=[values > 4]),
        lomax.fit([1 + draw(0.1, 30)], deductibles=[1]),
    ]
    batch = OwnJoint(*(fit.groups[0] for fit in fits))
    points = np.array([0.003, 0.1])
    together = LogChance(batch, np.log(2)).mass_and_pdf(np.log(points), np.zeros(2, bool))[0]
    alone = [fit.exceedance(2)[0].cdf(points) for fit in fits]
    np.testing.assert_allclose(together.reshape(2, -1).T, alone, rtol=0, atol=2e-5)
