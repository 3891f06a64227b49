"""From count tables, VCF files or alignments to a list of rare substitutions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from typing import Any

import pandas as pd

from calibayes import mutations
from calibayes.analysis.call.findings import describe
from calibayes.analysis.call.samples import Roles, Source, assign_roles, find_sources
from calibayes.analysis.findings import Findings
from calibayes.data import locate
from calibayes.data.sequencing.counts import check_samples_agree, combine, read_counts
from calibayes.data.sequencing.genome import Genome
from calibayes.data.sequencing.reads import Filters, count_reads
from calibayes.data.sequencing.regions import inside, read_regions
from calibayes.data.sequencing.vcf import read_vcf
from calibayes.errors import InputError, listing
from calibayes.mutations.caller import DEFAULT_THRESHOLD, check_threshold


@dataclass(frozen=True)
class Request:
    """The options of ``calibayes call``. Those of `Filters` keep its defaults when they are None."""

    files: Sequence[str] = ()
    test: str | None = None
    controls: Sequence[str] = ()
    tumor: str | None = None
    normal: str | None = None
    threshold: float = DEFAULT_THRESHOLD
    regions: Sequence[str] = ()
    bed: str | None = None
    fasta: str | None = None
    min_base_quality: int | None = None
    min_mapping_quality: int | None = None
    keep_duplicates: bool | None = None
    keep_orphans: bool | None = None
    jobs: int | None = None
    columns: dict[str, str] | None = None
    sheet: str | None = None
    decimal: str | None = None
    sep: str | None = None
    header: int | None = None


@dataclass(frozen=True)
class Analysis:
    """The counts, the caller's verdict on every allele, and the files that were read."""

    counts: pd.DataFrame
    alleles: pd.DataFrame
    roles: Roles
    files: list[str]
    findings: Findings


def run(request: Request) -> Analysis:
    """Read the files, settle the samples' roles and call.

    Examples
    --------
    >>> request = Request(["bundled:tumor_normal"], tumor="LIB-02240e4")
    >>> run(request).roles.controls
    ['LIB-02252e4']
    """
    check_threshold(request.threshold)
    named = [name for name in (request.test, *request.controls, request.tumor, request.normal) if name]
    read_table = partial(
        read_counts,
        columns=request.columns,
        sheet=request.sheet,
        decimal=request.decimal,
        sep=request.sep,
        header=request.header,
    )
    sources = find_sources(request.files, named, read_table)
    roles = assign_roles(sources, request.test, request.controls, request.tumor, request.normal)
    counts, reading = _read(sources, [roles.test, *roles.controls], request)
    if roles.paired:
        alleles = mutations.call_paired(counts, roles.test, roles.controls[0], threshold=request.threshold)
    else:
        alleles = mutations.call(counts, roles.test, roles.controls, threshold=request.threshold)
    files = [source.file for source in sources] + [file for file in (request.bed, request.fasta) if file]
    return Analysis(counts, alleles, roles, files, describe(alleles, roles, request.threshold, reading))


def _read(sources: list[Source], wanted: list[str], request: Request) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The wanted samples' counts, and facts about what the reading left out."""
    reading: dict[str, Any] = {}
    if unused := dict.fromkeys(name for source in sources for name in source.samples if name not in wanted):
        reading["samples_not_used"] = list(unused)
    sources = [source for source in sources if source.samples.keys() & wanted]
    aligned = {
        name: source.file for source in sources if source.kind == "alignments" for name in source.samples
    }
    limits = {f.name: value for f in fields(Filters) if (value := getattr(request, f.name)) is not None}
    if limits and not aligned:
        options = ", ".join(f"--{name.replace('_', '-')}" for name in limits)
        raise InputError(
            f"{options} can only be applied to BAM or CRAM files; these reads are counted already."
        )
    frames = []
    if tabulated := [source for source in sources if source.kind != "alignments"]:
        counts, left_out = _read_tabulated(tabulated, wanted, request)
        frames.append(counts)
        reading |= left_out
    if aligned:
        filters = Filters(**limits)
        reading |= asdict(filters)
        where: dict[str, Any] = {"regions": request.regions, "bed": request.bed, "fasta": request.fasta}
        frames.append(count_reads(aligned, filters=filters, jobs=request.jobs, **where))
    counts = combine(frames)
    if tabulated:
        check_samples_agree(counts)
    return counts, reading


def _read_tabulated(
    sources: list[Source], wanted: list[str], request: Request
) -> tuple[pd.DataFrame, Counter[str]]:
    frames = []
    left_out: Counter[str] = Counter()
    for source in sources:
        ours = {own: name for name, own in source.samples.items() if name in wanted}
        if source.table is None:
            depths = read_vcf(source.file, list(ours))
            counts = depths.counts
            left_out.update(depths.left_out)
        else:
            counts = source.table[source.table["sample"].isin(ours)]
        frames.append(counts.assign(sample=counts["sample"].cat.rename_categories(ours)))
    counts = combine(frames)
    if request.regions or request.bed:
        bed = locate(request.bed) if request.bed else None
        counts = counts[inside(counts, read_regions(request.regions, bed, counts["chrom"].cat.categories))]
    if bare := set(wanted).intersection(name for source in sources for name in source.samples) - set(
        counts["sample"].unique()
    ):
        where = " in the regions asked for" if request.regions or request.bed else ""
        raise InputError(f"There are no counts for {listing(sorted(bare))}{where}.")
    return Genome(locate(request.fasta)).annotate(counts) if request.fasta else counts, left_out
