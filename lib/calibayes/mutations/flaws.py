"""Ways in which real sequencing departs from the slides' model, for the simulator to plant."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from calibayes.results import Floats

# The length in bases of a drift's wave.
_DRIFT_PERIOD = 300


@dataclass(frozen=True)
class Flaws:
    """Departures from independent normal noise about one bias for each sample. Zero means none.

    Attributes
    ----------
    substitution : float
        The standard deviation of the test's log error ratio between substitutions and strands.
    context : float
        The same, between the bases that may precede a position.
    drift : float
        The amplitude of a wave in that ratio along the genome.
    floor : float
        An error rate added to every allele of the test.
    wild : float
        The share of alleles whose noise is two and a half times as wide.
    correlation : float
        The correlation of the noise between the two strands.
    noisy_sites : float
        The share of alleles with an error rate of 1% to 10% in every sample.
    one_strand : float
        The share of positions, from the first, that are read on the forward strand only.
    library_errors : float
        The share of each library's alleles that an early copying error gives 0.1% to 1% of both strands.

    Examples
    --------
    >>> from calibayes.mutations import simulate_counts
    >>> counts = simulate_counts(100, flaws=Flaws(one_strand=1), rng=1).counts
    >>> int(counts["A_rev"].sum())
    0
    """

    substitution: float = 0
    context: float = 0
    drift: float = 0
    floor: float = 0
    wild: float = 0
    correlation: float = 0
    noisy_sites: float = 0
    one_strand: float = 0
    library_errors: float = 0

    def with_noisy_sites(self, rate: Floats, generator: np.random.Generator) -> Floats:
        """Error rates by strand, position and allele, some of them raised on both strands."""
        if not self.noisy_sites:
            return rate
        noisy = generator.random(rate.shape[1:]) < self.noisy_sites
        return np.where(noisy, 10 ** generator.uniform(-2, -1, noisy.shape), rate)

    def with_library_errors(self, rate: Floats, generator: np.random.Generator) -> Floats:
        """One library's error rates, some of them raised on both strands."""
        if not self.library_errors:
            return rate
        struck = generator.random(rate.shape[1:]) < self.library_errors
        return rate + struck * 10 ** generator.uniform(-3, -2, struck.shape)

    def noise(self, shape: tuple[int, ...], generator: np.random.Generator) -> Floats:
        """One sample's noise by strand, position and allele, in units of its ordinary width."""
        noise = generator.standard_normal(shape)
        if self.correlation:
            shared = generator.standard_normal(shape[1:])
            noise = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * noise
        if self.wild:
            noise *= np.where(generator.random(shape[1:]) < self.wild, 2.5, 1)
        return noise

    def distort(self, rate: Floats, base: NDArray[np.int64], generator: np.random.Generator) -> Floats:
        """The test's error rates with its systematic differences from the controls."""
        strands, positions, alleles = rate.shape
        shift = np.zeros(rate.shape)
        if self.substitution:
            shift += generator.normal(0, self.substitution, (strands, 4, alleles))[:, base]
        if self.context:
            shift += generator.normal(0, self.context, (4, alleles))[np.roll(base, 1)]
        shift += self.drift * np.sin(2 * np.pi * np.arange(positions) / _DRIFT_PERIOD)[:, None]
        return expit(logit(rate) + shift) + self.floor
