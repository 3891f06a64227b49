"""Rounded values above a threshold, such as magnitudes to one decimal."""

import numpy as np
import pytest
from scipy import stats

from calibayes import lomax
from calibayes.errors import CalibrationWarning, InputError


def rounded(seed, size=1400, step=0.2):
    return (np.round(np.random.default_rng(seed).exponential(size=size) / step) * step).round(6)


@pytest.mark.filterwarnings("ignore::calibayes.CalibrationWarning")
@pytest.mark.parametrize("threshold", [1, 0.99])
def test_intervals_hold_and_checks_are_quiet(threshold):
    fits = [lomax.fit([rounded(seed)], threshold=threshold) for seed in range(100)]
    assert np.mean([0.025 < fit.tail[0].xi.cdf(0) < 0.975 for fit in fits]) > 0.87
    assert np.mean([bool(fit.cautions) for fit in fits]) < 0.08


@pytest.mark.parametrize(("given", "used"), [(1, 1.1), (0.99, 0.9), (1.1, 1.1), (0, 0.1)])
def test_the_threshold_lies_between_two_rounded_values(given, used):
    fit = lomax.fit([rounded(1)], threshold=given)
    assert fit.threshold == pytest.approx(used)
    assert len(fit.groups[0].values) == np.sum(rounded(1) > given)
    assert any("was moved" in note for note in fit.notes) == (given != used)


@pytest.mark.filterwarnings("ignore::calibayes.CalibrationWarning")
@pytest.mark.parametrize(
    "values",
    [rounded(1, step=0.001), rounded(1, 60, 1e-6).repeat(5), [2, 2, 2, 1e9], [2] * 30 + [3] * 5 + [90] * 5],
)
def test_fine_rounding_and_other_ties_move_nothing(values):
    assert lomax.fit([values], threshold=1).threshold == 1


def test_a_layer_may_start_at_the_threshold_as_given():
    fit = lomax.fit([rounded(1, 20_000)], threshold=1, years=10)
    assert fit.layer_cost(1, 3)[0].median() == pytest.approx(0.1 + stats.expon.cdf(1.9), rel=0.02)
    study = lomax.risk_coverage(fit, {"layer": lambda p: p.layer_cost(1, 3)}, replications=5, rng=1)
    assert (study["replications"] == 5).all()
    with pytest.raises(InputError, match="rounded"):
        fit.yearly_cost(1, 3)


def test_without_a_threshold_rounding_is_a_caution():
    values = rounded(1)
    with pytest.warns(CalibrationWarning) as warned:
        lomax.fit([values[values > 0]])
    assert "threshold of 0" in str(warned[0].message)
