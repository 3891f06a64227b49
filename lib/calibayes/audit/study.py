"""What all audits share: the user's simulator, methods and grid, and the cut of the work into chunks."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from calibayes.errors import InputError, listing
from calibayes.simulate import Stage

Simulator: TypeAlias = "Callable[..., tuple[Any, Any]]"
Method: TypeAlias = "Callable[..., Any]"
Methods: TypeAlias = "Method | Mapping[str, Method]"
Setting: TypeAlias = "dict[str, Any]"
Grid: TypeAlias = "Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]] | None"

#: The chance that an audit gives any wrong verdict, over all its rows together.
RISK = 0.01
MAX_CELLS = 100_000


def named(methods: Methods) -> dict[str, Method]:
    if callable(methods):
        return {getattr(methods, "__name__", "method"): methods}
    if not isinstance(methods, Mapping) or not methods or not all(map(callable, methods.values())):
        raise InputError("methods must be a function, or a mapping from names to functions.")
    return dict(methods)


def settings_of(grid: Grid, reserved: Collection[str]) -> list[Setting]:
    """Every combination of a mapping's values, or the settings of a list as they stand."""
    if isinstance(grid, Mapping):
        axes = [
            list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
            for values in grid.values()
        ]
        if (cells := math.prod(map(len, axes))) > MAX_CELLS:
            raise InputError(f"The grid has {cells:,} cells, and the limit is {MAX_CELLS:,}.")
        grid = [dict(zip(grid, values, strict=True)) for values in product(*axes)]
    settings = [{}] if grid is None else list(grid)
    if not settings or not all(isinstance(setting, Mapping) for setting in settings):
        raise InputError("grid must give each name at least one value, or be a list of settings.")
    if taken := sorted({name for setting in settings for name in setting if name in reserved}):
        raise InputError(f"The grid cannot use {listing(taken)}, which the summary has as a column.")
    return [dict(setting) for setting in settings]


def described(setting: Setting) -> str:
    """A setting in words.

    >>> described({"n": 20, "p": 1 / 3, "errors": "normal"})
    'n = 20, p = 0.3333, errors = normal'
    """
    return ", ".join(
        f"{name} = {value:.4g}" if isinstance(value, float) else f"{name} = {label(value)}"
        for name, value in setting.items()
    )


def label(value: Any) -> Any:
    """A grid's value as a table shows it: a function by its name."""
    return getattr(value, "__name__", value)


def draw(simulate: Simulator, generator: np.random.Generator, setting: Setting) -> tuple[Any, Any]:
    """One data set and its truth. A simulator that fails is a fault of the study, and stops it."""
    try:
        drawn = simulate(generator, **setting)
    except Exception as error:
        where = f" at {described(setting)}" if setting else ""
        raise InputError(f"simulate failed{where}: {cause_of(error)}") from error
    if not isinstance(drawn, tuple | list) or len(drawn) != 2:
        raise InputError("simulate must return a pair: the data, and the true value.")
    return drawn[0], drawn[1]


def cause_of(error: Exception) -> str:
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])


def takes_rng(method: Method) -> bool:
    return "rng" in inspect.signature(method).parameters


def stages_to(looks: Sequence[int]) -> list[Stage]:
    """The stages that end after these numbers of replications.

    Chunks grow as the root of a stage: a short study of a slow method still spreads over many workers,
    and a long study of a quick one loses little time between chunks.
    """
    return [Stage(size, min(2 * math.isqrt(size), 1000)) for size in np.diff([0, *looks]).tolist()]
