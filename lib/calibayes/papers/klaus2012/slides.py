"""The virus and tumour analyses of Klaus's (2012) slides on Muralidharan et al. (2012).

Their answers depend on a random seed. For data analysis use `calibayes.mutations.call`, which needs none.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit, ndtri

from calibayes import fdr
from calibayes.errors import CalibrationWarning, InputError
from calibayes.papers.klaus2012.slides_fit import baseline, fit_noise
from calibayes.papers.klaus2012.slides_null import LogitNormal, Noise, as_reads
from calibayes.results import Floats, Tabular
from calibayes.simulate import Rng

Null = Literal["empirical", "theoretical"]
Reads = tuple[ArrayLike, ArrayLike]  # non-reference counts, and depths

_GERMLINE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Scan(Tabular):
    """One sample's positions, tested against their null laws. A position without reads has NaN throughout."""

    noise: Noise  #: δ and σ for a virus sample; η and τ for a tumour
    law: LogitNormal  #: the null law of each position's rate
    pvalues: Floats  #: randomized; small for a count that is too large
    mixture: fdr.Result  #: the fit to the z-scores of the p-values
    lfdr: Floats
    called: NDArray[np.bool_]

    def summary(self) -> pd.DataFrame:
        """The called positions, counted from 0."""
        frame = pd.DataFrame({"pvalue": self.pvalues, "lfdr": self.lfdr})
        return frame[self.called].reset_index(names="position")


@dataclass(frozen=True, eq=False)
class PairScan(Scan):
    """A tumour tested against its matched normal."""

    normal_noise: Noise  #: δ and σ
    genotype: Floats  #: the normal's non-reference share: 0, ½ or 1
    change: Floats  #: Δ

    def summary(self) -> pd.DataFrame:
        """The called positions, with the normal's genotype and Δ."""
        return super().summary().assign(genotype=self.genotype[self.called], change=self.change[self.called])


def _samples(others: Reads, *samples: Reads) -> list[tuple[Floats, Floats]]:
    checked = [as_reads(*reads) for reads in (others, *samples)]
    shapes = [counts.shape for counts, _ in checked]
    if len(shapes[0]) != 2 or any(shape != shapes[0][1:] for shape in shapes[1:]):
        raise InputError(
            "The baseline needs a matrix of samples by positions, and each tested sample one count for "
            f"each of those positions; the shapes are {shapes}."
        )
    return checked


def _test(
    reads: tuple[Floats, Floats], covered: NDArray[np.bool_], around: LogitNormal, null: Null, rng: Rng
) -> tuple[Noise, LogitNormal, Floats, fdr.Result]:
    counts, depths = (values * covered for values in reads)
    noise = fit_noise(counts, depths, around)
    law = around.plus(noise)
    pvalues = np.where(depths > 0, law.pvalues(counts, depths, rng), np.nan)
    return noise, law, pvalues, fit_scores(-ndtri(pvalues), null)


def fit_scores(scores: Floats, null: Null) -> fdr.Result:
    """:func:`fdr.fit` without its warnings, which the slides would not heed. They stay in the notes."""
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        return fdr.fit(scores, null=null)


def scan_virus(
    references: Reads, test: Reads, *, threshold: float = 0.2, null: Null = "theoretical", rng: Rng = None
) -> Scan:
    r"""Find the positions at which a sample has too many errors, by the model of slide 29.

    .. math::

        \operatorname{logit} p_i \sim N(\operatorname{logit} \mu_i + \delta, \sigma^2), \qquad
        x_i \sim \mathrm{Binomial}(N_i, p_i)

    Parameters
    ----------
    references : (counts, depths)
        Matrices of samples by positions, from which :math:`\mu_i` is estimated.
    test : (counts, depths)
        The sample to scan.
    threshold : float
        Positions with a local fdr below this are called. The default is that of slide 14.
    null : {"theoretical", "empirical"}
        Take the p-values as uniform under the null, or fit a normal null to their z-scores.
    rng : int or Generator, optional
        The source of the p-values' randomization.

    Examples
    --------
    >>> from calibayes.papers.klaus2012.slides_simulation import simulate_virus
    >>> virus = simulate_virus(fraction=0.01, rng=1)
    >>> scan = scan_virus(virus.references, virus.tests[0], rng=1)
    >>> int(np.sum(scan.called & virus.mutated))
    14
    """
    known, tested = _samples(references, test)
    around = LogitNormal(logit(baseline(*known)))
    noise, law, pvalues, mixture = _test(tested, np.asarray(known[1].any(axis=0)), around, null, rng)
    lfdr = np.where(mixture.scores < mixture.null_centre, 1.0, mixture.lfdr)  # a mutation only adds reads
    return Scan(noise, law, pvalues, mixture, lfdr, lfdr < threshold)


def genotypes(counts: ArrayLike, depths: ArrayLike) -> Floats:
    """The non-reference share that a normal sample inherited: 0, ½ or 1.

    Examples
    --------
    >>> genotypes([2, 45, 97], 100)
    array([0. , 0.5, 1. ])
    """
    counts, depths = as_reads(counts, depths)
    return np.digitize(counts / np.maximum(depths, 1), [_GERMLINE_SHARE, 1 - _GERMLINE_SHARE]) / 2


def expected_change(lfdr: ArrayLike, normal_rate: ArrayLike, tumour_rate: ArrayLike) -> Floats:
    r"""The effect size of slide 37, weighted by the chance that there is a change at all.

    .. math:: \Delta = (1 - \mathrm{fdr}) \, (y/N - x/N)

    Examples
    --------
    >>> expected_change([0.05, 1.0], 0.1, 0.5)
    array([0.38, 0.  ])
    """
    return (1 - np.asarray(lfdr, dtype=float)) * np.subtract(tumour_rate, normal_rate)


def scan_pair(
    others: Reads,
    normal: Reads,
    tumour: Reads,
    *,
    threshold: float = 0.1,
    least_change: float = 0.25,
    null: Null = "empirical",
    rng: Rng = None,
) -> PairScan:
    r"""Find the positions at which a tumour differs from its matched normal, by the model of slide 30.

    .. math::

        \operatorname{logit} p_i \sim N(\operatorname{logit} \mu_i + \delta, \sigma^2), \qquad
        \operatorname{logit} q_i \sim N(\operatorname{logit} p_i + \eta, \tau^2)

    The normal's count is binomial with rate p and the tumour's with rate q. The null is the law of the
    tumour's count given the normal's. Where the normal's genotype is ½ or 1, the mean of logit p is 0 or
    changes sign.

    Parameters
    ----------
    others : (counts, depths)
        The other patients' normals, as matrices of samples by positions. They give :math:`\mu_i`.
    normal, tumour : (counts, depths)
        This patient's pair.
    threshold, least_change : float
        A call needs a local fdr below the first, and :math:`|\Delta|` above the second, as on slide 37.
    null, rng
        As in :func:`scan_virus`.

    Examples
    --------
    >>> from calibayes.papers.klaus2012.slides_simulation import simulate_pair
    >>> pair = simulate_pair(positions=1000, mutations=5, fractions=(0.4, 0.5), losses=0, rng=1)
    >>> int(scan_pair(pair.others, pair.normal, pair.tumour, rng=1).called.sum())
    5
    """
    (panel, panel_depths), (x, n), (y, m) = _samples(others, normal, tumour)
    usable = genotypes(panel, panel_depths) == 0
    errors = logit(baseline(panel * usable, panel_depths * usable))
    genotype, covered = genotypes(x, n), (panel_depths * usable).any(axis=0)
    plain = (genotype == 0) & covered
    normal_noise = fit_noise(x * plain, n * plain, LogitNormal(errors))
    # Without a baseline, as where every other patient carries a variant, the normal's own count must serve.
    variance = np.where(covered, normal_noise.spread**2, 25.0)
    prior = LogitNormal((1 - 2 * genotype) * (errors + normal_noise.bias), variance)
    noise, law, pvalues, mixture = _test((y, m), n > 0, prior.given(x, n), null, rng)
    change = expected_change(mixture.lfdr, x / np.maximum(n, 1), y / np.maximum(m, 1))
    called = (mixture.lfdr < threshold) & (np.abs(change) > least_change)
    return PairScan(noise, law, pvalues, mixture, mixture.lfdr, called, normal_noise, genotype, change)
