"""The tumour's share of its matched normal."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, logsumexp

from calibayes.mutations.counts import Block, Pileup
from calibayes.mutations.result import TumorShare
from calibayes.results import Floats

SHARES = np.append(0, np.geomspace(0.005, 0.4, 60))
# Alleles that can show the share have this much of the tumour's reads, and this many.
CLEAR_FRACTION = 0.1
CLEAR_READS = 8
# The normal's rate of a somatic allele that errors account for, and the beta shape of its spread about that.
_ERROR_RATE = 0.001
_SOMATIC_SHAPE = 20
_EM_STEPS = 15
_HOMOZYGOUS = 0.9
_MOST_ALLELES = 2000


def tumor_share(pileup: Pileup) -> TumorShare | None:
    """The posterior median and 95% interval, from the normal's reads of the tumour's clear alleles.

    Such an allele is somatic, and then has the tumour's rate times the share, or else it is heterozygous,
    as common as in the tumour, or anything. Half of the prior is on a clean normal.
    """
    x, n, y, m = np.hstack(
        [_clear_alleles(block, pileup.libraries) for block in pileup.blocks("looking for tumour")]
    ).astype(float)
    # Only an allele that the normal has much less of can be somatic. The rest just count against the weight.
    rarer = y / m < 0.75 * x / n
    if not (y / m < SHARES[-1] * x / n).any():
        return None
    step = -(-np.count_nonzero(rarer) // _MOST_ALLELES)
    others = np.count_nonzero(~rarer) / step
    x, n, y, m = (values[rarer][::step, None] for values in (x, n, y, m))
    rate = _ERROR_RATE + SHARES * x / n
    shapes = (_SOMATIC_SHAPE, _SOMATIC_SHAPE * (1 / rate - 1)), (20, 20), (x / 2 + 1, (n - x) / 2 + 1)
    anything = _log_beta_binomial(y, m, 1, 1)
    somatic, heterozygous, alike = (np.exp(_log_beta_binomial(y, m, *shape) - anything) for shape in shapes)
    kinds = np.stack(np.broadcast_arrays(somatic, (heterozygous + alike) / 2, 1))
    weights = np.full((len(kinds), 1, len(SHARES)), 1 / len(kinds))
    for _ in range(_EM_STEPS):
        joint = weights * kinds
        members = (joint / joint.sum(axis=0)).sum(axis=1, keepdims=True) + 0.1
        members[1] += others
        weights = members / members.sum(axis=0)
    log_posterior = np.log((weights * kinds).sum(axis=0)).sum(axis=0) + others * np.log(weights[1, 0])
    log_posterior[0] += np.log(len(SHARES) - 1)
    cumulative = np.cumsum(np.exp(log_posterior - logsumexp(log_posterior)))
    return TumorShare(*SHARES[np.searchsorted(cumulative, [0.5, 0.025, 0.975])].tolist())


def without_tumor(
    y: NDArray[Any], m: NDArray[Any], x: NDArray[Any], n: NDArray[Any], share: float, margin: float = 0
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The normal's `y` reads of `m`, less those from a tumour that has `x` of `n`.

    These are as many as expected, and `margin` standard deviations more.
    """
    if not share:
        return y, m
    stray = share * m * (n > 0)
    expected = stray * x / np.maximum(n, 1)
    return np.clip(y - expected - margin * np.sqrt(expected), 0, m - stray), m - stray


def _clear_alleles(block: Block, libraries: int) -> NDArray[np.int64]:
    """Reads and depths in the tumour and the normal, of the alleles that are not homozygous there."""
    tumor, normal = block.reads[:libraries].sum(axis=(0, 1)), block.reads[libraries].sum(axis=0)
    n, m = tumor.sum(axis=0), normal.sum(axis=0)
    allele, site = np.nonzero(
        (tumor >= CLEAR_READS) & (tumor >= CLEAR_FRACTION * n) & (normal < _HOMOZYGOUS * m)
    )
    return np.stack([tumor[allele, site], n[site], normal[allele, site], m[site]])


def _log_beta_binomial(y: Floats, m: Floats, a: Floats | float, b: Floats | float) -> Floats:
    """Without the binomial coefficient."""
    return betaln(y + a, m - y + b) - betaln(a, b)
