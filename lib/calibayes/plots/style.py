"""The look of every figure: Okabe and Ito's colour-blind-safe palette, in type large enough for a phone."""

from typing import Any

import matplotlib
from cycler import cycler
from matplotlib import font_manager
from matplotlib.figure import Figure

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#8A8F98"
INK = "#22262B"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, INK)

WIDTH = 6.6

# Matplotlib's own font has no Chinese, Japanese or Korean, which users' labels may hold.
_FURTHER_FONTS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"}

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11.5,
    "font.family": ["DejaVu Sans", *sorted(_FURTHER_FONTS & set(font_manager.get_font_names()))],
    "font.size": 11,
    "image.cmap": "cividis",
    "legend.fontsize": 10,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "text.color": INK,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "xtick.labelsize": 10,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
    "ytick.labelsize": 10,
}


def subplots(
    rows: int = 1, columns: int = 1, *, height: float | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, with its axes. ``height`` is in inches; options go to Matplotlib."""
    # Ticks and legends read the style when they are drawn, long after this call.
    matplotlib.rcParams.update(_STYLE)
    figure = Figure(figsize=(WIDTH, height or (3.5 if rows == 1 else 2.7 * rows)), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def literal(text: object) -> str:
    """A user's label in a form that Matplotlib neither reads as mathematics nor leaves out of a legend."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped
