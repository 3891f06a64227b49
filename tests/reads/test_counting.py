"""Counts from BAM and CRAM, against samtools and against reads whose every base is known."""

import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibayes.data.sequencing import pileup, reads
from calibayes.data.sequencing.reads import Filters, count_reads
from calibayes.errors import CalibayesError, InputError

CIGARS = ["50M", "50M", "50M", "5S45M", "20M3D30M", "20M2I28M", "10M40N40M", "25=1X24=", "3H18M12I20M"]


def tally(counts):
    """Each count that is not zero, under (chromosome, position, allele, whether reverse)."""
    found = Counter()
    for row in counts.to_dict("records"):
        for allele in ("A", "C", "G", "T", "del"):
            found[row["chrom"], row["pos"], allele, True] += row[f"{allele}_rev"]
            found[row["chrom"], row["pos"], allele, False] += row[allele] - row[f"{allele}_rev"]
    return +found


def installed(samtools):
    return lambda *arguments: subprocess.check_output([samtools, "mpileup", *arguments], text=True)


def mpileup_tally(mpileup, path, options):
    """The same from samtools' ordinary output, read one character at a time."""
    found = Counter()
    for line in mpileup("-B", "-d", "0", "--reverse-del", *options.split(), str(path)).splitlines():
        chrom, pos, _, depth, bases, _ = line.split("\t")
        first, *rest = re.split(r"[+-](\d+)", re.sub(r"\^.", "", bases))
        bases = first + "".join(text[int(size) :] for size, text in zip(rest[::2], rest[1::2], strict=True))
        for letter in bases if int(depth) else "":
            if letter in "ACGTacgt":
                found[chrom, int(pos), letter.upper(), letter.islower()] += 1
            elif letter in "*#":
                found[chrom, int(pos), "del", letter == "#"] += 1
    return found


@pytest.fixture(scope="module")
def messy(make_lab):
    """Pairs that often overlap, with indels, clips, skips, Ns and every flag, on awkwardly named contigs."""
    lab = make_lab({"chr1": 4000, "HLA-A*01:01": 500, "plasmid,": 500, "unread": 100})
    generator = np.random.default_rng(1)
    made = []
    for pair in range(1500):
        chrom = generator.choice(list(lab.genome)[:3], p=[0.6, 0.2, 0.2])
        left = int(generator.integers(1, len(lab.genome[chrom]) - 200))
        right = left + int(generator.integers(0, 90))
        marks = int(generator.choice([2, 0, 2 + 1024, 2 + 512, 2 + 256], p=[0.7, 0.1, 0.1, 0.05, 0.05]))
        for pos, mate, flag, sign in ((left, right, 97, 1), (right, left, 145, -1)):
            errors = {int(at): generator.choice(list("ACGTN")) for at in pos + generator.integers(0, 50, 2)}
            read = lab.read(pos, 50, chrom=chrom, changes=errors, name=f"pair{pair}", flag=flag + marks)
            read["qual"] = "".join(map(chr, 33 + generator.integers(2, 42, 50)))
            read["cigar"], read["mapq"] = generator.choice(CIGARS), generator.choice([0, 19, 20, 60, 60, 60])
            made.append(read | {"mate": mate, "span": sign * (right + 50 - left)})
    lab.bam, lab.cram = lab.write("messy.bam", made), lab.write("messy.cram", made)
    # Versions of samtools differ over a deletion or a skip where the mates of a proper pair overlap.
    agreed = [read for read in made if not (read["flag"] & 2 and re.search("[DN]", read["cigar"]))]
    lab.agreed = lab.write("agreed.bam", agreed)
    return lab


FILTERS = pytest.mark.parametrize(
    ("filters", "options"),
    [
        (Filters(), "-Q 20 -q 20"),
        (Filters(13, 0), ""),
        (Filters(0, 0, keep_orphans=True), "-Q 0 -A"),
        (Filters(30, 21, keep_duplicates=True), "-Q 30 -q 21 --ff 772"),
    ],
)


@FILTERS
def test_counts_equal_those_of_the_installed_samtools(messy, samtools, filters, options):
    ours = tally(count_reads({"s": messy.agreed}, filters=filters, jobs=1))
    assert ours.total() > 10_000
    assert ours == mpileup_tally(installed(samtools), messy.agreed, options)


@FILTERS
def test_counts_equal_those_of_the_samtools_in_pysam(messy, filters, options):
    ours = tally(count_reads({"s": messy.bam}, filters=filters, jobs=1))
    assert ours == mpileup_tally(messy.pysam.mpileup, messy.bam, options)


def test_counts_do_not_depend_on_jobs_blocks_or_format(messy, monkeypatch):
    whole = count_reads({"s": messy.bam}, fasta=messy.fasta, jobs=1)
    pd.testing.assert_frame_equal(count_reads({"s": messy.cram}, fasta=messy.fasta, jobs=1), whole)
    monkeypatch.setattr(reads, "_NARROWEST_WINDOW", 1)
    monkeypatch.setattr(reads, "_WINDOWS_PER_JOB", 100)
    monkeypatch.setattr(pileup, "_BLOCK_BYTES", 300)
    pd.testing.assert_frame_equal(count_reads({"s": messy.bam}, fasta=messy.fasta, jobs=2), whole)
    assert list(whole["ref"]) == [messy.genome[row.chrom][row.pos - 1] for row in whole.itertuples()]


def test_regions_and_bed_select_each_position_once(messy, tmp_path):
    bed = tmp_path / "panel.bed"
    bed.write_bytes(
        b"\xef\xbb\xbftrack name=x\r\nchr1\t99\t200\tgene\r\nchr1 150 300\r\n\r\nchr1\t900\t950\r\n"
    )
    regions = ["chr1:250-310", "HLA-A*01:01", "plasmid,:100", "chr1:3,700-"]
    some = count_reads({"s": messy.bam}, regions=regions, bed=bed, jobs=2)
    wanted = {("chr1", pos) for pos in [*range(100, 311), *range(901, 951), *range(3700, 4001)]}
    wanted |= {("plasmid,", 100)} | {("HLA-A*01:01", pos) for pos in range(501)}
    everything = tally(count_reads({"s": messy.bam}, jobs=1))
    assert tally(some) == {key: count for key, count in everything.items() if key[:2] in wanted}


@pytest.mark.parametrize("name", ["test", "control"])
def test_real_reads_equal_samtools(external_data, samtools, name):
    pytest.importorskip("pysam")
    bam = external_data / "formats" / f"{name}.bam"
    assert tally(count_reads({name: bam})) == mpileup_tally(installed(samtools), bam, "-Q 20 -q 20")


def test_overlapping_mates_are_one_molecule(lab):
    pair = [
        lab.read(101, name="pair", flag=99, mate=111, span=40),
        lab.read(111, name="pair", flag=147, mate=101, span=-40),
    ]
    counts = count_reads({"s": lab.write("pair.bam", pair)})
    assert list(counts["pos"]) == list(range(101, 141))
    assert (counts[list("ACGT")].sum(axis=1) == 1).all()


def test_bases_below_the_quality_limit_leave_both_count_and_depth(lab):
    alt = lab.other_base(110)
    made = [lab.read(101, changes={110: alt}, quality=19 if number < 20 else 20) for number in range(100)]
    row = count_reads({"s": lab.write("low.bam", made)}, regions=["chr1:110"]).iloc[0]
    assert (row[alt], row[list("ACGT")].sum()) == (80, 80)


def test_bases_written_as_equals_signs_need_the_genome(lab):
    plain = lab.write("plain.bam", [lab.read(101), lab.read(111, flag=16)])
    short = lab.write("short.bam", [lab.read(101, seq="=" * 30), lab.read(111, flag=16, seq="=" * 30)])
    assert tally(count_reads({"s": short}, fasta=lab.fasta)) == tally(count_reads({"s": plain}))
    with pytest.raises(InputError, match="--fasta"):
        count_reads({"s": short})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(1, 10**10),
    st.lists(
        st.tuples(st.sampled_from([1, 1, 1, 2, 9000]), st.text("ACGTNacgtn*#<>.,", max_size=180)), min_size=1
    ),
    st.sampled_from([0, 200]),
)
def test_the_parser_agrees_with_counting_by_hand(first, rows, run):
    rows = [(1, "Aa")] * run + rows
    positions = first + np.cumsum([step for step, _ in rows])
    text = "".join(
        f"chrA\t{pos}\tN\t{len(bases)}\t{bases or '*'}\t{'A' * len(bases) or '*'}\n"
        for pos, (_, bases) in zip(positions, rows, strict=True)
    )
    _, found, counts = pileup.count_symbols(text.encode())
    assert found.tolist() == positions.tolist()
    assert counts.T.tolist() == [[bases.count(chr(s)) for s in pileup.SYMBOLS] for _, bases in rows]


def test_chromosome_names_and_lengths_must_agree(lab):
    ours = lab.write("ours.bam", [lab.read(1)], {"chr1": 400, "MT": 50})
    bare = lab.write("bare.bam", [lab.read(1) | {"chrom": "1"}], {"1": 400, "MT": 50})
    with pytest.raises(InputError, match=r"ours.bam has 'chr1', 'MT'; bare.bam has '1', 'MT'"):
        count_reads({"a": ours, "b": bare})
    with pytest.raises(InputError, match=r"bare.bam has '1', 'MT'; genome.fa has 'chr1', 'chr2'"):
        count_reads({"b": bare}, fasta=lab.fasta)
    with pytest.raises(InputError, match="--region has '1'; the data have 'chr1', 'MT'"):
        count_reads({"a": ours}, regions=["1:5-9"])
    with pytest.raises(InputError, match="400 bases long in one and 399"):
        count_reads({"a": ours, "b": lab.write("other.bam", [lab.read(1)], {"chr1": 399})})


def test_cram_is_decoded_only_with_a_local_genome_that_has_every_chromosome(lab, monkeypatch):
    cram = lab.write("reads.cram", [lab.read(1)])
    partial = lab.folder / "partial.fa"
    partial.write_text(f">chr1\n{lab.genome['chr1']}\n")
    monkeypatch.setattr(reads, "Worker", lambda log: pytest.fail("decoding began"))
    with pytest.raises(InputError, match=r"CRAM.*--fasta"):
        count_reads({"s": cram})
    with pytest.raises(InputError, match=r"partial.fa lacks 'chr2'"):
        count_reads({"s": cram}, fasta=partial)


def test_cram_with_another_sequence_is_refused(lab):
    cram = lab.write("reads.cram", [lab.read(1)])
    wrong = lab.folder / "wrong.fa"
    wrong.write_text("".join(f">{name}\n{sequence[::-1]}\n" for name, sequence in lab.genome.items()))
    with pytest.raises(InputError, match=r"(?i)md5"):
        count_reads({"s": cram}, fasta=wrong)


def test_damaged_files_are_refused(messy, tmp_path):
    whole, bam = messy.bam.read_bytes(), tmp_path / "bad.bam"
    bam.write_bytes(whole)
    with pytest.raises(InputError, match="no index"):
        count_reads({"s": bam})
    (tmp_path / "bad.bam.bai").write_bytes(messy.bam.with_suffix(".bam.bai").read_bytes())
    middle = len(whole) // 2
    for damaged in (
        b"",
        b"not a BAM file",
        whole[:middle],
        whole[:middle] + bytes(99) + whole[middle + 99 :],
    ):
        bam.write_bytes(damaged)
        with pytest.raises(InputError, match=r"bad\.bam"):
            count_reads({"s": bam}, jobs=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"regions": ["chr1:9-5"]}, "not of the form"),
        ({"regions": ["chr1:0-5"]}, "not of the form"),
        ({"regions": ["unread"]}, "No base of 'messy.bam' passes the filters in the regions"),
        ({"regions": ["chr1:5000-6000"]}, "No base of 'messy.bam'"),
        ({"filters": Filters(min_mapping_quality=61)}, "No base of 'messy.bam'"),
        ({"jobs": 0}, "at least one job"),
    ],
)
def test_requests_that_cannot_be_met(messy, options, message):
    with pytest.raises(InputError, match=message):
        count_reads({"s": messy.bam}, **options)


def test_counting_stops_at_the_size_limit(messy, monkeypatch):
    monkeypatch.setattr("calibayes.data.sequencing.counts.MOST_ROWS", 1000)
    with pytest.raises(InputError, match="limit of 1,000 rows"):
        count_reads({"s": messy.bam})


def test_without_pysam_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysam", None)
    with pytest.raises(CalibayesError, match="'reads' extra"):
        count_reads({"s": "any.bam"})
