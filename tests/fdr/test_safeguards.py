"""Every safeguard earns its place: one check passes with it, and fails without it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from calibayes import data, fdr
from calibayes.fdr import binning, mixture, model

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


def calls(z):
    return fdr.fit(z).lfdr < 0.2


def draws(count, draw):
    generator = np.random.default_rng(1)
    return [draw(generator) for _ in range(count)]


def evenly(count):
    return stats.norm.ppf((np.arange(count) + 0.5) / count)


def golub_splits(count, patients):
    """The t statistics between random halves of so many patients of one diagnosis."""
    levels = data.load("golub").filter(like="ALL_").to_numpy()
    chosen = draws(count, lambda generator: generator.permutation(levels.shape[1])[:patients])
    return [fdr.pooled_t(*np.array_split(levels[:, each], 2, axis=1)) for each in chosen]


def lopsided_noise_is_quiet():
    z = evenly(12_000)
    return not calls(z * np.exp(0.07 * z)).any()


def a_shoulder_is_quiet():
    return not calls(np.r_[0.7 * evenly(8000) + 0.65, 0.7 * evenly(4000) - 1.3, -5.5]).sum() > 1


def wide_flat_noise_hides_little():
    z = np.r_[evenly(6000) - 0.9, evenly(6000) + 0.9, 0.7 * evenly(300) + 4.5]
    return calls(z)[-300:].mean() > 0.7


def splits_of_few_patients_are_quiet():
    return np.mean([calls(fdr.z_from_t(t, 12)).any() for t in golub_splits(150, 14)]) <= 0.06


def wide_pvalues_are_quiet():
    return fdr.fit_pvalues(2 * stats.norm.sf(abs(1.2 * evenly(3000)))).lfdr.min() > 0.2


def outliers_unlock_nothing():
    samples = draws(60, lambda generator: np.r_[generator.normal(size=150), generator.uniform(6, 15, 4)])
    return np.mean([calls(z)[:150].any() for z in samples]) <= 0.06


def signal_from_t_is_not_overcalled():
    effects = np.append(np.tile([-4, 4], 45), np.zeros(2961))
    called = np.array([calls(fdr.z_from_t(t + effects, 16)) for t in golub_splits(30, 18)])
    return called[:, 90:].sum() <= 0.05 * called.sum()


def repeated_rows_are_quiet():
    samples = draws(60, lambda generator: generator.normal(size=300).repeat(10))
    return np.mean([calls(z).any() for z in samples]) <= 0.05


def a_long_flank_is_quiet():
    return not calls(np.r_[0.8 * evenly(9000) + 0.3, evenly(3000) - 1.2, -6])[:-1].any()


def the_edges_of_flat_noise_are_quiet():
    samples = draws(40, lambda generator: np.append(generator.uniform(-2, 2, 1000), [6, 30]))
    return not any(calls(z)[:-2].any() for z in samples)


def the_null_share_is_an_upper_bound():
    genes = data.load("golub_scores")
    return fdr.fit_pvalues(genes.p).null_proportion >= 2 * np.mean(genes.p > 0.5) - 0.03


def small_humps_are_not_signal():
    samples = draws(60, lambda generator: fdr.Scenario(0.05).draw(200, generator))
    return max(np.sum(calls(z) & ~real) for z, real in samples) < 5


def penalty(**changes):
    usual = model.empirical_penalty
    return model, "empirical_penalty", lambda count: usual(count)._replace(**changes)


def without_floor(*arguments, weigh=model._weigh):
    return replace(weigh(*arguments), floor=0)


WITHOUT = {
    lopsided_noise_is_quiet: penalty(skew=1e9),
    wide_flat_noise_hides_little: penalty(flatness=1e9),
    small_humps_are_not_signal: penalty(share=0),
    a_shoulder_is_quiet: (model, "DENSE_SIGNAL_CHARGE", 0),
    splits_of_few_patients_are_quiet: (model, "EMPIRICAL_SIMES_FACTOR", 0),
    wide_pvalues_are_quiet: (model, "KNOWN_SIMES_FACTOR", 0),
    outliers_unlock_nothing: (model, "EMPIRICAL_GAPS", model.EMPIRICAL_GAPS[::2]),
    signal_from_t_is_not_overcalled: (model, "SHARP_CENTRES", np.empty(0)),
    the_edges_of_flat_noise_are_quiet: (model, "_weigh", without_floor),
    a_long_flank_is_quiet: (model, "LAYOUTS", 1),
    repeated_rows_are_quiet: (binning, "LEAST_DISPERSION", np.inf),
    the_null_share_is_an_upper_bound: (mixture.Mixture, "with_largest_null", lambda self: self),
}


@pytest.mark.parametrize("check", WITHOUT)
def test_a_check_passes_with_its_safeguard_and_fails_without(check, monkeypatch):
    assert check()
    monkeypatch.setattr(*WITHOUT[check])
    assert not check()
