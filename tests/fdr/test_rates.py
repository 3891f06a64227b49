import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from calibayes import fdr
from calibayes.errors import InputError
from calibayes.fdr.binning import Histogram
from calibayes.fdr.mixture import Penalty, maximise
from calibayes.fdr.null import SplitNull

probabilities = st.lists(st.floats(0, 1) | st.sampled_from([0.0, 0.05, 1.0]), min_size=1, max_size=40)


@given(probabilities)
def test_benjamini_hochberg_agrees_with_scipy(p):
    np.testing.assert_allclose(fdr.benjamini_hochberg(p), stats.false_discovery_control(p), atol=1e-15)


@given(probabilities)
def test_a_qvalue_is_the_mean_of_the_rates_no_larger(lfdr):
    lfdr = np.array(lfdr)
    np.testing.assert_allclose(fdr.qvalues(lfdr), [lfdr[lfdr <= rate].mean() for rate in lfdr], atol=1e-15)


def test_qvalues_weigh_by_counts_and_pass_over_nan():
    np.testing.assert_allclose(fdr.qvalues([0.5, np.nan, 0.1], counts=[1, 7, 3]), [0.2, np.nan, 0.1])


def test_em_weights_maximise_the_likelihood():
    x = fdr.Scenario(0.3, (3,)).draw(500, np.random.default_rng(1))[0]
    likelihood = stats.norm.pdf(x[:, None], [0, 3])
    best = optimize.minimize_scalar(lambda w: -np.log(likelihood @ [1 - w, w]).sum(), bounds=(0, 1))
    assert fdr.mixture_weights(likelihood, np.array([0.5, 0.5]), 100)[1] == pytest.approx(best.x, abs=1e-4)


def test_em_discount_and_pseudocount():
    options = {"counts": np.array([3.0, 2.0]), "discount": np.array([1, 2.0]), "pseudocount": 0.5}
    np.testing.assert_allclose(fdr.mixture_weights(np.eye(2), np.array([0.5, 0.5]), 3, **options), [0.7, 0.3])


def split_gennorm(x, mode, log_width, skew, flatness):
    power = 2 * np.exp(flatness)
    left, right = np.exp(log_width + np.array([-skew, skew])) * power ** (1 / power)
    return 2 / (left + right) * stats.gennorm.pdf((x - mode) / np.where(x < mode, left, right), power)


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(-0.5, 0.5), st.floats(0, 1))
def test_the_null_and_its_slopes_agree_with_scipy(mode, log_width, skew, flatness):
    null = SplitNull(mode, log_width, skew, flatness)
    x = mode + np.exp(log_width) * np.array([-1.3, -0.4, 0.2, 1.2])
    np.testing.assert_allclose(null.density(x), split_gennorm(x, *null))
    slopes = optimize.approx_fprime(null, lambda point: np.log(split_gennorm(x, *point)))
    np.testing.assert_allclose(null.log_slopes(x), slopes, rtol=1e-4, atol=1e-5)


def test_newton_reaches_the_maximum_that_a_general_optimiser_finds():
    x = np.linspace(-5, 7, 121)
    means = 280 * split_gennorm(x, 0.2, 0.1, 0.1, 0.2) + 20 * stats.norm.pdf(x, 3.5)
    counts = np.random.default_rng(2).poisson(means).astype(float)
    x, counts, centres = x[counts > 0], counts[counts > 0], np.array([-3, 2.5, 3.5, 4.5])

    def loss(values):
        weights = values[4:]
        density = (
            weights[0] * split_gennorm(x, *values[:4]) + stats.norm.pdf(x[:, None], centres) @ weights[1:]
        )
        charges = 20 * weights[1:].sum() + 30 * values[2] ** 2 + 5 * values[3]
        return counts.sum() * (weights.sum() - 1) + charges - counts @ np.log(density)

    bounds = [*[(-1, 1)] * 3, (0, 1), *[(1e-12, 1)] * 5]
    best = optimize.minimize(loss, [0, 0, 0, 0, 0.9, *[0.02] * 4], bounds=bounds)
    mixture, objective = maximise(
        Histogram(x, counts), SplitNull(), centres, np.ones(4), Penalty(20, 30, 5), move_null=True
    )
    assert objective == pytest.approx(-best.fun, abs=0.02)
    np.testing.assert_allclose(mixture.null, best.x[:4], atol=0.01)


def test_the_null_moments_are_those_of_lopsided_noise():
    generator = np.random.default_rng(1)
    z = abs(generator.normal(size=100_000)) * generator.choice([-0.8, 1.2], 100_000, p=[0.4, 0.6])
    result = fdr.fit(z)
    moments = result.null_centre, result.null_width, result.null_skewness
    np.testing.assert_allclose(moments, [z.mean(), z.std(), stats.skew(z)], atol=0.02)


def test_z_from_t_keeps_far_tails():
    t = np.array([-80, -2, 0.5, 80])
    z = fdr.z_from_t(t, 36)
    np.testing.assert_allclose(stats.norm.sf(abs(z)), stats.t.sf(abs(t), 36), rtol=1e-9)
    assert (np.sign(z) == np.sign(t)).all()
    with pytest.raises(InputError, match="degrees of freedom"):
        fdr.z_from_t(t, 0)


def test_the_oracle_is_calibrated_on_its_own_draws():
    case = fdr.Scenario(0.2, (-3, 2), spread=1, centre=0.4, width=1.3)
    z, real = case.draw(200_000, np.random.default_rng(3))
    lfdr = case.lfdr(z)
    for band in (lfdr < 0.2, (lfdr > 0.2) & (lfdr < 0.7), lfdr > 0.7):
        assert np.mean(~real[band]) == pytest.approx(lfdr[band].mean(), abs=0.015)
