"""Figures of a tail fit, for the chapters and the report."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from calibayes.lomax import Distribution, Posterior
from calibayes.lomax.groups import Group
from calibayes.lomax.notes import MOST_NAMED
from calibayes.lomax.thresholds import refits
from calibayes.plots import style
from calibayes.results import Floats

_MAX_POINTS = 300
_CURVE_POINTS = 12
_HALF_WIDTH = 22  # in letters
_LINEAR_SPAN = 10  # the largest value over the median, beyond which an axis of amounts is logarithmic


def tails(posterior: Posterior, level: float = 0.95) -> Figure:
    """Each group's share of values above x, against the fitted probability and its interval."""
    figure, panels = _panels(posterior.groups, len(posterior.groups) > 1)
    reaches = []
    for ax, group, colour in panels:
        least = posterior.origin + group.least_deductible
        seen = float(posterior.predictive[group.name].sf(least))
        values, hazards = _nelson_aalen(group)
        chances = seen * np.exp(-np.geomspace(0.05, math.log(4 * len(group.values)), _CURVE_POINTS))
        curve = _estimates([posterior.quantile(1 - chance)[group.name] for chance in chances], level)
        ax.fill_betweenx(chances, curve["lower"], curve["upper"], color=colour, alpha=0.25, linewidth=0)
        ax.plot(curve["median"], chances, color=colour)
        ax.plot(posterior.origin + values, seen * np.exp(-hazards), ".", color=style.INK, markersize=4)
        ax.set(xlabel="value", ylabel="chance of more", yscale="log", ylim=(chances[-1], 1.2 * seen))
        reaches.append((group, curve["median"].iloc[0], curve["median"].iloc[-1]))
    return _framed(figure, "x", posterior.origin, reaches)


def return_levels(posterior: Posterior, longest: float, level: float = 0.95) -> Figure:
    """Each group's return level against the period, with its interval and the observed levels."""
    figure, panels = _panels(posterior.groups, len(posterior.groups) > 1)
    reaches = []
    for ax, group, colour in panels:
        # Alone, so that another group's rarer values do not limit the periods.
        alone = (
            posterior
            if posterior.risk == "shared"
            else Posterior([group], posterior.prior, posterior.threshold, "own")
        )
        shortest = 1.5 * max(frequency.years / frequency.count for frequency in alone.frequencies)
        frequency = alone.frequencies[alone.groups.index(group)]
        periods = np.geomspace(shortest, 2 * max(longest, frequency.years, shortest), _CURVE_POINTS)
        curve = _estimates([alone.return_level(period)[group.name] for period in periods], level)
        ax.fill_between(periods, curve["lower"], curve["upper"], color=colour, alpha=0.25, linewidth=0)
        ax.plot(periods, curve["median"], color=colour)
        values, hazards = _nelson_aalen(group.above(group.greatest_deductible))
        values += posterior.origin + group.greatest_deductible
        ax.plot(np.exp(hazards) / frequency.mean, values, ".", color=style.INK, markersize=4)
        ax.set(xlabel="return period (years)", ylabel="level", xscale="log", xlim=periods[[0, -1]])
        reaches.append((group, curve["lower"].iloc[0], curve["upper"].iloc[-2]))
    return _framed(figure, "y", posterior.origin, reaches)


def drift(posterior: Posterior, names: Collection[Hashable]) -> Figure:
    """The named groups' values in their order, with the median of each tenth."""
    figure, panels = _panels([g for g in posterior.groups if g.name in names], len(posterior.groups) > 1)
    reaches = []
    for ax, group, colour in panels:
        places, values = np.arange(1, len(group.values) + 1), posterior.origin + group.values
        step = 1 + len(places) // (5 * _MAX_POINTS)
        ax.plot(places[::step], values[::step], ".", color=style.GREY, markersize=3)
        stretches = np.array_split(np.array([places, values]), min(10, len(places) // 5), axis=1)
        ax.plot(*np.transpose([np.median(part, axis=1) for part in stretches]), "o-", color=colour)
        ax.set(xlabel="place among the fitted values", ylabel="value")
        ax.locator_params(axis="x", nbins=4)
        reaches.append((group, np.quantile(values, 0.02), values.max()))
    return _framed(figure, "y", posterior.origin, reaches)


def stability(posterior: Posterior, level: float = 0.95) -> Figure:
    """Each group's ξ, with its interval, against the threshold."""
    figure, ax = style.subplots()
    groups = _largest([group for group in posterior.groups if group.has_tail])
    fits = list(refits(Posterior(groups, posterior.prior, posterior.threshold, "own")))
    for group, colour in zip(groups, style.PALETTE, strict=False):
        rows = {fit.origin: fit.tail[group.name].xi.estimate(level) for fit in fits if group.name in fit.tail}
        path = pd.DataFrame(rows).T
        ax.fill_between(path.index, path["lower"], path["upper"], color=colour, alpha=0.18, linewidth=0)
        ax.plot(path.index, path["median"], "o-", color=colour, label=style.wrapped(group.name, _HALF_WIDTH))
    ax.axhline(0, color=style.GREY, linewidth=1)
    ax.set(xlabel="threshold", ylabel="ξ")
    ax.locator_params(axis="x", nbins=5)
    if len(posterior.groups) > 1:
        figure.legend(loc="outside upper left", ncols=2)
    return style.plain_ticks(figure)


def _largest(groups: Sequence[Group]) -> list[Group]:
    """The groups that a figure has room for, in their own order."""
    largest = sorted(groups, key=lambda group: -len(group.values))[:MOST_NAMED]
    return [group for group in groups if group in largest]


def _panels(groups: Sequence[Group], named: bool) -> tuple[Figure, Iterator[tuple[Any, Group, str]]]:
    shown = _largest(groups)
    columns = min(len(shown), 2)
    figure, grid = style.subplots(math.ceil(len(shown) / columns), columns, squeeze=False)
    for ax, group in zip(grid.ravel(), shown if named else [], strict=False):
        ax.set_title(style.wrapped(group.name, _HALF_WIDTH))
    for ax in grid.ravel()[len(shown) :]:
        ax.remove()
    return figure, zip(grid.ravel(), shown, style.PALETTE, strict=False)


def _estimates(laws: Sequence[Distribution], level: float) -> pd.DataFrame:
    return pd.DataFrame([law.estimate(level) for law in laws]).clip(upper=1e250)


def _framed(
    figure: Figure, side: Literal["x", "y"], origin: float, reaches: Sequence[tuple[Group, float, float]]
) -> Figure:
    """Give all panels one axis of amounts, which shows the data and a little beyond, as a band can be vast.

    ``reaches`` has each group with the lowest and the highest amount of its fit.
    """
    low = min(low for _, low, _ in reaches)
    high = origin + max(np.clip(top - origin, g.values.max(), 100 * g.values.max()) for g, _, top in reaches)
    wide = low > 0 and high > _LINEAR_SPAN * (origin + min(np.median(g.values) for g, _, _ in reaches))
    for ax in figure.axes:
        if wide:
            ax.set(**{f"{side}scale": "log", f"{side}lim": (low, 2 * high)})
        else:
            ax.set(**{f"{side}lim": (origin, 1.25 * high - 0.25 * origin)})
            ax.locator_params(axis=side, nbins=4)
    return style.plain_ticks(figure)


def _nelson_aalen(group: Group) -> tuple[Floats, Floats]:
    """The uncensored values and the cumulative hazard midway up each step, thinned except in the tail."""
    x = group.observed
    steps = 1 / group.at_risk()
    keep = -np.unique(np.geomspace(1, len(x), _MAX_POINTS).round().astype(int))
    return x[keep], (np.cumsum(steps) - steps / 2)[keep]
