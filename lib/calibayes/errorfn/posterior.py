"""The one posterior that serves all six priors."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from calibayes.arguments import as_floats, finite, probabilities, tails, whole
from calibayes.errorfn import notes
from calibayes.errorfn.diagnostics import ModelCheck, check_model
from calibayes.errorfn.losses import LOSSES, Rule, gamma_ratio, rule_of
from calibayes.errorfn.priors import Prior, jeffreys
from calibayes.errors import InputError
from calibayes.results import Caution, Floats, Result


class OmegaPosterior(Result):
    """What every posterior of a single ω offers, with or without censoring.

    Attributes
    ----------
    prior
        The prior.
    size
        The number n of exactly observed values, less one if the centre was estimated.
    shape
        α = (n + c)/2.
    """

    def __init__(
        self, size: int, prior: Prior | None, checker: Callable[[], ModelCheck] | None, power: float = 1.0
    ) -> None:
        self.prior = jeffreys() if prior is None else prior
        if not isinstance(self.prior, Prior):
            raise InputError(f"the prior must be a Prior, such as errorfn.maxwell(1.5), not {prior!r}")
        self.size = whole(size, "the sample size", least=0)
        self.shape = (power * self.size + self.prior.c) / 2
        self._checker = checker
        if self.shape <= 0:
            raise InputError(f"the posterior is improper: {self._needs(0)}")

    @abstractmethod
    def estimate(self, loss: str = "entropy") -> Floats:
        """The estimate of ω that minimises the posterior expected loss."""

    @abstractmethod
    def risk(self, loss: str = "entropy") -> Floats:
        """The posterior expected loss of that estimate."""

    @abstractmethod
    def pdf(self, omega: ArrayLike) -> Floats:
        """The posterior density of ω."""

    @abstractmethod
    def cdf(self, omega: ArrayLike) -> Floats:
        """The posterior probability below ``omega``."""

    @abstractmethod
    def ppf(self, probability: ArrayLike) -> Floats:
        """Posterior quantiles of ω."""

    @abstractmethod
    def _tempered_interval(self, power: Floats, level: float) -> tuple[Floats, Floats]:
        """The credible interval when the likelihood is raised to ``power``."""

    @abstractmethod
    def _notes(self, level: float) -> list[str]:
        """What there is to say about the model and the prior."""

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """The limits of the equal-tailed credible interval. It is too narrow if the tails are heavy."""
        lower, upper = tails(level)
        return self.ppf(lower), self.ppf(upper)

    def robust_interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Limits for ω that allow for heavy tails. The command reports these.

        The likelihood is raised to the power 2/(κ − 1), at most 1, where κ is a cautious estimate of the
        kurtosis. The posterior's spread then matches that of the sum of squares over samples.
        """
        if np.isnan(self.check.likelihood_power).any():
            raise InputError("a robust interval needs the errors, and not only their sum of squares")
        return self._tempered_interval(self.check.likelihood_power, level)

    def exists(self, loss: str) -> bool:
        """Whether the posterior expected loss is finite, so that the estimator exists."""
        return 2 * self.shape > rule_of(loss).order

    @cached_property
    def check(self) -> ModelCheck:
        """Tests of the zero mean, the normal shape and independence. Each needs the raw data."""
        return self._checker() if self._checker else check_model(np.empty((*np.shape(self.ppf(0.5)), 0)))

    @property
    def model_fits(self) -> NDArray[np.bool_]:
        """False if the data reject the zero-mean normal model; ``check.message`` says why."""
        return self.check.fits

    @property
    def notes(self) -> tuple[str, ...]:
        """All that the command would say about these data, in sentences."""
        return self.notes_at(0.95)

    def notes_at(self, level: float) -> tuple[str, ...]:
        """The notes, for intervals of another level than 95%."""
        missing = [rule_of(loss).title for loss in LOSSES if not self.exists(loss)]
        absent = [f"The {title} estimator does not exist for so few values." for title in missing]
        return (*self._notes(level), *absent)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each sample and each loss whose estimator exists."""
        losses = [loss for loss in LOSSES if self.exists(loss)]
        lower, upper = self.interval(level)
        frame = pd.DataFrame(
            {
                "sample": np.repeat(np.arange(lower.size), len(losses)),
                "loss": losses * lower.size,
                "estimate": np.stack([self.estimate(loss) for loss in losses], axis=-1).ravel(),
                "posterior_risk": np.stack([self.risk(loss) for loss in losses], axis=-1).ravel(),
                "lower": np.repeat(lower, len(losses)),
                "upper": np.repeat(upper, len(losses)),
                "model_fits": np.repeat(self.model_fits, len(losses)),
            }
        )
        return frame if lower.ndim else frame.drop(columns="sample")

    def __repr__(self) -> str:
        heading = f"Posterior of ω under the {self.prior.name} prior, with 95% limits"
        return (
            f"{heading}\n{self.summary().to_string(index=False, max_rows=12)}\n{self.check.message}".strip()
        )

    def _rule(self, loss: str) -> Rule:
        rule = rule_of(loss)
        if not self.exists(loss):
            raise InputError(
                f"the estimator under {rule.title} loss does not exist: {self._needs(rule.order)}"
            )
        return rule

    def _needs(self, order: int) -> str:
        return (
            f"it needs n + c > {order}, but n = {self.size} and the {self.prior.name} prior has "
            f"c = {self.prior.c:g}; n must be at least {math.floor(order - self.prior.c) + 1}"
        )

    def _require_spread(self, total: ArrayLike) -> None:
        if np.any(np.equal(total, 0)):
            raise InputError(
                f"the posterior is improper: it needs S + d > 0, but the errors of a sample are all zero "
                f"(sum of squares S = 0) and the {self.prior.name} prior has d = 0"
            )


class Posterior(OmegaPosterior):
    r"""The posterior :math:`\omega^2 \sim \text{Gamma}(\alpha, \beta)`: α = (n + c)/2, rate β = S + d.

    :func:`fit` makes one from data. Make one directly when only n and S are known.

    Parameters
    ----------
    size
        The sample size n.
    sum_of_squares
        S, or an array with the S of each of many samples. Every method then returns an array of that
        shape, and broadcasts its argument against it.
    prior
        Jeffreys' prior by default.
    checker
        Called when the model check is first wanted.
    centre_known
        False if the errors were taken about their own mean, which ``size`` must already allow for.

    Examples
    --------
    >>> Posterior(20, [10.0, 40.0]).estimate("precautionary")
    array([1. , 0.5])
    """

    def __init__(
        self,
        size: int,
        sum_of_squares: ArrayLike,
        prior: Prior | None = None,
        checker: Callable[[], ModelCheck] | None = None,
        *,
        centre_known: bool = True,
    ) -> None:
        super().__init__(size, prior, checker)
        self._centre_known = centre_known
        squares = finite(sum_of_squares, "the sum of squares")
        if np.any(squares < 0):
            raise InputError(f"a sum of squares cannot be negative, but one is {squares.min():g}")
        self.sum_of_squares = squares[()]
        self.rate = squares + self.prior.d
        self._require_spread(self.rate)

    def estimate(self, loss: str = "entropy") -> Floats:
        """The Bayes estimate A/√β.

        With G(α) = Γ(α + ½)/Γ(α), A is G(α) under ``"squared_error"``, G(α − 1) under ``"quadratic"``,
        G(α − ½) under ``"entropy"`` and √α under ``"precautionary"`` loss.
        """
        return self._rule(loss).multiplier(self.shape) / np.sqrt(self.rate)

    def risk(self, loss: str = "entropy") -> Floats:
        """The posterior expected loss of the Bayes estimate. See also :func:`sampling_risk`."""
        rule = self._rule(loss)
        return rule.unit_risk(self.shape) / self.rate ** (rule.power / 2)

    def pdf(self, omega: ArrayLike) -> Floats:
        root = np.sqrt(self.rate)
        scaled = as_floats(omega, "omega") * root
        outside = (scaled < 0) | np.isinf(scaled)
        scaled = np.where(outside, 1.0, scaled)
        log_density = special.xlogy(2 * self.shape - 1, scaled) - scaled**2 - math.lgamma(self.shape)
        return np.where(outside, 0.0, 2 * root * np.exp(log_density))[()]

    def cdf(self, omega: ArrayLike) -> Floats:
        return special.gammainc(self.shape, self.rate * np.maximum(as_floats(omega, "omega"), 0) ** 2)

    def ppf(self, probability: ArrayLike) -> Floats:
        return np.sqrt(special.gammaincinv(self.shape, probabilities(probability)) / self.rate)

    def _tempered_interval(self, power: Floats, level: float) -> tuple[Floats, Floats]:
        shape, rate = (power * self.size + self.prior.c) / 2, power * self.sum_of_squares + self.prior.d
        if np.any(shape <= 0):
            raise InputError(f"tails this heavy leave the posterior improper under c = {self.prior.c:g}")
        lower, upper = (np.sqrt(special.gammaincinv(shape, tail) / rate) for tail in tails(level))
        return lower, upper

    def _notes(self, level: float) -> list[str]:
        said = notes.on_the_model(self.check, centre_known=self._centre_known, censored=False)
        if np.ndim(self.rate) or self.prior == jeffreys():
            return said
        if self.size == 0 or self.sum_of_squares == 0:
            return [*said, Caution("The data show no scatter, so the answer comes from the prior alone.")]
        suggested = math.sqrt(self.size / (2 * self.sum_of_squares))
        covered = float(self.coverage(suggested, level))
        return [*said, notes.on_the_prior(self.prior.name, suggested, covered, level)]

    def coverage(self, omega: ArrayLike, level: float = 0.95) -> Floats:
        """How often :meth:`interval` holds a true ``omega``, over normal samples of this size."""
        pull = self.prior.d * as_floats(omega, "omega")[..., None] ** 2
        ends = np.maximum(special.gammaincinv(self.shape, tails(level)) - pull, 0)
        below = special.gammainc(self.size / 2, ends)
        return below[..., 1] - below[..., 0]

    def predictive_pdf(self, x: ArrayLike) -> Floats:
        """The density of a new error: Student's t with 2α degrees of freedom and scale √(β/2α)."""
        decay = np.exp(-(self.shape + 0.5) * np.log1p(as_floats(x, "x") ** 2 / self.rate))
        return gamma_ratio(self.shape) / np.sqrt(np.pi * self.rate) * decay

    @property
    def log_evidence(self) -> Floats:
        """The log marginal likelihood, which only a proper prior defines."""
        self.prior.require_proper("the evidence")
        half_c = self.prior.c / 2
        constant = half_c * math.log(self.prior.d) - math.lgamma(half_c) - self.size / 2 * math.log(math.pi)
        return constant + math.lgamma(self.shape) - self.shape * np.log(self.rate)
