"""Figures of a fitted regression. Hollow marks are rows that got little weight."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy import special

from calibayes.plots import style
from calibayes.regression import LOW_WEIGHT, Fit

MOST_RESPONSES = 6
MOST_POINTS = 5000


def draw_rows(ax: Any, x: ArrayLike, y: ArrayLike, weights: ArrayLike) -> None:
    """One mark for each row. Of very many rows, an even sample is drawn, with the lightest ones."""
    x, y, weights = np.asarray(x), np.asarray(y), np.asarray(weights)
    low = weights < LOW_WEIGHT
    usual = np.flatnonzero(~low)[:: len(x) // MOST_POINTS + 1]
    light = np.argsort(weights)[: min(low.sum(), MOST_POINTS // 5)]
    ax.plot(x[usual], y[usual], ".", color=style.GREY, alpha=0.6, markeredgewidth=0)
    ax.plot(x[light], y[light], "o", color=style.RED, markerfacecolor="none", markersize=4.5)


def _draw_in_view(ax: Any, x: ArrayLike, y: ArrayLike, weights: pd.Series) -> None:
    """As :func:`draw_rows`, but a row that would flatten the picture becomes a triangle at its edge."""
    x, y, usual = np.asarray(x), np.asarray(y), np.asarray(y)[weights >= LOW_WEIGHT]
    reach = 2 * np.ptp(usual) or np.inf
    shown = np.clip(y, usual.min() - reach, usual.max() + reach)
    draw_rows(ax, x[shown == y], y[shown == y], weights[shown == y])
    for beyond, marker in ((y > shown, "^"), (y < shown, "v")):
        ax.plot(x[beyond], shown[beyond], marker, color=style.RED)


def draw_band(ax: Any, x: ArrayLike, band: pd.DataFrame, colour: str = style.BLUE, **line: Any) -> None:
    """An estimate, and the band between its columns lower and upper."""
    ax.fill_between(x, band["lower"], band["upper"], color=colour, alpha=0.22, linewidth=0)
    ax.plot(x, band["estimate"], color=colour, **line)


def _panels(fit: Fit) -> tuple[Figure, list[tuple[Any, Hashable]]]:
    responses = fit.responses[:MOST_RESPONSES]
    figure, axes = style.subplots((len(responses) + 1) // 2, min(len(responses), 2), squeeze=False)
    for spare in axes.flat[len(responses) :]:
        spare.remove()
    return figure, list(zip(axes.flat, responses, strict=False))


def curves(fit: Fit, frame: pd.DataFrame, term: Hashable, level: float = 0.95) -> Figure:
    """A smooth term's effect on each response, among the rows' partial residuals."""
    figure, panels = _panels(fit)
    bands, values = fit.curve(term, level, points=400), frame.loc[fit.used, term]
    for ax, response in panels:
        band = bands[bands["response"] == response]
        partial = np.interp(values, band["value"], band["estimate"]) + fit.residuals[response]
        _draw_in_view(ax, values, partial, fit.weights)
        draw_band(ax, band["value"], band)
        ax.set(xlabel=style.literal(term), ylabel=f"Effect on {style.literal(response)}")
    return figure


def residuals(fit: Fit) -> Figure:
    """Each response's residuals against its fitted values."""
    figure, panels = _panels(fit)
    for ax, response in panels:
        ax.axhline(0, color=style.INK, linewidth=0.8)
        _draw_in_view(ax, fit.fitted[response], fit.residuals[response], fit.weights)
        ax.set(xlabel=f"Fitted {style.literal(response)}", ylabel="Residual")
    return figure


def tails(fit: Fit) -> Figure:
    """Each response's ordered residuals against normal quantiles, with the line through the quartiles."""
    figure, panels = _panels(fit)
    for ax, response in panels:
        values = fit.residuals[response]
        quantiles = special.ndtri((values.rank(method="first") - 0.5) / len(values))
        lower, middle, upper = values.quantile([0.25, 0.5, 0.75])
        ax.axline(
            (0, middle), slope=(upper - lower) / (2 * special.ndtri(0.75)), color=style.INK, linewidth=0.8
        )
        _draw_in_view(ax, quantiles, values, fit.weights)
        ax.set(xlabel="Normal quantile", ylabel=f"Residual of {style.literal(response)}")
    return figure


def influence(fit: Fit) -> Figure:
    """Each row's weight against its leverage."""
    figure, ax = style.subplots(height=3)
    draw_rows(ax, fit.leverage, fit.weights, fit.weights)
    ax.set(xlabel="Leverage", ylabel="Weight")
    return figure
