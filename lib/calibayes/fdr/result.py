"""What a false discovery analysis returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from calibayes import results
from calibayes.arguments import tails
from calibayes.fdr.model import Model
from calibayes.fdr.null import normal_density
from calibayes.fdr.scores import z_from_p
from calibayes.results import Floats

Null = Literal["empirical", "theoretical", "centred", "uniform"]

# The squared relative error of an expected number of false calls: from correlation, and from n scores.
_ERROR_FLOOR, _ERROR_OF_ONE = 0.5, 200


@dataclass(frozen=True, eq=False)
class Result(results.Result):
    """Local false discovery rates and q-values for a list of tests.

    Attributes
    ----------
    lfdr : ndarray
        The probability that each test is null, in input order; NaN where the input is NaN.
    qvalue : ndarray
        The false discovery rate of the shortest list of calls that includes each test.
    null_proportion : float
        The share of tests that are null, or too close to null to tell.
    null : str
        The null that was used: ``"empirical"``, ``"theoretical"``, ``"uniform"`` (for p-values), or
        ``"centred"`` (at 0, because the main peak was not credible as the null).
    null_centre, null_width, null_skewness : float
        The null's mean, standard deviation and skewness; 0, 1 and 0 for the theoretical and uniform nulls.
    scores : ndarray
        The input: scores or p-values.
    """

    lfdr: Floats
    qvalue: Floats
    null_proportion: float
    null: Null
    null_centre: float
    null_width: float
    null_skewness: float
    scores: Floats = field(repr=False)
    _notes: tuple[str, ...] = field(repr=False)
    _model: Model | None = field(repr=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """Anything unusual about the input, and what was done about it. The gravest comes first."""
        return self._notes

    def density(self, at: ArrayLike) -> Floats:
        """The fitted density of all the scores (or p-values) at the given points."""
        return self._density(at, signal=True)

    def null_density(self, at: ArrayLike) -> Floats:
        """The part of :meth:`density` that the nulls make up; it integrates to the null share."""
        return self._density(at, signal=False)

    def lfdr_at(self, at: ArrayLike) -> Floats:
        """The local false discovery rate of a score (or p-value) at each of the given points."""
        points = np.asarray(at, dtype=float)
        if self._model is not None and self.null != "uniform":
            return self._model.lfdr(points)
        present = ~np.isnan(self.scores)
        values, first = np.unique(self.scores[present], return_index=True)
        return np.interp(points, values, self.lfdr[present][first])

    def summary(self, thresholds: ArrayLike = (0.01, 0.05, 0.1, 0.2), level: float = 0.95) -> pd.DataFrame:
        """The calls below each threshold of the local rate, and how many of them to expect false.

        ``estimate`` (also named ``fdr``) is the share of the calls that are false, and ``lower`` and
        ``upper`` bound it. The bounds allow for chance and for error in the null's tail, but not for a wrong
        choice of null.
        """
        below, above = tails(level)
        cuts = np.atleast_1d(np.asarray(thresholds, dtype=float))
        ranked = np.sort(self.lfdr[self.lfdr < cuts.max()])
        calls = np.searchsorted(ranked, cuts)
        false = np.append(0, np.cumsum(ranked))[calls]
        listed = np.maximum(calls, 1)
        share = false / listed
        # Clopper and Pearson's bounds, for a list shortened so that its binomial variance has that error too.
        error = _ERROR_FLOOR + _ERROR_OF_ONE / np.count_nonzero(~np.isnan(self.lfdr))
        size = listed / (1 + error * false)
        wrong, right = np.maximum(size * np.array([share, 1 - share]), 1e-9)
        return pd.DataFrame(
            {
                "threshold": cuts,
                "calls": calls,
                "expected_false": false,
                "fdr": share,
                "estimate": share,
                "lower": np.floor(calls * betaincinv(wrong, right + 1, below)) / listed,
                "upper": np.where(calls > 0, betaincinv(wrong + 1, right, above), 0),
            }
        )

    def _density(self, at: ArrayLike, *, signal: bool) -> Floats:
        points = np.asarray(at, dtype=float)
        z = np.minimum(z_from_p(points.ravel()), 12) if self.null == "uniform" else points.ravel()
        standard = normal_density(z, 0, 1) if self.null == "uniform" or self._model is None else 1.0
        density = standard if self._model is None else self._model.density(z, signal=signal)
        return np.reshape(density / standard if self.null == "uniform" else density, points.shape)

    def _repr_html_(self) -> str:
        return f"<p>Null share {self.null_proportion:.3f} ({self.null} null).</p>{super()._repr_html_()}"
