"""What holds for any input, and the inputs that break similar tools."""

import warnings
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from calibayes import fdr
from calibayes.errors import CalibrationWarning, InputError
from calibayes.fdr import rates

pytestmark = pytest.mark.filterwarnings("error")


def scores(size=3000, share=0.05):
    return fdr.Scenario(share).draw(size, np.random.default_rng(1))[0]


@pytest.mark.parametrize("p", [[0.001, 0.02, 0.3, 0.6, 0.8], [0.03], np.linspace(1e-4, 0.049, 2000)])
def test_too_little_to_estimate_the_null_share_gives_benjamini_hochberg(p):
    with pytest.warns(CalibrationWarning, match="filtered") if len(p) > 100 else nullcontext():
        result = fdr.fit_pvalues(p)
    assert result.null_proportion == 1
    np.testing.assert_allclose(result.qvalue, stats.false_discovery_control(p))
    assert "Benjamini–Hochberg" in result.notes[0]
    assert "Benjamini–Hochberg" in result._repr_html_()


def test_a_missing_pvalue_is_not_a_test():
    np.testing.assert_allclose(fdr.fit_pvalues([0.01, np.nan, 0.04, 0.5]).qvalue, [0.03, np.nan, 0.06, 0.5])


@pytest.mark.parametrize("others", [0, 500])
def test_pvalues_at_the_ends_give_finite_results(others):
    result = fdr.fit_pvalues([0, 1, 1.0000000000000002, *np.random.default_rng(1).random(others)])
    np.testing.assert_allclose(result.lfdr[:3], [0, 1, 1], atol=0.01)
    assert np.isfinite(result.qvalue).all()


@pytest.mark.parametrize(
    ("fit", "values", "cause"),
    [
        (fdr.fit_pvalues, [0.1, 1.2], r"1\.2, at index 1"),
        (fdr.fit_pvalues, [-0.1], "between 0 and 1"),
        (fdr.fit_pvalues, [], "empty"),
        (fdr.fit, [np.nan] * 100, "all missing"),
        (fdr.fit, [0.1, 2, -1], "at least 50"),
        (fdr.fit, np.ones(200), "distinct"),
        (fdr.fit, np.ones(100_000), "distinct"),
        (fdr.fit, np.zeros((100, 2)), "shape"),
        (fdr.fit, ["a"] * 100, "real numbers"),
        (fdr.fit, np.full(100, 1j), "complex"),
        (fdr.fit, np.linspace(0, 1, 500), "fit_pvalues"),
        (fdr.fit, np.broadcast_to(0.0, rates.LARGEST_INPUT + 1), "limit"),
        (lambda z: fdr.fit(z, null="flat"), scores(), "flat"),
    ],
)
def test_refusals_name_the_cause(fit, values, cause):
    with pytest.raises(InputError, match=cause):
        fit(values)


@pytest.mark.parametrize(("share", "effect"), [(0.95, 5), (0.95, -50), (0.65, 4), (0.5, 4), (0.4, 5)])
def test_a_rival_or_distant_peak_is_not_silently_the_null(share, effect):
    z, real = fdr.Scenario(share, (effect,)).draw(3000, np.random.default_rng(2))
    with pytest.warns(fdr.DoubtfulNullWarning):
        result = fdr.fit(z)
    assert "main peak" in result.notes[0]
    assert result.null_proportion == pytest.approx(1 - share, abs=0.04)
    assert np.mean((result.lfdr < 0.2) == real) > 0.95


def test_two_humps_either_side_of_zero_are_both_signal():
    z = fdr.Scenario(1, (-3, 3)).draw(3000, np.random.default_rng(2))[0]
    with pytest.warns(fdr.DoubtfulNullWarning):
        result = fdr.fit(z)
    assert result.null == "centred"
    assert (result.lfdr[abs(z) > 2] < 0.2).all()


@pytest.mark.parametrize("size", [3000, 100_000])
@pytest.mark.parametrize("scale", [1e-200, -1, 7, 1e200])
def test_the_unit_does_not_matter(size, scale):
    z = scores(size)
    np.testing.assert_allclose(fdr.fit(scale * z).lfdr, fdr.fit(z).lfdr, atol=1e-6 if size == 3000 else 0.01)


def test_a_lone_peak_far_from_zero_is_the_null_with_a_warning():
    with pytest.warns(fdr.DoubtfulNullWarning, match="taken as the null"):
        moved = fdr.fit(scores() + 1000)
    np.testing.assert_allclose(moved.lfdr, fdr.fit(scores()).lfdr, atol=1e-6)


@pytest.mark.parametrize("size", [3000, 100_000])
def test_results_follow_the_input_order_and_missing_values_change_nothing(size):
    z = scores(size)
    order = np.random.default_rng(3).permutation(size + 5)
    plain, shuffled = fdr.fit(z), fdr.fit(pd.Series(np.append(z, [np.nan] * 5))[order])
    np.testing.assert_allclose(shuffled.lfdr, np.append(plain.lfdr, [np.nan] * 5)[order])
    np.testing.assert_allclose(shuffled.qvalue, np.append(plain.qvalue, [np.nan] * 5)[order])
    np.testing.assert_allclose(plain.qvalue, fdr.qvalues(plain.lfdr))
    np.testing.assert_array_equal(z, scores(size))
    assert "5 of" in shuffled.notes[0]


@pytest.mark.parametrize("size", [3000, 100_000])
def test_infinite_and_huge_scores_are_signal_and_leave_the_rest_alone(size):
    z = scores(size)
    result = fdr.fit(np.append(z, [np.inf, -np.inf, 1e308, -1e6, 40]))
    assert (result.lfdr[size:] < 1e-50).all()
    np.testing.assert_allclose(result.lfdr[:size], fdr.fit(z).lfdr, atol=0.02)


@pytest.mark.parametrize("size", [3000, 100_000])
@pytest.mark.parametrize("step", [0.1, 0.5, 1, 1.4])
def test_rounding_makes_no_signal(size, step):
    assert fdr.fit(np.round(scores(size, share=0) / step) * step).lfdr.min() > 0.2


@pytest.mark.parametrize("size", [3000, 100_000])
def test_a_pile_of_zeros_does_not_become_the_null(size):
    z = scores(size)
    result = fdr.fit(np.append(z, np.zeros(2 * size)))
    np.testing.assert_allclose(result.lfdr[:size], fdr.fit(z).lfdr, atol=0.02)
    assert "piled" in result.notes[0]


def test_the_curves_are_densities_that_agree_with_the_rates():
    z = scores(20_000, share=0.2)
    grids = np.linspace(-15, 15, 3001), np.geomspace(1e-20, 1, 3001)
    for result, grid in zip((fdr.fit(z), fdr.fit_pvalues(2 * stats.norm.sf(abs(z)))), grids, strict=True):
        density, null = result.density(grid), result.null_density(grid)
        assert integrate.trapezoid(density, grid) == pytest.approx(1, abs=0.002)
        assert integrate.trapezoid(null, grid) == pytest.approx(result.null_proportion, abs=0.002)
        assert result.null_proportion == pytest.approx(0.8, abs=0.02)
        seen = (grid >= result.scores.min()) & (grid <= result.scores.max())
        np.testing.assert_allclose(result.lfdr_at(grid)[seen], (null / density)[seen], atol=0.015)
        np.testing.assert_allclose(result.lfdr_at(result.scores), result.lfdr)


def test_the_summary_counts_the_calls():
    result = fdr.fit(scores())
    called = result.lfdr[result.lfdr < 0.1]
    row = result.summary().set_index("threshold").loc[0.1]
    assert list(row[:4]) == pytest.approx([called.size, called.sum(), called.mean(), called.mean()])
    assert 0 <= row.lower < row.estimate < row.upper < 1
    assert list(result.summary(0).iloc[0]) == [0] * 7


# Runs of repeated values, of any size, mixed with some ordinary noise.
def awkward(values):
    runs = st.lists(st.tuples(values, st.integers(1, 80)), min_size=1, max_size=12)
    return st.tuples(
        runs.map(lambda pairs: np.repeat(*zip(*pairs, strict=True))), st.sampled_from([0, 30, 400])
    )


@given(awkward(st.floats(allow_nan=False) | st.floats(-6, 6)), st.sampled_from(["empirical", "theoretical"]))
def test_any_scores_give_rates_that_fall_away_from_one_peak(case, null):
    z = np.sort(np.append(case[0], scores(case[1])))
    try:
        with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
            result = fdr.fit(z, null)
    except InputError:
        assert null == "empirical"
        assert case[1] < 400
        return
    top = np.argmax(result.lfdr)
    assert (np.diff(result.lfdr[: top + 1]) >= -1e-12).all()
    assert (np.diff(result.lfdr[top:]) <= 1e-12).all()
    assert ((result.qvalue >= 0) & (result.qvalue <= result.lfdr) & (result.lfdr <= 1)).all()
    assert 0 <= result.null_proportion <= 1


@given(awkward(st.floats(0, 1)))
def test_any_pvalues_give_rates_that_rise_with_them(case):
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        result = fdr.fit_pvalues(np.sort(np.append(case[0], np.random.default_rng(1).random(case[1]))))
    assert (np.diff(result.lfdr) >= -1e-12).all()
    assert (np.diff(result.qvalue) >= 0).all()
    assert ((result.qvalue >= 0) & (result.qvalue <= result.lfdr) & (result.lfdr <= 1)).all()
