"""Figures of a fitted regression. Hollow marks are rows that got little weight."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy import special

from calibayes.plots import style
from calibayes.regression import LOW_WEIGHT, Fit
from calibayes.regression.columns import as_dates, numbers

LONGEST_LABEL = 24
MOST_POINTS = 5000


def draw_rows(ax: Any, x: ArrayLike, y: ArrayLike, weights: ArrayLike) -> None:
    """One mark for each row. Of very many rows, an even sample is drawn, with the lightest ones."""
    x, y, weights = np.asarray(x), np.asarray(y), np.asarray(weights)
    low = weights < LOW_WEIGHT
    usual = np.flatnonzero(~low)[:: len(x) // MOST_POINTS + 1]
    light = np.argsort(weights)[: min(low.sum(), MOST_POINTS // 5)]
    ax.plot(x[usual], y[usual], ".", color=style.GREY, alpha=0.6, markeredgewidth=0)
    ax.plot(x[light], y[light], "o", color=style.RED, markerfacecolor="none", markersize=4.5)


def _draw_in_view(ax: Any, x: ArrayLike, y: ArrayLike, weights: pd.Series, also: ArrayLike = ()) -> None:
    """As :func:`draw_rows`, but a row that would flatten the picture becomes a triangle at its edge.

    The heights in `also` stay in view.
    """
    x, y, usual = np.asarray(x), np.asarray(y), np.append(np.asarray(y)[weights >= LOW_WEIGHT], also)
    reach = 2 * np.ptp(usual) or np.inf
    shown = np.clip(y, usual.min() - reach, usual.max() + reach)
    draw_rows(ax, x[shown == y], y[shown == y], weights[shown == y])
    for beyond, marker in ((y > shown, "^"), (y < shown, "v")):
        ax.plot(x[beyond], shown[beyond], marker, color=style.RED)


def draw_band(ax: Any, x: ArrayLike, band: pd.DataFrame, colour: str = style.BLUE, **line: Any) -> None:
    """An estimate, and the band between its columns lower and upper."""
    ax.fill_between(x, band["lower"], band["upper"], color=colour, alpha=0.22, linewidth=0)
    ax.plot(x, band["estimate"], color=colour, **line)


def _label(ax: Any, x: object, y: object) -> None:
    """Name the axes, and keep long names and dates apart."""
    ax.set(xlabel=style.wrapped(x, LONGEST_LABEL), ylabel=style.wrapped(y, LONGEST_LABEL))
    if isinstance(ax.xaxis.get_major_locator(), dates.DateLocator):
        ax.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=5))
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    else:
        ax.locator_params(axis="x", nbins=4)


def _panels(responses: Sequence[Hashable]) -> tuple[Figure, list[tuple[Any, Hashable]]]:
    figure, axes = style.subplots(len(responses), squeeze=False)
    return figure, list(zip(axes.flat, responses, strict=True))


def _as_shown(fit: Fit, name: Hashable, values: ArrayLike) -> Any:
    return as_dates(np.asarray(values)) if name in fit.dates else values


def surface(fit: Fit, frame: pd.DataFrame, responses: Sequence[Hashable], level: float = 0.95) -> Figure:
    """For a model of one column: the rows, the fit, and the band for a new row."""
    figure, panels = _panels(responses)
    (name,) = fit.inputs
    values = numbers(frame.loc[fit.used, name])
    # The rows' own values, since a formula need not be defined between them.
    grid = np.unique(np.quantile(values, np.linspace(0, 1, 400), method="nearest"))
    bands = fit.predict_interval(pd.DataFrame({name: grid}), level)
    for ax, response in panels:
        band, x = bands[bands["response"] == response], _as_shown(fit, name, grid)
        _draw_in_view(
            ax, _as_shown(fit, name, values), fit.observed[response], fit.weights, band[["lower", "upper"]]
        )
        draw_band(ax, x, band, label="typical")
        if response in fit.skewed:
            ax.plot(x, band["mean"], "--", color=style.ORANGE, label="mean")
            ax.legend(loc="upper left")
        _label(ax, name, response)
    return figure


def curves(fit: Fit, term: Hashable, responses: Sequence[Hashable], level: float = 0.95) -> Figure:
    """A smooth term's effect on each response, among the rows' partial residuals."""
    figure, panels = _panels(responses)
    bands, values = fit.curve(term, level, points=400), numbers(fit.terms[term])
    for ax, response in panels:
        band = bands[bands["response"] == response]
        partial = np.interp(values, numbers(band["value"]), band["estimate"]) + fit.residuals[response]
        _draw_in_view(ax, _as_shown(fit, term, values), partial, fit.weights)
        draw_band(ax, band["value"], band)
        _label(ax, term, f"Effect on {response}")
    return figure


def agreement(fit: Fit, responses: Sequence[Hashable]) -> Figure:
    """Each response against its fitted values."""
    figure, panels = _panels(responses)
    for ax, response in panels:
        fitted = fit.fitted[response]
        _draw_in_view(ax, fitted, fit.observed[response], fit.weights)
        ax.axline((fitted.median(),) * 2, slope=1, color=style.BLUE)
        _label(ax, f"Fitted {response}", response)
    return figure


def residuals(fit: Fit, response: Hashable, in_order: bool = False) -> Figure:
    """Residuals at one size of noise: against fitted values or `in_order`, and against normal quantiles."""
    figure, (left, right) = style.subplots(1, 2, height=3, sharey=True)
    values = fit.adjusted_residuals[response]
    left.axhline(0, color=style.INK, linewidth=0.8)
    _draw_in_view(left, fit.used if in_order else fit.fitted[response], values, fit.weights)
    _label(left, "Row" if in_order else f"Fitted {response}", "Adjusted residual")

    quantiles = special.ndtri((values.rank(method="first") - 0.5) / len(values))
    lower, middle, upper = values.quantile([0.25, 0.5, 0.75])
    right.axline(
        (0, middle), slope=(upper - lower) / (2 * special.ndtri(0.75)), color=style.INK, linewidth=0.8
    )
    _draw_in_view(right, quantiles, values, fit.weights)
    _label(right, "Normal quantile", "")
    return figure
