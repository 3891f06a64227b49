"""Drawing Lomax samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_AT_ONCE = 20_000  # values, which stay in the cache until they are scaled


def draw_log_terms(
    shapes: Sequence[float],
    sizes: Sequence[int],
    count: int,
    generator: np.random.Generator,
    precision: type = np.float64,
) -> list[NDArray[Any]]:
    r"""For each group, ``count`` samples (rows) of :math:`\ln(1 + \lambda x)`.

    These are exponential with rate α, whatever λ is. The values themselves are ``expm1(terms) / rate``.
    A lower ``precision`` rounds the same draws.

    Examples
    --------
    >>> [group.shape for group in draw_log_terms((0.5, 1.0), (10, 20), 3, np.random.default_rng(1))]
    [(3, 10), (3, 20)]
    """
    groups, buffer = [], np.empty(_AT_ONCE)
    for shape, size in zip(shapes, sizes, strict=True):
        terms: NDArray[Any] = np.empty(size * count, precision)
        for start in range(0, len(terms), _AT_ONCE):
            part = terms[start : start + _AT_ONCE]
            part[:] = generator.standard_exponential(out=buffer[: len(part)])
            part *= 1 / shape
        # Stored by value, since the fast path works on one value of many samples at a time.
        groups.append(terms.reshape(size, count).T)
    return groups
