"""Noise that changes, is skewed, is shared within groups, or hides its outliers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from calibayes import data, regression
from calibayes.errors import CalibrationWarning
from calibayes.regression.simulation import DESIGNS, simulate_line
from calibayes.results import Caution

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


def coverage(draw, count, truth=1, term=1, **options):
    generator = np.random.default_rng(0)
    fits = (regression.fit(draw(generator), "y", **{"linear": "x"} | options) for _ in range(count))
    return np.mean([row.lower < truth < row.upper for row in (fit.interval().iloc[term] for fit in fits)])


@pytest.mark.parametrize("design", list(DESIGNS)[2:5])
def test_slopes_cover_when_the_noise_changes(design):
    assert 0.91 < coverage(lambda rng: simulate_line(200, design, rng), 250) < 0.99


def test_slopes_cover_when_the_model_of_the_noise_is_wrong():
    """The noise depends on a product, which no sum of components can give."""

    def draw(rng):
        x, w, e = rng.standard_normal((3, 200))
        return pd.DataFrame({"x": x, "w": w, "y": x + e * np.exp(np.tanh(2 * x * w))})

    assert coverage(draw, 250, linear=["x", "w"]) > 0.91


def test_standard_errors_are_right_when_heavy_tails_hide_a_wrong_model_of_the_noise():
    """The noisy rows have both the most leverage and the flattest likelihood."""
    generator, ratios = np.random.default_rng(0), []
    for _ in range(200):
        x, w = generator.standard_normal((2, 1000))
        y = generator.standard_t(3, 1000) * np.exp(1.5 * np.tanh(2 * x * w))
        slopes = regression.fit(pd.DataFrame({"x": x, "w": w, "y": y}), "y", ["x", "w"]).summary()[1:]
        ratios.append(1.96 * slopes.estimate / (slopes.upper - slopes.estimate))
    assert np.std(ratios) == pytest.approx(1, abs=0.15)


def test_two_unequal_groups_get_about_welchs_interval():
    y = stats.norm.ppf(np.r_[np.arange(0.5, 20) / 20, np.arange(0.5, 180) / 180]) * np.repeat(
        [3, 1], [20, 180]
    )
    row = regression.fit(pd.DataFrame({"x": np.arange(200) < 20, "y": y}), "y", "x").interval().iloc[1]
    welch = stats.ttest_ind(y[:20], y[20:], equal_var=False).confidence_interval()
    assert row.upper - row.lower == pytest.approx(welch.high - welch.low, rel=0.04)


def test_adjusted_residuals_are_free_of_the_groups_and_of_one_size():
    generator = np.random.default_rng(0)
    group, x = np.repeat(np.arange(20), 50), generator.uniform(0, 2, 1000)
    errors = generator.standard_normal(1000)
    frame = pd.DataFrame({"g": group, "x": x, "y": generator.normal(0, 9, 20)[group] + errors * np.exp(x)})
    assert np.corrcoef(regression.fit(frame, "y", "x", groups="g").adjusted_residuals.y, errors)[0, 1] > 0.95


def test_a_category_keeps_its_average_effect_when_that_is_larger_in_the_noisy_rows():
    def draw(rng):
        t, x = rng.uniform(-1, 1, 200), rng.integers(0, 2, 200)
        return pd.DataFrame({"x": x, "t": t, "y": x * (1 + t) + rng.normal(0, np.exp(1.2 * t) / 2)})

    assert coverage(draw, 100, linear=["x", "t"]) > 0.88


def test_a_category_of_one_row_has_the_interval_of_one_heavy_tailed_error():
    def draw(rng):
        return pd.DataFrame({"x": np.arange(100) == 0, "y": rng.standard_t(2, 100)})

    assert coverage(draw, 300, truth=0) > 0.92


@pytest.mark.parametrize("formula", [False, True])
def test_each_level_of_a_category_gets_its_own_noise(formula):
    kind = np.repeat(list("abcd"), 200)
    sizes = np.repeat([5, 1, 1, 0.2], 200)
    frame = pd.DataFrame({"kind": kind, "y": np.random.default_rng(0).normal(0, sizes)})
    fit = regression.fit(frame, formula="y ~ kind") if formula else regression.fit(frame, "y", "kind")
    assert fit.noise_terms == ["kind"]
    np.testing.assert_allclose(fit.noise * np.sqrt(fit.scale.y["y"]), sizes, rtol=0.2)


def test_each_response_has_its_own_prediction_band():
    generator = np.random.default_rng(0)
    x = generator.uniform(1, 10, 2000)
    frame = pd.DataFrame({"x": x, "even": generator.normal(x), "fan": generator.normal(x, x)})
    band = regression.fit(frame, ["even", "fan"], "x").predict_interval(pd.DataFrame({"x": [2, 9]}))
    np.testing.assert_allclose((band.upper - band.lower) / 3.92, [1, 2, 1, 9], rtol=0.15)


def test_skewed_errors_get_a_lopsided_interval_and_both_centres():
    generator = np.random.default_rng(0)
    x = generator.uniform(1, 5, 4000)
    frame = pd.DataFrame({"x": x, "y": x * generator.exponential(1, 4000)})
    with pytest.warns(CalibrationWarning, match="skewed"):
        fit = regression.fit(frame, "y", "x")
    row = fit.predict_interval(pd.DataFrame({"x": [3]})).iloc[0]
    assert row.lower == pytest.approx(stats.expon.ppf(0.025, scale=3), abs=0.1)
    assert row.upper == pytest.approx(stats.expon.ppf(0.975, scale=3), rel=0.1)
    assert row["mean"] == pytest.approx(3, rel=0.05) and row.typical == row.estimate < 2.4


def test_the_mean_is_least_squares_with_robust_errors():
    from statsmodels.formula.api import ols

    frame = simulate_line(3000, "proportional, normal", np.random.default_rng(0))
    ours, peer = (
        regression.fit(frame, "y", "x").summary(target="mean"),
        ols("y ~ x", frame).fit(cov_type="HC2"),
    )
    np.testing.assert_allclose(ours.estimate, peer.params)
    np.testing.assert_allclose(ours.upper - ours.estimate, 1.96 * peer.bse, rtol=0.03)


def nested(rng, groups=20):
    group = np.repeat(np.arange(groups), rng.integers(1, 12, groups))
    x, shared = rng.standard_normal((2, groups))[:, group]
    w, own = rng.standard_normal((2, len(group)))
    return pd.DataFrame({"x": x, "w": w, "g": group, "y": x + w + shared + own})


def test_groups_restore_the_level():
    assert coverage(nested, 200, groups="g") > 0.91 > 0.8 > coverage(nested, 100)


def test_groups_agree_with_a_mixed_model_and_with_the_sampler():
    from statsmodels.formula.api import mixedlm

    frame = nested(np.random.default_rng(1), 150)
    fit = regression.fit(frame, "y", ["x", "w"], errors="normal", groups="g")
    peer = mixedlm("y ~ x + w", frame, groups="g").fit()
    np.testing.assert_allclose(fit.coefficients.y, peer.fe_params, atol=1e-3)
    assert fit.group_spread.y**2 == pytest.approx(peer.cov_re.iloc[0, 0], rel=0.03)
    draws = regression.fit(frame, "y", ["x", "w"], groups="g").sample(600, rng=1, warmup=20)
    np.testing.assert_allclose(draws.coefficients.std(axis=0)[:, 0], peer.bse_fe, rtol=0.15)


def test_the_log_score_of_a_new_group_is_a_density():
    frame = nested(np.random.default_rng(1))
    fit = regression.fit(frame.assign(y=frame.y + 20 * (frame.index % 15 == 0)), "y", "x", groups="g")
    y = np.sinh(np.linspace(-12, 12, 2001))
    assert np.trapezoid(np.exp(fit.log_score(pd.DataFrame({"x": 0.5, "y": y}))), y) == pytest.approx(
        1, abs=1e-3
    )


def test_differences_between_groups_are_not_taken_for_a_curve():
    generator = np.random.default_rng(2)
    frames = [nested(generator) for _ in range(30)]
    alone, grouped = (
        np.mean(
            [
                regression.fit(one, "y", "w", "x", groups=g).log_bayes_factor["x"] > np.log(10)
                for one in frames
            ]
        )
        for g in (None, "g")
    )
    assert grouped < 0.1 < 0.3 < alone


@pytest.mark.parametrize("order", range(5))
def test_the_masked_outliers_of_wood_are_found_in_any_order_and_units(order):
    wood = data.load("wood").sample(frac=1, random_state=order) * np.where(np.arange(6) == order, -100, 1)
    assert sorted(regression.fit(wood, formula="y ~ .").set_aside + 1) == [4, 6, 8, 19]


def test_a_cluster_that_is_far_only_in_a_combination_of_terms_is_found():
    generator = np.random.default_rng(0)
    x, gap, e = generator.standard_normal((3, 200))
    frame = pd.DataFrame({"a": x, "b": x + gap / 5, "y": 2 * x + gap / 5 + e / 10})
    frame.loc[:29] = generator.normal([1, -1, 3], 0.05, (30, 3))
    fit = regression.fit(frame, "y", ["a", "b"])
    assert list(fit.set_aside) == list(range(30))
    np.testing.assert_allclose(fit.coefficients.y[1:], 1, atol=0.15)


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        (lambda rng, x: rng.normal(size=400), "no clear departure"),
        (lambda rng, x: rng.uniform(size=400), "lighter tails"),
        (lambda rng, x: rng.standard_t(3, 400), "heavier tails"),
        (lambda rng, x: rng.normal(5 * rng.integers(0, 2, 400)), "humps"),
        (lambda rng, x: -rng.exponential(size=400), "long lower tail"),
        (lambda rng, x: rng.normal(np.linspace(0, 1.5, 400)), "drift"),
        (lambda rng, x: rng.normal(x**2), "not straight"),
    ],
)
def test_the_notes_fit_the_residuals(errors, words):
    generator = np.random.default_rng(1)
    x = generator.normal(size=400)
    assert words in " ".join(
        regression.fit(pd.DataFrame({"x": x, "y": x + errors(generator, x)}), "y", "x").notes
    )


def test_cautions_are_rare_on_data_that_fit_even_if_sorted():
    generator = np.random.default_rng(0)
    frames = (simulate_line(100, "constant, normal", generator) for _ in range(200))
    fits = [
        regression.fit(frame.sort_values("xy"[place % 2]), "y", "x") for place, frame in enumerate(frames)
    ]
    assert np.mean([any(isinstance(note, Caution) for note in fit.notes) for fit in fits]) < 0.04
    assert np.mean([bool(fit.noise_terms) for fit in fits]) < 0.04


def test_pure_noise_has_no_effect():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["x", "y"])
    notes = " ".join(regression.fit(frame, "y", smooth="x").notes)
    assert "No effect of 'x' was found" in notes and "evidence" not in notes


def test_least_squares_warns_of_noise_that_changes():
    frame = simulate_line(200, "proportional, normal", np.random.default_rng(0))
    with pytest.warns(CalibrationWarning, match="noise changes with 'x'"):
        regression.fit(frame, "y", "x", errors="normal")


@pytest.mark.parametrize(("curve", "most"), [(lambda t: np.sin(6 * t), 9), (lambda t: 3 * abs(t - 0.4), 25)])
def test_a_large_sample_learns_the_order_of_smoothness(curve, most):
    generator = np.random.default_rng(0)
    t = generator.uniform(size=5000)
    frame = pd.DataFrame({"t": t, "y": generator.normal(curve(t), 0.3)})
    fit = regression.fit(frame, "y", smooth="t")
    assert fit.flexibility["t"] < most + 1 and (fit.predict(frame).y - curve(t)).std() < 0.025
