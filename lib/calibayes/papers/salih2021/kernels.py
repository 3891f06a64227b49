"""Kernels, the Nadaraya–Watson smoother and two ways to choose its bandwidth."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import factorial

import numpy as np
from numpy.typing import ArrayLike

from calibayes.errors import InputError
from calibayes.results import Floats

MAX_WEIGHTS = 25_000_000  # the smoother is a dense matrix: 200 MB at this size
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(96)


@dataclass(frozen=True)
class Kernel:
    """A symmetric weight function that integrates to one.

    `profile` gives its value at distances from 0 to `radius`, beyond which it is zero.
    `order` is its first moment, after the zeroth, that does not vanish.

    Examples
    --------
    >>> print(f"{KERNELS['Epanechnikov'].roughness:.3f} {KERNELS['Gaussian'].of_order(4).moment(4):.3f}")
    0.600 -3.000
    """

    profile: Callable[[Floats], Floats]
    radius: float = 1.0
    order: int = 2

    def __call__(self, u: ArrayLike) -> Floats:
        distance = np.abs(np.asarray(u, dtype=float))
        return np.where(distance > self.radius, 0.0, self.profile(np.minimum(distance, self.radius)))

    def _integrate(self, even_function: Callable[[Floats], Floats]) -> float:
        return float(self.radius * _NODE_WEIGHTS @ even_function(self.radius * (_NODES + 1) / 2))

    def moment(self, power: int) -> float:
        """The integral of u**power K(u)."""
        return 0.0 if power % 2 else self._integrate(lambda u: u**power * self.profile(u))

    @property
    def roughness(self) -> float:
        """The integral of K(u)**2."""
        return self._integrate(lambda u: self.profile(u) ** 2)

    def of_order(self, order: int) -> "Kernel":
        """This kernel times the even polynomial that cancels its moments below `order`."""
        if order % 2 or not self.order <= order <= 12:
            raise InputError(f"The order must be an even number from {self.order} to 12, not {order}.")
        powers = range(0, order, 2)
        moments = [[self.moment(row + column) for column in powers] for row in powers]
        factor = np.polynomial.Polynomial(np.linalg.inv(moments)[0])
        return replace(self, profile=lambda u: self.profile(u) * factor(u**2), order=order)

    @property
    def thumb_constant(self) -> float:
        r"""The constant of the rule of thumb, for order v, roughness R and v-th moment κ.

        .. math:: C_v = 2 \left[ \frac{\sqrt\pi \, (v!)^3 R}{2v \, (2v)! \, \kappa^2} \right]^{1/(2v+1)}
        """
        order = self.order
        normal = np.sqrt(np.pi) * factorial(order) ** 3 / (2 * order * factorial(2 * order))
        return float(2 * (normal * self.roughness / self.moment(order) ** 2) ** (1 / (2 * order + 1)))


KERNELS = {
    "uniform": Kernel(lambda u: np.full_like(u, 1 / 2)),
    "triangular": Kernel(lambda u: 1 - u),
    "Epanechnikov": Kernel(lambda u: 3 / 4 * (1 - u**2)),
    "biweight": Kernel(lambda u: 15 / 16 * (1 - u**2) ** 2),
    "triweight": Kernel(lambda u: 35 / 32 * (1 - u**2) ** 3),
    "tricube": Kernel(lambda u: 70 / 81 * (1 - u**3) ** 3),
    "cosine": Kernel(lambda u: np.pi / 4 * np.sin(np.pi * (1 - u) / 2)),  # the sine is exactly 0 at u = 1
    "Gaussian": Kernel(lambda u: np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi), radius=37.0),  # then it underflows
}
GAUSSIAN = KERNELS["Gaussian"]


def _covariate(t: ArrayLike) -> Floats:
    t = np.asarray(t, dtype=float)
    if t.ndim != 1 or t.size < 2 or not np.isfinite(t).all() or np.ptp(t) == 0:
        raise InputError("The covariate must be a list of finite numbers, at least two of them different.")
    return t


def rule_of_thumb(t: ArrayLike, kernel: Kernel = GAUSSIAN) -> float:
    r"""The bandwidth that is best for estimating the density of `t`, if that density is normal.

    .. math:: h = C_v \, \hat\sigma \, n^{-1/(2v+1)}

    Examples
    --------
    >>> print(f"{rule_of_thumb(range(32)):.2f}")
    4.97
    """
    t = _covariate(t)
    return float(kernel.thumb_constant * t.std(ddof=1) * t.size ** (-1 / (2 * kernel.order + 1)))


def _raw_weights(t: ArrayLike, at: ArrayLike, bandwidth: float, kernel: Kernel) -> Floats:
    t, at = _covariate(t), np.atleast_1d(np.asarray(at, dtype=float))
    if not 0 < bandwidth < np.inf:
        raise InputError(f"The bandwidth must be a positive number, not {bandwidth}.")
    if t.size * at.size > MAX_WEIGHTS:
        raise InputError(
            f"A kernel smoother with {t.size * at.size:,} weights is past the limit of {MAX_WEIGHTS:,}. "
            "regression.fit handles data of this size."
        )
    return kernel(np.subtract.outer(at, t) / bandwidth)


def smoother(t: ArrayLike, at: ArrayLike, bandwidth: float, kernel: Kernel = GAUSSIAN) -> Floats:
    r"""The Nadaraya–Watson matrix H: ``H @ y`` estimates, at the points `at`, the curve of y against `t`.

    .. math:: H_{ij} = K((a_i - t_j)/h) \Big/ \sum_l K((a_i - t_l)/h)

    Examples
    --------
    >>> smoother([0, 1, 5], at=[0.5], bandwidth=1, kernel=KERNELS["uniform"])
    array([[0.5, 0.5, 0. ]])
    """
    weights = _raw_weights(t, at, bandwidth, kernel)
    totals = weights.sum(axis=1, keepdims=True)
    if not (totals > 0).all():
        raise InputError(f"At bandwidth {bandwidth:g}, some points get no positive weight from the data.")
    return weights / totals


def leave_one_out(t: ArrayLike, y: ArrayLike, bandwidth: float, kernel: Kernel = GAUSSIAN) -> float:
    r"""The mean squared error of predicting each row of `y` from the others.

    It is infinite when some point has no neighbour to predict it from.

    .. math:: CV(h) = \frac1n \sum_i \lVert y_i - \hat g_{-i}(t_i) \rVert^2

    Examples
    --------
    >>> leave_one_out([0, 1], [0, 3], bandwidth=2)
    9.0
    """
    weights = _raw_weights(t, t, bandwidth, kernel)
    y = np.asarray(y, dtype=float)
    if y.shape[:1] != weights.shape[:1] or not np.isfinite(y).all():
        raise InputError(f"The responses must be finite, with one row for each of {len(weights)} points.")
    y = y.reshape(len(y), -1)
    # Dividing residuals by 1 - H[i, i] is the same in theory, but loses every digit at an isolated point.
    np.fill_diagonal(weights, 0)
    totals = weights.sum(axis=1, keepdims=True)
    if not (totals > 0).all():
        return np.inf
    return float(np.sum((y - weights / totals @ y) ** 2) / len(y))


def cross_validate(t: ArrayLike, y: ArrayLike, candidates: ArrayLike, kernel: Kernel = GAUSSIAN) -> float:
    """The candidate bandwidth with the least `leave_one_out` error.

    Examples
    --------
    >>> t = np.linspace(0, 6, 50)
    >>> cross_validate(t, np.sin(t), [0.1, 1.0])
    0.1
    """
    candidates = np.ravel(candidates)
    scores = [leave_one_out(t, y, bandwidth, kernel) for bandwidth in candidates]
    if not np.isfinite(scores).any():
        raise InputError("Every candidate bandwidth leaves some point without a neighbour; try larger ones.")
    return float(candidates[np.argmin(scores)])
