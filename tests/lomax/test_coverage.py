import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from calibayes import lomax, simulate
from calibayes.errors import InputError
from calibayes.lomax import fast


def test_the_papers_cells_agree_with_a_million_independent_samples():
    reference = pd.read_csv(Path(__file__).parent / "fixtures" / "pareto-coverage.csv")
    cells = [((row.alpha, row.beta), (row.n, row.m)) for row in reference.itertuples()]
    study = lomax.coverage_study(cells, 40_000, rng=1)
    expected = reference[["jeffreys_05", "jeffreys_95", "matching_05", "matching_95"]].to_numpy().ravel()
    z = (study.coverage - expected) / np.sqrt(expected * (1 - expected) * (1 / 40_000 + 1e-6))
    assert z.abs().max() < simulate.tolerance(len(z))
    assert 0.6 < (z**2).mean() < 1.6


def test_the_frame_is_tidy_with_binomial_errors():
    frame = lomax.coverage(shapes=(0.5, 1.0), sizes=(10, 20), replications=1000, rng=1)
    assert list(frame.columns) == ["prior", "probability", "coverage", "se"]
    assert frame.prior.tolist() == ["jeffreys", "jeffreys", "matching", "matching"]
    assert frame.probability.tolist() == [0.05, 0.95] * 2
    np.testing.assert_allclose(frame.se, np.sqrt(frame.coverage * (1 - frame.coverage) / 999))


@pytest.mark.parametrize(("shapes", "sizes"), [((0.5,), (60,)), ((0.3, 0.5, 1), (20, 30, 25))])
def test_the_matching_prior_matches_for_any_number_of_groups(shapes, sizes):
    frame = lomax.coverage(shapes, sizes, 10_000, 2, priors=["matching"], probabilities=[0.05, 0.5, 0.95])
    assert ((frame.coverage - frame.probability).abs() < simulate.tolerance(3) * frame.se).all()


def test_a_seed_gives_the_same_figures_for_any_number_of_workers():
    alone = lomax.coverage((0.5, 1), (10, 10), 25_000, 3)
    with simulate.configure(jobs=2):
        shared = lomax.coverage((0.5, 1), (10, 10), 25_000, 3)
    pd.testing.assert_frame_equal(alone, shared, check_exact=True)
    assert not alone.equals(lomax.coverage((0.5, 1), (10, 10), 25_000, 4))


def test_memory_does_not_grow_with_the_replications():
    def peak(replications):
        tracemalloc.start()
        lomax.coverage((0.5, 1), (10, 10), replications, 1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(100)
    assert peak(200_000) < 1.2 * peak(20_000)


@pytest.mark.parametrize("shape", [0.01, 10_000])
def test_the_ends_of_the_range_of_shapes(shape):
    frame = lomax.coverage((shape, shape), (8, 8), 300, 1)
    assert frame.coverage.between(0, 1).all()
    assert frame.coverage.iloc[-1] > 0.9


def test_a_trace_of_censoring_changes_nothing():
    plain = lomax.coverage((0.5, 1), (10, 10), 500, 5)
    censored = lomax.coverage((0.5, 1), (10, 10), 500, 5, censoring=(1e-12, 0))
    np.testing.assert_allclose(censored.coverage, plain.coverage, atol=0.0041)


def test_samples_without_a_posterior_are_set_aside(monkeypatch):
    cdf = np.array([[0.01, np.nan], [0.5, np.nan], [0.5, 0.01], [0.99, 0.5]])
    monkeypatch.setattr(fast, "censored_cdf", lambda *arguments: cdf)
    frame = lomax.coverage((1, 1), (3, 3), 4, 1, censoring=0.5)
    assert frame.coverage.tolist() == [0.25, 0.75, 0.5, 1.0]
    assert frame.se.tolist() == pytest.approx([0.25, 0.25, 0.5, 0.0])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"shapes": (1,)}, "a shape and a size"),
        ({"shapes": (), "sizes": ()}, "list of numbers"),
        ({"shapes": "ab"}, "real numbers"),
        ({"shapes": (0, 1)}, "Shapes must lie between"),
        ({"shapes": (np.nan, 1)}, "Shapes must lie between"),
        ({"sizes": (10.5, 10)}, "whole numbers"),
        ({"sizes": (0, 10)}, "whole numbers"),
        ({"sizes": (np.inf, 10)}, "at most"),
        ({"sizes": (2_000_000, 10)}, "at most 1,000,000"),
        ({"sizes": (1, 10)}, "matching prior gives an improper posterior"),
        ({"priors": ["reference"]}, "reference prior gives an improper posterior"),
        ({"priors": ["flat"]}, "Unknown prior"),
        ({"priors": []}, "At least one prior"),
        ({"probabilities": [0.5, 95]}, "between 0 and 1"),
        ({"replications": 0}, "replications"),
        ({"censoring": 1}, "Censoring"),
        ({"censoring": (0.1, 0.1, 0.1)}, "one for each"),
    ],
)
def test_bad_input_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        lomax.coverage(**{"shapes": (1, 1), "sizes": (10, 10), "replications": 10} | change)
