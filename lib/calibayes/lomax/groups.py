"""The data of each group, checked, and the two sums through which they enter the likelihood."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike, NDArray

from calibayes.errors import InputError
from calibayes.results import Floats

MAX_GROUPS = 10_000
MAX_VALUES = 50_000_000
_NODES = chebyshev.chebpts1(12)
_TO_WEIGHTS = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))

Samples = Mapping[Any, ArrayLike] | Sequence[ArrayLike]


@dataclass(frozen=True, eq=False)
class Group:
    """One group's values (excesses, if there is a threshold), and which of them are censored."""

    name: Hashable
    values: Floats
    censored: NDArray[np.bool_]

    @cached_property
    def events(self) -> int:
        """The number of uncensored values."""
        return len(self.values) - int(self.censored.sum())

    @cached_property
    def log_range(self) -> tuple[float, float]:
        """The logarithms of the least and the greatest value."""
        return float(np.log(self.values.min())), float(np.log(self.values.max()))

    def sums(self, log_rate: Floats) -> tuple[Floats, Floats]:
        """:func:`likelihood_sums` at each log rate."""
        return likelihood_sums(log_rate, *self._condensed, self.log_range[1])

    @cached_property
    def _condensed(self) -> tuple[Floats, Floats, Floats]:
        logs = np.log(self.values)
        (events, weights), (limits, more) = condense(logs[~self.censored]), condense(logs[self.censored])
        return np.append(events, limits), np.append(weights, more), np.append(weights, 0 * more)


def likelihood_sums(
    log_rate: Floats, log_values: Floats, weights: Floats, event_weights: Floats, largest: float | Floats
) -> tuple[Floats, Floats]:
    """ln S = ln Σ ln(1 + λx) over all values, and Σ ln(λx / (1 + λx)) over the uncensored ones.

    Rates and values lie along the last axis of their arrays. `largest` is the greatest log value.
    """
    # Further left both sums are linear in the log rate, and S would in the end underflow.
    held = np.maximum(log_rate, -largest - 40)
    z = held[..., None] + log_values[..., None, :]
    shared = np.log1p(np.exp(-np.minimum(np.abs(z), 300)))
    total = ((np.maximum(z, 0) + shared) @ weights[..., None])[..., 0]
    odds = ((np.minimum(z, 0) - shared) @ event_weights[..., None])[..., 0]
    rest = log_rate - held
    return np.log(total) + rest, odds + rest * event_weights.sum(axis=-1, keepdims=True)


def condense(points: Floats) -> tuple[Floats, Floats]:
    """Fewer points, with weights, that give the same sum of any function as smooth as ln(1 + exp(t)).

    Within each unit interval the function equals its Chebyshev interpolant to rounding error,
    so the cost of a likelihood no longer depends on the size of the sample.
    """
    if len(points) <= 10 * len(_NODES) or len(points) <= len(_NODES) * (np.ptp(points) + 1):
        return points, np.ones(len(points))
    offset = points - points.min()
    bins = offset.astype(np.intp)
    x = 2 * (offset - bins) - 1
    previous, current = x, np.ones_like(x)
    moments = []
    for _ in _NODES:
        moments.append(np.bincount(bins, current))
        previous, current = current, 2 * x * current - previous
    used = np.flatnonzero(moments[0])
    nodes = points.min() + used[:, None] + (_NODES + 1) / 2
    return nodes.ravel(), (np.transpose(moments)[used] @ _TO_WEIGHTS).ravel()


def as_groups(
    samples: Samples, censored: Samples | None = None, threshold: float | None = None
) -> list[Group]:
    """Check the data, and take the excesses over the threshold if there is one."""
    named, flags = _by_name(samples), _by_name({} if censored is None else censored)
    if not 1 <= len(named) <= MAX_GROUPS:
        raise InputError(f"There are {len(named):,} groups; a fit takes from 1 to {MAX_GROUPS:,}.")
    if unknown := [name for name in flags if name not in named]:
        raise InputError(f"Censoring is given for {unknown[0]!r}, which is not one of the groups.")
    if threshold is not None and not (isinstance(threshold, Real) and np.isfinite(threshold)):
        raise InputError(f"The threshold must be a finite number, not {threshold!r}.")
    values = {name: _numbers(name, sample) for name, sample in named.items()}
    if sum(map(len, values.values())) > MAX_VALUES:
        raise InputError(f"A fit takes at most {MAX_VALUES:,} values.")
    if threshold is None:
        _require_positive(values)
    groups = []
    for name, x in values.items():
        excess = x - (threshold or 0.0)
        groups.append(Group(name, excess[excess > 0], _flags(name, flags.get(name), len(x))[excess > 0]))
    return groups


def _by_name(samples: Samples) -> dict[Hashable, Any]:
    if not isinstance(samples, Iterable):
        raise InputError(f"Pass groups and their censoring as {{'name': values}}, not {samples!r}.")
    # A data frame is no Mapping, but its items are its columns.
    return dict(samples.items() if hasattr(samples, "items") else enumerate(samples))


def _numbers(name: Hashable, sample: ArrayLike) -> Floats:
    try:
        if np.iscomplexobj(sample):
            raise TypeError("it is complex")
        # A plain conversion would bring masked values back.
        if isinstance(sample, np.ma.MaskedArray):
            sample = np.ma.filled(sample.astype(float), np.nan)
        values = np.asarray(sample, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Group {name!r} holds something that is not a number: {error}.") from None
    if values.ndim != 1:
        raise InputError(f"Group {name!r} must be a flat list of values. Pass groups as {{'name': values}}.")
    if bad := int((~np.isfinite(values)).sum()):
        raise InputError(f"Group {name!r} has {bad:,} missing or infinite value(s).")
    return values


def _flags(name: Hashable, flags: ArrayLike | None, size: int) -> NDArray[np.bool_]:
    if flags is None:
        return np.zeros(size, dtype=bool)
    codes = _numbers(f"{name} (censoring)", flags)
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
