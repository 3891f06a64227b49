"""Write calls as a VCF file, plain or compressed so that bcftools and tabix can index it."""

from __future__ import annotations

import os
import re
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from calibayes import __version__
from calibayes.data.sequencing.counts import rows_at
from calibayes.errors import InputError
from calibayes.files import replacing
from calibayes.mutations.counts import BASES, REVERSE_COLUMNS
from calibayes.mutations.result import REASONS

NEEDS_GENOME = "A VCF file must state the genome's base at each site: give the genome as --fasta."

# From the VCF specification, less a leading "#", which would turn a record into a header line.
_CONTIG_NAME = re.compile(r"[0-9A-Za-z!$%&+./:;?@^_|~-][0-9A-Za-z!#$%&*+./:;=?@^_|~-]*")
_BGZF_BLOCK = 0xFF00
_BGZF_MAGIC = b"\x1f\x8b\x08\x04\x00\x00\x00\x00\x00\xff\x06\x00BC\x02\x00"

# A sample's genotype has an allele that holds this share of its reads.
_GENOTYPE_SHARE = 0.1

_FILTERS = {
    "PASS": "Called: the local false discovery rate is below the threshold",
    "germline": "Present in the normal sample",
    "reversion": "Called, but the variant is REF: the controls carry ALT",
    **REASONS,
}
_DEFINITIONS = """\
##INFO=<ID=LFDR,Number=1,Type=Float,Description="Local false discovery rate">
##INFO=<ID=VF,Number=1,Type=Float,Description="Variant fraction in the test, beyond the controls' rate">
##INFO=<ID=VF_CI,Number=2,Type=Float,Description="95% interval for VF">
##INFO=<ID=STRANDS,Number=1,Type=String,Description="Strand bias: balanced, biased or untestable">
##INFO=<ID=BASE,Number=1,Type=String,Description="The controls' commonest base, where it is not REF">
##INFO=<ID=REVERSION,Number=0,Type=Flag,Description="The controls carry ALT, and the variant is REF">
##INFO=<ID=SOMATIC,Number=0,Type=Flag,Description="Called in the tumour and absent from the normal">
##INFO=<ID=IMBALANCE,Number=0,Type=Flag,Description="The tumour has shifted the germline allele ratio">
##INFO=<ID=IMBALANCE_Q,Number=1,Type=Float,Description="Benjamini-Hochberg q-value for IMBALANCE">
##FORMAT=<ID=GT,Number=1,Type=String,Description="The alleles that the sample has; a call of any size counts">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Reads that show A, C, G or T">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">
##FORMAT=<ID=AF,Number=A,Type=Float,Description="The share of DP that shows ALT">
##FORMAT=<ID=ADF,Number=R,Type=Integer,Description="Reads of each allele on the forward strand">
##FORMAT=<ID=ADR,Number=R,Type=Integer,Description="Reads of each allele on the reverse strand">"""


def against_genome(alleles: pd.DataFrame) -> pd.DataFrame:
    """Rows of the caller's result with ``ref`` and ``alt`` as a VCF file has them, where the genome is known.

    ``control_base`` is the old ``ref``. In a ``reversion`` that is ``alt``, and the variant is ``ref``.
    """
    reversion = alleles["alt"] == alleles["genome_ref"]
    return alleles.assign(
        ref=alleles["genome_ref"].where(alleles["genome_ref"] != "N", alleles["ref"]),
        alt=alleles["alt"].mask(reversion, alleles["ref"]),
        control_base=alleles["ref"],
        reversion=reversion,
    )


def write_vcf(
    calls: pd.DataFrame,
    counts: pd.DataFrame,
    tests: Sequence[str],
    controls: Sequence[str],
    lengths: Mapping[str, int],
    file: str | os.PathLike[str],
) -> None:
    """Write the calls, the germline alleles and the strong alleles that were rejected, whole or not at all.

    Parameters
    ----------
    calls
        The result of ``mutations.call`` or ``mutations.call_paired``.
    counts
        The count table behind it, whose ``ref`` column gives REF.
    tests, controls
        The samples. Each side is added up in one column.
    lengths
        The lengths of the chromosomes, where they are known.
    file
        A name that ends in ``.gz`` gives BGZF.
    """
    if (counts["ref"] == "N").all():
        raise InputError(NEEDS_GENOME)
    records = against_genome(calls[calls["filter"] != "weak"])
    for chrom in records["chrom"].unique():
        if not _CONTIG_NAME.fullmatch(str(chrom)):
            raise InputError(f"VCF does not allow a chromosome called {chrom!r}. Write a table instead.")
    names = [_column_name("+".join(side)) for side in (tests, controls)]
    if names[0] == names[1]:
        names[1] += " (controls)"
    chromosomes = dict.fromkeys([*calls["chrom"].unique(), *counts["chrom"].unique()])
    lines = [
        "##fileformat=VCFv4.2",
        f"##source=calibayes {__version__}",
        "##calibayes_scope=Substitutions only. The first sample is the test, the second its controls.",
        *(f'##FILTER=<ID={name},Description="{meaning}">' for name, meaning in _FILTERS.items()),
        _DEFINITIONS,
        *(
            f"##contig=<ID={name}{f',length={lengths[name]}' if name in lengths else ''}>"
            for name in chromosomes
            if _CONTIG_NAME.fullmatch(str(name))
        ),
        "\t".join(["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *names]),
        *map(_record, records.itertuples(), *(_reads(counts, side, records) for side in (tests, controls))),
    ]
    text = "".join(f"{line}\n" for line in lines).encode()
    with replacing(file) as scratch:
        scratch.write_bytes(b"".join(_bgzf(text)) if Path(file).suffix.lower() == ".gz" else text)


def _column_name(sample: str) -> str:
    """A tab or a line break in a name would start another column or line."""
    return "".join(letter if letter.isprintable() else quote(letter, errors="replace") for letter in sample)


def _reads(counts: pd.DataFrame, samples: Sequence[str], records: pd.DataFrame) -> list[dict[str, int]]:
    """The samples' summed counts at each record."""
    columns = [name for name in (*BASES, *REVERSE_COLUMNS) if name in counts]
    near = rows_at(counts, records)
    near = near[near["sample"].isin(samples)]
    sums = (
        near.astype(dict.fromkeys([*columns, "pos"], np.int64))
        .groupby(["chrom", "pos"], observed=True)[columns]
        .sum()
    )
    return sums.reindex(pd.MultiIndex.from_frame(records[["chrom", "pos"]]), fill_value=0).to_dict("records")


def _record(call: Any, test: dict[str, int], control: dict[str, int]) -> str:
    label = getattr(call, "label", "none")
    info = [f"LFDR={call.fdr:.4g}"] if call.filter != "germline" else []
    if np.isfinite(call.fraction):
        info += [f"VF={call.fraction:.4g}", f"VF_CI={call.fraction_lower:.4g},{call.fraction_upper:.4g}"]
    info += [f"STRANDS={call.strand_bias}"]
    info += [f"BASE={call.control_base}"] if call.control_base != call.genome_ref else []
    info += ["REVERSION"] if call.reversion else []
    info += [label.upper()] if label in ("somatic", "imbalance") else []
    info += (
        [f"IMBALANCE_Q={call.imbalance_q:.4g}"] if np.isfinite(getattr(call, "imbalance_q", np.nan)) else []
    )
    quality = "." if call.filter == "germline" else f"{abs(10 * np.log10(max(call.fdr, 1e-99))):.1f}"
    alleles = [call.genome_ref, call.alt]
    variant = alleles[not call.reversion]
    verdict = {} if call.filter == "germline" else {variant: call.called}
    fields = [_sample_fields(test, alleles, verdict), _sample_fields(control, alleles, {})]
    status = "reversion" if call.called and call.reversion else call.filter
    columns = [call.chrom, call.pos, ".", *alleles, quality, status, ";".join(info), ":".join(fields[0])]
    return "\t".join(map(str, [*columns, *(":".join(own.values()) for own in fields)]))


def _sample_fields(reads: dict[str, int], alleles: list[str], verdict: dict[str, bool]) -> dict[str, str]:
    """The caller's `verdict` on an allele decides the genotype, in place of its share of the reads."""
    depth = sum(reads[base] for base in BASES)
    has = [base for base in BASES if verdict.get(base, reads[base] > _GENOTYPE_SHARE * depth)]
    genotype = sorted(str(alleles.index(base)) if base in alleles else "." for base in has) or ["."]
    total = [reads.get(base, 0) for base in alleles]
    fields: dict[str, Sequence[object]] = {
        "GT": ["/".join((genotype * 2)[-2:])],
        "DP": [depth],
        "AD": total,
        "AF": [f"{total[1] / depth:.4g}" if depth else "."],
    }
    if REVERSE_COLUMNS[0] in reads:
        reverse = [reads.get(f"{base}_rev", 0) for base in alleles]
        fields |= {"ADF": [both - part for both, part in zip(total, reverse, strict=True)], "ADR": reverse}
    return {key: ",".join(map(str, values)) for key, values in fields.items()}


def _bgzf(text: bytes) -> Iterator[bytes]:
    """Gzip members that each state their own size, then the empty one that marks the end."""
    for start in [*range(0, len(text), _BGZF_BLOCK), len(text)]:
        block = text[start : start + _BGZF_BLOCK]
        body = zlib.compress(block, wbits=-15) + struct.pack("<II", zlib.crc32(block), len(block))
        yield _BGZF_MAGIC + struct.pack("<H", len(_BGZF_MAGIC) + len(body) + 1) + body
