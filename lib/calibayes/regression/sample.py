"""The rows of a fit, as the user gave them and as the fit codes them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibayes.regression.algebra import pieces
from calibayes.regression.columns import as_frame, column, is_date, numbers
from calibayes.regression.design import Design
from calibayes.regression.estimate import Layout
from calibayes.regression.model import Model
from calibayes.results import Floats

_CELLS_AT_ONCE = 2**21


@dataclass(frozen=True)
class Sample:
    """`matrix` and `observed` cover the `complete` rows. `centre` and `spread` are the responses' units."""

    frame: pd.DataFrame
    complete: np.ndarray
    model: Model
    design: Design
    layout: Layout
    matrix: Floats
    observed: Floats
    centre: Floats
    spread: Floats

    @property
    def dates(self) -> list[Hashable]:
        """The columns of dates among the terms."""
        return [name for name in self.model.inputs if is_date(column(self.frame, name)[self.complete])]

    def code(self, frame: pd.DataFrame) -> Floats:
        """The design matrix of new rows."""
        return self.design.matrix(self.model.right(as_frame(frame)))

    def over_rows(self, frame: pd.DataFrame, work: Callable[[Floats], np.ndarray]) -> np.ndarray:
        """What `work` makes of the design matrix of new rows, of which only a piece is ever held."""
        parts = pieces(len(as_frame(frame)), _CELLS_AT_ONCE // (self.matrix.shape[1] + len(self.centre)))
        return np.concatenate([work(self.code(frame.iloc[part])) for part in parts])

    def responses(self, frame: pd.DataFrame) -> Floats:
        """The responses of new rows."""
        values = self.model.left(frame)
        return np.column_stack([numbers(column(values, name)) for name in self.model.responses])
