"""What every posterior distribution offers: pdf, cdf, sf, ppf, median and interval."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from calibayes import arguments
from calibayes.errors import InputError
from calibayes.lomax import quadrature
from calibayes.results import Floats, Tabular

if TYPE_CHECKING:
    import pandas as pd

Flags = NDArray[np.bool_]

LOG_RANGE = 760.0  # the logarithm of any float lies within it
_MAX_STEPS = 200


class Law(Tabular):
    """A distribution on the line. Its methods take a number or an array, and keep the shape."""

    block = 16  # points worked on at once
    lowest = -np.inf

    @abstractmethod
    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        """For a flat array without NaN: the probability on one side of each point, and the density.

        :meta private:
        """

    @abstractmethod
    def _quantile(self, probability: Floats) -> Floats:
        """Quantiles for a flat array of probabilities strictly between 0 and 1."""

    def pdf(self, x: ArrayLike) -> Floats:
        """The density."""
        return self._blockwise(lambda at: self.mass_and_pdf(at, np.zeros(len(at), bool))[1], x)

    def cdf(self, x: ArrayLike) -> Floats:
        """The probability of a value at most `x`."""
        return self._mass(x, upper=False)

    def sf(self, x: ArrayLike) -> Floats:
        """The probability of a value above `x`. It is summed directly, so a small one keeps its digits."""
        return self._mass(x, upper=True)

    def ppf(self, probability: ArrayLike) -> Floats:
        """Quantiles. One beyond the range of a float is ``inf`` or 0."""
        p = arguments.probabilities(probability)
        inner = self._blockwise(self._quantile, np.where((p > 0) & (p < 1), p, np.nan))
        return np.where(p == 0, self.lowest, np.where(p == 1, np.inf, inner))[()]

    def median(self) -> float:
        """The median. Posterior means are not offered, since most are infinite."""
        return float(self.ppf(0.5))

    def interval(self, level: ArrayLike = 0.95) -> tuple[Floats, Floats]:
        """The ends of the equal-tailed interval that holds this much probability."""
        ends = np.transpose([arguments.tails(one) for one in np.ravel(level).tolist()])
        lower, upper = self.ppf(ends.reshape(2, *np.shape(level)))
        return lower, upper

    def estimate(self, level: float = 0.95) -> dict[str, float]:
        """The median and the ends of the interval, by name."""
        quantiles = self.ppf([0.5, *arguments.tails(level)])
        return dict(zip(("median", "lower", "upper"), quantiles.tolist(), strict=True))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """The median and interval, as one row."""
        return estimates_frame([self.estimate(level)])

    def __repr__(self) -> str:
        return "median {median:.4g}, 95% interval {lower:.4g} to {upper:.4g}".format(**self.estimate())

    def _mass(self, x: ArrayLike, upper: bool) -> Floats:
        return self._blockwise(lambda at: np.minimum(self.mass_and_pdf(at, np.full(len(at), upper))[0], 1), x)

    def _blockwise(self, function: Callable[[Floats], Floats], x: ArrayLike) -> Floats:
        x = np.asarray(x, dtype=float)
        result = np.full(x.size, np.nan)
        known = np.flatnonzero(~np.isnan(x))
        for start in range(0, len(known), self.block):
            block = known[start : start + self.block]
            result[block] = function(x.ravel()[block])
        return result.reshape(x.shape)[()]


class Distribution(Law):
    """The posterior law of a positive quantity, ``shift + exp(sign * t)``, from the law of t."""

    def __init__(self, log_law: Law, sign: int = 1, shift: float = 0.0) -> None:
        self.log_law, self._sign = log_law, sign
        self.lowest, self.block = shift, log_law.block

    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        """:meta private:"""
        excess = np.clip(at - self.lowest, np.finfo(float).tiny, np.finfo(float).max)
        mass, pdf = self.log_law.mass_and_pdf(self._sign * np.log(excess), upper == (self._sign > 0))
        # The lowest value itself may have a probability: that of a chance or a cost of zero.
        atom = np.where(mass < 1e-12, 0, mass)
        mass = np.where(at > self.lowest, mass, np.where(at == self.lowest, atom, upper))
        with np.errstate(over="ignore"):
            return np.array(
                [np.where(at == np.inf, ~upper, mass), np.where(at >= self.lowest, pdf / excess, 0)]
            )

    def _quantile(self, probability: Floats) -> Floats:
        t = self.log_law._quantile(probability if self._sign > 0 else 1 - probability)
        with np.errstate(over="ignore"):
            return self.lowest + np.exp(self._sign * t)

    def layer_mean(self, lower: float, upper: float) -> float:
        """The expected part of the quantity that lies between two finite amounts, the integral of ``sf``."""
        check_layer(lower, upper, self.lowest)
        # The variable ln(1 + x / unit) is linear where sf is near one, and logarithmic in the tail.
        unit = min(max(self.median() - self.lowest, 1e-12 * (upper - self.lowest)), upper - self.lowest)

        def integrand(panels: Floats) -> Floats:
            t = quadrature.nodes_of(panels)
            return (self.sf(self.lowest + unit * np.expm1(t)) * np.exp(t))[None, None]

        ends = np.log1p((np.array([[lower, upper]]) - self.lowest) / unit)
        return unit * float(quadrature.integrate(integrand, ends)[0].item())


def estimates_frame(rows: list[dict[str, object]] | list[dict[str, float]]) -> pd.DataFrame:
    """Rows of :meth:`Law.estimate`, with the median also under the name that every method gives it."""
    import pandas as pd

    frame = pd.DataFrame(rows)
    frame.insert(list(frame).index("median"), "estimate", frame["median"])
    return frame


def check_layer(lower: float, upper: float, lowest: float) -> None:
    """Refuse a layer that is empty, endless or starts below the lowest value."""
    if not lowest <= lower < upper < np.inf:
        raise InputError(
            f"A layer needs finite ends with {lowest:g} <= lower < upper, "
            f"not {lower:g} and {upper:g}. Without an upper end its expected cost is infinite."
        )


def invert(
    mass_and_pdf: Callable[[Floats, Flags], Floats],
    probability: Floats,
    start: Floats,
    low: float = -LOG_RANGE,
    high: float = LOG_RANGE,
) -> Floats:
    """Solve cdf(x) = probability by Newton's method on the logit, bisecting where that leaves the bracket."""
    x, lows, highs = np.clip(start, low, high), np.full_like(start, low), np.full_like(start, high)
    target, upper = special.logit(probability), probability > 0.5
    active = np.arange(len(x))
    for _ in range(_MAX_STEPS):
        here = x[active]
        mass, pdf = mass_and_pdf(here, upper[active])
        with np.errstate(all="ignore"):
            gap = target[active] - np.where(upper[active], -1, 1) * special.logit(np.minimum(mass, 1))
            newton = here + gap * mass * (1 - mass) / pdf
        lows[active[gap > 0]], highs[active[gap <= 0]] = here[gap > 0], here[gap <= 0]
        inside = (newton >= lows[active]) & (newton <= highs[active])
        # Halving in asinh finds the order of magnitude first when the bracket is vast.
        middle = np.sinh((np.arcsinh(lows[active]) + np.arcsinh(highs[active])) / 2)
        x[active] = np.where(inside, newton, middle)
        # Newton's next error is the square of this gap.
        settled = (inside & (np.abs(gap) < 1e-4)) | (np.abs(x[active] - here) <= 1e-13 * (1 + np.abs(here)))
        active = active[~settled]
        if not len(active):
            break
    return x
