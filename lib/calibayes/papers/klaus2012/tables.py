"""Rows for the tables of the simulations in Part IV."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from calibayes.simulate import Tally


def with_errors(tallies: Mapping[str, Tally], index: Any = ()) -> dict[str, float]:
    """Each tally's mean as ``NAME`` and its standard error as ``NAME_se``, at one index of their arrays.

    >>> with_errors({"power": Tally.of([[0.0, 1.0], [1.0, 1.0]])}, 0)
    {'power': 0.5, 'power_se': 0.5}
    """
    return {
        f"{name}{ending}": float(values[index])
        for name, tally in tallies.items()
        for ending, values in (("", tally.mean), ("_se", tally.se))
    }
