"""The laws of a row's mixing variable Z, and the search for their tail parameter η.

Both heavy-tailed laws are scaled so that E[1/Z] = 1: a row's weight is then about one, and Σ means
the same under each. A *distance* is a row's squared Mahalanobis length eᵀΣ⁻¹e.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import optimize, special

from calibayes.errors import InputError, listing
from calibayes.regression.bessel import GIG
from calibayes.results import Floats

LIGHTEST = 200.0
_STEP = 1e-3


class Tails(ABC):
    """A family of mixing laws. Its tails get heavier as η falls towards `heaviest`."""

    heaviest: float

    @abstractmethod
    def mixing(self, tail: float) -> GIG:
        """The law of Z."""

    @abstractmethod
    def weights(self, distance: Floats, tail: float, dimension: int) -> Floats:
        """E[1/Z] given each row."""

    @abstractmethod
    def log_likelihood(self, distance: Floats, tail: float, dimension: int) -> float:
        """The sum of the rows' log densities when Σ has determinant one."""

    def improve(self, distance: Floats, tail: float, dimension: int, heaviest: float) -> tuple[float, float]:
        """One guarded Newton step in η and a factor of Σ, which are too entangled to update in turn."""

        def height(heaviness: float, log_factor: float) -> float:
            fit = self.log_likelihood(distance * math.exp(-log_factor), 1 / math.expm1(heaviness), dimension)
            return fit / len(distance) - dimension * log_factor / 2

        # ln(1 + 1/η) makes the likelihood nearly quadratic, both near the normal law and far from it.
        start = math.log1p(1 / tail)
        here = height(start, 0)
        heavier, lighter = height(start + _STEP, 0) - here, height(start - _STEP, 0) - here
        wider, narrower = height(start, _STEP) - here, height(start, -_STEP) - here
        coupling = height(start + _STEP, _STEP) - here - heavier - wider
        tail_slope, factor_slope = (heavier - lighter) / 2, (wider - narrower) / 2
        factor_curvature = max(-wider - narrower, abs(factor_slope) * _STEP, 1e-14)

        slope = tail_slope + coupling * factor_slope / factor_curvature
        curvature = max(
            -heavier - lighter - coupling**2 / factor_curvature, 2 * abs(slope) * _STEP / (0.5 + start), 1e-14
        )
        goal = min(max(start + _STEP * slope / curvature, math.log1p(1 / LIGHTEST)), math.log1p(1 / heaviest))
        log_factor = (_STEP * factor_slope + coupling * (goal - start)) / factor_curvature
        return 1 / math.expm1(goal), math.exp(min(max(log_factor, -1), 1))

    def nodes(self, tail: float) -> tuple[Floats, Floats]:
        """Values of Z and their probabilities, for the trapezoidal rule in ln Z."""
        z = np.exp(np.arange(-8, 80, 0.08))
        mass = np.exp(self.mixing(tail).logpdf(z)) * z
        return z[mass > 1e-16], mass[mass > 1e-16] / mass.sum()

    def quantile(self, probability: float, tail: float, df: float) -> float:
        """An upper quantile of √Z times Student's t: one error whose scale is itself estimated."""
        z, mass = self.nodes(tail)

        def excess(log_quantile: float) -> float:
            return mass @ special.stdtr(df, -math.exp(log_quantile) / np.sqrt(z)) - (1 - probability)

        return math.exp(optimize.brentq(excess, -50, 100, xtol=1e-8))


class Student(Tails):
    """Student's t with η degrees of freedom."""

    heaviest = 0.5

    def mixing(self, tail: float) -> GIG:
        return GIG(-tail / 2, tail, 0)

    def weights(self, distance: Floats, tail: float, dimension: int) -> Floats:
        return (tail + dimension) / (tail + distance)

    def log_likelihood(self, distance: Floats, tail: float, dimension: int) -> float:
        # The closed form, because a fit calls this dozens of times in a few milliseconds.
        power = (tail + dimension) / 2
        constant = math.lgamma(power) - math.lgamma(tail / 2) - dimension / 2 * math.log(math.pi * tail)
        return len(distance) * constant - power * float(np.log1p(distance / tail).sum())


class NormalInverseGaussian(Tails):
    """The NIG law with √(ψλ) = η, which tends to Cauchy's as η falls to zero."""

    heaviest = 1e-100

    def mixing(self, tail: float) -> GIG:
        return GIG(-0.5, 1 + tail, tail**2 / (1 + tail))

    def weights(self, distance: Floats, tail: float, dimension: int) -> Floats:
        law = self.mixing(tail)
        return (
            2
            * np.pi
            * np.exp(law.log_mixture(distance, dimension + 2) - law.log_mixture(distance, dimension))
        )

    def log_likelihood(self, distance: Floats, tail: float, dimension: int) -> float:
        return float(self.mixing(tail).log_mixture(distance, dimension).sum())


FAMILIES: dict[str, Tails | None] = {"t": Student(), "nig": NormalInverseGaussian(), "normal": None}


def family(errors: str) -> Tails | None:
    """The family of this name, or None for normal errors."""
    if errors not in FAMILIES:
        raise InputError(f"errors must be one of {listing(FAMILIES)}, not {errors!r}.")
    return FAMILIES[errors]
