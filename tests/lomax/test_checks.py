import numpy as np
import pytest
from scipy import integrate, stats

from calibayes import lomax
from calibayes.errors import InputError
from calibayes.lomax.likelihood import maximum_likelihood


def pareto(generator, shape, size):
    return np.expm1(generator.exponential(size=size) / shape)


def test_the_checks_rarely_reject_a_true_model():
    generator, p_values = np.random.default_rng(1), []
    for _ in range(250):
        groups = [np.minimum(pareto(generator, 0.7, 60), 200), pareto(generator, 1.5, 40)]
        posterior = lomax.fit(groups, censored=[x == 200 for x in groups])
        tails = lomax.tail_fit(posterior)
        p_values.append([lomax.shared_scale(posterior).p_value, *tails["p_bands"], *tails["p_largest"]])
    rejected = (np.array(p_values) < 0.05).mean(axis=0)
    assert rejected.max() < 0.1
    assert rejected[0] > 0.015


def test_exponential_data_rarely_look_heavy_and_lomax_data_do():
    generator = np.random.default_rng(2)
    light = [lomax.heavy_tail(lomax.fit(generator.exponential(size=(2, 40)))).p_value for _ in range(200)]
    assert np.mean(np.array(light) < 0.05) < 0.08
    assert lomax.heavy_tail(lomax.fit([pareto(generator, 1, 100)])).p_value < 1e-6


def test_the_statistics_agree_with_scipys_fits():
    generator = np.random.default_rng(3)
    x, y = pareto(generator, 1, 80), 4 * pareto(generator, 2, 60)
    apart = [stats.lomax.logpdf(z, *stats.lomax.fit(z, floc=0)).sum() for z in (x, y)]
    together = max(
        sum(stats.lomax.logpdf(z, 1 / np.log1p(z / scale).mean(), 0, scale).sum() for z in (x, y))
        for scale in np.geomspace(0.5, 8, 400)
    )
    assert lomax.shared_scale(lomax.fit([x, y])).statistic == pytest.approx(
        2 * (sum(apart) - together), abs=1e-3
    )
    exponential = stats.expon.logpdf(x, scale=x.mean()).sum()
    assert lomax.heavy_tail(lomax.fit([x])).statistic == pytest.approx(2 * (apart[0] - exponential), abs=1e-3)


def test_the_standard_error_of_the_estimate_approaches_the_information_bound():
    peak = maximum_likelihood(pareto(np.random.default_rng(4), 1, (20, 5000)))
    assert peak.se.mean() == pytest.approx(np.sqrt(12 / 5000), rel=0.02)
    assert np.abs(peak.log_rate / peak.se).max() < 4


@pytest.mark.parametrize(
    "draw",
    [
        lambda generator: generator.lognormal(0, 1, 1000),
        lambda generator: generator.weibull(0.5, 1000),
        lambda generator: generator.uniform(size=200),
    ],
    ids=["lognormal", "weibull", "uniform"],
)
def test_other_laws_fail_the_band_check(draw):
    assert lomax.tail_fit(lomax.fit([draw(np.random.default_rng(5))]))["p_bands"][0] < 0.01


def test_a_wild_value_fails_the_check_of_the_largest():
    values = np.append(pareto(np.random.default_rng(6), 2, 200), 1e6)
    assert lomax.tail_fit(lomax.fit([values]))["p_largest"][0] < 0.001


def test_estimates_stay_level_as_the_threshold_rises():
    generator = np.random.default_rng(7)
    posterior = lomax.fit(
        {"big": 3 * pareto(generator, 1.5, 4000), "small": 3 * pareto(generator, 1.5, 30)}, threshold=1
    )
    table = lomax.stability(posterior, level=0.999)
    truth = np.where(table["parameter"] == "shape", 1.5, 3)
    assert ((table["lower"] < truth) & (truth < table["upper"])).all()
    assert table["threshold"].nunique() == 8 > (table["group"] == "small").sum()
    with pytest.raises(InputError, match="at least 1"):
        lomax.stability(posterior, [0.5])


@pytest.mark.parametrize("layer", [(2, 5), (4, 1e4)])
def test_the_predictive_cost_of_a_layer_is_the_mean_of_its_posterior(layer):
    posterior = lomax.fit([pareto(np.random.default_rng(8), 1, 200)], threshold=2)
    cost = posterior.layer_cost(*layer)[0]
    amounts = np.geomspace(*cost.ppf([1e-9, 1 - 1e-9]), 1001)
    mean = amounts[0] + integrate.simpson(cost.sf(amounts), x=amounts)
    assert posterior.predictive[0].layer_mean(*layer) == pytest.approx(mean, rel=1e-3)
