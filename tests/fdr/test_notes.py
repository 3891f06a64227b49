"""Each note appears when it should, and seldom on scores that fit."""

import re

import numpy as np
import pytest
from scipy import stats

from calibayes import fdr
from calibayes.errors import CalibrationWarning
from calibayes.fdr import diagnostics
from calibayes.fdr.binning import Histogram


@pytest.mark.parametrize("df", [1, 4, 8])
@pytest.mark.parametrize("seed", range(3))
def test_a_t_law_is_named_first_with_both_counts(df, seed):
    with pytest.warns(fdr.DoubtfulNullWarning) as warned:
        result = fdr.fit(np.random.default_rng(seed).standard_t(df, 5000))
    assert str(warned[0].message) == result.notes[0]
    found, ours, under_t = re.search(
        r"with (\S+) degrees.* is (\S+) if.* and (\S+) if", result.notes[0]
    ).groups()
    assert float(found) == pytest.approx(df, rel=0.35)
    assert ours == f"{np.sum(result.lfdr < 0.2):,}"
    assert int(under_t) <= 1


def test_the_t_law_is_fitted_as_scipy_fits_it():
    x = np.round(0.3 + 0.9 * np.random.default_rng(1).standard_t(5, 2000), 1).clip(-11, 11)
    law = diagnostics._fit_t(Histogram(*np.unique(x, return_counts=True)))
    df, centre, scale = stats.t.fit(x)
    assert law.log_likelihood == pytest.approx(stats.t.logpdf(x, df, centre, scale).sum(), abs=1)
    assert (law.df, law.centre, law.scale) == pytest.approx((df, centre, scale), rel=0.15)


@pytest.mark.filterwarnings("ignore::calibayes.fdr.DoubtfulNullWarning")
@pytest.mark.parametrize("case", [fdr.Scenario(0), fdr.Scenario(0.03, (-4, 4)), fdr.Scenario(0.1, (3,))])
def test_scores_that_fit_seldom_get_a_note(case):
    generator = np.random.default_rng(2)
    assert sum(bool(fdr.fit(case.draw(3000, generator)[0]).notes) for _ in range(60)) <= 3


@pytest.mark.parametrize("copies", [5, 20])
def test_repeated_rows_count_about_once(copies):
    z = fdr.Scenario(0.05, (-4, 4)).draw(3000, np.random.default_rng(3))[0]
    repeated = fdr.fit(z.repeat(copies))
    assert float(re.search(r"is (\S+) times as rough", repeated.notes[-1])[1]) == pytest.approx(
        copies, rel=0.5
    )
    assert np.sum(repeated.lfdr < 0.2) / copies == pytest.approx(np.sum(fdr.fit(z).lfdr < 0.2), rel=0.05)


def test_pvalues_from_a_wider_null_get_both_counts():
    generator = np.random.default_rng(4)
    z = np.append(1.3 * generator.normal(size=9700), generator.normal(6, 1, 300))
    with pytest.warns(CalibrationWarning, match="as wide as the assumed one"):
        result = fdr.fit_pvalues(2 * stats.norm.sf(abs(z)))
    width, ours, wider = re.search(
        r"null (\S+) times.* calls is (\S+), and.* be (\S+):", result.notes[-1]
    ).groups()
    assert float(width) == pytest.approx(1.3, abs=0.05)
    assert ours == f"{np.sum(result.lfdr < 0.2):,}"
    assert int(wider) == pytest.approx(300, rel=0.1)


def test_pvalues_with_signal_and_a_true_null_get_no_note():
    generator = np.random.default_rng(5)
    for _ in range(20):
        z = fdr.Scenario(0.15, (3,)).draw(3000, generator)[0]
        assert not fdr.fit_pvalues(2 * stats.norm.sf(abs(z))).notes
