"""The caller's integrals against plain sums over fine grids."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logsumexp

from calibayes.mutations.components import log_coupling
from calibayes.mutations.likelihood import log_pmf, mode, refined_log_kernel

GRID, STEP = np.linspace(-25, 25, 250_001, retstep=True)


@given(st.floats(0.5, 6.5), st.floats(-12, 8), st.floats(-2, 0), st.floats(-4, 4))
def test_the_integrals_match_a_sum(log_depth, mean, log_variance, shift):
    n, variance = round(10**log_depth), 10**log_variance
    x = round(n * expit(mean + shift))
    joint = x * GRID - n * np.logaddexp(0, GRID) + stats.norm.logpdf(GRID, mean, np.sqrt(variance))
    expected = logsumexp(joint) + np.log(STEP)
    coefficient = stats.binom.logpmf(x, n, 0.5) + n * np.log(2)
    assert mode(x, n, mean, variance)[0] == pytest.approx(GRID[joint.argmax()], abs=STEP)
    assert refined_log_kernel(x, n, mean, variance) == pytest.approx(expected, abs=0.01)
    assert log_pmf(x, n, mean, variance) == pytest.approx(expected + coefficient, abs=1e-4)


def test_no_reads_are_no_evidence():
    np.testing.assert_allclose(refined_log_kernel(0, 0, [-9, 0, 4], [0.01, 1, 3]), 0, atol=1e-12)


@pytest.mark.parametrize("x", [(10, 10), (30, 35), (4, 25), (0, 2)])
def test_coupling_matches_a_double_sum(x):
    x, n, mean, variance, covariance = np.array(x), np.array([1e4, 1.2e4]), np.array([-7, -6.8]), 0.2, 0.14
    grid = mean + np.stack(np.meshgrid(*[np.linspace(-4, 4, 300)] * 2), axis=-1)
    reads = stats.binom.logpmf(x, n, expit(grid)).sum(axis=-1)
    coupled, apart = (
        logsumexp(reads + stats.multivariate_normal(mean, [[variance, c], [c, variance]]).logpdf(grid))
        for c in (covariance, 0)
    )
    assert log_coupling(x, n, mean, variance, covariance) == pytest.approx(coupled - apart, abs=0.1, rel=0.1)
