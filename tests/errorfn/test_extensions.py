import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from calibayes import errorfn
from calibayes.errorfn.censored import CensoredPosterior
from calibayes.errors import CalibrationWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


@pytest.mark.parametrize("size", [3, 8, 100, 100_000])
@pytest.mark.parametrize("prior", [errorfn.jeffreys(), errorfn.chi(0.01)], ids=["jeffreys", "chi"])
def test_a_limit_of_zero_says_nothing(size, prior):
    x = errorfn.draw(7.0, size, rng=1)
    exact, numerical = errorfn.fit(x, prior), CensoredPosterior(x, np.zeros(2), prior)
    for loss in errorfn.LOSSES:
        assert_allclose(numerical.estimate(loss), exact.estimate(loss), rtol=1e-10)
        assert_allclose(numerical.risk(loss), exact.risk(loss), rtol=1e-8)
    assert_allclose(numerical.interval(0.999), exact.interval(0.999), rtol=1e-10)


def test_a_moment_that_barely_exists():
    x, prior = np.array([0.4, -1.0]), errorfn.chi(0.01)
    numerical = CensoredPosterior(x, np.zeros(1), prior)
    assert_allclose(numerical.estimate("quadratic"), errorfn.fit(x, prior).estimate("quadratic"), rtol=1e-9)


@pytest.mark.parametrize(
    ("observed", "limits", "prior"),
    [
        ([0.3, -0.7, 0.1, 0.5], [0.8, 0.8, -1.5], errorfn.jeffreys()),
        ([0.01, -0.02, 0.0], [1.0] * 200, errorfn.jeffreys()),
        ([0.0, 0.0], [2.0], errorfn.uniform()),
        ([], [0.5, 2.0], errorfn.maxwell(1)),
        ([0.1, -0.1] * 20, [40.0], errorfn.half_normal(3)),
    ],
)
def test_censored_posterior_against_adaptive_quadrature(observed, limits, prior):
    flags = [False] * len(observed) + [True] * len(limits)
    post = errorfn.fit(observed + limits, prior, censored=flags)
    middle = post.ppf(0.5)

    def log_kernel(omega):
        censored = special.log_ndtr(-np.abs(limits) * omega * np.sqrt(2)).sum()
        power = len(observed) + prior.c - 1
        return power * np.log(omega) - (np.sum(np.square(observed)) + prior.d) * omega**2 + censored

    def integral(function, top=20 * middle):
        def integrand(omega):
            return function(omega) * np.exp(log_kernel(omega) - log_kernel(middle))

        return integrate.quad(integrand, 0, top, points=[middle / 2], epsabs=0, epsrel=1e-11, limit=200)[0]

    total = integral(np.ones_like)
    assert_allclose(post.pdf(middle), 1 / total, rtol=1e-9)
    assert_allclose(
        [integral(np.ones_like, top) / total for top in post.interval(0.5)], [0.25, 0.75], rtol=1e-9
    )
    assert_allclose(post.cdf(post.ppf([0.01, 0.6])), [0.01, 0.6], rtol=1e-9)
    for loss in errorfn.LOSSES:
        below, at, above = (
            integral(lambda omega, delta=delta, loss=loss: errorfn.loss(loss, delta, omega)) / total
            for delta in post.estimate(loss) * np.array([0.9999, 1, 1.0001])
        )
        assert below > at < above
        assert_allclose(post.risk(loss), at, rtol=1e-8)


def test_censored_posterior_follows_the_unit_and_scipys_maximum_likelihood():
    x = errorfn.draw(1.0, 2000, rng=2)
    flags, recorded = np.abs(x) > 0.6, np.clip(x, -0.6, 0.6)
    _, scale = stats.halfnorm.fit(stats.CensoredData.right_censored(np.abs(recorded), flags), floc=0)
    for unit in (1e-100, 1.0, 1e100):
        estimate = errorfn.fit(recorded * unit, censored=flags).estimate()
        assert_allclose(errorfn.sigma(estimate), scale * unit, rtol=2e-3)


def test_mixture_against_a_grid():
    x = errorfn.draw(np.repeat([0.7, 4.0], [10, 15]), 25, rng=3)
    prior = errorfn.rayleigh(3)
    omega, weight = np.geomspace(0.05, 25, 90), (np.arange(40) + 0.5) / 40
    w, first, second = np.meshgrid(weight, omega, omega, indexing="ij", sparse=True)
    mass = (first * second) ** prior.c * np.exp(-prior.d * (first**2 + second**2))
    for value in x:
        mass = mass * (w * errorfn.density(value, first) + (1 - w) * errorfn.density(value, second))
    mass *= np.heaviside(second - first, 0.5)
    post = errorfn.fit_mixture(x, prior, chains=200, draws=300, thin=1, warmup=100, rng=4)
    for draws, grid in ((post.weight, w), (post.omega_wide, first), (post.omega_narrow, second)):
        means = draws.mean(axis=1)
        assert abs(means.mean() - np.sum(mass * grid) / mass.sum()) < 4.5 * stats.sem(means)


def test_mixture_summary_reports_mixing():
    x = errorfn.draw(np.repeat([1.0, 8.0], 100), (2, 200), rng=5)
    prior = errorfn.elicit(0.5, 20)
    table = errorfn.fit_mixture(x, prior, draws=500, thin=2, warmup=100, rng=6).summary()
    assert table["sample"].tolist() == [0, 0, 0, 1, 1, 1]
    assert_allclose(table["median"], [0.5, 1, 8] * 2, rtol=0.3)
    assert table.rhat.max() < 1.02
    with pytest.warns(CalibrationWarning, match="chains disagree"):
        stuck = errorfn.fit_mixture(errorfn.draw(1.0, 3000, rng=7), prior, draws=40, thin=1, warmup=0, rng=8)
    assert stuck.summary().rhat.max() > 1.2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: errorfn.fit([1, 2], censored=[True, True]), r"improper.*n \+ c > 0"),
        (lambda: errorfn.fit([1, 2], censored=[1, 2]), "True or False"),
        (lambda: errorfn.fit([1, 2], censored=[True]), "one flag for each"),
        (lambda: errorfn.fit([1, 2], censored=[0, 1], centre=None), "known centre"),
        (lambda: errorfn.fit([1, 2, 3], censored=[0, 0, 1]).estimate("quadratic"), r"n \+ c > 2"),
        (lambda: errorfn.fit_mixture([1, 2], errorfn.jeffreys()), "may be empty"),
        (lambda: errorfn.fit_mixture([1, 2], errorfn.chi(2), draws=10**10), "the limit is"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_many_distinct_limits_give_the_density_that_their_direct_sum_does():
    generator = np.random.default_rng(5)
    x, censored = generator.normal(size=20_000), generator.random(20_000) < 0.3
    x[np.flatnonzero(censored)[:3]] = 0, 1e-30, 9
    post = errorfn.CensoredPosterior(x[~censored], np.abs(x[censored]))
    omega = post.ppf([1e-6, 0.1, 0.5, 0.99])
    direct = (
        stats.norm.logpdf(x[~censored, None], scale=errorfn.sigma(omega)).sum(axis=0)
        + stats.norm.logsf(np.abs(x[censored, None]), scale=errorfn.sigma(omega)).sum(axis=0)
        - np.log(omega)
    )
    assert np.diff(np.log(post.pdf(omega))) == pytest.approx(np.diff(direct), abs=1e-8)
