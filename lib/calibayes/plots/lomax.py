"""Figures of a Lomax fit, for the chapters and the report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from calibayes.lomax import Distribution, Posterior
from calibayes.lomax.groups import Group
from calibayes.plots import style
from calibayes.results import Floats

MAX_GROUPS = 6
_MAX_POINTS = 300
_DRAWABLE = (1e-100, 1e100)


def shown_groups(posterior: Posterior) -> list[Group]:
    """The groups that the figures have room for: the largest, in their own order."""
    largest = sorted(posterior.groups, key=lambda group: -len(group.values))[:MAX_GROUPS]
    return [group for group in posterior.groups if group in largest]


def parameters(posterior: Posterior) -> Figure:
    """The posterior densities of the scale and the shapes, on logarithmic axes."""
    figure, (left, right) = style.subplots(1, 2)
    _draw_density(left, posterior.scale, style.INK, None)
    for group, colour in zip(shown_groups(posterior), style.PALETTE, strict=False):
        _draw_density(right, posterior.shape[group.name], colour, _label(group.name))
    left.set(xlabel="scale 1/λ", ylabel="posterior density of the logarithm")
    right.set(xlabel="shape α")
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def tails(posterior: Posterior, level: float = 0.95) -> Figure:
    """Each group's share of values above x, against the fitted probability and its interval."""
    groups, origin = shown_groups(posterior), posterior.threshold or 0.0
    columns = min(len(groups), 2)
    figure, grid = style.subplots(math.ceil(len(groups) / columns), columns, squeeze=False)
    for ax, group, colour in zip(grid.ravel(), groups, style.PALETTE, strict=False):
        values, survival = _kaplan_meier(group)
        first = np.quantile(group.values, 0.05)
        x = np.geomspace(first, 2 * group.values.max(), 24)
        fitted = pd.DataFrame([posterior.exceedance(origin + one)[group.name].estimate(level) for one in x])
        ax.fill_between(x, fitted["lower"], fitted["upper"], color=colour, alpha=0.25, linewidth=0)
        ax.plot(x, fitted["median"], color=colour)
        ax.plot(values[values >= first], survival[values >= first], ".", color=style.INK, markersize=4)
        ax.set(xscale="log", yscale="log", ylim=(0.1 / len(group.values), 1.3), title=_label(group.name))
        ax.set(xlabel="excess over the threshold" if origin else "value", ylabel="chance of more")
    for ax in grid.ravel()[len(groups) :]:
        ax.remove()
    return figure


def stability(table: pd.DataFrame, names: Sequence[Any]) -> Figure:
    """The result of :func:`calibayes.lomax.stability`, for the scale and the shapes of the named groups."""
    figure, (left, right) = style.subplots(1, 2)
    shapes = table[table["parameter"] == "shape"]
    for name, colour in zip(names, style.PALETTE, strict=False):
        _draw_path(left, shapes[shapes["group"] == name], colour, _label(name))
    _draw_path(right, table[table["parameter"] != "shape"], style.INK, None)
    left.set(xlabel="threshold", ylabel="shape α", yscale="log")
    right.set(xlabel="threshold", ylabel="scale less threshold")
    for ax in (left, right):
        ax.locator_params(axis="x", nbins=3)
    _plain_ticks(left.yaxis, *left.get_ylim())
    # Intervals at the highest thresholds can be vast, and would flatten the rest.
    scales = table[table["parameter"] != "shape"]
    right.set_ylim(
        top=min(right.get_ylim()[1], max(2 * scales["upper"].iloc[0], 0) + 2 * scales["median"].abs().max())
    )
    right.set_ylim(bottom=scales["lower"].min() - 0.05 * abs(right.get_ylim()[1]))
    figure.legend(loc="outside upper left", ncols=3)
    return figure


def _draw_density(ax: Any, law: Distribution, colour: str, label: str | None) -> None:
    low, middle, high = np.clip(law.ppf([0.001, 0.5, 0.999]), *_DRAWABLE)
    x = np.geomspace(max(low, middle / 1e6), min(high, middle * 1e6), 200)
    height = law.pdf(x) * x
    ax.fill_between(x, height, color=colour, alpha=0.15, linewidth=0)
    ax.plot(x, height, color=colour, label=label)
    ax.set(xscale="log", ylim=(0, 1.05 * ax.dataLim.y1))
    _plain_ticks(ax.xaxis, *ax.get_xlim())


def _draw_path(ax: Any, rows: pd.DataFrame, colour: str, label: str | None) -> None:
    upper = rows["upper"].clip(upper=_DRAWABLE[1])
    ax.fill_between(rows["threshold"], rows["lower"], upper, color=colour, alpha=0.18, linewidth=0)
    ax.plot(rows["threshold"], rows["median"], "o-", color=colour, label=label)


def _plain_ticks(axis: Any, low: float, high: float) -> None:
    """Label a short logarithmic axis with a few plain numbers, since it may hold no power of ten."""
    if high < 300 * low:
        steps = (1, 3) if high > 30 * low else (1, 2, 5)
        axis.set_major_locator(ticker.LogLocator(subs=steps) if high > 12 * low else ticker.MaxNLocator(4))
        axis.set_major_formatter("{x:,g}")
        axis.set_minor_locator(ticker.NullLocator())


def _kaplan_meier(group: Group) -> tuple[Floats, Floats]:
    """The uncensored values and the survival midway down each step, thinned except in the tail."""
    order = np.lexsort((group.censored, group.values))
    observed = ~group.censored[order]
    hazard = observed / np.arange(len(order), 0, -1)
    before = np.append(1, np.cumprod(1 - hazard)[:-1])
    keep = np.flatnonzero(observed)[
        -np.unique(np.geomspace(1, group.events, _MAX_POINTS).round().astype(int))
    ]
    return group.values[order][keep], (before * (1 - hazard / 2))[keep]


def _label(name: object) -> str:
    text = str(name)
    return style.literal(text if len(text) <= 24 else text[:23] + "…")
