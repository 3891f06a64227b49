"""The reference genome, read from a local FASTA file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.data.sequencing.counts import base_codes
from calibayes.data.sequencing.regions import check_names_agree
from calibayes.errors import CalibayesError, InputError, listing
from calibayes.mutations.counts import UNKNOWN_BASE

# Reading this many unwanted bases costs about as much as a seek.
_WIDEST_GAP = 20_000
# An ambiguous base contradicts nothing.
_IS_PLAIN = np.isin(np.arange(256), list(b"ACGTacgt"))


def require_pysam() -> None:
    """Say how to get pysam if it is missing."""
    if not find_spec("pysam"):
        raise CalibayesError(
            "BAM, CRAM and FASTA files need pysam: install calibayes with its 'reads' extra."
        )


class Genome:
    """An indexed FASTA file that threads may share. A missing index is made beside it."""

    def __init__(self, path: Path) -> None:
        require_pysam()
        import pysam

        try:
            self._file = pysam.FastaFile(str(path.absolute()))
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path.name} cannot be opened as a genome. It must be a FASTA file, plain or compressed "
                "with bgzip, that samtools faidx has indexed or can index."
            ) from error
        self._lock = Lock()
        self.path = path
        self.lengths = dict(zip(self._file.references, self._file.lengths, strict=True))

    def require(self, chromosomes: Iterable[str], user: str) -> None:
        """Refuse a genome that lacks any of the chromosomes."""
        if missing := [chrom for chrom in chromosomes if chrom not in self.lengths]:
            raise InputError(f"{self.path.name} lacks {listing(missing)}, which {user} needs.")

    def bases(self, chrom: str, positions: NDArray[np.int64]) -> NDArray[np.int8]:
        """The codes of the bases at rising positions, counted from 1."""
        return base_codes(self._letters(chrom, positions))

    def _letters(self, chrom: str, positions: NDArray[np.int64]) -> NDArray[np.uint8]:
        letters = []
        for near in np.split(positions, np.flatnonzero(np.diff(positions) > _WIDEST_GAP) + 1):
            try:
                with self._lock:
                    sequence = self._file.fetch(chrom, near[0] - 1, near[-1]).encode()
                letters.append(np.frombuffer(sequence, dtype=np.uint8)[near - near[0]])
            except (OSError, ValueError, IndexError) as error:
                raise InputError(f"{self.path.name} has no base at {chrom}:{near[-1]}.") from error
        return np.concatenate(letters)

    def annotate(self, counts: pd.DataFrame) -> pd.DataFrame:
        """A count table with this genome's bases as ``ref``. Any that it already states must agree."""
        rows_of = counts.groupby("chrom", observed=True).indices
        check_names_agree("the data", rows_of, self.path.name, self.lengths)
        self.require(rows_of, "the data")
        letters = np.empty(len(counts), dtype=np.uint8)
        for chrom, rows in rows_of.items():
            positions, order = np.unique(counts["pos"].to_numpy()[rows], return_inverse=True)
            letters[rows] = self._letters(chrom, positions.astype(np.int64))[order]
        codes, stated = base_codes(letters), counts["ref"].cat.codes.to_numpy()
        clashes = (stated != codes) & (stated != UNKNOWN_BASE) & _IS_PLAIN[letters]
        if clashes.any():
            chrom, pos, ref = counts[["chrom", "pos", "ref"]].iloc[clashes.argmax()]
            raise InputError(f"The data give {ref} at {chrom}:{pos}, but {self.path.name} has another base.")
        return counts.assign(ref=pd.Categorical.from_codes(codes, dtype=counts["ref"].dtype))


def check_same_genome(first: str, lengths: Mapping[str, int], second: str, others: Mapping[str, int]) -> None:
    """Refuse two files whose chromosomes differ in name or in length."""
    check_names_agree(first, lengths, second, others)
    for chrom, length in lengths.items():
        if others.get(chrom, length) != length:
            raise InputError(
                f"{first} and {second} come from different genomes: "
                f"{chrom} is {length:,} bases long in one and {others[chrom]:,} in the other."
            )
