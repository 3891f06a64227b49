"""Simulated deep sequencing with known variants."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from calibayes.arguments import generator_of
from calibayes.errors import InputError
from calibayes.mutations.counts import BASES, REVERSE_COLUMNS
from calibayes.mutations.flaws import Flaws
from calibayes.results import Floats, Tabular


@dataclass(frozen=True)
class Experiment(Tabular):
    """A simulated count table and the variants that were planted in it.

    Attributes
    ----------
    counts : DataFrame
        The input of :func:`call`. The samples are ``test`` and ``control``, or ``control1``,
        ``control2`` and so on when there are several.
    truth : DataFrame
        ``chrom, pos, ref, alt, fraction`` of each variant.
    """

    counts: pd.DataFrame
    truth: pd.DataFrame

    @property
    def references(self) -> list[str]:
        """The names of the control samples."""
        return [name for name in self.counts["sample"].unique() if not name.startswith("test")]

    def candidates(self, minimum_reads: int = 3) -> Experiment:
        """What a VCF of candidate sites would keep of this experiment.

        A site is listed when its commonest alternative allele has `minimum_reads` in the test. Only that
        allele and the genome's base keep their counts. The truth still holds every variant.
        """
        test = self.counts[self.counts["sample"] == "test"]
        is_genome = test["ref"].to_numpy()[:, None] == np.array(BASES)
        alternatives = np.where(is_genome, 0, test[list(BASES)])
        kept = is_genome | (np.arange(len(BASES)) == alternatives.argmax(axis=1, keepdims=True))
        site = pd.Index(test["pos"]).get_indexer(self.counts["pos"])
        counts = self.counts.copy()
        for columns in (list(BASES), list(REVERSE_COLUMNS)):
            if columns[0] in counts:
                counts[columns] *= kept[site]
        listed = alternatives.max(axis=1)[site] >= minimum_reads
        return Experiment(counts[listed].reset_index(drop=True), self.truth)

    def summary(self) -> pd.DataFrame:
        """The planted variants."""
        return self.truth


def simulate_counts(
    positions: int = 2000,
    variants: int = 20,
    fraction: float | tuple[float, float] = 0.005,
    depth: float = 20_000,
    *,
    references: int = 1,
    libraries: int = 1,
    noise: float = 0.1,
    bias: float = 0.2,
    error_rates: tuple[float, float] = (1e-4, 1e-3),
    stranded: bool = True,
    artefacts: int = 0,
    flaws: Flaws | None = None,
    rng: int | np.random.Generator | None = None,
) -> Experiment:
    r"""Simulate a test sample with rare variants, and controls without them.

    Each position, strand and wrong base has an error rate :math:`\mu`. In sample :math:`j` it becomes

    .. math:: \operatorname{logit} p \sim N(\operatorname{logit}\mu + \delta_j, \sigma^2).

    Parameters
    ----------
    positions, variants : int
        The length of the sequence, and the number of its positions that carry a variant.
    fraction : float or (float, float)
        The variants' share of the molecules, or a range to draw it from on the log scale.
    depth : float
        Mean reads at a position. Depths are uniform from half to one and a half times this.
    references : int
        The number of control samples.
    libraries : int
        The number of libraries of the test. Those after the first are ``test2``, ``test3`` and so on.
    noise, bias : float
        :math:`\sigma`, and the standard deviation of :math:`\delta_j`.
    error_rates : (float, float)
        The range of :math:`\mu`, drawn on the log scale.
    stranded : bool
        Whether the table has the reverse strand's counts.
    artefacts : int
        Positions where one strand of the test has a false allele, at twice `fraction`.
    flaws : Flaws, optional
        Further ways in which real sequencing departs from this model.
    rng : int or Generator, optional
        The source of randomness.

    Examples
    --------
    >>> experiment = simulate_counts(positions=100, variants=3, rng=1)
    >>> len(experiment.counts), len(experiment.truth)
    (200, 3)
    """
    if min(variants, artefacts) < 0 or variants + artefacts > positions:
        raise InputError(f"{variants} variants and {artefacts} artefacts do not fit {positions} positions.")
    generator = generator_of(rng)
    flaws = flaws or Flaws()
    strands = 2 if stranded else 1
    base = generator.integers(4, size=positions)
    logit_rate = logit(
        flaws.with_noisy_sites(_log_uniform(generator, error_rates, (strands, positions, 3)), generator)
    )

    sites = generator.choice(positions, variants + artefacts, replace=False)
    offset = generator.integers(3, size=len(sites))
    planted = _log_uniform(generator, fraction, (len(sites),))
    share = np.zeros((strands, positions, 3))
    share[:, sites[:variants], offset[:variants]] = planted[:variants]
    spoilt = generator.integers(strands, size=artefacts)
    share[spoilt, sites[variants:], offset[variants:]] = np.minimum(2 * planted[variants:], 1)

    tests = ["test", *(f"test{j + 2}" for j in range(libraries - 1))]
    controls = ["control"] if references == 1 else [f"control{j + 1}" for j in range(references)]
    forward_only = np.arange(positions) < flaws.one_strand * positions
    tables = []
    for name in [*tests, *controls]:
        rate = expit(logit_rate + generator.normal(0, bias) + noise * flaws.noise(share.shape, generator))
        rate = flaws.with_library_errors(rate, generator)
        if name in tests:
            rate = flaws.distort(rate, base, generator)
            rate = share + (1 - share.sum(axis=-1, keepdims=True)) * rate
        tables.append(_table(name, base, _reads(generator, rate, depth, forward_only)))

    letters = np.array(BASES)
    truth = pd.DataFrame(
        {
            "chrom": "sim",
            "pos": sites + 1,
            "ref": letters[base[sites]],
            "alt": letters[(base[sites] + offset + 1) % 4],
            "fraction": planted,
        }
    )
    return Experiment(
        pd.concat(tables, ignore_index=True), truth[:variants].sort_values("pos", ignore_index=True)
    )


def _log_uniform(
    generator: np.random.Generator, limits: float | tuple[float, float], shape: tuple[int, ...]
) -> Floats:
    low, high = np.broadcast_to(limits, 2)
    if not 0 < low <= high <= 1:
        raise InputError(f"Fractions and error rates lie in (0, 1], the lower first; got {limits}.")
    return low * (high / low) ** generator.random(shape)


def _reads(
    generator: np.random.Generator, rate: Floats, depth: float, forward_only: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """Counts by strand and position of the true base and the three that follow it."""
    strands, positions, _ = rate.shape
    total = np.rint(depth * generator.uniform(0.5, 1.5, positions)).astype(np.int64)
    by_strand = total[None]
    if strands == 2:
        forward = generator.binomial(total, np.where(forward_only, 1, generator.uniform(0.3, 0.7, positions)))
        by_strand = np.stack([forward, total - forward])
    correct = np.maximum(1 - rate.sum(axis=-1, keepdims=True), 0)
    shares = np.concatenate([correct, rate], axis=-1)
    return generator.multinomial(by_strand, shares / shares.sum(axis=-1, keepdims=True))


def _table(sample: str, base: NDArray[np.int64], reads: NDArray[np.int64]) -> pd.DataFrame:
    by_letter = np.take_along_axis(reads, (np.arange(4) - base[None, :, None]) % 4, axis=-1)
    columns = dict(zip(BASES, by_letter.sum(axis=0).T, strict=True))
    if len(reads) == 2:
        columns |= dict(zip(REVERSE_COLUMNS, by_letter[1].T, strict=True))
    place = {"sample": sample, "chrom": "sim", "pos": np.arange(1, len(base) + 1)}
    return pd.DataFrame(place | {"ref": np.array(BASES, dtype=object)[base]} | columns)
