import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from calibayes import data, fdr
from calibayes.errors import InputError

FIXTURES = Path(__file__).parent / "fixtures"
SCORES = [fdr.fold_change, fdr.pooled_t, lambda *groups: fdr.moderated_t(*groups).t, fdr.wilcoxon]


def test_the_golub_scores_match_r():
    golub, expected = data.load("golub"), pd.read_csv(FIXTURES / "golub-r-results.csv.gz")
    summary = json.loads((FIXTURES / "golub-r-summary.json").read_text("utf-8"))
    groups = golub.filter(like="ALL_"), golub.filter(like="AML_")
    t, moderated = fdr.pooled_t(*groups), fdr.moderated_t(*groups)
    found = {
        "t_pooled": t,
        "z": fdr.z_from_t(t, 36),
        "bh": fdr.benjamini_hochberg(2 * stats.t.sf(np.abs(t), 36)),
        "limma_t": moderated.t,
        "limma_p": moderated.summary().pvalue,
    }
    for name, values in found.items():
        np.testing.assert_allclose(values, expected[name], rtol=1e-7, err_msg=name)
    assert (moderated.prior_df, moderated.prior_variance) == pytest.approx(
        (summary["limma_d0"], summary["limma_s02"])
    )
    assert np.sum(fdr.benjamini_hochberg(moderated.pvalue) < 0.05) == summary["limma_bh05"]


def test_the_wilcoxon_score_is_standard_over_all_relabellings_with_ties():
    values = np.array([[1, 2, 2, 2, 5, 7, 7]])
    scores = [
        fdr.wilcoxon(values[:, first], np.delete(values, first, 1))[0]
        for first in map(list, combinations(range(7), 3))
    ]
    assert (np.mean(scores), np.var(scores)) == pytest.approx((0, 1))


@given(
    seed=st.integers(0, 999), unit=st.floats(1e-6, 1e6), sizes=st.tuples(st.integers(1, 6), st.integers(2, 6))
)
def test_scores_change_sign_with_the_groups_and_ignore_the_unit(seed, unit, sizes):
    first, second = (
        np.random.default_rng([seed, index]).normal(size=(30, size)) for index, size in enumerate(sizes)
    )
    for score in SCORES:
        factor = unit if score is fdr.fold_change else 1
        np.testing.assert_allclose(
            score(unit * (second + 9), unit * (first + 9)), -factor * score(first, second), rtol=1e-6
        )


def test_moderated_pvalues_are_uniform_under_their_model():
    generator = np.random.default_rng(1)
    groups = np.sqrt(4 / generator.chisquare(4, (20_000, 1))) * generator.normal(size=(2, 20_000, 2))
    assert stats.kstest(fdr.moderated_t(*groups).pvalue, "uniform").pvalue > 1e-3


def test_equal_variances_give_an_infinite_prior_and_the_plain_t():
    first, second = np.arange(5)[:, None] + [0.0, 1, 2], np.zeros((5, 1)) + np.array([0.0, 1, 2])
    result = fdr.moderated_t(first, second)
    assert (result.prior_df, result.df) == (np.inf, 20)
    np.testing.assert_allclose(result.t, fdr.pooled_t(first, second))


def test_a_constant_gene_has_no_score_and_leaves_the_prior_alone():
    first, second = np.random.default_rng(1).lognormal(size=(2, 50, 3))
    padded = np.vstack([[0.1] * 3, first]), np.vstack([[0.1] * 3, second])
    np.testing.assert_array_equal([score(*padded)[0] for score in SCORES], [0, np.nan, 0, np.nan])
    assert fdr.moderated_t(*padded).prior_df == fdr.moderated_t(first, second).prior_df


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ([1, 2], [3, 4], "matrix of genes by samples"),
        ([[1, 2]], [[1, 2], [3, 4]], "same genes"),
        ([[1, 2]], [[]], "two groups"),
        ([[1, 2], [1, np.nan]], [[1, 2], [3, 4]], "first in row 1"),
        ([[1], [2]], [[2], [4]], "three samples"),
        ([[1, 2]], [[2, 4]], "two genes"),
    ],
)
def test_bad_input_is_refused(first, second, message):
    with pytest.raises(InputError, match=message):
        fdr.moderated_t(first, second)
