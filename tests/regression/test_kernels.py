import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.nonparametric.kernel_regression import KernelReg

from calibayes.errors import InputError
from calibayes.papers.salih2021 import kernels

REFERENCE = json.loads((Path(__file__).parent / "fixtures" / "bessel-regression.json").read_text("utf-8"))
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


def test_an_isolated_point_rules_a_bandwidth_out():
    t, y, kernel = [0, 0.1, 5], [1, 2, 3], kernels.KERNELS["Epanechnikov"]
    assert kernels.leave_one_out(t, y, 1, kernel) == np.inf
    assert kernels.leave_one_out(t, y, 0.15) == pytest.approx(1)
    assert kernels.cross_validate(t, y, [1, 6], kernel) == 6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kernels.GAUSSIAN.of_order(3), "even"),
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
