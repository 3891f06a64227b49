"""The paper's simulation study, with the exact value beside every simulated one."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibayes import simulate
from calibayes.arguments import whole
from calibayes.errorfn.losses import LOSSES, RULES, loss
from calibayes.errorfn.magnitudes import positives
from calibayes.errorfn.posterior import Posterior
from calibayes.errorfn.priors import Prior
from calibayes.errorfn.sampling import all_samples, coverage
from calibayes.errors import InputError
from calibayes.results import Floats

_PER_LOSS = ("estimate", "posterior_risk", "sampling_risk")
#: The (loss, quantity) of each entry that :func:`entries` returns. An interval belongs to no loss.
ENTRIES = [*itertools.product(LOSSES, _PER_LOSS), ("", "lower"), ("", "upper"), ("", "width")]
_CHUNK = 10_000


def entries(post: Posterior, omega: Floats | float, level: float) -> Floats:
    """What the tables average, for each sample of ``post``, stacked on a new first axis."""
    rows = []
    for name in LOSSES:
        estimate = post.estimate(name)
        rows += [estimate, post.risk(name), loss(name, estimate, omega)]
    lower, upper = post.interval(level)
    return np.array([*rows, lower, upper, upper - lower])


def tables(
    priors: Sequence[Prior],
    sizes: Sequence[int],
    omegas: Sequence[float],
    replications: int = 100_000,
    rng: simulate.Rng = None,
    *,
    level: float = 0.95,
) -> pd.DataFrame:
    """Average estimates, risks and intervals over simulated samples. All priors see the same samples.

    A sample matters only through its sum of squares, so one gamma variate stands for all n values.

    Parameters
    ----------
    priors
        The priors to compare.
    sizes
        Sample sizes, each at least 3 so that every average is finite.
    omegas
        True values of ω.
    replications
        The number of samples for each size and true value.
    rng
        A seed or a generator.
    level
        The intervals' level.

    Returns
    -------
    pandas.DataFrame
        Columns ``n, omega, prior, loss, quantity, simulated, se, exact``. Each loss has the quantities
        ``estimate``, ``posterior_risk`` and ``sampling_risk``. The interval, whose ``loss`` is empty, has
        ``lower``, ``upper``, ``width`` and ``coverage``.

    Examples
    --------
    >>> from calibayes.errorfn import uniform
    >>> table = tables([uniform()], sizes=[20], omegas=[1.0], rng=1)
    >>> table.query("quantity == 'coverage'")[["simulated", "exact"]].round(2)
        simulated  exact
    15       0.95   0.95
    """
    sizes = [whole(size, "each sample size", least=3) for size in sizes]
    truths = positives(omegas, "each omega")
    if not (priors and sizes and truths.ndim == 1 and truths.size):
        raise InputError("the tables need lists of at least one prior, one sample size and one omega")
    cells = [cell for size in sizes for cell in _cells(size, truths, priors, level)]
    tallies = simulate.summarize(_trial, cells, replications, rng, chunk=_CHUNK)
    exact = np.array([[_exact(size, truths, prior, level) for prior in priors] for size in sizes])
    size, truth, prior, entry = np.indices((len(sizes), truths.size, len(priors), len(ENTRIES) + 1)).reshape(
        4, -1
    )
    names, quantities = zip(*ENTRIES, ("", "coverage"), strict=True)
    return pd.DataFrame(
        {
            "n": np.take(sizes, size),
            "omega": truths[truth],
            "prior": pd.Index([each.name for each in priors]).take(prior),
            "loss": pd.Index(names).take(entry),
            "quantity": pd.Index(quantities).take(entry),
            "simulated": np.ravel([tally["entries"].mean for tally in tallies]),
            "se": np.ravel([tally["entries"].se for tally in tallies]),
            "exact": exact[size, prior, entry, truth],
        }
    )


def _exact(size: int, omegas: Floats, prior: Prior, level: float) -> Floats:
    post, weights = all_samples(size, omegas, prior)
    return np.vstack([entries(post, omegas[:, None], level) @ weights, coverage(size, omegas, prior, level)])


@dataclass(frozen=True)
class _Cell:
    """One size and true value. With U = ω²S, every estimate is its value at U = n/2 times a factor

    z = √((n/2 + τ) / (U + τ)), where τ = dω². Each entry is then exactly linear in four functions of z:
    e = z − 1, e², e − ln z and e²/z. So a prior's fifteen entries cost only the moments of those four.
    """

    half_size: float
    pulls: Floats  # the distinct values of τ
    pull_of_prior: Sequence[int]
    centres: Floats  # prior × entry: the value at z = 1
    slopes: Floats  # prior × entry × function
    covering: Floats  # prior × 2: the range of U in which the interval holds ω


def _cells(size: int, omegas: Floats, priors: Sequence[Prior], level: float) -> list[_Cell]:
    half, squares = size / 2, omegas**2
    # Axes: entry, ω, prior.
    centres = np.stack([entries(Posterior(size, half / squares, p), omegas, level) for p in priors], axis=-1)
    slopes = np.zeros((4, *centres.shape))
    slopes[0] = centres  # right for whatever is proportional to z: estimates and limits
    for name, rule in RULES.items():
        estimate, reported, incurred = (ENTRIES.index((name, quantity)) for quantity in _PER_LOSS)
        slopes[0, reported] *= rule.power
        slopes[1, reported] = centres[reported] * (rule.power == 2)
        ratio = centres[estimate] / omegas[:, None]
        slopes[:, incurred] = _loss_slopes(name, ratio) * omegas[:, None] ** rule.power
    distinct, of_prior = np.unique([prior.d for prior in priors], return_inverse=True)
    pulls = np.outer(squares, distinct)
    limits = centres[[ENTRIES.index(("", "lower")), ENTRIES.index(("", "upper"))]] / omegas[:, None]
    covering = (half + pulls[:, of_prior]) * limits**2 - pulls[:, of_prior]
    return [
        _Cell(half, pulls[i], of_prior.tolist(), centres[:, i].T, slopes[:, :, i].T, covering[:, i].T)
        for i in range(omegas.size)
    ]


def _loss_slopes(name: str, k: Floats) -> Floats:
    """L(kz, 1) − L(k, 1), as coefficients of e, e², e − ln z and e²/z."""
    zero = np.zeros_like(k)
    if name == "entropy":
        return np.array([k - 1, zero, zero + 1, zero])
    if name == "precautionary":
        return np.array([k - 1 / k, zero, zero, 1 / k])
    return np.array([2 * k * (k - 1), k**2, zero, zero])


def _trial(cell: _Cell, count: int, generator: np.random.Generator) -> dict[str, simulate.Tally]:
    u = generator.standard_gamma(cell.half_size, count)
    z, functions = np.empty(count), np.empty((4, count))
    e, square, entropy, precautionary = functions
    means, products = np.empty((cell.pulls.size, 4)), np.zeros((cell.pulls.size, 4, 4))
    ones = np.ones(count)
    for i, pull in enumerate(cell.pulls):
        np.sqrt(np.divide(cell.half_size + pull, np.add(u, pull, out=z), out=z), out=z)
        np.square(np.subtract(z, 1.0, out=e), out=square)
        np.subtract(e, np.log(z, out=entropy), out=entropy)
        np.divide(square, z, out=precautionary)
        means[i] = functions @ ones / count
        # An entry pairs e with at most one other function, so the other cross-products are never used.
        products[i, 0] = products[i, :, 0] = functions @ e
        products[i, [1, 2, 3], [1, 2, 3]] = np.vecdot(functions[1:], functions[1:])
    scatter = (products - count * means[:, :, None] * means[:, None, :])[cell.pull_of_prior]
    mean = cell.centres + np.vecdot(cell.slopes, means[cell.pull_of_prior, None])
    squares = np.maximum(np.vecdot(cell.slopes @ scatter, cell.slopes), 0)
    hits = [np.count_nonzero(u <= high) - np.count_nonzero(u < low) for low, high in cell.covering]
    covered = simulate.Tally.of_hits(hits, count)
    return {
        "entries": simulate.Tally(
            count, np.column_stack([mean, covered.mean]), np.column_stack([squares, covered.squares])
        )
    }
