import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from calibayes import errorfn
from calibayes.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")
X = errorfn.draw(2.0, 30, rng=1)
samples = st.lists(st.floats(0.01, 100) | st.floats(-100, -0.01), min_size=3, max_size=60)
priors = st.builds(errorfn.Prior, st.floats(0, 50), st.floats(0, 50))


@given(samples, priors)
def test_estimates_are_ordered_and_the_law_is_nakagami(x, prior):
    post = errorfn.fit(x, prior)
    order = ["quadratic", "entropy", "squared_error", "precautionary"]
    assert np.all(np.diff([post.estimate(loss) for loss in order]) > 0)
    alpha, beta = (len(x) + prior.c) / 2, sum(value**2 for value in x) + prior.d
    peer = stats.nakagami(alpha, scale=np.sqrt(alpha / beta))
    points = peer.ppf([0.01, 0.5, 0.9])
    assert_allclose(post.ppf([0.01, 0.5, 0.9]), points)
    assert_allclose(post.pdf(points), peer.pdf(points))
    assert_allclose(post.cdf(points), [0.01, 0.5, 0.9])


@given(samples, st.integers(-130, 130))
def test_the_answer_follows_the_unit(x, exponent):
    unit = 10.0**exponent
    plain, scaled = errorfn.fit(x), errorfn.fit(np.multiply(x, unit))
    for loss, power in zip(errorfn.LOSSES, (2, 0, 0, 1), strict=True):
        assert_allclose(scaled.estimate(loss) * unit, plain.estimate(loss))
        assert_allclose(scaled.risk(loss) * unit**power, plain.risk(loss))


@given(st.floats(1e-6, 1e6), st.floats(1.001, 1e4), st.floats(0.01, 0.4), st.floats(0.6, 0.99))
def test_an_elicited_prior_has_the_stated_quantiles(low, ratio, first, second):
    prior = errorfn.elicit(low, low * ratio, (first, second))
    peer = stats.gamma(prior.c / 2, scale=1 / prior.d)
    assert_allclose(peer.cdf([low**2, (low * ratio) ** 2]), [first, second], rtol=1e-7)


def test_many_samples_at_once_equal_one_at_a_time():
    x = errorfn.draw(1.0, (2, 3, 12), rng=2)
    x[1, 1] += 5
    together = errorfn.fit(x, errorfn.rayleigh(2))
    assert together.estimate("entropy").shape == (2, 3)
    singly = [errorfn.fit(row, errorfn.rayleigh(2)).summary() for row in x.reshape(6, 12)]
    expected = pd.concat(singly, ignore_index=True)
    pd.testing.assert_frame_equal(together.summary().drop(columns="sample"), expected)
    assert "1 of 6 samples" in repr(together)


def test_an_unknown_centre_gives_the_classical_interval():
    post = errorfn.fit(X + 1e3, centre=None)
    variances = 29 * X.var(ddof=1) / stats.chi2(29).ppf([0.025, 0.975])
    assert_allclose(errorfn.sigma(post.interval()), np.sqrt(variances))
    assert post.model_fits


def test_outside_the_support():
    for post in (errorfn.fit(X), errorfn.fit(X, censored=X > 0.3)):
        assert post.pdf([-1, 0, np.inf]).tolist() == [0, 0, 0]
        assert_allclose(post.cdf([-1, 0, np.inf]), [0, 0, 1])
        assert post.ppf([0, 1]).tolist() == [0, np.inf]


def test_data_far_from_zero_mean_are_said_not_to_fit():
    post = errorfn.fit(X + 3)
    assert not post.model_fits
    assert not post.summary().model_fits.any()
    for shown in (repr(post), post._repr_html_()):
        assert "mean error, " in shown and "is far from zero" in shown
    assert errorfn.fit(X + 3, centre=3).model_fits
    assert "does not fit" not in repr(errorfn.fit(X))
    assert not errorfn.fit([5, 5, 5]).model_fits
    assert not errorfn.fit(X + 3, censored=X > 0.3).model_fits


def test_a_summary_leaves_out_what_does_not_exist():
    assert errorfn.fit([0.3]).summary().loss.tolist() == ["squared_error", "precautionary"]
    assert errorfn.fit([0.0, 0.0], errorfn.maxwell(1)).estimate("precautionary") == pytest.approx(5**0.5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: errorfn.fit([0, 0, 0]), r"improper.*S \+ d > 0.*all zero"),
        (lambda: errorfn.fit([0.1] * 7, centre=None), "all zero"),
        (lambda: errorfn.fit([0.3]).estimate("quadratic"), r"quadratic loss.*n \+ c > 2.*at least 3"),
        (lambda: errorfn.fit([0.3, 1]).risk("quadratic"), r"n \+ c > 2"),
        (lambda: errorfn.fit([0.3]).estimate("entropy"), r"n \+ c > 1.*at least 2"),
        (lambda: errorfn.fit([0.3], centre=None), r"improper.*n \+ c > 0"),
        (lambda: errorfn.fit([]), "no data"),
        (lambda: errorfn.fit([1, np.nan, np.inf]), "2 of 3 are missing or infinite.*index 1"),
        (lambda: errorfn.fit(np.ma.array([1, 2], mask=[0, 1])), "missing"),
        (lambda: errorfn.fit(["a"]), "real numbers"),
        (lambda: errorfn.fit([1j]), "complex"),
        (lambda: errorfn.fit([[1, 2], [3]]), "equal length"),
        (lambda: errorfn.fit([1e200]), "change the unit"),
        (lambda: errorfn.fit([1e-200]), "change the unit"),
        (lambda: errorfn.fit(X, "maxwell"), "must be a Prior"),
        (lambda: errorfn.fit(X).estimate("absolute"), "unknown loss"),
        (lambda: errorfn.fit(X).interval(95), "level"),
        (lambda: errorfn.fit(X).ppf(2), "probability"),
        (lambda: errorfn.fit(X).log_evidence, "proper prior"),
        (lambda: errorfn.maxwell(0), "positive"),
        (lambda: errorfn.chi(np.nan), "positive"),
        (lambda: errorfn.Prior(1, -1), "negative"),
        (lambda: errorfn.Posterior(2.5, 1), "whole number"),
        (lambda: errorfn.Posterior(5, -1), "negative"),
        (lambda: errorfn.named_prior("maxwell"), "needs a hyper-parameter"),
        (lambda: errorfn.named_prior("uniform", 2), "takes no hyper-parameter"),
        (lambda: errorfn.elicit(3, 1), "below"),
        (lambda: errorfn.elicit(1, 1 + 1e-12), "too close"),
        (lambda: errorfn.elicit(1, 3, (0.9, 0.1)), "increasing"),
        (lambda: errorfn.sampling_risk(2, 1.0, loss="quadratic"), "does not exist"),
        (lambda: errorfn.tables([errorfn.jeffreys()], [2], [1.0]), "at least 3"),
        (lambda: errorfn.tables([], [5], [1.0]), "at least one prior"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_rows_of_a_frame_never_pass_for_samples():
    frame = pd.DataFrame({"first": [0.3, -0.7, 1.1, 0.2], "second": [1.0, -2.0, 0.5, 0.1]})
    assert errorfn.fit(frame[["first"]]).interval() == errorfn.fit(frame["first"]).interval()
    with pytest.raises(InputError, match="frame of 2 columns"):
        errorfn.fit(frame)
