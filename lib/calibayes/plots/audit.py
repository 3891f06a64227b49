"""Pictures of an audit: coverage with its bounds, ranks in their band, and the search for a worst case."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import blended_transform_factory

from calibayes.audit import Audit, CoverageAudit, RankAudit, WorstCase
from calibayes.audit.result import CALIBRATED, UNDECIDED
from calibayes.plots import style

_TICKS = np.array([0, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99, 1])
_MARKS: dict[str, dict[str, Any]] = {
    "holds": {"marker": "o"},
    "undecided": {"marker": "o", "markerfacecolor": "white"},
    "fails": {"marker": "X", "markersize": 8},
}
_BAND: dict[str, Any] = {"color": style.GREY, "alpha": 0.25, "linewidth": 0}


def coverage(result: CoverageAudit, most_rows: int = 40) -> Figure:
    """Each row's coverage with its bounds. Of too many rows, those furthest from the level."""
    table = _rows(result)
    table = _worst(table, (table["coverage"] - result.level).abs(), most_rows)
    figure, axes = style.subplots(height=1.7 + 0.17 * len(table) + 0.22 * table["case"].nunique())
    places, cases = pd.factorize(table["case"])
    colours = dict(zip(table["method"].unique(), cycle(style.PALETTE), strict=False))
    offsets = (pd.factorize(table["method"])[0] - (len(colours) - 1) / 2) * 0.7 / len(colours)
    for row, place in zip(table.to_dict("records"), places + offsets, strict=True):
        mark = {CALIBRATED: "holds", UNDECIDED: "undecided"}.get(row["verdict"], "fails")
        _dot(axes, place, row["coverage"], (row["lower"], row["upper"]), colours[row["method"]], mark)
    least, most = max(result.level - result.tolerance, 0), min(result.level + result.tolerance, 1)
    axes.axvspan(least, most, **_BAND)
    _coverage_axis(axes, min(table["lower"].min(), least), max(table["upper"].max(), most))
    axes.set_yticks(range(len(cases)), [style.wrapped(case, 24) for case in cases])
    axes.set(ylim=(len(cases) - 0.5, -0.5), xlabel=f"coverage of {100 * result.level:g}% intervals")
    verdicts = [CALIBRATED, UNDECIDED, "too narrow or wide"]
    figure.legend(_mark_handles(), verdicts, loc="outside lower center", ncols=3)
    lines = [Line2D([], [], color=colour) for colour in colours.values()]
    figure.legend(lines, [style.wrapped(name, 24) for name in colours], loc="outside upper center", ncols=2)
    return figure


def ranks(result: RankAudit, most_rows: int = 8) -> Figure:
    """Each row's ranks in their band, a panel each. Of too many rows, those that stray furthest."""
    table, ecdf = _rows(result), result.ecdf()
    excess = np.maximum(ecdf["share"] - ecdf["upper"], ecdf["lower"] - ecdf["share"])
    table = _worst(table, excess.groupby(ecdf["row"]).max(), most_rows)
    lines = -(-len(table) // 2)
    figure, grid = style.subplots(lines, min(len(table), 2), height=0.9 + 2.1 * lines, squeeze=False)
    for axes, (number, row) in zip(grid.flat, table.iterrows(), strict=False):
        curve = ecdf[ecdf["row"] == number]
        gaps = 100 * curve[["share", "lower", "upper"]].sub(curve["rank"], axis=0)
        axes.fill_between(curve["rank"], gaps["lower"], gaps["upper"], **_BAND)
        axes.plot(
            curve["rank"], gaps["share"], color=style.BLUE if row["verdict"] == CALIBRATED else style.RED
        )
        name = ", ".join(filter(None, [str(row["method"]), row["case"]]))
        axes.set_title(style.wrapped(f"{name}: {row['verdict']}", 26), fontsize=10)
        axes.set(xlim=(0, 1), xticks=[0, 0.5, 1])
    for axes in grid.flat[len(table) :]:
        axes.remove()
    figure.supxlabel("rank of the truth among the draws", fontsize=11)
    figure.supylabel("excess at or below (points)", fontsize=11)
    return figure


def search(result: WorstCase) -> Figure:
    """The coverage at each setting that the search tried, with a panel for each range."""
    tried, (found,) = result.search, result.summary().to_dict("records")
    names = tried.columns[: tried.columns.get_loc("replications")]
    figure, grid = style.subplots(len(names), squeeze=False)
    for axes, name in zip(grid.flat, names, strict=True):
        axes.axhspan(result.level - result.tolerance, min(result.level + result.tolerance, 1), **_BAND)
        sizes = 8 + 50 * tried["replications"] / tried["replications"].max()
        axes.scatter(
            tried[name], tried["coverage"], sizes, style.BLUE, alpha=0.6, linewidths=0, label="search"
        )
        errors = [[result.coverage - found["lower"]], [found["upper"] - result.coverage]]
        axes.errorbar(found[name], result.coverage, errors, fmt="D", color=style.RED, label="fresh draws")
        axes.set(xlabel=style.wrapped(name, 50), ylabel="coverage")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def trial(table: pd.DataFrame) -> Figure:
    """How often each routine is wrong under each departure, from the table of ``calibayes.trial.judged``."""
    figure, axes = style.subplots()
    # Places run down the page, in lines of text.
    place, labels = 0.0, {}
    for task, rows in table.groupby("task", sort=False):
        routines = rows.sort_values("ours", ascending=False, kind="stable")["routine"].unique()
        colours = dict(zip(routines, cycle(style.PALETTE), strict=False))
        place += _heading(axes, place, task, colours)
        height = 0.5 + 0.4 * len(routines)
        for number, (departure, cell) in enumerate(rows.groupby("departure", sort=False)):
            labels[place + height / 2] = style.literal(departure)
            axes.axhspan(place, place + height, color=style.GREY, alpha=0.06 if number % 2 else 0.16, lw=0)
            axes.vlines(cell["promised"].unique(), place, place + height, style.INK, linewidth=1)
            for row in cell.to_dict("records"):
                own, bounds = 0.45 + 0.4 * list(routines).index(row["routine"]), (row["lower"], row["upper"])
                _dot(axes, place + own, row["wrong"], bounds, colours[row["routine"]], row["verdict"])
            place += height
    figure.set_figheight(1.3 + 0.2 * place)
    # Nearly logarithmic, with room for zero.
    axes.set_xscale("function", functions=(lambda x: np.arcsinh(x / 0.04), lambda y: 0.04 * np.sinh(y)))
    axes.set_xticks([0, 0.02, 0.05, 0.1, 0.2, 0.5, 1], ["0%", "2%", "5%", "10%", "20%", "50%", "100%"])
    axes.set_yticks(list(labels), list(labels.values()))
    axes.tick_params(axis="y", length=0, pad=7)
    axes.tick_params(axis="x", labeltop=True)
    axes.spines["left"].set_visible(False)
    axes.set(xlim=(0, 1), ylim=(place, 0), xlabel="how often it is wrong")
    figure.legend(_mark_handles(), list(_MARKS), loc="outside upper right", ncols=3)
    return figure


def _heading(axes: Axes, place: float, title: str, colours: dict[str, str]) -> float:
    """Name a task and its routines across the whole figure, and return the lines that this takes."""
    legend = Legend(
        axes,
        [Line2D([], [], color=colour) for colour in colours.values()],
        [style.literal(name) for name in colours],
        title=style.literal(title),
        title_fontproperties={"weight": "bold", "size": 10},
        alignment="left",
        loc="upper left",
        ncols=2,
        labelspacing=0.25,
        handlelength=1.2,
        bbox_to_anchor=(0, place + 0.3),
        bbox_transform=blended_transform_factory(axes.figure.transSubfigure, axes.transData),
    )
    legend.set(in_layout=False, clip_on=False)
    axes.figure.add_artist(legend)
    return 2.2 + -(-len(colours) // 2)


def _rows(result: Audit) -> pd.DataFrame:
    # Only the columns that follow the grid's, since a grid may use any name.
    table = result.summary()
    return table.loc[:, "replications":].assign(method=table["method"], case=result.cases)


def _worst(table: pd.DataFrame, distance: pd.Series, most: int) -> pd.DataFrame:
    return table.loc[distance.fillna(np.inf).nlargest(most).index.sort_values()]


def _dot(axes: Axes, place: float, share: float, bounds: tuple[float, float], colour: str, mark: str) -> None:
    axes.plot(bounds, [place, place], color=colour, linewidth=1.3)
    axes.plot(share, place, color=colour, clip_on=False, **_MARKS[mark])


def _coverage_axis(axes: Axes, low: float, high: float) -> None:
    """The angular scale, which spreads out the shares near 0 and 1 and gives all the same standard error."""

    def angle(shares: Sequence[float] | np.ndarray) -> np.ndarray:
        return np.arcsin(np.sqrt(np.clip(shares, 0, 1)))

    axes.set_xscale("function", functions=(angle, lambda angles: np.sin(angles) ** 2))
    low, high = _TICKS[low >= _TICKS][-1], _TICKS[high <= _TICKS][0]
    # From the top, where the usual levels are, keep the ticks that have room for their labels.
    room, ticks = np.ptp(angle([low, high])) / 8, list[float]()
    for tick in _TICKS[(low <= _TICKS) & (high >= _TICKS)][::-1]:
        if not ticks or np.ptp(angle([tick, ticks[-1]])) > room:
            ticks.append(tick)
    axes.set_xticks(ticks, [f"{tick:.0%}" for tick in ticks])
    axes.set_xlim(low, high)


def _mark_handles() -> list[Line2D]:
    return [Line2D([], [], color=style.INK, linestyle="", **mark) for mark in _MARKS.values()]
