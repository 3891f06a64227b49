"""Formulas, and dates as terms."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibayes import data, regression
from calibayes.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


@pytest.fixture(scope="module")
def cars():
    return data.load("mpg")


@pytest.mark.parametrize("terms", ["displ * drv", "C(cyl) + np.sqrt(displ)", "drv:displ + I(year - 2000)"])
def test_least_squares_matches_statsmodels(cars, terms):
    from statsmodels.formula.api import ols

    fit, peer = (
        regression.fit(cars, formula=f"log(hwy) ~ {terms}", errors="normal"),
        ols(f"np.log(hwy) ~ {terms}", cars).fit(),
    )
    np.testing.assert_allclose(fit.predict(cars.tail(3))["log(hwy)"], peer.fittedvalues.tail(3))
    np.testing.assert_allclose(np.sort(fit.interval().upper), np.sort(peer.conf_int()[1]), rtol=1e-6)


def test_a_formula_is_the_model_of_its_columns(cars):
    fit = regression.fit(cars, formula="log(hwy) ~ s(log(displ)) + drv")
    made = regression.fit(cars.assign(y=np.log(cars.hwy), d=np.log(cars.displ)), "y", "drv", "d")
    np.testing.assert_allclose(fit.interval()[["lower", "upper"]], made.interval()[["lower", "upper"]])
    assert list(fit.coefficients.index) == ["Intercept", "drv[f]", "drv[r]", "log(displ)"]
    assert fit.log_bayes_factor["log(displ)"] == pytest.approx(made.log_bayes_factor["d"])


def test_new_rows_use_what_the_transforms_learned(cars):
    fit = regression.fit(cars, formula="hwy ~ center(year) * drv + poly(displ, 2)")
    np.testing.assert_allclose(fit.predict(cars[5:6]), fit.fitted[5:6])
    assert fit.predict(cars[:3].assign(drv=["f", None, "r"])).hwy.isna().tolist() == [False, True, False]
    with pytest.raises(InputError, match="has not seen"):
        fit.predict(cars[:1].assign(drv="z"))


def test_new_rows_are_read_as_the_fitted_ones_were(cars):
    fit = regression.fit(cars.assign(cyl=cars.cyl.astype("category")), formula="hwy ~ cyl + drv + C(year)")
    np.testing.assert_allclose(fit.predict(cars[::20]), fit.fitted[::20])
    assert fit.coefficients.index[-1] == "C(year)[2008]"
    for wrong, message in (({"drv": 1}, "'drv' holds '1'"), ({"year": 2000}, "has not seen: 2000.$")):
        with pytest.raises(InputError, match=message):
            fit.predict(cars[:2].assign(**wrong))


def test_a_dotted_name_may_stand_inside_a_function(cars):
    dotted = cars[["hwy", "displ"]].set_axis(["Miles.Per.Gallon", "Size.L"], axis=1)
    fit = regression.fit(dotted, formula="np.log(Miles.Per.Gallon) ~ s(log(Size.L))")
    assert list(fit.knots.index) == ["log(Size.L)"]
    np.testing.assert_allclose(fit.fitted, regression.fit(cars, formula="log(hwy) ~ s(log(displ))").fitted)


def test_a_curve_may_be_tilted_for_each_level(cars):
    fit = regression.fit(cars, formula="hwy ~ drv * displ + s(displ)")
    tilts = {level: cars.displ * (cars.drv == level) for level in "fr"}
    made = regression.fit(cars.assign(**tilts), "hwy", ["drv", *tilts], "displ")
    np.testing.assert_allclose(fit.fitted, made.fitted)


def test_columns_may_share_a_name_with_a_function(cars):
    renamed = cars.rename(columns={"displ": "s", "year": "scale", "hwy": "log"})
    fit = regression.fit(renamed, formula="log ~ scale + s(s)")
    np.testing.assert_allclose(fit.coefficients, regression.fit(cars, "hwy", "year", "displ").coefficients)


CODE = ["1/0", "s(1/0)", "`+I(1/0)+`", "{1/0}", "a ~ b", "x + y", "'", "0", "-1"]


@settings(max_examples=25)
@given(st.sampled_from(CODE) | st.text(min_size=1).filter(lambda name: name not in ("hwy", "drv", "1")))
def test_names_and_cells_are_never_run(name):
    cars = data.load("mpg")[["hwy", "displ", "drv"]]
    odd = cars.rename(columns={"displ": name}).assign(drv=cars.drv + "{1/0}`")
    fit = regression.fit(odd, formula="hwy ~ .", errors="normal")
    np.testing.assert_allclose(
        fit.fitted, regression.fit(cars, "hwy", ["displ", "drv"], errors="normal").fitted
    )


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("hwy", "responses, a tilde and terms"),
        ("hwy ~ displ +", "cannot be used"),
        ("hwy ~ displ - 1", "always has an intercept"),
        ("hwy ~ size", "no column 'size'"),
        ("hwy ~ log(size)", "size"),
        ("hwy ~ s(displ):drv", "no interaction"),
        ("hwy ~ s(displ, k=5)", "no options"),
        ("hwy ~ s(drv)", "one column of numbers"),
        ("log(hwy - 20) ~ displ", "not a finite number in row"),
        ("hwy / cty ~ displ", r"inside I\(\)"),
        ("hwy ~ displ + (1 | model)", "column of groups"),
        ("hwy ~ I(displ - displ.mean())", "depends on the other rows"),
        ("hwy ~ I(displ / displ.max())", "depends on the other rows"),
        ("drv ~ displ", "must hold numbers"),
        ("hwy ~ model:trans:manufacturer", "limits are 2,000 columns"),
    ],
)
def test_refusals_name_the_cause(cars, formula, message):
    with pytest.raises(InputError, match=message):
        regression.fit(cars, formula=formula)


def test_validation_takes_a_formula(cars):
    by_formula = regression.cross_validate(cars, formula="hwy ~ drv + s(displ)", folds=3)
    pd.testing.assert_frame_equal(by_formula, regression.cross_validate(cars, "hwy", "drv", "displ", folds=3))


@pytest.mark.parametrize(
    "spell",
    [
        lambda d: d,
        lambda d: d.astype(str),
        lambda d: d.date,
        lambda d: d.tz_localize("UTC").tz_convert("Asia/Tokyo"),
    ],
)
def test_a_date_counts_in_days_however_it_is_held(spell):
    days = np.arange(60.0)
    frame = pd.DataFrame({"t": days, "y": np.random.default_rng(0).normal(days + (days / 10) ** 2)})
    dated = frame.assign(t=spell(pd.date_range("2023-12-01", periods=60)))
    fit, plain = (regression.fit(table, "y", smooth="t") for table in (dated, frame))
    assert fit.coefficients.y["t"] == pytest.approx(plain.coefficients.y["t"])
    np.testing.assert_allclose(fit.predict(dated[-2:]), plain.fitted[-2:])
    assert fit.curve("t").value[0] == pd.Timestamp("2023-12-01") and "per day" in " ".join(fit.notes)
