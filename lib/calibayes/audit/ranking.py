"""The rank of the truth among posterior draws, as a fraction that is uniform when the posterior is right."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, next_fast_len, rfft

from calibayes.audit.bands import Counts
from calibayes.results import Floats

# Draws count as a chain when the first so many have a correlation at lag one of so many standard errors.
_SCREENED, _CORRELATION_LIMIT = 256, 3.0
# Kept draws are so many autocorrelation times apart. Two would do, but a short chain understates its own.
_SPACING = 4


class Ranker:
    """Ranks the truths of one method's fits, and learns meanwhile how far to thin each quantity's draws.

    The truth and ``n`` independent draws are exchangeable, so its rank is uniform on 0 to ``n`` once ties are
    broken at random. A random fraction then makes it uniform on (0, 1), for any ``n``.
    """

    def __init__(self, quantities: int, generator: np.random.Generator) -> None:
        self._generator = generator
        self._fits, self._spacings = np.zeros((2, quantities))

    def rank(self, draws: Floats, truths: Floats, quantities: Counts) -> tuple[Floats, Counts]:
        """For each row of draws, with its truth and its quantity's number: the rank, and the draws kept."""
        length = draws.shape[1]
        jitter, offset = self._generator.random((2, len(draws)))
        kept = np.maximum(length // self._spacing(draws, quantities), 1)
        if (kept < length).any():
            chosen = np.diff(np.floor(np.outer(kept / length, np.arange(length + 1)) + offset[:, None])) > 0
            draws = np.where(chosen, draws, np.nan)
        less, equal = (
            compare(draws, truths[:, None]).sum(axis=1, dtype=np.uint32) for compare in (np.less, np.equal)
        )
        return (less + jitter * (equal + 1)) / (kept + 1), kept

    def _spacing(self, draws: Floats, quantities: Counts) -> Counts:
        own = np.ones(len(draws))
        if (chains := _is_correlated(draws[:, :_SCREENED])).any():
            own[chains] = _SPACING * autocorrelation_time(draws[chains])
        # A short chain that has stayed in one place seems to mix well. If each chain set its own spacing,
        # those would keep the most draws, and a right sampler would look too narrow. So the average does.
        np.add.at(self._fits, quantities, 1)
        np.add.at(self._spacings, quantities, own)
        return np.maximum(self._spacings[quantities] / self._fits[quantities], own / _SPACING).astype(int)


def _is_correlated(draws: Floats) -> NDArray[np.bool_]:
    centred = draws - draws.mean(axis=1, keepdims=True)
    products = np.einsum("ij,ij->i", centred[:, 1:], centred[:, :-1])
    squares = np.einsum("ij,ij->i", centred, centred)
    return np.abs(products) * np.sqrt(draws.shape[1]) > _CORRELATION_LIMIT * squares


def autocorrelation_time(chains: Floats) -> Floats:
    """How many draws of each row are worth an independent one, for its centre or, if more, its spread."""
    centred = chains - np.median(chains, axis=1, keepdims=True)
    # Signs are all that a rank depends on, and a heavy tail cannot sway them.
    far = np.abs(centred) > np.median(np.abs(centred), axis=1, keepdims=True)
    return np.max([_summed_correlations(series) for series in (np.sign(centred), far.astype(float))], axis=0)


def _summed_correlations(series: Floats) -> Floats:
    """Geyer's estimate, which sums the correlations in pairs while those sums stay positive."""
    length = series.shape[1]
    size = next_fast_len(2 * length, real=True)
    spectrum = rfft(series - series.mean(axis=1, keepdims=True), size)
    covariances = irfft(spectrum.real**2 + spectrum.imag**2, size)[:, : length - length % 2]
    pairs = np.minimum.accumulate(covariances[:, ::2] + covariances[:, 1::2], axis=1).clip(0)
    variances = covariances[:, 0]
    return np.maximum(2 * pairs.sum(axis=1) / np.where(variances > 0, variances, 1) - 1, 0.5)
