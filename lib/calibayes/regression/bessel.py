"""The Bessel function K and the generalised inverse Gaussian (GIG) law, on the log scale.

GIG(ν, ψ, λ) has density ``z**(ν - 1) * exp(-(ψ/z + λz)/2) / I(ν, ψ, λ)`` for z > 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from calibayes.arguments import Rng, generator_of
from calibayes.errors import InputError
from calibayes.results import Floats

_LONGEST_RECURRENCE = 60


def _broadcast(*values: ArrayLike) -> tuple[Floats, ...]:
    return np.broadcast_arrays(*(np.asarray(value, dtype=float) for value in values))


def _debye_expansion(order: Floats, x: Floats) -> Floats:
    """ln(eˣK) where the order or the argument is large."""
    radius = np.hypot(order, x)
    share = (order / radius) ** 2
    first = (3 - 5 * share) / 24
    second = np.polyval([385, -462, 81], share) / 1152
    third = np.polyval([-425425, 765765, -369603, 30375], share) / 414720
    series = np.log1p(-(first - (second - third / radius) / radius) / radius)
    exponent = order * np.arcsinh(order / x) - order**2 / (x + radius)
    return 0.5 * np.log(np.pi / (2 * radius)) + exponent + series


def _scaled_k(order: Floats, x: Floats) -> Floats:
    """eˣK. The NIG law needs only whole and half orders, for which recurrence is several times quicker."""
    if order.ndim or order > _LONGEST_RECURRENCE or 2 * order % 1:
        return special.kve(order, x)
    if order == 1:
        return special.k1e(x)
    with np.errstate(all="ignore"):
        below, here = (np.sqrt(np.pi / (2 * x)),) * 2 if order % 1 else (special.k1e(x), special.k0e(x))
        for reached in np.arange(float(order) % 1, float(order)):
            below, here = here, (below + 2 * reached / x * here if reached else below)
    return here


def _log_scaled_k(order: ArrayLike, x: ArrayLike) -> Floats:
    """ln(eˣK), which stays small where ln K is dominated by -x."""
    order, x = np.abs(order, dtype=float), np.asarray(x, dtype=float)
    result = np.array(np.log(_scaled_k(order, x)))
    size, argument = _broadcast(order, x)
    failed = ~np.isfinite(result) & (argument > 0)
    if failed.any():
        size, argument = size[failed], argument[failed]
        near_zero = special.gammaln(size) - np.log(2) + size * np.log(2 / argument) + argument
        with np.errstate(all="ignore"):
            result[failed] = np.where(
                np.hypot(size, argument) < 50, near_zero, _debye_expansion(size, argument)
            )
    return result


def log_bessel_k(order: ArrayLike, x: ArrayLike) -> Floats:
    r"""Logarithm of the modified Bessel function of the second kind, without overflow.

    .. math:: K_\nu(x) = \tfrac12 \int_0^\infty z^{\nu-1} e^{-x(z + 1/z)/2} \, dz

    Parameters
    ----------
    order, x : array_like
        Any real order and a positive argument. They broadcast.

    Examples
    --------
    >>> print(f"{log_bessel_k(100_000, 1000.0):.4f}")
    429823.7060
    """
    return _log_scaled_k(order, x) - np.asarray(x, dtype=float)


def _log_scaled_integral(nu: ArrayLike, psi: ArrayLike, lam: ArrayLike) -> Floats:
    """ln I(ν, ψ, λ) + √(ψλ)."""
    nu, psi, lam = (np.asarray(value, dtype=float) for value in (nu, psi, lam))
    with np.errstate(divide="ignore", invalid="ignore"):
        argument = np.sqrt(psi) * np.sqrt(lam)
        general = np.log(2) + nu / 2 * (np.log(psi) - np.log(lam)) + _log_scaled_k(nu, argument)
        if np.all(argument > 0):
            return general
        gamma = special.gammaln(np.abs(nu)) - special.xlogy(np.abs(nu), np.where(nu > 0, lam, psi) / 2)
    return np.where(argument == 0, gamma, general)


def log_gig_integral(nu: ArrayLike, psi: ArrayLike, lam: ArrayLike) -> Floats:
    r"""Logarithm of the GIG normalising constant, or infinity where the integral diverges.

    .. math:: I(\nu, \psi, \lambda) = 2 (\psi/\lambda)^{\nu/2} K_\nu(\sqrt{\psi\lambda})

    Parameters
    ----------
    nu, psi, lam : array_like
        They broadcast. ``psi = 0`` (gamma) and ``lam = 0`` (inverse gamma) are allowed.

    Examples
    --------
    >>> print(f"{np.exp(log_gig_integral(4, 0, 2)):.1f}")  # Γ(4)
    6.0
    """
    return _log_scaled_integral(nu, psi, lam) - np.sqrt(psi) * np.sqrt(lam)


def _require_proper(nu: ArrayLike, psi: ArrayLike, lam: ArrayLike) -> None:
    nu, psi, lam = _broadcast(nu, psi, lam)
    proper = (
        np.isfinite(nu + psi + lam)
        & (psi >= 0)
        & (lam >= 0)
        & ((psi > 0) | (nu > 0))
        & ((lam > 0) | (nu < 0))
    )
    if not proper.all():
        first = np.argmin(proper)
        raise InputError(
            f"GIG({nu.flat[first]:g}, {psi.flat[first]:g}, {lam.flat[first]:g}) is not a distribution: "
            "psi and lam must be finite and positive, or psi = 0 with nu > 0, or lam = 0 with nu < 0."
        )


def _drop(step: Floats, ahead: Floats, behind: Floats) -> Floats:
    """How far the log density of ln Z lies below its peak, `step` away from the mode."""
    return ahead * (np.expm1(step) - step) + behind * (np.expm1(-step) + step)


def _tangent(ahead: Floats, behind: Floats) -> tuple[Floats, Floats]:
    """Where a tangent, taken about one unit below the peak, meets the peak's level; and 1/its slope."""
    step = np.minimum(np.log1p(np.sqrt(2 / ahead) + 1 / ahead), np.sqrt(2 / behind) + 1 / behind)
    step = np.minimum(step, 700)  # exp overflows just beyond
    length = 1 / (ahead * np.expm1(step) - behind * np.expm1(-step))
    return step - length * _drop(step, ahead, behind), length


def _sample_log_steps(right: Floats, left: Floats, generator: np.random.Generator) -> Floats:
    """Rejection sampling under a flat top with two exponential tails, valid by log-concavity."""
    envelope = np.array([right, left, *_tangent(right, left), *_tangent(left, right)])
    steps = np.empty(right.size)
    waiting = np.arange(right.size)
    while waiting.size:
        right, left, right_edge, right_tail, left_edge, left_tail = envelope
        position = generator.random(waiting.size) * (left_tail + left_edge + right_edge + right_tail)
        position -= left_tail + left_edge
        in_right, in_left = position > right_edge, position < -left_edge
        depth, slack = generator.standard_exponential((2, waiting.size))
        depth *= in_right | in_left
        step = np.clip(position, -left_edge, right_edge) + depth * np.where(in_right, right_tail, -left_tail)
        steps[waiting] = step
        rejected = ~(_drop(step, right, left) <= depth + slack)
        waiting, envelope = waiting[rejected], envelope[:, rejected]
    return steps


def sample_gig(
    nu: ArrayLike,
    psi: ArrayLike,
    lam: ArrayLike,
    size: int | tuple[int, ...] | None = None,
    rng: Rng = None,
) -> Floats:
    """Draw exactly from GIG laws, as fast for an array of parameters as for one set.

    Parameters
    ----------
    nu, psi, lam : array_like
        They broadcast with each other and with `size`.
    size : int or tuple of int, optional
        The shape of the result. By default, one draw for each set of parameters.
    rng : int or numpy.random.Generator, optional

    Examples
    --------
    >>> print(f"{sample_gig(-0.5, 4, 1, size=100_000, rng=1).mean():.1f}")  # √(ψ/λ)
    2.0
    """
    _require_proper(nu, psi, lam)
    nu, psi, lam, _ = _broadcast(nu, psi, lam, np.zeros(() if size is None else size))
    argument = np.sqrt(psi) * np.sqrt(lam)
    larger = (np.hypot(nu, argument) + np.abs(nu)) / 2
    smaller = argument / larger * argument / 4
    right, left = np.where(nu > 0, larger, smaller), np.where(nu > 0, smaller, larger)
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        mode = np.where(nu > 0, 2 * larger / lam, psi / (2 * larger))
        steps = _sample_log_steps(right.ravel(), left.ravel(), generator_of(rng))
    return mode * np.exp(steps.reshape(mode.shape))


@dataclass(frozen=True)
class GIG:
    r"""The generalised inverse Gaussian law of the mixing variable Z.

    .. math:: p(z) = z^{\nu-1} e^{-(\psi/z + \lambda z)/2} / I(\nu, \psi, \lambda)

    Examples
    --------
    >>> print(f"{GIG(-0.5, 1, 1).moment(-1):.3f}")
    2.000
    """

    nu: float
    psi: float
    lam: float

    def __post_init__(self) -> None:
        _require_proper(self.nu, self.psi, self.lam)

    def __str__(self) -> str:
        return f"GIG({self.nu:g}, {self.psi:g}, {self.lam:g})"

    def logpdf(self, z: ArrayLike) -> Floats:
        """Log density at positive `z`."""
        z = np.asarray(z, dtype=float)
        exponent = (np.sqrt(self.psi / z) - np.sqrt(self.lam * z)) ** 2 / 2
        return (self.nu - 1) * np.log(z) - exponent - _log_scaled_integral(self.nu, self.psi, self.lam)

    def moment(self, power: float) -> float:
        """E[Z**power], which may be infinite."""
        return float(np.exp(self.log_mixture(0.0, -2 * power) - power * np.log(2 * np.pi)))

    def rvs(self, size: int | tuple[int, ...], rng: Rng = None) -> Floats:
        """Independent draws."""
        return sample_gig(self.nu, self.psi, self.lam, size, rng)

    def log_mixture(self, distance: ArrayLike, dimension: float) -> Floats:
        r"""Log density of √Z times a standard normal vector of d entries, at squared length Q.

        .. math:: (2\pi)^{-d/2} \, I(\nu - d/2, \psi + Q, \lambda) / I(\nu, \psi, \lambda)
        """
        distance = np.asarray(distance, dtype=float)
        half = dimension / 2
        if self.lam == 0 and half > 0:
            # Student's t, written so that a huge number of degrees of freedom loses no digits.
            constant = (
                special.gammaln(half) - special.betaln(-self.nu, half) - half * np.log(np.pi * self.psi)
            )
            return constant + (self.nu - half) * np.log1p(distance / self.psi)
        ratio = _log_scaled_integral(self.nu - half, self.psi + distance, self.lam)
        ratio = ratio - _log_scaled_integral(self.nu, self.psi, self.lam)
        # √(λ(ψ + Q)) - √(λψ), whose terms nearly cancel close to the normal limit.
        roots = np.sqrt(self.psi + distance) + np.sqrt(self.psi)
        shift = np.sqrt(self.lam) * distance / np.where(roots > 0, roots, 1)
        return ratio - shift - half * np.log(2 * np.pi)
