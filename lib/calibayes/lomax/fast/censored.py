"""Simulated samples censored at a fixed limit, and where the true rate falls in each posterior."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibayes.errors import InputError
from calibayes.lomax import sampling
from calibayes.lomax.fast import tables
from calibayes.lomax.fast.cdf import Plan, Samples, profile, refined
from calibayes.lomax.fast.grid import Grid, checked_cdf
from calibayes.lomax.fast.polynomials import Reals
from calibayes.lomax.fast.tables import Integers, Singles
from calibayes.lomax.limits import HANDOVER, Limits, hidden_tail_factor
from calibayes.lomax.priors import MATCHING, Prior, as_prior, information
from calibayes.lomax.shapes import inverse_softplus, log_softplus, softplus
from calibayes.results import Floats

_FLOAT_RANGE = 30  # of the levels, so that w(α) stays within single precision


def censored_cdf(
    shapes: Sequence[float],
    sizes: Sequence[int],
    censoring: ArrayLike,
    priors: Sequence[str | Prior],
    count: int,
    generator: np.random.Generator,
    *,
    adjust: bool | Sequence[bool] = True,
) -> Floats:
    """The posterior probability below the true rate, by simulated sample (rows) and prior, to about 1e-4.

    Parameters
    ----------
    censoring
        The share that a fixed limit censors on average: one for all groups, or one for each.
    adjust
        Whether the matching prior allows for censoring, as it does in a fit: one flag, or one for each prior.

    Returns
    -------
    ndarray
        With NaN where a sample has too few uncensored values for a proper posterior.
    """
    terms, reaches = _draw(shapes, sizes, censoring, count, generator)
    groups, events = [group.T for group in terms], np.empty((len(sizes), count), np.intp)
    for group, reach, total in zip(groups, reaches, events, strict=True):
        observed = group <= reach
        group *= observed
        observed.sum(axis=0, out=total)

    chosen = [as_prior(prior) for prior in priors]
    adjusted = np.broadcast_to(adjust, len(chosen)) & [prior == MATCHING for prior in chosen]
    proper = np.array([_is_proper(prior, events) for prior in chosen])
    cdf = np.full((count, len(chosen)), np.nan)
    # Nearly every sample is proper under all the priors. The others are taken one prior at a time.
    usual = proper.all(axis=0)
    batches = [(usual, list(range(len(chosen)))), *((own & ~usual, [i]) for i, own in enumerate(proper))]
    for rows, columns in batches:
        if rows.any():
            cdf[np.ix_(rows, np.array(columns))] = _cdf(
                groups if rows.all() else [group[:, rows] for group in groups],
                events[:, rows],
                tuple(shapes),
                inverse_softplus(reaches),
                [chosen[i] for i in columns],
                adjusted[columns],
            )
    return cdf


def _is_proper(prior: Prior, events: Integers) -> NDArray[np.bool_]:
    enough = events.min(axis=0) >= prior.least_size
    # More values never make a proper posterior improper.
    if prior.is_proper([prior.least_size] * len(events)):
        return enough
    return enough & [prior.is_proper(counts) for counts in events.T.tolist()]


def _cdf(
    groups: list[Floats],
    events: Integers,
    shapes: tuple[float, ...],
    log_limits: Floats,
    priors: list[Prior],
    adjusted: NDArray[np.bool_],
) -> Floats:
    """The groups hold ln(1 + x) by value and sample, and 0 where the value is censored."""
    sizes = tuple(len(group) for group in groups)
    kept = tuple(
        _fixed(limit).effect(np.zeros(1), np.log([shape]))[0].item()
        for shape, limit in zip(shapes, log_limits, strict=True)
    )
    # Any finite limit serves for a group that is never censored.
    log_limits = np.where(np.isinf(log_limits), 0, log_limits)
    distinct = tuple(dict.fromkeys(priors))
    factors, copies = tables.PriorFactors(events, distinct), [distinct.index(prior) for prior in priors]

    def on_grid(samples: Samples, refinements: int) -> Floats:
        numbers = np.arange(events.shape[1])[samples]
        few = np.quantile(events[:, samples], 0.05, axis=1, method="lower").tolist()
        plan = Plan.of(shapes, sizes, tuple(prior.tail_powers(few) for prior in priors), refinements, kept)
        grid, integrals = plan.grid, []
        at_limits = softplus(grid.knots + log_limits[:, None])
        matching = _MatchingFactor(grid, log_limits, np.array(sizes), events[:, samples])
        for block, sums in plan.blocks_of_sums([group[:, samples] for group in groups]):
            counts = events[:, numbers[block]].astype(sums[0].dtype)
            totals = [
                uncensored + np.outer(term.astype(counts.dtype), size - count)
                for uncensored, term, size, count in zip(sums, at_limits, sizes, counts, strict=True)
            ]
            log_likelihood, levels = profile(sums, totals, list(counts), grid)
            log_priors = factors.at(levels, numbers[block])[copies]
            if adjusted.any():
                log_priors[adjusted] += matching.at(levels, counts)
            integrals.append(grid.integrals(log_likelihood, log_priors))
        return checked_cdf(np.concatenate(integrals, axis=-1))

    return refined(on_grid)


class _MatchingFactor:
    """The logarithm of :func:`limits.matching_factor`, with the limits' effect tabulated at each knot.

    The tables run over the log of the cumulative hazard at the limit, which for r of n values uncensored
    lies between ln(r / n) and ln(r / (n - r)) at every rate.
    """

    def __init__(self, grid: Grid, log_limits: Floats, sizes: Integers, events: Integers) -> None:
        self._grid, self._sizes = grid, sizes
        most = np.minimum(events.max(axis=1), sizes - 0.5)
        lowest, highest = np.log(events.min(axis=1) / sizes).min(), np.log(most / (sizes - most)).max()
        self._range = math.floor(lowest), math.ceil(highest)
        log_rates, hazards = grid.knots[:, None], tables.row_levels(self._range)
        log_reaches = log_softplus(log_rates + log_limits[:, None, None])
        effects = [
            _fixed(limit).effect(np.tile(log_rates, len(hazards)), hazards - log_reach)
            for limit, log_reach in zip(log_limits, log_reaches, strict=True)
        ]
        shares, slopes = np.array(effects).swapaxes(0, 1).reshape(2, -1)
        self._tables = np.log(shares.clip(1e-30)).astype(np.float32), slopes.astype(np.float32)
        self._log_reaches = log_reaches.astype(np.float32)
        self._first_rows = len(hazards) * np.arange(log_reaches.size).reshape(log_reaches.shape)

    def at(self, levels: Singles, events: Reals) -> Singles:
        """The factor by knot and sample, from the levels by group, knot and sample."""
        rows, fractions = tables.locate((levels + self._log_reaches).clip(*self._range), self._range[0])
        index = rows.astype(np.intp) + self._first_rows
        # What the Kaplan–Meier estimate gives: the limit if any value reached it, and otherwise none.
        reached = (events < self._sizes[:, None])[:, None].astype(np.float32)
        log_shares, slopes = (
            reached * tables.between(table.take(index), table[1:].take(index), fractions)
            for table in self._tables
        )
        weights = information(np.exp(levels.clip(-_FLOAT_RANGE, _FLOAT_RANGE)))
        sizes, counts = (n.astype(np.float32) for n in (self._sizes[:, None, None], events[:, None]))
        log_ratio = np.log(
            (weights * np.exp(log_shares) * sizes).sum(axis=0) / (weights * counts).sum(axis=0)
        )
        weight = np.interp(1 - events.sum(axis=0) / self._sizes.sum(), HANDOVER, [1, 0]).astype(np.float32)
        factor = weight * (log_ratio / 2 + self._grid.antiderivative @ slopes.sum(axis=0))
        if len(hidden := np.flatnonzero(weight < 1)):
            factor[:, hidden] += (1 - weight[hidden]) * hidden_tail_factor(levels.take(hidden, axis=2))
        return factor


def _fixed(log_limit: float) -> Limits:
    return Limits(np.array([log_limit]), np.ones(1))


def draw_censored(
    shapes: Sequence[float],
    sizes: Sequence[int],
    censoring: ArrayLike,
    count: int,
    generator: np.random.Generator,
) -> tuple[list[Floats], list[NDArray[np.bool_]], Floats]:
    """For each group at rate one: the logarithms of samples (rows), their flags, and the log limit."""
    terms, reaches = _draw(shapes, sizes, censoring, count, generator)
    pairs = list(zip(terms, reaches, strict=True))
    log_values = [inverse_softplus(np.minimum(group, reach)) for group, reach in pairs]
    return log_values, [group > reach for group, reach in pairs], inverse_softplus(reaches)


def _draw(
    shapes: Sequence[float],
    sizes: Sequence[int],
    censoring: ArrayLike,
    count: int,
    generator: np.random.Generator,
) -> tuple[list[Floats], Floats]:
    """For each group: ln(1 + x) by sample and value before censoring, and the same of its limit."""
    shares = np.asarray(censoring, dtype=float)
    if shares.shape not in ((), (len(shapes),)) or not np.all((shares >= 0) & (shares < 1)):
        raise InputError(f"Censoring is a share from 0 to below 1, or one for each group, not {censoring!r}.")
    with np.errstate(divide="ignore"):
        reaches = -np.log(shares) / np.asarray(shapes)
    return sampling.draw_log_terms(shapes, sizes, count, generator), reaches
