import warnings

import numpy as np
import pytest
from scipy import integrate, stats

from calibayes import CalibrationWarning, data, lomax
from calibayes.errors import InputError
from calibayes.lomax.likelihood import maximum_likelihood
from calibayes.results import Caution

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.CalibrationWarning")


def pareto(generator, shape, size):
    return np.expm1(generator.exponential(size=size) / shape)


def test_the_checks_rarely_reject_a_true_model():
    generator, p_values = np.random.default_rng(1), []
    for _ in range(250):
        groups = [np.minimum(pareto(generator, 0.7, 60), 200), pareto(generator, 1.5, 40)]
        posterior = lomax.fit(groups, censored=[x == 200 for x in groups])
        tails = lomax.tail_fit(posterior)
        drifts = lomax.drift(posterior)["p_drift"]
        p_values.append(
            [lomax.shared_scale(posterior).p_value, *tails["p_bands"], *tails["p_largest"], *drifts]
        )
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
        lambda generator: generator.normal(10, 1, 200),
    ],
    ids=["lognormal", "weibull", "normal"],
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
    truth = table["parameter"].map({"shape": 1.5, "xi": 1 / 1.5, "scale less threshold": 3})
    assert ((table["lower"] < truth) & (truth < table["upper"])).all()
    assert table["threshold"].nunique() == 8 > table["threshold"][table["group"] == "small"].nunique()
    with pytest.raises(InputError, match="at least 1"):
        lomax.stability(posterior, [0.5])


@pytest.mark.parametrize("layer", [(2, 5), (4, 1e4)])
def test_the_predictive_cost_of_a_layer_is_the_mean_of_its_posterior(layer):
    posterior = lomax.fit([pareto(np.random.default_rng(8), 1, 200)], threshold=2)
    cost = posterior.layer_cost(*layer)[0]
    amounts = np.geomspace(*cost.ppf([1e-9, 1 - 1e-9]), 1001)
    mean = amounts[0] + integrate.simpson(cost.sf(amounts), x=amounts)
    assert posterior.predictive[0].layer_mean(*layer) == pytest.approx(mean, rel=1e-3)


@pytest.mark.parametrize("xi", [-0.4, 0.01, 1])
def test_data_that_fit_rarely_get_a_caution(xi):
    generator, count = np.random.default_rng(9), 0
    for _ in range(200):
        # Deductibles and limits that rise down the file are no drift.
        deductibles = np.linspace(0, 0.5, 100)
        values = deductibles + (1 + xi * deductibles) * stats.genpareto.rvs(
            xi, size=100, random_state=generator
        )
        limits = np.linspace(1, 6, 100)
        posterior = lomax.fit(
            [np.minimum(values, limits)], censored=[values > limits], deductibles=[deductibles]
        )
        count += bool(posterior.cautions)
    assert count < 12


def test_a_drift_is_a_warning_unless_the_data_were_sorted():
    values = pareto(np.random.default_rng(10), 3, 300) * np.linspace(1, 5, 300)
    with pytest.warns(CalibrationWarning, match="drift in the data: the values grow"):
        lomax.fit([values])
    assert "shrink" in lomax.fit([values[::-1]]).notes[0]
    assert lomax.fit([np.sort(values)]).cautions == ()
    assert lomax.drift(lomax.fit([np.sort(values), values]))["p_drift"].isna().all()


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ([np.random.default_rng(1).uniform(size=300) ** 1.5], "is bounded"),
        (np.random.default_rng(1).pareto(2, (2, 300)) * [[1], [10]], "do not share a scale"),
    ],
)
def test_a_wrong_shared_model_is_a_caution_only_where_the_risk_figures_use_it(groups, words):
    for risk in ("own", "shared"):
        (note,) = [note for note in lomax.fit(groups, risk=risk).notes if words in note]
        assert isinstance(note, Caution) == (risk == "shared")


def test_real_data_that_fit_raise_no_warning():
    claims = dict(iter(data.load("danish_excess5").groupby("group")["value"]))
    with warnings.catch_warnings(action="error"):
        lomax.fit(claims)
        lomax.fit([data.load("rain")["rain"]], threshold=30)
        lomax.fit([data.load("wavesurge")["wave"]], threshold=6.08)
