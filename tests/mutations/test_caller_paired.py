"""mutations.call_paired: somatic variants, germline sites and imbalance."""

import numpy as np
import pandas as pd
import pytest

from calibayes import mutations

pytestmark = pytest.mark.filterwarnings("error")


def pair(tumour, normal):
    """Calls for sites with genome base A, from each sample's (A reads, C reads)."""
    samples = [
        pd.DataFrame(reads, columns=["A", "C"]).assign(sample=name, pos=1000 * np.arange(len(reads)))
        for name, reads in (("tumour", tumour), ("normal", normal))
    ]
    return mutations.call_paired(pd.concat(samples).assign(chrom="1", ref="A", G=0, T=0), "tumour", "normal")


def drawn(generator, shares, depth):
    reads = generator.binomial(depth, shares)
    return np.column_stack([depth - reads, reads])


def test_each_kind_of_site():
    sites = [
        ((70, 30), (100, 0), "somatic"),
        ((50, 50), (45, 55), "germline"),
        ((100, 0), (50, 50), "imbalance"),
        ((5, 95), (50, 50), "imbalance"),
        ((0, 100), (0, 100), "germline"),
        ((0, 0), (50, 50), "germline"),
        ((100, 0), (100, 0), "none"),
        # Four reads of the normal cannot rule out an inherited allele.
        ((50, 50), (4, 0), "none"),
    ]
    tumour, normal, labels = zip(*sites, strict=True)
    calls = pair(tumour, normal)
    changes = calls[(calls.ref == "A") & (calls.alt == "C")]
    assert tuple(changes.label) == labels
    assert (calls.label.drop(changes.index) == "none").all()
    assert calls.called.equals(calls.label == "somatic")
    assert changes.imbalance_q.notna().tolist() == [False, True, True, True, False, False, False, False]
    np.testing.assert_allclose(changes.fraction[1:5], [0.5, 0, 0.95, 1])


def test_a_somatic_change_at_a_homozygous_site():
    calls = pair([(40, 60)], [(0, 100)]).query("label != 'none'")
    assert calls[["ref", "alt", "label"]].to_numpy().tolist() == [
        ["C", "A", "somatic"],
        ["A", "C", "germline"],
    ]


def test_a_list_of_candidates_that_are_mostly_germline():
    generator = np.random.default_rng(1)
    kind = np.repeat(["somatic", "germline", "imbalance", "none"], [60, 600, 100, 40])
    shares = {"somatic": (0.25, 0.002), "germline": (0.5, 0.5), "imbalance": (0.9, 0.5), "none": (0.02, 0.02)}
    tumour, normal = (drawn(generator, share, 100) for share in np.transpose([shares[k] for k in kind]))
    label = pair(tumour, normal).query("alt == 'C'").label.to_numpy()
    for name in ("somatic", "imbalance"):
        assert np.mean(label[kind == name] == name) >= 0.9
        assert np.mean(kind[label == name] != name) <= 0.1


def test_a_shallow_normal_does_not_turn_inherited_alleles_somatic():
    generator = np.random.default_rng(2)
    half = np.full(3000, 0.5)
    calls = pair(drawn(generator, half, 100), drawn(generator, half, generator.integers(3, 20, len(half))))
    assert calls.called.sum() == 0


def test_without_germline_sites_it_agrees_with_call():
    experiment = mutations.simulate_counts(300, 8, rng=4)
    single = mutations.call(experiment.counts, "test", "control")
    paired = mutations.call_paired(experiment.counts, "test", "control")
    pd.testing.assert_frame_equal(paired[single.columns], single, check_frame_type=False)


@pytest.mark.parametrize(("share", "surviving"), [(0, 20), (0.1, 18), (0.2, 15)])
def test_tumour_in_the_normal_is_estimated_and_taken_out(share, surviving):
    generator = np.random.default_rng(3)
    tumour, normal = np.repeat([[0.4, 0.5, 0.001], [0.001, 0.5, 0.001]], [20, 200, 1000], axis=1)
    calls = pair(drawn(generator, tumour, 100), drawn(generator, normal + share * (tumour - normal), 100))
    estimate, lower, upper = calls.run.tumor_in_normal
    # Three standard errors of the normal's 800 × share reads of the variants.
    assert estimate == pytest.approx(share, abs=3 * np.sqrt(share / 800))
    assert lower <= estimate <= upper < estimate + 0.05
    assert surviving <= calls.called[calls.pos < 20_000].sum() == calls.called.sum()
    assert any("of the normal is tumour" in note for note in calls.notes) == (share > 0)


def test_stray_reads_of_a_shallow_normal_do_not_replace_the_genomes_base():
    calls = pair([(40, 0)] * 50, [(1, 2)] + [(40, 0)] * 49)
    assert set(calls.ref) == {"A"}
    assert not calls.called.any()
