"""Whether errors look like a normal sample with mean zero."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from calibayes.results import Floats, Tabular

#: Each of the two tests rejects below this p-value, so about 1% of sound samples are flagged.
THRESHOLD = 0.005
#: The approximation to the Anderson–Darling p-value holds from this sample size.
LEAST_FOR_SHAPE = 8


@dataclass(frozen=True, eq=False)
class ModelCheck(Tabular):
    """Tests of the model's two assumptions, for each sample. A test that cannot be made has p-value NaN.

    Attributes
    ----------
    mean
        The mean error.
    mean_pvalue
        From Student's t test that the true mean is zero.
    shape_pvalue
        From the Anderson–Darling test of a normal shape, whatever the mean.
    kurtosis
        The fourth central moment over the squared variance: 3 for a normal law.
    """

    mean: Floats
    mean_pvalue: Floats
    shape_pvalue: Floats
    kurtosis: Floats

    @property
    def biased(self) -> NDArray[np.bool_]:
        """Whether a zero mean is rejected."""
        return np.less(self.mean_pvalue, THRESHOLD)

    @property
    def misshapen(self) -> NDArray[np.bool_]:
        """Whether a normal shape is rejected."""
        return np.less(self.shape_pvalue, THRESHOLD)

    @property
    def fits(self) -> NDArray[np.bool_]:
        """False where either test rejects the model."""
        return ~(self.biased | self.misshapen)

    @property
    def message(self) -> str:
        """Why the model does not fit, or an empty string if neither test objects."""
        if np.all(self.fits):
            return ""
        if np.ndim(self.fits):
            return (
                f"The zero-mean normal model does not fit {np.sum(~self.fits)} of {self.fits.size} samples."
            )
        causes = []
        if self.biased:
            causes.append(f"the mean error, {self.mean:.4g}, is far from zero ({p_text(self.mean_pvalue)})")
        if self.misshapen:
            causes.append(f"the errors are not normal in shape ({p_text(self.shape_pvalue)})")
        return f"The zero-mean normal model does not fit: {', and '.join(causes)}."

    def summary(self) -> pd.DataFrame:
        """One row for each sample."""
        columns = {**vars(self), "model_fits": self.fits}
        return pd.DataFrame({name: np.ravel(values) for name, values in columns.items()})


def p_text(pvalue: Floats) -> str:
    return "p < 0.0001" if pvalue < 1e-4 else f"p = {pvalue:.2g}"


def check_model(errors: Floats, *, mean: bool = True, shape: bool = True) -> ModelCheck:
    """Test the samples along the last axis; ``mean`` and ``shape`` say which tests apply."""
    size = errors.shape[-1]
    untested = np.full(errors.shape[:-1], np.nan)[()]
    if size == 0:
        return ModelCheck(untested, untested, untested, untested)
    average = errors.mean(axis=-1)
    deviations = errors - np.expand_dims(average, -1)
    mean_pvalue = shape_pvalue = kurtosis = untested
    if size > 1:
        # Constant samples divide by zero: t is then infinite, and the shape untestable.
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = np.sqrt(np.vecdot(deviations, deviations) / (size - 1))
            if mean:
                mean_pvalue = 2 * special.stdtr(size - 1, -np.abs(average) * np.sqrt(size) / spread)
            if shape and size >= LEAST_FOR_SHAPE:
                scores = deviations / np.expand_dims(spread, -1)
                shape_pvalue = _anderson_darling(scores)
                squares = scores**2
                kurtosis = np.vecdot(squares, squares) * size / (size - 1) ** 2
    return ModelCheck(average, mean_pvalue, shape_pvalue, kurtosis)


def _anderson_darling(scores: Floats) -> Floats:
    """The p-value for standardised values, by the formulas of D'Agostino and Stephens (1986)."""
    size = scores.shape[-1]
    ordered = np.sort(scores, axis=-1)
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
