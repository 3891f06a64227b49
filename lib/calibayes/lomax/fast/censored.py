"""Simulated samples censored at a fixed limit, and where the true rate falls in each posterior."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibayes.errors import InputError
from calibayes.lomax import density, sampling
from calibayes.lomax.groups import likelihood_sums
from calibayes.lomax.limits import Limits, matching_factor
from calibayes.lomax.priors import MATCHING, Prior, as_prior, information
from calibayes.lomax.shapes import log_inner
from calibayes.results import Floats

# Panels in s, where the log rate is spread * sinh(s). They meet at the true rate, which is one.
_EDGES = np.array([[-4.2, -1.8], [-1.8, 0], [0, 2.2], [2.2, 8.0]])
_MAX_SPREAD = 1.5
_DEPTH = 10.0
_BLOCK = 1 << 17  # array elements that fit in cache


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
    log_values, flags, log_limits = draw_censored(shapes, sizes, censoring, count, generator)
    known = [
        n * information(shape) * Limits(np.array([limit]), np.ones(1)).effect(np.zeros(1), np.log([shape]))[0]
        for shape, n, limit in zip(shapes, sizes, log_limits, strict=True)
    ]
    spread = min(float(np.sum(known)) ** -0.5, _MAX_SPREAD)
    s = density.panel_nodes(_EDGES)
    log_rate, jacobian, half = spread * np.sinh(s).ravel(), spread * np.cosh(s), np.diff(_EDGES)[:, 0] / 2
    log_sums, odds = np.stack(
        [_sums(log_rate, *group) for group in zip(log_values, flags, strict=True)], axis=1
    )
    events = np.array([(~censored).sum(axis=1) for censored in flags])

    cdf = np.empty((count, len(priors)))
    chosen = [as_prior(prior) for prior in priors]
    plain = {prior: odds.sum(axis=0) + _log_inner_by_events(log_sums, events, prior) for prior in set(chosen)}
    for column, prior in enumerate(chosen):
        logs = plain[prior].copy()
        if prior == MATCHING and np.broadcast_to(adjust, len(chosen))[column]:
            # What the Kaplan–Meier estimate gives: the limit if any value reached it, and otherwise none.
            limits = [
                Limits(np.where(censored.any(axis=1), limit, np.inf)[:, None, None], np.ones(1))
                for censored, limit in zip(flags, log_limits, strict=True)
            ]
            factor, slope = matching_factor(
                log_rate, log_sums, sizes, np.maximum(events, 1)[..., None], limits
            )
            logs += factor + density.cumulative(slope.reshape(count, *s.shape) * jacobian, half).reshape(
                count, -1
            )
        mass = (
            np.exp(logs - logs.max(axis=1, keepdims=True))
            * (jacobian * half[:, None] * density.WEIGHTS).ravel()
        )
        cdf[:, column] = mass @ (log_rate < 0) / mass.sum(axis=1)
    return cdf


def draw_censored(
    shapes: Sequence[float],
    sizes: Sequence[int],
    censoring: ArrayLike,
    count: int,
    generator: np.random.Generator,
) -> tuple[list[Floats], list[NDArray[np.bool_]], Floats]:
    """For each group at rate one: the logarithms of samples (rows), their flags, and the log limit."""
    shares = np.asarray(censoring, dtype=float)
    if shares.shape not in ((), (len(shapes),)) or not np.all((shares >= 0) & (shares < 1)):
        raise InputError(f"Censoring is a share from 0 to below 1, or one for each group, not {censoring!r}.")
    with np.errstate(divide="ignore"):
        reaches = -np.log(shares) / np.asarray(shapes)
    pairs = list(zip(sampling.draw_log_terms(shapes, sizes, count, generator), reaches, strict=True))
    log_values = [_log_expm1(np.minimum(terms, reach)) for terms, reach in pairs]
    return log_values, [terms > reach for terms, reach in pairs], _log_expm1(reaches)


def _log_expm1(x: Floats) -> Floats:
    return x + np.log(-np.expm1(-x))


def _sums(log_rate: Floats, log_values: Floats, censored: NDArray[np.bool_]) -> Floats:
    rows = max(1, _BLOCK // (len(log_rate) * log_values.shape[1]))
    blocks = []
    for start in range(0, len(log_values), rows):
        logs, observed = log_values[start : start + rows], (~censored[start : start + rows]).astype(float)
        blocks.append(
            likelihood_sums(log_rate, logs, np.ones_like(logs), observed, logs.max(axis=1)[:, None])
        )
    return np.concatenate(blocks, axis=1)


def _log_inner_by_events(log_sums: Floats, events: NDArray[np.int64], prior: Prior) -> Floats:
    result = np.full(log_sums.shape[1:], np.nan)
    kinds, kind_of = np.unique(events.T, axis=0, return_inverse=True)
    for kind, counts in enumerate(kinds.tolist()):
        if min(counts) >= prior.least_size and prior.is_proper(counts):
            result[kind_of == kind] = log_inner(log_sums[:, kind_of == kind], counts, prior, _DEPTH)
    return result
