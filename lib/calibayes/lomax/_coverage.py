"""How often the rate lies below its posterior quantiles, by simulation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from calibayes import simulate
from calibayes.errors import InputError
from calibayes.lomax import fast, sampling
from calibayes.lomax.priors import Prior
from calibayes.results import Floats

if TYPE_CHECKING:
    import pandas as pd

#: The groups' shapes, and their sizes.
Cell = tuple[Sequence[float], Sequence[int]]

MAX_SAMPLE_SIZE = 10_000_000
_LARGEST_CHUNK = 10_000
_VALUES_IN_A_CHUNK = 2_000_000


def coverage(
    shapes: Sequence[float],
    sizes: Sequence[int],
    replications: int = 10_000,
    rng: simulate.Rng = None,
    *,
    priors: Sequence[str | Prior] = fast.DEFAULT_PRIORS,
    probabilities: Sequence[float] = (0.05, 0.95),
) -> pd.DataFrame:
    r"""The frequentist coverage of the rate's posterior quantiles.

    .. math:: P\bigl(\lambda \le \lambda_\eta(X)\bigr) = P\bigl(F(\lambda \mid X) \le \eta\bigr)

    It does not depend on the rate. Each :math:`F` is computed to 1e-4, and every prior sees the same samples.

    Parameters
    ----------
    shapes, sizes
        One of each for every group. Shapes run from 0.01 to 10,000, and sizes up to a million.
    replications
        How many samples to draw.
    rng
        A seed or a NumPy generator.
    priors
        Names or :class:`Prior` objects.
    probabilities
        The quantiles' levels :math:`\eta`.

    Returns
    -------
    DataFrame
        With columns ``prior``, ``probability``, ``coverage`` and its standard error ``se``.

    Examples
    --------
    >>> coverage(shapes=(0.5, 1.0), sizes=(10, 20), replications=100_000, rng=1).round(2)
          prior  probability  coverage   se
    0  jeffreys         0.05      0.03  0.0
    1  jeffreys         0.95      0.90  0.0
    2  matching         0.05      0.05  0.0
    3  matching         0.95      0.95  0.0
    """
    study = coverage_study([(shapes, sizes)], replications, rng, priors=priors, probabilities=probabilities)
    return study.drop(columns="cell")


def coverage_study(
    cells: Sequence[Cell],
    replications: int = 10_000,
    rng: simulate.Rng = None,
    *,
    priors: Sequence[str | Prior] = fast.DEFAULT_PRIORS,
    probabilities: Sequence[float] = (0.05, 0.95),
    stretch: float = 1.0,
) -> pd.DataFrame:
    """:func:`coverage` for many pairs of shapes and sizes, as one study.

    Parameters
    ----------
    cells
        Pairs ``(shapes, sizes)``. The result's column ``cell`` counts them from 0.
    replications, rng, priors, probabilities
        As in :func:`coverage`.
    stretch
        Evaluate each prior, but not the likelihood, at this multiple of the shapes.

    Examples
    --------
    >>> coverage_study([((1, 1), (n, n)) for n in (10, 20, 30)], 100, rng=1).shape
    (12, 5)
    """
    import pandas as pd

    checked = [_checked_cell(*cell) for cell in cells]
    levels = _numbers(probabilities, "probabilities")
    if not checked:
        raise InputError("A study needs at least one cell.")
    if not np.all((levels > 0) & (levels < 1)):
        raise InputError(f"Probabilities must lie strictly between 0 and 1, not {probabilities!r}.")
    if not 0 < stretch < np.inf:
        raise InputError(f"The stretch must be positive and finite, not {stretch!r}.")
    for _, sizes in checked:
        usable = fast.usable_priors(priors, sizes)

    chunk = np.clip(_VALUES_IN_A_CHUNK // max(sum(sizes) for _, sizes in checked), 1, _LARGEST_CHUNK)
    trial = partial(_trial, usable, levels, stretch)
    tallies = [
        cell["covered"] for cell in simulate.summarize(trial, checked, replications, rng, chunk=int(chunk))
    ]
    cell, prior, level = np.indices((len(checked), len(usable), len(levels))).reshape(3, -1)
    return pd.DataFrame(
        {
            "cell": cell,
            "prior": [usable[index].name for index in prior],
            "probability": levels[level],
            "coverage": np.ravel([tally.mean for tally in tallies]),
            "se": np.ravel([tally.se for tally in tallies]),
        }
    )


def _trial(
    priors: Sequence[Prior],
    levels: Floats,
    stretch: float,
    cell: Cell,
    count: int,
    generator: np.random.Generator,
) -> dict[str, Any]:
    cdf = fast.cdf_of_log_terms(sampling.draw_log_terms(*cell, count, generator), priors, stretch)
    hits = [np.searchsorted(np.sort(column), levels, side="right") for column in cdf.T]
    return {"covered": simulate.Tally.of_hits(hits, count)}


def _checked_cell(shapes: ArrayLike, sizes: ArrayLike) -> Cell:
    alphas, counts = _numbers(shapes, "shapes"), _numbers(sizes, "sizes")
    if len(alphas) != len(counts):
        raise InputError(
            f"Each group needs a shape and a size, but there are {len(alphas)} and {len(counts)}."
        )
    lowest, highest = fast.SHAPE_RANGE
    if not np.all((alphas >= lowest) & (alphas <= highest)):
        raise InputError(f"Shapes must lie between {lowest} and {highest:,.0f}, not {shapes!r}.")
    if not np.all((counts >= 1) & (counts == np.floor(counts))):
        raise InputError(f"Sizes must be whole numbers from 1 up, not {sizes!r}.")
    if counts.sum() > MAX_SAMPLE_SIZE:
        raise InputError(
            f"A simulated sample may hold at most {MAX_SAMPLE_SIZE:,} values, not {counts.sum():,.0f}."
        )
    return tuple(alphas.tolist()), tuple(map(int, counts))


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.array(values, dtype=float, ndmin=1)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must be a list of numbers, not {values!r}.") from error
    if numbers.ndim != 1 or not numbers.size:
        raise InputError(f"The {name} must be a list of numbers, not {values!r}.")
    return numbers
