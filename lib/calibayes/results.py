"""What the result objects of all methods have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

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
