"""The posterior when some errors are known only to exceed a limit in magnitude."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from calibayes.arguments import as_floats, probabilities
from calibayes.errorfn import notes
from calibayes.errorfn.diagnostics import ModelCheck
from calibayes.errorfn.posterior import OmegaPosterior
from calibayes.errorfn.priors import Prior
from calibayes.results import Floats
from calibayes.sums import condense

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)
# The grid ends where the log density has fallen by at least this much.
_DEPTH = 45.0
_BLOCK = 1024


class CensoredPosterior(OmegaPosterior):
    r"""The posterior :math:`\omega^{n+c-1} e^{-\beta\omega^2} \prod_j \text{erfc}(\omega T_j)`.

    :func:`fit` makes one when it is given ``censored``. The density of ln ω is log-concave, so it is
    integrated by Gauss–Legendre panels laid out from its mode.

    Parameters
    ----------
    observed
        The errors that are known exactly.
    limits
        For each censored error, the magnitude :math:`T_j` that it is known to exceed.
    prior
        Jeffreys' prior by default.
    checker
        Called when the model check is first wanted.
    power
        The power to which the likelihood is raised.
    """

    def __init__(
        self,
        observed: Floats,
        limits: Floats,
        prior: Prior | None = None,
        checker: Callable[[], ModelCheck] | None = None,
        *,
        power: float = 1.0,
    ) -> None:
        super().__init__(observed.size, prior, checker, power)
        self._data = observed, limits
        self.censored = limits.size
        rate = power * float(observed @ observed) + self.prior.d
        self._require_spread(rate + limits.sum())
        distinct, counts = np.unique(limits[limits > 0], return_counts=True)
        log_squares, self._counts = condense(2 * np.log(distinct), counts * np.float64(power))
        distinct = np.exp(log_squares / 2)
        self._mode = self._find_mode(rate, distinct)
        # From here on the variable is s = ln(ω / mode), and the mode is the unit.
        self._rate, self._limits = rate * self._mode**2, distinct * self._mode
        self._edges = self._lay_panels()
        self._nodes, log_terms = self._panels(self._edges[:-1], self._edges[1:])
        peak = log_terms.max()
        cumulative = np.cumsum(np.exp(log_terms - peak).sum(axis=-1))
        self._log_total = peak + math.log(cumulative[-1])
        self._log_weights = log_terms - self._log_total
        self._below = np.append(0.0, cumulative / cumulative[-1])

    def estimate(self, loss: str = "entropy") -> Floats:
        return self._decide(loss)[0] * self._mode

    def risk(self, loss: str = "entropy") -> Floats:
        return self._decide(loss)[1] * self._mode ** self._rule(loss).power

    def pdf(self, omega: ArrayLike) -> Floats:
        s = self._position(omega)
        inside = np.clip(s, self._edges[0], self._edges[-1])
        density = np.exp(self._log_density(inside) - self._log_total - inside) / self._mode
        return np.where(np.abs(s - inside) > 0, 0.0, density)[()]

    def cdf(self, omega: ArrayLike) -> Floats:
        return self._mass_below(np.clip(self._position(omega), self._edges[0], self._edges[-1]))

    def ppf(self, probability: ArrayLike) -> Floats:
        return np.vectorize(self._quantile, otypes=[float])(probabilities(probability))[()]

    def _tempered_interval(self, power: Floats, level: float) -> tuple[Floats, Floats]:
        tempered = self if power == 1 else CensoredPosterior(*self._data, self.prior, power=float(power))
        return tempered.interval(level)

    def _notes(self, level: float) -> list[str]:
        return [
            *notes.on_the_model(self.check, centre_known=True, censored=True),
            "Censoring hides the tails, so the normal shape was not tested. The answer takes the errors "
            "beyond the limits to be normal, and understates σ if they are heavier.",
        ]

    def _find_mode(self, rate: float, limits: Floats) -> float:
        def log_pull(log_omega: float) -> float:
            """Zero at the mode, with a slope between 1 and 2 everywhere."""
            omega = math.exp(log_omega)
            hazards = 2 / math.sqrt(math.pi) * omega * limits / special.erfcx(omega * limits)
            return math.log((2 * rate * omega**2 + hazards @ self._counts) / (2 * self.shape))

        start = math.log(self.shape / (rate + limits**2 @ self._counts)) / 2
        reach = abs(log_pull(start)) + 0.1
        return math.exp(optimize.brentq(log_pull, start - reach, start + reach, xtol=1e-8))

    def _lay_panels(self) -> Floats:
        """The log density lies at least 2α(exp(s) − 1 − s) below its peak, which bounds both tails."""
        alpha = self.shape
        right = math.log1p(_DEPTH / (2 * alpha) + math.sqrt(_DEPTH / alpha))
        # The most negative moment that exists decays the slowest on the left.
        slowest = min(2 * alpha - order for order in (0, 1, 2) if 2 * alpha > order)
        left = (_DEPTH + 2 * math.sqrt(_DEPTH * alpha)) / slowest
        width = min(1 / math.sqrt(3 * alpha), 0.5)
        stretch = math.asinh(left / width)
        widening = -width * np.sinh(np.linspace(stretch, 0, math.ceil(3 * stretch), endpoint=False))
        return np.append(widening, np.linspace(0, right, 17))

    def _log_density(self, s: Floats) -> Floats:
        omega = np.exp(s)
        total = 2 * self.shape * s - self._rate * np.expm1(2 * s)
        for start in range(0, self._limits.size, _BLOCK):
            u = np.multiply.outer(omega, self._limits[start : start + _BLOCK])
            total = total + (np.log(special.erfcx(u)) - u**2) @ self._counts[start : start + _BLOCK]
        return total

    def _panels(self, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        """The nodes between each pair of ends, and the log of each node's share of the integral."""
        half = np.expand_dims((right - left) / 2, -1)
        nodes = np.expand_dims(left, -1) + half * (1 + _NODES)
        with np.errstate(divide="ignore"):
            return nodes, self._log_density(nodes) + np.log(half * _WEIGHTS)

    def _position(self, omega: ArrayLike) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(as_floats(omega, "omega"), 0) / self._mode)

    def _mass_below(self, s: Floats) -> Floats:
        panel = np.searchsorted(self._edges, s, side="right") - 1
        _, log_terms = self._panels(self._edges[panel], s)
        return np.minimum(self._below[panel] + np.exp(log_terms - self._log_total).sum(axis=-1), 1.0)

    def _quantile(self, probability: float) -> float:
        if probability in (0, 1):
            return math.inf if probability else 0.0
        panel = int(np.searchsorted(self._below, probability))
        ends = self._edges[panel - 1 : panel + 1]
        s = optimize.brentq(lambda s: self._mass_below(s) - probability, *ends, xtol=1e-13)
        return self._mode * math.exp(s)

    def _decide(self, loss: str) -> tuple[Floats, Floats]:
        """The estimate and its risk in units of the mode, from the posterior moments."""
        self._rule(loss)

        def moment(power: int) -> Floats:
            return np.exp(self._log_weights + power * self._nodes).sum()

        if loss == "squared_error":
            return moment(1), moment(2) - moment(1) ** 2
        if loss == "quadratic":
            return moment(-1) / moment(-2), 1 - moment(-1) ** 2 / moment(-2)
        if loss == "entropy":
            return 1 / moment(-1), np.log(moment(-1)) + np.sum(np.exp(self._log_weights) * self._nodes)
        return np.sqrt(moment(2)), 2 * (np.sqrt(moment(2)) - moment(1))
