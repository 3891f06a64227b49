import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from calibayes import errorfn, simulate
from calibayes.errorfn.study import entries

PRIORS = errorfn.six_priors(a=2, b=1.1, k=1, h=3)


@pytest.mark.parametrize(("size", "omega"), [(3, 0.5), (20, 6.0), (10**8, 2.0)])
def test_the_moment_shortcut_equals_averaging_each_sample(size, omega):
    """The same draws, pushed one by one through the posterior, give the same means and standard errors."""

    def draw_squares(cell, count, generator):
        return {"squares": generator.standard_gamma(size / 2, count) / omega**2}

    [drawn] = simulate.collect(draw_squares, [None], 15_000, rng=1, chunk=10_000)
    table = errorfn.tables(PRIORS, [size], [omega], 15_000, rng=1, level=0.9)
    for prior in PRIORS:
        post = errorfn.Posterior(size, drawn["squares"], prior)
        lower, upper = post.interval(0.9)
        values = np.vstack([entries(post, omega, 0.9), (lower <= omega) & (omega <= upper)])
        rows = table[table.prior == prior.name]
        assert_allclose(rows.simulated, values.mean(axis=1), rtol=1e-9)
        assert_allclose(
            rows.se / rows.exact.clip(1e-300),
            stats.sem(values, axis=1) / rows.exact.clip(1e-300),
            rtol=1e-6,
            atol=1e-14,
        )


def test_labels_match_their_values():
    table = errorfn.tables(PRIORS, [10, 40], [1.0, 2.5, 4.0], 2, rng=1)
    exact = table.set_index(["n", "omega", "prior", "loss", "quantity"]).exact
    assert exact.index.is_unique
    for prior in PRIORS:
        risk = errorfn.sampling_risk(40, 2.5, prior, "precautionary")
        assert exact[40, 2.5, prior.name, "precautionary", "sampling_risk"] == pytest.approx(risk)
        assert exact[10, 4.0, prior.name, "", "coverage"] == pytest.approx(errorfn.coverage(10, 4.0, prior))
    assert exact[10, 4.0, "Jeffreys", "entropy", "estimate"] == pytest.approx(4.0, rel=1e-12)


def test_a_seed_fixes_the_table():
    first, again, other = (errorfn.tables(PRIORS, [20], [1.0], 500, rng=seed) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again, check_exact=True)
    assert not first.simulated.equals(other.simulated)


def test_risks_that_diverge_are_infinite():
    risks = [errorfn.sampling_risk(2, 1.0, errorfn.uniform(), loss) for loss in errorfn.LOSSES]
    assert np.isinf(risks).tolist() == [True, True, False, False]
    assert errorfn.sampling_risk(1, 1.0, errorfn.uniform(), "entropy") == np.inf
