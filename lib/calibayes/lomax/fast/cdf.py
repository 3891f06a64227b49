"""Uncensored samples, integrated on a short grid that is refined for those that need it."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from calibayes.errors import InputError
from calibayes.lomax.fast import polynomials, tables
from calibayes.lomax.fast.grid import Grid, design
from calibayes.lomax.fast.polynomials import Reals
from calibayes.lomax.fast.tables import Priors, Singles
from calibayes.lomax.priors import Prior, as_prior, require_proper
from calibayes.results import Floats

DEFAULT_PRIORS = ("jeffreys", "matching")
MAX_GROUP_SIZE = 1_000_000
SHAPE_RANGE = (0.01, 10_000.0)

_MOST_REFINEMENTS = 7
# Blocks of samples are sized so that their working arrays stay in the processor's cache.
_POINTS_IN_A_BLOCK = 36_000
_VALUES_IN_A_BLOCK = 100_000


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
    groups = [np.asarray(group, dtype=float) for group in samples]
    if not groups or any(
        group.ndim != 2 or not group.size or len(group) != len(groups[0]) for group in groups
    ):
        raise InputError(
            "Each group must be a table with one row for each sample, as many as the others have."
        )
    if not all(np.all((values > 0) & np.isfinite(values)) for values in (np.asarray(rate), *groups)):
        raise InputError("The rate and every value must be positive and finite.")
    checked = usable_priors(priors, [group.shape[1] for group in groups])
    return cdf_of_log_terms([np.logaddexp(0, np.log(group) + np.log(rate)) for group in groups], checked)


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


def cdf_of_log_terms(log_terms: Sequence[Floats], priors: Sequence[Prior], stretch: float = 1.0) -> Floats:
    """:func:`rate_cdf` from each value's ln(1 + rate · x), which cannot overflow as x can.

    Each prior is evaluated at ``stretch`` times the shapes.
    """
    groups = [group.T for group in log_terms]
    sizes = np.array([len(group) for group in groups], dtype=float)
    shapes = 1 / np.clip([group.mean() for group in groups], 1 / SHAPE_RANGE[1], 1 / SHAPE_RANGE[0])
    tail_power = min(prior.tail_powers([len(group) for group in groups])[1] for prior in priors) - 1

    cdf = np.empty((len(priors), len(log_terms[0])))
    pending = np.arange(cdf.shape[1])
    for refinements in range(_MOST_REFINEMENTS + 1):
        grid = design(shapes, sizes, tail_power, refinements)
        precision = np.float64 if refinements else _first_precision(shapes, sizes, grid)
        found = _on_grid(groups, grid, tuple(priors), stretch, precision)
        cdf[:, pending] = found
        doubtful = np.flatnonzero(np.isnan(found).any(axis=0))
        if not len(doubtful):
            return cdf.T
        pending, groups = pending[doubtful], [group[:, doubtful] for group in groups]
    raise InputError(
        f"The posterior of {len(pending)} of the samples is too spread out to integrate on a grid."
    )


def _first_precision(shapes: Floats, sizes: Floats, grid: Grid) -> type:
    """Single precision, which is twice as fast, while the log likelihood's terms are small enough for it."""
    small = sizes @ (5 + 1 / shapes) < 600 and shapes.min() > 0.15 and grid.nodes[-1] < 30
    return np.float32 if small else np.float64


def _on_grid(groups: list[Floats], grid: Grid, priors: Priors, stretch: float, precision: type) -> Floats:
    sizes, count = tuple(len(group) for group in groups), groups[0].shape[1]
    block = max(1, min(_POINTS_IN_A_BLOCK // len(grid.nodes), _VALUES_IN_A_BLOCK // sum(sizes)))
    cdf = np.empty((len(priors), count))
    for start in range(0, count, block):
        part = slice(start, start + block)
        profile, levels = _profile(
            [group[:, part].astype(precision) for group in groups], grid.nodes, stretch
        )
        log_density = tables.log_prior_factors(levels, sizes, priors)
        log_density += profile
        cdf[:, part] = grid.cdf(log_density)
    return cdf


def _profile(groups: list[Reals], nodes: Floats, stretch: float) -> tuple[Singles, list[Singles]]:
    """The profile log likelihood N v - Σ (S + n ln S), less its peak, and each group's level ln(n / S).

    Only this part grows with the sample, so the rest of the work can always be done in single precision.
    """
    profile = (sum(map(len, groups)) * nodes[:, None]).astype(groups[0].dtype)
    levels = []
    for group in groups:
        sums = polynomials.sums(group, nodes)
        profile = profile - sums
        log_sum = np.log(sums, out=sums)
        levels.append(np.subtract(math.log(stretch * len(group)), log_sum, dtype=np.float32))
        log_sum *= len(group)
        profile -= log_sum
    profile -= profile.max(axis=0)
    return profile.astype(np.float32, copy=False), levels
