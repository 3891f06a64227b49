"""Numbers as people spell them: either decimal mark, grouped digits, a currency sign, a typeset minus."""

from __future__ import annotations

import re
from collections.abc import Iterable

MARKS = (".", ",")
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "."})
CURRENCY = "[$€£¥]"

_SPACES = " \u00a0\u202f'’"
_INFINITIES = frozenset({"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"})


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping}{_SPACES}][0-9]{{3}})+)"
    return re.compile(rf"[-+]?({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans(dict.fromkeys("," + _SPACES)),
    ",": str.maketrans({",": "."} | dict.fromkeys("." + _SPACES)),
}
_CURRENCY_SIGN = re.compile(rf"\s*{CURRENCY}\s*")


def is_word_for_a_value(cell: str) -> bool:
    return cell.lower() in MISSING or cell.lower() in _INFINITIES


def value(cell: str, mark: str) -> float | None:
    """The number in a cell if ``mark`` is its decimal mark: NaN if it is missing, None if it is no number."""
    if is_word_for_a_value(cell):
        return float(cell) if cell.lower() in _INFINITIES else float("nan")
    bare = _CURRENCY_SIGN.sub("", cell, count=1).replace("−", "-")
    return float(bare.translate(_TO_PYTHON[mark])) if _PATTERNS[mark].fullmatch(bare) else None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number under either decimal mark."""
    return cell.lower() not in MISSING and any(value(cell, mark) is not None for mark in MARKS)


def marks_proved_by(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell needs to be a number: 0,5 proves the comma, and 1,234 nothing."""
    proved = set()
    for cell in cells:
        if len(readable := [mark for mark in MARKS if value(cell, mark) is not None]) == 1:
            proved.add(readable[0])
    return proved
