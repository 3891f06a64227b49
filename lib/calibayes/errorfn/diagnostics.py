"""Whether errors look like independent draws from a normal law with mean zero."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from calibayes.results import Floats, Tabular
from calibayes.shapes import valley

#: Each of the three assumptions is rejected below this p-value, so about 1.5% of sound samples are flagged.
THRESHOLD = 0.005
#: The approximate p-values of the shape and of the order hold from this sample size.
LEAST_SIZE = 8
_FLOAT_NOISE = 1e-7  # in standard deviations


@dataclass(frozen=True, eq=False)
class ModelCheck(Tabular):
    """Tests of the model's three assumptions, for each sample. What cannot be computed is NaN.

    Attributes
    ----------
    mean
        The mean error.
    mean_pvalue
        From Student's t test that the true mean is zero.
    shape_pvalue
        From the Anderson–Darling test of a normal shape, whatever the mean.
    kurtosis, skewness
        The fourth and third standardised moments: 3 and 0 for a normal law.
    valley, lopsidedness
        For one sample whose shape is rejected, in standard errors: the depth of any dip between humps, and
        the excess on the high side among the fifth of the errors that lie furthest from their median.
    standard_deviation
        About the sample's own mean.
    drift, drift_pvalue
        How far the least-squares line rises from the first error to the last, and its t test.
    autocorrelation, autocorrelation_pvalue
        The correlation of each error with the next, and von Neumann's test of successive differences.
    likelihood_power
        The share of an observation that each error counts for in ``robust_interval``.
    """

    mean: Floats
    mean_pvalue: Floats
    shape_pvalue: Floats
    kurtosis: Floats
    skewness: Floats
    valley: Floats
    lopsidedness: Floats
    standard_deviation: Floats
    drift: Floats
    drift_pvalue: Floats
    autocorrelation: Floats
    autocorrelation_pvalue: Floats
    likelihood_power: Floats

    @property
    def biased(self) -> NDArray[np.bool_]:
        """Whether a zero mean is rejected."""
        return np.less(self.mean_pvalue, THRESHOLD)

    @property
    def misshapen(self) -> NDArray[np.bool_]:
        """Whether a normal shape is rejected."""
        return np.less(self.shape_pvalue, THRESHOLD)

    @property
    def drifting(self) -> NDArray[np.bool_]:
        """Whether the errors trend in the order given. The two tests of order share one threshold."""
        return np.less(self.drift_pvalue, THRESHOLD / 2)

    @property
    def autocorrelated(self) -> NDArray[np.bool_]:
        """Whether each error says something about the next."""
        return np.less(self.autocorrelation_pvalue, THRESHOLD / 2)

    @property
    def fits(self) -> NDArray[np.bool_]:
        """False where any test rejects the model."""
        return ~(self.biased | self.misshapen | self.drifting | self.autocorrelated)

    @property
    def message(self) -> str:
        """Why the model does not fit, or an empty string if no test objects."""
        if np.all(self.fits):
            return ""
        if np.ndim(self.fits):
            return (
                f"The zero-mean normal model does not fit {np.sum(~self.fits)} of {self.fits.size} samples."
            )
        causes = [
            (self.biased, f"the mean error, {self.mean:.4g}, is far from zero", self.mean_pvalue),
            (self.misshapen, "the errors are not normal in shape", self.shape_pvalue),
            (self.drifting, "the errors drift from first to last", self.drift_pvalue),
            (self.autocorrelated, "successive errors are correlated", self.autocorrelation_pvalue),
        ]
        found = "; ".join(f"{cause} ({p_text(pvalue)})" for rejected, cause, pvalue in causes if rejected)
        return f"The zero-mean normal model does not fit: {found}."

    def summary(self) -> pd.DataFrame:
        """One row for each sample."""
        columns = {**vars(self), "model_fits": self.fits}
        return pd.DataFrame({name: np.ravel(values) for name, values in columns.items()})


def p_text(pvalue: Floats) -> str:
    return "p < 0.0001" if pvalue < 1e-4 else f"p = {pvalue:.2g}"


def check_model(
    errors: Floats, *, centre_known: bool = True, censored: NDArray[np.bool_] | None = None
) -> ModelCheck:
    """Test the samples along the last axis. ``censored`` marks the errors of one sample that are limits."""
    exact = errors if censored is None else errors[~censored]
    size = exact.shape[-1]
    found = {field.name: np.full(errors.shape[:-1], np.nan)[()] for field in fields(ModelCheck)}
    # Constant samples divide by zero: t is then infinite, and the rest untestable.
    with np.errstate(divide="ignore", invalid="ignore"):
        if size > 0:
            found["mean"] = mean = exact.mean(axis=-1)
        if size > 1:
            found["standard_deviation"] = spread = exact.std(axis=-1, ddof=1)
            if centre_known:
                found["mean_pvalue"] = 2 * special.stdtr(size - 1, -np.abs(mean) * np.sqrt(size) / spread)
        if errors.size:
            found["likelihood_power"] = _likelihood_power(errors, centre_known)
        if errors.shape[-1] >= LEAST_SIZE:
            unit = errors.std(axis=-1, ddof=1)
            scores = (errors - errors.mean(axis=-1, keepdims=True)) / np.expand_dims(unit, -1)
            found |= _order(scores, unit)
            # Censored errors are still independent, and the others symmetric about zero, but not normal.
            if censored is None:
                found |= _shape(scores)
            if scores.ndim == 1 and found["shape_pvalue"] < THRESHOLD:
                found |= _departures(_untied(np.sort(scores)))
    return ModelCheck(**found)


def _likelihood_power(errors: Floats, centre_known: bool) -> Floats:
    """2/(κ − 1), at most 1: a sum of squares varies (κ − 1)/2 times as much as under normal errors."""
    size = errors.shape[-1]
    degrees_of_freedom = size - (not centre_known)
    squares = errors**2
    shares = squares / squares.sum(axis=-1, keepdims=True)
    kurtosis = size * np.vecdot(shares, shares) * (degrees_of_freedom + 2) / degrees_of_freedom
    # A sample that missed the tails understates σ and κ together, so κ gets a margin. Its two constants
    # were set by simulation, on normal, t₅ and Laplace errors.
    kurtosis += (kurtosis - 2) * min(0.7, 3.5 / math.sqrt(size))
    return 2 / np.fmax(kurtosis - 1, 2)


def _correlation_pvalue(correlation: Floats, degrees_of_freedom: float) -> Floats:
    return special.betainc(degrees_of_freedom / 2, 0.5, np.maximum(1 - correlation**2, 0))


def _order(scores: Floats, spread: Floats) -> dict[str, Floats]:
    size = scores.shape[-1]
    position = np.arange(size) - (size - 1) / 2
    slope = scores @ position / (position @ position)
    lagged = np.vecdot(scores[..., 1:], scores[..., :-1]) / (size - 1)
    # One less half of von Neumann's ratio. Like a correlation it has mean 0, and variance (n − 2)/(n² − 1).
    serial = lagged + (scores[..., 0] ** 2 + scores[..., -1] ** 2) / (2 * (size - 1))
    return {
        "drift": slope * spread * (size - 1),
        "drift_pvalue": _correlation_pvalue(slope * position.std(ddof=1), size - 2),
        "autocorrelation": lagged,
        "autocorrelation_pvalue": _correlation_pvalue(serial, (size**2 - 1) / (size - 2) - 1),
    }


def _shape(scores: Floats) -> dict[str, Floats]:
    size, squares = scores.shape[-1], scores**2
    return {
        "shape_pvalue": _anderson_darling(scores),
        "skewness": np.vecdot(squares, scores) * size**0.5 / (size - 1) ** 1.5,
        "kurtosis": np.vecdot(squares, squares) * size / (size - 1) ** 2,
    }


def _departures(scores: Floats) -> dict[str, Floats]:
    offsets = scores - np.median(scores)
    sides = np.sign(offsets[np.abs(offsets) >= np.quantile(np.abs(offsets), 0.8)])
    return {"valley": np.asarray(valley(scores))[()], "lopsidedness": sides.sum() / np.sqrt(sides.size)}


def _untied(ordered: Floats) -> Floats:
    """Sorted scores. Where most are tied, each run is spread over the rounding step, which is no misfit."""
    size, gaps = ordered.shape[-1], np.diff(ordered, axis=-1, prepend=-np.inf, append=np.inf)
    rises = gaps > _FLOAT_NOISE
    distinct = rises.sum(axis=-1, keepdims=True) - 1
    rounded = (distinct > 2) & (2 * distinct <= size)
    if not rounded.any():
        return ordered
    index = np.arange(size + 1)
    first = np.maximum.accumulate(np.where(rises, index, 0), axis=-1)[..., :-1]
    after = np.minimum.accumulate(np.where(rises, index, size)[..., ::-1], axis=-1)[..., -2::-1]
    step = np.where(rises, gaps, np.inf).min(axis=-1, keepdims=True)
    spread = ordered + step * ((index[:-1] + 0.5 - first) / (after - first) - 0.5)
    return np.where(rounded, spread / spread.std(axis=-1, ddof=1, keepdims=True), ordered)


def _anderson_darling(scores: Floats) -> Floats:
    """The p-value for standardised values, by the formulas of D'Agostino and Stephens (1986)."""
    size = scores.shape[-1]
    ordered = _untied(np.sort(scores, axis=-1))
    logs = special.log_ndtr(ordered) + special.log_ndtr(-ordered[..., ::-1])
    statistic = -size - logs @ np.arange(1.0, 2 * size, 2) / size
    # The last formula turns upward far in the tail, so the statistic is capped well before that.
    z = np.minimum(statistic * (1 + 0.75 / size + 2.25 / size**2), 13.0)
    return np.select(
        [z < 0.2, z < 0.34, z < 0.6],
        [
            -np.expm1(-13.436 + 101.14 * z - 223.73 * z**2),
            -np.expm1(-8.318 + 42.796 * z - 59.938 * z**2),
            np.exp(0.9177 - 4.279 * z - 1.38 * z**2),
        ],
        np.exp(1.2937 - 5.709 * z + 0.0186 * z**2),
    )[()]
