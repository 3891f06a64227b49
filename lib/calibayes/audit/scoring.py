"""Fitting each interval method to a chunk of data sets, and counting where the truth falls."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibayes.audit.quantities import Quantities
from calibayes.audit.study import Method, Setting, Simulator, cause_of, draw, takes_rng
from calibayes.results import Floats


class Cell(NamedTuple):
    """One setting of the grid, with the methods that are still on trial there."""

    setting: Setting
    quantities: Quantities
    methods: tuple[str, ...]


@dataclass(frozen=True)
class Score:
    """The record of one method in one cell. Each array has an entry for each quantity."""

    count: int
    hits: NDArray[np.int64]
    below: NDArray[np.int64]
    above: NDArray[np.int64]
    #: The sum of the widths, and that of their squares.
    widths: Floats
    #: Why the first failed fit failed.
    cause: str

    @classmethod
    def of(cls, truths: Floats, lower: Floats, upper: Floats, cause: str) -> Score:
        valid = lower <= upper
        below, above = valid & (truths < lower), valid & (truths > upper)
        widths = np.where(lower < upper, upper - lower, 0.0)
        if not cause and not valid.all():
            cause = "an end was NaN, or the lower end lay above the upper"
        counts = np.sum([valid & ~below & ~above, below, above], axis=1)
        return cls(len(truths), counts[0], counts[1], counts[2], np.sum([widths, widths**2], axis=1), cause)

    def __add__(self, other: Score) -> Score:
        return Score(
            self.count + other.count,
            self.hits + other.hits,
            self.below + other.below,
            self.above + other.above,
            self.widths + other.widths,
            self.cause or other.cause,
        )


def score_chunk(
    simulate: Simulator,
    methods: Mapping[str, Method],
    level: float,
    cell: Cell,
    count: int,
    generator: np.random.Generator,
) -> dict[str, Score]:
    # A method's own randomness leaves the data sets, and so the other methods, as they are.
    seed = generator.integers(2**63)
    fits = {name: methods[name] for name in cell.methods}
    fits |= {
        name: partial(fit, rng=np.random.default_rng(seed)) for name, fit in fits.items() if takes_rng(fit)
    }
    ends = {name: np.full((count, 2, len(cell.quantities.names)), np.nan) for name in fits}
    causes = dict.fromkeys(fits, "")
    truths: list[Any] = []
    last, is_number = cell.methods[-1], cell.quantities.is_number
    with warnings.catch_warnings(action="ignore"):
        for row in range(count):
            data, truth = draw(simulate, generator, cell.setting)
            truths.append(truth if is_number else deepcopy(truth))
            for name, fit in fits.items():
                # A method may change its data in place.
                own = data if name == last else deepcopy(data)
                try:
                    interval = fit(own, level)
                    if is_number:
                        ends[name][row, 0], ends[name][row, 1] = interval
                    else:
                        ends[name][row] = cell.quantities.columns(interval, rows=2)
                except Exception as error:
                    causes[name] = causes[name] or cause_of(error)
        table = cell.quantities.truths(truths)
        return {name: Score.of(table, ends[name][:, 0], ends[name][:, 1], causes[name]) for name in fits}
