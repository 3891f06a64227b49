import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, interpolate, spatial, stats
from statsmodels.nonparametric.kernel_regression import KernelReg

from calibayes.errors import InputError
from calibayes.papers.salih2021 import kernels, smoothers

FIXTURE = Path(__file__).parents[1] / "regression" / "fixtures" / "bessel-regression.json"
REFERENCE = json.loads(FIXTURE.read_text("utf-8"))
T = np.random.default_rng(1).uniform(0, 3, 40)
Y = np.sin(2 * T) + np.random.default_rng(2).normal(0, 0.2, 40)


@pytest.mark.parametrize("order", [2, 4, 6])
@pytest.mark.parametrize("name", kernels.KERNELS)
def test_constants_match_the_reference(name, order):
    kernel = kernels.KERNELS[name].of_order(order)
    expected = {key: float(value) for key, value in REFERENCE["kernels"][name.lower()][str(order)].items()}
    found = {"roughness": kernel.roughness, "moment": kernel.moment(order), "constant": kernel.thumb_constant}
    assert found == pytest.approx(expected, rel=1e-11)
    assert [kernel.moment(power) for power in range(order)] == pytest.approx(np.eye(order)[0], abs=1e-11)


def test_the_smoother_and_its_score_match_statsmodels():
    peer = KernelReg(Y, T, "c", reg_type="lc", bw=[0.3])
    assert kernels.smoother(T, T, 0.3) @ Y == pytest.approx(peer.fit()[0])
    assert kernels.leave_one_out(T, Y, 0.3) == pytest.approx(
        peer.cv_loo(np.array([0.3]), peer.est["lc"]).item()
    )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(name=st.sampled_from(list(kernels.KERNELS)), unit=st.floats(1e-6, 1e6))
def test_bandwidths_follow_the_unit(name, unit):
    kernel, candidates = kernels.KERNELS[name], np.geomspace(0.05, 2, 8)
    assert kernels.rule_of_thumb(unit * T, kernel) == pytest.approx(unit * kernels.rule_of_thumb(T, kernel))
    chosen = kernels.cross_validate(T, Y, candidates, kernel)
    assert kernels.cross_validate(unit * T, Y, unit * candidates, kernel) == pytest.approx(unit * chosen)


def test_the_other_smoothers_match_scipy():
    at, order = np.array([0.4, 1.7]), np.argsort(T)
    spline = interpolate.LSQUnivariateSpline(T[order], Y[order], [1, 2])
    assert smoothers.spline(T, at, [1, 2]) @ Y == pytest.approx(spline(at))
    nearest = spatial.KDTree(T[:, None]).query(at[:, None], 5)[1]
    assert smoothers.nearest_neighbours(T, at, 5) @ Y == pytest.approx(Y[nearest].mean(axis=1))
    assert smoothers.wavelet(T, at, 2) @ Y == pytest.approx(stats.binned_statistic(T, Y, bins=4)[0][[0, 2]])
    grid = np.linspace(-3, 6, 90_001)
    steps = interpolate.interp1d(T, Y, "nearest", fill_value="extrapolate")(grid)
    convolved = integrate.trapezoid(stats.norm.pdf(grid, at[:, None], 0.3) * steps, grid)
    assert smoothers.gasser_muller(T, at, 0.3) @ Y == pytest.approx(convolved, abs=1e-4)


@given(st.permutations(range(T.size)))
def test_weights_sum_to_one_and_follow_the_rows(order):
    for smoother, setting in [
        (smoothers.gasser_muller, 0.3),
        (smoothers.nearest_neighbours, 5),
        (smoothers.wavelet, 2),
        (smoothers.spline, [1, 2]),
    ]:
        weights = smoother(T, T[:3], setting)
        assert weights.sum(axis=1) == pytest.approx(1)
        assert smoother(T[order], T[:3], setting) == pytest.approx(weights[:, order], abs=1e-12)


def test_an_isolated_point_rules_a_bandwidth_out():
    t, y, kernel = [0, 0.1, 5], [1, 2, 3], kernels.KERNELS["Epanechnikov"]
    assert kernels.leave_one_out(t, y, 1, kernel) == np.inf
    assert kernels.leave_one_out(t, y, 0.15) == pytest.approx(1)
    assert kernels.cross_validate(t, y, [1, 6], kernel) == 6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kernels.GAUSSIAN.of_order(3), "even"),
        (lambda: smoothers.nearest_neighbours(T, T, 41), "between 1 and 40"),
        (lambda: smoothers.wavelet(T, np.linspace(0, 3, 99), 9), "holds no data"),
        (lambda: kernels.rule_of_thumb([1, 1, 1]), "different"),
        (lambda: kernels.smoother(T, T, 0), "positive number"),
        (lambda: kernels.smoother(T, [1000], 0.1), "no positive weight"),
        (lambda: kernels.leave_one_out(T, Y[1:], 1), "one row for each"),
        (lambda: kernels.leave_one_out(np.arange(10**6), np.arange(10**6), 1), "limit"),
        (lambda: kernels.cross_validate(T, Y, [1e-9]), "larger"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
