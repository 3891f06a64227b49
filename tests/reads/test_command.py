"""`calibayes call` from end to end: inputs, roles, outputs and refusals."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

from calibayes import mutations
from calibayes.cli import app
from calibayes.data.sequencing import reads
from calibayes.data.sequencing.read_ends import count_read_ends
from calibayes.errors import InputError

PAIR = ["bundled:tumor_normal", "--tumor", "LIB-02240e4", "--normal", "LIB-02252e4"]


def call(*arguments):
    result = CliRunner().invoke(app, ["call", *map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def sites(found):
    return [(row["pos"], row["alt"]) for row in found["calls"]]


def query(bcftools, path, fields):
    result = subprocess.run([bcftools, "query", "-f", fields + r"\n", path], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.splitlines()


@pytest.fixture(scope="module")
def experiment():
    return mutations.simulate_counts(positions=300, variants=5, fraction=0.05, rng=1)


@pytest.fixture
def table(experiment, tmp_path):
    experiment.counts.to_csv(tmp_path / "counts.csv", index=False)
    return tmp_path / "counts.csv"


@pytest.fixture(scope="module")
def deep(make_lab):
    """12,000 reads over position 110, of which the last 120 are variant."""
    lab = make_lab({"chr1": 400})
    lab.alt = lab.other_base(110)
    plain = [lab.read(101, flag=16 * (number % 2)) for number in range(12_000)]
    variant = [lab.read(102, flag=16 * (number % 2), changes={110: lab.alt}) for number in range(120)]
    lab.test, lab.control = lab.write("mix.bam", plain[120:] + variant), lab.write("clone.bam", plain)
    return lab


@pytest.mark.parametrize("region", [[], ["-r", "chr1"], ["-r", "chr1:110"], ["-r", "chr1:105-110"]])
def test_depth_is_not_capped_in_any_region(deep, region):
    (found,) = call("--test", deep.test, "--control", deep.control, *region)["calls"]
    assert (found["pos"], found["alt"], found["count"], found["depth"]) == (110, deep.alt, 120, 12_000)
    assert found["fraction"] == pytest.approx(0.01, abs=1e-4)


def test_a_variant_covered_on_one_strand_is_called_and_marked(lab):
    plain, alt = [lab.read(101)] * 2000, lab.other_base(110)
    elsewhere = [lab.read(201, flag=16 * (number % 2), length=100) for number in range(2000)]
    lab.write("test.bam", plain + [lab.read(101, changes={110: alt})] * 100 + elsewhere)
    lab.write("control.bam", plain + elsewhere)
    found = call(lab.folder / "control.bam", lab.folder / "test.bam")
    assert sites(found) == [(110, alt)]
    assert found["calls"][0]["strand_bias"] == "untestable"


def test_the_example_pair(external_data, bcftools, tmp_path):
    pytest.importorskip("pysam")
    folder = external_data / "formats"
    fasta, out = folder / "hiv_control_consensus.fa", tmp_path / "calls.vcf"
    call(folder / "test.bam", folder / "control.bam", "--fasta", fasta, "--out", out)
    assert {"3125", "3140"} <= set(query(bcftools, out, "%POS"))
    assert {3125, 3140} <= {pos for pos, _ in sites(call(folder / "hiv_AD.vcf.gz", "--test", "test.bam"))}


def test_a_table_gives_the_librarys_calls(experiment, table):
    expected = mutations.call(experiment.counts, "test", ["control"]).query("called")
    found = call(table)
    assert sites(found) == list(zip(experiment.truth["pos"], experiment.truth["alt"], strict=True))
    assert [row["fdr"] for row in found["calls"]] == list(expected["fdr"])


def test_equivalent_tables_give_the_same_json(experiment, table, tmp_path):
    counts, clean = experiment.counts, call(table)
    saved = counts.sample(frac=1, random_state=1).rename(
        columns=lambda name: f" {name.upper().replace('_', ' ')}"
    )
    (tmp_path / "saved.csv").write_text("\ufeffRun 7\r\n\r\n" + saved.to_csv(sep=";", index=False), "utf-8")
    counts.rename(columns={"chrom": "contig"}).to_excel(tmp_path / "book.xlsx", index=False)
    for name, part in counts.groupby("sample"):
        part.drop(columns="sample").to_csv(tmp_path / f"{name}.tsv.gz", sep="\t", index=False)
    assert call(tmp_path / "saved.csv") == clean
    assert call(tmp_path / "book.xlsx", "--column", "chrom=contig") == clean
    assert call(tmp_path / "control.tsv.gz", tmp_path / "test.tsv.gz") == clean


def test_saved_counts_give_the_same_calls(deep, tmp_path):
    first = call(deep.test, deep.control, "--test", "mix", "--counts", tmp_path / "counts.tsv.gz")
    assert call(tmp_path / "counts.tsv.gz", "--control", "clone")["rows"] == first["rows"]


def test_regions_apply_to_tables(table):
    assert call(table, "-r", "sim:11-60", "-r", "sim:51-160")["positions_tested"] == 150


def test_several_controls_are_used_and_must_be_named(tmp_path):
    counts = mutations.simulate_counts(positions=100, variants=2, references=3, rng=1).counts
    counts.to_csv(path := tmp_path / "counts.csv", index=False)
    found = call(path, "--test", "test", "--control", "control1", "--control", "control3")
    used = counts[counts["sample"].isin(["control1", "control3"])]
    assert found["median_control_depth"] == used.groupby("pos")[list("ACGT")].sum().sum(axis=1).median()
    assert found["samples_not_used"] == ["control2"]
    with pytest.raises(InputError, match="not clear"):
        call(path, "--test", "test")


def test_files_of_one_name_are_told_apart_by_path(experiment, table, tmp_path):
    for name, part in experiment.counts.groupby("sample"):
        (tmp_path / name).mkdir()
        part.drop(columns="sample").to_csv(tmp_path / name / "counts.csv", index=False)
    found = call("--test", tmp_path / "test" / "counts.csv", "--control", tmp_path / "control" / "counts.csv")
    assert found["calls"] == call(table)["calls"]


def test_a_header_may_declare_the_tumour_and_indels_are_reported(tmp_path):
    lines = ["##normal_sample=n", "##tumor_sample=t", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT n t"]
    lines += [f"1 {pos} . A G . . . AD 100,0 70,30" for pos in range(1, 21)] + [
        "1 30 . A AT . . . AD 9,0 5,5"
    ]
    (tmp_path / "calls.vcf").write_text("\n".join(lines).replace(" ", "\t"))
    found = call(tmp_path / "calls.vcf")
    assert (found["tumor"], found["called"], found["indels_and_other_alleles_not_tested"]) == ("t", 20, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a count table"),
        (PAIR[:1], "'LIB-02240e4', 'LIB-02252e4' are not stated"),
        (["bundled:mutect2"], "one sample only, 'EU_It'"),
        ([*PAIR[:1], "--tumor", "nobody"], "nobody is not a sample.*LIB-02240e4"),
        ([*PAIR[:3], "--normal", PAIR[2]], "one role only"),
        ([*PAIR[:3], "--control", PAIR[4]], "cannot be mixed"),
        ([PAIR[0], *PAIR], "given twice"),
        ([*PAIR, "-Q", "30"], "--min-base-quality can only be applied to BAM"),
        ([*PAIR, "--threshold", "nan"], "between 0 and 1"),
        ([*PAIR, "-r", "1:5-9"], "--region has '1'; the data have 'chr1'"),
        ([*PAIR, "-r", "chr1:5-9"], "no counts for .* in the regions"),
        (["--test", "absent.bam", "--control", "gone.bam"], "absent.bam does not exist"),
        (["bundled:mpg"], "lacks 'chrom', 'pos', 'A', 'C', 'G', 'T'"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        call(*arguments, "--out", tmp_path / "out.vcf", "--counts", tmp_path / "counts.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("A", "-1", "row 302: column A has -1"),
        ("C", "2.5", "row 302: column C has 2.5"),
        ("G", "", "row 302, column 'G'"),
        ("pos", "0", "row 302: column pos has 0"),
        ("ref", "AT", "row 302: column ref has 'AT'"),
    ],
)
def test_a_faulty_cell_is_named(table, column, value, message):
    cells = pd.read_csv(table, dtype=str)
    cells.loc[300, column] = value
    cells.to_csv(table, index=False)
    with pytest.raises(InputError, match=message):
        call(table)


def test_samples_must_agree_about_the_genome(experiment, table):
    counts = experiment.counts.astype({"chrom": str, "ref": str})
    counts.assign(chrom=counts["sample"].map({"test": "chr1", "control": "1"})).to_csv(table, index=False)
    with pytest.raises(InputError, match="sample 'control' has '1'; sample 'test' has 'chr1'"):
        call(table)
    counts.assign(ref=counts["sample"].map({"test": "A", "control": "C"})).to_csv(table, index=False)
    with pytest.raises(InputError, match=r"base at sim:1 is given as [AC] and as [AC]"):
        call(table)


def test_ref_is_the_genomes_base_even_where_the_control_differs(lab, bcftools, tmp_path):
    genome = lab.genome["chr1"]
    first, second, plain = lab.other_base(105), lab.other_base(110), lab.other_base(115)
    third = next(base for base in "ACGT" if base not in (genome[104], first))

    def copies(number, changes):
        return [lab.read(101, flag=16 * (n % 2), changes=changes) for n in range(number)]

    lab.write("control.bam", copies(1000, {105: first, 110: second}))
    lab.write("test.bam", copies(900, {105: first, 110: second}) + copies(100, {105: third, 115: plain}))
    files, out = [lab.folder / "test.bam", lab.folder / "control.bam"], tmp_path / "calls.vcf.gz"
    with pytest.raises(InputError, match="--fasta"):
        call(*files, "--out", out)
    call(*files, "--fasta", lab.fasta, "--out", out)
    assert query(bcftools, out, "%POS %REF %ALT %BASE %REVERSION[ %AD %ADR]") == [
        f"105 {genome[104]} {third} {first} . 0,100 0,50 0,0 0,0",
        f"110 {genome[109]} {second} {second} 1 100,900 50,450 0,1000 0,500",
        f"115 {genome[114]} {plain} . . 900,100 450,50 1000,0 500,0",
    ]
    subprocess.run([bcftools, "index", out], check=True)
    subprocess.run(
        [bcftools, "norm", "--check-ref", "e", "-f", lab.fasta, out], check=True, capture_output=True
    )

    # A table without the genome's bases takes them from the FASTA file, and one with others is refused.
    call(*files, "--counts", saved := tmp_path / "counts.csv")
    with pytest.raises(InputError, match="--fasta"):
        call(saved, "--out", tmp_path / "again.vcf.gz")
    call(saved, "--fasta", lab.fasta, "--out", tmp_path / "again.vcf.gz")
    assert (tmp_path / "again.vcf.gz").read_bytes() == out.read_bytes()
    pd.read_csv(saved).assign(ref=lab.other_base(101)).to_csv(saved, index=False)
    with pytest.raises(InputError, match=r"at chr1:101, but genome.fa has another base"):
        call(saved, "--fasta", lab.fasta)


def test_a_paired_vcf_passes_somatic_calls_only(bcftools, tmp_path):
    found = call(*PAIR, "--out", out := tmp_path / "calls.vcf.gz")
    subprocess.run([bcftools, "index", "--tbi", out], check=True)
    kinds = pd.Series(query(bcftools, out, "%FILTER %SOMATIC %IMBALANCE")).value_counts().to_dict()
    assert kinds == {
        **{f"{row['reason'].replace(' ', '_')} . .": row["alleles"] for row in found["rejected"]},
        "PASS 1 .": found["called"],
        "germline . 1": found["imbalanced_alleles"],
        "germline . .": found["germline_alleles"] - found["imbalanced_alleles"],
    }


def test_names_stay_text_in_a_vcf(experiment, table, bcftools, tmp_path):
    name, out = 'a "b", <c>\tx\n##INFO=<ID=é', tmp_path / "calls.vcf"
    counts = experiment.counts.astype({"sample": str}).replace({"sample": {"test": name}})
    counts.to_csv(table, index=False)
    call(table, "--test", name, "--out", out)
    assert set(query(bcftools, out, "[%SAMPLE|]")) == {'a "b", <c>%09x%0A##INFO=<ID=é|control|'}
    written = out.read_bytes()
    counts.assign(chrom="a,length=1>").to_csv(table, index=False)
    with pytest.raises(InputError, match="VCF does not allow a chromosome"):
        call(table, "--test", name, "--out", out)
    assert out.read_bytes() == written


def test_no_calls_make_a_vcf_without_records(table, bcftools, tmp_path):
    mutations.simulate_counts(positions=100, variants=0, rng=1).counts.to_csv(table, index=False)
    assert call(table, "--out", tmp_path / "calls.vcf")["called"] == 0
    assert query(bcftools, tmp_path / "calls.vcf", "%POS") == []


@pytest.mark.parametrize("option", ["--out", "--counts"])
def test_an_input_is_never_overwritten(table, option):
    with pytest.raises(InputError, match=r"an input|end its name in \.html"):
        call(table, option, table)


def test_data_without_a_testable_position_are_refused(tmp_path):
    (tmp_path / "thin.csv").write_text("sample,chrom,pos,A,C,G,T\ntest,1,5,90,10,0,0\ncontrol,1,5,1,0,0,0\n")
    with pytest.raises(InputError, match="No position can be tested"):
        call(tmp_path / "thin.csv")


def test_vcf_in_and_out_need_no_pysam(tmp_path):
    script = "import sys; sys.modules['pysam'] = None; from calibayes.cli import main; main()"
    command = [sys.executable, "-c", script, "call", *PAIR, "--out", tmp_path / "calls.vcf.gz"]
    assert "Only substitutions are called" in subprocess.check_output(command, text=True, encoding="utf-8")
    assert (tmp_path / "calls.vcf.gz").exists()


def test_a_report_speaks_of_the_users_data_only(experiment, table, tmp_path):
    name = "<script>$x^$"
    experiment.counts.astype({"sample": str}).replace({"sample": {"test": name}}).assign(
        chrom="$\\no$"
    ).to_csv(table)
    call(table, "--test", name, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;$x^$" in page
    assert page.count("<img") >= 2
    assert not [word for word in (name, "LIB-", "tumour", "simulat") if word in page]


def tiled(lab, changes=lambda start, copy: {}):
    """Twenty reads of 60 bases from each of 120 starts."""
    return [
        lab.read(start, 60, flag=16 * (copy % 2), changes=changes(start, copy))
        for start in range(61, 181)
        for copy in range(20)
    ]


@pytest.fixture(scope="module")
def library(make_lab):
    """Position 130 has an allele in all parts of the reads, and 160 at their ends only."""
    lab = make_lab({"chr1": 400})

    def changes(start, copy):
        at_end = 160 - start < 5 or start + 59 - 160 < 5
        wanted = {130: copy < 2, 160: at_end and copy < 12}
        return {pos: lab.other_base(pos) for pos in wanted if wanted[pos]}

    lab.files = lab.write("test.bam", tiled(lab, changes)), lab.write("control.bam", tiled(lab))
    return lab


def test_an_allele_of_the_read_ends_is_filtered_also_from_saved_counts(library, bcftools, tmp_path):
    out, saved = tmp_path / "calls.vcf", tmp_path / "counts.tsv"
    found = call(*library.files, "--fasta", library.fasta, "--out", out, "--counts", saved)
    assert query(bcftools, out, "%POS %FILTER[ %GT] [ %AF]") == [
        "130 PASS 0/1 0/0  0.1 0",
        "160 read_ends 0/0 0/0  0.1 0",
    ]
    assert found["rejected"] == [{"reason": "read ends", "alleles": 1}]
    assert "##contig=<ID=chr1,length=400>" in out.read_text()
    assert call(saved)["rows"] == found["rows"]


def test_read_ends_agree_with_pysams_aligned_pairs(lab):
    shapes = {"30M": 30, "5S25M": 30, "4M2I24M": 30, "4M3D26M": 30, "22M8S": 30, "3M20N27M": 30}
    made = [
        lab.read(start, length, cigar=cigar, quality=quality, flag=flag)
        for start in range(90, 130)
        for cigar, length in shapes.items()
        for quality, flag in ((35, 0), (10, 0), (35, 1024))
    ]
    path, positions = lab.write("test.bam", made), [100, 117, 140]
    expected = {(pos, base): 0 for pos in positions for base in "ACGT"}
    for read in lab.pysam.AlignmentFile(path):
        for index, offset in read.get_aligned_pairs(matches_only=True):
            near = min(offset - read.reference_start, read.reference_end - 1 - offset) < 10
            if near and offset + 1 in positions and not read.is_duplicate and read.query_qualities[0] > 20:
                expected[offset + 1, read.query_sequence[index]] += 1
    wanted = pd.DataFrame({"chrom": "chr1", "pos": positions, "genome_ref": "N"})
    found = count_read_ends({"test": str(path)}, wanted, None, reads.Filters())
    assert found.iloc[:, 3:].to_numpy().ravel().tolist() == list(expected.values())


def test_consensus_applies_the_calls_and_never_a_reversion(lab, bcftools, tmp_path):
    changed = {pos: lab.other_base(pos) for pos in (112, 118)}
    for name, pos in (("test", 112), ("control", 118)):
        lab.write(
            f"{name}.bam", [lab.read(101, flag=16 * (n % 2), changes={pos: changed[pos]}) for n in range(200)]
        )
    out = tmp_path / "calls.vcf.gz"
    found = call(lab.folder / "test.bam", lab.folder / "control.bam", "--fasta", lab.fasta, "--out", out)
    genome = lab.genome["chr1"]
    assert query(bcftools, out, "%POS %REF %ALT %FILTER[ %GT]") == [
        f"112 {genome[111]} {changed[112]} PASS 1/1 0/0",
        f"118 {genome[117]} {changed[118]} reversion 0/0 1/1",
    ]
    shown = [(row["pos"], row["ref"], row["alt"]) for row in found["calls"] + found["reversions"]]
    assert shown == [(pos, genome[pos - 1], base) for pos, base in changed.items()]
    subprocess.run([bcftools, "index", out], check=True)
    command = [bcftools, "consensus", "-s", "test", "-f", lab.fasta, out]
    consensus = "".join(subprocess.check_output(command, text=True).split(">")[1].split()[1:])
    assert consensus.upper() == genome[:111] + changed[112] + genome[112:]
    assert subprocess.check_output([bcftools, "view", "-H", "-i", 'GT[0]="alt"', out]).count(b"\n") == 1


def test_an_ambiguous_base_of_the_genome_is_its_first_in_the_alphabet(lab, bcftools, tmp_path):
    lab.write("control.bam", [lab.read(101, changes={115: "A"})] * 200)
    lab.write("test.bam", [lab.read(101, changes={115: "AG"[n < 40]}) for n in range(200)])
    genome = lab.genome["chr1"]
    (fasta := tmp_path / "iupac.fa").write_text(f">chr1\n{genome[:114]}R{genome[115:]}\n")
    call(lab.folder / "test.bam", lab.folder / "control.bam", "--fasta", fasta, "--out", tmp_path / "out.vcf")
    assert query(bcftools, tmp_path / "out.vcf", "%REF %ALT[ %AD]") == ["A G 160,40 200,0"]


def test_a_header_need_not_be_utf8(lab, samtools, tmp_path):
    text = (
        b"@SQ\tSN:chr1\tLN:400\n@RG\tID:1\tSM:Jos\xe9\n@CO\tcaf\xe9\nr\t0\tchr1\t5\t60\t2M\t*\t0\t0\tAC\tII\n"
    )
    subprocess.run(
        [samtools, "view", "-b", "--write-index", "-o", tmp_path / "x.bam"], input=text, check=True
    )
    assert reads.count_reads({"x": tmp_path / "x.bam"}, jobs=1).pos.tolist() == [5, 6]


def test_every_sample_that_is_named_is_used(tmp_path):
    experiment = mutations.simulate_counts(100, 3, 0.05, libraries=2, references=2, rng=1)
    experiment.counts.to_csv(path := tmp_path / "counts.csv", index=False)
    found = call(path, "--test", "test", "--test", "test2", "--control", "control1", "--control", "control2")
    assert (found["test"], found["candidate_sites_only"]) == (["test", "test2"], False)
    assert sites(found) == list(zip(experiment.truth.pos, experiment.truth.alt, strict=True))
    pair = [path, "--tumor", "test", "--normal", "control2"]
    found = call(*pair, "--control", "control1", "--candidates")
    assert (found["normal"], found["panel"], found["candidate_sites_only"]) == (
        "control2",
        ["control1"],
        True,
    )
    with pytest.raises(InputError, match="one matched normal"):
        call(*pair, "--normal", "control1")


def test_alignments_without_a_call_give_every_output(library, bcftools, tmp_path):
    outputs = ["--out", tmp_path / "x.vcf", "--counts", tmp_path / "x.csv", "--report", tmp_path / "x.html"]
    assert call(*library.files, "-r", "chr1:70-100", "--fasta", library.fasta, *outputs)["called"] == 0
    assert query(bcftools, tmp_path / "x.vcf", "%POS") == []
    assert call(tmp_path / "x.csv")["called"] == 0
