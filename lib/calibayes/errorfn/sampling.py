"""How the estimates and intervals behave over repeated samples, computed without simulation.

The data enter only through U = ω²S, which is Gamma(n/2, 1) whatever ω is. So every average over samples is
one integral, and the trapezoid rule in ln U gives it to rounding error.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from calibayes.arguments import whole
from calibayes.errorfn import losses
from calibayes.errorfn.magnitudes import positives
from calibayes.errorfn.posterior import Posterior
from calibayes.errorfn.priors import Prior
from calibayes.results import Floats

# The grid ends where the log integrand has fallen by at least this much.
_DEPTH = 40.0


def all_samples(size: int, omega: Floats, prior: Prior | None) -> tuple[Posterior, Floats]:
    """The posteriors at quadrature nodes for S, on a new last axis, and the weights that average them."""
    half = whole(size, "the sample size", least=1) / 2
    left = (_DEPTH + math.sqrt(2 * _DEPTH * half)) / max(half - 1, 0.5)
    if size <= 2 and prior is not None and prior.d > 0:
        # Here the estimate's square has a mean only because it levels off where U is near dω².
        left += max(0.0, -math.log(prior.d) - 2 * math.log(omega.min()))
    right = math.log1p(_DEPTH / half + math.sqrt(2 * _DEPTH / half))
    s = np.arange(-left, right, 1 / math.sqrt(20 + 4 * half))
    weights = np.exp(half * (s - np.expm1(s)))
    return Posterior(size, half * np.exp(s) / omega[..., None] ** 2, prior), weights / weights.sum()


def average(
    statistic: Callable[[Posterior], Floats], size: int, omega: ArrayLike, prior: Prior | None = None
) -> Floats:
    """The mean of ``statistic(posterior)`` over all samples of one size, for each true ``omega``.

    The statistic must be smooth in S and have a finite mean. Estimates, posterior risks and interval limits
    all qualify when n is at least 3.

    Examples
    --------
    >>> average(lambda post: post.estimate("entropy"), size=5, omega=[1.0, 3.0])
    array([1., 3.])
    """
    post, weights = all_samples(size, positives(omega, "omega"), prior)
    return statistic(post) @ weights


def sampling_risk(size: int, omega: ArrayLike, prior: Prior | None = None, loss: str = "entropy") -> Floats:
    r"""The loss that the Bayes estimate really incurs, :math:`E_\omega L(\delta, \omega)`.

    Parameters
    ----------
    size
        The sample size n.
    omega
        The true value, or an array of them.
    prior
        Jeffreys' prior by default.
    loss
        As in :func:`loss`.

    Returns
    -------
    float or array
        Infinite when d = 0 and n is below 3 (squared error, quadratic) or below 2 (the other losses).

    Examples
    --------
    >>> from calibayes.errorfn import maxwell
    >>> sampling_risk(20, [1, 2, 6], maxwell(1)).round(4)
    array([0.013 , 0.0092, 0.098 ])
    """
    omega = positives(omega, "omega")
    post, weights = all_samples(size, omega, prior)
    estimates = post.estimate(loss)
    growth = 2 if loss in ("squared_error", "quadratic") else 1
    if post.prior.d == 0 and size <= growth:
        return np.full(omega.shape, np.inf)[()]
    return losses.loss(loss, estimates, omega[..., None]) @ weights


def coverage(size: int, omega: ArrayLike, prior: Prior | None = None, level: float = 0.95) -> Floats:
    r"""The probability that the equal-tailed credible interval contains the true ω.

    It is :math:`P(q_\text{lower} \le U + d\omega^2 \le q_\text{upper})`, where the q are quantiles of
    Gamma((n + c)/2) and U is Gamma(n/2).

    Examples
    --------
    >>> from calibayes.errorfn import uniform
    >>> print(f"{coverage(5, 1.0):.4f} {coverage(5, 1.0, uniform()):.4f}")
    0.9500 0.9283
    """
    post = Posterior(whole(size, "the sample size", least=1), 1.0, prior)
    return post.coverage(positives(omega, "omega"), level)
