"""A mixture of two error function laws, fitted by Gibbs sampling."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from calibayes.arguments import Rng, generator_of, tails, whole
from calibayes.errorfn.magnitudes import errors_of
from calibayes.errorfn.priors import Prior
from calibayes.errors import InputError
from calibayes.results import Caution, Floats, Result, warn_of

# Bounds on memory and on time.
MOST_HELD, MOST_SWEEPS, MOST_UPDATES = 20_000_000, 10_000_000, 2 * 10**10
# A split R-hat above this undermines the answer.
_UNMIXED = 1.05
_TINY = np.finfo(float).tiny


@dataclass(frozen=True, eq=False, repr=False)
class MixturePosterior(Result):
    """Posterior draws, each array of shape (samples..., chains, draws).

    Attributes
    ----------
    weight
        The share of the wide component.
    omega_wide, omega_narrow
        The smaller and the larger ω.
    """

    weight: Floats
    omega_wide: Floats
    omega_narrow: Floats

    @property
    def notes(self) -> tuple[str, ...]:
        """Whether the chains have mixed."""
        worst = max(_split_rhat(draws.reshape(-1, *draws.shape[-2:])).max() for draws in vars(self).values())
        if worst < 1.01:
            return (f"The chains agree: the largest split R-hat is {worst:.3f}.",)
        note = (
            f"The chains disagree: the largest split R-hat is {worst:.3f}. Raise thin until it is below 1.01."
        )
        return (Caution(note) if worst > _UNMIXED else note,)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Medians, which are also the estimates, with intervals and the split R-hat."""
        low, high = tails(level)
        frames = []
        for name, draws in vars(self).items():
            chains = draws.reshape(-1, *draws.shape[-2:])
            median, lower, upper = np.quantile(chains, [0.5, low, high], axis=(1, 2))
            columns = {"estimate": median, "median": median, "lower": lower, "upper": upper}
            frames.append(pd.DataFrame({"parameter": name, **columns, "rhat": _split_rhat(chains)}))
        return (
            pd.concat(frames)
            .sort_index(kind="stable")
            .reset_index(names="sample", drop=self.weight.ndim == 2)
        )

    def __repr__(self) -> str:
        return self.summary().to_string(index=False, max_rows=12)


def _split_rhat(chains: Floats) -> Floats:
    half = chains.shape[-1] // 2
    halves = np.concatenate([chains[..., :half], chains[..., -half:]], axis=1)
    within = halves.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt((half - 1) / half + halves.mean(axis=2).var(axis=1, ddof=1) / within)


def fit_mixture(
    x: ArrayLike,
    prior: Prior,
    *,
    draws: int = 1000,
    thin: int = 4,
    warmup: int = 500,
    chains: int = 4,
    rng: Rng = None,
) -> MixturePosterior:
    r"""Sample the posterior of :math:`w f(x \mid \omega_1) + (1 - w) f(x \mid \omega_2)`.

    The weight has a uniform prior. Both ω have ``prior``, and each draw is ordered so that
    :math:`\omega_1 < \omega_2`.

    Parameters
    ----------
    x
        Errors about zero: one sample, or many of one size with the observations on the last axis.
    prior
        It must be proper, because a component may be empty. :func:`elicit` makes one in the data's unit.
    draws, thin, warmup, chains
        Each chain discards ``warmup`` sweeps, then keeps one sweep in ``thin`` until it has ``draws``.
    rng
        A seed or a generator.

    Examples
    --------
    >>> from calibayes.errorfn import draw, elicit
    >>> x = draw(np.repeat([1.0, 10.0], 200), 400, rng=1)
    >>> post = fit_mixture(x, elicit(0.5, 20), draws=200, rng=2)
    >>> print(f"{np.median(post.weight):.1f}")
    0.5
    """
    prior.require_proper("a mixture, whose components may be empty,")
    errors = errors_of(x)
    draws, thin = whole(draws, "draws", least=4), whole(thin, "thin", least=1)
    warmup, chains = whole(warmup, "warmup", least=0), whole(chains, "chains", least=1)
    sweeps = warmup + draws * thin
    for what, asked, limit in (
        ("values × chains", errors.size * chains, MOST_HELD),
        ("samples × chains × draws", errors[..., 0].size * chains * draws, MOST_HELD),
        ("sweeps", sweeps, MOST_SWEEPS),
        ("values × chains × sweeps", errors.size * chains * sweeps, MOST_UPDATES),
    ):
        if asked > limit:
            raise InputError(f"the sampler's {what} would be {asked:,}, and the limit is {limit:,}")
    generator = generator_of(rng)
    squares = np.repeat(np.expand_dims(errors**2, -2), chains, axis=-2)
    # Each chain starts by calling a different share of the largest errors wide.
    ranks = squares.argsort(axis=-1).argsort(axis=-1)
    first = (ranks >= generator.uniform(0.1, 0.9, (*ranks.shape[:-1], 1)) * ranks.shape[-1]).astype(float)
    kept = np.empty((2, 2, *squares.shape[:-1], draws))
    for sweep in range(-warmup, draws * thin):
        masses, precisions = _draw_parameters(squares, first, prior, generator)
        first = _draw_labels(squares, masses, precisions, generator)
        if sweep >= 0 and sweep % thin == 0:
            kept[..., sweep // thin] = masses, precisions
    masses, precisions = np.take_along_axis(kept, kept[1:].argsort(axis=1), axis=1)
    post = MixturePosterior(masses[0] / masses.sum(axis=0), *np.sqrt(precisions))
    if errors.ndim == 1:
        warn_of(post.notes)
    return post


def _draw_parameters(
    squares: Floats, first: Floats, prior: Prior, generator: np.random.Generator
) -> tuple[Floats, Floats]:
    """Unnormalised weights and values of ω², given which values belong to the first component."""
    members = np.stack([first, 1 - first])
    counts = members.sum(axis=-1)
    precisions = generator.standard_gamma((counts + prior.c) / 2) / (np.vecdot(members, squares) + prior.d)
    return generator.standard_gamma(counts + 1), np.maximum(precisions, _TINY)


def _draw_labels(
    squares: Floats, masses: Floats, precisions: Floats, generator: np.random.Generator
) -> Floats:
    heights = np.log(masses) + np.log(precisions) / 2
    log_odds_against = (precisions[0] - precisions[1])[..., None] * squares + (heights[1] - heights[0])[
        ..., None
    ]
    odds_against = np.exp(np.clip(log_odds_against, -700, 700))
    return (generator.random(squares.shape) * (1 + odds_against) < 1).astype(float)
