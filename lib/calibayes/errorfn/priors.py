"""The six priors of Feroze and Aslam (2012), which are one family, and elicitation within it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from calibayes.arguments import Rng, finite, generator_of, probabilities
from calibayes.errorfn.magnitudes import positive
from calibayes.errors import InputError
from calibayes.results import Floats

_LARGEST_SHAPE = 1e12


@dataclass(frozen=True)
class Prior:
    r"""The prior :math:`p(\omega) \propto \omega^{c-1} e^{-d\omega^2}`.

    It acts like ``c`` earlier observations whose squares sum to ``d``.

    Examples
    --------
    >>> Prior(c=2, d=1).ppf([0.05, 0.95]).round(3)
    array([0.226, 1.731])
    """

    c: float
    d: float
    name: str = "custom"

    def __post_init__(self) -> None:
        finite([self.c, self.d], "the prior's c and d")
        if self.d < 0:
            raise InputError(f"the prior's d cannot be negative, but it is {self.d:g}")

    @property
    def proper(self) -> bool:
        """Whether the density has a finite integral."""
        return self.c > 0 and self.d > 0

    def require_proper(self, purpose: str) -> None:
        """Refuse, naming ``purpose``, unless the prior is proper."""
        if not self.proper:
            raise InputError(
                f"{purpose} needs a proper prior (c > 0 and d > 0), and the {self.name} prior is improper"
            )

    def ppf(self, probability: ArrayLike) -> Floats:
        """Prior quantiles of ω."""
        self.require_proper("a prior quantile")
        return np.sqrt(special.gammaincinv(self.c / 2, probabilities(probability)) / self.d)

    def rvs(self, size: int | tuple[int, ...], rng: Rng = None) -> Floats:
        """Draws of ω from the prior."""
        self.require_proper("drawing from the prior")
        return np.sqrt(generator_of(rng).standard_gamma(self.c / 2, size) / self.d)


def uniform() -> Prior:
    r"""The flat prior :math:`p(\omega) \propto 1`.

    Examples
    --------
    >>> uniform()
    Prior(c=1.0, d=0.0, name='uniform')
    """
    return Prior(1.0, 0.0, "uniform")


def jeffreys() -> Prior:
    r"""Jeffreys' prior :math:`p(\omega) \propto 1/\omega`, whose intervals have exact coverage.

    Examples
    --------
    >>> jeffreys().proper
    False
    """
    return Prior(0.0, 0.0, "Jeffreys")


def maxwell(a: float) -> Prior:
    r"""The Maxwell prior :math:`p(\omega) \propto \omega^2 e^{-\omega^2/2a^2}`.

    Examples
    --------
    >>> maxwell(2)
    Prior(c=3.0, d=0.125, name='Maxwell(2)')
    """
    return _scaled("Maxwell", 3.0, positive(a, "the Maxwell prior's a"))


def rayleigh(b: float) -> Prior:
    r"""The Rayleigh prior :math:`p(\omega) \propto \omega e^{-\omega^2/2b^2}`.

    Examples
    --------
    >>> rayleigh(1)
    Prior(c=2.0, d=0.5, name='Rayleigh(1)')
    """
    return _scaled("Rayleigh", 2.0, positive(b, "the Rayleigh prior's b"))


def chi(k: float) -> Prior:
    r"""The chi prior :math:`p(\omega) \propto \omega^{k-1} e^{-\omega^2/2}`. It has no scale to adjust.

    Examples
    --------
    >>> chi(4)
    Prior(c=4.0, d=0.5, name='chi(4)')
    """
    k = positive(k, "the chi prior's k")
    return Prior(k, 0.5, f"chi({k:g})")


def half_normal(h: float) -> Prior:
    r"""The normal prior with mean zero, on ω > 0: :math:`p(\omega) \propto e^{-\omega^2/2h^2}`.

    Examples
    --------
    >>> half_normal(0.5)
    Prior(c=1.0, d=2.0, name='half-normal(0.5)')
    """
    return _scaled("half-normal", 1.0, positive(h, "the half-normal prior's h"))


def _scaled(family: str, c: float, scale: float) -> Prior:
    return Prior(c, 0.5 / scale**2, f"{family}({scale:g})")


def six_priors(a: float, b: float, k: float, h: float) -> list[Prior]:
    """The paper's six priors, in its order.

    Examples
    --------
    >>> [prior.c for prior in six_priors(a=1, b=1, k=4, h=1)]
    [1.0, 0.0, 3.0, 2.0, 4.0, 1.0]
    """
    return [uniform(), jeffreys(), maxwell(a), rayleigh(b), chi(k), half_normal(h)]


def named_prior(name: str, hyper: float | None = None) -> Prior:
    """One of the six priors by name, with its hyper-parameter if it has one.

    Examples
    --------
    >>> named_prior("half-normal", 2).name
    'half-normal(2)'
    """
    plain: dict[str, Callable[[], Prior]] = {"jeffreys": jeffreys, "uniform": uniform}
    tuned: dict[str, Callable[[float], Prior]] = {
        "maxwell": maxwell,
        "rayleigh": rayleigh,
        "chi": chi,
        "half_normal": half_normal,
    }
    key = name.strip().lower().replace("-", "_")
    if key in plain:
        if hyper is not None:
            raise InputError(f"the {key} prior takes no hyper-parameter")
        return plain[key]()
    if key not in tuned:
        raise InputError(f"unknown prior {name!r}; choose from {', '.join([*plain, *tuned])}")
    if hyper is None:
        raise InputError(f"the {key} prior needs a hyper-parameter")
    return tuned[key](hyper)


def elicit(low: float, high: float, levels: tuple[float, float] = (0.05, 0.95)) -> Prior:
    r"""The member of the family whose quantiles of ω at ``levels`` are ``low`` and ``high``.

    If :math:`q_p` is a quantile of Gamma(c/2), then c solves
    :math:`q_{p_2}/q_{p_1} = (\text{high}/\text{low})^2`, and :math:`d = q_{p_1}/\text{low}^2`.

    Examples
    --------
    >>> prior = elicit(1, 3)
    >>> print(f"c = {prior.c:.4f}, d = {prior.d:.5f}")
    c = 5.2807, d = 0.63905
    """
    low, high = positive(low, "the lower quantile"), positive(high, "the upper quantile")
    if not low < high:
        raise InputError(f"the lower quantile, {low:g}, must be below the upper one, {high:g}")
    if len(levels) != 2 or not 0 < levels[0] < levels[1] < 1:
        raise InputError(f"the levels must be two increasing probabilities inside (0, 1), not {levels}")

    def excess_spread(log_shape: float) -> float:
        lower, upper = np.log(special.gammaincinv(math.exp(log_shape), levels))
        return upper - lower - 2 * math.log(high / low)

    # Below this shape the lower gamma quantile underflows.
    bracket = math.log(math.log(levels[0]) / -600), math.log(_LARGEST_SHAPE)
    if not excess_spread(bracket[0]) > 0 > excess_spread(bracket[1]):
        raise InputError(f"the quantiles {low!r} and {high!r} are too close or too far apart to match")
    shape = math.exp(optimize.brentq(excess_spread, *bracket, xtol=1e-14))
    d = float(special.gammaincinv(shape, levels[1])) / high**2
    return Prior(2 * shape, d, f"elicited({low:g}, {high:g})")
