"""Searching ranges of settings for the lowest coverage, which is then measured on fresh draws."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from calibayes.arguments import Rng, finite, generator_of, whole
from calibayes.audit.bounds import Rule
from calibayes.audit.intervals import CoverageAudit, coverage
from calibayes.audit.result import TOLERANCE
from calibayes.audit.study import Method, Simulator, named
from calibayes.errors import InputError, listing
from calibayes.results import Floats

Point = tuple[float, ...]

# Each round has the same number of fits, and this share of the first round's number of settings.
_ROUNDS = (1, 1 / 4, 1 / 12, 1 / 32)
# How far a new setting may lie from a survivor, as a share of the range, in the second and third round.
_REACH = {1: 0.1, 2: 0.03}


@dataclass(frozen=True, repr=False, eq=False)
class WorstCase(CoverageAudit):
    """What :func:`worst_case` found. Its summary is a row of :func:`coverage`, from the fresh draws."""

    #: The worst setting that was found, with the fixed values. ``simulate(rng, **setting)`` draws from it.
    setting: dict[str, Any]
    #: Each setting that was tried, with its ``replications``, ``coverage`` and ``failures`` in the search.
    search: pd.DataFrame

    @property
    def coverage(self) -> float:
        """The coverage there. Of several quantities, it is that of the worst in the search."""
        return float(self._table["coverage"].iloc[0])

    @property
    def answer(self) -> str:
        row = self._table.iloc[0]
        return (
            f"Of {len(self.search):,} settings tried, {row['method']} did worst at {self.cases[0]}. On "
            f"{row['replications']:,} fresh data sets its {100 * self.level:g}% intervals cover "
            f"{self.coverage:.1%} of the time there ({row['lower']:.1%} to {row['upper']:.1%}), "
            f"which is {row['verdict']}."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(super().notes)
        if failing := (self.search["failures"] > 0).sum():
            notes.append(f"In the search, fits failed at {failing:,} of the settings, and counted as misses.")
        if self.passed:
            notes.append("A search can miss a narrow dip, so this does not prove that no setting is worse.")
        return tuple(notes)


def worst_case(
    simulate: Simulator,
    method: Method,
    ranges: Mapping[str, tuple[float, float]],
    fixed: Mapping[str, Any] | None = None,
    *,
    level: float = 0.95,
    tolerance: float = TOLERANCE,
    budget: int = 40_000,
    replications: int = 10_000,
    rng: Rng = None,
) -> WorstCase:
    """Find the setting at which an interval method covers least often.

    The search tries the corners and many settings inside them, then spends ever more fits on the worst and
    on their neighbours. Its winner was partly unlucky, so the coverage there is measured again.

    Parameters
    ----------
    simulate, method, level, tolerance, rng
        As for :func:`coverage`, with one method.
    ranges
        The lowest and highest value of each setting. If both are integers, only integers are tried.
    fixed
        The other arguments of ``simulate``.
    budget
        About how many fits the search may use.
    replications
        How many fresh data sets confirm the result.

    Examples
    --------
    >>> def simulate(rng, sd):
    ...     return rng.normal(0.0, sd), 0.0
    >>> def assumes_one(x, level):
    ...     return x - 1.96, x + 1.96
    >>> worst = worst_case(simulate, assumes_one, {"sd": (0.5, 2.0)}, budget=4000, rng=1)
    >>> round(worst.setting["sd"]), round(worst.coverage, 1)
    (2, 0.7)
    """
    methods, box, fixed = named(method), _Box.of(ranges), dict(fixed or {})
    if len(methods) > 1:
        raise InputError("worst_case takes one method, since each has a worst setting of its own.")
    if both := sorted(set(fixed) & {*ranges}):
        raise InputError(f"{listing(both)} cannot be both searched and fixed.")
    # A bad argument should not come to light only after the search.
    Rule.plan(level, tolerance, 1, replications, None)
    budget, generator = whole(budget, "budget", 100), generator_of(rng)

    def audit(points: list[Point], count: int) -> CoverageAudit:
        grid = [box.setting(point) | fixed for point in points]
        return coverage(
            simulate, methods, grid, level=level, tolerance=tolerance, replications=count, rng=generator
        )

    # For each point: its replications, hits and failures, with a column for each quantity.
    totals: dict[Point, Floats] = {}

    def lowest_coverage(point: Point) -> float:
        return float(np.min(totals[point][1] / totals[point][0]))

    first = math.isqrt(budget) // 2
    ranked = box.scattered(first, generator)
    for number, share in enumerate(_ROUNDS):
        points = ranked[: max(2, round(first * share))]
        if number in _REACH:
            survivors = points[: -(-len(points) // 2)]
            points = list(dict.fromkeys(survivors + box.near(survivors, _REACH[number], generator)))
        count = budget // (len(_ROUNDS) * len(points))
        by_setting = audit(points, count).summary().groupby(box.names, sort=False)
        for point, (_, rows) in zip(points, by_setting, strict=True):
            counts = np.array([rows["replications"], count * rows["coverage"], rows["failures"]])
            totals[point] = totals.get(point, 0) + counts
        ranked = sorted(points, key=lowest_coverage)

    worst = ranked[0]
    confirmed = audit([worst], replications)
    table = confirmed.summary().iloc[[totals[worst][1].argmin()]].reset_index(drop=True)
    search = pd.DataFrame(
        box.setting(point)
        | {"replications": int(count[0]), "coverage": lowest_coverage(point), "failures": int(failures.max())}
        for point, (count, _, failures) in totals.items()
    )
    causes = confirmed.causes if table["failures"].any() else {}
    return WorstCase(table, causes, level, tolerance, box.setting(worst) | fixed, search)


@dataclass(frozen=True)
class _Box:
    """The ranges, and ways to choose distinct points in them."""

    names: list[str]
    low: Floats
    high: Floats
    is_whole: list[bool]

    @classmethod
    def of(cls, ranges: Mapping[str, tuple[float, float]]) -> _Box:
        ends = finite(list(ranges.values()), "The ranges")
        if ends.shape[1:] != (2,) or (ends[:, 0] > ends[:, 1]).any():
            raise InputError(f"ranges must map each name to its lowest and highest value, not {ranges!r}.")
        is_whole = [all(isinstance(end, Integral) for end in pair) for pair in ranges.values()]
        return cls(list(ranges), ends[:, 0], ends[:, 1], is_whole)

    def setting(self, point: Point) -> dict[str, Any]:
        values = (int(value) if whole else value for value, whole in zip(point, self.is_whole, strict=True))
        return dict(zip(self.names, values, strict=True))

    def scattered(self, count: int, generator: np.random.Generator) -> list[Point]:
        """Corners, and a Latin hypercube. In a positive range, half of its points are on a log scale."""
        size = len(self.names)
        if 2**size <= count // 2:
            corners = np.array(list(product((0.0, 1.0), repeat=size)))
        else:
            corners = generator.integers(2, size=(count // 2, size)).astype(float)
        inner = count - len(corners)
        strata = generator.permuted(np.tile(np.arange(inner)[:, None], size), axis=0)
        shares = np.concatenate([corners, (strata + generator.random(strata.shape)) / inner])
        points = self.low * (1 - shares) + self.high * shares
        rows, positive = slice(len(corners), None, 2), self.low > 0
        low, high = self.low[positive], self.high[positive]
        points[rows, positive] = low * (high / low) ** shares[rows, positive]
        return self._distinct(points)

    def near(self, points: list[Point], reach: float, generator: np.random.Generator) -> list[Point]:
        centres = np.array(points)
        # Near the bottom of a positive range, the value itself sets the scale.
        scales = np.minimum(self.high - self.low, np.where(self.low > 0, 4 * centres, np.inf))
        return self._distinct(centres + reach * scales * generator.uniform(-1, 1, centres.shape))

    def _distinct(self, points: Floats) -> list[Point]:
        points = np.where(self.is_whole, points.round(), points).clip(self.low, self.high)
        return list(dict.fromkeys(map(tuple, points.tolist())))
