"""Inputs that are fragmented or large."""

import gzip

import numpy as np
import pandas as pd
import pytest

from calibayes import mutations
from calibayes.data.sequencing import counts as count_tables
from calibayes.data.sequencing import pieces, reads
from calibayes.errors import InputError


@pytest.mark.parametrize("jobs", [1, 3])
def test_many_small_contigs_share_passes_and_give_the_same_counts(make_lab, monkeypatch, jobs):
    lab = make_lab({"big": 3000} | {f"c{number}": 70 for number in range(12)})
    made = [
        lab.read(3 + n % 5, 64, chrom=chrom, quality=35 if n % 4 else 5) for n, chrom in enumerate(lab.genome)
    ]
    options = {"files": {"x": lab.write("x.bam", made)}, "fasta": lab.fasta}
    separately = reads.count_reads(**options, jobs=1)
    monkeypatch.setattr(reads, "_MANY_CHROMOSOMES", 5)
    monkeypatch.setattr(reads, "_NARROWEST_WINDOW", 1)
    together = reads.count_reads(**options, jobs=jobs)
    assert together.chrom.nunique() == 9
    pd.testing.assert_frame_equal(
        *(t.sort_values(["chrom", "pos"], ignore_index=True) for t in (together, separately))
    )


@pytest.fixture
def in_pieces(monkeypatch):
    monkeypatch.setattr(count_tables, "LARGEST_WHOLE_FILE", 0)
    monkeypatch.setattr(pieces, "_ROWS", 70)


@pytest.mark.parametrize(("name", "sep"), [("counts.csv", ","), ("counts.tsv.gz", "\t"), ("counts.txt", ";")])
def test_a_large_table_is_read_in_pieces_to_the_same_counts(request, tmp_path, name, sep):
    counts = mutations.simulate_counts(100, 3, 0.05, depth=1e5, rng=1).counts
    counts = counts.assign(
        chrom=np.where(counts.pos < 90, "NA", "01"), ref=counts.ref.mask(counts.pos == 5, "")
    )
    counts.rename(columns={"pos": "POS"}).to_csv(path := tmp_path / name, sep=sep, index=False)
    request.getfixturevalue("in_pieces")
    found = count_tables.read_counts(path)
    expected = counts.assign(ref=counts.ref.replace("", "N"))
    assert found.astype(object).to_numpy().tolist() == expected.to_numpy().tolist()
    assert count_tables.read_counts(path, compact=True).dtypes[["pos", "A"]].tolist() == [np.uint8, np.uint32]


@pytest.mark.parametrize(
    ("line", "message"),
    [("1,9,5,-1,0,0", "row 102: column C has '-1'"), (",9,5,1,0,0", "row 102: column chrom is blank"),
     ("1,9,5,1", "row 102: column G has"), ("1,0,5,1,0,0", "row 102: column pos has 0")],
)  # fmt: skip
def test_a_fault_in_a_large_table_is_named(in_pieces, tmp_path, line, message):
    text = "chrom,pos,A,C,G,T\n" + "1,5,9,0,0,0\n" * 100 + line + "\n"
    (path := tmp_path / "counts.csv.gz").write_bytes(gzip.compress(text.encode()))
    with pytest.raises(InputError, match=message):
        count_tables.read_counts(path)
