"""The four losses, and the Bayes rule of each when ω² has a Gamma(α, 1) posterior."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from calibayes.errors import InputError
from calibayes.results import Floats

# From here on the series below are exact to rounding; short of it, subtraction loses under three digits.
_SERIES_FROM = 20.0


def gamma_ratio(a: float) -> float:
    """G(a) = Γ(a + ½) / Γ(a), without overflow."""
    return math.sqrt(a) * math.exp(-_shortfall(a))


def _shortfall(a: float) -> float:
    """ln(√a / G(a)), near 1/(8a). Every risk is written in it, so that none subtracts near-equal numbers."""
    if a < _SERIES_FROM:
        return math.log(math.sqrt(a) * math.gamma(a) / math.gamma(a + 0.5))
    r = a**-2
    return (1 / 8 - r * (1 / 192 - r * (1 / 640 - r * (17 / 14336 - r * 31 / 18432)))) / a


def _digamma_excess(a: float) -> float:
    """ψ(a + ½) − ln a, near 1/(24a²)."""
    if a < _SERIES_FROM:
        return float(special.digamma(a + 0.5)) - math.log(a)
    r = a**-2
    return r * (1 / 24 - r * (7 / 960 - r * (31 / 8064 - r * 127 / 30720)))


@dataclass(frozen=True)
class Rule:
    """A loss ω^power · of_ratio(δ/ω), its estimate multiplier(α)/√β and its risk unit_risk(α)/β^(power/2)."""

    title: str
    power: int
    #: The rule needs E[ω^-order] to be finite, that is n + c > order.
    order: int
    of_ratio: Callable[[Floats], Floats]
    multiplier: Callable[[float], float]
    unit_risk: Callable[[float], float]


RULES = {
    "squared_error": Rule(
        title="squared error",
        power=2,
        order=0,
        of_ratio=lambda ratio: (ratio - 1) ** 2,
        multiplier=gamma_ratio,
        unit_risk=lambda alpha: -alpha * math.expm1(-2 * _shortfall(alpha)),
    ),
    "quadratic": Rule(
        title="quadratic",
        power=0,
        order=2,
        of_ratio=lambda ratio: (1 - ratio) ** 2,
        multiplier=lambda alpha: gamma_ratio(alpha - 1),
        unit_risk=lambda alpha: -math.expm1(-2 * _shortfall(alpha - 1)),
    ),
    "entropy": Rule(
        title="entropy",
        power=0,
        order=1,
        of_ratio=lambda ratio: (ratio - 1) - np.log(ratio),
        multiplier=lambda alpha: gamma_ratio(alpha - 0.5),
        unit_risk=lambda alpha: _shortfall(alpha - 0.5) + _digamma_excess(alpha - 0.5) / 2,
    ),
    "precautionary": Rule(
        title="precautionary",
        power=1,
        order=0,
        of_ratio=lambda ratio: (ratio - 1) ** 2 / ratio,
        multiplier=math.sqrt,
        unit_risk=lambda alpha: -2 * math.sqrt(alpha) * math.expm1(-_shortfall(alpha)),
    ),
}

LOSSES = tuple(RULES)


def rule_of(name: str) -> Rule:
    if name not in RULES:
        raise InputError(f"unknown loss {name!r}; choose from {', '.join(LOSSES)}")
    return RULES[name]


def loss(name: str, estimate: ArrayLike, omega: ArrayLike) -> Floats:
    """The loss of the estimate δ when the truth is ω.

    Parameters
    ----------
    name
        ``"squared_error"``, (δ − ω)²; ``"quadratic"``, (1 − δ/ω)²; ``"entropy"``, δ/ω − ln(δ/ω) − 1;
        or ``"precautionary"``, (δ − ω)²/δ.
    estimate, omega
        Positive values, broadcast against each other.

    Examples
    --------
    >>> loss("quadratic", [1.0, 3.0], omega=2.0)
    array([0.25, 0.25])
    """
    rule, omega = rule_of(name), np.asarray(omega)
    return omega**rule.power * rule.of_ratio(np.asarray(estimate) / omega)
