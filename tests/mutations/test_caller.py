"""mutations.call: its answers, its invariances and its refusals."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibayes import mutations
from calibayes.errors import InputError
from calibayes.mutations import Flaws, mixture, table
from calibayes.mutations import counts as count_tables
from calibayes.mutations.counts import BASES, REVERSE_COLUMNS

pytestmark = pytest.mark.filterwarnings("error")


def call(experiment, **options):
    return mutations.call(experiment.counts, "test", experiment.references, **options)


def score(experiment, **options):
    return mutations.score_calls(call(experiment, **options), experiment.truth)


def total(runs, prepare=lambda experiment: experiment, **design):
    experiments = (prepare(mutations.simulate_counts(**design, rng=seed)) for seed in range(runs))
    return mutations.Score(*np.sum([score(each) for each in experiments], axis=0))


def one_site(test, control):
    """The C allele of a table with one position. Reads are A, C, G, T and perhaps their reverse parts."""
    counts = pd.DataFrame([test, control], columns=[*BASES, *REVERSE_COLUMNS][: len(test)])
    calls = mutations.call(counts.assign(sample=["t", "c"], chrom="1", pos=5), "t", "c")
    return calls.set_index("alt").loc["C"]


@pytest.fixture(scope="module")
def small():
    return mutations.simulate_counts(positions=120, variants=4, references=2, rng=1)


def test_finds_the_variants_and_reports_their_reads(small):
    calls = call(small)
    assert len(calls) == 3 * 120
    found = calls[calls.called].reset_index(drop=True)
    pd.testing.assert_frame_equal(found[["chrom", "pos", "ref", "alt"]], small.truth.drop(columns="fraction"))
    for row in found.itertuples():
        site = small.counts[small.counts.pos == row.pos]
        for prefix, reads in (
            ("", site[site["sample"] == "test"]),
            ("control_", site[site["sample"] != "test"]),
        ):
            for suffix in ("", "_rev"):
                assert getattr(row, f"{prefix}count{suffix}") == reads[row.alt + suffix].sum()
                assert (
                    getattr(row, f"{prefix}depth{suffix}") == reads[[b + suffix for b in BASES]].sum().sum()
                )


def test_row_order_types_and_bystanders_change_nothing(small):
    counts = pd.concat([small.counts, small.counts.head(120).assign(sample="other", pos=999)])
    counts = counts.sample(frac=1, random_state=1).assign(**{"del": 7, "ref": lambda t: t.ref.str.lower()})
    counts = counts.astype({"sample": "category", "chrom": "category", "A": float, "C": "Int64"})
    before = counts.copy()
    calls = mutations.call(counts, "test", ["control2", "control1"])
    pd.testing.assert_frame_equal(calls, call(small), check_exact=True)
    pd.testing.assert_frame_equal(counts, before)


def test_chromosomes_come_in_natural_order(small):
    names = np.array(["chrX", "chr10", "chr2"])[small.counts.pos % 3]
    calls = mutations.call(small.counts.assign(chrom=names), "test", "control1")
    assert calls.chrom.unique().tolist() == ["chr2", "chr10", "chrX"]


def test_positions_that_one_sample_lacks_are_listed_but_not_called(small):
    first, second = small.truth.pos[:2]
    is_test = small.counts["sample"] == "test"
    counts = small.counts[np.where(is_test, small.counts.pos != first, small.counts.pos != second)]
    calls = mutations.call(counts, "test", small.references).set_index("pos")
    assert (calls.fdr[[first, second]] == 1).all()
    assert calls.fraction[first].isna().all()
    assert calls.called.sum() == 2


def test_ref_is_the_controls_base():
    counts = pd.DataFrame({"sample": ["t", "c"], "A": [300, 0], "C": [700, 1000], "G": 0, "T": 0})
    calls = mutations.call(counts.assign(chrom="1", pos=1, ref="A"), "t", "c")
    assert calls.loc[calls.called, ["ref", "alt", "genome_ref"]].to_numpy().tolist() == [["C", "A", "A"]]


@pytest.mark.parametrize(
    ("test", "control", "called", "strand_bias"),
    [
        ([11880, 120, 0, 0, 5940, 60, 0, 0], [12000, 0, 0, 0, 6000, 0, 0, 0], True, "balanced"),
        ([11880, 120, 0, 0, 6000, 0, 0, 0], [12000, 0, 0, 0, 6000, 0, 0, 0], False, "biased"),
        ([11880, 120, 0, 0, 0, 0, 0, 0], [12000, 0, 0, 0, 0, 0, 0, 0], True, "untestable"),
        ([11880, 120, 0, 0, 25, 0, 0, 0], [12000, 0, 0, 0, 20, 0, 0, 0], True, "untestable"),
        ([11880, 120, 0, 0], [12000, 0, 0, 0], True, "untestable"),
        # The control has the allele too, though on the other strand.
        ([900, 100, 0, 0, 900, 100, 0, 0], [900, 100, 0, 0, 0, 0, 0, 0], False, "untestable"),
        ([0, 10**9, 0, 0], [10**9, 0, 0, 0], True, "untestable"),
        ([98, 2, 0, 0], [10_000, 0, 0, 0], False, "untestable"),
    ],
)
def test_single_sites(test, control, called, strand_bias):
    allele = one_site(test, control)
    assert (allele.called, allele.strand_bias) == (called, strand_bias)


def test_a_site_with_two_control_reads_is_not_called():
    counts = pd.DataFrame({"sample": ["t", "c"] * 2, "chrom": "1", "pos": [1, 1, 2, 2], "G": 0, "T": 0})
    calls = mutations.call(counts.assign(A=[0, 2, 100, 100], C=[100, 0, 0, 0]), "t", "c")
    assert (calls.fdr == 1).all()


@pytest.mark.parametrize("strand", ["forward", "reverse"])
def test_a_one_strand_site_is_called_among_many_artefacts(strand):
    experiment = mutations.simulate_counts(600, variants=1, fraction=0.01, artefacts=40, rng=2)
    counts = experiment.counts.copy()
    site = counts.pos == experiment.truth.pos[0]
    counts.loc[site, list(REVERSE_COLUMNS)] = counts.loc[site, list(BASES)].to_numpy() * (strand == "reverse")
    calls = mutations.call(counts, "test", "control")
    assert calls.loc[calls.called, ["pos", "strand_bias"]].to_numpy().tolist() == [
        [experiment.truth.pos[0], "untestable"]
    ]


@given(st.data())
def test_any_counts_give_sound_numbers(data):
    read = st.sampled_from([0, 0, 0, 1, 3, 40, 5000, 10**8])
    sites = data.draw(st.integers(1, 3))
    reads = np.array(data.draw(st.lists(read, min_size=16 * sites, max_size=16 * sites))).reshape(-1, 8)
    reads[:2, 0] += 3
    reads[:, :4] += reads[:, 4:]
    counts = pd.DataFrame(reads, columns=[*BASES, *REVERSE_COLUMNS])
    counts = counts.assign(sample=["t", "c"] * sites, chrom="1", pos=np.arange(2 * sites) // 2, ref="G")
    for calls in (mutations.call(counts, "t", "c"), mutations.call_paired(counts, "t", "c")):
        assert calls.fdr.between(0, 1).all()
        covered = calls[calls.depth > 0]
        assert covered.fraction.between(covered.fraction_lower, covered.fraction_upper).all()
        assert (calls["count"][calls.called] > 0).all()


@pytest.mark.parametrize(("stranded", "correlation", "runs"), [(False, 0, 60), (True, 0.6, 20)])
def test_noisy_virus_without_variants_is_quiet(stranded, correlation, runs):
    design = {"references": 3, "noise": 0.5, "stranded": stranded, "flaws": Flaws(correlation=correlation)}
    alarms = [
        score(mutations.simulate_counts(400, 0, depth=1e6, **design, rng=seed)).false > 0
        for seed in range(runs)
    ]
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize(("noise", "fewest_found"), [(0.1, 13), (0.3, 7), (0.5, 2)])
def test_virus_design(noise, fewest_found):
    design = {"positions": 400, "variants": 14, "fraction": 1e-3, "depth": 1e6, "references": 3}
    true, false, _ = total(15, **design, noise=noise, stranded=False)
    assert true >= 15 * fewest_found
    assert false <= 0.1 * (true + false)


@pytest.mark.parametrize("stranded", [True, False])
@pytest.mark.parametrize(
    ("positions", "variants", "minimum_reads"),
    [
        (1500, 1, None),
        (1500, 30, None),
        (200, 200, None),
        (3000, 100, 2),
        (3000, 100, 3),
        (300, 250, 1),
        (8, 8, 3),
    ],
)
def test_ordinary_depth_from_all_positions_or_candidates(positions, variants, minimum_reads, stranded):
    def prepare(experiment):
        return experiment.candidates(minimum_reads) if minimum_reads else experiment

    design = {"fraction": 0.25, "depth": 100, "error_rates": (1e-4, 5e-3), "stranded": stranded}
    true, false, missed = total(2, prepare, positions=positions, variants=variants, **design)
    assert false <= 0.1 * (true + false)
    assert missed <= 0.1 * (true + missed)


@pytest.mark.parametrize(
    "design", [{"bias": 1.5}, {"flaws": Flaws(substitution=1.5)}, {"flaws": Flaws(floor=3e-4)}]
)
def test_gross_bias_is_not_called(design):
    true, false, _ = total(3, positions=300, variants=5, fraction=0.1, depth=2e5, **design)
    assert (true, false) == (15, 0)


def test_strands_that_share_all_their_noise_are_quiet():
    generator, alarms = np.random.default_rng(1), []
    for _ in range(60):
        design = {"depth": 1e6, "references": 3, "noise": 0.5, "stranded": False}
        experiment = mutations.simulate_counts(400, 0, **design, rng=generator)
        experiment.counts[list(REVERSE_COLUMNS)] = generator.binomial(experiment.counts[list(BASES)], 0.5)
        alarms.append(score(experiment).false > 0)
    assert np.mean(alarms) <= 0.05


def two_alleles(generator, test_rates, control_rates, depth):
    """Adjacent positions with reads of A and, at the rates given, of C."""
    reads = generator.binomial(depth, np.concatenate([test_rates, control_rates]))
    counts = pd.DataFrame({"sample": np.repeat(["t", "c"], len(test_rates)), "A": depth - reads, "C": reads})
    counts = counts.assign(chrom="1", pos=counts.index % len(test_rates), G=0, T=0)
    return mutations.call(counts, "t", "c").query("called").pos.tolist()


@pytest.mark.parametrize(("bias", "variants"), [(10, 3), (4, 0), (1, 300)])
def test_deep_counts_of_two_alleles_tell_bias_from_variants(bias, variants):
    generator = np.random.default_rng(1)
    errors = 10 ** generator.uniform(-4, -3, 300)
    rates = bias * errors * generator.lognormal(0, 0.2, 300) + 0.05 * (np.arange(300) < variants)
    assert two_alleles(generator, rates, errors, 100_000) == list(range(variants))


def test_variants_elsewhere_do_not_get_heterozygous_sites_called():
    control = np.repeat([0.003, 0.5], [100, 500])
    test = np.repeat([0.25, 0.97, 0.5], [100, 1, 499])
    # The control's commoner allele is the base, so this site needs C to be the rarer.
    control[100] = 0.3
    called = two_alleles(np.random.default_rng(1), test, control, 100)
    assert set(range(101)) <= set(called)
    assert len(called) <= 104


def test_a_few_noisy_positions_are_quiet():
    runs = 40
    assert total(runs, positions=3, variants=0, depth=1e6, noise=0.3, stranded=False).false <= 0.1 * runs


def test_blocks_and_a_sample_by_rank_give_nearly_the_same_calls(monkeypatch):
    experiment = mutations.simulate_counts(4000, 60, (1e-3, 1e-2), artefacts=20, rng=3)
    usual = call(experiment)
    monkeypatch.setattr(mixture, "_RANK_STEP", 1e-4)
    assert np.abs(call(experiment).fdr - usual.fdr)[usual.fdr < 0.5].max() < 0.05
    monkeypatch.setattr(count_tables, "BLOCK_POSITIONS", 1500)
    in_blocks = call(experiment)
    pd.testing.assert_frame_equal(in_blocks[["pos", "alt", "count"]], usual[["pos", "alt", "count"]])
    assert (in_blocks.called != usual.called).sum() <= 2


def test_seen_only_drops_rows_and_nothing_else():
    experiment = mutations.simulate_counts(300, 5, 0.2, depth=100, rng=1)
    whole = call(experiment)
    seen = whole[whole["count"] > 0].reset_index(drop=True)
    pd.testing.assert_frame_equal(call(experiment, seen_only=True), seen, check_frame_type=False)


def test_the_threshold_only_moves_the_cut():
    experiment = mutations.simulate_counts(300, 30, 1e-3, rng=1)
    usual, strict = call(experiment), call(experiment, threshold=1e-3)
    assert strict.fdr.equals(usual.fdr)
    assert 0 < strict.called.sum() == (usual.fdr < 1e-3).sum() < usual.called.sum()


def changed(column, value):
    return lambda counts: counts.assign(
        **{column: counts[column].astype(object).mask(counts.index == 4, value)}
    )


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda counts: counts.drop(columns="G"), {}, "lacks 'G'"),
        (lambda counts: counts.drop(columns="T_rev"), {}, "lacks 'T_rev'"),
        (lambda counts: pd.concat([counts, counts.A], axis=1), {}, "more than one column named 'A'"),
        (lambda counts: counts.head(0), {}, "no sample 'test'"),
        (lambda counts: pd.concat([counts, counts[4:5]]), {}, "more than one row for sim:5 of sample 'test'"),
        (changed("A", -1), {}, "Column A .* '-1' at sim:5"),
        (changed("C", 1.5), {}, "'1.5' at sim:5"),
        (changed("G", None), {}, "Column G .* at sim:5"),
        (changed("T", "many"), {}, "'many' at sim:5"),
        (changed("pos", 1e15), {}, "Column pos"),
        (changed("A", 2 * 10**9), {}, "the limit is 2,000,000,000"),
        (changed("A_rev", 10**7), {}, "A_rev exceeds A at sim:5"),
        (changed("chrom", None), {}, "chromosome is blank"),
        (changed("sample", None), {}, "sample is blank"),
        (lambda t: t.assign(chrom=np.where(t["sample"] == "test", "chr1", "1")), {}, "are 'chr1'.* are '1'"),
        (pd.DataFrame, {"test": "tset"}, "no sample 'tset'. The samples are 'test', 'control1'"),
        (pd.DataFrame, {"reference": ["test"]}, "must be different"),
        (pd.DataFrame, {"reference": []}, "At least one control"),
        (pd.DataFrame, {"threshold": float("nan")}, "between 0 and 1"),
        (changed("pos", 1), {}, "more than one row for sim:1"),
        (lambda t: t.assign(ref=np.where(t["sample"] == "test", "A", "C")), {}, "given as A and as C"),
        (lambda counts: counts.assign(A_end=0), {}, "lacks 'C_end'"),
    ],
)
def test_refusals(small, spoil, options, message):
    with pytest.raises(InputError, match=message):
        mutations.call(spoil(small.counts), **{"test": "test", "reference": "control1"} | options)


def test_too_many_alleles_are_refused(monkeypatch):
    experiment = mutations.simulate_counts(100, rng=1)
    monkeypatch.setattr(table, "MAX_ALLELES", 300)
    assert len(call(experiment)) == 300
    monkeypatch.setattr(table, "MAX_ALLELES", 299)
    with pytest.raises(InputError, match="over 299 alleles"):
        call(experiment)
