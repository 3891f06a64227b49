"""Faults planted in the library must each fail a claim of Part I, whose answers must follow its results."""

from dataclasses import replace

import numpy as np
import pytest

from calibayes import lomax
from calibayes.book import ClaimFailure
from calibayes.lomax import sampling
from calibayes.lomax.fast import cdf
from calibayes.papers.kang2012 import printed_table


@pytest.fixture
def failed_claim(run_chapter):
    def run(chapter):
        with pytest.raises(ClaimFailure, match="evidence disagrees") as failure:
            run_chapter(f"pareto/{chapter}", profile="quick")
        return failure.value.claim_id

    return run


@pytest.mark.parametrize(
    ("name", "powers", "chapter", "claim"),
    [
        ("jeffreys", (1, 0, 1), "reference_priors", "pareto-jeffreys"),
        ("matching", (2, 0, 0.5), "matching_priors", "pareto-matching-prior"),
        ("matching", (2.1, 1, 0.5), "propriety", "pareto-theorem-3-3"),
    ],
)
def test_a_wrong_prior_exponent(monkeypatch, failed_claim, name, powers, chapter, claim):
    monkeypatch.setitem(lomax.PRIORS, name, lomax.Prior(*powers))
    assert failed_claim(chapter) == claim


def test_a_dropped_jacobian_in_the_fast_grid(monkeypatch, failed_claim):
    design = cdf.design

    def without_jacobian(*arguments):
        grid = design(*arguments)
        spacing = grid.weights[0, 0]
        return replace(grid, weights=grid.weights / spacing * spacing.min())

    monkeypatch.setattr(cdf, "design", without_jacobian)
    monkeypatch.setattr(cdf.Plan, "of", cdf.Plan.of.__wrapped__)
    assert failed_claim("coverage") == "pareto-coverage-definition"


def test_a_dropped_jacobian_in_the_density_of_the_rate(monkeypatch, failed_claim):
    pdf = lomax.Distribution.pdf
    monkeypatch.setattr(lomax.Distribution, "pdf", lambda self, x: pdf(self, x) * x)
    assert failed_claim("propriety") == "pareto-theorem-3-3"


@pytest.mark.parametrize(
    ("chapter", "claim"), [("model", "pareto-sampler"), ("coverage", "pareto-two-methods")]
)
def test_a_biased_sampler(monkeypatch, failed_claim, chapter, claim):
    draw = sampling.draw_log_terms
    monkeypatch.setattr(
        sampling, "draw_log_terms", lambda *arguments: [np.power(t, 1.1) for t in draw(*arguments)]
    )
    assert failed_claim(chapter) == claim


@pytest.mark.parametrize(
    ("chapter", "parameters"),
    [
        ("coverage", {"shapes": [[3, 0.2]], "sizes": [[2, 40]], "rates": [7], "direct_replications": 1}),
        ("coverage_map", {"shapes": [1], "sizes": [2], "probes": 1}),
    ],
)
def test_too_little_evidence_is_inconclusive_and_no_fault(run_chapter, capsys, chapter, parameters):
    run_chapter(f"pareto/{chapter}", replications=1, **parameters)
    assert capsys.readouterr().out.count('class="claim inconclusive"') >= 3


@pytest.mark.parametrize(
    ("settings", "opening"),
    [
        ({"sizes": [[10, 10]], "replications": 2000}, "No. The gap"),
        ({"sizes": [[10, 10]], "replications": 20}, "This run is too small"),
        ({"sizes": [[5, 5], [50, 50]], "replications": 20}, "The paper prints none"),
    ],
)
def test_the_answer_on_table_4_1_follows_the_comparison(answer_of, settings, opening):
    answer = answer_of("pareto/coverage", direct_replications=1, **settings)
    assert answer.startswith(opening) and "recommendation" not in answer
    assert ("printed:" in answer) == (settings["sizes"] == [[10, 10]])


def test_the_matching_prior_is_not_praised_where_it_does_worse(answer_of):
    small = {"sizes": [10], "replications": 4000, "bootstrapped": 400, "resamples": 99, "scipy_fits": 1}
    assert "yes" in answer_of("pareto/small_samples", profile="quick", scipy_fits=1)
    assert "no: the Wald" in answer_of("pareto/small_samples", shapes=[100], **small)


def test_the_layout_is_the_papers():
    table = printed_table.tidy().assign(coverage=0.5)
    layout = printed_table.in_its_layout(table)
    assert layout.shape == (100, 7)
    assert layout.iloc[0].tolist()[:4] == ["0.5, 0.5", "0.5", "10,10", "0.036 (0.927)"]
    assert layout.iloc[99].tolist() == [
        *("", "", "30,30", "0.041 (0.938)", "0.500 (0.500)", "0.045 (0.943)", "0.500 (0.500)")
    ]
    assert layout.iloc[5, :2].tolist() == ["", "1.0"]
