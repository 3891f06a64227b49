"""What the result objects of all methods have in common."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from calibayes.errors import CalibrationWarning

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]


class Tabular(ABC):
    """A result that a notebook displays as a table."""

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """The main estimates, as a tidy frame."""

    def _repr_html_(self) -> str:
        return self.summary().to_html(index=False, max_rows=60, border=0)


class Caution(str):
    """A note that undermines the answer. Summaries and reports set it apart, and a fit warns of it."""


class Result(Tabular):
    """What a method returns. In its summary an estimated quantity has ``estimate, lower, upper``."""

    @property
    @abstractmethod
    def notes(self) -> tuple[str, ...]:
        """All that the command would say about these data, in sentences."""

    def _repr_html_(self) -> str:
        return super()._repr_html_() + "".join(f"<p>{escape(note)}</p>" for note in self.notes)


def warn_of(notes: Iterable[str], category: type[CalibrationWarning] = CalibrationWarning) -> None:
    """Warn the caller of a fit of each :class:`Caution` among its notes."""
    for note in notes:
        if isinstance(note, Caution):
            warnings.warn(str(note), category, stacklevel=3)
