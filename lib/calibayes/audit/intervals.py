"""How often an interval method covers the truth, over a grid of settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibayes.arguments import Rng
from calibayes.audit import study
from calibayes.audit.bounds import Rule
from calibayes.audit.quantities import Quantities
from calibayes.audit.result import CALIBRATED, TOLERANCE, TOO_NARROW, TOO_WIDE, UNDECIDED, Audit, counted
from calibayes.audit.study import Cell, Fits, Grid, Method, Methods, Simulator
from calibayes.results import Floats
from calibayes.simulate import in_stages

_BY_GRAVITY = (TOO_NARROW, TOO_WIDE, UNDECIDED, CALIBRATED)
_COLUMNS = (
    *("replications", "coverage", "coverage_se", "lower", "upper"),
    *("below", "above", "width", "width_se", "failures", "verdict"),
)


@dataclass(frozen=True, repr=False, eq=False)
class CoverageAudit(Audit):
    """What :func:`coverage` found.

    After ``method``, the grid's names and perhaps ``quantity``, the summary has these columns.

    - ``replications``, and the ``failures`` among them.
    - ``coverage``, with its standard error and its bounds ``lower`` and ``upper``.
    - ``below`` and ``above``: the shares in which the truth lay below and above the interval.
    - ``width``: the mean width, with its standard error.
    - ``verdict``: "calibrated", "too narrow", "too wide" or "undecided".
    """

    level: float
    tolerance: float

    @property
    def accepted(self) -> str:
        """The coverages that count as calibrated, in words."""
        least, most = max(self.level - self.tolerance, 0), min(self.level + self.tolerance, 1)
        return f"{100 * least:g}% to {100 * most:g}%"

    @property
    def answer(self) -> str:
        sentences = []
        for method, rows in self._by_method():
            if (rows["failures"] == rows["replications"]).all():
                sentences.append(f"{method} gives no interval: every fit failed.")
                continue
            # The figure to quote is the worst of the gravest verdict.
            gravest = rows[rows["verdict"] == min(rows["verdict"], key=_BY_GRAVITY.index)]
            worst = gravest.loc[(gravest["coverage"] - self.level).abs().idxmax()]
            sentences.append(
                f"{method} is {counted(rows['verdict'])}: {'at worst ' if len(rows) > 1 else ''}its "
                f"{100 * self.level:g}% intervals cover {worst['coverage']:.1%} of the time{worst['where']}."
            )
        return " ".join(sentences)

    @property
    def notes(self) -> tuple[str, ...]:
        notes: list[str] = [*self._failure_notes("A failed fit counts as a miss.")]
        if undecided := (self._table["verdict"] == UNDECIDED).sum():
            which = f" of {undecided:,} of {len(self._table):,} rows" if len(self._table) > 1 else ""
            notes.append(
                f"The bounds{which} reach both inside and outside {self.accepted}. "
                "More replications decide that, unless the coverage is at the edge."
            )
        if self.level + self.tolerance >= 1:
            notes.append(
                f"At this level the tolerance is lax: any coverage from {self.accepted} counts as calibrated."
            )
        return tuple(notes)


def coverage(
    simulate: Simulator,
    methods: Methods,
    grid: Grid = None,
    *,
    level: float = 0.95,
    tolerance: float = TOLERANCE,
    replications: int | None = None,
    max_replications: int | None = None,
    rng: Rng = None,
) -> CoverageAudit:
    """Measure how often intervals cover the truth, and judge that against their level.

    Parameters
    ----------
    simulate
        ``simulate(rng, **setting)`` returns one data set and its truth. The truth is a number, an array,
        or a mapping from names to either. With several quantities the summary gains a column ``quantity``.
    methods
        ``method(data, level)`` returns ``(lower, upper)``, or a mapping of such pairs if the truth is a
        mapping. Give one function, or a mapping from names to several, which then see the same data sets.
        A method with a parameter ``rng`` gets a seeded generator. Its warnings are silenced.
        A fit that raises or gives NaN is counted under ``failures``, and as a miss.
    grid
        A mapping from names to lists, of which every combination is tried, or a list of settings.
    level
        The level that the methods are asked for.
    tolerance
        A method is calibrated if its coverage is within this of ``level``.
    replications
        A fixed number of data sets for each setting. By default each method stops at each setting once its
        verdict is decided.
    max_replications
        Where to give up, if the number is not fixed. By default there are enough to clear a method
        that is exact, or within a third of the tolerance.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> def simulate(rng, n):
    ...     return rng.normal(3.0, 1.0, n), 3.0
    >>> def normal(x, level):
    ...     half = 1.96 * x.std(ddof=1) / len(x) ** 0.5
    ...     return x.mean() - half, x.mean() + half
    >>> coverage(simulate, normal, {"n": [3, 100]}, rng=1).summary()["verdict"].tolist()
    ['too narrow', 'calibrated']
    """
    methods = study.named(methods)
    cells = study.cells_of(simulate, methods, grid, _COLUMNS)
    rule = Rule.plan(level, tolerance, study.rows_in(cells), replications, max_replications)
    trial = partial(_score_chunk, simulate, methods, level)
    scores = in_stages(trial, cells, study.stages_to(rule.looks), rng, review=partial(_still_open, rule))
    return CoverageAudit(*study.tabulate(cells, scores, partial(_measured, rule)), level, tolerance)


@dataclass(frozen=True)
class _Score:
    """The record of one method in one cell. The last axis of each array runs over the quantities."""

    count: int
    #: How often the truth lay inside, below and above the interval.
    places: NDArray[np.int64]
    #: The sum of the widths, and that of their squares.
    widths: Floats
    cause: str

    @classmethod
    def of(cls, truths: Floats, fits: Fits) -> _Score:
        failed = np.full((2, truths.shape[1]), np.nan)
        lower, upper = np.array([failed if ends is None else ends for ends in fits.results]).swapaxes(0, 1)
        valid = lower <= upper
        places = [(lower <= truths) & (truths <= upper), valid & (truths < lower), valid & (truths > upper)]
        with np.errstate(all="ignore"):
            widths = np.where(lower < upper, upper - lower, 0.0)
            sums = np.sum([widths, widths**2], axis=1)
        invalid = "" if valid.all() else "an end was NaN, or the lower end lay above the upper"
        return cls(len(truths), np.sum(places, axis=1), sums, next(iter(fits.errors), invalid))

    def __add__(self, other: _Score) -> _Score:
        places, widths = self.places + other.places, self.widths + other.widths
        return _Score(self.count + other.count, places, widths, self.cause or other.cause)


def _ends(method: Method, level: float, quantities: Quantities, data: Any) -> Floats:
    ends = quantities.columns(method(data, level))
    if len(ends) != 2:
        raise ValueError(f"an interval has two ends, not {len(ends)}")
    return ends


def _score_chunk(
    simulate: Simulator,
    methods: Mapping[str, Method],
    level: float,
    cell: Cell,
    count: int,
    generator: np.random.Generator,
) -> dict[str, _Score]:
    # A method's own randomness leaves the data sets, and so the other methods, as they are.
    seed = int(generator.integers(2**63))
    fits = {
        name: partial(_ends, study.seeded(methods[name], seed), level, cell.quantities)
        for name in cell.methods
    }
    truths, outcomes = study.replicate(simulate, cell, fits, count, generator)
    return {name: _Score.of(truths, outcome) for name, outcome in outcomes.items()}


def _still_open(rule: Rule, cell: Cell, scores: dict[str, _Score]) -> Cell | None:
    names = tuple(n for n in cell.methods if UNDECIDED in rule.verdicts(scores[n].places[0], scores[n].count))
    return cell._replace(methods=names) if names else None


def _measured(rule: Rule, score: _Score) -> dict[str, Any]:
    hits, fitted = score.places[0], score.places.sum(axis=0)
    share, below, above = score.places / score.count
    with np.errstate(all="ignore"):
        width, square = score.widths / fitted
        width_se = np.sqrt(np.maximum(square - width**2, 0) / (fitted - 1))
    values = (
        *(np.full(len(hits), score.count), share, np.sqrt(share * (1 - share) / score.count)),
        *rule.bounds(hits, score.count),
        *(below, above, width, width_se, score.count - fitted, rule.verdicts(hits, score.count)),
    )
    return dict(zip(_COLUMNS, values, strict=True))
