"""The caller's result: a frame of alleles that also knows what there is to say about it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import pandas as pd

from calibayes.results import Caution, Result

REASONS = {
    "noise": "The controls show errors as large, against each other or against the test",
    "strand_bias": "The excess lies on one strand, or is far larger there",
    "one_library": "Only one of the test's libraries has the allele",
    "read_ends": "The allele is seen near the ends of reads, and hardly in their middles",
    "germline_risk": "The normal has too few reads to rule out an inherited allele",
}
"""Why a strong allele may be rejected."""
FILTERS = ("weak", "PASS", "germline", *REASONS)

# Fewer positions than this say little about how errors vary.
_FEW_POSITIONS = 100
_MANY_ERRORS = 20


class Survey(NamedTuple):
    """The positions that were tested and those that lack reads, and the median depths of the first.

    ``unforeseen_errors`` counts the test's strong errors on both strands beyond those that the controls have.
    """

    tested: int
    lacking_reads: int
    median_depth: float
    median_control_depth: float
    unforeseen_errors: int

    @property
    def controls_lack_errors(self) -> bool:
        """Whether the unforeseen errors are too many for an accident."""
        return self.unforeseen_errors >= _MANY_ERRORS


class TumorShare(NamedTuple):
    """The tumour's share of the normal's molecules, with a 95% interval."""

    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Run:
    """How a table of calls came about.

    Attributes
    ----------
    threshold : float
        The local false discovery rate below which alleles were called.
    candidates : bool
        Whether the table was treated as a list of candidate sites.
    libraries : int
        The number of the test's libraries.
    survey : Survey
        ``tested, lacking_reads, median_depth, median_control_depth, unforeseen_errors``.
    tumor_in_normal : TumorShare or None
        For a pair: ``estimate, lower, upper``. None if no allele can show it.
    """

    threshold: float
    candidates: bool
    libraries: int
    survey: Survey
    tumor_in_normal: TumorShare | None = None


class Calls(pd.DataFrame, Result):  # type: ignore[misc]
    """A frame with a row for each allele, and ``notes``, ``summary()`` and ``run`` besides.

    Anything selected or computed from it is a plain frame.
    """

    _metadata: ClassVar[list[str]] = ["run"]
    run: Run

    @classmethod
    def of(cls, alleles: pd.DataFrame, run: Run) -> Calls:
        """The rows of a frame, with the record of the run that made them."""
        calls = cls(alleles)
        calls.run = run
        return calls

    def summary(self) -> pd.DataFrame:
        """The called alleles. ``estimate, lower, upper`` are the fraction and its 95% interval."""
        names = {"fraction": "estimate", "fraction_lower": "lower", "fraction_upper": "upper"}
        columns = ["chrom", "pos", "ref", "alt", "fdr", "count", "depth", "control_count", "control_depth"]
        return self.loc[self["called"], [*columns, *names]].rename(columns=names).reset_index(drop=True)

    @property
    def notes(self) -> tuple[str, ...]:
        """All that the command would say about these data, in sentences."""
        return (*self._about_input(), *self._about_calls())

    def _about_input(self) -> Iterator[str]:
        survey, share = self.run.survey, self.run.tumor_in_normal
        if self.run.candidates:
            yield (
                "The input was treated as a list of candidate sites, chosen for their alternative reads. "
                "A few reads then prove little, and errors that only the test has can pass for variants."
            )
        if share and share.lower > 0:
            yield (
                f"About {share.estimate:.1%} of the normal is tumour (95% interval {share.lower:.1%} to "
                f"{share.upper:.1%}). Those reads were taken out of it before calling."
            )
        if survey.lacking_reads:
            yield (
                f"{counted(survey.lacking_reads, 'position')} could not be tested, "
                "for want of reads on one side of the comparison."
            )
        if survey.tested < _FEW_POSITIONS:
            yield (
                f"The pattern of errors was learnt from {counted(survey.tested, 'position')} only. "
                "A wider region would estimate it better."
            )
        if "depth_rev" not in self:
            yield "Without counts by strand, an artefact of one strand cannot be told from a variant."

    def _about_calls(self) -> Iterator[str]:
        calls = self[self["called"]]
        control = "normal" if "label" in self else "control"
        biased, untestable = (int((calls["strand_bias"] == word).sum()) for word in ("biased", "untestable"))
        if self.run.survey.controls_lack_errors:
            errors = self.run.survey.unforeseen_errors
            yield Caution(
                f"The test has about {errors:,} errors of a kind that its controls lack: strong alleles on "
                "both strands, in unequal shares. Those that happen to be even pass for variants, so the "
                "fdr may be far too low. Prepare the controls as the test was, or add a second library."
            )
        if biased:
            yield f"{counted(biased, 'call')} had more support on one strand than on the other."
        if untestable and "depth_rev" in self:
            yield f"{counted(untestable, 'call')} had reads on one strand only, so strand bias is untested."
        if shared := int((calls["carriers"] > 0).sum()):
            yield f"At {counted(shared, 'call')}, controls that carry the allele themselves were left out."
        if differing := int(((calls["ref"] != calls["genome_ref"]) & (calls["genome_ref"] != "N")).sum()):
            yield (
                f"At {counted(differing, 'call')} the {control} differs from the genome. "
                f"In the full table ref is the {control}'s base, and genome_ref is the genome's."
            )


def counted(number: int, noun: str) -> str:
    """A number with its noun, in the plural if need be."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
