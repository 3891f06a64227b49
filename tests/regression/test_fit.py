"""The working model against independent answers."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from calibayes import data, regression
from calibayes.regression.simulation import LINEAR, RESPONSES, SLOPES, true_surface
from calibayes.regression.tails import FAMILIES

REFERENCE = json.loads((Path(__file__).parent / "fixtures" / "bessel-regression.json").read_text("utf-8"))
LAWS = ["t", "nig", "normal"]

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


def fit_simulated(frame, errors="t"):
    return regression.fit(frame, RESPONSES, LINEAR, ["t"], errors)


def test_normal_errors_give_the_reference_posterior():
    case = REFERENCE["posterior"]
    frame = pd.DataFrame(np.column_stack([case["C"], case["Y"]]), columns=["one", *LINEAR, *RESPONSES])
    fit = regression.fit(frame, RESPONSES, LINEAR, errors="normal")
    np.testing.assert_allclose(fit.coefficients, np.array(case["theta_mean"], float), rtol=1e-12)
    expected = np.array(case["theta_interval_95"], float).reshape(-1, 2)
    np.testing.assert_allclose(fit.interval(0.95)[["lower", "upper"]], expected, rtol=1e-10)
    np.testing.assert_allclose(fit.scale * 9, np.array(case["residual_cross_product"], float), rtol=1e-12)


def test_bayes_factor_matches_the_reference():
    case = REFERENCE["smooth_bayes_factor"]
    matrices = case["X"], case["B"], case["Y"]
    at_one, averaged = (regression.curvature_log_bayes_factor(*matrices, g) for g in (1, None))
    assert at_one == pytest.approx(float(case["log_bf10_at_g_1"]), abs=1e-12)
    assert averaged == pytest.approx(float(case["log_bf10_half_cauchy"]), abs=1e-7)


def test_the_fits_factor_is_the_exact_one_under_normal_errors():
    frame = regression.simulate_rows(80, "normal", rng=1)
    fit = fit_simulated(frame, "normal")
    exact = regression.curvature_log_bayes_factor(
        fit._sample.matrix[:, :4], fit._sample.matrix[:, 4:], frame[RESPONSES]
    )
    assert fit.log_bayes_factor["t"] == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("bend", [0, 0.5])
def test_the_heavy_tailed_factor_is_near_the_samplers(bend):
    """Savage and Dickey: 1/BF is the posterior mean of 1/BF given the mixing variables."""
    frame = regression.simulate_rows(200, "t3", bend, rng=3)
    fit, generator = fit_simulated(frame), np.random.default_rng(0)
    problem = fit._estimate.problem
    chain = regression.gibbs.chain(problem, fit._estimate.solution, generator)
    inverse = []
    for _, state in zip(range(600), chain, strict=False):
        errors = problem.responses - problem.design @ state.coefficients
        distance = np.sum(errors @ np.linalg.inv(state.scale) * errors, axis=1)
        root = np.sqrt(generator.chisquare(state.tail + 2, 200) / (state.tail + distance))[:, None]
        x, y = problem.design * root, problem.responses * root
        inverse.append(np.exp(-regression.curvature_log_bayes_factor(x[:, :4], x[:, 4:], y)))
    assert fit.log_bayes_factor["t"] == pytest.approx(-np.log(np.mean(inverse)), abs=0.8)


def test_one_response_with_normal_errors_is_ordinary_least_squares():
    from statsmodels.formula.api import ols

    cars = data.load("mpg")
    peer, fit = (
        ols("hwy ~ drv + year", cars).fit(),
        regression.fit(cars, "hwy", ["drv", "year"], errors="normal"),
    )
    np.testing.assert_allclose(fit.interval(0.9)[["lower", "upper"]], peer.conf_int(0.1), rtol=1e-7)
    np.testing.assert_allclose(fit.leverage, peer.get_influence().hat_matrix_diag, rtol=1e-6)
    expected = peer.get_prediction(cars.head()).summary_frame()
    for noise, kind in ((True, "obs"), (False, "mean")):
        ours = fit.predict_interval(cars.head(), noise=noise)[["lower", "upper"]]
        np.testing.assert_allclose(ours, expected[[f"{kind}_ci_lower", f"{kind}_ci_upper"]], rtol=1e-7)


@pytest.mark.parametrize("errors", ["t", "nig"])
def test_a_large_sample_gives_the_maximum_likelihood_fit(errors):
    frame = regression.simulate_rows(1500, "t3", bend=0, rng=2)
    x = np.column_stack([np.ones(len(frame)), frame[[*LINEAR, "t"]]])

    def law(tail, scale):
        if errors == "t":
            return stats.t(tail, scale=scale)
        return stats.norminvgauss(tail, 0, scale=scale * np.sqrt(1 + tail))

    best = optimize.minimize(
        lambda p: -law(*np.exp(p[4:])).logpdf(frame.y1 - x @ p[:4]).mean(), [0, 1, 0.5, 0.5, 0.5, 0]
    ).x
    fit = regression.fit(frame, "y1", [*LINEAR, "t"], errors=errors)
    np.testing.assert_allclose(fit.coefficients.y1, best[:4], atol=2e-3)
    np.testing.assert_allclose([fit.tail, np.sqrt(fit.scale.y1["y1"])], np.exp(best[4:]), rtol=0.04)
    fitted = law(fit.tail, np.sqrt(fit.scale.y1["y1"]))
    assert fit.log_score(frame).mean() == pytest.approx(fitted.logpdf(fit.residuals.y1).mean(), abs=1e-3)
    assert FAMILIES[errors].quantile(0.975, 2.5, 1e9) == pytest.approx(law(2.5, 1).ppf(0.975), rel=1e-5)


@pytest.mark.parametrize("errors", LAWS)
def test_the_sampler_agrees_with_the_fast_fit(errors):
    fit = fit_simulated(regression.simulate_rows(300, "t3", rng=4), errors)
    fast, exact = fit.summary(), fit.sample(1200, rng=1, warmup=50).summary()
    width = exact.upper - exact.lower
    assert ((fast.estimate - exact.estimate).abs() < 0.06 * width).all()
    assert ((fast.upper - fast.lower) / width).mean() == pytest.approx(1, abs=0.08)


def test_the_sampler_matches_quadrature_for_a_location():
    y = np.array([-0.9, -0.3, 0.1, 0.2, 0.45, 0.8, 1.1, 7.0])
    centre, scale, tail = np.meshgrid(
        np.linspace(-5, 6, 111), np.geomspace(0.03, 20, 50), np.geomspace(0.5, 200, 41), indexing="ij"
    )
    density = stats.t.pdf(y, tail[..., None], centre[..., None], scale[..., None]).prod(axis=-1)
    draws = regression.fit(pd.DataFrame({"y": y}), "y").sample(8000, rng=1)
    assert draws.coefficients.mean() == pytest.approx(np.average(centre, weights=density), abs=0.06)
    assert np.log(draws.tail).mean() == pytest.approx(np.average(np.log(tail), weights=density), abs=0.35)
    assert np.log(draws.scale).mean() / 2 == pytest.approx(
        np.average(np.log(scale), weights=density), abs=0.15
    )


def test_the_sampler_averages_over_the_roughness():
    fit = fit_simulated(regression.simulate_rows(60, "normal", bend=0.5, rng=2), "normal")
    x, y = fit._sample.matrix, fit._estimate.problem.responses
    grid = np.exp(np.arange(-20, 20, 0.25))
    factors = [regression.curvature_log_bayes_factor(x[:, :4], x[:, 4:], y, g) for g in grid]
    weights = np.exp(factors) * np.sqrt(grid) / (1 + grid)
    penalty = np.diag(np.arange(x.shape[1]) >= 4)
    means = [np.linalg.solve(x.T @ x + penalty / g, x.T @ y) for g in grid]
    chain = regression.gibbs.chain(fit._estimate.problem, fit._estimate.solution, np.random.default_rng(1))
    sampled = np.mean([next(chain).coefficients for _ in range(6000)], axis=0)
    np.testing.assert_allclose(x @ sampled, x @ np.average(means, axis=0, weights=weights), atol=0.03)


def test_the_same_seed_gives_the_same_draws():
    fit = fit_simulated(regression.simulate_rows(50, rng=1))
    first, second, other = (fit.sample(5, rng=seed, warmup=0).coefficients for seed in (1, 1, 2))
    assert (first == second).all() and (first != other).all()


@given(st.lists(st.integers(-30, 30), min_size=5, max_size=5), st.sampled_from(LAWS), st.integers(0, 99))
def test_units_and_row_order_change_nothing(powers, errors, seed):
    frame = regression.simulate_rows(61, rng=seed)
    units = pd.Series(10.0 ** np.array(powers), frame.columns)
    plain, other = fit_simulated(frame, errors), fit_simulated(((frame + 3) * units)[::-1], errors)
    slopes = other.coefficients.iloc[1:].mul(units[[*LINEAR, "t"]], axis=0) / units[RESPONSES]
    np.testing.assert_allclose(slopes, plain.coefficients.iloc[1:], atol=1e-5)
    np.testing.assert_allclose(other.log_bayes_factor, plain.log_bayes_factor, atol=1e-3)
    np.testing.assert_allclose(other.weights[::-1], plain.weights, rtol=1e-4)


def test_each_of_several_curves_is_judged_and_recovered():
    generator = np.random.default_rng(5)
    frame = pd.DataFrame(generator.normal(size=(600, 3)), columns=["a", "b", "c"])
    frame["b"] += frame.a
    frame["c"] = np.exp(frame.c)
    frame["y"] = np.sin(2 * frame.a) + frame.b + np.log(frame.c) + 0.3 * generator.standard_t(3, 600)
    fit = regression.fit(frame, "y", smooth=["a", "b", "c"])
    assert fit.log_bayes_factor["b"] < 0 and fit.log_bayes_factor[["a", "c"]].min() > 50
    assert fit.flexibility["b"] < 3 < fit.flexibility["a"]
    curve = fit.curve("a")
    truth = np.sin(2 * curve.value) - np.sin(2 * frame.a).mean()
    assert ((curve.lower < truth) & (truth < curve.upper)).mean() > 0.8
    assert (curve.upper - curve.lower).median() < 0.3


def test_a_sharp_feature_is_not_taken_for_outliers():
    generator = np.random.default_rng(0)
    t = generator.uniform(size=200)
    truth = 100 * np.maximum(t - 0.92, 0)
    fit = regression.fit(pd.DataFrame({"t": t, "y": truth + generator.normal(0, 0.2, 200)}), "y", smooth="t")
    assert np.abs(fit.fitted.y - truth).max() < 0.7


@pytest.mark.parametrize("shift", [6, 30, 1e9])
@pytest.mark.parametrize("errors", ["t", "nig"])
def test_outliers_in_a_covariate_are_set_aside(shift, errors):
    frame = regression.simulate_rows(200, "normal", rng=6)
    frame.loc[:9, "x1"] += shift
    fit = fit_simulated(frame, errors)
    np.testing.assert_allclose(fit.coefficients.loc[LINEAR], SLOPES, atol=0.2)
    assert len(fit.set_aside) >= 8 and fit.set_aside.max() <= 9
    assert (fit.weights[fit.set_aside] == 0).all()


def test_far_rows_that_agree_with_the_rest_are_kept():
    frame = regression.simulate_rows(200, "normal", rng=6)
    moved = frame.assign(x1=frame.x1 + 30 * (frame.index < 10))
    moved[RESPONSES] += true_surface(moved) - true_surface(frame)
    fit = fit_simulated(moved)
    assert fit.set_aside.empty and fit.weights[:10].min() > 0.5


def test_the_result_has_the_promised_shapes():
    cars = data.load("mpg").set_axis(range(1000, 1234))
    fit = regression.fit(cars, responses=["cty", "hwy"], linear=["year", "drv"], smooth=["displ"], errors="t")
    assert list(fit.coefficients.columns) == ["cty", "hwy"]
    assert list(fit.interval(0.95).columns) == ["term", "response", "lower", "upper"]
    assert list(fit.log_bayes_factor.index) == ["displ"]
    pd.testing.assert_frame_equal(fit.predict(cars), fit.fitted, check_index_type=False)
    assert (cars.fl[fit.weights.nsmallest(2).index] == "d").all()
    assert "drv[f]" in fit._repr_html_() and "234 rows used" in repr(fit)
    assert regression.fit(cars, "cty", "year").log_bayes_factor.empty


def test_validation_holds_groups_out_together():
    generator = np.random.default_rng(1)
    twins = pd.DataFrame({"t": generator.uniform(size=12), "y": generator.normal(size=12), "pair": range(12)})
    frame = pd.concat([twins] * 8)
    frame["y"] += generator.normal(0, 0.05, len(frame))
    by_row, by_group = (
        regression.cross_validate(frame, ["y"], smooth=["t"], errors="normal", group=group, folds=7)
        for group in (None, "pair")
    )
    assert by_row.gain.iloc[-1] > 1 and by_group.gain.iloc[-1] < 0


def test_validation_counts_the_rows_it_cannot_score():
    frame = regression.simulate_rows(60, rng=1).assign(kind=["rare"] + ["a", "b", "b"] * 19 + ["a", "b"])
    assert (regression.cross_validate(frame, ["y1"], ["x1", "kind"]).rows == 59).all()


def test_memory_is_a_few_copies_of_the_design():
    frame = regression.simulate_rows(20_000, rng=1)
    tracemalloc.start()
    fit = fit_simulated(frame)
    assert fit.log_bayes_factor["t"] > 1000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * fit._sample.matrix.nbytes
