"""Numbers as people spell them: either decimal mark, grouped digits, a currency sign, a typeset minus."""

from __future__ import annotations

import math
import re
from collections.abc import Collection

import numpy as np

from calibayes.results import Floats

MARKS = (".", ",")
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "."})
CURRENCY = "[$€£¥]"

_SPACES = " \u00a0\u202f'’"
_WORDS = dict.fromkeys(MISSING, math.nan)
_WORDS |= {sign + word: float(sign + word) for sign in ("", "+", "-") for word in ("inf", "infinity")}


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}{_SPACES}][0-9]{{3}})+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans(dict.fromkeys("," + _SPACES)),
    ",": str.maketrans({",": "."} | dict.fromkeys("." + _SPACES)),
}
_CURRENCY_SIGN = re.compile(rf"\s*{CURRENCY}\s*")


def is_word_for_a_value(cell: str) -> bool:
    return cell.lower() in _WORDS


def value(cell: str, mark: str) -> float | None:
    """The number in a cell if ``mark`` is its decimal mark: NaN if it is missing, None if it is no number."""
    if not _PATTERNS[mark].fullmatch(cell):
        if is_word_for_a_value(cell):
            return _WORDS[cell.lower()]
        cell = _CURRENCY_SIGN.sub("", cell, count=1).replace("−", "-")
        if not _PATTERNS[mark].fullmatch(cell):
            return None
    return float(cell.translate(_TO_PYTHON[mark]))


def values(cells: Collection[str], mark: str) -> Floats | None:
    """The numbers in all the cells, or None as soon as one holds none under this mark."""
    numbers = np.empty(len(cells))
    for place, cell in enumerate(cells):
        if (number := value(cell, mark)) is None:
            return None
        numbers[place] = number
    return numbers


def is_value(cell: str) -> bool:
    """Whether a cell holds a number under either decimal mark, or says that one is missing."""
    return any(value(cell, mark) is not None for mark in MARKS)


def is_number(cell: str) -> bool:
    return cell.lower() not in MISSING and is_value(cell)
