"""Drawing Lomax samples."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from calibayes.results import Floats


def draw_log_terms(
    shapes: Sequence[float], sizes: Sequence[int], count: int, generator: np.random.Generator
) -> list[Floats]:
    r"""For each group, ``count`` samples (rows) of :math:`\ln(1 + \lambda x)`.

    These are exponential with rate α, whatever λ is. The values themselves are ``expm1(terms) / rate``.

    Examples
    --------
    >>> [group.shape for group in draw_log_terms((0.5, 1.0), (10, 20), 3, np.random.default_rng(1))]
    [(3, 10), (3, 20)]
    """
    # Stored by value, since the fast path works on one value of many samples at a time.
    groups = [generator.standard_exponential((size, count)).T for size in sizes]
    for group, shape in zip(groups, shapes, strict=True):
        group *= 1 / shape
    return groups
