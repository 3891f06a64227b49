"""The model check, its notes, and the interval that allows for heavy tails."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats
from statsmodels.stats.diagnostic import normal_ad
from statsmodels.tsa.stattools import acf

from calibayes import data, errorfn
from calibayes.errors import CalibrationWarning, InputError
from calibayes.results import Caution
from calibayes.trial.errorfn import DEPARTURES, rows

X = errorfn.draw(2.0, 30, rng=1)
RNG = np.random.default_rng(3)


def caution(x, *arguments, **options):
    with pytest.warns(CalibrationWarning) as caught:
        post = errorfn.fit(x, *arguments, **options)
    cautions = [note for note in post.notes if isinstance(note, Caution)]
    assert [str(warning.message) for warning in caught] == cautions
    return " ".join(cautions)


def test_sound_data_raise_no_warning():
    with warnings.catch_warnings(action="error"):
        post = errorfn.fit(X + 3, centre=3)
    assert post.model_fits
    assert len(post.notes) == 1
    assert post.notes[0].count("p = ") == 4


def test_many_samples_are_checked_only_on_request():
    with warnings.catch_warnings(action="error"):
        post = errorfn.fit([X, X + 3])
    assert post.model_fits.tolist() == [True, False]
    assert "1 of 2 samples" in post.notes[0]


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (RNG.standard_t(3, 300), "heavier tails"),
        (np.append(RNG.normal(size=40), 30), "outliers"),
        (RNG.uniform(size=300), "as if bounded"),
        (RNG.normal(RNG.choice([-3, 3], 200)), "humps"),
        (RNG.exponential(size=200), "on the high side"),
        (-np.abs(RNG.normal(size=200)), "on the low side"),
        (RNG.normal(np.linspace(1, -1, 100)), "trend falls"),
        (RNG.normal(np.resize([1, -1], 100)), "correlation of -0."),
        (data.load("morley").Speed, "correlation of 0.54 with the next"),
    ],
)
def test_the_caution_names_the_departure(x, words):
    assert words in caution(x, centre=None)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda rng: rng.uniform(size=400), "as if bounded"),
        (lambda rng: rng.uniform(size=400).round(1), "as if bounded"),
        (lambda rng: rng.normal(rng.choice([-2.5, 2.5], 400)), "humps"),
        (lambda rng: rng.normal(rng.choice([0, 0, 0, 7], 400)), "humps"),
        (lambda rng: rng.lognormal(size=400), "on the high side"),
        (lambda rng: rng.laplace(size=400), "heavier tails"),
    ],
)
def test_each_shape_gets_its_own_words(draw, words):
    with warnings.catch_warnings(action="ignore"):
        notes = [errorfn.fit(draw(np.random.default_rng(seed)), centre=None).notes for seed in range(40)]
    shapes = [note for found in notes for note in found if "not normal in shape" in note]
    assert len(shapes) > 30
    assert np.mean([words in note for note in shapes]) >= 0.85


def test_each_fault_has_its_own_short_caution():
    with pytest.warns(CalibrationWarning) as caught:
        errorfn.fit(np.random.default_rng(0).exponential(size=300) + np.arange(300) / 200)
    cautions = [str(warning.message) for warning in caught]
    assert [note.split()[2] for note in cautions] == ["drift:", "error,", "are"]
    assert max(map(len, cautions)) < 250


def test_bias_and_a_conflicting_prior_are_cautions():
    assert f"σ = {X.std(ddof=1):.4g}" in caution(X + 3)
    assert "far from zero" in caution([5, 5, 5])
    assert "far from zero" in caution(X + 3, censored=X > 0.3)
    assert "too few" in caution(X / 1000, errorfn.chi(2))
    assert "prior alone" in caution([0, 0], errorfn.maxwell(1))


def test_drift_is_seen_through_censoring():
    x = np.random.default_rng(1).normal(np.linspace(-1, 1, 80))
    assert "trend rises" in caution(x.clip(-1, 1), censored=abs(x) > 1)


def test_what_was_not_tested_is_said():
    assert "too few distinct values to test the normal shape or independence" in errorfn.fit(X[:5]).notes[1]
    assert "shape was not tested" in errorfn.fit(X.clip(-0.4, 0.4), censored=abs(X) > 0.4).notes[-1]


def test_the_checks_agree_with_scipy_and_statsmodels():
    x = np.random.default_rng(4).standard_t(6, (60, 40))
    check, lines = errorfn.fit(x).check, [stats.linregress(np.arange(40), row) for row in x]
    assert_allclose(check.mean_pvalue, stats.ttest_1samp(x, 0, axis=1).pvalue)
    assert_allclose(check.shape_pvalue, [normal_ad(row)[1] for row in x], rtol=1e-6)
    assert_allclose(check.kurtosis, stats.kurtosis(x, axis=1, fisher=False))
    assert_allclose(check.skewness, stats.skew(x, axis=1))
    assert_allclose(check.drift, [39 * line.slope for line in lines])
    assert_allclose(check.drift_pvalue, [line.pvalue for line in lines])
    assert_allclose(check.autocorrelation, [acf(row, nlags=1)[1] for row in x])


@pytest.mark.parametrize("size", [8, 20, 100])
def test_sound_samples_are_rarely_flagged(size):
    check = errorfn.fit(errorfn.draw(1.0, (20_000, size), rng=5)).check
    assert 0.009 < 1 - check.fits.mean() < 0.019
    assert np.mean(check.autocorrelation_pvalue < 0.05) == pytest.approx(0.05, abs=0.007)


def test_moderate_autocorrelation_is_usually_found():
    x = signal.lfilter([1], [1, -0.5], errorfn.draw(1.0, (500, 100), rng=6))
    assert errorfn.fit(x, centre=None).check.autocorrelated.mean() > 0.9


@pytest.mark.parametrize("centre", [0, None])
@pytest.mark.parametrize("size", [30, 200])
@pytest.mark.parametrize(
    ("law", "least", "most"), [(stats.norm(), 0.93, 0.98), (stats.t(5), 0.9, 1), (stats.laplace(), 0.9, 1)]
)
def test_the_robust_interval_holds_its_level(law, least, most, size, centre):
    x = law.rvs((4000, size), np.random.default_rng(7))
    upper, lower = errorfn.sigma(errorfn.fit(x, centre=centre).robust_interval())
    assert least < np.mean((lower < law.std()) & (law.std() < upper)) < most


@given(st.integers(0, 999), st.integers(2, 60), st.integers(-130, 130))
def test_the_robust_interval_holds_the_exact_one_and_follows_the_unit(seed, size, exponent):
    x, unit = np.random.default_rng(seed).standard_t(2, (1, size)), 10.0**exponent
    (low, high), (lower, upper) = errorfn.fit(x).robust_interval(), errorfn.fit(x).interval()
    assert low <= lower < upper <= high
    assert_allclose(np.multiply(errorfn.fit(x * unit).robust_interval(), unit), [low, high])


@pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")
def test_a_censored_fit_is_widened_too():
    x = np.random.default_rng(8).standard_t(3, 400)
    exact, censored = errorfn.fit(x), errorfn.fit(np.append(x, 0.0), censored=np.arange(401) == 400)
    assert np.ptp(censored.robust_interval()) > 1.5 * np.ptp(censored.interval())
    assert_allclose(censored.robust_interval(), exact.robust_interval(), rtol=1e-3)


def test_a_sum_of_squares_gives_no_robust_interval():
    with pytest.raises(InputError, match="needs the errors"):
        errorfn.Posterior(20, 3.0).robust_interval()


def test_every_departure_of_the_trial_has_unit_variance():
    for draw in DEPARTURES.values():
        assert draw(np.random.default_rng(9), (4000, 50)).std() == pytest.approx(1, abs=0.015)


def test_the_trial_measures_the_classical_intervals_exact_coverage():
    found = rows(200, 1).set_index(["departure", "routine"])
    assert found.achieved["none", "χ² interval"] == pytest.approx(0.95, abs=0.05)
    assert found.achieved["Laplace errors"].idxmax() == "calibayes.errorfn"


@pytest.mark.parametrize("step", [0.5, 1])
def test_rounding_is_no_misfit_and_hides_no_heavy_tail(step):
    generator = np.random.default_rng(1)
    normal, heavy = generator.normal(size=(300, 200)), generator.standard_t(3, (300, 200))
    assert errorfn.fit(np.round(normal / step) * step).model_fits.mean() > 0.96
    assert errorfn.fit(np.round(heavy / step) * step).model_fits.mean() < 0.15
