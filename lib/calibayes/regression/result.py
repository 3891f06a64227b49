"""What a fitted regression can tell."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
from scipy import special

from calibayes.arguments import generator_of
from calibayes.errors import InputError, listing
from calibayes.regression import em, gibbs
from calibayes.regression.algebra import squared_lengths
from calibayes.regression.columns import column, numbers
from calibayes.regression.design import Design
from calibayes.regression.draws import Draws
from calibayes.regression.estimate import Estimate
from calibayes.regression.tables import Labels, tidy, upper_probability
from calibayes.results import Floats, Tabular
from calibayes.simulate import Rng

MOST_DRAWS = 1_000_000
OFF_THE_FIT = 1e-6
#: Summaries and figures single out the rows whose weight is below this.
LOW_WEIGHT = 0.25


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Tabular):
    """A partial linear regression, as returned by :func:`fit`.

    Attributes
    ----------
    errors : str
        The error law.
    responses : list
        The responses' names.
    """

    errors: str
    responses: list[Hashable]
    _index: pd.Index
    _complete: np.ndarray
    _observed: Floats
    _centre: Floats
    _spread: Floats
    _design: Design
    _matrix: Floats
    _estimate: Estimate

    def __repr__(self) -> str:
        exact = f"; exact for {listing(self.exact)}" if self.exact else ""
        rows = f"{len(self.used)} rows used, {len(self.dropped)} dropped{exact}"
        return f"Regression with {self.errors} errors ({rows})\n{self.coefficients}"

    @property
    def used(self) -> pd.Index:
        """The labels of the rows without blanks."""
        return self._index[self._complete]

    @property
    def dropped(self) -> pd.Index:
        """The labels of the rows left out for a blank."""
        return self._index[~self._complete]

    @property
    def set_aside(self) -> pd.Index:
        """The used rows that got no weight, because they have far-out covariates and contradict the rest."""
        return self.used[~self._estimate.kept]

    @property
    def exact(self) -> list[Hashable]:
        """The responses that the terms reproduce without error, outliers aside."""
        return [name for index, name in enumerate(self.responses) if index not in self._estimate.noisy]

    @property
    def exceptions(self) -> pd.DataFrame:
        """For used rows and exactly fitted responses, true where a row is off the exact fit."""
        return (self.residuals.abs() / self._spread > OFF_THE_FIT)[self.exact]

    @property
    def converged(self) -> bool:
        """Whether the iteration settled."""
        return self._estimate.solution.converged

    @property
    def tail(self) -> float:
        """The tail parameter η, at most 200 (infinite for normal errors). For t, the degrees of freedom."""
        return self._estimate.solution.tail

    @property
    def scale(self) -> pd.DataFrame:
        """The covariance Σ of the errors in a row of weight one."""
        scale = self._estimate.scale * np.outer(self._spread, self._spread)
        return pd.DataFrame(scale, self.responses, self.responses)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Terms by responses. A smooth term's row is the slope of the straight line closest to its curve."""
        terms = pd.Index(self._design.terms, name="term")
        return pd.DataFrame(self._in_user_units(self._estimate.mean), terms, self.responses)

    @cached_property
    def log_bayes_factor(self) -> pd.Series:
        """For each smooth term, the natural log of the Bayes factor for curved against straight.

        It is exact for normal errors and one smooth term, and otherwise an approximation.
        """
        return pd.Series(
            self._estimate.log_bayes_factors(), list(self._design.bends), float, "log_bayes_factor"
        )

    @property
    def flexibility(self) -> pd.Series:
        """For each smooth term, its effective number of parameters; a straight line has one."""
        return pd.Series(self._estimate.flexibilities(), list(self._design.bends), float, "flexibility")

    @property
    def knots(self) -> pd.Series:
        """For each smooth term, the number of its spline's knots, which caps its flexibility."""
        return pd.Series(
            {name: bends.size for name, bends in self._design.bends.items()}, dtype=int, name="knots"
        )

    @property
    def weights(self) -> pd.Series:
        """Each used row's weight E[1/z], about one for an ordinary row, and near zero for an outlier."""
        return self._by_row(self._estimate.solution.weights, "weight")

    @property
    def leverage(self) -> pd.Series:
        """The share of each used row's fitted value that comes from its own response."""
        return self._by_row(self._estimate.uncertainty.leverage, "leverage")

    @property
    def fitted(self) -> pd.DataFrame:
        """Fitted values, as used rows by responses."""
        return pd.DataFrame(self._mean_at(self._matrix), self.used, self.responses)

    @property
    def residuals(self) -> pd.DataFrame:
        """Observed minus fitted values, as used rows by responses."""
        return self._observed - self.fitted

    def interval(self, level: float = 0.95) -> pd.DataFrame:
        """Equal-tailed intervals for the coefficients: columns term, response, lower and upper."""
        estimate, margin = self._in_user_units(self._estimate.mean), self._coefficient_margin(level)
        return tidy(
            "term", self._design.terms, self.responses, lower=estimate - margin, upper=estimate + margin
        )

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """The coefficients with their intervals: columns term, response, estimate, lower and upper."""
        estimate = self._in_user_units(self._estimate.mean)
        return self._banded("term", self._design.terms, estimate, self._coefficient_margin(level))

    def curve(self, term: Hashable, level: float = 0.95, points: int = 101) -> pd.DataFrame:
        """A smooth term's effect over its range, less its mean over the rows, with a pointwise band.

        The columns are value, response, estimate, lower and upper.
        """
        design = self._design
        if term not in design.bends:
            raise InputError(f"{term!r} is not a smooth term. Those are: {listing(design.bends)}.")
        bends, index = design.bends[term], design.terms.index(term)
        values = bends.lowest + np.linspace(0, bends.width, points)
        rows = np.zeros((points, self._matrix.shape[1]))
        standardised = (values - design.centre[index]) / design.spread[index]
        rows[:, index] = standardised - self._matrix[:, index].mean()
        rows[:, design.blocks[list(design.bends).index(term)]] = bends(values)
        return self._banded(
            "value", values, rows @ self._estimate.mean * self._spread, self._margin(rows, level)
        )

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Predictions: rows by responses. Curves go straight on beyond their range; a blank gives NaN."""
        return pd.DataFrame(self._mean_at(self._design.matrix(frame)), frame.index, self.responses)

    def predict_interval(
        self, frame: pd.DataFrame, level: float = 0.95, *, noise: bool = True
    ) -> pd.DataFrame:
        """Intervals for new observations or, with ``noise=False``, for the regression surface.

        The columns are row, response, estimate, lower and upper.
        """
        rows = self._design.matrix(frame)
        margin = self._margin(rows, level)
        if noise:
            errors = self._estimate.error_quantiles(upper_probability(level)) * self._spread
            margin = np.hypot(margin, errors)
        return self._banded("row", frame.index, self._mean_at(rows), margin)

    def log_score(self, frame: pd.DataFrame) -> pd.Series:
        """The log predictive density of each row's responses, for comparing fits on held-out rows."""
        self._require_noise("a predictive density")
        rows, estimate, tails = self._design.matrix(frame), self._estimate, self._estimate.problem.tails
        observed = np.column_stack([numbers(column(frame, name)) for name in self.responses])
        whiten, dimension = em.whitener(estimate.scale), len(self.responses)
        widening = 1 + estimate.relative_variance(rows).mean(axis=1)
        distance = squared_lengths((observed - self._mean_at(rows)) / self._spread @ whiten) / widening
        normal = -(distance + dimension * np.log(2 * np.pi)) / 2
        density = tails.mixing(self.tail).log_mixture(distance, dimension) if tails else normal
        units = np.log(whiten.diagonal() / self._spread).sum() - dimension * np.log(widening) / 2
        return pd.Series(density + units, frame.index, name="log_score")

    def sample(self, draws: int = 2000, rng: Rng = None, *, warmup: int = 200) -> Draws:
        """Draw from the exact posterior by Gibbs sampling, starting at this fit and using its rows."""
        self._require_noise("a posterior to sample")
        if not (1 <= draws <= MOST_DRAWS and 0 <= warmup <= MOST_DRAWS):
            raise InputError(f"draws must be from 1 to {MOST_DRAWS:,}, and warmup from 0 to the same.")
        chain = gibbs.chain(self._estimate.problem, self._estimate.solution, generator_of(rng))
        states = list(islice(chain, warmup, warmup + draws))
        return Draws(
            self._design.terms,
            self.responses,
            self._in_user_units(np.array([state.coefficients for state in states])),
            np.array([state.scale for state in states]) * np.outer(self._spread, self._spread),
            np.array([state.tail for state in states]),
        )

    @property
    def _noise(self) -> Floats:
        return np.sqrt(self._estimate.scale.diagonal()) * self._spread

    def _require_noise(self, what: str) -> None:
        if self.exact:
            raise InputError(f"The fit of {listing(self.exact)} is exact, so there is not {what}.")

    def _in_user_units(self, coefficients: Floats) -> Floats:
        straight = self._design.to_user_units @ coefficients[..., : len(self._design.terms), :] * self._spread
        straight[..., 0, :] += self._centre
        return straight

    def _mean_at(self, rows: Floats) -> Floats:
        return rows @ self._estimate.mean * self._spread + self._centre

    def _margin(self, rows: Floats, level: float) -> Floats:
        reach = special.stdtrit(self._estimate.uncertainty.freedom, upper_probability(level))
        return reach * np.sqrt(self._estimate.relative_variance(rows)) * self._noise

    def _coefficient_margin(self, level: float) -> Floats:
        change = self._design.to_user_units
        rows = np.zeros((len(change), self._matrix.shape[1]))
        # The units are divided out last, so that their squares cannot overflow.
        rows[:, : len(change)] = change * self._design.spread[:, None]
        return self._margin(rows, level) / self._design.spread[:, None]

    def _banded(self, key: str, labels: Labels, estimate: Floats, margin: Floats) -> pd.DataFrame:
        return tidy(
            key, labels, self.responses, estimate=estimate, lower=estimate - margin, upper=estimate + margin
        )

    def _by_row(self, values: Floats, name: str) -> pd.Series:
        filled = np.zeros(len(self._matrix))
        filled[self._estimate.kept] = values
        return pd.Series(filled, self.used, name=name)
