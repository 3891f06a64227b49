import numpy as np
import pytest
from scipy import integrate, stats

from calibayes import lomax, simulate
from calibayes.errors import InputError
from calibayes.lomax.fast.censored import censored_cdf, draw_censored
from calibayes.lomax.groups import as_groups
from calibayes.lomax.limits import Limits, hidden_share

PRIORS = ["jeffreys", "matching"]

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.CalibrationWarning")


@pytest.mark.parametrize(
    ("shapes", "sizes", "share"),
    [
        ((0.5, 1), (30, 30), 0.2),
        ((0.5, 1), (4, 4), 0.3),
        ((0.05, 1, 2), (30, 10, 8), 0.5),
        ((30, 50), (500, 500), 0.2),
        ((1,), (2000,), 0.9),
        ((5, 5), (30, 30), (0, 0.1)),
    ],
)
def test_the_simulation_computes_what_fit_computes(shapes, sizes, share):
    fast = censored_cdf(shapes, sizes, share, PRIORS, 6, np.random.default_rng(1))
    logs, flags, _ = draw_censored(shapes, sizes, share, 6, np.random.default_rng(1))
    for (row, column), value in np.ndenumerate(fast):
        arguments = [np.exp(group[row]) for group in logs], PRIORS[column], [group[row] for group in flags]
        if np.isnan(value):
            with pytest.raises(InputError, match="improper"):
                lomax.fit(*arguments)
        else:
            assert lomax.fit(*arguments).rate.cdf(1) == pytest.approx(value, abs=1e-4)


def test_each_group_loses_its_share():
    _, flags, _ = draw_censored((0.5, 3), (100, 100), (0.1, 0.4), 1000, np.random.default_rng(1))
    assert [group.mean() for group in flags] == pytest.approx([0.1, 0.4], abs=0.007)
    with pytest.raises(InputError, match="share"):
        draw_censored((0.5, 3), (100, 100), 1.0, 1, np.random.default_rng(1))


def test_the_default_prior_matches_under_a_fixed_limit():
    study = lomax.coverage((0.5, 1), (30, 30), 15_000, rng=3, priors=["matching"], censoring=0.2)
    assert np.abs(study["coverage"] - study["probability"]).max() < 0.01


def test_the_default_prior_matches_when_every_value_has_its_own_limit():
    generator, cdf = np.random.default_rng(4), []
    for _ in range(400):
        values = np.expm1(generator.exponential(size=(2, 40)) / [[0.5], [1]])
        limits = generator.lognormal(1, 1, size=(2, 40))
        cdf.append(lomax.fit(np.minimum(values, limits), censored=values > limits).rate.cdf(1))
    # The prior without its adjustment gives a mean near 0.43.
    assert abs(np.mean(cdf) - 0.5) < simulate.tolerance() * np.sqrt(1 / 12 / 400)


@pytest.mark.parametrize(("shape", "share"), [(1.5, 0.9), (1.5, 0.95), (5, 0.7), (10, 0.95), (20, 0.95)])
def test_the_rates_interval_covers_under_heavy_censoring(shape, share):
    study = lomax.coverage(
        [shape], [200], 1000, 1, priors=["matching"], probabilities=(0.025, 0.975), censoring=share
    )
    assert np.diff(study["coverage"]) > 0.95


def test_the_hidden_share_is_the_kaplan_meier_survival_at_the_greatest_limit():
    values, flags = np.arange(1.0, 9), np.array([0, 1, 0, 0, 1, 1, 0, 0], dtype=bool)
    expected = stats.ecdf(stats.CensoredData.right_censored(values, flags)).sf.evaluate(6)
    assert hidden_share(as_groups([values, values], [flags])) == pytest.approx(expected / 2)


def test_flags_that_censor_nothing_change_nothing():
    groups = [[1, 2, 30, 400], [1, 3, 5, 70]]
    assert lomax.fit(groups, censored=[[False] * 4] * 2).rate.median() == lomax.fit(groups).rate.median()
    left, slope = Limits(np.array([np.inf]), np.ones(1)).effect(np.zeros(5), np.array([-9.0, 0, 3, 9, 90]))
    np.testing.assert_allclose(left, 1, rtol=1e-9)
    np.testing.assert_allclose(slope, 0, atol=1e-12)


def test_the_law_of_the_limits_is_the_reverse_kaplan_meier_estimate():
    values, flags = np.arange(1.0, 9), np.array([0, 1, 0, 0, 1, 1, 0, 0], dtype=bool)
    limits = Limits.estimate(*as_groups([values], [flags]))
    expected = stats.ecdf(stats.CensoredData.right_censored(values, ~flags)).cdf.evaluate([2, 5, 6])
    np.testing.assert_allclose(np.exp(limits.log_limits), [2, 5, 6, np.inf])
    np.testing.assert_allclose(np.cumsum(limits.probabilities), [*expected, 1])


@pytest.mark.parametrize("shape", [0.3, 29, 31, 1e7])
def test_information_under_several_limits_matches_quadrature(shape):
    hazards, chances = np.array([0.3, 2.0]), np.array([0.25, 0.75])

    def moment(k):
        parts = [
            integrate.quad(lambda t: (shape * np.expm1(-t / shape)) ** k * np.exp(-t), 0, h)[0]
            for h in hazards
        ]
        return chances @ parts

    left, _ = Limits(np.log(np.expm1(hazards / shape)), chances).effect(np.zeros(1), np.log([shape]))
    expected = (moment(2) - moment(1) ** 2 / moment(0)) / shape**2
    assert left[0] * lomax.information(shape) == pytest.approx(expected, rel=1e-8, abs=0)
