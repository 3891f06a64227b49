"""What all audits do: lay out a grid, and fit each method to the data sets that a simulator draws."""

from __future__ import annotations

import inspect
import math
import textwrap
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from calibayes.audit.quantities import Quantities
from calibayes.audit.result import described
from calibayes.errors import InputError, listing
from calibayes.results import Floats
from calibayes.simulate import Stage

Simulator: TypeAlias = "Callable[..., tuple[Any, Any]]"
Method: TypeAlias = "Callable[..., Any]"
Methods: TypeAlias = "Method | Mapping[str, Method]"
Grid: TypeAlias = "Mapping[str, Any] | Sequence[Mapping[str, Any]] | None"

MAX_ROWS = 100_000
_KEYS = ("audit", "method", "quantity")


class Cell(NamedTuple):
    """One setting of the grid, with the methods that are still on trial there."""

    setting: dict[str, Any]
    quantities: Quantities
    methods: tuple[str, ...]


def named(methods: Methods) -> dict[str, Method]:
    if callable(methods):
        return {getattr(methods, "__name__", "method"): methods}
    if not isinstance(methods, Mapping) or not methods or not all(map(callable, methods.values())):
        raise InputError("methods must be a function, or a mapping from names to functions.")
    return dict(methods)


def cells_of(simulate: Simulator, methods: Iterable[str], grid: Grid, columns: Collection[str]) -> list[Cell]:
    """The grid's cells. One trial draw in each shows which quantities it has, and that it can be drawn."""
    settings = _settings(grid)
    if taken := sorted({name for setting in settings for name in setting} & {*_KEYS, *columns}):
        raise InputError(f"A setting cannot be called {listing(taken)}, which is a column of the summary.")
    generator = np.random.default_rng(0)
    cells = [Cell(one, Quantities.of(_draw(simulate, generator, one)[1]), tuple(methods)) for one in settings]
    _refuse_if_many(rows_in(cells))
    return cells


def rows_in(cells: Iterable[Cell]) -> int:
    return sum(len(cell.methods) * cell.quantities.size for cell in cells)


def _settings(grid: Grid) -> list[dict[str, Any]]:
    if isinstance(grid, Mapping):
        axes = [
            list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
            for values in grid.values()
        ]
        _refuse_if_many(math.prod(map(len, axes)))
        grid = [dict(zip(grid, values, strict=True)) for values in product(*axes)]
    settings = [{}] if grid is None else list(grid)
    if not settings or not all(isinstance(setting, Mapping) for setting in settings):
        raise InputError("grid must give each name at least one value, or be a list of settings.")
    return [dict(setting) for setting in settings]


def _refuse_if_many(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"The audit would have at least {rows:,} rows, and the limit is {MAX_ROWS:,}.")


def _labelled(setting: Mapping[str, Any]) -> dict[str, Any]:
    """A setting as a table can hold it: a function by its name, and any other object by a short text."""
    return {
        name: value if pd.api.types.is_scalar(value) else getattr(value, "__name__", None) or _brief(value)
        for name, value in setting.items()
    }


def _brief(value: object) -> str:
    return textwrap.shorten(str(value), 80, placeholder="…")


def _draw(simulate: Simulator, generator: np.random.Generator, setting: dict[str, Any]) -> Sequence[Any]:
    """One data set and its truth. A simulator that fails is a fault of the study, and stops it."""
    try:
        drawn = simulate(generator, **setting)
    except Exception as error:
        where = f" at {described(_labelled(setting))}" if setting else ""
        raise InputError(f"simulate failed{where}: {cause_of(error)}") from error
    if not isinstance(drawn, tuple | list) or len(drawn) != 2:
        raise InputError("simulate must return a pair: the data, and the true value.")
    return drawn


def cause_of(error: BaseException) -> str:
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])


def seeded(method: Method, seed: int) -> Method:
    """The method, with a generator of its own if it has a parameter ``rng``."""
    wanted = "rng" in inspect.signature(method).parameters
    return partial(method, rng=np.random.default_rng(seed)) if wanted else method


class Fits(NamedTuple):
    """What one method gave for a run of data sets. A fit that raised gave None."""

    results: list[Floats | None]
    errors: list[str]


def replicate(
    simulate: Simulator,
    cell: Cell,
    fits: Mapping[str, Callable[[Any], Floats]],
    count: int,
    generator: np.random.Generator,
) -> tuple[Floats, dict[str, Fits]]:
    """Draw so many data sets and make each fit to each. The truths come back with a row for a data set."""
    outcomes = {name: Fits([], []) for name in fits}
    truths = []
    last, is_number = cell.methods[-1], cell.quantities.is_number
    with warnings.catch_warnings(action="ignore"):
        for _ in range(count):
            data, truth = _draw(simulate, generator, cell.setting)
            truths.append(truth if is_number else deepcopy(truth))
            for name, fit in fits.items():
                # A method may change its data in place.
                own = data if name == last else deepcopy(data)
                try:
                    result = fit(own)
                except Exception as error:
                    result = None
                    outcomes[name].errors.append(cause_of(error))
                outcomes[name].results.append(result)
    return cell.quantities.truths(truths), outcomes


def stages_to(looks: Sequence[int]) -> list[Stage]:
    """The stages that end after these numbers of replications.

    Chunks grow as the root of a stage: a short study of a slow method still spreads over many workers,
    and a long study of a quick one loses little time between chunks.
    """
    return [Stage(size, min(2 * math.isqrt(size), 1000)) for size in np.diff([0, *looks]).tolist()]


def tabulate(
    cells: Sequence[Cell], records: Sequence[Mapping[str, Any]], measure: Callable[[Any], Mapping[str, Any]]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The summary, and the first cause of failure of each method that had one.

    ``measure`` turns the record of one method in one cell into columns, with an entry for each quantity.
    """
    keys: list[dict[str, Any]] = []
    causes: dict[str, str] = {}
    measured = []
    for method in cells[0].methods:
        for cell, record in zip(cells, records, strict=True):
            key = {"method": method, **_labelled(cell.setting)}
            names = cell.quantities.names
            keys += [key] if cell.quantities.is_number else [key | {"quantity": name} for name in names]
            measured.append(measure(record[method]))
            if record[method].cause:
                causes.setdefault(method, record[method].cause)
    columns = {name: np.concatenate([part[name] for part in measured]) for name in measured[0]}
    return pd.DataFrame(keys).assign(**columns), causes
