"""The result of a fit."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from calibayes.errors import InputError
from calibayes.lomax.density import Density
from calibayes.lomax.distribution import Distribution, check_layer
from calibayes.lomax.groups import Group
from calibayes.lomax.mixtures import Derived, Joint, LogPredictive
from calibayes.lomax.priors import Prior
from calibayes.lomax.shapes import ShapeIntegral, log_softplus
from calibayes.results import Floats, Tabular

if TYPE_CHECKING:
    import pandas as pd

_PANEL_REACH = 10.0  # standard deviations of a log shape that one panel of rates may move it by


class ByGroup(Mapping[Any, Distribution], Tabular):
    """Distributions by group name, computed when asked for."""

    def __init__(self, names: Sequence[Hashable], make: Callable[[int], Distribution]) -> None:
        self._index, self._make = {name: index for index, name in enumerate(names)}, make

    def __getitem__(self, name: Hashable) -> Distribution:
        return self._make(self._index[name])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each group's median and interval."""
        import pandas as pd

        return pd.DataFrame([{"group": name, **law.estimate(level)} for name, law in self.items()])

    def __repr__(self) -> str:
        return self.summary().to_string(index=False, max_rows=60)


class Posterior(Tabular):
    """The posterior of Lomax laws with a shared rate.

    Each distribution has ``pdf``, ``cdf``, ``sf``, ``ppf``, ``median()`` and ``interval(level)``.

    Attributes
    ----------
    rate, scale, log_rate
        The distributions of λ, 1/λ and ln λ.
    groups
        The data that were fitted.

    Examples
    --------
    With shape and scale one, the chance of a value above 9 is a tenth, and the layer from 0 to 9 costs ln 10:

    >>> from calibayes import lomax
    >>> posterior = lomax.fit({"fire": np.random.default_rng(1).pareto(1, 100_000)})
    >>> round(posterior.exceedance(9)["fire"].median(), 2)
    0.1
    >>> round(posterior.layer_cost(0, 9)["fire"].median(), 1)
    2.3
    """

    def __init__(self, groups: list[Group], prior: Prior, log_rate: Density, threshold: float | None) -> None:
        self.groups, self.prior, self.log_rate, self.threshold = groups, prior, log_rate, threshold
        self.rate, self.scale = Distribution(log_rate), Distribution(log_rate, sign=-1)
        self._names = [group.name for group in groups]
        self._origin = threshold or 0.0
        self._latest: dict[int, Joint] = {}

    @property
    def shape(self) -> ByGroup:
        """Each group's shape. Moments of this order and above are infinite."""
        return self._each(lambda joint: Distribution(Derived(joint, joint.table[0])))

    @property
    def predictive(self) -> ByGroup:
        """Each group's next value, with the uncertainty of the parameters included."""
        return self._each(lambda joint: Distribution(LogPredictive(joint), shift=self._origin))

    def exceedance(self, value: float) -> ByGroup:
        r"""For each group, the posterior of :math:`(1 + \lambda x)^{-\alpha}`, the chance of more."""
        if not self._origin < value < math.inf:
            raise InputError(f"A value to exceed must be finite and above {self._origin:g}, not {value:g}.")
        log_excess = math.log(value - self._origin)
        return self._falling(lambda u, v: -np.exp(np.minimum(v + log_softplus(u + log_excess), 700)))

    def quantile(self, probability: float) -> ByGroup:
        r"""For each group, the posterior of the quantile :math:`((1 - p)^{-1/\alpha} - 1)/\lambda`."""
        if not 0 < probability < 1:
            raise InputError(
                f"A quantile's probability must lie strictly between 0 and 1, not {probability:g}."
            )

        def log_quantile(u: Floats, v: Floats) -> Floats:
            log_reach = np.minimum(math.log(-math.log1p(-probability)) - v, 600)
            reach = np.exp(log_reach)
            return reach + log_reach + np.log(special.exprel(-reach)) - u

        return self._falling(log_quantile, self._origin)

    def layer_cost(self, lower: float, upper: float) -> ByGroup:
        r"""For each group, the posterior of the expected part of one value that lies between two amounts.

        .. math:: E \min\{(X - d)_+,\ t - d\} = \int_d^t (1 + \lambda x)^{-\alpha}\,dx
        """
        check_layer(lower, upper, self._origin)
        log_lower = math.log(lower - self._origin) if lower > self._origin else -math.inf
        log_upper, log_width = math.log(upper - self._origin), math.log(upper - lower)

        def log_cost(u: Floats, v: Floats) -> Floats:
            shape = np.exp(np.minimum(v, 600))
            log_span = log_softplus(log_width - np.logaddexp(-u, log_lower))
            # The integrand is measured against its value at the end that contributes most.
            end = np.where(shape < 1, log_upper, log_lower)
            anchor = np.logaddexp(-u, end) - shape * np.logaddexp(0, u + end)
            return anchor + log_span + np.log(special.exprel(-np.abs(1 - shape) * np.exp(log_span)))

        return self._falling(log_cost)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Medians and equal-tailed intervals of the rate, the scale and each shape."""
        import pandas as pd

        rows = [
            {"parameter": "rate", "group": "", **self.rate.estimate(level)},
            {"parameter": "scale", "group": "", **self.scale.estimate(level)},
        ]
        rows += [
            {"parameter": "shape", "group": name, **law.estimate(level)} for name, law in self.shape.items()
        ]
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        return (
            f"Lomax posterior, {self.prior.name} prior\n{self.summary().to_string(index=False, max_rows=60)}"
        )

    def _each(self, make: Callable[[Joint], Distribution]) -> ByGroup:
        return ByGroup(self._names, lambda index: make(self._joint(index)))

    def _joint(self, index: int) -> Joint:
        # Only the latest is kept, since the tables of many groups would not fit in memory together.
        if index not in (latest := self._latest):
            latest = self._latest = {index: Joint(*self._mixture, index)}
        return latest[index]

    def _falling(self, log_value: Callable[[Floats, Floats], Floats], shift: float = 0.0) -> ByGroup:
        """The laws of a quantity that falls as the shape rises, from its logarithm at (ln rate, ln shape)."""

        def make(joint: Joint) -> Distribution:
            return Distribution(Derived(joint, -log_value(joint.log_rate, joint.table[0])), -1, shift)

        return self._each(make)

    @cached_property
    def _mixture(self) -> tuple[Floats, Floats, ShapeIntegral]:
        """Rates so close together that no group's shape jumps from one to the next."""
        panels = self.log_rate.panels()
        # ln S moves no faster than the term of the smallest value does.
        moves = [
            np.diff(log_softplus(panels + g.log_range[0]))[:, 0] * math.sqrt(g.events) for g in self.groups
        ]
        log_rate, weight = self.log_rate.rule(np.ceil(np.max(moves, axis=0) / _PANEL_REACH).astype(int))
        log_sums = np.array([group.sums(log_rate)[0] for group in self.groups])
        return log_rate, weight, ShapeIntegral([group.events for group in self.groups], log_sums, self.prior)
