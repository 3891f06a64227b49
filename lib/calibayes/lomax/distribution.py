"""What every posterior distribution offers: pdf, cdf, sf, ppf, median and interval."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from calibayes.errors import InputError
from calibayes.results import Floats, Tabular

if TYPE_CHECKING:
    import pandas as pd

_BLOCK = 1 << 18  # array elements worked on at once
_MAX_STEPS = 200


class Law(Tabular):
    """A continuous distribution. Its methods take a number or an array, and keep the shape."""

    cost = 1  # array elements needed for each point
    lowest = -np.inf

    @abstractmethod
    def _cdf_and_pdf(self, at: Floats) -> tuple[Floats, Floats]:
        """Both functions on a flat array without NaN."""

    @abstractmethod
    def _quantile(self, probability: Floats) -> Floats:
        """Quantiles for a flat array of probabilities strictly between 0 and 1."""

    def pdf(self, x: ArrayLike) -> Floats:
        """The density."""
        return self._blockwise(lambda block: self._cdf_and_pdf(block)[1], x)

    def cdf(self, x: ArrayLike) -> Floats:
        """The probability of a value at most `x`."""
        return self._blockwise(lambda block: self._cdf_and_pdf(block)[0], x)

    def sf(self, x: ArrayLike) -> Floats:
        """The probability of a value above `x`."""
        return 1 - self.cdf(x)

    def ppf(self, probability: ArrayLike) -> Floats:
        """Quantiles. One beyond the range of a float is ``inf`` or 0."""
        p = np.asarray(probability, dtype=float)
        if not np.all((p >= 0) & (p <= 1)):
            raise InputError(f"Probabilities must lie between 0 and 1, not {p}.")
        inner = self._blockwise(self._quantile, np.where((p > 0) & (p < 1), p, np.nan))
        return np.where(p == 0, self.lowest, np.where(p == 1, np.inf, inner))[()]

    def median(self) -> float:
        """The median. Posterior means are not offered, since most are infinite."""
        return float(self.ppf(0.5))

    def interval(self, level: ArrayLike = 0.95) -> tuple[Floats, Floats]:
        """The ends of the equal-tailed interval that holds this much probability."""
        level = check_level(level)
        lower, upper = self.ppf(np.stack([(1 - level) / 2, (1 + level) / 2]))
        return lower, upper

    def estimate(self, level: float = 0.95) -> dict[str, float]:
        """The median and the ends of the interval, by name."""
        check_level(level)
        quantiles = self.ppf([0.5, (1 - level) / 2, (1 + level) / 2])
        return dict(zip(("median", "lower", "upper"), quantiles.tolist(), strict=True))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """The median and interval, as one row."""
        import pandas as pd

        return pd.DataFrame([self.estimate(level)])

    def __repr__(self) -> str:
        return "median {median:.4g}, 95% interval {lower:.4g} to {upper:.4g}".format(**self.estimate())

    def _blockwise(self, function: Callable[[Floats], Floats], x: ArrayLike) -> Floats:
        x = np.asarray(x, dtype=float)
        result = np.full(x.size, np.nan)
        known = np.flatnonzero(~np.isnan(x))
        size = max(1, _BLOCK // self.cost)
        for start in range(0, len(known), size):
            block = known[start : start + size]
            result[block] = function(x.ravel()[block])
        return result.reshape(x.shape)[()]


class Distribution(Law):
    """The posterior law of a positive quantity, ``shift + exp(sign * t)``, from the law of t."""

    def __init__(self, log_law: Law, sign: int = 1, shift: float = 0.0) -> None:
        self._log_law, self._sign = log_law, sign
        self.lowest, self.cost = shift, log_law.cost

    def _cdf_and_pdf(self, at: Floats) -> tuple[Floats, Floats]:
        excess = np.clip(at - self.lowest, np.finfo(float).tiny, np.finfo(float).max)
        cdf, pdf = self._log_law._cdf_and_pdf(self._sign * np.log(excess))
        cdf = np.where(at == np.inf, 1.0, cdf if self._sign > 0 else 1 - cdf)
        with np.errstate(over="ignore"):
            return np.where(at > self.lowest, cdf, 0.0), np.where(at >= self.lowest, pdf / excess, 0.0)

    def _quantile(self, probability: Floats) -> Floats:
        t = self._log_law._quantile(probability if self._sign > 0 else 1 - probability)
        with np.errstate(over="ignore"):
            return self.lowest + np.exp(self._sign * t)

    def layer_mean(self, lower: float, upper: float) -> float:
        """The expected part of the quantity that lies between two finite amounts, the integral of ``sf``."""
        check_layer(lower, upper, self.lowest)
        top = np.log(upper - self.lowest)
        floor = min(top, np.log(self.median() - self.lowest + np.finfo(float).tiny)) - 25
        bottom = np.log(lower - self.lowest) if lower > self.lowest else floor
        cuts, step = np.linspace(bottom, top, 2 + int(top - bottom), retstep=True)
        nodes, weights = np.polynomial.legendre.leggauss(6)
        excess = np.exp(cuts[:-1, None] + step * (nodes + 1) / 2)
        return float((self.sf(self.lowest + excess) * excess @ weights).sum() * step / 2)


def check_level(level: ArrayLike) -> Floats:
    """Refuse an interval's level that is not a probability."""
    levels = np.asarray(level, dtype=float)
    if not np.all((levels > 0) & (levels < 1)):
        raise InputError(f"The level must lie strictly between 0 and 1, such as 0.95, not {levels}.")
    return levels


def check_layer(lower: float, upper: float, lowest: float) -> None:
    """Refuse a layer that is empty, endless or starts below the lowest value."""
    if not lowest <= lower < upper < np.inf:
        raise InputError(
            f"A layer needs finite ends with {lowest:g} <= lower < upper, "
            f"not {lower:g} and {upper:g}. Without an upper end its expected cost is infinite."
        )


def invert(
    cdf_and_pdf: Callable[[Floats], tuple[Floats, Floats]],
    probability: Floats,
    start: Floats,
    low: float,
    high: float,
) -> Floats:
    """Solve cdf(x) = probability by Newton's method on the logit, bisecting where that leaves the bracket."""
    x, lows, highs = np.clip(start, low, high), np.full_like(start, low), np.full_like(start, high)
    target = special.logit(probability)
    active = np.arange(len(x))
    for _ in range(_MAX_STEPS):
        here = x[active]
        cdf, pdf = cdf_and_pdf(here)
        below = cdf < probability[active]
        lows[active[below]], highs[active[~below]] = here[below], here[~below]
        with np.errstate(all="ignore"):
            gap = target[active] - special.logit(cdf)
            newton = here + gap * cdf * (1 - cdf) / pdf
        inside = (newton >= lows[active]) & (newton <= highs[active])
        # Halving in asinh finds the order of magnitude first when the bracket is vast.
        middle = np.sinh((np.arcsinh(lows[active]) + np.arcsinh(highs[active])) / 2)
        x[active] = np.where(inside, newton, middle)
        # Newton's next error is the square of this gap.
        settled = (inside & (np.abs(gap) < 1e-5)) | (np.abs(x[active] - here) <= 1e-13 * (1 + np.abs(here)))
        active = active[~settled]
        if not len(active):
            break
    return x
