"""Agreement with values found by 30-digit quadrature, and with mpmath at huge sample sizes."""

import json
from pathlib import Path

import mpmath as mp
import pytest
from pytest import approx

from calibayes import errorfn

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")
REFERENCE = json.loads((Path(__file__).parent / "fixtures" / "error-function.json").read_text())


def close_to(text):
    return approx(float(text), rel=1e-10, abs=0)


def prior_of(case):
    return getattr(errorfn, case["prior"])(**case["hyper"])


@pytest.mark.parametrize("case", REFERENCE["posterior"], ids=lambda case: f"{case['prior']}-{case['sample']}")
def test_posterior(case):
    post = errorfn.fit(REFERENCE["samples"][case["sample"]], prior=prior_of(case))
    for loss, expected in case["losses"].items():
        assert post.estimate(loss) == close_to(expected["estimate"])
        assert post.risk(loss) == close_to(expected["posterior_risk"])
    assert list(post.interval(0.95)) == [close_to(limit) for limit in case["interval_95"]]
    assert post.predictive_pdf(0.5) == close_to(case["predictive_pdf_at_0.5"])
    if post.prior.proper:
        assert post.log_evidence == close_to(case["log_marginal_likelihood"])


@pytest.mark.parametrize("case", REFERENCE["frequentist"], ids=lambda case: case["prior"])
def test_sampling_behaviour(case):
    setting = case["n"], case["omega"], prior_of(case)
    for loss, expected in case["risk"].items():
        assert errorfn.sampling_risk(*setting, loss) == close_to(expected)
    assert errorfn.coverage(*setting) == close_to(case["coverage_95"])


@pytest.mark.parametrize("size", [3, 10, *range(37, 44), 400, 10**4, 10**6, 10**9, 10**12])
@pytest.mark.parametrize("prior", [errorfn.jeffreys(), errorfn.chi(0.7)], ids=["jeffreys", "chi"])
def test_risks_keep_their_digits(size, prior):
    post = errorfn.Posterior(size, size / 7, prior)
    with mp.workdps(50):
        alpha, beta = (size + mp.mpf(prior.c)) / 2, mp.mpf(size / 7) + prior.d
        m = {r: mp.rf(alpha, mp.mpf(r) / 2) / beta ** (mp.mpf(r) / 2) for r in (-2, -1, 1, 2)}
        expected = {
            "squared_error": (m[1], m[2] - m[1] ** 2),
            "quadratic": (m[-1] / m[-2], 1 - m[-1] ** 2 / m[-2]),
            "entropy": (1 / m[-1], (mp.digamma(alpha) - mp.log(beta)) / 2 + mp.log(m[-1])),
            "precautionary": (mp.sqrt(m[2]), 2 * (mp.sqrt(m[2]) - m[1])),
        }
    for loss, (estimate, risk) in expected.items():
        assert post.estimate(loss) == approx(float(estimate), rel=1e-13, abs=0)
        assert post.risk(loss) == approx(float(risk), rel=1e-11, abs=0)


@pytest.mark.parametrize("size", [3, 4, 50, 10**4, 10**9])
@pytest.mark.parametrize("loss", ["quadratic", "entropy"])
def test_sampling_risk_keeps_nine_digits(size, loss):
    """Under Jeffreys' prior the two kinds of risk are equal, by a different route."""
    expected = errorfn.Posterior(size, 1.0).risk(loss)
    assert errorfn.sampling_risk(size, 3.0, loss=loss) == approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("size", [1, 2, 3, 30])
@pytest.mark.parametrize("omega", [1e-12, 0.01, 1.0, 300.0])
def test_sampling_risk_against_tricomi(size, omega):
    prior = errorfn.maxwell(1.5)
    with mp.workdps(30):
        tau, half = prior.d * mp.mpf(omega) ** 2, mp.mpf(size) / 2
        m1, m2 = (tau ** (half - r / 2) * mp.hyperu(half, half - r / 2 + 1, tau) for r in (1, 2))
        multiplier = mp.rf(half + 0.5, 0.5)
        expected = float(multiplier**2 * m2 - 2 * multiplier * m1 + 1)
    assert errorfn.sampling_risk(size, omega, prior, "quadratic") == approx(expected, rel=1e-10)
