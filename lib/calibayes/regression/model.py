"""Which columns play which part, whether they were listed or written as a formula."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from calibayes.errors import InputError, listing
from calibayes.regression.columns import column, numbers_or_categories

if TYPE_CHECKING:
    from calibayes.regression.formula import Parsed

MOST_RESPONSES = 100

Names: TypeAlias = str | Sequence[Hashable] | None
Transform: TypeAlias = Callable[[pd.DataFrame], pd.DataFrame]


def _as_given(frame: pd.DataFrame) -> pd.DataFrame:
    return frame


@dataclass(frozen=True)
class Model:
    """`responses` are columns of what `left` makes of a frame, and the terms of what `right` makes of it.

    `inputs` are the frame's columns behind the terms. `widths` counts the columns of a formula's terms.
    """

    responses: list[Hashable]
    linear: list[Hashable]
    smooth: list[Hashable]
    inputs: list[Hashable]
    left: Transform = _as_given
    right: Transform = _as_given
    widths: dict[Hashable, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= len(self.responses) <= MOST_RESPONSES:
            raise InputError(f"Name between 1 and {MOST_RESPONSES} responses, not {len(self.responses)}.")
        names = Counter(self.responses + self.linear + self.smooth)
        if repeated := [name for name, count in names.items() if count > 1]:
            raise InputError(
                f"Column {listing(repeated)} is named more than once, and would be collinear with itself. "
                "Give each column one role; a smooth term already includes its straight line."
            )


@dataclass(frozen=True)
class Specification:
    """A model as the user gave it, before any transform has seen the data."""

    columns: list[Hashable]
    source: "Model | Parsed"

    def learn(self, frame: pd.DataFrame) -> Model:
        """The model for these rows, which have no blanks."""
        source = self.source
        if isinstance(source, Model):
            return source
        for name in (str(term) for term in source.left if str(term) in frame.columns):
            if isinstance(numbers_or_categories(column(frame, name)), pd.Categorical):
                raise InputError(f"The response {name!r} must hold numbers.")
        left, right = source.learn(source.left, frame), source.learn(source.right, frame)
        terms, widths = list(right(frame.head(0)).columns), list(right.widths.values())
        curves = source.curves
        if any(width != 1 for width in widths[:curves]):
            raise InputError(f"Each smooth term of {source.text!r} must be one column of numbers.")
        responses = list(left(frame.head(0)).columns)
        # The design puts the smooth terms last.
        named = list(right.widths.items())
        ordered = dict(named[curves:] + named[:curves])
        return Model(responses, terms[curves:], terms[:curves], [*right.variables], left, right, ordered)


def _names(given: Names) -> list[Hashable]:
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def specify(
    columns: Sequence[Hashable], responses: Names, linear: Names, smooth: Names, formula: str | None
) -> Specification:
    """Read the arguments of :func:`fit`. `columns` are those that a formula may use."""
    responses, linear, smooth = _names(responses), _names(linear), _names(smooth)
    if formula is None:
        if written := [name for name in responses if "~" in str(name) and name not in columns]:
            raise InputError(f"There is no column {written[0]!r}. To give a formula, name that argument.")
        return Specification(responses + linear + smooth, Model(responses, linear, smooth, linear + smooth))
    if responses or linear or smooth:
        raise InputError("Give either a formula or the responses and terms, not both.")
    # Only those who write a formula wait for formulaic to load.
    from calibayes.regression.formula import Parsed

    parsed = Parsed.of(formula, columns)
    return Specification([*parsed.variables(parsed.left + parsed.right)], parsed)
