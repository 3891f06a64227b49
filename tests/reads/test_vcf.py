"""Reading allele depths in each dialect of VCF."""

import gzip
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibayes import data
from calibayes.analysis.call.samples import kind_of
from calibayes.data.sequencing import vcf
from calibayes.data.sequencing.regions import read_regions
from calibayes.data.sequencing.vcf import INDELS, MISSING, read_header, read_vcf
from calibayes.errors import InputError


def write(folder, *records, samples="s"):
    """A VCF file from records given as "POS REF ALT FORMAT SAMPLE..."."""
    lines = [
        "##fileformat=VCFv4.2",
        "\t".join(f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}".split()),
    ]
    for pos, ref, alt, *rest in map(str.split, records):
        lines.append("\t".join(["chr1", pos, ".", ref, alt, ".", ".", ".", *rest]))
    path = folder / "in.vcf"
    path.write_text("\n".join(lines) + "\n")
    return path


def rows(depths):
    return [" ".join(map(str, row)) for row in depths.counts.drop(columns=["sample", "chrom"]).to_numpy()]


@pytest.mark.parametrize(
    ("records", "expected", "indels"),
    [
        (["5 A G GT:AD 0/1:30,4"], ["5 A 30 0 4 0"], 0),
        (["5 a t,c,<*> AD 30,4,2,0"], ["5 A 30 2 0 4"], 0),
        (["5 A G AD 30,4", "5 A T AD 30,2"], ["5 A 30 0 4 2"], 0),
        (["5 A . AD 30", "6 C <NON_REF> AD 20,0"], ["5 A 30 0 0 0", "6 C 0 20 0 0"], 0),
        (["5 A G AD:ADF:ADR 30,4:20,1:10,3"], ["5 A 30 0 4 0 10 0 3 0"], 0),
        (["5 A G ADF:ADR 20,1:10,3"], ["5 A 30 0 4 0 10 0 3 0"], 0),
        (["5 A G AD:ADF:ADR 30,4:20,1:10,3", "6 C T AD 9,1"], ["5 A 30 0 4 0", "6 C 0 9 0 1"], 0),
        (["5 A G GT:DP:RD:AD:FREQ 0/1:34:30:4:11.76%"], ["5 A 30 0 4 0"], 0),
        (["5 A G RD:AD:RDF:RDR:ADF:ADR 30:4:20:10:1:3"], ["5 A 30 0 4 0 10 0 3 0"], 0),
        (["5 A . RD:AD 30:0"], ["5 A 30 0 0 0"], 0),
        (["5 A G,T RO:AO 30:4,2"], ["5 A 30 0 4 2"], 0),
        (["5 A G AD:F1R2:F2R1 30,4:20,1:10,3"], ["5 A 30 0 4 0"], 0),
        (["5 A G AD:SB 30,4:20,10,1,3"], ["5 A 30 0 4 0 10 0 3 0"], 0),
        (["5 A G,T AD:SB 30,4,8:20,10,3,9"], ["5 A 30 0 4 8 10 0 3 6"], 0),
        (["5 A G AD:SB 30,4:-100.0"], ["5 A 30 0 4 0"], 0),
        (["5 A G GT:RD:AD:DP4 0/1:30:4:20,10,1,3"], ["5 A 30 0 4 0 10 0 3 0"], 0),
        (["5 A C,T GT:RD:AD:DP4 0/2:30:4:20,10,1,3"], ["5 A 30 0 0 4 10 0 0 3"], 0),
        (["5 A C,T GT:RD:AD 0/0:30:0"], ["5 A 30 0 0 0"], 0),
        (["5 A G GT:VD:ALD:RD:AD 0/1:4:1,3:20,10:30,4"], ["5 A 30 0 4 0 10 0 3 0"], 0),
        (["5 C G DP:AU:CU:GU:TU 35:1,2:30,33:4,5:0,0"], ["5 C 1 30 4 0"], 0),
        (["5 C G AU:CU:GU:TU 0,0:30,33:4,5:0,0", "7 C CT TAR:TIR 9,9:3,3"], ["5 C 0 30 4 0"], 1),
        (["5 AC GC AD 400,50", "5 AC GT AD 400,50"], ["5 A 400 0 100 0", "6 C 0 450 0 50"], 0),
        (["5 A G AD 400,50", "5 AC GT AD 400,50"], ["5 A 400 0 100 0", "6 C 0 450 0 50"], 0),
        (["5 A G AD 30,4", "5 A G AD 30,4"], ["5 A 30 0 4 0"], 0),
        (["5 ACG TCA AD 30,4"], ["5 A 30 0 0 4", "7 G 4 0 30 0"], 0),
        (["5 AT GT,A,* AD 30,4,7,1"], ["5 A 30 0 4 0"], 1),
        (["5 A G AD 30,4", "5 A AT,ATT AD 9,9,9", "8 C <DEL> GT 0/1", "9 N A AD 0,5"], ["5 A 30 0 4 0"], 4),
    ],
)
def test_dialects(tmp_path, records, expected, indels):
    depths = read_vcf(write(tmp_path, *records))
    assert rows(depths) == expected
    assert depths.left_out == {INDELS: indels, MISSING: 0}


@pytest.mark.parametrize("missing", [".", "./.", "./.:.", "0/0:.,.", "0/0:30,."])
def test_missing_depths_are_no_reads_and_are_counted(tmp_path, missing):
    depths = read_vcf(write(tmp_path, f"5 A G GT:AD 0/1:30,4 {missing}", samples="s t"))
    assert list(depths.counts["sample"]) == ["s"]
    assert depths.left_out[MISSING] == 1


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("5 A G AD 4", "line 3: the depths '4' are not one for each of the 2 alleles.*VarScan"),
        ("5 A G AD 30,-4", "line 3: the depths '30,-4' are not whole"),
        ("5 A G AD 30,4.5", "not whole numbers"),
        ("5 A G AD 30,99999999999999999999999", "not whole numbers"),
        ("x A G AD 30,4", "POS is 'x'"),
        ("5 A G AD", "9 columns where the header has 10"),
        ("5 A G GT:DP 0/1:34", "no allele depths.*GT:DP"),
    ],
)
def test_faulty_records_are_refused(tmp_path, record, message):
    with pytest.raises(InputError, match=message):
        read_vcf(write(tmp_path, record))


def test_faulty_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="more than one sample called 's'"):
        read_header(write(tmp_path, samples="s s"))
    with pytest.raises(InputError, match="no tab-separated sample columns"):
        read_header(write(tmp_path, samples=""))
    cut = tmp_path / "cut.vcf.gz"
    cut.write_bytes(data.path("tumor_normal").read_bytes()[:20_000])
    with pytest.raises(InputError, match=r"cut.vcf.gz cannot be read"):
        read_vcf(cut)
    cut.write_bytes(gzip.compress(b"chrom,pos\n"))
    with pytest.raises(InputError, match="not a VCF file"):
        read_vcf(cut)


def test_windows_line_ends_and_a_byte_order_mark(tmp_path):
    path = write(tmp_path, "5 A G AD 30,4")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert rows(read_vcf(path, ["s"])) == ["5 A 30 0 4 0"]


@given(
    st.lists(st.text("ACGT", min_size=3, max_size=3), min_size=3, max_size=5, unique=True),
    st.lists(st.integers(0, 10**6), min_size=5, max_size=5),
)
def test_splitting_a_record_changes_nothing(tmp_path_factory, alleles, depths):
    def record(*numbers):
        reverse = [depths[n] // 3 for n in (0, *numbers)]
        forward = [depths[n] - depths[n] // 3 for n in (0, *numbers)]
        fields = ":".join(",".join(map(str, part)) for part in (forward, reverse))
        return f"5 {alleles[0]} {','.join(alleles[n] for n in numbers)} ADF:ADR {fields}"

    folder, alternatives = tmp_path_factory.getbasetemp(), range(1, len(alleles))
    joined = read_vcf(write(folder, record(*alternatives)))
    assert rows(joined) == rows(read_vcf(write(folder, *map(record, alternatives))))
    for row in joined.counts.to_dict("records"):
        for base in "ACGT":
            assert row[base] == sum(depths[n] for n, one in enumerate(alleles) if one[row["pos"] - 5] == base)


def test_a_varscan_depth_of_no_known_allele_is_missing(tmp_path):
    depths = read_vcf(write(tmp_path, "5 A C,T GT:RD:AD 0/1:30:4 0/0:30:2", samples="s t"))
    assert (rows(depths), depths.left_out[MISSING]) == (["5 A 30 4 0 0"], 1)


def test_a_gvcf_is_a_vcf(tmp_path):
    (path := tmp_path / "s.gvcf.gz").write_bytes(gzip.compress(write(tmp_path, "5 A G AD 30,4").read_bytes()))
    assert (kind_of(str(path)), rows(read_vcf(path))) == ("vcf", ["5 A 30 0 4 0"])


def test_an_empty_bed_interval_is_skipped(tmp_path):
    (bed := tmp_path / "t.bed").write_text("chr1\t5\t5\nchr1\t7\t9\n")
    assert read_regions([], bed, ["chr1"]) == {"chr1": [(7, 9)]}
    bed.write_text("chr1\t5\t4\n")
    with pytest.raises(InputError, match="not a BED interval"):
        read_regions([], bed, ["chr1"])


def assert_agrees_with_bcftools(bcftools, path):
    fields = r"[%SAMPLE\t%CHROM\t%POS\t%REF,%ALT\t%AD\n]"
    listed = subprocess.check_output([bcftools, "query", "-f", fields, path], text=True)
    theirs = {}
    for sample, chrom, pos, alleles, depths in (line.split("\t") for line in listed.splitlines()):
        reads = dict(zip(alleles.split(","), map(int, depths.split(",")), strict=True))
        if all(len(allele) == 1 or allele == "<*>" for allele in reads):
            theirs[sample, chrom, int(pos)] = [reads.get(base, 0) for base in "ACGT"]
    ours = read_vcf(path).counts.set_index(["sample", "chrom", "pos"])[list("ACGT")]
    assert dict(zip(ours.index, ours.to_numpy().tolist(), strict=True)) == theirs


@pytest.mark.parametrize("name", ["tumor_normal", "mutect2"])
def test_bundled_files_agree_with_bcftools(bcftools, name, tmp_path):
    # The tumour's DP is fractional, which bcftools reads only if the header says so.
    text = gzip.decompress(data.path(name).read_bytes())
    (tmp_path / "in.vcf").write_bytes(text.replace(b"DP,Number=1,Type=Integer", b"DP,Number=1,Type=Float"))
    assert_agrees_with_bcftools(bcftools, tmp_path / "in.vcf")


def test_a_pileup_by_bcftools_agrees_with_bcftools(bcftools, external_data):
    path = external_data / "formats" / "hiv_AD.vcf.gz"
    assert_agrees_with_bcftools(bcftools, path)
    assert pd.Index(["A_rev", "T_rev"]).isin(read_vcf(path).counts.columns).all()


@pytest.mark.parametrize("compact", [False, True])
def test_records_that_overlap_are_merged_across_pieces(tmp_path, monkeypatch, compact):
    monkeypatch.setattr(vcf, "_PIECE_ROWS", 2)
    between = [f"{pos} A . AD 7" for pos in range(10, 15)]
    records = ["5 AC GT AD 30,4", *between, "5000000000 T C AD 70000,1", "6 C A AD 28,300"]
    depths = read_vcf(write(tmp_path, *records), compact=compact)
    assert rows(depths) == [
        "5 A 30 0 4 0",
        "6 C 300 30 0 4",
        *(f"{pos} A 7 0 0 0" for pos in range(10, 15)),
        "5000000000 T 0 1 0 70000",
    ]
    assert depths.counts["G"].dtype == ("uint8" if compact else "int64")
