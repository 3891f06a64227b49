"""The caller's result as findings: the answer, the calls, and what they mean."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from calibayes.analysis.call.samples import Roles
from calibayes.analysis.findings import Findings, Plot, drawing, few, limits
from calibayes.data.sequencing.vcf_writer import against_genome
from calibayes.display import Span, in_words
from calibayes.mutations import Calls
from calibayes.mutations.result import REASONS, counted

_SITE = ["chrom", "pos", "ref", "alt", "fdr", "count", "depth"]
_DETAILS = ["fraction", "fraction_lower", "fraction_upper", "control_count", "control_depth", "strand_bias"]
_LABELS = limits(0.95, "fraction_") | {
    "fdr": "local fdr",
    "tumor": "Tumour",
    "threshold": "Threshold of the local fdr",
    "count": "reads",
    "control_count": "control reads",
    "strand_bias": "strands",
    "reversions": "Calls that return to the genome's base",
    "rejected": "Strong alleles that were rejected",
    "candidate_sites_only": "Taken as a list of candidate sites",
    "tumor_in_normal": "Tumour's share of the normal",
    "tumor_in_normal_interval": "Its 95% interval",
}
_NORMAL_LABELS = {
    "control_count": "normal reads",
    "control_depth": "normal depth",
    "control_base": "normal base",
    "median_control_depth": "Median normal depth",
}


def describe(alleles: Calls, roles: Roles, reading: Mapping[str, Any]) -> Findings:
    """Findings for the result of ``mutations.call`` or ``mutations.call_paired``."""
    run, calls = alleles.run, against_genome(alleles[alleles["called"]])
    test = roles.tests[0] if len(roles.tests) == 1 else roles.tests
    facts: dict[str, Any] = {"test": test, "controls": roles.controls}
    if roles.paired:
        facts = {"tumor": test, "normal": roles.controls[0]}
        facts |= {"panel": roles.controls[1:]} if roles.controls[1:] else {}
    facts |= {
        **reading,
        "candidate_sites_only": run.candidates,
        "positions_tested": run.survey.tested,
        "positions_lacking_reads": run.survey.lacking_reads,
        "median_depth": run.survey.median_depth,
        "median_control_depth": run.survey.median_control_depth,
        "counts_by_strand": "depth_rev" in alleles,
        "threshold": run.threshold,
        "called": len(calls),
        "expected_false_calls": float(calls["fdr"].sum()),
    }
    columns = [
        *_SITE,
        *_DETAILS,
        *(["control_base"] if (calls["control_base"] != calls["ref"]).any() else []),
    ]
    tables = {"calls": calls.loc[~calls["reversion"], columns]}
    if calls["reversion"].any():
        tables["reversions"] = calls.loc[calls["reversion"], columns]
    reasons = alleles["filter"].value_counts().reindex(REASONS).dropna().astype(int)
    if len(reasons):
        tables["rejected"] = reasons.rename(in_words).rename_axis("reason").reset_index(name="alleles")
    if roles.paired:
        labels = alleles["label"].value_counts()
        shifted = int(labels.get("imbalance", 0))
        facts |= {"germline_alleles": int(labels.get("germline", 0)) + shifted, "imbalanced_alleles": shifted}
        share = run.tumor_in_normal
        facts["tumor_in_normal"] = share.estimate if share else None
        facts |= {"tumor_in_normal_interval": Span(share.lower, share.upper)} if share else {}
        if len(imbalance := _imbalance(alleles)):
            tables["imbalance_by_chromosome"] = imbalance
    idle = [] if facts["counts_by_strand"] else ["strand_bias"]
    shown: dict[str, Any] = {key: rows.drop(columns=idle, errors="ignore") for key, rows in tables.items()}
    shown["calls"] = shown["calls"].assign(fdr=[float(f"{fdr:.2g}") for fdr in shown["calls"]["fdr"]])
    shown["expected_false_calls"] = few(facts["expected_false_calls"]) if len(calls) else None
    return Findings(
        "Somatic substitutions in a tumour"
        if roles.paired
        else "Substitutions in a sample, against controls",
        facts,
        tables,
        [*alleles.notes, "Only substitutions are called: not insertions, deletions or structural variants."],
        alleles,
        answer=_answer(facts, calls, roles, run.survey.controls_lack_errors),
        plots=list(_plots(alleles, roles, tables)),
        definitions=dict(_definitions(shown, reasons.index)),
        labels=_LABELS | (_NORMAL_LABELS if roles.paired else {}),
        shown=shown,
    )


def _imbalance(alleles: pd.DataFrame) -> pd.DataFrame:
    heterozygous = alleles[alleles["imbalance_q"].notna()]
    shifted = (heterozygous["label"] == "imbalance").groupby(heterozygous["chrom"], sort=False, observed=True)
    return shifted.agg(heterozygous="size", imbalanced="sum").reset_index()


def _answer(facts: Mapping[str, Any], calls: pd.DataFrame, roles: Roles, unforeseen: bool) -> str:
    among = f"among {counted(facts['positions_tested'], 'position')}"
    if calls.empty:
        answer = (
            f"No allele stands out from the errors {among}. A variant too rare for a depth of "
            f"{facts['median_depth']:,.0f} would be missed."
        )
    else:
        low, high = (f"{100 * share:.3g}%" for share in calls["fraction"].agg(["min", "max"]))
        doubt = (
            ", but that leaves out errors that the controls lack, so most may be false" if unforeseen else ""
        )
        answer = (
            f"{counted(len(calls), 'somatic substitution' if roles.paired else 'substitution')} "
            f"{'is' if len(calls) == 1 else 'are'} called {among}, in "
            f"{low if low == high else f'{low} to {high}'} of the molecules. The expected number of false "
            f"calls is {few(facts['expected_false_calls'])}{doubt}."
        )
    if shifted := facts.get("imbalanced_alleles"):
        answer += f" The tumour has also shifted the balance of {counted(shifted, 'inherited allele')}."
    return answer


def _plots(alleles: pd.DataFrame, roles: Roles, tables: Mapping[str, pd.DataFrame]) -> Iterator[Plot]:
    test, control = ("tumour", "normal") if roles.paired else ("test", "control")
    yield Plot(
        drawing("mutations", "against_control", alleles, test, control),
        f"Alleles seen in the {test}. Errors and inherited alleles lie near the diagonal, and variants above "
        f"it. An allele that the {control} lacks is drawn at half a read.",
        f"Scatter plot, on logarithmic axes, of each allele's share in the {test} against its share in the "
        f"{control}, with the calls marked.",
    )
    if "imbalance_by_chromosome" in tables:
        yield Plot(
            drawing("mutations", "allelic_balance", alleles),
            "Inherited alleles on one of two copies sit near 50%. Where the tumour has gained or lost a "
            "copy, they split into two bands.",
            "Two panels along the genome, with each heterozygous allele's share in normal and tumour.",
        )
    elif alleles["called"].any():
        yield Plot(
            drawing("mutations", "along_genome", alleles),
            "The calls with their 95% intervals. Calls that crowd together deserve a look at the reads, "
            "since misaligned reads bring several false alleles at once.",
            "The estimated fraction of each call, along the genome.",
        )


def _definitions(tables: Mapping[str, pd.DataFrame], reasons: pd.Index) -> Iterator[tuple[str, str]]:
    yield "Local fdr", "The probability that an allele's excess is error. Below the threshold it is called."
    if len(tables["calls"]):
        yield "Fraction", "The allele's share of the molecules beyond the errors, with a 95% interval."
        if "strand_bias" in tables["calls"]:
            yield (
                "Strands",
                "Whether the two strands agree on the fraction. With one strand it is untestable.",
            )
    if "reversions" in tables:
        yield (
            "Return to the genome's base",
            "The controls carry alt. The reads and fraction are those of ref.",
        )
    for reason in reasons:
        yield in_words(reason).capitalize(), f"{REASONS[reason]}."
    if "imbalance_by_chromosome" in tables:
        yield (
            "Imbalanced",
            "An inherited allele whose share differs between tumour and normal, at a false discovery rate of "
            "5%. Shifts along a chromosome point to a gain or loss of copies, and are not counted as calls.",
        )
