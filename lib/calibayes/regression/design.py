"""The design matrix: an intercept, straight terms in robust standard units, then each spline basis."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibayes.errors import InputError, listing
from calibayes.regression.algebra import upper_triangle
from calibayes.regression.columns import Covariates, coded, levels_of, standardise
from calibayes.regression.splines import MOST_KNOTS, SplineBasis, fit_basis
from calibayes.results import Floats

# A fit holds up to 90 bytes for each cell, and the model of its noise up to 2,500 for each row.
MOST_COLUMNS = 2_000
MOST_ROWS = 5_000_000
MOST_CELLS = 100_000_000
COLLINEAR = 1e-6


@dataclass(frozen=True)
class Design:
    """What was learned from the covariates, kept so that new rows are coded as the old ones were."""

    covariates: list[Hashable]
    levels: dict[Hashable, pd.Index]
    terms: list[Hashable]
    centre: Floats
    spread: Floats
    splines: dict[Hashable, SplineBasis]

    @property
    def blocks(self) -> list[slice]:
        """The columns of each smooth term's spline basis."""
        blocks, start = [], len(self.terms)
        for basis in self.splines.values():
            blocks.append(slice(start, start + basis.size))
            start += basis.size
        return blocks

    @property
    def widths(self) -> dict[Hashable, int]:
        """How many straight columns each covariate has."""
        return {name: len(self.levels[name]) - 1 if name in self.levels else 1 for name in self.covariates}

    @property
    def to_user_units(self) -> Floats:
        """The matrix that turns coefficients of standardised columns into those of the given ones."""
        change = np.diag(1 / self.spread)
        change[0, 1:] = -self.centre[1:] / self.spread[1:]
        return change

    def matrix(self, frame: pd.DataFrame) -> Floats:
        """The design for new rows. A row with a blank covariate holds NaN."""
        values = coded(frame, self.covariates, self.levels)
        straight = (_straight_columns(values, len(frame)) - self.centre) / self.spread
        return np.hstack([straight, *(basis(values[name]) for name, basis in self.splines.items())])


def _straight_columns(values: Covariates, rows: int) -> Floats:
    columns = [np.ones(rows)]
    for value in values.values():
        if isinstance(value, pd.Categorical):
            codes = value.codes[:, None]
            columns.append(np.where(codes < 0, np.nan, codes == np.arange(1, len(value.categories))))
        else:
            columns.append(value)
    return np.column_stack(columns)


def _term_names(covariates: Sequence[Hashable], levels: Mapping[Hashable, pd.Index]) -> list[Hashable]:
    terms: list[Hashable] = ["(Intercept)" if "Intercept" in covariates else "Intercept"]
    for name in covariates:
        terms += [f"{name}[{level}]" for level in levels[name][1:]] if name in levels else [name]
    repeated = [term for term, count in Counter(terms).items() if count > 1]
    if repeated:
        raise InputError(f"Two terms would both be called {listing(repeated)}. Rename a column.")
    return terms


def refuse_size(rows: int, columns: int, hint: str = "") -> None:
    """Refuse a design that is too large, before it is built."""
    if columns > MOST_COLUMNS or rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise InputError(
            f"The model needs {columns:,} columns of {rows:,} rows. The limits are {MOST_COLUMNS:,} columns, "
            f"{MOST_ROWS:,} rows and {MOST_CELLS:,} cells.{hint}"
        )


def _collinear_columns(matrix: Floats) -> list[int]:
    """The first column that depends on earlier ones, after those it depends on; or nothing."""
    # Shrinking the far rows keeps the rank, and stops one wild row from making columns look alike.
    tamed = matrix / np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1)
    triangle = upper_triangle(tamed)
    lengths = np.linalg.norm(triangle, axis=0)
    dependent = np.abs(triangle.diagonal()) <= COLLINEAR * lengths
    if not dependent.any():
        return []
    last = int(dependent.argmax())
    shares = np.linalg.solve(triangle[:last, :last], triangle[:last, last]) * lengths[:last]
    return [*np.flatnonzero(np.abs(shares) > 100 * COLLINEAR * lengths[last]), last]


def _refuse_constants(values: Covariates, smooth: Sequence[Hashable]) -> None:
    for name, value in values.items():
        numeric = value.codes if isinstance(value, pd.Categorical) else value
        lowest, highest = numeric.min(), numeric.max()
        if lowest == highest:
            raise InputError(
                f"Column {name!r} is constant, and so collinear with the intercept. Leave it out."
            )
        if name in smooth and not ((numeric > lowest) & (numeric < highest)).any():
            raise InputError(
                f"Column {name!r} takes only two values, so it cannot bend. Make it a linear term."
            )


def build(values: Covariates, smooth: Sequence[Hashable], rows: int, responses: int) -> tuple[Design, Floats]:
    """Learn the coding from complete rows, and return it with their design matrix."""
    levels = levels_of(values)
    count = 1 + len(values) + sum(len(found) - 2 for found in levels.values())
    hint = "".join(f" Column {name!r} has {len(found):,} levels." for name, found in levels.items())
    refuse_size(rows, count + len(smooth) * MOST_KNOTS + responses, hint)
    if rows < count + responses:
        raise InputError(
            f"The model needs at least {count + responses} complete rows, one for each linear coefficient "
            f"and each response, but there are {rows}.{hint}"
        )
    _refuse_constants(values, smooth)
    terms = _term_names(list(values), levels)

    straight, centre, spread = standardise(_straight_columns(values, rows), terms)
    straight[:, 0], centre[0] = 1, 0
    if dependent := [terms[index] for index in _collinear_columns(straight) if index]:
        raise InputError(
            f"The terms {listing(dependent)} are collinear, so their effects cannot be told apart. "
            "Leave one out."
        )

    curves = {name: fit_basis(values[name]) for name in smooth}
    design = Design(list(values), levels, terms, centre, spread, {name: curves[name][0] for name in smooth})
    return design, np.hstack([straight, *(columns for _, columns in curves.values())])
