import json
from pathlib import Path

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from calibayes.errors import InputError
from calibayes.papers.salih2021 import paper
from calibayes.regression.bessel import GIG, log_bessel_k, log_gig_integral, sample_gig

REFERENCE = json.loads((Path(__file__).parent / "fixtures" / "bessel-regression.json").read_text("utf-8"))
SIGMA = np.array([[1.5, 0.4], [0.4, 0.8]])


def patterned_errors(rows):
    return ((7 * np.arange(rows)[:, None] + 3 * np.arange(2)) % 11 - 5) / 4


@pytest.mark.parametrize("case", REFERENCE["log_bessel_k"], ids=lambda case: f"{case['order']}-{case['x']}")
def test_log_k_matches_the_reference(case):
    assert log_bessel_k(case["order"], case["x"]) == pytest.approx(float(case["value"]), rel=1e-13)


@pytest.mark.parametrize("order", [0, 0.5, 1, -1.5, 2, 7, 12.5, 51.5, 60])
def test_log_k_of_whole_and_half_orders_matches_mpmath(order):
    points = [1e-200, 1e-9, 0.3, 2, 45, 1e6]
    expected = [float(mpmath.log(mpmath.besselk(order, x))) for x in points]
    assert log_bessel_k(order, points) == pytest.approx(expected, rel=1e-13)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(order=st.floats(1, 1e5), log_x=st.floats(-60, 9))
def test_log_k_obeys_its_recurrence_across_the_switch_of_methods(order, log_x):
    below, middle, above = log_bessel_k([order - 1, order, order + 1], np.exp(log_x))
    expected = np.logaddexp(below, np.log(2 * order) - log_x + middle)
    assert above == pytest.approx(expected, rel=1e-12, abs=1e-10)


@pytest.mark.parametrize("case", REFERENCE["log_density"], ids=lambda case: case["name"])
def test_log_density_matches_the_reference(case):
    errors = case["E"] if "E" in case else patterned_errors(case["E_rule_n"])
    law = GIG(**case["gig"]) if case["gig"] else GIG(-5e14, 1e15, 0)
    assert paper.log_density(errors, case["Sigma"], law) == pytest.approx(float(case["logpdf"]), rel=1e-12)


@pytest.mark.parametrize("law", [GIG(1.5, 2, 3), GIG(-0.5, 1, 1), GIG(-2.5, 5, 0), GIG(2, 0, 4)], ids=str)
def test_log_density_is_accurate_for_a_hundred_thousand_entries(law):
    errors = patterned_errors(50_000)
    distance = np.trace(np.linalg.solve(SIGMA, errors.T @ errors))

    def kernel(u, order, psi):
        return mpmath.exp(order * u - (psi * mpmath.exp(-u) + law.lam * mpmath.exp(u)) / 2)

    with mpmath.workdps(20):
        grid = np.log(distance / errors.size) + np.linspace(-0.06, 0.06, 61)
        mixed = 0.002 * sum(kernel(mpmath.mpf(u), law.nu - 50_000, law.psi + distance) for u in grid)
        constant = mpmath.quad(lambda u: kernel(u, law.nu, law.psi), [-20, -3, 0, 3, 20])
        expected = float(mpmath.log(mixed / constant)) - 25_000 * np.linalg.slogdet(2 * np.pi * SIGMA)[1]
    assert paper.log_density(errors, SIGMA, law) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("nu", [1.0, 0.5])
def test_variance_gamma_has_a_pole_at_zero_up_to_half_the_dimension(nu):
    assert GIG(nu, 0, 1).log_mixture(0, 2) == np.inf
    assert np.isfinite(GIG(nu + 0.6, 0, 1).log_mixture(0, 2))


def test_the_integral_broadcasts_over_interior_boundary_and_divergent_cases():
    values = np.exp(log_gig_integral([0.5, 3, -2, 1, 0], [1, 0, 2, 1, 0], [1, 2, 0, 0, 1]))
    assert values == pytest.approx([np.sqrt(2 * np.pi) / np.e, 2, 1, np.inf, np.inf])


@pytest.mark.parametrize(
    "parameters",
    [(1.5, 2, 3), (0, 1e-6, 1e-3), (-50, 300, 2), (1, 1e6, 1e6), (0.3, 0, 2), (-0.4, 2, 0), (0.01, 1e-8, 1)],
)
def test_draws_follow_the_density(parameters):
    law = GIG(*parameters)
    logs = np.log(law.rvs(40_000, rng=1))
    grid = np.linspace(logs.min() - logs.std(), logs.max() + logs.std(), 20_001)
    cdf = integrate.cumulative_trapezoid(np.exp(law.logpdf(np.exp(grid)) + grid), grid, initial=0)
    assert cdf[-1] == pytest.approx(1, abs=1e-4)
    assert stats.kstest(logs, lambda u: np.interp(u, grid, cdf)).pvalue > 1e-3


def test_each_draw_follows_its_own_parameters():
    psi = np.geomspace(1e-3, 1e3, 20_000)
    draws = sample_gig(-0.5, psi, 2.0, rng=2)
    assert stats.kstest(stats.invgauss.cdf(draws, 1 / np.sqrt(2 * psi), scale=psi), "uniform").pvalue > 1e-3


def test_moments_match_scipy_and_are_infinite_where_they_should_be():
    peer = stats.geninvgauss(1.5, np.sqrt(6), scale=np.sqrt(2 / 3))
    assert [GIG(1.5, 2, 3).moment(power) for power in (1, 2)] == pytest.approx([peer.mean(), peer.moment(2)])
    assert GIG(-3, 2, 0).moment(-1) == pytest.approx(3)
    assert GIG(-1, 1, 0).moment(1) == GIG(0.5, 0, 1).moment(-1) == np.inf


@pytest.mark.parametrize("parameters", [(0, 0, 1), (1, 1, 0), (-1, 0, 1), (1, -1, 1), (np.nan, 1, 1)])
def test_improper_laws_are_refused(parameters):
    with pytest.raises(InputError, match="not a distribution"):
        GIG(*parameters)
    with pytest.raises(InputError, match="not a distribution"):
        sample_gig(*parameters)
