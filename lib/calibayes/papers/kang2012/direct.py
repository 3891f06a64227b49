"""The paper's marginal posterior (3.9) as a plain sum over a grid: slow, and simple enough to check by eye.

It shares no code with the rest of the package, which it exists to check.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from calibayes.results import Floats


def log_marginal(
    x: ArrayLike, y: ArrayLike, log_rates: Floats, exponents: tuple[float, float, float], log_shapes: Floats
) -> Floats:
    """The log of the unnormalised posterior density of ln λ, for two groups.

    Parameters
    ----------
    x, y
        The groups' values, along the last axis. Any earlier axes run over samples.
    log_rates
        Where to evaluate the density. These form the result's last axis.
    exponents
        The prior's (a, b, c). Nothing checks that the posterior is proper.
    log_shapes
        An even grid in ln α. It must cover n / S at every rate, in steps below 1 / √n.

    Examples
    --------
    With c = 0 and b = 0 the integral is Γ(n) Γ(m) / (S₁ⁿ S₂ᵐ), here 1 / (2 ln 2)²:

    >>> np.exp(log_marginal([1], [1], np.zeros(1), (1, 0, 0), np.arange(-20, 5, 0.2))).round(4)
    array([0.5203])
    """
    a, b, c = exponents
    shapes = np.exp(log_shapes)
    factors, information, outside = [], [], 2 * np.log(log_shapes[1] - log_shapes[0])
    for values in (np.asarray(x), np.asarray(y)):
        n = values.shape[-1]
        total = np.logaddexp(0, log_rates[:, None] + np.log(values)[..., None, :]).sum(axis=-1)
        terms = (n - a + 1) * log_shapes + b * np.log1p(shapes) - total[..., None] * shapes
        peak = terms.max(axis=-1)
        factors.append(np.exp(np.maximum(terms - peak[..., None], -300)))
        information.append(n * shapes / ((1 + shapes) ** 2 * (2 + shapes)))
        outside = outside + n * log_rates - total + peak
    bracket = np.add.outer(*information) ** c
    return outside + np.log(np.sum((factors[0] @ bracket) * factors[1], axis=-1))


def rate_cdf(x: Floats, y: Floats, rate: float, exponents: tuple[float, float, float]) -> Floats:
    """F(rate | sample) for each row of x and y, on fixed grids that suit the cells of Table 4.1."""
    points, weights = np.polynomial.legendre.leggauss(24)
    # Gauss's rule on each side of the rate, with its points drawn in towards the rate by a square.
    spread, weights = ((points + 1) / 2) ** 2, weights * (points + 1)
    log_shapes = np.arange(-5, 18, 0.2)
    left, right = (
        log_marginal(x, y, np.log(rate) + side * 14 * spread, exponents, log_shapes) for side in (-1, 1)
    )
    peak = np.maximum(left, right).max(axis=-1, keepdims=True)
    below, above = np.exp(left - peak) @ weights, np.exp(right - peak) @ weights
    return below / (below + above)
