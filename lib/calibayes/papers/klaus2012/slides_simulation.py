"""The two designs of Klaus's (2012) slides, simulated from the slides' own models.

The real counts are not available to us, so the depths, error rates and noise levels here are our choices.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from calibayes.arguments import generator_of
from calibayes.errors import InputError
from calibayes.papers.klaus2012.slides_null import Noise
from calibayes.results import Floats
from calibayes.simulate import Rng

_BIAS_SPREAD = 0.2
_NORMAL_NOISE, _TUMOUR_NOISE = Noise(0.1, 0.3), Noise(-0.1, 0.2)


class Sample(NamedTuple):
    """Non-reference counts and depths, by position or by sample and position."""

    counts: NDArray[np.int64]
    depths: NDArray[np.int64]

    @property
    def rates(self) -> Floats:
        """x/N."""
        return self.counts / self.depths


@dataclass(frozen=True, eq=False)
class Virus:
    """Three reference samples, three samples that share the same mutations, and the truth."""

    references: Sample
    tests: list[Sample]
    error_rates: Floats  #: μ
    biases: Floats  #: δ of the references, and then of the tests
    mutated: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Pair:
    """One patient's normal and tumour, the normals of other patients, and the truth."""

    others: Sample
    normal: Sample
    tumour: Sample
    error_rates: Floats  #: μ
    genotype: Floats
    change: Floats  #: the planted change in the non-reference share, before noise


def _sequence(generator: np.random.Generator, rates: Floats, depth: int) -> Sample:
    depths = generator.integers(depth - depth // 2, depth + depth // 2, rates.shape, endpoint=True)
    return Sample(generator.binomial(depths, rates), depths)


def _jitter(generator: np.random.Generator, shape: tuple[int, ...], tail_df: float | None) -> Floats:
    """Noise of variance 1: normal as on the slides, or Student's t."""
    if tail_df is None:
        return generator.standard_normal(shape)
    if not tail_df > 2:
        raise InputError(f"Noise has a variance only with more than 2 degrees of freedom, not {tail_df}.")
    return generator.standard_t(tail_df, shape) * np.sqrt(1 - 2 / tail_df)


def _require_room(positions: int, planted: int, depth: int, *fractions: float) -> None:
    if not 0 <= planted < positions or depth < 1 or not all(0 <= share <= 1 for share in fractions):
        raise InputError(
            f"Cannot plant {planted} variants of share {fractions} in {positions} positions at depth {depth}."
        )


def simulate_virus(
    positions: int = 300,
    mutations: int = 14,
    fraction: float = 0.001,
    depth: int = 1_000_000,
    *,
    noise: float = 0.1,
    tail_df: float | None = None,
    rng: Rng = None,
) -> Virus:
    """Simulate slide 29's model, with error rates from 0.01% to 0.3% and biases of standard deviation 0.2.

    Parameters
    ----------
    positions, mutations : int
        The length of the sequence, and how many of its positions are mutated in the test samples.
    fraction : float
        The share of a test sample's molecules that carry each mutation.
    depth : int
        Depths are uniform from half to one and a half times this.
    noise : float
        σ, the same in every sample.
    tail_df : float, optional
        Draw the noise from Student's t with these degrees of freedom, against the slides' assumption.
    rng : int or Generator, optional

    Examples
    --------
    >>> simulate_virus(rng=1).references.counts.shape
    (3, 300)
    """
    _require_room(positions, mutations, depth, fraction)
    generator = generator_of(rng)
    error_rates = 1e-4 * 30 ** generator.random(positions)
    biases = generator.normal(0, _BIAS_SPREAD, 6)
    rates = expit(logit(error_rates) + biases[:, None] + noise * _jitter(generator, (6, positions), tail_df))
    mutated = generator.permutation(positions) < mutations
    tests = [_sequence(generator, row + mutated * fraction * (1 - row), depth) for row in rates[3:]]
    return Virus(_sequence(generator, rates[:3], depth), tests, error_rates, biases, mutated)


def simulate_pair(
    positions: int = 4000,
    mutations: int = 20,
    fractions: tuple[float, float] = (0.1, 0.6),
    depth: int = 3000,
    *,
    losses: int = 10,
    normal_noise: Noise = _NORMAL_NOISE,
    tumour_noise: Noise = _TUMOUR_NOISE,
    tail_df: float | None = None,
    rng: Rng = None,
) -> Pair:
    """Simulate slide 30's model, with error rates from 0.1% to 1% and nine other patients.

    In every patient 1% of positions are heterozygous and 0.5% differ from the reference in both copies.

    Parameters
    ----------
    positions, mutations : int
        The length of the sequence, and how many new mutations the tumour has.
    fractions : (float, float)
        The range of the mutations' shares of the tumour's molecules.
    depth : int
        Depths are uniform from half to one and a half times this.
    losses : int
        Further heterozygous positions, at which the tumour's share moves from ½ to 0.1 or 0.9.
    normal_noise, tumour_noise : Noise
        δ and σ; η and τ.
    tail_df : float, optional
        Draw the tumour's noise from Student's t with these degrees of freedom.
    rng : int or Generator, optional

    Examples
    --------
    >>> int(np.count_nonzero(simulate_pair(rng=1).change))
    30
    """
    _require_room(positions, mutations + losses if min(mutations, losses) >= 0 else -1, depth, *fractions)
    generator = generator_of(rng)
    error_rates = 1e-3 * 10 ** generator.random(positions)
    gained, lost = np.split(generator.choice(positions, mutations + losses, replace=False), [mutations])
    genotype = generator.choice([0, 0.5, 1], (10, positions), p=[0.985, 0.01, 0.005])
    genotype[0, gained], genotype[0, lost] = 0, 0.5
    biases = np.append(normal_noise.bias, generator.normal(0, _BIAS_SPREAD, 9))
    centres = (1 - 2 * genotype) * (logit(error_rates) + biases[:, None])
    normals = generator.normal(centres, normal_noise.spread)

    noise = tumour_noise.bias + tumour_noise.spread * _jitter(generator, (positions,), tail_df)
    change = np.zeros(positions)
    change[gained], change[lost] = (
        generator.uniform(*fractions, mutations),
        generator.choice([-0.4, 0.4], losses),
    )
    noise[lost] += logit(0.5 + change[lost])
    tumour = expit(normals[0] + noise)
    tumour[gained] += change[gained] * (1 - tumour[gained])
    others, normal = (
        _sequence(generator, expit(normals[1:]), depth),
        _sequence(generator, expit(normals[0]), depth),
    )
    return Pair(others, normal, _sequence(generator, tumour, depth), error_rates, genotype[0], change)
