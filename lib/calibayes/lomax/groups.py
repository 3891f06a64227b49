"""The data of each group, checked, and the two sums through which they enter the likelihood."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibayes import arguments
from calibayes.errors import InputError
from calibayes.results import Floats
from calibayes.sums import condense

MAX_GROUPS = 10_000
MAX_VALUES = 50_000_000
LEAST_FOR_A_TAIL = 2
WHOLE_LOSS = "A value is the whole loss, so add the deductible to a payment that is net of it."

Samples = Mapping[Any, ArrayLike] | Sequence[ArrayLike]


@dataclass(frozen=True, eq=False)
class Group:
    """One group's values in their order, which of them are censored, and their deductibles.

    If there is a threshold, all amounts are excesses over it, and `left_out` values did not exceed it.
    """

    name: Hashable
    values: Floats
    censored: NDArray[np.bool_]
    deductibles: Floats
    years: float | None = None
    left_out: int = 0

    @cached_property
    def observed(self) -> Floats:
        """The uncensored values, sorted."""
        return np.sort(self.values[~self.censored])

    @cached_property
    def limits(self) -> Floats:
        """The censored values, sorted."""
        return np.sort(self.values[self.censored])

    @cached_property
    def entries(self) -> Floats:
        """The deductibles above zero, sorted."""
        return np.sort(self.deductibles[self.deductibles > 0])

    @property
    def events(self) -> int:
        """The number of uncensored values."""
        return len(self.observed)

    @property
    def has_tail(self) -> bool:
        """Whether there are enough uncensored values for a generalised Pareto law of its own."""
        return self.events >= LEAST_FOR_A_TAIL

    @property
    def least_deductible(self) -> float:
        return float(self.entries[0]) if len(self.entries) == len(self.values) else 0.0

    @property
    def greatest_deductible(self) -> float:
        return float(self.entries[-1]) if len(self.entries) else 0.0

    @cached_property
    def log_range(self) -> tuple[float, float]:
        """The logarithms of the least and the greatest value."""
        return float(np.log(self.values.min())), float(np.log(self.values.max()))

    def at_risk(self) -> NDArray[np.intp]:
        """For each uncensored value, how many were past their deductible and not yet ended."""
        waiting = len(self.entries) - np.searchsorted(self.entries, self.observed, side="right")
        running = len(self.limits) - np.searchsorted(self.limits, self.observed)
        return np.arange(self.events, 0, -1) + running - waiting

    def above(self, threshold: float) -> Group:
        """The excesses over a threshold."""
        kept = self.values > threshold
        deductibles = np.maximum(self.deductibles[kept] - threshold, 0)
        left_out = self.left_out + len(kept) - len(deductibles)
        excesses = self.values[kept] - threshold
        return Group(self.name, excesses, self.censored[kept], deductibles, self.years, left_out)

    def sums(self, log_rate: Floats) -> tuple[Floats, Floats]:
        """At each log rate: ln S = ln Σ ln(1 + λx), and Σ ln(λx / (1 + λx)) over the uncensored values."""
        log_values, weights = self._condensed_logs
        # Further left both sums are linear in the log rate, and S would in the end underflow.
        held = np.maximum(log_rate, -self.log_range[1] - 40)
        z = held[:, None] + log_values
        shared = np.log1p(np.exp(-np.minimum(np.abs(z), 300)))
        total, odds = (np.maximum(z, 0) + shared) @ weights[:, 0], (np.minimum(z, 0) - shared) @ weights[:, 1]
        rest = log_rate - held
        return np.log(total) + rest, odds + rest * self.events

    def condensed(self, rule: Callable[[Floats], tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        """Points by a rule, with weights for two sums: values less deductibles, and uncensored values."""
        kinds = [(self.observed, (1, 1)), (self.limits, (1, 0)), (self.entries, (-1, 0))]
        parts = [(*rule(amounts), signs) for amounts, signs in kinds if len(amounts)]
        return (
            np.concatenate([points for points, _, _ in parts]),
            np.concatenate([np.outer(weights, signs) for _, weights, signs in parts]),
        )

    @cached_property
    def _condensed_logs(self) -> tuple[Floats, Floats]:
        return self.condensed(lambda amounts: condense(np.log(amounts)))


def as_groups(
    samples: Samples,
    censored: Samples | None = None,
    threshold: float | None = None,
    deductibles: Samples | None = None,
    years: float | Mapping[Any, float] | None = None,
) -> list[Group]:
    """Check the data, and take the excesses over the threshold if there is one."""
    named = _by_name(samples)
    flags, floors = (_by_name({} if given is None else given) for given in (censored, deductibles))
    if not 1 <= len(named) <= MAX_GROUPS:
        raise InputError(f"There are {len(named):,} groups; a fit takes from 1 to {MAX_GROUPS:,}.")
    for what, given in (("Censoring", flags), ("A deductible", floors)):
        if unknown := [name for name in given if name not in named]:
            raise InputError(f"{what} is given for {unknown[0]!r}, which is not one of the groups.")
    if threshold is not None and not (isinstance(threshold, Real) and np.isfinite(threshold)):
        raise InputError(f"The threshold must be a finite number, not {threshold!r}.")
    values = {name: _numbers(f"The values of group {name!r}", sample) for name, sample in named.items()}
    if sum(map(len, values.values())) > MAX_VALUES:
        raise InputError(f"A fit takes at most {MAX_VALUES:,} values.")
    if threshold is None:
        _require_positive(values)
    groups = [
        Group(
            name,
            x,
            _flags(name, flags.get(name), len(x)),
            _deductibles(name, floors.get(name), x),
            _years(name, years),
        )
        for name, x in values.items()
    ]
    groups = [group.above(threshold or 0.0) for group in groups]
    if empty := [g.name for g in groups if len(g.values) and (g.values == g.deductibles).all()]:
        raise InputError(
            f"Every value of group {empty[0]!r} equals its deductible, which leaves nothing to fit."
        )
    return groups


def _by_name(samples: Samples) -> dict[Hashable, Any]:
    if not isinstance(samples, Iterable):
        raise InputError(f"Pass groups and their censoring as {{'name': values}}, not {samples!r}.")
    # A data frame is no Mapping, but its items are its columns.
    return dict(samples.items() if hasattr(samples, "items") else enumerate(samples))


def _numbers(what: str, sample: ArrayLike) -> Floats:
    values = arguments.finite(sample, what)
    if values.ndim != 1:
        raise InputError(f"{what} must be a flat list. Pass groups as {{'name': values}}.")
    return values


def _deductibles(name: Hashable, given: ArrayLike | None, values: Floats) -> Floats:
    if given is None:
        return np.broadcast_to(-np.inf, values.shape)
    floors = _numbers(
        f"The deductibles of group {name!r}", np.full(len(values), given) if np.isscalar(given) else given
    )
    if len(floors) != len(values):
        raise InputError(f"Group {name!r} has {len(values):,} values but {len(floors):,} deductibles.")
    if len(bad := np.flatnonzero(floors < 0)):
        raise InputError(f"A deductible cannot be negative, but group {name!r} has {floors[bad[0]]:.15g}.")
    if len(bad := np.flatnonzero(values < floors)):
        raise InputError(
            f"Group {name!r} has {len(bad):,} value(s) below their deductible: the first, at index "
            f"{bad[0]}, is {values[bad[0]]:.15g} against {floors[bad[0]]:.15g}. {WHOLE_LOSS}"
        )
    return floors


def _years(name: Hashable, given: float | Mapping[Any, float] | None) -> float | None:
    years = given.get(name) if isinstance(given, Mapping) else given
    if given is not None and not (isinstance(years, Real) and 0 < years < np.inf):
        raise InputError(f"The record of group {name!r} must last a positive number of years, not {years!r}.")
    return years


def _flags(name: Hashable, flags: ArrayLike | None, size: int) -> NDArray[np.bool_]:
    if flags is None:
        return np.zeros(size, dtype=bool)
    codes = _numbers(f"The censoring flags of group {name!r}", flags)
    if len(codes) != size:
        raise InputError(f"Group {name!r} has {size:,} values but {len(codes):,} censoring flags.")
    if len(other := codes[(codes != 0) & (codes != 1)]):
        raise InputError(
            f"Censoring in group {name!r} has the code {other[0]:g}. "
            "Use 1 or True for a censored value, and 0 or False for an observed one."
        )
    return codes == 1


def _require_positive(values: Mapping[Hashable, Floats]) -> None:
    if names := [name for name, x in values.items() if (x <= 0).any()]:
        zeros = sum(int((values[name] == 0).sum()) for name in names)
        negatives = sum(int((values[name] < 0).sum()) for name in names)
        raise InputError(
            f"Values must be positive, but {zeros + negatives} are not: "
            f"{zeros} zero and {negatives} negative, the first in group {names[0]!r}. "
            "One zero makes the posterior improper. "
            "Set a threshold (0 will do) to fit the values above it."
        )
