"""Which samples the files of ``calibayes call`` hold, and which of them is the test."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from calibayes.data import locate
from calibayes.data.sequencing import vcf
from calibayes.data.sequencing.counts import stem
from calibayes.errors import InputError, listing

Kind = Literal["alignments", "vcf", "table"]

_CONVERSIONS = {".sam": "samtools sort, then index it", ".bcf": "bcftools view -Oz"}
_HOW_TO_NAME = "Give --test and --control for a sample and its controls, or --tumor and --normal for a pair."


@dataclass(frozen=True)
class Source:
    """An input file. ``samples`` maps the name that we use for each sample to the file's own."""

    file: str
    kind: Kind
    samples: dict[str, str]
    header: vcf.Header | None = None
    table: pd.DataFrame | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Roles:
    """The libraries in which to call, and the samples to compare with. In a pair the normal comes first."""

    tests: list[str]
    controls: list[str]
    paired: bool


def kind_of(file: str) -> Kind:
    """What a file holds, by its name."""
    path = locate(file)
    extension = path.name.removeprefix(stem(path)).lower()
    if extension in _CONVERSIONS:
        raise InputError(f"{path.name} is not read as it is. Convert it with {_CONVERSIONS[extension]}.")
    if extension in (".bam", ".cram"):
        return "alignments"
    return "vcf" if extension.startswith((".vcf", ".gvcf")) else "table"


def find_sources(
    files: Sequence[str], names: Sequence[str], read_table: Callable[[str], pd.DataFrame]
) -> list[Source]:
    """The files, and any of the ``names`` given to roles that is a further file and not a sample."""
    sources: list[Source] = []
    for file in files:
        if _source_of(file, sources):
            raise InputError(f"{file} is given twice.")
        sources.append(_source(file, read_table))
    for name in names:
        is_sample = any(name in source.samples for source in sources)
        if not is_sample and not _source_of(name, sources) and (Path(name).is_file() or not files):
            sources.append(_source(name, read_table))
    if not sources:
        raise InputError("Give a count table, a VCF file, or BAM or CRAM files.")
    # Files of one sample each may all call it the same; their paths tell them apart.
    uses = Counter(name for source in sources for name in source.samples)
    return [
        replace(source, samples={source.file: own})
        if len(source.samples) == 1 and uses[own := next(iter(source.samples))] > 1
        else source
        for source in sources
    ]


def assign_roles(
    sources: Sequence[Source],
    tests: Sequence[str],
    controls: Sequence[str],
    tumors: Sequence[str],
    normals: Sequence[str],
) -> Roles:
    """Roles as the user, the samples' names or a VCF header state them. The order of samples says nothing."""
    samples = list(dict.fromkeys(name for source in sources for name in source.samples))
    if len(samples) < 2:
        raise InputError(
            f"There is one sample only, {listing(samples)}. Errors are told from variants by comparison, "
            "so a control or a matched normal is needed as well."
        )
    paired = bool(tumors or normals)
    if paired and (tests or (controls and not normals)):
        raise InputError(
            f"The two designs cannot be mixed. {_HOW_TO_NAME} A panel of --control needs a --normal."
        )
    if len(normals) > 1:
        raise InputError(
            f"A tumour has one matched normal, not {listing(normals)}. Give the others as --control."
        )
    if not (paired or tests or controls):
        return _stated_roles(sources, samples)
    tests, controls = (
        [_sample(name, sources, samples) for name in names]
        for names in ([*tumors, *tests], [*normals, *controls])
    )
    named = [*tests, *controls]
    if len(set(named)) < len(named):
        raise InputError(f"Each sample can have one role only, but {listing(named)} were named.")
    rest = [name for name in samples if name not in named]
    if len(rest) == 1:
        tests, controls = tests or rest, controls or rest
    if not tests or not controls:
        raise InputError(f"The roles of the samples {listing(samples)} are not clear. {_HOW_TO_NAME}")
    return Roles(list(tests), list(controls), paired)


def _source(file: str, read_table: Callable[[str], pd.DataFrame]) -> Source:
    kind = kind_of(file)
    if kind == "alignments":
        name = stem(locate(file))
        return Source(file, kind, {name: name})
    if kind == "vcf":
        header = vcf.read_header(file)
        return Source(file, kind, {name: name for name in header.samples}, header=header)
    table = read_table(file)
    return Source(file, kind, {name: name for name in table["sample"].cat.categories}, table=table)


def _source_of(file: str, sources: Sequence[Source]) -> Source | None:
    for source in sources:
        if file == source.file or (Path(file).is_file() and locate(source.file).samefile(file)):
            return source
    return None


def _sample(name: str, sources: Sequence[Source], samples: list[str]) -> str:
    if name in samples:
        return name
    source = _source_of(name, sources)
    if source and len(source.samples) == 1:
        return next(iter(source.samples))
    raise InputError(
        f"{name} is not a sample, nor a file with one sample. The samples are {listing(samples)}."
    )


def _stated_roles(sources: Sequence[Source], samples: list[str]) -> Roles:
    def called(*words: str) -> set[str]:
        return {name for name in samples if name.lower() in words}

    headers = [source.header for source in sources if source.header]
    tumors = {name for header in headers for name in header.tumors} or called("tumor", "tumour")
    normals = {name for header in headers for name in header.normals} or called("normal")
    for tests, controls, paired in ((tumors, normals, True), (called("test"), called("control"), False)):
        if len(tests) == len(controls) == 1 and tests | controls == set(samples):
            return Roles(list(tests), list(controls), paired)
    raise InputError(f"The roles of the samples {listing(samples)} are not stated. {_HOW_TO_NAME}")
