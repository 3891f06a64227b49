"""What the caller's design promises: plain variants, controls as the null, carriers, replicates and notes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from scipy.special import softmax

from calibayes import mutations
from calibayes.errors import CalibrationWarning
from calibayes.mutations import Flaws
from calibayes.mutations.counts import BASES, END_COLUMNS, REVERSE_COLUMNS
from calibayes.mutations.weights import fit_members
from calibayes.results import Caution, Result

READS = [*BASES, *REVERSE_COLUMNS]


def with_site(counts, pos, **samples):
    """A table in which one position has base A, and each named sample's (C reads, depth) on each strand."""
    counts = counts.copy()
    counts.loc[counts.pos == pos, "ref"] = "A"
    for name, ((x, n), (x_rev, n_rev)) in samples.items():
        row = (counts.pos == pos) & (counts["sample"] == name)
        counts.loc[row, READS] = [n + n_rev - x - x_rev, x + x_rev, 0, 0, n_rev - x_rev, x_rev, 0, 0]
    return counts


def allele(calls, pos):
    return calls[(calls.pos == pos) & (calls.alt == "C")].iloc[0]


@pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")
@settings(max_examples=40)
@given(st.data())
def test_a_plain_variant_is_called_whatever_else_the_table_holds(data):
    def draw(*options):
        return data.draw(st.sampled_from(options))

    positions = draw(1, 2, 30, 150)
    experiment = mutations.simulate_counts(
        positions,
        variants=draw(0, positions // 2),
        fraction=draw(0.02, 0.2, 0.9),
        depth=draw(20, 1000, 10**6),
        references=draw(1, 3),
        noise=draw(0.1, 3),
        bias=draw(0, 3),
        error_rates=draw((1e-5, 1e-4), (0.01, 0.1)),
        artefacts=draw(0, positions // 2),
        rng=data.draw(st.integers(0, 99)),
    )
    depth, share = draw(100, 101, 1509, 10**6), draw(0.2, 0.21, 0.5, 1)
    forward = round(depth * draw(0.1, 0.5, 0.7))
    site = {"test": [(int(np.ceil(share * n)), n) for n in (forward, depth - forward)]}
    for name in experiment.references:
        m = draw(5, 60, 10**4)
        site[name] = [(int(draw(0, 0.0099) * m), m)] * 2
    counts = with_site(experiment.counts, 1, **site)
    counts = counts[counts.pos <= draw(1, 10, positions)]
    control, *panel = experiment.references
    options = {"candidates": draw(None, True, False)}
    assert allele(mutations.call(counts, "test", experiment.references, **options), 1).called
    # A normal of ten reads cannot rule out an inherited allele.
    if site[control][0][1] > 5:
        assert allele(mutations.call_paired(counts, "test", control, panel=panel, **options), 1).called


def test_errors_of_single_libraries_are_learnt_from_the_controls():
    design = {"references": 3, "flaws": Flaws(library_errors=0.03)}
    scores, expected = [], 0
    for seed in range(4):
        experiment = mutations.simulate_counts(1500, 40, (0.003, 0.1), **design, rng=seed)
        calls = mutations.call(experiment.counts, "test", experiment.references)
        scores.append(mutations.score_calls(calls, experiment.truth))
        expected += calls.fdr[calls.called].sum()
    true, false, _ = np.sum(scores, axis=0)
    # The test has 540 such errors, and two thirds of the variants are larger than any of them.
    assert false <= 2 * expected + 2 < 20
    assert true >= 80


@pytest.mark.parametrize("dropped", [[], ["ref"]])
def test_a_base_that_a_shallow_control_misreads_is_no_variant(dropped):
    design = {"depth": 4, "error_rates": (0.02, 0.02), "noise": 0, "bias": 0}
    counts = mutations.simulate_counts(60_000, 0, **design, rng=1).counts
    calls = mutations.call(counts.drop(columns=dropped), "test", "control", seen_only=True)
    genome = counts.ref.to_numpy()[calls.pos - 1]
    assert ((calls.alt == genome) & (calls["count"] >= 3) & (calls.control_depth >= 3)).sum() >= 10
    assert not calls.called.any()


def test_a_return_to_the_genomes_base_is_called_against_a_sure_control():
    counts = mutations.simulate_counts(500, 0, depth=30, rng=1).counts
    counts = with_site(counts, 9, test=[(0, 15)] * 2, control=[(15, 15)] * 2)
    calls = mutations.call(counts, "test", "control")
    assert calls.loc[calls.called, ["pos", "ref", "alt"]].to_numpy().tolist() == [[9, "C", "A"]]


def test_a_lone_weak_variant_is_often_found():
    experiments = [mutations.simulate_counts(500, 1, 0.002, rng=seed) for seed in range(40)]
    scores = [
        mutations.score_calls(mutations.call(e.counts, "test", "control"), e.truth) for e in experiments
    ]
    true, false, _ = np.sum(scores, axis=0)
    assert true >= 18
    assert false <= 2


def test_errors_on_one_strand_do_not_hide_a_variant_that_the_other_shows():
    """The rule that knows the simulation's laws finds about 72% of these."""
    design = {"noise": 0.22, "bias": 0, "error_rates": (1e-4, 0.1), "flaws": Flaws(correlation=0.8)}
    found = []
    for seed in range(5):
        experiment = mutations.simulate_counts(1500, 100, (0.025, 0.055), 2500, **design, rng=seed)
        calls = mutations.call(experiment.counts, "test", "control")
        assert mutations.score_calls(calls, experiment.truth).false <= 4
        planted = calls.merge(experiment.truth, on=["pos", "alt"])
        found += planted.called[planted.control_count > 0.02 * planted.control_depth].tolist()
    assert np.mean(found) >= 0.62


@pytest.fixture(scope="module")
def panel():
    return mutations.simulate_counts(200, 0, depth=2000, references=3, libraries=2, rng=1)


CLEAN, HALF = [(0, 1000)] * 2, [(500, 1000)] * 2


def test_a_control_that_carries_the_allele_is_left_out(panel):
    counts = with_site(panel.counts, 9, test=[(50, 1000)] * 2, control1=HALF, control2=CLEAN, control3=CLEAN)
    calls = mutations.call(counts, "test", panel.references)
    found = allele(calls, 9)
    assert (found.called, found.carriers, found.control_count) == (True, 1, 1000)
    assert found.fraction_lower < 0.05 < found.fraction_upper < 0.07
    assert any("were left out" in note for note in calls.notes)


def test_a_complete_change_has_a_narrow_interval_against_heterozygous_controls(panel):
    nearly = [(450, 1000)] * 2
    counts = with_site(panel.counts, 9, test=[(320, 320)] * 2, **dict.fromkeys(panel.references, nearly))
    found = allele(mutations.call(counts, "test", panel.references), 9)
    assert found.called
    assert found.fraction_lower > 0.98


def test_a_site_at_which_the_controls_disagree_needs_more_evidence(panel):
    counts = panel.counts
    for pos in range(1, 21):
        reads = (10, 10, 10) if pos <= 10 else (0, 0, 30)
        controls = {name: [(x, 1000)] * 2 for name, x in zip(panel.references, reads, strict=True)}
        counts = with_site(counts, 9 * pos, test=[(50, 1000)] * 2, **controls)
    calls = mutations.call(counts, "test", panel.references)
    assert allele(calls, 9).fdr < allele(calls, 180).fdr
    assert allele(calls, 9).fraction_lower > allele(calls, 180).fraction_lower


@pytest.mark.parametrize("reads", [30, 400])
def test_an_allele_must_be_in_every_library(panel, reads):
    some, controls = [(reads, 1000)] * 2, dict.fromkeys(panel.references, CLEAN)
    counts = with_site(panel.counts, 9, test=some, test2=CLEAN, **controls)
    counts = with_site(counts, 50, test=some, test2=[(reads // 2, 1000)] * 2, **controls)
    calls = mutations.call(counts, ["test", "test2"], panel.references)
    assert (allele(calls, 9).called, allele(calls, 50).called) == (False, True)
    assert allele(calls, 9)["filter"] == "one_library"
    assert allele(calls, 50)["count"] == 3 * reads
    assert allele(mutations.call(counts, "test", panel.references), 9).called


def test_a_panel_adds_power_and_does_not_hide_the_normals_own_allele(panel):
    others = {"control2": [(0, 20_000)] * 2, "control3": [(0, 20_000)] * 2}
    counts = with_site(panel.counts, 9, test=[(100, 1000)] * 2, control1=[(30, 300)] * 2, **others)
    counts = with_site(counts, 50, test=[(30, 1000)] * 2, control1=[(0, 20)] * 2, **others)
    shared = [(30, 1000)] * 2
    counts = with_site(counts, 90, test=shared, control1=[(0, 20)] * 2, control2=shared, control3=shared)
    calls = mutations.call_paired(counts, "test", "control1", panel=["control2", "control3"])
    assert calls.pos[calls.called].tolist() == [50]
    assert allele(calls, 50).control_depth == 40


def test_a_strong_allele_of_one_strand_is_rejected_with_its_reason(panel):
    counts = with_site(panel.counts, 9, test=[(200, 1000), (0, 1000)], control1=CLEAN)
    calls = mutations.call(counts, "test", "control1")
    assert calls.loc[calls["filter"] != "weak", ["pos", "filter"]].to_numpy().tolist() == [[9, "strand_bias"]]


@pytest.mark.parametrize(
    ("near_ends", "called"), [((400, 100), False), ((400, 20), True), ((1900, 100), True), ((0, 0), True)]
)
def test_read_ends_count_against_an_allele_only_if_the_middles_lack_it(panel, near_ends, called):
    counts = with_site(panel.counts, 9, test=[(50, 1000)] * 2, control1=CLEAN)
    counts = counts.assign(**dict.fromkeys(END_COLUMNS, 0))
    counts.loc[counts.pos == 9, ["A_end", "C_end"]] = near_ends
    found = allele(mutations.call(counts, "test", "control1"), 9)
    assert (found.called, found["filter"]) == (called, "PASS" if called else "read_ends")


def test_stray_reads_do_not_change_what_the_table_is_taken_for():
    whole = mutations.simulate_counts(3000, 60, 0.25, 100, error_rates=(1e-4, 5e-3), stranded=False, rng=1)
    listed = whole.candidates().counts
    for share in (0, 0.11, 0.9):
        counts = listed.copy()
        rows = counts.index[(counts["sample"] == "test") & (counts.pos % 100 < 100 * share)]
        for row in rows:
            counts.loc[row, counts.loc[row, list(BASES)].astype(int).idxmin()] += 1
        calls = mutations.call(counts, "test", "control")
        assert calls.run.candidates
        assert "candidate sites" in calls.notes[0]
    assert not mutations.call(whole.counts, "test", "control").run.candidates
    assert not mutations.call(listed, "test", "control", candidates=False).run.candidates


def test_many_uneven_errors_that_the_controls_lack_are_warned_of():
    generator = np.random.default_rng(1)
    counts = mutations.simulate_counts(1500, 0, rng=1).counts
    struck = (counts["sample"] == "test") & (counts.ref == "A") & (counts.pos % 4 == 0)
    forward, reverse = generator.poisson(100 * generator.lognormal(0, 0.6, (2, struck.sum())))
    counts.loc[struck, ["C", "C_rev"]] += np.column_stack([forward + reverse, reverse])
    with pytest.warns(CalibrationWarning, match="errors of a kind that its controls lack"):
        calls = mutations.call(counts, "test", "control")
    assert any(isinstance(note, Caution) for note in calls.notes)
    assert calls.called.sum() < struck.sum() / 10


def test_the_result_is_a_frame_and_follows_the_convention():
    experiment = mutations.simulate_counts(200, 4, 0.02, rng=1)
    calls = mutations.call(experiment.counts, "test", "control")
    assert isinstance(calls, Result)
    assert type(calls[calls.called]) is pd.DataFrame
    assert calls.notes == ()
    summary = calls.summary()
    assert summary.pos.tolist() == experiment.truth.pos.tolist()
    assert ((summary.lower < summary.estimate) & (summary.estimate < summary.upper)).all()
    assert pickle.loads(pickle.dumps(calls)).run == calls.run


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([0.01, 1.0]))
def test_mixture_weights_match_a_general_optimiser(seed, prior_count):
    generator = np.random.default_rng(seed)
    likelihood, multiplicity = generator.random((60, 4)) ** 3, generator.integers(1, 50, 60).astype(float)
    prior = np.full(4, prior_count)

    def loss(weights):
        return -multiplicity @ np.log(likelihood @ weights) - prior @ np.log(weights)

    ours = fit_members(likelihood, multiplicity, prior) + prior
    assert loss(ours / ours.sum()) < optimize.minimize(lambda u: loss(softmax(u)), np.zeros(4)).fun + 0.05
