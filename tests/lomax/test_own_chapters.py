import pytest

from calibayes import lomax
from calibayes.book import ClaimFailure
from calibayes.lomax import checks, limits, risk, shapes, tail, yearly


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


@pytest.mark.parametrize(
    ("owner", "name", "wrong", "chapter", "claim"),
    [
        (checks, "_BAND_HAZARDS", lambda right: 1.1 * right, "in_practice", "danish-fit"),
        (
            risk.LogCost,
            "_ends",
            lambda right: lambda *a: (1.01 * right(*a)[0], *right(*a)[1:]),
            "in_practice",
            "danish-risk",
        ),
        (
            tail.OwnJoint,
            "_density",
            lambda right: lambda s, rows, y: right(s, rows._replace(offset=rows.offset - 0.1), y),
            "any_tail",
            "tail-posterior",
        ),
        (yearly, "_normal_rule", lambda right: lambda size: right(1), "any_tail", "tail-posterior"),
    ],
)
def test_a_planted_fault_fails_its_check(run_chapter, monkeypatch, owner, name, wrong, chapter, claim):
    monkeypatch.setattr(owner, name, wrong(getattr(owner, name)))
    with pytest.raises(ClaimFailure, match=f"pareto-own-{claim}"):
        run_chapter(f"pareto/{chapter}", **({"replications": 2} if chapter == "any_tail" else {}))


@pytest.mark.parametrize(
    ("parameters", "words"),
    [({}, "repairs it"), ({"share": 0.01, "shapes": [50, 100]}, "does not repair it")],
)
def test_the_censoring_answer_follows_the_result(run_chapter, parameters, words):
    assert (
        words in run_chapter("pareto/censoring", sweep=[0.1], sweep_replications=10, **parameters)["opening"]
    )


@pytest.mark.parametrize(
    ("xi", "words"), [(-0.4, "can fail: for a bounded tail"), (1, "did not clearly fail")]
)
def test_the_finding_follows_the_result(run_chapter, xi, words):
    assert words in run_chapter("pareto/any_tail", xis=[xi], ratio=1, replications=24)["finding"]
