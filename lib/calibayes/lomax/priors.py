"""The priors of Kang, Kim and Kim (2012), and when they give a proper posterior."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from calibayes.errors import InputError
from calibayes.results import Floats

MAX_POWER = 10
NEARLY_IMPROPER = "The posterior is too close to improper to be computed. Use the matching prior."


def log_information(log_shape: ArrayLike) -> Floats:
    """The logarithm of :func:`information`, from that of the shape, at any magnitude."""
    log_shape = np.asarray(log_shape, dtype=float)
    # With r = min(α, 1/α) nothing overflows, and one exponential and one logarithm suffice.
    size = np.abs(log_shape)
    r = np.exp(-size)
    large = log_shape > 0
    return -size * (1 + large) - np.log((1 + r) ** 2 * (2 + r + large * (r - 1)))


def information(shape: ArrayLike) -> Floats:
    r"""What one value tells about the log rate when its shape is unknown.

    .. math:: w(\alpha) = \frac{\alpha}{(1 + \alpha)^2 (2 + \alpha)}

    Examples
    --------
    >>> round(float(1 / information(1.0)), 9)
    12.0
    """
    shape = np.asarray(shape)
    return shape / (1 + shape) / (1 + shape) / (2 + shape)


@dataclass(frozen=True)
class Prior:
    r"""A prior of the class (3.1), for any number of groups.

    .. math::

        \pi \propto \lambda^{-1} \prod_g \alpha_g^{-a} (1 + \alpha_g)^b
        \Bigl[\sum_g n_g w(\alpha_g)\Bigr]^c

    Parameters
    ----------
    a, b, c
        The powers. Each lies between -10 and 10, and `c` is not negative.

    Examples
    --------
    >>> Prior(2, 1, 0.5).is_proper([2, 2]), Prior(0.25, 0, 0.5).is_proper([10, 10])
    (True, False)
    """

    a: float
    b: float
    c: float

    def __post_init__(self) -> None:
        if not (abs(self.a) <= MAX_POWER and abs(self.b) <= MAX_POWER and 0 <= self.c <= MAX_POWER):
            raise InputError(f"The powers of {self} must lie within ±{MAX_POWER}, and c cannot be negative.")

    @property
    def name(self) -> str:
        """The prior's usual name, or else its three powers."""
        names = {prior: name for name, prior in PRIORS.items()}
        return names.get(self, f"({self.a:g}, {self.b:g}, {self.c:g})")

    @property
    def least_size(self) -> int:
        """The fewest uncensored values that each of several groups needs."""
        return max(1, math.floor(self.a))

    def tail_powers(self, sizes: Sequence[int]) -> tuple[float, float]:
        r"""How fast the posterior density of :math:`u = \ln\lambda` falls on each side.

        Returns
        -------
        left, right
            The density behaves like :math:`e^{\text{left} \cdot u}` as the rate tends to zero
            and like :math:`u^{-\text{right}}` as it grows.
        """
        # The bracket is comparable to a sum of one term for each group; the slowest term rules.
        excess = self.a - self.b - 1
        left = sum(min(n, excess) for n in sizes)
        left += min(min(n, excess + 2 * self.c) - min(n, excess) for n in sizes)
        return left, sum(sizes) + len(sizes) * (1 - self.a) + self.c

    def impropriety(self, sizes: Sequence[int]) -> str | None:
        """Where the posterior has infinite mass for groups of these sizes, or None if it is proper."""
        left, right = self.tail_powers(sizes)
        if left <= 0:
            return "as the rate tends to zero"
        if min(sizes) - self.a + 1 + (self.c if len(sizes) == 1 else 0) <= 0:
            return "as the shape of the smallest group tends to zero"
        if right <= 1:
            return "as the rate grows"
        return None

    def is_proper(self, sizes: Sequence[int]) -> bool:
        """Whether positive data in groups of these sizes give a proper posterior."""
        return self.impropriety(sizes) is None


REFERENCE = Prior(1, 0, 0)
JEFFREYS = Prior(1, 0, 0.5)
MATCHING = Prior(2, 1, 0.5)
PRIORS = {"matching": MATCHING, "jeffreys": JEFFREYS, "reference": REFERENCE}


def as_prior(prior: str | Prior) -> Prior:
    """Look up a prior by name, or pass one through."""
    if isinstance(prior, Prior):
        return prior
    if str(prior).lower() not in PRIORS:
        raise InputError(f"Unknown prior {prior!r}. Choose 'matching' or 'jeffreys'.")
    return PRIORS[prior.lower()]


def require_proper(prior: Prior, sizes: Sequence[int]) -> None:
    """Refuse a prior whose posterior is improper for groups of these sizes."""
    if prior.is_proper(sizes):
        return
    # No condition tells a group of this size from a larger one.
    ample = [4 * MAX_POWER] * len(sizes)
    if prior.is_proper(ample):
        when = f"when a group has only {min(sizes)} uncensored value(s)"
        where = prior.impropriety(sizes)
    else:
        when, where = "however many values there are", prior.impropriety(ample)
    raise InputError(
        f"The {prior.name} prior gives an improper posterior {when}: its mass is infinite {where}."
    )
