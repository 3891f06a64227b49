"""The error function law itself: a normal law with mean zero, indexed by its precision constant ω."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from calibayes.arguments import Rng, as_floats, generator_of
from calibayes.errorfn.magnitudes import positives
from calibayes.results import Floats


def density(x: ArrayLike, omega: ArrayLike) -> Floats:
    r"""The density :math:`f(x \mid \omega) = \omega e^{-\omega^2 x^2} / \sqrt\pi`.

    Examples
    --------
    >>> print(f"{density(0.0, omega=1.0):.4f}")
    0.5642
    """
    omega = positives(omega, "omega")
    return omega / np.sqrt(np.pi) * np.exp(-((omega * as_floats(x, "x")) ** 2))


def sigma(omega: ArrayLike) -> Floats:
    r"""The standard deviation :math:`1 / (\omega\sqrt2)`. The same formula turns σ back into ω.

    Examples
    --------
    >>> print(f"{sigma(1.0):.4f}")
    0.7071
    """
    return np.sqrt(0.5) / as_floats(omega, "omega")


def draw(omega: ArrayLike, size: int | tuple[int, ...], rng: Rng = None) -> Floats:
    """Random errors of shape ``size``, against which ``omega`` is broadcast.

    Examples
    --------
    >>> draw(omega=[[1.0], [2.0]], size=(2, 50), rng=1).shape
    (2, 50)
    """
    return generator_of(rng).normal(0.0, sigma(positives(omega, "omega")), size)
