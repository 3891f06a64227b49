import pytest

from calibayes import lomax
from calibayes.book import ClaimFailure
from calibayes.lomax import limits, shapes


def test_a_wrong_prior_exponent_fails_the_danish_check(run_chapter, monkeypatch):
    monkeypatch.setitem(lomax.PRIORS, "matching", lomax.Prior(2, 1.1, 0.5))
    with pytest.raises(ClaimFailure, match="pareto-own-danish-posterior"):
        run_chapter("pareto/in_practice")


def test_a_wrong_information_fails_the_danish_check(run_chapter, monkeypatch):
    monkeypatch.setattr(shapes, "log_information", lambda log_shape: -2 * log_shape)
    with pytest.raises(ClaimFailure, match="pareto-own-danish-posterior"):
        run_chapter("pareto/in_practice")


def test_a_dropped_slope_fails_the_censoring_check(run_chapter, monkeypatch):
    effect = limits.Limits.effect
    monkeypatch.setattr(limits.Limits, "effect", lambda *given: (effect(*given)[0], 0 * effect(*given)[1]))
    with pytest.raises(ClaimFailure, match="pareto-own-censored-information"):
        run_chapter("pareto/censoring", replications=2)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("censoring", {"sweep": [0.3]}), ("small_samples", {"shapes": [4.0], "sizes": [3], "scipy_fits": 1})],
)
def test_a_tiny_study_runs_and_decides_nothing(run_chapter, name, parameters):
    variables = run_chapter(f"pareto/{name}", replications=2, **parameters)
    assert len(variables["study"]) in (4, 10)
