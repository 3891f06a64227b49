"""The look of every figure: Okabe and Ito's colour-blind-safe palette, in type large enough for a phone."""

import re
import textwrap
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib import font_manager, ticker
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
_DIGITS_PER_INCH = 11.3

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


class _Plain(ticker.Formatter):
    """Whole labels in one notation: no offset in a corner, and no 100000 beside 1e+06."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:,.12g}"

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        slack = 1e-9 * (high - low) * (axis.get_scale() == "linear")
        seen = [0.0 if abs(x) < slack else x for x in values if low - slack <= x <= high + slack]
        plain, powers = [_in_full(x) for x in seen], [_as_power(x) for x in seen]
        longest = [max(map(len, labels), default=0) for labels in (plain, powers)]
        labels = plain if longest[0] <= max(7, longest[1]) else powers
        if axis.axis_name == "x":
            room = axis.axes.bbox.width / axis.figure.dpi * _DIGITS_PER_INCH
            step = 1 + int((len(labels) - 1) * (max(map(len, labels), default=0) + 1) / room)
            start = seen.index(0) if 0 in seen and len(seen) > 2 * step else 0
            labels = ["" if (place - start) % step else label for place, label in enumerate(labels)]
        remaining = (label.replace("-", "−") for label in labels)
        return [next(remaining) if low - slack <= x <= high + slack else "" for x in values]


def _in_full(x: float) -> str:
    return format(Decimal(f"{x:.14g}"), ",f" if abs(x) >= 1e4 else "f")


def _as_power(x: float) -> str:
    digits, power = f"{x:.13e}".split("e")
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return re.sub("^(-?)1×", r"\1", f"{float(digits):.14g}×10{raised}") if x else "0"


def plain_ticks(figure: Figure) -> Figure:
    """Label each axis that still has Matplotlib's numbers so that it reads well in any unit."""
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        if isinstance(axis.get_major_formatter(), ticker.ScalarFormatter | ticker.LogFormatter):
            axis.set_major_formatter(_Plain())
            if axis.get_scale() == "log":
                low, high = axis.get_view_interval()
                axis.set_major_locator(
                    ticker.LogLocator(subs=(1, 3) if high < 100 * low else (1,), numticks=6)
                )
                axis.set_minor_locator(ticker.NullLocator())
    return figure


def literal(text: object) -> str:
    """A user's label in a form that Matplotlib neither reads as mathematics nor leaves out of a legend."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def wrapped(text: object, width: int) -> str:
    """A `literal` label in about three lines. It is cut in the middle, as names often differ at the end."""
    name, half = str(text), 3 * width // 2 - 1
    return literal(textwrap.fill(name if len(name) <= 3 * width else f"{name[:half]}…{name[-half:]}", width))
