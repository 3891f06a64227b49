"""From the components' likelihoods to a local false discovery rate for each allele."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from calibayes.fdr import mixture_weights
from calibayes.mutations.alleles import Alleles, blocks
from calibayes.mutations.background import Background, Singles
from calibayes.mutations.bias import score
from calibayes.mutations.components import FRACTIONS, Evidence, Model
from calibayes.mutations.counts import Integers
from calibayes.mutations.parts import Part
from calibayes.results import Floats

EM_STEPS = 200
# Alleles granted to each component before the data are seen. Noise gets more, to keep its widest tail.
PRIOR_ALLELES = 0.02
PRIOR_NOISE_ALLELES = 0.5
# A larger table is fitted on a weighted sample, and only alleles whose excess has this score are assessed.
ALLELES_FITTED = 30_000
ASSESSED_SCORE = 2.0
_BLOCK = 256
# Keeps single-precision products clear of zero and of slow subnormal numbers.
_LOWEST_LOG_LIKELIHOOD = -60


@dataclass(frozen=True)
class _Table:
    """The alleles of a whole table, addressed by flat index."""

    alleles: Alleles
    background: Background
    model: Model

    def evidence(self, index: Integers) -> Evidence:
        site, allele = np.divmod(index[:, None], self.alleles.alt.shape[1])
        odds = self.background.odds[:, site, allele].astype(float)
        return Evidence(
            self.alleles.x[:, site, allele].astype(float),
            self.alleles.n[:, site, 0].astype(float),
            odds / (1 + odds),
            self.background.uncertainty[:, site, allele].astype(float),
        )

    def likelihoods(self, index: Integers) -> Singles:
        """Alleles by components, scaled so that each allele's largest is 1."""
        logs = self.model.log_likelihoods(self.evidence(index))
        logs -= logs.max(axis=1, keepdims=True)
        return np.exp(np.maximum(logs, _LOWEST_LOG_LIKELIHOOD), dtype=np.float32)


def local_fdr(alleles: Alleles, background: Background, model: Model) -> Floats:
    """The posterior probability that each allele is an error, by position and allele."""
    fdr = np.ones(alleles.tested.shape)
    assessed = np.flatnonzero(alleles.tested)
    if len(assessed) == 0:
        return fdr
    table = _Table(alleles, background, model)
    fitted, multiplicity = assessed, np.ones(len(assessed))
    if len(assessed) > ALLELES_FITTED:
        excess, surprise = (scores[alleles.tested] for scores in _scores(table))
        sample, multiplicity = _sample_by_rank(surprise)
        fitted, assessed = assessed[sample], assessed[excess > ASSESSED_SCORE]

    likelihood = np.vstack([table.likelihoods(fitted[block]) for block in blocks(len(fitted), _BLOCK)])
    weights, members, prior = _fit(likelihood, multiplicity, model)
    for block in blocks(len(assessed), _BLOCK):
        index = assessed[block]
        own = likelihood[block] if assessed is fitted else table.likelihoods(index)
        # An outlier would otherwise be its own evidence that variants of just its size exist.
        own_share = _normalised(own * weights) * (Part.LEAVE_ONE_OUT in model.parts)
        posterior = _normalised(own * (np.maximum(members - own_share, 0) + prior))
        posterior[:, -len(FRACTIONS) :] *= model.too_few_reads(table.evidence(index))
        fdr.flat[index] = np.minimum(posterior.sum(axis=1), 1)
    return fdr


def _fit(likelihood: Singles, multiplicity: Floats, model: Model) -> tuple[Floats, ...]:
    """The components' weights, and the alleles that the data and the prior give to each."""
    is_noise = np.arange(likelihood.shape[1]) < len(model.noise_variances)
    prior = np.where(is_noise, PRIOR_NOISE_ALLELES, PRIOR_ALLELES)
    start = np.where(is_noise, 0.98 / is_noise.sum(), 0.02 / (~is_noise).sum())
    weights = mixture_weights(likelihood, start, EM_STEPS, counts=multiplicity, pseudocount=prior)
    return weights, weights * ((multiplicity / (likelihood @ weights)) @ likelihood), prior


def _scores(table: _Table) -> tuple[Singles, Singles]:
    """Each allele's standardised excess over both strands, and its largest departure of any kind."""
    x, background = table.alleles.x, table.background
    expected = table.alleles.n.astype(np.float32) * background.rate
    variation = background.uncertainty + table.model.noise**2
    excess = score(x.sum(axis=0), expected.sum(axis=0), variation.mean(axis=0) / len(x))
    return excess, np.maximum(np.abs(excess), np.abs(score(x, expected, variation)).max(axis=0))


def _sample_by_rank(surprise: Singles) -> tuple[Integers, Floats]:
    """All of the most surprising alleles and ever fewer of the rest, with the number that each stands for."""
    # Sixteen-bit keys are sorted in linear time.
    order = np.argsort(-np.minimum(100 * surprise, 30_000).astype(np.int16), kind="stable")
    edges = np.unique(np.geomspace(1, len(order) + 1, ALLELES_FITTED).round().astype(np.int64)) - 1
    return order[(edges[:-1] + edges[1:]) // 2], np.diff(edges).astype(float)


def _normalised(values: Floats) -> Floats:
    return values / values.sum(axis=1, keepdims=True)
