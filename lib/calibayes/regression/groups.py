"""Groups of rows that share a random intercept, which is integrated out and so needs no columns."""

from copy import copy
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
    def _members(self) -> sparse.csc_array:
        # By columns, so that a sum reads the rows in their order.
        rows = len(self.codes)
        return sparse.csc_array((np.ones(rows), self.codes, np.arange(rows + 1)))

    def __len__(self) -> int:
        return int(self._members.shape[0])

    def rows(self, keep: np.ndarray) -> "Groups":
        """The groups of some of the rows."""
        return Groups(np.unique(self.codes[keep], return_inverse=True)[1])

    def members(self, chosen: np.ndarray) -> list[np.ndarray]:
        """The rows of each chosen group."""
        by_group = self._members.tocsr()
        rows, starts = by_group.indices, by_group.indptr
        return [rows[starts[group] : starts[group + 1]] for group in np.flatnonzero(chosen)]

    def sums(self, values: Floats, weights: Floats | None = None) -> Floats:
        """One row for each group."""
        members = self._members
        if weights is not None:
            members = copy(members)
            members.data = weights
        return np.asarray(members @ values)

    def means(self, matrix: Floats, precision: Floats) -> Floats:
        """Each group's weighted mean of the rows."""
        return self.sums(matrix, precision) / self.sums(precision)[:, None]

    def less(self, matrix: Floats, by_group: Floats) -> Floats:
        """Each row, less its group's."""
        own = by_group.take(self.codes, axis=0)
        return np.subtract(matrix, own, out=own)

    def decorrelate(self, matrix: Floats, precision: Floats, variance: float) -> Floats:
        """Take from each row that part of its group's mean which leaves the rows' errors independent."""
        share = 1 - 1 / np.sqrt(1 + variance * self.sums(precision))
        return self.less(matrix, share[:, None] * self.means(matrix, precision))


def by_unit(values: Floats, groups: Groups | None) -> Floats:
    """Sums over the independent units: the groups if there are any, and otherwise the rows."""
    return groups.sums(values) if groups else values
