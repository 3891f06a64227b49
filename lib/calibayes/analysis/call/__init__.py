"""From count tables, VCF files or alignments to a list of rare substitutions."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from calibayes import mutations
from calibayes.analysis.call.findings import describe
from calibayes.analysis.call.samples import Roles, Source, assign_roles, find_sources
from calibayes.analysis.findings import Findings
from calibayes.analysis.source import TableOptions
from calibayes.data import locate
from calibayes.data.sequencing.counts import check_samples_agree, combine, read_counts
from calibayes.data.sequencing.genome import Genome
from calibayes.data.sequencing.read_ends import count_read_ends, with_read_ends
from calibayes.data.sequencing.reads import Filters, contig_lengths, count_reads
from calibayes.data.sequencing.regions import inside, read_regions
from calibayes.data.sequencing.vcf import read_vcf
from calibayes.data.sequencing.vcf_writer import write_vcf
from calibayes.errors import CalibrationWarning, InputError, listing
from calibayes.mutations.caller import DEFAULT_THRESHOLD, check_threshold
from calibayes.mutations.read_ends import reject_read_ends

# Alleles up to this fdr are looked up in the reads, so that saved counts serve other thresholds too.
_EXAMINED_FDR = 0.5


@dataclass(frozen=True)
class Request(TableOptions):
    """The options of ``calibayes call``. Those of `Filters` keep its defaults when they are None."""

    files: Sequence[str] = ()
    tests: Sequence[str] = ()
    controls: Sequence[str] = ()
    tumors: Sequence[str] = ()
    normals: Sequence[str] = ()
    threshold: float = DEFAULT_THRESHOLD
    candidates: bool | None = None
    regions: Sequence[str] = ()
    bed: str | None = None
    fasta: str | None = None
    min_base_quality: int | None = None
    min_mapping_quality: int | None = None
    keep_duplicates: bool | None = None
    keep_orphans: bool | None = None
    jobs: int | None = None
    columns: dict[str, str] | None = None


@dataclass(frozen=True)
class Analysis:
    """The counts, the caller's verdict on every allele seen, and the files that were read.

    ``read_ends`` has the counts near the ends of reads, if alignments were searched for them.
    """

    counts: pd.DataFrame
    read_ends: pd.DataFrame | None
    alleles: mutations.Calls
    roles: Roles
    sources: list[Source]
    request: Request
    findings: Findings

    @property
    def files(self) -> list[str]:
        others = self.request.bed, self.request.fasta
        return [source.file for source in self.sources] + [file for file in others if file]

    def count_table(self) -> pd.DataFrame:
        """A table from which the same calls can be made again."""
        return self.counts if self.read_ends is None else with_read_ends(self.counts, self.read_ends)

    def write_vcf(self, file: Path) -> None:
        lengths: dict[str, int] = {}
        for source in self.sources:
            lengths |= contig_lengths(source.file) if source.kind == "alignments" else {}
            lengths |= source.header.lengths if source.header else {}
        lengths |= Genome(locate(self.request.fasta)).lengths if self.request.fasta else {}
        controls = self.roles.controls[:1] if self.roles.paired else self.roles.controls
        write_vcf(self.alleles, self.counts, self.roles.tests, controls, lengths, file)


def run(request: Request) -> Analysis:
    """Read the files, settle the samples' roles and call.

    Examples
    --------
    >>> request = Request(["bundled:tumor_normal"], tumors=["LIB-02240e4"])
    >>> run(request).roles.controls
    ['LIB-02252e4']
    """
    check_threshold(request.threshold)
    named = request.tests, request.controls, request.tumors, request.normals
    read_table = partial(
        read_counts,
        columns=request.columns,
        sheet=request.sheet,
        decimal=request.decimal,
        sep=request.sep,
        header=request.header,
        compact=True,
    )
    sources = find_sources(request.files, list(chain(*named)), read_table)
    roles = assign_roles(sources, *named)
    counts, reading = _read(sources, [*roles.tests, *roles.controls], request)
    options: dict[str, Any] = {
        "threshold": request.threshold,
        "candidates": request.candidates,
        "seen_only": True,
    }
    if request.candidates is None and all(source.kind == "alignments" for source in sources):
        options["candidates"] = False
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        if roles.paired:
            alleles = mutations.call_paired(
                counts, roles.tests, roles.controls[0], panel=roles.controls[1:], **options
            )
        else:
            alleles = mutations.call(counts, roles.tests, roles.controls, **options)
    read_ends = None
    if aligned := _aligned(sources, roles.tests):
        likely = alleles[alleles["called"] | (alleles["fdr"] < _EXAMINED_FDR)]
        read_ends = count_read_ends(aligned, likely, request.fasta, Filters(**_limits(request)))
        reject_read_ends(alleles, read_ends, roles.tests)
    return Analysis(counts, read_ends, alleles, roles, sources, request, describe(alleles, roles, reading))


def _aligned(sources: list[Source], wanted: list[str]) -> dict[str, str]:
    """The file of each wanted sample that has alignments."""
    return {name: s.file for s in sources if s.kind == "alignments" for name in s.samples if name in wanted}


def _limits(request: Request) -> dict[str, Any]:
    return {f.name: value for f in fields(Filters) if (value := getattr(request, f.name)) is not None}


def _read(sources: list[Source], wanted: list[str], request: Request) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The wanted samples' counts, and facts about what the reading left out."""
    reading: dict[str, Any] = {}
    if unused := dict.fromkeys(name for source in sources for name in source.samples if name not in wanted):
        reading["samples_not_used"] = list(unused)
    sources = [source for source in sources if source.samples.keys() & wanted]
    aligned, limits = _aligned(sources, wanted), _limits(request)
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
        frames.append(count_reads(aligned, filters=filters, jobs=request.jobs, compact=True, **where))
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
            depths = read_vcf(source.file, list(ours), compact=True)
            counts = depths.counts
            left_out.update(depths.left_out)
        else:
            counts = source.table
            if len(ours) < len(source.samples):
                counts = counts[counts["sample"].isin(ours)]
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
