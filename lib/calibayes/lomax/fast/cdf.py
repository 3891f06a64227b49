"""Uncensored samples, integrated on a short grid that is refined for those that need it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calibayes.arguments import as_floats
from calibayes.errors import InputError
from calibayes.lomax.fast import polynomials, tables
from calibayes.lomax.fast.grid import Grid, checked_cdf, design
from calibayes.lomax.fast.polynomials import Reals
from calibayes.lomax.fast.tables import Integers, Priors, Singles
from calibayes.lomax.priors import Prior, as_prior, require_proper
from calibayes.lomax.shapes import softplus
from calibayes.results import Floats

DEFAULT_PRIORS = ("jeffreys", "matching")
MAX_GROUP_SIZE = 1_000_000
SHAPE_RANGE = (0.01, 10_000.0)

#: Some of a batch's samples.
Samples = slice | Integers

_MOST_REFINEMENTS = 7
_PILOT = 500  # samples, whose mean suggests the shapes
# Blocks are large enough to hide Python's overhead, and small enough that their memory is reused.
_POINTS_IN_A_BLOCK = 80_000
_VALUES_IN_A_BLOCK = 300_000


def rate_cdf(
    samples: Sequence[ArrayLike], rate: float, priors: Sequence[str | Prior] = DEFAULT_PRIORS
) -> Floats:
    r"""The posterior probability :math:`F(\lambda \mid \text{sample})` at one rate, for many samples.

    It is meant for simulation studies, whose samples come from one Lomax model: there it agrees with
    :func:`fit` to 1e-4. For real data use :func:`fit`, which searches further for the posterior's mass.

    Parameters
    ----------
    samples
        For each group, an array of positive values with one row for each sample.
    rate
        Where to evaluate the CDF, usually the true rate.
    priors
        Names or :class:`Prior` objects.

    Returns
    -------
    ndarray
        One row for each sample and one column for each prior.

    Examples
    --------
    >>> rate_cdf([[[0.2, 1.5, 40.0]], [[0.1, 0.7, 3.0, 9.0]]], rate=1.0).round(3)
    array([[0.514, 0.218]])
    """
    groups = [as_floats(group, "The samples") for group in samples]
    if not groups or any(
        group.ndim != 2 or not group.size or len(group) != len(groups[0]) for group in groups
    ):
        raise InputError(
            "Each group must be a table with one row for each sample, as many as the others have."
        )
    if not all(np.all((values > 0) & np.isfinite(values)) for values in (np.asarray(rate), *groups)):
        raise InputError("The rate and every value must be positive and finite.")
    checked = usable_priors(priors, [group.shape[1] for group in groups])
    log_terms = [softplus(np.log(group) + np.log(rate)) for group in groups]
    means = np.clip([group[:_PILOT].mean() for group in log_terms], 1 / SHAPE_RANGE[1], 1 / SHAPE_RANGE[0])
    # Rounded, so that batches from one law share their grids.
    return cdf_of_log_terms(log_terms, np.exp2(-np.round(3 * np.log2(means)) / 3).tolist(), checked)


def usable_priors(priors: Sequence[str | Prior], sizes: Sequence[int]) -> Priors:
    """The priors as objects, once each is known to give a proper posterior at these sizes."""
    if max(sizes) > MAX_GROUP_SIZE:
        raise InputError(f"A simulated group may hold at most {MAX_GROUP_SIZE:,} values, not {max(sizes):,}.")
    resolved = tuple(map(as_prior, [priors] if isinstance(priors, str | Prior) else priors))
    if not resolved:
        raise InputError("At least one prior is needed.")
    for prior in resolved:
        require_proper(prior, sizes)
    return resolved


def cdf_of_log_terms(
    log_terms: Sequence[Reals], shapes: Sequence[float], priors: Priors, stretch: float = 1.0
) -> Floats:
    """:func:`rate_cdf` from each value's ln(1 + rate · x), which cannot overflow as x can.

    The grid is laid out for samples of about these ``shapes``. Each prior is evaluated at ``stretch`` times
    a sample's shapes.
    """
    groups = [group.T for group in log_terms]
    sizes = tuple(len(group) for group in groups)
    factors = tables.PriorFactors.of_sizes(sizes, priors)
    tails = tuple(prior.tail_powers(sizes) for prior in priors)

    def on_grid(samples: Samples, refinements: int) -> Floats:
        plan = Plan.of(tuple(shapes), sizes, tails, refinements)
        integrals = []
        for block, sums in plan.blocks_of_sums([group[:, samples] for group in groups]):
            log_likelihood, levels = profile(sums, sums, sizes, plan.grid, stretch)
            integrals.append(plan.grid.integrals(log_likelihood, factors.at(levels, block)))
        return checked_cdf(np.concatenate(integrals, axis=-1))

    return refined(on_grid)


def refined(on_grid: Callable[[Samples, int], Floats]) -> Floats:
    """The CDF by sample and prior. A sample that one grid leaves as NaN goes to the next finer one."""
    cdf = on_grid(slice(None), 0)
    refinements = 0
    while len(doubtful := np.flatnonzero(np.isnan(cdf).any(axis=0))):
        refinements += 1
        if refinements > _MOST_REFINEMENTS:
            raise InputError(
                f"The posterior of {len(doubtful)} of the samples is too spread out to integrate on a grid."
            )
        cdf[:, doubtful] = on_grid(doubtful, refinements)
    return cdf.T


@dataclass(frozen=True)
class Plan:
    """A grid, and how each group's sums S are found on it."""

    grid: Grid
    sums: list[polynomials.Sums]
    block_length: int

    @staticmethod
    @lru_cache
    def of(
        shapes: tuple[float, ...],
        sizes: tuple[int, ...],
        tails: tuple[tuple[float, float], ...],
        refinements: int,
        kept: tuple[float, ...] | float = 1.0,
    ) -> Plan:
        """The arguments are those of :func:`design`."""
        grid = design(np.array(shapes), np.array(sizes), np.array(tails), refinements, np.array(kept))
        groups = list(zip(shapes, sizes, strict=True))
        # Single precision is twice as fast, and serves while the log likelihood's terms are small.
        small = sum(n * (5 + 1 / shape) for shape, n in groups) < 600 and min(shapes) > 0.15
        precision = np.float32 if small and grid.knots[-1] < 30 else np.float64
        sums = [polynomials.Sums(grid.knots, n, 1 / shape, precision) for shape, n in groups]
        length = min(_POINTS_IN_A_BLOCK // len(grid.knots), _VALUES_IN_A_BLOCK // sum(sizes))
        return Plan(grid, sums, length // 16 * 16 or max(length, 1))  # 16 singles fill a cache line

    def blocks_of_sums(self, groups: Sequence[Reals]) -> Iterator[tuple[slice, list[Reals]]]:
        """Each group's S by knot and sample, for one block of the samples at a time."""
        for start in range(0, groups[0].shape[1], self.block_length):
            block = slice(start, start + self.block_length)
            yield block, [sums.of(group[:, block]) for sums, group in zip(self.sums, groups, strict=True)]


def profile(
    uncensored: list[Reals], totals: list[Reals], events: Sequence[Any], grid: Grid, stretch: float = 1.0
) -> tuple[Reals, Singles]:
    """The profile log likelihood, and each group's level ln(n / S).

    The sums S of the uncensored values and of all values may be the same arrays, and the latter are
    overwritten. The levels do not grow with the sample, so the prior can always be found in single precision.
    """
    height = sum(events) * grid.knots[:, None].astype(totals[0].dtype) - uncensored[0]
    for sums in uncensored[1:]:
        height -= sums
    levels = np.empty((len(totals), *height.shape), np.float32)
    for sums, count, level in zip(totals, events, levels, strict=True):
        log_sum = np.log(sums, out=sums)
        np.subtract(np.log(stretch * count, dtype=sums.dtype), log_sum, out=level)
        log_sum *= count
        height -= log_sum
    return height, levels
