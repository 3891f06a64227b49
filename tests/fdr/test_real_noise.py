"""Patients of one diagnosis, split at random: no gene differs, and the genes keep their correlation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from calibayes import data, fdr

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


@pytest.fixture(params=["bundled", "external"])
def levels(request):
    if request.param == "bundled":
        return data.load("golub").filter(like="ALL_").to_numpy()
    return pd.read_csv(request.getfixturevalue("external_data") / "leukaemia_one_subtype.csv.gz").to_numpy()


def test_random_splits_are_quiet_and_planted_effects_are_found(levels):
    generator, df, outcomes = np.random.default_rng(1), levels.shape[1] - 2, []
    grid = np.linspace(-15, 15, 601)
    table = fdr.z_from_t(grid, df)
    for _ in range(200):
        t = fdr.pooled_t(*np.array_split(levels[:, generator.permutation(df + 2)], 2, axis=1))
        real = generator.random(t.size) < 0.03
        z, planted = np.interp([t, t + real * generator.choice([-4, 4], t.size)], grid, table)
        called = fdr.fit(planted).lfdr < 0.2
        outcomes.append(
            {
                "calls": np.sum(fdr.fit(z).lfdr < 0.2),
                "from_pvalues": np.sum(fdr.fit_pvalues(2 * stats.norm.sf(abs(z))).lfdr < 0.2),
                "false": np.sum(called & ~real) / max(called.sum(), 1),
                "power": called[real].mean(),
            }
        )
    found = pd.DataFrame(outcomes)
    assert np.mean(found.calls >= 20) <= 0.01
    assert np.mean(found.calls > 0) <= 0.08
    assert np.mean(found.from_pvalues >= 20) <= 0.01
    assert found.false.mean() <= 0.05
    assert found.power.mean() >= 0.6


@pytest.mark.parametrize(
    ("name", "least", "most"), [("null_split", 0, 0), ("hivdata", 100, 200), ("prostate", 15, 60)]
)
def test_real_lists(external_data, name, least, most):
    assert least <= np.sum(fdr.fit(pd.read_csv(external_data / f"{name}.csv").z).lfdr < 0.2) <= most
