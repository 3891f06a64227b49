"""Groups of rows that share a random intercept, which is integrated out and so needs no columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from calibayes.results import Floats


@dataclass(frozen=True)
class Groups:
    """Each row's group, numbered from zero without gaps."""

    codes: np.ndarray

    @cached_property
    def _members(self) -> sparse.csr_array:
        rows = len(self.codes)
        return sparse.csr_array((np.ones(rows), (self.codes, np.arange(rows))))

    def __len__(self) -> int:
        return int(self._members.shape[0])

    def rows(self, keep: np.ndarray) -> "Groups":
        """The groups of some of the rows."""
        return Groups(np.unique(self.codes[keep], return_inverse=True)[1])

    def members(self, chosen: np.ndarray) -> list[np.ndarray]:
        """The rows of each chosen group."""
        rows, starts = self._members.indices, self._members.indptr
        return [rows[starts[group] : starts[group + 1]] for group in np.flatnonzero(chosen)]

    def sums(self, values: Floats) -> Floats:
        """One row for each group."""
        return np.asarray(self._members @ values)

    def means(self, matrix: Floats, precision: Floats) -> Floats:
        """Each group's weighted mean of the rows."""
        return self.sums(matrix * precision[:, None]) / self.sums(precision)[:, None]

    def decorrelate(self, matrix: Floats, precision: Floats, variance: float) -> Floats:
        """Take from each row that part of its group's mean which leaves the rows' errors independent."""
        share = 1 - 1 / np.sqrt(1 + variance * self.sums(precision))
        return matrix - (share[:, None] * self.means(matrix, precision))[self.codes]


def by_unit(values: Floats, groups: Groups | None) -> Floats:
    """Sums over the independent units: the groups if there are any, and otherwise the rows."""
    return groups.sums(values) if groups else values
