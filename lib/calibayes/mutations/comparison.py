"""Each sample against the others: the test to find variants, and the controls to find the null."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from calibayes.mutations.alleles import CARRIER_SHARE, Alleles, Flags, Singles, carries
from calibayes.mutations.background import Background, background_of, carriers
from calibayes.mutations.bias import pooled_score, remove_bias
from calibayes.mutations.components import MINIMUM_READS, Evidence
from calibayes.mutations.counts import Counts, Integers
from calibayes.mutations.mixture import Sample, by_rank

# Only alleles whose excess has this score, allowing this much noise, are assessed. The rest get an fdr of 1.
ASSESSED_SCORE = 2.0
SCORE_NOISE = 0.1
# The test plainly has an allele that it carries in this many reads in all, if the controls have it in less
# than this share, and no strand or library that should have shown it has less than this share.
PLAIN_DEPTH = 100
PLAIN_CONTROL_SHARE = 0.01
PLAIN_LOWEST_SHARE = 0.05
# More controls than this add little to the null, though all of them serve for the error rates.
MOST_NULL_CONTROLS = 8


@dataclass(frozen=True)
class Comparison:
    """The test against its controls. Arrays end in the axes of allele and position.

    `carriers` counts the controls that were left out, and `control_samples` hold those that give the null.
    """

    evidence: Evidence
    excess: Singles
    plain: Flags
    assessed: Flags
    carriers: Counts
    test_sample: Sample
    control_samples: list[Sample]


def compare(alleles: Alleles, libraries: int, candidates: bool, matched: bool) -> Comparison:
    """Compare one block. If `matched`, the first control is the test's own normal."""
    x, n = alleles.x[:libraries], alleles.n[:libraries]
    y, m, left_out = _without_carriers(alleles.x[libraries:], alleles.n[libraries:])
    controls = background_of(alleles, y, m)
    clean = y.sum(axis=(0, 1)) < PLAIN_CONTROL_SHARE * m.sum(axis=(0, 1))
    if matched and len(y) > 1:
        # A panel must not hide what the normal itself shows.
        y, m = alleles.x[libraries], alleles.n[libraries]
        least = np.maximum(y - 2 * np.sqrt(y), 0)
        controls = Background(np.maximum(controls.odds, least / (m - least + 1)), controls.uncertainty)
        clean &= least.sum(axis=0) <= PLAIN_CONTROL_SHARE * m.sum(axis=0)
    odds = np.stack([_expected(alleles, own, controls, candidates).odds for own in range(libraries)])
    evidence = Evidence(*np.broadcast_arrays(x, n, odds, controls.uncertainty))
    excess, surprise = _scores(evidence)
    plain = alleles.tested & clean & _carried_throughout(x, n)
    first_controls = range(libraries, len(alleles.x))[:MOST_NULL_CONTROLS]
    return Comparison(
        evidence,
        excess,
        plain,
        plain | (alleles.tested & (excess > ASSESSED_SCORE)),
        left_out,
        _sample(evidence, surprise, alleles.tested),
        [_against_others(alleles, control, candidates) for control in first_controls],
    )


def picked(evidence: Evidence, allele: Integers, site: Integers) -> Evidence:
    """Some alleles of a block, along one axis."""
    return Evidence(*(values[..., allele, site] for values in vars(evidence).values()))


def _expected(alleles: Alleles, sample: int, others: Background, candidates: bool) -> Background:
    # Most rows of a candidate list may be variants, which must not be taken for bias.
    return others if candidates else remove_bias(alleles, sample, others)


def _against_others(alleles: Alleles, control: int, candidates: bool) -> Sample:
    """A control's alleles as the caller would see them, less those that are really its own."""
    others = np.arange(len(alleles.x)) != control
    y, m, _ = _without_carriers(alleles.x[others], alleles.n[others])
    background = _expected(alleles, control, background_of(alleles, y, m), candidates)
    x, n = alleles.x[control], alleles.n[control]
    evidence = Evidence(*np.broadcast_arrays(x[None], n, background.odds, background.uncertainty))
    elsewhere = y.sum(axis=(0, 1)) / (m.sum(axis=(0, 1)) + 1)
    own = carries(x.sum(axis=0), n.sum(axis=0), elsewhere) & (x.sum(axis=0) >= MINIMUM_READS)
    return _sample(evidence, _scores(evidence)[1], alleles.tested & n.any(axis=0) & ~own)


def _without_carriers(y: Singles, m: Singles) -> tuple[Singles, Singles, Counts]:
    """The reads of some samples (axis 0), emptied where they carry the allele, and how many do."""
    if len(y) == 1:
        return y, m, np.zeros(y.shape[2:], dtype=np.int32)
    carried = carriers(y, m)
    kept = ~carried[:, None]
    return y * kept, m * kept, carried.sum(axis=0, dtype=np.int32)


def _carried_throughout(x: Singles, n: Singles) -> Flags:
    reads, depth = x.sum(axis=(0, 1)), n.sum(axis=(0, 1))
    lacking = (x < PLAIN_LOWEST_SHARE * n) & (n * reads > MINIMUM_READS * depth)
    return (depth >= PLAIN_DEPTH) & (reads >= CARRIER_SHARE * depth) & ~lacking.any(axis=(0, 1))


def _scores(evidence: Evidence) -> tuple[Singles, Singles]:
    """Each allele's standardised excess in all its reads, and its largest departure of any kind."""
    x, expected, uncertainty = evidence.x, evidence.n * evidence.rate, evidence.uncertainty
    excess = pooled_score(x.sum(axis=0), expected.sum(axis=0), uncertainty[0], SCORE_NOISE)
    # The negative binomial's deviance. Anscombe's residual makes little of two reads where none were due.
    due, shape = expected + 1e-12, 1 / (uncertainty + SCORE_NOISE**2)
    x = np.maximum(x, due)
    deviance = 2 * (x * np.log(x / due) - (x + shape) * np.log((x + shape) / (due + shape)))
    return excess, np.sqrt(np.maximum(excess**2, deviance.max(axis=(0, 1))))


def _sample(evidence: Evidence, surprise: Singles, members: Flags) -> Sample:
    flat = np.flatnonzero(members)
    index, multiplicity = by_rank(surprise.ravel()[flat])
    allele, site = np.divmod(flat[index], members.shape[1])
    return Sample(picked(evidence, allele, site), surprise[allele, site], multiplicity)
