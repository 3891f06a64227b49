import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit

from calibayes.errors import InputError
from calibayes.papers.klaus2012 import slides
from calibayes.papers.klaus2012.slides_fit import baseline, fit_noise
from calibayes.papers.klaus2012.slides_null import LogitNormal, Noise, randomize
from calibayes.papers.klaus2012.slides_simulation import simulate_pair, simulate_virus


@pytest.mark.parametrize("spread", [0.01, 0.1, 0.3, 1.0])
@pytest.mark.parametrize(("depth", "rate"), [(10, 0.5), (300, 1e-4), (10_000, 0.01), (1_000_000, 1e-4)])
def test_both_tails_match_a_fine_sum(depth, rate, spread):
    reach = np.array([-3, 0, 2, 5])
    x = depth * expit(logit(rate) + reach * spread) + 0.7 * reach * np.sqrt(depth * rate * (1 - rate))
    x, steps = np.clip(x, 0, depth - 1).astype(int), np.arange(-10, 10, 0.004)
    exact = (
        stats.binom.sf(x[:, None], depth, expit(logit(rate) + spread * steps)) @ stats.norm.pdf(steps) * 0.004
    )
    found = LogitNormal(logit(rate), spread**2).above(x, depth)
    np.testing.assert_allclose([found, 1 - found], [exact, 1 - exact], rtol=1e-4, atol=1e-12)


@given(depth=st.integers(0, 60), mean=st.floats(-8, 8), spread=st.floats(0, 1))
def test_the_pvalue_intervals_fill_the_unit_interval(depth, mean, spread):
    law, x = LogitNormal(mean, spread**2), np.arange(depth + 1)
    above = law.above(x, depth)
    np.testing.assert_allclose(above + law.at(x, depth), np.r_[1, above[:-1]], atol=1e-4)
    assert above[-1] == 0


@pytest.mark.parametrize(
    ("x", "y", "depth"), [(0, 4, 300), (10, 2, 3000), (10, 30, 3000), (110, 220, 30_000)]
)
def test_the_conditional_null_matches_a_double_sum(x, y, depth):
    steps = np.linspace(-7, 7, 281)
    normal = -5.7 + 0.4 * steps
    weights = np.outer(
        stats.norm.pdf(steps) * stats.binom.pmf(x, depth, expit(normal)), stats.norm.pdf(steps)
    )
    tumour = expit(normal[:, None] + 0.1 + 0.2 * steps)
    law = LogitNormal(-5.7, 0.4**2).given(x, depth).plus(Noise(0.1, 0.2))
    assert law.above(y, depth) == pytest.approx(
        np.average(stats.binom.sf(y, depth, tumour), weights=weights), rel=0.03
    )
    assert law.at(y, depth) == pytest.approx(
        np.average(stats.binom.pmf(y, depth, tumour), weights=weights), rel=0.03
    )


@given(x=st.integers(0, 20), mean=st.floats(-9, 9), spread=st.floats(0.001, 5), y=st.integers(0, 20))
def test_any_posterior_gives_a_sound_pvalue(x, mean, spread, y):
    assert 0 <= LogitNormal(mean, spread**2).given(x, 20).pvalues(y, 20, rng=1) <= 1


@pytest.mark.parametrize(
    ("depth", "spread"), [(1000, 0.5), (1_000_000, 0.05), (100_000, 1.5), (100_000, 0.0)]
)
def test_the_noise_is_recovered_despite_mutations(depth, spread):
    generator = np.random.default_rng(3)
    centre = generator.uniform(-7, -4, 8000)
    rates = expit(generator.normal(centre - 0.4, spread))
    rates[:80] += 0.5 * (1 - rates[:80])
    noise = fit_noise(generator.binomial(depth, rates), depth, LogitNormal(centre))
    assert noise == pytest.approx((-0.4, spread), abs=0.01 + 0.05 * spread)


def test_zero_counts_leave_everything_finite_and_uncalled():
    zeros = np.zeros((3, 200))
    scan = slides.scan_virus((zeros, 500), (zeros[0], 500), rng=1)
    assert np.isfinite(scan.pvalues).all() and not scan.called.any()


def test_a_virus_scan_finds_only_rises_and_skips_positions_without_reads():
    virus = simulate_virus(fraction=0.01, rng=2)
    (x, n), (fall, unread, unreferenced) = virus.tests[0], np.flatnonzero(~virus.mutated)[:3]
    x[fall], x[unread], n[unread] = 0, 0, 0
    virus.references.counts[:, unreferenced] = 0
    virus.references.depths[:, unreferenced] = 0
    scan = slides.scan_virus(virus.references, (x, n), rng=1)
    assert scan.lfdr[fall] == 1 and np.isnan(scan.lfdr[[unread, unreferenced]]).all()
    assert scan.summary().position.tolist() == np.flatnonzero(virus.mutated).tolist()


def test_a_pair_scan_reports_gains_and_losses_but_not_inherited_variants():
    pair = simulate_pair(fractions=(0.4, 0.6), rng=5)
    scan = slides.scan_pair(pair.others, pair.normal, pair.tumour, rng=1)
    table = scan.summary()
    assert (pair.change[table.position] != 0).all() and len(table) >= 28
    observed = pair.tumour.rates - pair.normal.rates
    np.testing.assert_allclose(table.change, observed[table.position], rtol=0.01)
    assert (np.sign(table.change) == np.sign(pair.change[table.position])).all()
    np.testing.assert_array_equal(scan.genotype, pair.genotype)
    inherited = (pair.genotype > 0) & (pair.change == 0)
    assert stats.kstest(scan.pvalues[inherited], "uniform").pvalue > 1e-3


def test_a_position_where_every_other_patient_is_variant_is_still_tested():
    pair = simulate_pair(positions=500, mutations=3, fractions=(0.5, 0.5), losses=0, rng=1)
    pair.others.counts[:, pair.change != 0] = pair.others.depths[:, pair.change != 0]
    np.testing.assert_array_equal(
        slides.scan_pair(pair.others, pair.normal, pair.tumour, rng=1).called, pair.change != 0
    )


def test_the_seed_decides_the_pvalues():
    virus = simulate_virus(depth=2000, rng=1)
    first, again, other = (
        slides.scan_virus(virus.references, virus.tests[0], rng=seed).pvalues for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: baseline([[5]], [[4]]), "5 of 4"),
        (lambda: baseline([[0.5]], [[4]]), "whole numbers"),
        (lambda: baseline([[np.nan]], [[4]]), "whole numbers"),
        (lambda: baseline([1, 2], [4, 4, 4]), "do not match"),
        (lambda: randomize(0.8, 0.5), "at most 1"),
        (lambda: fit_noise([1, 2], 10, LogitNormal(-2.0)), "50 positions"),
        (lambda: slides.scan_virus((np.ones((3, 60)), 9), (np.ones(61), 9)), "shapes"),
        (lambda: simulate_virus(positions=10), "Cannot plant"),
        (lambda: simulate_pair(losses=-1), "Cannot plant"),
        (lambda: simulate_pair(tail_df=2), "degrees of freedom"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
