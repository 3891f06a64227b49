"""The caller's targets on real data, which CALIBAYES_DATA locates."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from calibayes import mutations
from calibayes.mutations.counts import BASES

accuracy = SimpleNamespace(**runpy.run_path(Path(__file__).parents[1] / "benchmarks" / "caller_accuracy.py"))


@pytest.fixture(scope="module")
def cases(external_data):
    return accuracy.nine_cases(external_data)


def test_the_spikes_are_those_that_deepsnv_was_given(cases):
    spiked, plain = cases["run1, spiked at 0.03%"], cases["phiX run1"]
    assert spiked.truth.pos[:3].tolist() == [15, 29, 45]
    assert (spiked.counts[list(BASES)] - plain.counts[list(BASES)]).clip(lower=0).sum().sum() == 5314


def test_the_nine_cases(cases):
    scores = {name: case.score() for name, case in cases.items()}
    assert sum(score.errors for score in scores.values()) <= 89
    assert scores["HIV mixture"].false <= 4
    assert max(scores["phiX run1"].false, scores["phiX run2"].false) <= 1


@pytest.mark.xfail(strict=True, reason="The caller finds 86 of the 101 variants.")
def test_power_on_the_hiv_mixture(cases):
    assert cases["HIV mixture"].score().true >= 87


def test_other_seeds_fractions_and_depths(external_data):
    for name, cases in accuracy.further_cases(external_data).items():
        true, false, missed = accuracy.total(cases)
        assert false <= 0.02 * true, name
        assert missed <= 0.2 * (true + missed), name


def test_the_renal_carcinoma(external_data):
    counts = pd.read_csv(external_data / "rcc.csv.gz")
    calls = mutations.call_paired(counts, "tumour", "normal")
    confident = calls[calls.fdr < 0.05]
    assert confident[["chrom", "pos", "ref", "alt"]].to_numpy().tolist() == [["chr3", 10167220, "C", "G"]]
    heterozygous = calls[calls.imbalance_q.notna()]
    assert len(heterozygous) == 13
    assert heterozygous.query("chrom == 'chr3'").label.tolist() == ["imbalance"] * 9
    assert not mutations.call_paired(counts, "normal", "tumour").called.any()


@pytest.mark.parametrize("name", accuracy.PANELS)
def test_planted_variants_in_amplicon_panels(external_data, name):
    score = accuracy.panel_score(external_data, name, seed=31)
    assert score["missed"] + score["false"] <= 75
    assert score["largest missed"] == 0
    assert score["false"] <= 2 * score["expected"]


def test_real_plain_alleles_are_called(external_data):
    field = mutations.call(accuracy.read(external_data, "zika_field_amplicons"), "raw27", "raw26")
    assert field.query("pos == 350 and count == 357").called.item()
    ion = mutations.call(accuracy.read(external_data, "ion_normals"), "N1", ["N2", "N3", "N4", "N5"])
    complete = ion[(ion["count"] > 0.95 * ion.depth) & (ion.depth >= 100) & (ion.carriers > 0)]
    assert complete.called.mean() >= 0.9


def test_calls_survive_tumour_in_the_normal(external_data):
    table = accuracy.surviving_calls(external_data)
    assert (table.surviving / table.calls[0] >= [1, 0.9, 0.75]).all()
    assert table.estimate.diff()[0.1] == pytest.approx(0.1, abs=0.02)


def test_a_library_with_errors_that_its_control_lacks_is_warned_of(external_data):
    table = accuracy.influenza(external_data)
    assert table.warned.all()
    assert table.false["WT1"] <= 10
