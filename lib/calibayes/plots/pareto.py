"""Figures of the coverage of the two Pareto priors. Each takes a tidy table of simulated coverage."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, cast

import numpy as np
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from calibayes.plots import style

if TYPE_CHECKING:
    import pandas as pd

#: Each prior's label, colour and marker.
_PRIORS = {
    "matching": ("matching prior", style.BLUE, "o"),
    "jeffreys": ("Jeffreys' prior", style.ORANGE, "^"),
}
_PLAIN_NAMES = {
    "matching": "A prior built to keep the promise (matching)",
    "jeffreys": "The textbook prior (Jeffreys')",
}
_LEVELS = (0.05, 0.95)
_ERROR_STEPS = (-8, -4, -2, -1, 1, 2, 4, 8)
_ERROR_COLOURS = (
    "#7F3B08",
    "#B35806",
    "#F1A340",
    "#FEE0B6",
    "white",
    "#D8DAEB",
    "#998EC3",
    "#542788",
    "#2D004B",
)


def label(prior: str) -> str:
    """A prior's name within a sentence."""
    return {"matching": "the matching prior", "jeffreys": "Jeffreys' prior"}.get(prior, f"the prior {prior}")


def promise_kept(table: pd.DataFrame) -> Figure:
    """The coverage of one bound in each setting, by prior, with the printed figures where there are any."""
    level, priors = 100 * table.probability.iloc[0], table.prior.unique()[::-1]
    sources = {"printed": "as printed"} if table.printed.notna().any() else {}
    sources["coverage"] = "regenerated" if sources else "simulated"
    figure, axes = style.subplots(
        len(priors), height=0.9 + (0.55 + 0.5 * len(sources)) * len(priors), sharex=True, squeeze=False
    )
    for ax, prior in zip(axes[:, 0], priors, strict=True):
        rows = table[table.prior == prior]
        # The golden ratio spreads the dots evenly, with no random numbers.
        spread = 0.56 * ((0.5 + 0.618 * np.arange(len(rows))) % 1 - 0.5)
        colour = _PRIORS[prior][1] if prior in _PRIORS else style.GREEN
        for place, column in enumerate(sources):
            shade = style.GREY if column == "printed" else colour
            ax.plot(100 * rows[column], place + spread, "o", color=shade, alpha=0.7, mew=0)
        ax.axvline(level, color=style.INK, linestyle="--", linewidth=1.2)
        names = [f"{name}\nmean {rows[column].mean():.1%}" for column, name in sources.items()]
        ax.set_yticks(range(len(sources)), names, fontsize=11.5)
        ax.set_ylim(len(sources) - 0.5, -0.5)
        ax.set_title(_PLAIN_NAMES.get(prior, f"The prior {prior}"), fontsize=13)
    axes[-1, 0].xaxis.set_major_formatter("{x:g}%")
    axes[-1, 0].tick_params(axis="x", labelsize=11.5)
    axes[-1, 0].set_xlabel(f"how often the bound holds (dashed: the promised {level:g}%)", fontsize=11.5)
    return figure


def printed_against_simulated(table: pd.DataFrame, kind: str = "regenerated") -> Figure:
    """Simulated against printed coverage, with a panel for each level."""
    figure, axes = style.subplots(1, table.probability.nunique(), height=3.9, squeeze=False)
    for ax, (level, figures) in zip(axes[0], table.groupby("probability"), strict=True):
        nominal = 100 * cast(float, level)
        ax.axline((nominal, nominal), slope=1, color=style.GREY, linewidth=1, label="as printed")
        ax.axhline(nominal, color=style.INK, linestyle="--", linewidth=1, label="nominal")
        for prior, rows in figures.groupby("prior"):
            name, colour, marker = _PRIORS[str(prior)]
            ax.plot(
                100 * rows.printed, 100 * rows.coverage, marker, color=colour, alpha=0.65, mew=0, label=name
            )
        ends = [*ax.get_xlim(), *ax.get_ylim()]
        limits = min(ends), max(ends)
        ax.set(xlim=limits, ylim=limits, title=f"{nominal:g}% bound", xlabel="printed coverage (%)")
    axes[0, 0].set_ylabel(f"{kind} coverage (%)")
    legend = axes[0, 0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=4, columnspacing=1)
    return figure


def coverage_map(table: pd.DataFrame, boundary: float) -> Figure:
    """Coverage error by shape and size, with the line on which 2n / (1 + α)² equals ``boundary``."""
    figure, axes = style.subplots(2, 2, height=6.4, sharex=True, sharey=True)
    colours = ListedColormap(_ERROR_COLOURS)
    steps = BoundaryNorm(_ERROR_STEPS, colours.N, extend="both")
    for ax, (prior, level) in zip(axes.flat, product(_PRIORS, _LEVELS), strict=True):
        rows = table[(table.prior == prior) & (table.probability == level)]
        errors = 100 * (rows.pivot(index="size", columns="shape", values="coverage") - level)
        shapes, sizes = _edges(errors.columns), _edges(errors.index)
        mesh = ax.pcolormesh(shapes, sizes, errors, cmap=colours, norm=steps)
        if prior == "matching":
            ax.plot(shapes, np.maximum(boundary / 2 * (1 + shapes) ** 2, 5), color=style.INK)
        ax.add_patch(Rectangle((0.5, 10), 1.5, 20, fill=False, color=style.INK, linestyle="--"))
        ax.set(xscale="log", yscale="log", xlim=shapes[[0, -1]], ylim=sizes[[0, -1]])
        ax.set(title=f"{_PRIORS[prior][0]}, {level:.0%}", xlabel="shape α", ylabel="values in each group")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter("{x:g}")
        ax.label_outer()
    figure.colorbar(mesh, ax=axes, location="bottom", aspect=30, label="coverage minus nominal (points)")
    return figure


def _edges(centres: pd.Index) -> np.ndarray:
    """The borders between cells on a logarithmic axis."""
    padded = np.r_[centres[0] / 1.5, centres, centres[-1] * 1.5]
    return np.sqrt(padded[:-1] * padded[1:])


def calibration(table: pd.DataFrame) -> Figure:
    """Coverage error against the nominal level, for one shape and size."""
    figure, ax = style.subplots(height=3.9)
    ax.axhspan(-1, 1, color=style.GREY, alpha=0.25, linewidth=0, label="within one point")
    for prior, (name, colour, marker) in _PRIORS.items():
        rows = table[table.prior == prior]
        errors = 100 * (rows.coverage - rows.probability)
        ax.plot(100 * rows.probability, errors, marker=marker, color=colour, label=name)
    # Errors run from a fraction of a point to tens of points, and the axis must suit every frame.
    ax.set_yscale("asinh", linear_width=4)
    ticks = [-20, -10, -5, 0, 5, 10, 20, 50]
    ax.set_yticks(ticks, [f"{tick:+d}".replace("-", "−") if tick else "0" for tick in ticks])
    ax.minorticks_off()
    ax.set(
        xlim=(0, 100), ylim=(-35, 100), xlabel="nominal level (%)", ylabel="coverage minus nominal (points)"
    )
    ax.set_title(f"K = {table.K.iloc[0]:.3g}")
    figure.legend(loc="outside lower center", ncols=3)
    return figure
