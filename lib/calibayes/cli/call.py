"""``calibayes call``: rare substitutions from alignments, a VCF file or a count table."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibayes.cli.common import TABLE_ENDINGS, Decimal, Header, Json, Report, Sep, Sheet, deliver, ending_in
from calibayes.data import locate
from calibayes.errors import InputError
from calibayes.files import replacing

_VCF = (".vcf", ".vcf.gz")


def command(
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE...", help="Indexed BAM or CRAM, VCF with allele depths, or count tables."),
    ] = None,
    test: Annotated[
        list[str] | None,
        Option(metavar="SAMPLE", help="The sample in which to call. Repeat for several libraries of it."),
    ] = None,
    control: Annotated[
        list[str] | None, Option(metavar="SAMPLE", help="A sample without the variants. Repeat for several.")
    ] = None,
    tumor: Annotated[
        list[str] | None,
        Option(
            "--tumor", "--tumour", metavar="SAMPLE", help="The tumour. Repeat for several libraries of it."
        ),
    ] = None,
    normal: Annotated[
        list[str] | None, Option(metavar="SAMPLE", help="Its matched normal. Any --control is then a panel.")
    ] = None,
    threshold: Annotated[
        float, Option(metavar="P", help="Call below this local false discovery rate.")
    ] = 0.2,
    candidates: Annotated[
        bool | None,
        Option(
            "--candidates/--all-sites",
            help="Whether the input lists only sites chosen for their alternative reads. [default: detected]",
        ),
    ] = None,
    region: Annotated[
        list[str] | None,
        Option("--region", "-r", metavar="CHR:FIRST-LAST", help="Where to call. Repeatable."),
    ] = None,
    bed: Annotated[str | None, Option(metavar="FILE", help="Where to call, as a BED file.")] = None,
    fasta: Annotated[
        str | None,
        Option("--fasta", "-f", metavar="FILE", help="The genome: for CRAM, and for REF in a VCF."),
    ] = None,
    min_base_quality: Annotated[
        int | None,
        Option("--min-base-quality", "-Q", metavar="N", help="Skip bases below this. [default: 20]"),
    ] = None,
    min_mapping_quality: Annotated[
        int | None,
        Option("--min-mapping-quality", "-q", metavar="N", help="Skip reads below this. [default: 20]"),
    ] = None,
    keep_duplicates: Annotated[bool, Option("--keep-duplicates", help="Count marked duplicates.")] = False,
    keep_orphans: Annotated[bool, Option("--keep-orphans", help="Count reads not in a proper pair.")] = False,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Processes for counting. [default: all cores]")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="A count table's own name for a column. Repeatable."),
    ] = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sep: Sep = None,
    header: Header = None,
    json: Json = False,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            callback=ending_in(*_VCF, *TABLE_ENDINGS, ".json"),
            help="Write the calls as .vcf or .vcf.gz, or every allele seen as .csv, .tsv, .xlsx or .json.",
        ),
    ] = None,
    counts: Annotated[
        Path | None,
        Option(metavar="FILE", callback=ending_in(*TABLE_ENDINGS), help="Also write the count table."),
    ] = None,
    report: Report = None,
) -> None:
    """Call rare substitutions from sequencing reads.

    A sample is compared with its controls, or a tumour with its matched normal.
    Only substitutions are called: not insertions, deletions or structural variants.
    SAMPLE is a sample's name, or a file that holds one sample.

    \b
    Examples:
      calibayes call bundled:tumor_normal --tumor LIB-02240e4 --normal LIB-02252e4
      calibayes call --test mix.bam --control clone.bam --fasta genome.fa --out calls.vcf.gz
    """
    from calibayes.analysis.call import Request, run
    from calibayes.analysis.call.samples import kind_of
    from calibayes.data.output import write_table
    from calibayes.data.sequencing.vcf_writer import NEEDS_GENOME

    if malformed := [pair for pair in column or [] if "=" not in pair]:
        raise InputError(f"--column takes ROLE=NAME, such as chrom=contig, not {malformed[0]!r}.")
    request = Request(
        files=files or [],
        tests=test or [],
        controls=control or [],
        tumors=tumor or [],
        normals=normal or [],
        threshold=threshold,
        candidates=candidates,
        regions=region or [],
        bed=bed,
        fasta=fasta,
        min_base_quality=min_base_quality,
        min_mapping_quality=min_mapping_quality,
        keep_duplicates=keep_duplicates or None,
        keep_orphans=keep_orphans or None,
        jobs=jobs,
        columns=dict(pair.split("=", 1) for pair in column) if column else None,
        sheet=sheet,
        decimal=decimal,
        sep=sep,
        header=header,
    )
    # Counting may take minutes, so this refusal is not left to the writer.
    as_vcf = out is not None and out.name.lower().endswith(_VCF)
    given = files or [*request.tests, *request.tumors, *request.normals, *request.controls]
    if as_vcf and not fasta and given and all(kind_of(file) == "alignments" for file in given):
        raise InputError(NEEDS_GENOME)
    analysis = run(request)
    with ExitStack() as stack:
        if counts:
            others = [*map(locate, analysis.files), *filter(None, (out, report))]
            if counts.resolve() in [path.resolve() for path in others]:
                raise InputError(f"--counts names {counts}, which is an input or another output.")
            write_table(analysis.count_table(), stack.enter_context(replacing(counts)))
        deliver(
            analysis.findings,
            json=json,
            out=out,
            report=report,
            request=request,
            inputs=analysis.files,
            write=analysis.write_vcf if as_vcf else None,
        )
