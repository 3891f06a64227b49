from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats


@pytest.fixture(scope="session")
def binomial():
    """Three intervals for a proportion, and their exact coverage. Local functions reach workers by value."""

    def simulate(rng, n, p):
        return (rng.binomial(n, p), n), p

    def wald(data, level):
        k, n = data
        half = special.ndtri((1 + level) / 2) * (k * (n - k) / n**3) ** 0.5
        return k / n - half, k / n + half

    def wilson(data, level):
        (k, n), z = data, special.ndtri((1 + level) / 2)
        half = z * (k * (n - k) / n + z**2 / 4) ** 0.5
        return (k + z**2 / 2 - half) / (n + z**2), (k + z**2 / 2 + half) / (n + z**2)

    def jeffreys(data, level):
        k, n = data
        return tuple(special.betaincinv(k + 0.5, n - k + 0.5, q) for q in ((1 - level) / 2, (1 + level) / 2))

    methods = {"wald": wald, "wilson": wilson, "jeffreys": jeffreys}

    def exact(method, n, p, level=0.95):
        k = np.arange(n + 1)
        (lower, upper), chance = methods[method]((k, n), level), stats.binom.pmf(k, n, p)
        below, above, width = chance @ (p < lower), chance @ (p > upper), chance @ (upper - lower)
        width_sd = (chance @ (upper - lower - width) ** 2) ** 0.5
        return SimpleNamespace(
            coverage=1 - below - above, below=below, above=above, width=width, width_sd=width_sd
        )

    return SimpleNamespace(simulate=simulate, methods=methods, exact=exact)
