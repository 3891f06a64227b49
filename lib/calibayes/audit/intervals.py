"""How often an interval method covers the truth, over a grid of settings."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from calibayes.arguments import Rng, generator_of
from calibayes.audit.bounds import UNDECIDED, Rule
from calibayes.audit.quantities import Quantities
from calibayes.audit.scoring import Cell, Score, score_chunk
from calibayes.audit.study import Grid, Methods, Simulator, draw, label, named, settings_of, stages_to
from calibayes.results import Result
from calibayes.simulate import in_stages

_COLUMNS = (
    *("method", "quantity", "replications", "coverage", "coverage_se", "lower", "upper"),
    *("below", "above", "width", "width_se", "failures", "verdict"),
)


@dataclass(frozen=True)
class CoverageAudit(Result):
    """What :func:`coverage` found."""

    level: float
    tolerance: float
    table: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        """A row for each method, setting and quantity."""
        return self.table.copy()

    @property
    def notes(self) -> tuple[str, ...]:
        return ()


def coverage(
    simulate: Simulator,
    methods: Methods,
    grid: Grid = None,
    *,
    level: float = 0.95,
    tolerance: float = 0.015,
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
        Where to give up, if the number is not fixed. By default there are enough to clear an exact method.
    rng
        A seed or a NumPy generator.

    Returns
    -------
    CoverageAudit
        Its ``summary()`` has the columns ``method``, the grid's names, ``replications``, ``coverage``,
        ``coverage_se``, ``lower``, ``upper``, ``below``, ``above``, ``width`` (the mean), ``width_se``,
        ``failures`` and ``verdict``.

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
    methods, generator = named(methods), generator_of(rng)
    probe = np.random.default_rng(0)
    cells = [
        Cell(setting, Quantities.of(draw(simulate, probe, setting)[1]), tuple(methods))
        for setting in settings_of(grid, _COLUMNS)
    ]
    rows = len(methods) * sum(len(cell.quantities.names) for cell in cells)
    rule = Rule.plan(level, tolerance, rows, replications, max_replications)
    trial = partial(score_chunk, simulate, methods, level)
    scores = in_stages(trial, cells, stages_to(rule.looks), generator, review=partial(_still_open, rule))
    table = pd.DataFrame(
        row
        for name in methods
        for cell, score in zip(cells, scores, strict=True)
        for row in _rows(name, cell, score[name], rule)
    )
    return CoverageAudit(level, tolerance, table)


def _still_open(rule: Rule, cell: Cell, scores: dict[str, Score]) -> Cell | None:
    names = [
        name for name in cell.methods if UNDECIDED in rule.verdicts(scores[name].hits, scores[name].count)
    ]
    return cell._replace(methods=tuple(names)) if names else None


def _rows(method: str, cell: Cell, score: Score, rule: Rule) -> list[dict[str, Any]]:
    share, fitted = score.hits / score.count, score.hits + score.below + score.above
    lower, upper = rule.bounds(score.hits, score.count)
    with np.errstate(all="ignore"):
        width, square = score.widths / fitted
        width_se = np.sqrt(np.maximum(square - width**2, 0) / (fitted - 1))
    columns = {
        **({} if cell.quantities.is_number else {"quantity": cell.quantities.names}),
        "replications": [score.count] * len(share),
        "coverage": share,
        "coverage_se": np.sqrt(share * (1 - share) / score.count),
        "lower": lower,
        "upper": upper,
        "below": score.below / score.count,
        "above": score.above / score.count,
        "width": width,
        "width_se": width_se,
        "failures": score.count - fitted,
        "verdict": rule.verdicts(score.hits, score.count).tolist(),
    }
    setting = {name: label(value) for name, value in cell.setting.items()}
    return [
        {"method": method, **setting, **dict(zip(columns, values, strict=True))}
        for values in zip(*columns.values(), strict=True)
    ]
