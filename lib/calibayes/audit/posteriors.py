"""Simulation-based calibration: does the truth rank among a posterior's draws as one more draw would?"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from calibayes.arguments import Rng, whole
from calibayes.audit import study
from calibayes.audit.bands import BINS, POINTS, Counts, band
from calibayes.audit.quantities import Quantities
from calibayes.audit.ranking import Ranker
from calibayes.audit.result import CALIBRATED, RISK, TOLERANCE, TOO_NARROW, TOO_WIDE, Audit, counted
from calibayes.audit.study import Cell, Fits, Grid, Method, Methods, Simulator
from calibayes.errors import InputError
from calibayes.results import Caution, Floats
from calibayes.simulate import in_stages

BIASED, MISSHAPEN, UNRELIABLE = "biased", "misshapen", "unreliable"
MAX_REPLICATIONS = 10_000_000

_COLUMNS = ("replications", "draws", "bias", "bias_se", "spread", "spread_se", "failures", "verdict")
# A fault is named after a moment only if that moment is off by so many standard errors.
_CLEAR = 2.5
_FEW_DRAWS = 5
_VALUES_IN_MEMORY = 2**18
# The mean normal score of each bin. Their spread is a little under one.
_SCORES = -np.diff(np.exp(-(ndtri(np.arange(BINS + 1) / BINS) ** 2) / 2)) * BINS / np.sqrt(2 * np.pi)
_SCORES /= _SCORES.std()


@dataclass(frozen=True, repr=False, eq=False)
class RankAudit(Audit):
    """What :func:`ranks` found.

    After ``method``, the grid's names and perhaps ``quantity``, the summary has these columns.

    - ``replications``, and the ``failures`` among them.
    - ``draws``: how many draws of a fit were kept after thinning, on average.
    - ``bias``: about how many of its standard deviations the posterior lies above the truth.
    - ``spread``: about how wide it is, as a multiple of the right width. Both understate a gross fault.
    - ``verdict``: "calibrated" if the ranks stay in their band, and else "biased", "too narrow", "too wide"
      or "misshapen". It is "unreliable" if they stay in the band but over 1.5% of the fits failed.
    """

    _histograms: Counts

    def ecdf(self) -> pd.DataFrame:
        """For each ``row`` of the summary, the ``share`` of ranks below each ``rank``, with its band."""
        fitted = self._histograms.sum(axis=1)
        limits = np.array([band(int(count), RISK / len(fitted)) for count in fitted])
        counts = {
            "share": self._histograms.cumsum(axis=1)[:, :-1],
            "lower": limits[:, 0],
            "upper": limits[:, 1],
        }
        with np.errstate(invalid="ignore"):
            shares = {name: (values / fitted[:, None]).ravel() for name, values in counts.items()}
        rows, points = np.meshgrid(self._table.index, POINTS, indexing="ij")
        return pd.DataFrame({"row": rows.ravel(), "rank": points.ravel(), **shares})

    @property
    def answer(self) -> str:
        sentences = []
        for method, rows in self._by_method():
            faults = rows[rows["verdict"] != CALIBRATED]
            detail = "the truth ranks among its draws as one more draw would"
            if len(faults):
                worst = faults.loc[np.hypot(faults["bias"], np.log(faults["spread"])).fillna(np.inf).idxmax()]
                detail = f"{'at worst ' if len(faults) > 1 else ''}{_fault_in_words(worst)}{worst['where']}"
            sentences.append(f"{method} is {counted(rows['verdict'])}: {detail}.")
        return " ".join(sentences)

    @property
    def notes(self) -> tuple[str, ...]:
        notes: list[str] = [*self._failure_notes("The ranks are those of the other fits.")]
        for method, rows in self._by_method():
            if (rows["draws"] < _FEW_DRAWS).any():
                worst = rows.loc[rows["draws"].idxmin()]
                notes.append(
                    Caution(
                        f"A fit of {method} gives only {worst['draws']:.1f} nearly independent draws"
                        f"{worst['where']}. So few can hide a fault, and a chain that has not mixed looks "
                        "too narrow. Draw more."
                    )
                )
        if (passed := self._table["verdict"] == CALIBRATED).any():
            fewest = (self._table["replications"] - self._table["failures"])[passed].min()
            lower, upper = band(int(fewest), RISK / len(self._table))
            notes.append(
                f"With {fewest:,} ranks, the band reaches {50 * (upper - lower).max() / fewest:.2g} points "
                "either side of a posterior probability of 50%. A smaller fault can pass as calibrated."
            )
        return tuple(notes)


def _fault_in_words(row: pd.Series) -> str:
    side = "high" if row["bias"] > 0 else "low"
    width = f"its posterior has about {row['spread']:.2f} times the right width"
    return {
        BIASED: f"its posterior lies about {abs(row['bias']):.2f} standard deviations too {side}",
        TOO_NARROW: width,
        TOO_WIDE: width,
        MISSHAPEN: "its ranks leave the band, though neither its centre nor its width is clearly wrong",
        UNRELIABLE: f"{row['failures'] / row['replications']:.1%} of its fits fail",
    }[row["verdict"]]


def ranks(
    simulate: Simulator, methods: Methods, grid: Grid = None, *, replications: int = 1000, rng: Rng = None
) -> RankAudit:
    """Test whole posteriors by the rank of the truth among their draws.

    Parameters
    ----------
    simulate
        As for :func:`coverage`, but it must draw the truth from the prior that the methods use.
    methods
        ``method(data, rng)`` returns posterior draws, or a mapping of them if the truth is a mapping.
        The axes are ``(draw, ...)`` or ``(chain, draw, ...)``, and then those of the truth.
        Keep each chain in its order: correlated draws are thinned, and ties are broken at random.
        A fit that raises, or gives a draw that is not finite, is counted under ``failures``.
    grid
        As for :func:`coverage`.
    replications
        The number of data sets for each setting.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> def simulate(rng):
    ...     mean = rng.normal()
    ...     return rng.normal(mean), mean
    >>> def right(x, rng):
    ...     return rng.normal(x / 2, 0.5**0.5, 100)
    >>> def hasty(x, rng):
    ...     return rng.normal(x / 2, 0.5, 100)
    >>> ranks(simulate, {"right": right, "hasty": hasty}, rng=1).summary()["verdict"].tolist()
    ['calibrated', 'too narrow']
    """
    methods, replications = study.named(methods), whole(replications, "replications", 1)
    if replications > MAX_REPLICATIONS:
        raise InputError(f"ranks takes at most {MAX_REPLICATIONS:,} replications, not {replications:,}.")
    cells = study.cells_of(simulate, methods, grid, _COLUMNS)
    records = in_stages(partial(_rank_chunk, simulate, methods), cells, study.stages_to([replications]), rng)
    histograms = np.concatenate([record[name].histograms for name in methods for record in records])
    return RankAudit(*study.tabulate(cells, records, partial(_measured, RISK / len(histograms))), histograms)


@dataclass(frozen=True)
class _Ranks:
    """The record of one method in one cell. The first axis of each array runs over the quantities."""

    count: int
    histograms: Counts
    #: The number of draws that were kept, over all fits.
    kept: Counts
    cause: str

    @classmethod
    def of(cls, truths: Floats, fits: Fits, ranker: Ranker) -> _Ranks:
        count, size = truths.shape
        histograms, kept = np.zeros((size, BINS), int), np.zeros(size, int)
        fitted = {row: draws for row, draws in enumerate(fits.results) if draws is not None}
        for length in sorted(set(map(len, fitted.values()))):
            rows = [row for row, draws in fitted.items() if len(draws) == length]
            truth = truths[rows].ravel()
            draws = np.array([fitted[row] for row in rows]).swapaxes(1, 2).reshape(-1, length)
            quantities = np.arange(len(truth)) % size
            if not (finite := np.isfinite(draws).all(axis=1)).all():
                truth, draws, quantities = truth[finite], draws[finite], quantities[finite]
            fractions, lengths = ranker.rank(draws, truth, quantities)
            np.add.at(histograms, (quantities, (fractions * BINS).astype(int)), 1)
            np.add.at(kept, quantities, lengths)
        invalid = "" if histograms.sum() == truths.size else "a draw was NaN or infinite"
        return cls(count, histograms, kept, next(iter(fits.errors), invalid))

    def __add__(self, other: _Ranks) -> _Ranks:
        histograms, kept = self.histograms + other.histograms, self.kept + other.kept
        return _Ranks(self.count + other.count, histograms, kept, self.cause or other.cause)


def _draws(method: Method, generator: np.random.Generator, quantities: Quantities, data: Any) -> Floats:
    draws = quantities.columns(method(data, generator))
    if not len(draws):
        raise ValueError("there are no draws")
    return draws


def _rank_chunk(
    simulate: Simulator, methods: Mapping[str, Method], cell: Cell, count: int, generator: np.random.Generator
) -> dict[str, _Ranks]:
    sampling, jitter = generator.integers(2**63, size=2)
    fits = {
        name: partial(_draws, methods[name], np.random.default_rng(sampling), cell.quantities)
        for name in methods
    }
    rankers = {name: Ranker(cell.quantities.size, np.random.default_rng(jitter)) for name in methods}
    records: dict[str, _Ranks] = {}
    # Fits are ranked many at a time, which is quicker. The first shows how many fit in memory.
    batch = 1
    while count:
        truths, outcomes = study.replicate(simulate, cell, fits, batch, generator)
        for name, outcome in outcomes.items():
            record = _Ranks.of(truths, outcome, rankers[name])
            records[name] = records[name] + record if name in records else record
        sizes = (
            draws.size for outcome in outcomes.values() for draws in outcome.results if draws is not None
        )
        count -= batch
        batch = min(count, max(1, _VALUES_IN_MEMORY // max(sizes, default=_VALUES_IN_MEMORY)))
    return records


def _measured(risk: float, record: _Ranks) -> dict[str, Any]:
    fitted = record.histograms.sum(axis=1)
    limits = np.array([band(int(count), risk) for count in fitted])
    below = record.histograms.cumsum(axis=1)[:, :-1]
    inside = ((limits[:, 0] <= below) & (below <= limits[:, 1])).all(axis=1)
    with np.errstate(all="ignore"):
        # Under a right posterior the truth's normal score has mean 0 and variance 1.
        shares = record.histograms / fitted[:, None]
        mean = shares @ _SCORES
        variance, fourth = (np.sum(shares * (_SCORES - mean[:, None]) ** power, axis=1) for power in (2, 4))
        spread = np.where(shares.max(axis=1) < 1, variance**-0.5, np.nan)
        spread_se = spread * np.sqrt(np.maximum(fourth / variance**2 - 1, 0) / (4 * fitted))
        off_centre, off_width = np.abs(mean) * np.sqrt(fitted), np.abs(variance - 1) * np.sqrt(fitted / 2)
        draws, bias_se = record.kept / fitted, np.sqrt(variance / fitted)
    failures = record.count - fitted
    verdicts = np.select(
        [
            inside & (failures > TOLERANCE * record.count),
            inside,
            np.maximum(off_centre, off_width) < _CLEAR,
            off_centre >= off_width,
            variance > 1,
        ],
        [UNRELIABLE, CALIBRATED, MISSHAPEN, BIASED, TOO_NARROW],
        TOO_WIDE,
    )
    values = (
        np.full(len(fitted), record.count),
        draws,
        -mean,
        bias_se,
        spread,
        spread_se,
        failures,
        verdicts,
    )
    return dict(zip(_COLUMNS, values, strict=True))
