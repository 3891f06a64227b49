"""The result of a fit."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from calibayes.errors import InputError
from calibayes.lomax import notes, risk, yearly
from calibayes.lomax.density import Density
from calibayes.lomax.distribution import Distribution, Law, check_layer, estimates_frame
from calibayes.lomax.groups import Group
from calibayes.lomax.joint import Joint
from calibayes.lomax.priors import Prior
from calibayes.lomax.shared import SharedModel
from calibayes.lomax.tail import OwnJoint
from calibayes.results import Caution, Result, Tabular

if TYPE_CHECKING:
    import pandas as pd


class Tail(Tabular):
    """One group's own generalised Pareto law, in the terms of Coles (2001).

    Attributes
    ----------
    xi, sigma
        The distributions of the shape ξ and the scale σ. The tail is bounded if ξ is negative,
        and has no mean if ξ is 1 or more.
    """

    def __init__(self, joint: OwnJoint) -> None:
        self.joint = joint
        self.xi: Law = risk.Xi(joint)
        self.sigma = Distribution(risk.LogSigma(joint))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """The median and interval of each parameter."""
        return estimates_frame(
            [{"parameter": n, **getattr(self, n).estimate(level)} for n in ("xi", "sigma")]
        )

    def __repr__(self) -> str:
        return f"ξ: {self.xi!r}\nσ: {self.sigma!r}"


_Item = TypeVar("_Item", Distribution, Tail)


class ByGroup(Mapping[Any, _Item], Tabular):
    """Distributions by group name, computed when asked for."""

    def __init__(self, names: Sequence[Hashable], make: Callable[[int], _Item]) -> None:
        self._index = {name: index for index, name in enumerate(names)}
        self._make: Callable[[int], _Item] = make

    def __getitem__(self, name: Hashable) -> _Item:
        return self._make(self._index[name])

    def __contains__(self, name: object) -> bool:
        return name in self._index

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each group's median and interval."""
        import pandas as pd

        frames = [item.summary(level) for item in self.values()]
        frame = pd.concat(frames, ignore_index=True)
        frame.insert(0, "group", [name for name in self for _ in range(len(frames[0]))])
        return frame

    def __repr__(self) -> str:
        return self.summary().drop(columns="median").to_string(index=False, max_rows=60)


class Posterior(Result):
    """What the data say about each group's tail, and about the paper's Lomax laws with a shared rate.

    Each distribution has ``pdf``, ``cdf``, ``sf``, ``ppf``, ``median()`` and ``interval(level)``.

    Attributes
    ----------
    groups
        The data that were fitted.
    threshold, moved_from
        Where the fit starts, and the threshold that was given if rounding moved it.
    risk
        The model of the risk figures: ``"own"`` or ``"shared"``.

    Examples
    --------
    With shape and scale one, the chance of a value above 9 is a tenth, and the layer from 0 to 9 costs ln 10:

    >>> import numpy as np
    >>> from calibayes import lomax
    >>> posterior = lomax.fit({"fire": np.random.default_rng(1).pareto(1, 100_000)}, years=1000)
    >>> round(posterior.exceedance(9)["fire"].median(), 2)
    0.1
    >>> round(posterior.layer_cost(0, 9)["fire"].median(), 1)
    2.3
    >>> round(posterior.return_level(0.1)["fire"].median())
    9
    """

    def __init__(
        self,
        groups: list[Group],
        prior: Prior,
        threshold: float | None,
        risk: str,
        moved_from: float | None = None,
    ) -> None:
        self.groups, self.prior, self.threshold, self.risk = groups, prior, threshold, risk
        self.origin, self.moved_from = threshold or 0.0, moved_from
        self._names = [group.name for group in groups]
        self._own: dict[int, OwnJoint] = {}

    @property
    def tail(self) -> ByGroup[Tail]:
        """Each group's own generalised Pareto parameters, ``xi`` and ``sigma``."""
        return ByGroup(self._names, lambda index: Tail(self.own_joint(index)))

    @property
    def log_rate(self) -> Density:
        """ln λ, in the paper's model."""
        return self._shared.log_rate

    @property
    def rate(self) -> Distribution:
        """λ, in the paper's model."""
        return Distribution(self.log_rate)

    @property
    def scale(self) -> Distribution:
        """1/λ, in the paper's model."""
        return Distribution(self.log_rate, sign=-1)

    @property
    def shape(self) -> ByGroup[Distribution]:
        """Each group's α, in the paper's model. Moments of this order and above are infinite."""
        return ByGroup(
            self._names, lambda i: Distribution(risk.LogInverseShape(self._shared.joint(i)), sign=-1)
        )

    @property
    def predictive(self) -> ByGroup[Distribution]:
        """Each group's next value, with the uncertainty of the parameters included."""
        return self._each(lambda i: risk.LogPredictive(self.joint(i)), self.origin)

    @property
    def predictive_above_deductibles(self) -> ByGroup[Distribution]:
        """Each group's next value among those that :attr:`frequency` counts."""
        return self._each(lambda i: risk.LogPredictive(self.joint(i), self._log_base(i)), self.origin)

    def quantile(self, probability: float) -> ByGroup[Distribution]:
        """For each group, the posterior of the amount that a value stays below with this probability."""
        if not 0 < probability < 1:
            raise InputError(
                f"A quantile's probability must lie strictly between 0 and 1, not {probability:g}."
            )
        return self._each(lambda i: risk.LogQuantile(self.joint(i), -math.log1p(-probability)), self.origin)

    def exceedance(self, value: float) -> ByGroup[Distribution]:
        """For each group, the posterior of the chance that one value exceeds this one."""
        self._check_value(value)
        return self._each(lambda i: risk.LogChance(self.joint(i), self._log_excess(value)))

    def layer_cost(self, lower: float, upper: float) -> ByGroup[Distribution]:
        r"""For each group, the posterior of the expected part of one value that lies between two amounts.

        .. math:: E \min\{(X - d)_+,\ t - d\} = \int_d^t P(X > x)\,dx
        """
        # A layer may start at the threshold as given. Every value fills its part below the moved one.
        start = max(lower, self.origin) if lower == self.moved_from else lower
        check_layer(start, upper, self.origin)
        ends = self._log_excess(start), self._log_excess(upper)
        return self._each(lambda i: risk.LogCost(self.joint(i), *ends), start - lower)

    @property
    def frequency(self) -> ByGroup[Distribution]:
        """Each group's number of values a year above the threshold and all its deductibles."""
        return self._each(self.frequencies.__getitem__)

    def return_level(self, period: float) -> ByGroup[Distribution]:
        """For each group, the posterior of the amount that is exceeded once in so many years on average.

        This and the other yearly figures include the uncertainty of :attr:`frequency`.
        """
        for group, frequency in zip(self.groups, self.frequencies, strict=True):
            spacing = frequency.years / frequency.count
            if not spacing < period < math.inf:
                raise InputError(
                    "A return period must be finite and longer than the spacing of exceedances, not "
                    f"{period:g}. Group {group.name!r} has a value above "
                    f"{self.origin + group.greatest_deductible:.15g} once in {spacing:.4g} years, and a "
                    "more frequent level lies below that, outside the fit."
                )
        return self._each(
            lambda i: yearly.LogReturnLevel(self.joint(i), self.frequencies[i], period, self._log_base(i)),
            self.origin,
        )

    def yearly_exceedances(self, value: float) -> ByGroup[Distribution]:
        """For each group, the posterior of how many values a year exceed this one."""
        self._check_value(value)
        log_excess = self._log_excess(value)
        return self._yearly(value, lambda joint, log_base: risk.LogChance(joint, log_excess, log_base))

    def yearly_cost(self, lower: float, upper: float) -> ByGroup[Distribution]:
        """For each group, the posterior of a layer's expected cost in a year."""
        if self.moved_from is not None and lower < self.origin:
            raise InputError(
                f"A layer's yearly cost cannot start at {lower:.15g}: the values are rounded, so those that "
                f"were fitted stand for amounts above {self.origin:.15g}. Start the layer there."
            )
        check_layer(lower, upper, self.origin)
        ends = self._log_excess(lower), self._log_excess(upper)
        return self._yearly(lower, lambda joint, log_base: risk.LogCost(joint, *ends, log_base))

    @cached_property
    def cautions(self) -> tuple[Caution, ...]:
        """The notes that undermine the risk figures."""
        return tuple(notes.cautions(self))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """All that the command would say about these data, in sentences."""
        return (*self.cautions, *notes.remarks(self))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Medians and equal-tailed intervals of the paper's parameters, then of each group's ξ and σ."""
        laws: list[tuple[str, Hashable, Law]] = [("rate", "", self.rate), ("scale", "", self.scale)]
        rows = [{"parameter": name, "group": group, **law.estimate(level)} for name, group, law in laws]
        rows += [{"parameter": "shape", "group": g, **law.estimate(level)} for g, law in self.shape.items()]
        if self.risk == "own":
            for group in (g.name for g in self.groups if g.has_tail):
                tail = self.tail[group]
                rows.append({"parameter": "xi", "group": group, **tail.xi.estimate(level)})
                rows.append({"parameter": "sigma", "group": group, **tail.sigma.estimate(level)})
        return estimates_frame(rows)

    def __repr__(self) -> str:
        table = self.summary().drop(columns="median").to_string(index=False, max_rows=60)
        return "\n".join([f"Lomax posterior, {self.prior.name} prior", table, *self.notes])

    def joint(self, index: int) -> Joint:
        """A group's posterior in the model of the risk figures.

        :meta private:
        """
        return self.own_joint(index) if self.risk == "own" else self._shared.joint(index)

    def own_joint(self, index: int) -> OwnJoint:
        """:meta private:"""
        if index not in self._own:
            self._own[index] = OwnJoint(self.groups[index])
        return self._own[index]

    @cached_property
    def _shared(self) -> SharedModel:
        return SharedModel(self.groups, self.prior)

    @cached_property
    def frequencies(self) -> list[yearly.LogFrequency]:
        """:meta private:"""
        return [yearly.LogFrequency.of(group) for group in self.groups]

    def _each(self, log_law: Callable[[int], Law], shift: float = 0.0) -> ByGroup[Distribution]:
        return ByGroup(self._names, lambda index: Distribution(log_law(index), shift=shift))

    def _yearly(self, start: float, each: Callable[[Joint, float], risk.Figure]) -> ByGroup[Distribution]:
        frequencies = self.frequencies
        group = max(self.groups, key=lambda group: group.greatest_deductible)
        if start - self.origin < group.greatest_deductible:
            raise InputError(
                f"A yearly figure cannot start at {start:.15g}: the record of group {group.name!r} is "
                "complete only above its greatest deductible, "
                f"{self.origin + group.greatest_deductible:.15g}."
            )

        def total(index: int) -> Law:
            joint = self.joint(index)
            return yearly.LogYearlyTotal(joint, frequencies[index], each(joint, self._log_base(index)))

        return self._each(total)

    def _check_value(self, value: float) -> None:
        if not self.origin < value < math.inf:
            raise InputError(f"A value to exceed must be finite and above {self.origin:g}, not {value:g}.")

    def _log_excess(self, value: float) -> float:
        return math.log(value - self.origin) if value > self.origin else -math.inf

    def _log_base(self, index: int) -> float:
        return self._log_excess(self.origin + self.groups[index].greatest_deductible)
