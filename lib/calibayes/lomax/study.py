"""How often the rate lies below its posterior quantiles, by simulation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from calibayes import arguments, simulate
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
    censoring: float | Sequence[float] = 0.0,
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
    censoring
        The average share of values censored at a fixed limit: one for all groups, or one for each.
        Samples left with too few uncensored values for a proper posterior are set aside.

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
    study = coverage_study(
        [(shapes, sizes)], replications, rng, priors=priors, probabilities=probabilities, censoring=censoring
    )
    return study.drop(columns="cell")


def coverage_study(
    cells: Sequence[Cell],
    replications: int = 10_000,
    rng: simulate.Rng = None,
    *,
    priors: Sequence[str | Prior] = fast.DEFAULT_PRIORS,
    probabilities: Sequence[float] = (0.05, 0.95),
    censoring: float | Sequence[float] = 0.0,
    stretch: float = 1.0,
) -> pd.DataFrame:
    """:func:`coverage` for many pairs of shapes and sizes, as one study.

    Parameters
    ----------
    cells
        Pairs ``(shapes, sizes)``. The result's column ``cell`` counts them from 0.
    replications, rng, priors, probabilities, censoring
        As in :func:`coverage`.
    stretch
        Evaluate each prior, but not the likelihood, at this multiple of the shapes. Uncensored data only.

    Examples
    --------
    >>> coverage_study([((1, 1), (n, n)) for n in (10, 20, 30)], 100, rng=1).shape
    (12, 5)
    """
    import pandas as pd

    checked = [_checked_cell(*cell) for cell in cells]
    levels = arguments.probabilities(_numbers(probabilities, "probabilities"))
    if not checked:
        raise InputError("A study needs at least one cell.")
    if not 0 < stretch < np.inf:
        raise InputError(f"The stretch must be positive and finite, not {stretch!r}.")
    shares = _numbers(censoring, "censored shares")
    if shares.any() and stretch != 1:
        raise InputError("A stretch cannot be combined with censoring.")
    for _, sizes in checked:
        if len(shares) not in (1, len(sizes)):
            raise InputError(f"Censoring needs one share, or one for each of the {len(sizes)} groups.")
        usable = fast.usable_priors(priors, sizes)

    chunk = int(np.clip(_VALUES_IN_A_CHUNK // max(sum(sizes) for _, sizes in checked), 1, _LARGEST_CHUNK))
    results = simulate.summarize(
        _Trial(usable, levels, shares, stretch), checked, replications, rng, chunk=chunk
    )
    covered = np.array([result["covered"].mean for result in results])
    proper = np.array([result["proper"].mean for result in results])[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.minimum(covered / proper, 1)
        se = np.sqrt(share * (1 - share) / (np.round(proper * replications) - 1))
    cell, prior, level = np.indices(share.shape).reshape(3, -1)
    names = [usable[index].name for index in prior]
    return pd.DataFrame(
        {
            "cell": cell,
            "prior": names,
            "probability": levels[level],
            "coverage": share.ravel(),
            "se": se.ravel(),
        }
    )


@dataclass(frozen=True)
class _Trial:
    priors: tuple[Prior, ...]
    levels: Floats
    shares: Floats
    stretch: float

    def __call__(self, cell: Cell, count: int, generator: np.random.Generator) -> dict[str, simulate.Tally]:
        if self.shares.any():
            cdf = fast.censored_cdf(*cell, self.shares.squeeze(), self.priors, count, generator)
        else:
            terms = sampling.draw_log_terms(*cell, count, generator, np.float32)
            cdf = fast.cdf_of_log_terms(terms, cell[0], self.priors, self.stretch)
        # NaN marks a sample without a posterior.
        hits = np.array([[np.count_nonzero(own <= level) for level in (*self.levels, 1)] for own in cdf.T])
        return {
            "covered": simulate.Tally.of_hits(hits[:, :-1], count),
            "proper": simulate.Tally.of_hits(hits[:, -1], count),
        }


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
    numbers = np.atleast_1d(arguments.as_floats(values, f"The {name}"))
    if numbers.ndim != 1 or not numbers.size:
        raise InputError(f"The {name} must be a list of numbers, not {values!r}.")
    return numbers
