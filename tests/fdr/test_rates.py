import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from calibayes import fdr
from calibayes.errors import InputError
from calibayes.fdr.binning import Histogram
from calibayes.fdr.mixture import Mixture, maximise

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


def test_newton_reaches_the_maximum_that_a_general_optimiser_finds():
    x = np.linspace(-7, 7, 141)
    counts = np.random.default_rng(2).poisson(280 * stats.norm.pdf(x, 0.2, 1.1) + 20 * stats.norm.pdf(x, 3.5))
    centres = np.array([0, -3, 2.5, 3.5, 4.5])

    def loss(values):
        parts = stats.norm.pdf(x[:, None], [values[0], *centres[1:]], [values[1], 1, 1, 1, 1])
        weights = values[2:]
        return counts.sum() * (weights.sum() - 1) + 20 * weights[1:].sum() - counts @ np.log(parts @ weights)

    best = optimize.minimize(loss, [0, 1, 0.9, *[0.02] * 4], bounds=[(-1, 1), (0.5, 2), *[(1e-12, 1)] * 5])
    start = Mixture(centres, np.ones(5), np.array([0.8, *[0.05] * 4]))
    mixture, objective = maximise(Histogram(x, counts.astype(float), 0, 0, 0), start, 20)
    assert objective == pytest.approx(-best.fun, abs=0.02)
    np.testing.assert_allclose([mixture.centres[0], mixture.widths[0]], best.x[:2], atol=0.003)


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
