"""The null from the controls, the variants from the test, and each allele's local false discovery rate."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from calibayes.mutations.alleles import Flags, Singles
from calibayes.mutations.components import (
    FRACTIONS,
    KINDS,
    MINIMUM_READS,
    NOISE_WIDTHS,
    Evidence,
    blur,
    likelihoods,
)
from calibayes.mutations.counts import Integers, slices
from calibayes.mutations.weights import fit_members
from calibayes.results import Floats

# Alleles granted to each component before the data are seen: to noise of each width, to each other error of
# the controls, to the null in the test, and to anything that the test may have besides. Only many alleles can
# show a skewed or uneven excess.
PRIOR_NOISE = 0.5
PRIOR_ERROR = 1e-4
PRIOR_NULL = 10
PRIOR_EXTRA = 0.01
PRIOR_UNEVEN = 1e-4
# Alleles that each kind of site borrows from the controls' pooled weights.
PRIOR_POOLED = 1000
# These kinds must fit so much better than the rest to gain weight. Tiny fractions look like noise, and would
# take up any misfit in its shape. Skewed errors would take the tails of uneven ones, and leave their middle
# to pass for variants.
HANDICAPS = {"even": 1.1, "variant": 1.1, "uneven": 1.1, "skewed": 1.5}
# The null's weights are smoothed over this standard deviation of the logit fraction. Libraries differ, and
# most calls come from the noisier ones, so the test is allowed this many times the controls' excesses.
NULL_SPREAD = 0.25
NULL_MARGIN = 1.4
# The standard deviation of a variant's logit fraction between libraries of one sample.
LIBRARY_SPREAD = 0.4
# In a sample by rank, each allele stands for this share of those that are more surprising. A table smaller
# than this is sampled more thinly, since its weights are less certain in any case.
_RANK_STEP = 0.001
_SMALL_TABLE = 80_000
_ALLELES_AT_ONCE = 256
_IMPROBABLE = 1e-6

_IS_NOISE = np.isin(KINDS, ["noise", "shared noise"])
_IS_EVEN = KINDS == "even"
_WIDTHS = np.tile(NOISE_WIDTHS, 2)


@dataclass(frozen=True)
class Sample:
    """All of the most surprising alleles and ever fewer of the rest, with the number that each stands for."""

    evidence: Evidence
    surprise: Singles
    multiplicity: Floats

    @staticmethod
    def join(parts: list[Sample]) -> Sample:
        surprise = np.concatenate([part.surprise for part in parts])
        index, multiplicity = by_rank(surprise, np.concatenate([part.multiplicity for part in parts]))
        evidence = Evidence.join([part.evidence for part in parts])
        return Sample(evidence.take(index), surprise[index], multiplicity)


def by_rank(surprise: Singles, multiplicity: Floats | None = None) -> tuple[Integers, Floats]:
    """The indices of a `Sample`, and their multiplicities."""
    # Sixteen-bit keys are sorted in linear time.
    order = np.argsort(-np.clip(100 * surprise, -30_000, 30_000).astype(np.int16), kind="stable")
    ranks = np.arange(len(order) + 1) if multiplicity is None else np.append(0, multiplicity[order].cumsum())
    step = _RANK_STEP * np.clip(_SMALL_TABLE / (ranks[-1] + 1), 1, 64) ** 0.5
    marks = np.exp(np.arange(0, np.log1p(ranks[-1]), step)) - 1
    edges = np.unique(np.append(np.searchsorted(ranks, marks), len(order)))
    return order[(edges[:-1] + edges[1:]) // 2], np.diff(ranks[edges]).astype(float)


@dataclass(frozen=True)
class Null:
    """The weight of each component among alleles that are known to be errors.

    The first row is for sites with both strands, and the second for those read mostly on one.
    """

    weights: Floats

    @classmethod
    def fit(cls, controls: Sample) -> Null:
        """From each control, called against the other samples."""
        (reads,) = controls.evidence.libraries()
        used = ~np.isin(KINDS, ["listed", "uneven"])
        likelihood = np.vstack([likelihoods(reads.take(some))[:, used] for some in _batches(reads)])
        likelihood[:, KINDS[used] == "even"] /= HANDICAPS["even"]

        def weights_of(rows: Flags | slice, prior: Floats) -> Floats:
            return _normalised(fit_members(likelihood[rows], controls.multiplicity[rows], prior) + prior)

        prior = np.full(len(KINDS), PRIOR_ERROR)
        prior[_IS_NOISE] = np.repeat([PRIOR_NOISE, PRIOR_NOISE / 2], len(NOISE_WIDTHS))
        measured = _width(weights_of(slice(None), prior[used])[_IS_NOISE[used]])
        # The grant fades beyond the measured width, where it would hide a lone variant.
        prior[_IS_NOISE] /= 1 + (_WIDTHS / measured) ** 4
        pooled = weights_of(slice(None), prior[used])
        weights = np.zeros((2, len(KINDS)))
        weights[:, used] = pooled
        if 0 < reads.lopsided.sum() < len(likelihood):
            sides = ~reads.lopsided, reads.lopsided
            weights[:, used] = [weights_of(rows, PRIOR_POOLED * pooled) for rows in sides]
        # Fitted weights are spiky, and the test's errors need not fall on the controls' spikes.
        for kind in ("one strand", "skewed", "even"):
            weights[:, kind == KINDS] @= NULL_MARGIN * blur(np.eye(len(FRACTIONS)), NULL_SPREAD).T
        # A deficit in a control is mostly a variant in the test.
        weights[:, KINDS == "deficit"] = 0
        return cls(_normalised(weights))

    @property
    def noise(self) -> float:
        """The standard deviation of the logit error rate between libraries."""
        return _width(self.weights[0, _IS_NOISE])


@dataclass(frozen=True)
class Verdicts:
    """Each allele's probability of being an error: of any kind, of one replicate alone, and `unforeseen`.

    The last is an error of both strands beyond those that the controls have.
    """

    fdr: Floats
    one_library: Floats
    unforeseen: Floats


def judge(assessed: Evidence, sample: Sample, null: Null, candidates: bool) -> Verdicts:
    """Fit the test's alleles as a mixture of the null, errors of its own and variants."""
    replicated = len(assessed.x) > 1
    own = ~_IS_NOISE & ((KINDS != "listed") | candidates) & (~_IS_EVEN | replicated)
    kinds = np.concatenate([["null"], KINDS[own], np.repeat("variant", len(FRACTIONS))])
    is_variant, is_uneven = kinds == "variant", np.isin(kinds, ["skewed", "uneven"])
    prior = np.select([kinds == "null", is_uneven], [PRIOR_NULL, PRIOR_UNEVEN], PRIOR_EXTRA)

    evidence = sample.evidence
    likelihood = np.vstack([_columns(evidence.take(some), null, own) for some in _batches(evidence)])
    mixtures = _mixtures(likelihood / _handicaps(kinds), sample.multiplicity, prior, [is_uneven, is_variant])
    kinds_of_error = np.array([kinds != "", kinds == "even", is_uneven])
    verdicts = np.empty((3, assessed.x.shape[-1]))
    for some in _batches(assessed):
        reads = assessed.take(some)
        likelihood = _columns(reads, null, own)
        posterior = np.zeros_like(likelihood)
        for probability, members in mixtures:
            # An outlier would otherwise be its own evidence that variants of just its size exist.
            others = np.maximum(members - _normalised(likelihood * (members + prior)), 0)
            posterior += probability * _normalised(likelihood * (others + prior))
        # A fraction too small to give a few reads counts as an error.
        posterior[:, is_variant] *= np.outer(reads.n.sum(axis=(0, 1)), FRACTIONS) < MINIMUM_READS
        verdicts[:, some] = kinds_of_error @ posterior.T
    return Verdicts(*np.minimum(verdicts, 1))


def _mixtures(
    likelihood: Floats, multiplicity: Floats, prior: Floats, classes: list[Flags]
) -> list[tuple[float, Floats]]:
    """The probable mixtures with and without each class of components: a probability and members for each.

    Fitted weights heed no prior count, however small, so a few chance alleles would vouch for each other.
    Under the Dirichlet prior, a class's first allele costs a factor of its prior count.
    """
    absent = np.array(list(product([False, True], repeat=len(classes))))
    fits = np.array([fit_members(likelihood * ~out, multiplicity, prior) for out in absent @ classes])
    log_prior = ~absent @ np.log([prior[components].mean() for components in classes])
    probability = softmax(np.log(_normalised(fits + prior) @ likelihood.T) @ multiplicity + log_prior)
    probable = probability > _IMPROBABLE
    return list(zip(_normalised(probability[probable]), fits[probable], strict=True))


def _columns(evidence: Evidence, null: Null, own: Flags) -> Floats:
    """Likelihoods of the null in every library, an error of its own in one of them, and a variant in all."""
    libraries = evidence.libraries()
    ratios = np.stack([likelihoods(reads, null.noise) for reads in libraries])
    ratios /= (ratios * null.weights[evidence.lopsided.astype(int)]).sum(axis=-1, keepdims=True)
    # Where only one strand is read, the controls alone can say how common its artefacts are.
    ratios[evidence.on_one_strand()[..., None] & (KINDS == "one strand")] = 0
    variant = np.log(ratios[0][:, _IS_EVEN])
    if len(libraries) > 1:
        # The libraries share what the controls leave uncertain, so against noise they are one witness.
        pooled = evidence.pooled()
        together = likelihoods(pooled, null.noise)
        noise = (together * null.weights[pooled.lopsided.astype(int)])[:, _IS_NOISE].sum(
            axis=1, keepdims=True
        )
        in_each = np.log(blur(ratios[..., _IS_EVEN], LIBRARY_SPREAD)).sum(axis=0)
        variant = np.minimum(in_each, np.log(together[:, _IS_EVEN] / noise))
    scale = np.maximum(variant.max(axis=1, keepdims=True, initial=0), 0)
    errors = np.hstack([np.ones_like(scale), ratios[..., own].mean(axis=0)])
    return np.hstack([errors * np.exp(-scale), np.exp(variant - scale)])


def _width(noise_weights: Floats) -> float:
    return float(np.average(_WIDTHS**2, weights=noise_weights) ** 0.5)


def _handicaps(kinds: NDArray[np.str_]) -> Floats:
    return np.array([HANDICAPS.get(kind, 1.0) for kind in kinds])


def _batches(evidence: Evidence) -> list[slice]:
    """At least one slice, each small enough to stay in the processor's cache."""
    return list(slices(max(evidence.x.shape[-1], 1), _ALLELES_AT_ONCE))


def _normalised(values: Floats) -> Floats:
    return values / values.sum(axis=-1, keepdims=True)
