"""The quantities of a study: one number, an array, or a mapping from names to either."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from calibayes.arguments import as_floats
from calibayes.errors import InputError
from calibayes.results import Floats


@dataclass(frozen=True)
class Quantities:
    """The layout of the truth, by which truths, intervals and draws all become one column a quantity.

    >>> layout = Quantities.of({"mean": 0.0, "slope": [1.0, 2.0]})
    >>> layout.names
    ['mean', 'slope[0]', 'slope[1]']
    >>> layout.columns({"slope": ([0, 1], [2, 3]), "mean": (-1, 1)}, rows=2)
    array([[-1.,  0.,  1.],
           [ 1.,  2.,  3.]])
    """

    #: The shape under each name. The name is None when the truth is not a mapping.
    shapes: dict[Any, tuple[int, ...]]

    @classmethod
    def of(cls, truth: Any) -> Quantities:
        parts = dict(truth) if isinstance(truth, Mapping | pd.Series) else {None: truth}
        layout = cls({name: as_floats(value, "The true values").shape for name, value in parts.items()})
        if not layout.names:
            raise InputError("simulate returned no true value.")
        return layout

    @property
    def names(self) -> list[str]:
        """The name of each column; that of a lone number is empty."""
        return [
            ("" if name is None else str(name)) + (str(list(index)) if index else "")
            for name, shape in self.shapes.items()
            for index in np.ndindex(shape)
        ]

    @property
    def is_number(self) -> bool:
        return self.shapes == {None: ()}

    def columns(self, values: Any, rows: int | None = None) -> Floats:
        """Values whose first axis runs over so many rows, such as an interval's ends or draws."""
        blocks = []
        for name, shape in self.shapes.items():
            block = np.asarray(values if name is None else values[name], dtype=float)
            if not block.ndim or block.shape[1:] != shape or rows not in (None, len(block)):
                wanted = ", ".join(map(str, (rows or "draws", *shape)))
                raise ValueError(f"{name or 'the result'} has the shape {block.shape}, not ({wanted})")
            blocks.append(block.reshape(len(block), math.prod(shape)))
        return np.concatenate(blocks, axis=1)

    def truths(self, truths: list[Any]) -> Floats:
        """The truths of many replications, a row each."""
        try:
            stacked = {
                name: truths if name is None else [one[name] for one in truths] for name in self.shapes
            }
            table = self.columns(stacked.get(None, stacked))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"simulate must return the same quantities each time: {error}") from error
        if not np.isfinite(table).all():
            raise InputError("simulate returned a true value that is missing or infinite.")
        return table
