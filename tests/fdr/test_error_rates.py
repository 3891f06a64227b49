"""The false discovery rate and power of the default, against the truth of simulated scores."""

import numpy as np
import pytest
from scipy import stats

from calibayes import data, fdr
from calibayes.fdr import Scenario

CASES = {
    "standard": Scenario(0.05),
    "widened": Scenario(0.05, width=1.3),
    "shifted": Scenario(0.05, centre=-0.6),
    "one-sided": Scenario(0.1, (3,)),
    "sparse": Scenario(0.005, (-4, 4)),
    "dense": Scenario(0.25),
    "spread out": Scenario(0.1, (0,), spread=2.5),
}
FITS = {
    "empirical": fdr.fit,
    "theoretical": lambda z: fdr.fit(z, null="theoretical"),
    "p-values": lambda z: fdr.fit_pvalues(2 * stats.norm.sf(abs(z))),
}

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.fdr.DoubtfulNullWarning")


def rates(case, size, replications, fit=fdr.fit):
    """The false discovery rate, the power, and the oracle's power."""
    generator, outcomes = np.random.default_rng(size), []
    for _ in range(replications):
        z, real = case.draw(size, generator)
        called = fit(z).lfdr < 0.2
        false = np.sum(called & ~real) / max(called.sum(), 1)
        outcomes.append([false, np.sum(called & real), np.sum(real & (case.lfdr(z) < 0.2))])
    return np.mean(outcomes, axis=0) / [1, *[max(size * case.share, 1)] * 2]


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("size", [200, 3000])
def test_noise_seldom_gives_a_call(fit, size):
    assert rates(Scenario(0), size, 300, FITS[fit])[0] <= 0.02


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("size", "replications"), [(200, 100), (3000, 40), (300_000, 2)])
def test_rate_and_power(case, size, replications):
    false, power, best = rates(CASES[case], size, replications)
    assert false <= 0.08
    assert power >= (0.85 if size >= 3000 else 0.3) * best
    if size >= 3000 and case in ("standard", "widened"):
        assert power >= 0.4


def test_ten_million_scores():
    false, power, _ = rates(CASES["widened"], 10_000_000, 1)
    assert false <= 0.08
    assert power >= 0.4


@pytest.mark.parametrize("fit", ["theoretical", "p-values"])
def test_known_nulls_match_the_oracle(fit):
    false, power, best = rates(CASES["dense"], 3000, 30, FITS[fit])
    assert false <= 0.08
    assert power >= 0.95 * best


@pytest.mark.parametrize(
    "signal",
    [
        lambda generator, count: fdr.z_from_t(stats.nct.rvs(4, 8, size=count, random_state=generator), 4),
        lambda generator, count: generator.normal(7, 0.3, count),
        lambda generator, count: np.minimum(generator.normal(4, 1, count), 3.7),
    ],
    ids=["from t", "sharp", "capped"],
)
def test_signal_narrower_than_the_null_does_not_narrow_the_null(signal):
    generator = np.random.default_rng(4)
    result = fdr.fit(np.append(signal(generator, 4000), generator.normal(size=16_000)))
    called = result.lfdr < 0.2
    assert result.null_width == pytest.approx(1, abs=0.06)
    assert called[4000:].sum() <= 0.08 * called.sum()
    assert called[:4000].mean() > 0.8


@pytest.mark.parametrize("outliers", [[], [6, 30]])
@pytest.mark.parametrize("size", [100, 200, 1000])
def test_noise_with_light_tails_is_not_cut_into_signal(size, outliers):
    generator, alarms = np.random.default_rng(size), 0
    for _ in range(40):
        called = fdr.fit(np.append(generator.uniform(-2, 2, size), outliers)).lfdr < 0.2
        alarms += called[:size].any()
        assert called[size + 1 :].all()
    assert alarms <= 1


def test_a_few_outliers_do_not_unsettle_a_short_list():
    generator, false = np.random.default_rng(6), []
    for _ in range(300):
        called = fdr.fit(np.append(generator.uniform(6, 15, 4), generator.normal(size=150))).lfdr < 0.2
        assert called[:4].all()
        false.append(called[4:].sum())
    assert np.mean(np.greater(false, 0)) <= 0.06
    assert np.mean(np.greater_equal(false, 5)) < 0.01


def test_discrete_pvalues_are_safe():
    generator = np.random.default_rng(5)
    real = np.arange(20_000) < 1000
    result = fdr.fit_pvalues(stats.binom.sf(generator.binomial(12, np.where(real, 0.8, 0.3)) - 1, 12, 0.3))
    for called in (result.lfdr < 0.2, result.qvalue <= 0.05):
        assert np.mean(~real[called]) <= 0.05
        assert called[real].mean() > 0.5


def test_golub_agrees_with_the_r_packages():
    # locfdr, fdrtool and qvalue call 875 to 961 genes, with null shares of 0.50 to 0.60, against N(0, 1).
    # With their empirical nulls (widths 2.07 and 2.11), fdrtool and locfdr call none.
    genes = data.load("golub_scores")
    for result in (fdr.fit(genes.z, null="theoretical"), fdr.fit_pvalues(genes.p)):
        assert 875 <= np.sum(result.lfdr < 0.2) <= 961
        assert 0.49 <= result.null_proportion <= 0.61
    result = fdr.fit(genes.z)
    assert result.null_width == pytest.approx(2.09, abs=0.06)
    assert result.lfdr.min() > 0.2


@pytest.mark.parametrize(("share", "least"), [(0.05, 0.37), (0.15, 0.54)])
def test_one_sided_signal_is_not_taken_for_a_lopsided_null(share, least):
    false, power, _ = rates(Scenario(share, (3,)), 3000, 40)
    assert false <= 0.08
    assert power >= least


def test_the_interval_for_the_false_share_covers():
    generator, covered = np.random.default_rng(8), []
    for case in [*CASES.values()] * 20:
        z, real = case.draw(3000, generator)
        result = fdr.fit(z)
        row = result.summary(0.2).iloc[0]
        covered.append(row.lower <= np.sum((result.lfdr < 0.2) & ~real) / max(row.calls, 1) <= row.upper)
    assert np.mean(covered) >= 0.95
