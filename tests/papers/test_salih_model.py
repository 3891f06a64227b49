import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from calibayes.errors import InputError
from calibayes.papers.salih2021 import paper, paper_study
from calibayes.regression.bessel import GIG

FIXTURE = Path(__file__).parents[1] / "regression" / "fixtures" / "bessel-regression.json"
REFERENCE = json.loads(FIXTURE.read_text("utf-8"))["posterior"]
DESIGN, RESPONSES = paper_study.small_example()


def test_every_closed_form_matches_the_reference():
    posterior, law = paper.fit(REFERENCE["C"], REFERENCE["Y"]), GIG(**REFERENCE["gig"])
    found = {
        "matrix_t_df": posterior.df,
        "theta_mean": posterior.theta,
        "residual_cross_product": posterior.scatter,
        "mean_inverse_z": law.moment(-1),
        "sigma_mean": posterior.sigma_mean(law),
        "theta_interval_95": np.stack(posterior.interval(0.95), axis=-1),
        "log_bf01_flat_prior_constant_1": posterior.log_bayes_factor(REFERENCE["theta0"]),
        "log_predictive": posterior.log_predictive(REFERENCE["C_new"], REFERENCE["Y_new"]),
        "log_posterior_density_at_Sigma_point": posterior.sigma_logpdf(REFERENCE["Sigma_point"], law),
    }
    for name, value in found.items():
        np.testing.assert_allclose(value, np.array(REFERENCE[name], dtype=float), rtol=1e-11, err_msg=name)


@pytest.mark.parametrize("law", paper_study.LAWS.values(), ids=str)
def test_integrating_the_likelihood_over_all_parameters_gives_the_closed_forms(law):
    responses = RESPONSES[:, :1]
    posterior = paper.fit(np.ones((14, 1)), responses)
    steps, log_variances = np.arange(-4, 4, 0.05), np.arange(-8, 9, 0.2)
    means, variances = 3 + np.sinh(steps), np.exp(log_variances)
    errors = responses - means[:, None, None, None]
    log_mass = (
        paper.log_density(errors, variances[:, None, None], law) + np.log(np.cosh(steps) * 0.01)[:, None]
    )
    evidence = special.logsumexp(log_mass)
    mass = np.exp(log_mass - evidence)
    assert evidence == pytest.approx(posterior.log_evidence, abs=1e-6)
    assert means @ mass.sum(axis=1) == pytest.approx(posterior.theta.item(), rel=1e-6)
    assert variances @ mass.sum(axis=0) == pytest.approx(posterior.sigma_mean(law).item(), rel=1e-5)


@pytest.mark.parametrize("law", paper_study.LAWS.values(), ids=str)
def test_the_grid_over_sigma_gives_the_null_evidence(law):
    expected = paper.fit(DESIGN, RESPONSES).log_null_evidence(np.ones((3, 2)))
    assert paper_study.integrate_sigma(RESPONSES - DESIGN @ np.ones((3, 2)), law) == pytest.approx(
        expected, abs=1e-6
    )


@settings(max_examples=30, derandomize=True, deadline=None)
@given(terms=st.integers(1, 4), width=st.integers(1, 3), spare=st.integers(0, 9), seed=st.integers(0, 999))
def test_the_posterior_and_the_predictive_are_scipys_matrix_t(terms, width, spare, seed):
    draw, rows = np.random.default_rng(seed).standard_normal, terms + width + spare
    posterior = paper.fit(draw((rows, terms)), draw((rows, width)))
    theta, new_design, new = draw((terms, width)), draw((2, terms)), draw((2, width))
    law = stats.matrix_t(posterior.theta, posterior.spread, posterior.scatter, df=spare + 1)
    assert posterior.log_bayes_factor(theta) == pytest.approx(law.logpdf(theta), abs=1e-6)
    spread = np.eye(2) + new_design @ posterior.spread @ new_design.T
    law = stats.matrix_t(new_design @ posterior.theta, spread, posterior.scatter, df=spare + 1)
    assert posterior.log_predictive(new_design, new) == pytest.approx(law.logpdf(new), abs=1e-6)


def test_a_stack_of_data_sets_is_fitted_like_each_alone():
    stack = RESPONSES + paper.sample_errors(3, 14, np.eye(2), GIG(1, 1, 1), rng=1)
    together, alone = paper.fit(DESIGN, stack), paper.fit(DESIGN, stack[2])
    np.testing.assert_allclose(
        together.predictive_interval(DESIGN)[1][2], alone.predictive_interval(DESIGN)[1]
    )
    np.testing.assert_allclose(together.summary().query("stack_0 == 2").iloc[:, 1:], alone.summary())


def test_units_do_not_decide_the_rank():
    units = np.array([1e-12, 1, 1e12])
    scaled = paper.fit(DESIGN * units, RESPONSES * [1e-20, 1])
    np.testing.assert_allclose(scaled.theta * units[:, None] / [1e-20, 1], paper.fit(DESIGN, RESPONSES).theta)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: paper.fit(DESIGN[:4], RESPONSES[:4]), "5 rows or more"),
        (lambda: paper.fit(DESIGN[:, [0, 1, 1]], RESPONSES), r"Columns \[1, 2\]"),
        (lambda: paper.fit(np.c_[DESIGN, paper.kernel_weights(DESIGN[:, [1]] + 99)], RESPONSES), r"\[3\]"),
        (lambda: paper.fit(DESIGN, RESPONSES[:, [0, 0]]), "fitted exactly"),
        (lambda: paper.fit(DESIGN, DESIGN[:, [1]]), "fitted exactly"),
        (lambda: paper.fit(DESIGN, RESPONSES * np.nan), "finite"),
        (lambda: paper.fit(DESIGN, RESPONSES[1:]), "as many rows"),
        (lambda: paper.fit(DESIGN[:6], RESPONSES[:6]).sigma_mean(GIG(1, 1, 1)), "posterior mean only"),
        (lambda: paper.fit(DESIGN, RESPONSES).sigma_mean(GIG(1, 0, 1)), "posterior mean only"),
        (lambda: paper.fit(DESIGN, RESPONSES).sigma_estimate(GIG(-1.5, 3, 0), "quadratic"), "infinite"),
        (lambda: paper.fit(DESIGN, RESPONSES).interval(95), "level"),
        (lambda: paper.fit(DESIGN, RESPONSES).predict([[1, 2]]), "3 columns"),
        (lambda: paper.fit(DESIGN, RESPONSES).log_bayes_factor(np.ones((3, 1))), "shape"),
        (lambda: paper.log_density(RESPONSES, [[1, 2], [2, 1]], GIG(1, 1, 1)), "positive definite"),
        (lambda: paper.log_density(RESPONSES, [[1, 0.5], [0, 1]], GIG(1, 1, 1)), "symmetric"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
