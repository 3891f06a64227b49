"""Inputs that break other regression tools."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibayes import data, regression
from calibayes.errors import CalibrationWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


@pytest.fixture
def frame():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"x": generator.normal(size=200), "t": generator.uniform(size=200)})
    frame["kind"] = generator.choice(["a", "b", "c"], 200)
    return frame.assign(y=frame.x + np.sin(6 * frame.t) + 0.3 * generator.normal(size=200))


def assert_finite(fit, frame):
    tables = [fit.summary(), fit.predict_interval(frame), *map(fit.curve, fit.flexibility.index)]
    values = [table[["estimate", "lower", "upper"]] for table in tables]
    for part in [*values, fit.weights, fit.leverage, fit.log_bayes_factor]:
        assert np.isfinite(part.to_numpy()).all()


@pytest.mark.parametrize("errors", ["t", "nig"])
@pytest.mark.parametrize("smooth", [[], ["t"]])
@pytest.mark.parametrize("outlier", [0, 0.5, 1e6])
@pytest.mark.parametrize("rows", [8, 200])
def test_an_exact_line_is_reported_by_name(frame, rows, outlier, smooth, errors):
    frame = frame.head(rows).assign(line=lambda f: 1 + 2 * f.x + outlier * (f.t == f.t.max()))
    with pytest.warns(CalibrationWarning, match="'line' is exact"):
        fit = regression.fit(frame, "line", "x", smooth, errors)
    assert fit.exact == ["line"]
    np.testing.assert_allclose(fit.coefficients.line[:2], [1, 2], atol=1e-8)
    assert list(fit.used[fit.exceptions.line]) == ([frame.t.idxmax()] if outlier else [])
    assert_finite(fit, frame)


def test_an_exact_line_is_found_among_many_outliers(frame):
    frame["line"] = np.where(frame.index < 30, frame.y + 5, 2 * frame.x)
    frame.loc[:4, "x"] += 20
    fit = regression.fit(frame, "line", "x")
    assert fit.exact == ["line"] and fit.exceptions.line.sum() == 30


@pytest.mark.parametrize("errors", ["t", "nig", "normal"])
@pytest.mark.parametrize("value", [0.0, 0.1, 1e12])
def test_a_constant_response_does_not_disturb_the_others(frame, value, errors):
    frame["flat"] = value
    both, alone = (regression.fit(frame, names, "x", "t", errors) for names in (["flat", "y"], ["y"]))
    assert both.exact == ["flat"]
    assert both.coefficients.flat.tolist() == [value, 0, 0]
    np.testing.assert_allclose(both.interval().query("response == 'y'").upper, alone.interval().upper)
    assert_finite(both, frame)
    with pytest.raises(InputError, match="'flat' is exact"):
        both.sample()


def test_a_curve_without_noise_is_followed(frame):
    fit = regression.fit(frame.assign(y=frame.x + frame.t**2), "y", "x", "t")
    assert fit.residuals.abs().y.max() < 1e-6
    assert_finite(fit, frame)


@pytest.mark.parametrize("errors", ["t", "nig"])
def test_many_equal_responses_are_not_an_exact_fit(frame, errors):
    fit = regression.fit(frame.assign(y=np.maximum(frame.y - 0.5, 0)), "y", "x", errors=errors)
    assert not fit.exact and fit.interval().lower.iloc[1] > 0.05


@pytest.mark.parametrize("errors", ["t", "nig"])
@pytest.mark.parametrize("noise", [0.35, 0.5])
@pytest.mark.parametrize("outlier", [0, 100])
def test_rounding_is_not_taken_for_an_exact_fit(frame, outlier, noise, errors):
    frame["x"] = np.round(3 * frame.x)
    frame["y"] = np.round(frame.x + np.random.default_rng(1).normal(0, noise, 200))
    clean = regression.fit(frame, "y", "x", errors="normal").summary().iloc[1]
    frame.loc[frame.x.idxmax(), "y"] += outlier
    fit = regression.fit(frame, "y", "x", errors=errors)
    slope = fit.summary().iloc[1]
    assert not fit.exact and slope.estimate == pytest.approx(1, abs=0.04)
    assert slope.upper - slope.lower > 0.25 * (clean.upper - clean.lower)


@pytest.mark.parametrize("mostly_zero", [lambda x: x > 0.3, lambda x: np.maximum(x - 0.3, 0)])
def test_a_wild_code_in_a_covariate_that_is_mostly_zero_gets_no_weight(frame, mostly_zero):
    frame["x"] = mostly_zero(frame.x).astype(float)
    frame["y"] = frame.x + np.random.default_rng(1).normal(0, 0.3, 200)
    frame.loc[0, "x"] = 999
    fit = regression.fit(frame, "y", "x")
    assert fit.weights[0] < 1e-3 and fit.coefficients.y["x"] == pytest.approx(1, abs=0.15)


def test_intervals_hold_when_only_one_response_has_heavy_tails():
    generator = np.random.default_rng(0)
    scores = []
    for _ in range(500):
        x = generator.normal(size=200)
        columns = {"x": x, "calm": generator.normal(x), "wild": x + generator.standard_cauchy(200)}
        slopes = regression.fit(pd.DataFrame(columns), ["calm", "wild"], "x").summary()[2:]
        scores.append((slopes.estimate - 1) / (slopes.upper - slopes.estimate) * 1.97)
    np.testing.assert_allclose(np.std(scores, axis=0), 1, atol=0.12)


def test_cauchy_errors():
    fit = regression.fit(regression.simulate_rows(1000, "cauchy", rng=1), ["y1", "y2"], ["x1", "x2"], ["t"])
    assert fit.tail == pytest.approx(1, abs=0.15) and fit.converged
    np.testing.assert_allclose(fit.coefficients.loc[["x1", "x2"]], [[1, -0.5], [0.5, 2]], atol=0.15)


@pytest.mark.parametrize("errors", ["t", "nig"])
@pytest.mark.parametrize("code", [-9999, 9.97e36])
def test_a_code_for_missing_values_gets_no_weight(frame, code, errors):
    frame.loc[:5, "y"] = code
    fit = regression.fit(frame, "y", "x", "t", errors)
    assert fit.coefficients.y["x"] == pytest.approx(1, abs=0.08) and fit.weights[:6].max() < 1e-6


@pytest.mark.parametrize("errors", ["t", "nig"])
def test_one_wild_row_does_not_blow_up_the_prediction_intervals(frame, errors):
    frame.loc[0, "y"] = 1e9
    band = regression.fit(frame, "y", "x", "t", errors).predict_interval(frame)
    assert (band.upper - band.estimate).median() == pytest.approx(1.96 * 0.3, rel=0.4)


@pytest.mark.parametrize("share", [0.6, 0.95])
def test_most_rows_tied_at_the_top_of_the_smooth_covariate(frame, share):
    frame["t"] = np.minimum(frame.t / (1 - share), 1)
    truth = frame.x + 3 * frame.t**2
    frame["y"] = truth + np.random.default_rng(1).normal(0, 0.2, 200)
    fit = regression.fit(frame, "y", "x", "t")
    assert np.abs(fit.fitted.y - truth).max() < 0.4
    assert_finite(fit, frame)


def test_a_smooth_covariate_with_three_values_gets_their_means(frame):
    frame["t"] = np.round(2 * frame.t)
    frame["y"] = 10 * frame.t**2 + frame.x
    fit = regression.fit(frame, "y", smooth="t", errors="normal")
    np.testing.assert_allclose(fit.fitted.y, frame.groupby("t").y.transform("mean"), atol=0.02)


def test_prediction_goes_straight_on_beyond_the_range(frame):
    fit = regression.fit(frame, "y", "x", "t")
    for edge, outwards in ((frame.t.max(), 1), (frame.t.min(), -1)):
        steps = outwards * np.array([-1e-6, 0, 1, 50])
        slopes = np.diff(fit.predict(pd.DataFrame({"x": 0, "t": edge + steps})).y) / np.diff(steps)
        np.testing.assert_allclose(slopes, slopes[0], rtol=1e-4)


def test_prediction_uses_the_stored_knots_and_levels(frame):
    fit = regression.fit(frame, "y", ["kind", "x"], "t")
    row = frame[frame.kind == "c"].head(1)
    for new in (row, row[["t", "x", "kind"]], row.astype({"kind": pd.CategoricalDtype(["z", "c"])})):
        np.testing.assert_allclose(fit.predict(new), fit.fitted.loc[row.index])
    assert fit.predict(frame.head(0)).shape == (0, 1)
    for name in ("x", "t", "kind"):
        assert fit.predict(frame.head(2).assign(**{name: [None, frame[name][1]]})).y.isna().tolist() == [
            True,
            False,
        ]
    with pytest.raises(InputError, match=r"'kind' holds 'z'.*'a', 'b', 'c'"):
        fit.predict(row.assign(kind="z"))


def test_blanks_are_reported(frame, caplog):
    frame["z"] = (frame.y + frame.x**2).astype("Float64")
    frame.loc[[3, 7], "z"] = None
    frame.loc[3, "kind"] = "only here"
    fit = regression.fit(frame, ["y", "z"], ["x", "kind"])
    assert list(fit.dropped) == [3, 7] and len(fit.used) == 198
    assert "Used 198 rows and dropped 2 with blanks: 2 in 'z'" in caplog.text
    pd.testing.assert_frame_equal(
        fit.summary(), regression.fit(frame.dropna(), ["y", "z"], ["x", "kind"]).summary()
    )


@settings(max_examples=15)
@given(
    st.lists(
        st.text() | st.sampled_from(["Intercept", "I(x**2)", "a:b", 0]), min_size=4, max_size=4, unique=True
    )
)
def test_column_names_are_only_names(names):
    cars = data.load("mpg")[["cty", "year", "drv", "displ"]]
    fit = regression.fit(cars.set_axis(names, axis=1), names[:1], names[1:3], names[3:])
    np.testing.assert_array_equal(
        fit.coefficients, regression.fit(cars, "cty", ["year", "drv"], "displ").coefficients
    )
    assert fit.interval().term.iloc[-1] == fit.log_bayes_factor.index[0] == names[3]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"z": lambda f: 3 - 2 * f.x}, {"linear": ["x", "kind", "z"]}, "terms 'x', 'z' are collinear"),
        ({"z": lambda f: f.x + f.t}, {"linear": ["x", "z"], "smooth": "t"}, "'x', 'z', 't' are collinear"),
        ({"z": lambda f: f.kind == "b"}, {"linear": ["kind", "z"]}, r"'kind\[b\]', 'z' are collinear"),
        ({"z": lambda f: 2 * f.y + f.x}, {"responses": ["y", "z"]}, "'z' is a linear function of 'y'"),
        ({"z": 4.0}, {"linear": "z"}, "'z' is constant"),
        ({"z": "same"}, {"linear": "z"}, "'z' is constant"),
        ({"z": lambda f: f.t > 0.5}, {"smooth": "z"}, "'z' takes only two values"),
        ({"z": lambda f: [f"id{row}" for row in f.index]}, {"linear": "z"}, "'z' has 200 levels"),
        ({"z": lambda f: f.x.astype(object).mask(f.index == 5, "?")}, {"linear": "z"}, r"row 5 holds '\?'"),
        ({"z": ["2021-02-30", "2021-03-01"] * 100}, {"linear": "z"}, "'2021-02-30' in row 0: no such date"),
        ({"z": [*pd.date_range("2020", periods=199).astype(str), "soon"]}, {"linear": "z"}, "also 'soon'"),
        ({}, {"formula": "y ~ x"}, "not both"),
        ({"z": lambda f: f.x > 0}, {"groups": "z"}, "at least three groups"),
        ({"y": lambda f: f.y.mask(f.index == 9, np.inf)}, {}, "'y' is infinite in row 9"),
        ({"y": lambda f: f.y.mask(f.index == 9, 1e300)}, {}, r"'y' holds 1e\+300"),
        ({"y": np.nan}, {}, "200 in 'y'"),
        ({}, {"smooth": "x"}, "'x' is named more than once"),
        ({}, {"smooth": "kind"}, "'kind' must hold numbers"),
        ({}, {"linear": "w"}, "no column 'w'"),
        ({}, {"responses": []}, "between 1 and 100 responses"),
        ({}, {"errors": "laplace"}, "'t', 'nig', 'normal'"),
    ],
)
def test_refusals_name_the_cause(frame, columns, options, message):
    with pytest.raises(InputError, match=message):
        regression.fit(frame.assign(**columns), **{"responses": "y", "linear": "x"} | options)


def test_rows_get_the_same_predictions_among_many_as_alone(frame):
    fit = regression.fit(frame, "y", ["x", "kind"], "t")
    last = frame.head(3).assign(x=[0, 50, np.nan]).set_axis(["a", "b", "c"])
    many = pd.concat([frame] * 500 + [last])
    pd.testing.assert_frame_equal(fit.predict(many).tail(3), fit.predict(last), check_index_type=False)
    bounds = ["estimate", "lower", "upper", "typical", "mean"]
    np.testing.assert_allclose(fit.predict_interval(many)[bounds].tail(3), fit.predict_interval(last)[bounds])
    assert fit.prediction_notes(many) == fit.prediction_notes(last) != ()


def test_other_refusals(frame):
    with pytest.raises(InputError, match="at least 3 complete rows"):
        regression.fit(frame.head(2), "y", "x")
    with pytest.raises(InputError, match="limits are 2,000 columns"):
        regression.fit(
            pd.DataFrame({"y": range(9000), "id": [f"a{row % 3000}" for row in range(9000)]}), "y", "id"
        )
    with pytest.raises(InputError, match="2 columns of 5,000,001 rows"):
        regression.fit(pd.DataFrame({"y": np.arange(5_000_001.0)}), "y")
    with pytest.raises(InputError, match="between 0 and 1"):
        regression.fit(frame, "y").interval(95)
    with pytest.raises(InputError, match="'x' is not a smooth term"):
        regression.fit(frame, "y", "x").curve("x")


def test_noise_of_a_few_hundred_float_spacings_is_not_an_exact_fit():
    generator = np.random.default_rng(0)
    x = 1.7e9 + 86400.0 * np.arange(100)
    noise = generator.normal(0, 1e-4, 100)
    fit = regression.fit(pd.DataFrame({"x": x, "y": 1.000002 * x + noise}), "y", "x")
    slope, error = fit.summary().iloc[1], 1e-4 / np.sqrt(100 * x.var())
    assert not fit.exact and slope.lower < 1.000002 < slope.upper
    assert slope.upper - slope.lower == pytest.approx(4 * error, rel=0.3)


@pytest.mark.parametrize("noise", [0, 1e-7])
def test_a_category_without_noise_does_not_capture_the_fit(frame, noise):
    calm = frame.kind == "a"
    frame["y"] = np.where(calm, noise * frame.y, 2 + frame.x)
    fit = regression.fit(frame, "y", "kind")
    assert not fit.exact and fit.coefficients.y["kind[b]"] == pytest.approx(2, abs=0.4)
    assert_finite(fit, frame)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(4, 40), st.sampled_from(["t", "nig", "normal"]), st.booleans())
def test_any_small_table_gives_ordered_intervals_or_a_refusal(seed, rows, errors, grouped):
    generator = np.random.default_rng(seed)
    draws = generator.standard_cauchy((rows, 4)).round(generator.integers(0, 3))
    frame = pd.DataFrame(draws, columns=["y", "z", "x", "t"]).assign(g=generator.integers(0, 6, rows))
    frame["kind"] = generator.choice(["a", "b", "c"], rows, p=[0.7, 0.2, 0.1])
    terms = ["y", "z"][: 1 + seed % 2], ["x", "kind"][: seed % 3], ["t"][: seed % 5 // 3]
    try:
        with np.errstate(divide="raise", invalid="raise"):
            fit = regression.fit(frame, *terms, errors, groups="g" if grouped else None)
            assert_finite(fit, frame)
            assert "nan" not in " ".join(fit.notes)
    except InputError as refusal:
        assert re.search("collinear|rows|groups|two values", str(refusal))
    else:
        band = fit.predict_interval(frame)
        assert (band.lower <= band.upper).all()
