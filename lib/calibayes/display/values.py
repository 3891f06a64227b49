"""Single values as text."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

DIGITS = 4

_FEWEST_DIGITS = 3
_MOST_DIGITS = 15
# Outside these powers of ten a number has an exponent.
_PLAIN_POWERS = range(-4, 12)


class Span(NamedTuple):
    """The ends of an interval, which are printed with as many digits as its width needs."""

    lower: float
    upper: float


def in_words(name: Any) -> str:
    """A snake_case name with spaces."""
    return readable(name).replace("_", " ")


def printable(text: str) -> str:
    """Text in which control characters are spelt out, so that a label cannot drive a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def readable(value: Any, digits: int = DIGITS) -> str:
    """One value as a reader wants it: a few significant digits, and no exponent at everyday sizes."""
    if isinstance(value, Span):
        return " to ".join(rounded(value, *value))
    if isinstance(value, Mapping):
        return ", ".join(f"{readable(key)}: {readable(item, digits)}" for key, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(readable(item, digits) for item in value)
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 10**digits - 0.5 <= abs(float(value)) < 1e12 else f"{value:.{digits}g}"
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return printable(str(value))


def exact(number: float) -> str:
    """A number that the user gave, unrounded.

    >>> exact(1000.025), exact(2e6)
    ('1000.025', '2,000,000')
    """
    return f"{number:{',' if abs(number) >= 1e4 else ''}.{_MOST_DIGITS}g}"


def rough(number: float, digits: int = _FEWEST_DIGITS) -> str:
    """A computed number whose uncertainty is not shown.

    >>> rough(0.28), rough(40_014_660_911.3)
    ('0.280', '40,000,000,000')
    """
    return _to_place(number, _power(number) - digits + 1) if 0 < abs(number) < math.inf else readable(number)


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def with_interval(estimate: float, lower: float, upper: float, level: float | None = None) -> str:
    """An estimate and its interval, for a sentence, with as many digits as the uncertainty needs.

    >>> with_interval(1000.02513, 1000.02498, 1000.02528)
    '1000.02513 (1000.02498 to 1000.02528)'
    >>> with_interval(52345.6, 1234.5, 987654.3, level=0.95)
    '52,300 (95% interval 1230 to 988,000)'
    """
    middle, low, high = rounded((estimate, lower, upper), lower, upper)
    return f"{middle} ({f'{percent(level)} interval ' if level else ''}{low} to {high})"


def rounded(numbers: Sequence[float], lower: float, upper: float) -> list[str]:
    """Numbers cut at the second significant digit of an interval's half-width, with three digits at least.

    Beside an interval that holds zero, a number near zero gets no more decimals than the nearer end.
    """
    if pd.isna(lower) or pd.isna(upper) or not 0 < (half_width := (upper - lower) / 2) < math.inf:
        return [readable(number) for number in numbers]
    place = _power(half_width) - 1
    floor = min(-lower, upper) if lower < 0 < upper else 0
    return [
        _to_place(number, min(place, _power(max(abs(number), floor)) - _FEWEST_DIGITS + 1))
        if pd.notna(number) and 0 < abs(number) < math.inf
        else readable(number)
        for number in numbers
    ]


def _power(number: float) -> int:
    return math.floor(math.log10(abs(number)))


def _to_place(number: float, place: int) -> str:
    """A number rounded to a multiple of ``10 ** place``."""
    place = max(place, _power(number) - _MOST_DIGITS + 1)
    if not (number := round(float(number), -place)):
        return "0"
    if _power(number) in _PLAIN_POWERS:
        return f"{number:{',' if abs(number) >= 1e4 else ''}.{max(-place, 0)}f}"
    return f"{number:.{_power(number) - place}e}"
