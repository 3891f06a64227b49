"""Figures of a false discovery analysis."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibayes.fdr import Result
from calibayes.plots import style
from calibayes.results import Floats


def draw_fit(ax: Axes, result: Result) -> None:
    """The histogram of the scores or p-values, with the fitted density and the nulls' part of it."""
    low, high = _limits(result)
    present = result.scores[~np.isnan(result.scores)]
    bins = int(np.clip(np.sqrt(present.size), 10, 40 if result.null == "uniform" else 70))
    counts, edges = np.histogram(present, bins, (low, high))
    heights = counts / present.size / np.diff(edges)
    ax.stairs(heights, edges, fill=True, color=style.GREY, alpha=0.4, label="observed")
    grid = np.linspace(low, high, 401)[1:]
    null = result.null_density(grid)
    ax.plot(grid, result.density(grid), color=style.BLUE, label="all tests")
    ax.plot(grid, null, color=style.RED, linestyle="--", label="nulls")
    ax.set(xlabel=_label(result), ylabel="density", ylim=(0, 1.15 * max(heights.max(), null.max())))


def draw_lfdr(ax: Axes, result: Result, threshold: float = 0.2) -> None:
    """The local false discovery rate along the scores, with the threshold for calls."""
    low, high = _limits(result)
    grid = np.linspace(low, high, 400)
    if result.null == "uniform":
        smallest = np.min(result.scores, where=result.scores > 0, initial=0.01)
        grid = np.geomspace(max(smallest, 1e-8), 1, 400)
        ax.set_xscale("log")
    ax.plot(grid, result.lfdr_at(grid), color=style.BLUE)
    ax.axhline(threshold, color=style.INK, linestyle=":", linewidth=1.2)
    ax.set(xlabel=_label(result), ylabel="local fdr", ylim=(-0.02, 1.05))


def discoveries(result: Result, threshold: float = 0.2) -> Figure:
    """How many tests each threshold calls, and how many of them to expect false."""
    figure, ax = style.subplots(height=2.8)
    table = result.summary(np.linspace(0, max(0.5, threshold), 101))
    ax.plot(table.threshold, table.calls, color=style.BLUE, label="calls")
    ax.plot(table.threshold, table.expected_false, color=style.RED, linestyle="--", label="expected false")
    ax.axvline(threshold, color=style.INK, linestyle=":", linewidth=1.2)
    ax.set(xlabel="threshold on the local fdr", ylabel="tests", ylim=(0, 1.05 * max(table.calls.max(), 5)))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def overview(result: Result, threshold: float = 0.2) -> Figure:
    """The fit above the local false discovery rate."""
    figure, (top, bottom) = style.subplots(2, 1, sharex=result.null != "uniform")
    draw_fit(top, result)
    draw_lfdr(bottom, result, threshold)
    if result.null != "uniform":
        top.set_xlabel("")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def _label(result: Result) -> str:
    return "p-value" if result.null == "uniform" else "score"


def _limits(result: Result) -> Floats:
    """A range that shows the null and the nearer signal, whatever the extreme scores are."""
    if result.null == "uniform":
        return np.array([0.0, 1.0])
    standard = np.clip(result.scores[~np.isnan(result.scores)] - result.null_centre, -1e300, 1e300)
    outer = np.quantile(standard, [0.0005, 0.9995]) / result.null_width + [-0.3, 0.3]
    return result.null_centre + result.null_width * np.clip(outer, [-12, 3.5], [-3.5, 12])
