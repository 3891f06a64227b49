"""What a false discovery analysis returns."""

from __future__ import annotations

import html
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from calibayes.fdr.mixture import normal_density
from calibayes.fdr.model import Model
from calibayes.results import Floats, Tabular

Null = Literal["empirical", "theoretical", "centred", "uniform"]


def z_from_p(pvalues: Floats) -> Floats:
    """The positive z-scores with these two-sided p-values."""
    return -ndtri(pvalues / 2)


@dataclass(frozen=True, eq=False)
class Result(Tabular):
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
    null_centre, null_width : float
        The null's mean and standard deviation; 0 and 1 for the theoretical and uniform nulls.
    notes : tuple of str
        Anything unusual about the input, and what was done about it.
    scores : ndarray
        The input: scores or p-values.
    """

    lfdr: Floats
    qvalue: Floats
    null_proportion: float
    null: Null
    null_centre: float
    null_width: float
    notes: tuple[str, ...]
    scores: Floats = field(repr=False)
    _model: Model | None = field(repr=False)

    def density(self, at: ArrayLike) -> Floats:
        """The fitted density of all the scores (or p-values) at the given points."""
        return self._density(at, slice(None))

    def null_density(self, at: ArrayLike) -> Floats:
        """The part of :meth:`density` that the nulls make up; it integrates to the null share."""
        return self._density(at, slice(1))

    def lfdr_at(self, at: ArrayLike) -> Floats:
        """The local false discovery rate of a score (or p-value) at each of the given points."""
        points = np.asarray(at, dtype=float)
        if self._model is not None and self.null != "uniform":
            return self._model.lfdr(points)
        present = ~np.isnan(self.scores)
        values, first = np.unique(self.scores[present], return_index=True)
        return np.interp(points, values, self.lfdr[present][first])

    def summary(self, thresholds: ArrayLike = (0.01, 0.05, 0.1, 0.2)) -> pd.DataFrame:
        """The calls below each threshold of the local rate, and how many of them to expect false."""
        levels = np.atleast_1d(np.asarray(thresholds, dtype=float))
        ranked = np.sort(self.lfdr[self.lfdr < levels.max()])
        calls = np.searchsorted(ranked, levels)
        false = np.append(0, np.cumsum(ranked))[calls]
        return pd.DataFrame(
            {
                "threshold": levels,
                "calls": calls,
                "expected_false": false,
                "fdr": false / np.maximum(calls, 1),
            }
        )

    def _density(self, at: ArrayLike, components: slice) -> Floats:
        points = np.asarray(at, dtype=float)
        z = np.minimum(z_from_p(points.ravel()), 12) if self.null == "uniform" else points.ravel()
        standard = normal_density(z, 0, 1) if self.null == "uniform" or self._model is None else 1.0
        density = standard if self._model is None else self._model.density(z, components)
        return np.reshape(density / standard if self.null == "uniform" else density, points.shape)

    def _repr_html_(self) -> str:
        lines = (f"Null share {self.null_proportion:.3f} ({self.null} null).", *self.notes)
        return "".join(f"<p>{html.escape(line)}</p>" for line in lines) + super()._repr_html_()
