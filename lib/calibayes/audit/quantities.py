"""The quantities of a study: one number, an array, or a mapping from names to either."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from calibayes.arguments import as_floats, finite
from calibayes.errors import InputError
from calibayes.results import Floats


@dataclass(frozen=True)
class Quantities:
    """The layout of the truth, by which truths, intervals and draws all become one column a quantity.

    >>> layout = Quantities.of({"mean": 0.0, "slope": [1.0, 2.0]})
    >>> layout.names
    ['mean', 'slope[0]', 'slope[1]']
    >>> layout.columns({"slope": ([0, 1], [2, 3]), "mean": (-1, 1)})
    array([[-1.,  0.,  1.],
           [ 1.,  2.,  3.]])
    """

    #: The shape under each name. The name is None when the truth is not a mapping.
    shapes: dict[Any, tuple[int, ...]]

    @classmethod
    def of(cls, truth: Any) -> Quantities:
        parts = truth if isinstance(truth, Mapping) else {None: truth}
        layout = cls({name: as_floats(value, "The true values").shape for name, value in parts.items()})
        if not layout.size:
            raise InputError("simulate returned no true value.")
        return layout

    @property
    def size(self) -> int:
        return sum(map(math.prod, self.shapes.values()))

    @property
    def names(self) -> list[str]:
        return [
            ("" if name is None else str(name)) + (str(list(index)) if index else "")
            for name, shape in self.shapes.items()
            for index in np.ndindex(shape)
        ]

    @cached_property
    def is_number(self) -> bool:
        return self.shapes == {None: ()}

    def columns(self, values: Any) -> Floats:
        """A new table of values that have the truth's shape after their leading axes, which become rows."""
        if self.is_number:
            return np.array(values, dtype=float).reshape(-1, 1)
        blocks = []
        for name, shape in self.shapes.items():
            block = np.asarray(values if name is None else values[name], dtype=float)
            leading = block.ndim - len(shape)
            if leading < 1 or block.shape[leading:] != shape:
                raise ValueError(
                    f"{name or 'the result'} has the shape {block.shape}, "
                    f"but needs an axis of ends or draws before the truth's shape {shape}"
                )
            blocks.append(block.reshape(-1, math.prod(shape)))
        return np.concatenate(blocks, axis=1)

    def truths(self, truths: list[Any]) -> Floats:
        """The truths of many replications, a row each."""
        try:
            stacked = truths if None in self.shapes else {n: [one[n] for one in truths] for n in self.shapes}
            table = self.columns(stacked).reshape(len(truths), self.size)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"simulate must return the same quantities each time: {error}") from error
        return finite(table, "The true values")
