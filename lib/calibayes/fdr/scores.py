"""Scores that compare two groups of samples, gene by gene, and their conversion to z-scores.

Each comparison takes two matrices with one row for each gene and one column for each sample, and is positive
where the first group is higher. A gene with the same value in every sample has no t or Wilcoxon score: NaN.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import digamma, ndtri, polygamma, stdtr

from calibayes.arguments import as_floats
from calibayes.errors import InputError
from calibayes.results import Floats, Tabular


def _groups(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    first, second = as_floats(first, "The first group"), as_floats(second, "The second group")
    if first.ndim != 2 or second.ndim != 2 or len(first) != len(second):
        raise InputError(
            "Each group must be a matrix of genes by samples, with the same genes; "
            f"their shapes are {first.shape} and {second.shape}."
        )
    if first.size == 0 or second.size == 0:
        raise InputError("A comparison needs two groups, each with at least one gene and one sample.")
    broken = np.flatnonzero(~(np.isfinite(first).all(axis=1) & np.isfinite(second).all(axis=1)))
    if broken.size:
        raise InputError(f"Values are missing or infinite in {broken.size} rows, first in row {broken[0]}.")
    # Measured from one of its own values, a constant gene is exactly 0 and leaves no rounding error to score.
    return first - first[:, :1], second - first[:, :1]


def fold_change(first: ArrayLike, second: ArrayLike) -> Floats:
    """The difference of the means: the log fold change, when the values are logarithms.

    Examples
    --------
    >>> fold_change([[3, 5]], [[1, 2, 3]])
    array([2.])
    """
    first, second = _groups(first, second)
    return first.mean(axis=1) - second.mean(axis=1)


def _pooled(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats, int]:
    """The scaled difference of means, its estimated variance, and the degrees of freedom."""
    first, second = _groups(first, second)
    sizes = first.shape[1], second.shape[1]
    df = sum(sizes) - 2
    if df < 1:
        raise InputError("A t-score needs at least three samples in all.")
    variance = (sizes[0] * first.var(axis=1) + sizes[1] * (second - second[:, :1]).var(axis=1)) / df
    return (first.mean(axis=1) - second.mean(axis=1)) / np.sqrt(1 / sizes[0] + 1 / sizes[1]), variance, df


def pooled_t(first: ArrayLike, second: ArrayLike) -> Floats:
    r"""Student's t, on :math:`n_1 + n_2 - 2` degrees of freedom.

    .. math:: t = \frac{\bar x_1 - \bar x_2}{s \sqrt{1/n_1 + 1/n_2}}

    Examples
    --------
    >>> pooled_t([[3, 5]], [[1, 2, 3]]).round(3)
    array([1.897])
    """
    contrast, variance, _ = _pooled(first, second)
    with np.errstate(divide="ignore", invalid="ignore"):
        return contrast / np.sqrt(variance)


@dataclass(frozen=True, eq=False)
class ModeratedT(Tabular):
    """Moderated t-scores, and the prior of the genes' variances that was fitted for them."""

    t: Floats
    df: float  #: the scores' degrees of freedom under the null
    prior_df: float  #: infinite if the variances differ no more than chance would have them
    prior_variance: float

    @property
    def pvalue(self) -> Floats:
        """Two-sided p-values."""
        return 2 * stdtr(self.df, -np.abs(self.t))

    def summary(self) -> pd.DataFrame:
        """Each gene's score and p-value."""
        return pd.DataFrame({"t": self.t, "pvalue": self.pvalue})


def _inverse_trigamma(value: float) -> float:
    # 1/x < trigamma(x) < 1/x + 1/x², which brackets the root.
    return float(brentq(lambda x: polygamma(1, x) - value, 0.5 / value, 1 + 2 / value))


def moderated_t(first: ArrayLike, second: ArrayLike) -> ModeratedT:
    r"""The t-score of Smyth (2004), with each gene's variance shrunk towards the others'.

    .. math:: \tilde s^2 = \frac{d_0 s_0^2 + d s^2}{d_0 + d}

    The prior's :math:`d_0` and :math:`s_0^2` match the mean and variance of :math:`\ln s^2`
    over the genes that vary.

    Examples
    --------
    >>> generator = np.random.default_rng(1)
    >>> spread = np.sqrt(6 / generator.chisquare(6, (20_000, 1)))
    >>> result = moderated_t(*(spread * generator.normal(size=(2, 20_000, 5))))
    >>> round(result.prior_df), round(result.prior_variance, 1)
    (6, 1.0)
    """
    contrast, variance, df = _pooled(first, second)
    varying = variance[variance > 0]
    if varying.size < 2:
        raise InputError("A moderated t-score needs at least two genes that vary within the groups.")
    logs = np.log(varying) - digamma(df / 2) + np.log(df / 2)
    excess = logs.var(ddof=1) - polygamma(1, df / 2)
    if excess > 0:
        prior_df = 2 * _inverse_trigamma(excess)
        prior_variance = np.exp(logs.mean() + digamma(prior_df / 2)) / (prior_df / 2)
    else:
        prior_df, prior_variance = np.inf, varying.mean()
    shrunk = prior_variance + df / (prior_df + df) * (variance - prior_variance)
    total_df = min(df + prior_df, df * varying.size)  # the prior cannot know more than all the genes do
    return ModeratedT(contrast / np.sqrt(shrunk), total_df, prior_df, float(prior_variance))


def wilcoxon(first: ArrayLike, second: ArrayLike) -> Floats:
    r"""The first group's rank sum, standardised by its mean and variance over all relabellings.

    Tied values share their mean rank, and the variance allows for that.

    .. math:: z = \frac{W - n_1 (n + 1)/2}{\sqrt{n_1 n_2 \, s_r^2 / n}}

    Here :math:`s_r^2` is the sample variance of the gene's :math:`n` ranks.

    Examples
    --------
    >>> wilcoxon([[4, 5]], [[1, 2, 3]]).round(3)
    array([1.732])
    """
    size = _groups(first, second)[0].shape[1]
    ranks = pd.DataFrame(np.hstack([np.asarray(first), np.asarray(second)])).rank(axis=1).to_numpy()
    total = ranks.shape[1]
    variance = size * (total - size) / total * ranks.var(axis=1, ddof=1)
    with np.errstate(invalid="ignore"):
        return (ranks[:, :size].sum(axis=1) - size * (total + 1) / 2) / np.sqrt(variance)


def z_from_t(t: ArrayLike, df: float) -> Floats:
    r"""The z-scores with the same tail areas as these t statistics, :math:`\Phi^{-1}(F_{df}(t))`.

    Examples
    --------
    >>> z_from_t([-2.571, 0, 2.571], df=5).round(2)
    array([-1.96,  0.  ,  1.96])
    """
    if not df > 0:
        raise InputError(f"The degrees of freedom must be positive, not {df}.")
    statistics = as_floats(t, "The t statistics")
    # The lower tail keeps its precision where the upper one would round to 1.
    return np.copysign(ndtri(stdtr(df, -np.abs(statistics))), statistics)


def z_from_p(pvalues: Floats) -> Floats:
    """The positive z-scores with these two-sided p-values."""
    return -ndtri(pvalues / 2)
