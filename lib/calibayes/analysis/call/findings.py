"""The caller's result as a summary: facts, the calls, and what they mean."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from calibayes.analysis.call.samples import Roles
from calibayes.analysis.findings import Findings
from calibayes.errors import InputError, listing
from calibayes.mutations.alleles import MINIMUM_CONTROL_DEPTH

_SITE = ["chrom", "pos", "ref", "alt"]
_READS = ["count", "depth", "control_count", "control_depth"]
# Fewer positions than this say little about how errors vary.
_FEW_POSITIONS = 100


def describe(alleles: pd.DataFrame, roles: Roles, threshold: float, reading: Mapping[str, Any]) -> Findings:
    """Findings for the result of ``mutations.call`` or ``mutations.call_paired``."""
    sites = _positions(alleles)
    tested = sites[(sites["depth"] > 0) & (sites["control_depth"] >= MINIMUM_CONTROL_DEPTH)]
    if tested.empty:
        raise InputError(
            f"No position can be tested: none has a read in {roles.test!r} and at least "
            f"{MINIMUM_CONTROL_DEPTH} in {listing(roles.controls)}."
        )
    calls = alleles[alleles["called"]]
    samples = {"test": roles.test, "controls": roles.controls}
    facts: dict[str, Any] = {
        **({"tumor": roles.test, "normal": roles.controls[0]} if roles.paired else samples),
        **reading,
        "positions_tested": len(tested),
        "positions_lacking_reads": len(sites) - len(tested),
        "median_depth": float(tested["depth"].median()),
        "median_control_depth": float(tested["control_depth"].median()),
        "counts_by_strand": "depth_rev" in alleles,
        "threshold": threshold,
        "called": len(calls),
        "expected_false_calls": float(calls["fdr"].sum()),
    }
    estimates = ["fraction", "fraction_lower", "fraction_upper", "fdr"]
    tables = {"calls": calls[[*_SITE, *estimates, *_READS, "strand_bias"]]}
    seen = (alleles["count"] > 0) | alleles["called"]
    if roles.paired:
        shifted = alleles[alleles["label"] == "imbalance"]
        germline = alleles["label"].isin(["germline", "imbalance"])
        facts |= {"germline_alleles": int(germline.sum()), "imbalanced_alleles": len(shifted)}
        tables["imbalance_by_chromosome"] = _imbalance(alleles)
        seen |= germline
    title = (
        "Somatic substitutions in a tumour" if roles.paired else "Substitutions in a sample, against controls"
    )
    return Findings(title, facts, tables, list(_remarks(facts, calls, roles)), alleles[seen])


def _positions(alleles: pd.DataFrame) -> pd.DataFrame:
    """The first row of each position. The caller's rows are in genome order."""
    return alleles[alleles["pos"].diff().ne(0) | alleles["chrom"].ne(alleles["chrom"].shift())]


def _imbalance(alleles: pd.DataFrame) -> pd.DataFrame:
    heterozygous = alleles[alleles["imbalance_q"].notna()]
    shifted = (heterozygous["label"] == "imbalance").groupby(heterozygous["chrom"], sort=False, observed=True)
    return shifted.agg(heterozygous="size", imbalanced="sum").reset_index()


def _remarks(facts: Mapping[str, Any], calls: pd.DataFrame, roles: Roles) -> Iterator[str]:
    control = "normal" if roles.paired else "control"
    if len(calls):
        risk = calls["fdr"].mean()
        yield (
            f"{_counted(len(calls), 'allele')} fell below a local false discovery rate of "
            f"{facts['threshold']:g}. By the model, the chance that a call is false averages "
            f"{f'{risk:.1%}' if risk >= 0.001 else 'below 0.1%'}."
        )
    else:
        yield (
            f"No allele stands out from the errors seen in the {control}. "
            "A variant too rare for these depths would be missed."
        )
    yield "Only substitutions are called: not insertions, deletions or structural variants."
    if facts["positions_lacking_reads"]:
        yield (
            f"{_counted(facts['positions_lacking_reads'], 'position')} could not be tested, "
            "for want of reads on one side of the comparison."
        )
    if facts["positions_tested"] < _FEW_POSITIONS:
        yield (
            f"The pattern of errors was learnt from {_counted(facts['positions_tested'], 'position')} only. "
            "A wider region would estimate it better."
        )
    if not facts["counts_by_strand"]:
        yield "Without counts by strand, an artefact of one strand cannot be told from a variant."
    else:
        for verdict, meaning in (
            ("untestable", "reads on one strand only, so strand bias cannot be tested"),
            ("biased", "more support on one strand than on the other; look at the reads"),
        ):
            if number := int((calls["strand_bias"] == verdict).sum()):
                yield f"{_counted(number, 'call')} had {meaning}."
    if differing := int(((calls["ref"] != calls["genome_ref"]) & (calls["genome_ref"] != "N")).sum()):
        yield (
            f"At {_counted(differing, 'call')} the {control} differs from the genome. "
            f"Column ref is always the {control}'s base; the genome's is genome_ref."
        )
    if shifted := facts.get("imbalanced_alleles"):
        yield (
            f"The tumour has shifted the ratio of {_counted(shifted, 'inherited allele')}. "
            "Shifts along a chromosome point to a gain or loss of copies; they are not counted as calls."
        )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
