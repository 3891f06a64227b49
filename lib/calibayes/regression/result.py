"""What a fitted regression can tell."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from calibayes.arguments import Rng, generator_of, tails, whole
from calibayes.errors import InputError, listing
from calibayes.regression import gibbs, notes, sandwich
from calibayes.regression.columns import as_dates
from calibayes.regression.diagnostics import Diagnostics
from calibayes.regression.draws import Draws
from calibayes.regression.estimate import Estimate
from calibayes.regression.prediction import ErrorLaw, log_density
from calibayes.regression.sample import Sample
from calibayes.regression.tables import Labels, tidy
from calibayes.regression.ties import OFF_THE_FIT
from calibayes.results import Caution, Floats, Result

Target: TypeAlias = Literal["typical", "mean"]

MOST_DRAWS = 1_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """A partial linear regression, as returned by :func:`fit`.

    The fit follows the *typical* row, which is also the mean if the errors are symmetric. Methods with
    a `target` give the *mean* for ``target="mean"``: least squares, with robust standard errors.

    Attributes
    ----------
    errors : str
        The error law.
    responses : list
        The responses' names.
    groups : str or None
        The column that groups the rows.
    """

    errors: str
    responses: list[Hashable]
    groups: Hashable | None
    _sample: Sample
    _estimate: Estimate
    _noisy: np.ndarray
    _coefficients: Floats

    def __repr__(self) -> str:
        exact = f"; exact for {listing(self.exact)}" if self.exact else ""
        rows = f"{len(self.used)} rows used, {len(self.dropped)} dropped{exact}"
        return f"Regression with {self.errors} errors ({rows})\n{self.coefficients}"

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """All that the command would say about these data, the cautions first."""
        return (*self.cautions, *notes.remarks(self, self._sample, self._diagnostics))

    @cached_property
    def cautions(self) -> tuple[Caution, ...]:
        """The notes that undermine the answer."""
        return tuple(map(Caution, notes.cautions(self, self._sample, self._diagnostics)))

    @property
    def used(self) -> pd.Index:
        """The labels of the rows without blanks."""
        return self._sample.frame.index[self._sample.complete]

    @property
    def dropped(self) -> pd.Index:
        """The labels of the rows left out for a blank."""
        return self._sample.frame.index[~self._sample.complete]

    @property
    def set_aside(self) -> pd.Index:
        """The bad leverage points, which are rows with far-out covariates that contradict the rest."""
        return self.used[~self._estimate.kept]

    @property
    def exact(self) -> list[Hashable]:
        """The responses that the terms reproduce without error, outliers aside."""
        return [name for index, name in enumerate(self.responses) if index not in self._noisy]

    @property
    def exceptions(self) -> pd.DataFrame:
        """For used rows and exactly fitted responses, true where a row is off the exact fit."""
        return (self.residuals.abs() / self._sample.spread > OFF_THE_FIT)[self.exact]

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
        """The covariance Σ of the errors in a row of weight one and average noise."""
        scale = np.zeros((len(self.responses),) * 2)
        if self._noisy.size:
            scale[np.ix_(self._noisy, self._noisy)] = self._estimate.solution.scale
        return pd.DataFrame(scale * np.outer(*[self._sample.spread] * 2), self.responses, self.responses)

    @property
    def noise_terms(self) -> list[str]:
        """The terms and fitted values with which the noise clearly changes."""
        return [str(name) for name in self._estimate.noise.names]

    @property
    def noise(self) -> pd.Series:
        """The size of each used row's noise, √v, relative to the root mean square over the rows."""
        return pd.Series(np.sqrt(self._estimate.noise.variance(self._sample.matrix)), self.used, name="noise")

    @property
    def group_spread(self) -> pd.Series:
        """For each response, the standard deviation of the groups' intercepts."""
        variance = np.diag(self.scale) * self._estimate.solution.group_variance
        return pd.Series(np.sqrt(variance), self.responses, name="group_spread")

    @property
    def skewed(self) -> list[Hashable]:
        """The responses whose errors are so skewed that the fit lies off their mean."""
        return list(self._diagnostics.displaced)

    @property
    def drifting(self) -> list[Hashable]:
        """The responses whose residuals trend down the rows, or resemble their neighbours."""
        return self._diagnostics.drifting

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Terms by responses. A smooth term's row is the slope of the straight line closest to its curve."""
        terms = pd.Index(self._sample.design.terms, name="term")
        return pd.DataFrame(self._in_user_units(self._coefficients), terms, self.responses)

    @cached_property
    def log_bayes_factor(self) -> pd.Series:
        """For each smooth term, the natural log of the Bayes factor for curved against straight.

        It is exact for normal errors and one smooth term, and otherwise an approximation.
        """
        # Without noise there is no scale to measure a curve by.
        factors = self._estimate.log_bayes_factors() if self._noisy.size else 0
        return pd.Series(factors, list(self._sample.design.splines), float, "log_bayes_factor")

    @property
    def flexibility(self) -> pd.Series:
        """For each smooth term, its effective number of parameters; a straight line has one."""
        counts = self._estimate.flexibilities() if self._noisy.size else 1
        return pd.Series(counts, list(self._sample.design.splines), float, "flexibility")

    @property
    def knots(self) -> pd.Series:
        """For each smooth term, the number of its spline's knots, which caps its flexibility."""
        sizes = {name: basis.size for name, basis in self._sample.design.splines.items()}
        return pd.Series(sizes, dtype=int, name="knots")

    @property
    def weights(self) -> pd.Series:
        """Each used row's weight E[1/z], about one for an ordinary row, and near zero for an outlier."""
        return self._by_row(self._estimate.solution.weights, "weight")

    @property
    def leverage(self) -> pd.Series:
        """The share of each used row's fitted value that comes from its own response."""
        return self._by_row(self._estimate.solution.posterior.leverage, "leverage")

    @property
    def inputs(self) -> list[Hashable]:
        """The columns that a row needs in order to be predicted."""
        return list(self._sample.model.inputs)

    @property
    def dates(self) -> list[Hashable]:
        """Those of the inputs that are dates, and so count in days."""
        return self._sample.dates

    @property
    def observed(self) -> pd.DataFrame:
        """The used rows' responses, after any transform in the formula."""
        return pd.DataFrame(self._sample.observed, self.used, self.responses)

    @property
    def terms(self) -> pd.DataFrame:
        """The used rows' terms, after any transform in the formula."""
        model = self._sample.model
        return model.right(self._sample.frame[self._sample.complete])[model.linear + model.smooth]

    @property
    def fitted(self) -> pd.DataFrame:
        """Fitted values without the groups' intercepts, as used rows by responses."""
        return pd.DataFrame(self._surface(self._sample.matrix), self.used, self.responses)

    @property
    def residuals(self) -> pd.DataFrame:
        """Observed minus fitted values, as used rows by responses."""
        return self._sample.observed - self.fitted

    @property
    def adjusted_residuals(self) -> pd.DataFrame:
        """Residuals less their group's intercept and divided by :attr:`noise`, so that all are of a size."""
        values, estimate = self.residuals.to_numpy(copy=True), self._estimate
        if self._noisy.size:
            within = estimate.solution.posterior.residuals * self._sample.spread[self._noisy]
            values[np.ix_(estimate.kept, self._noisy)] = within
        return pd.DataFrame(values / self.noise.to_numpy()[:, None], self.used, self.responses)

    def interval(self, level: float = 0.95, *, target: Target = "typical") -> pd.DataFrame:
        """Equal-tailed intervals for the coefficients: columns term, response, lower and upper."""
        estimate, margin = self._in_user_units(self._mean(target)), self._coefficient_margin(level, target)
        terms = self._sample.design.terms
        return tidy("term", terms, self.responses, lower=estimate - margin, upper=estimate + margin)

    def summary(self, level: float = 0.95, *, target: Target = "typical") -> pd.DataFrame:
        """The coefficients with their intervals: columns term, response, estimate, lower and upper."""
        estimate, margin = self._in_user_units(self._mean(target)), self._coefficient_margin(level, target)
        return self._banded("term", self._sample.design.terms, estimate, margin)

    def curve(
        self, term: Hashable, level: float = 0.95, points: int = 101, *, target: Target = "typical"
    ) -> pd.DataFrame:
        """A smooth term's effect over its range, less its mean over the rows, with a pointwise band.

        The columns are value, response, estimate, lower and upper.
        """
        sample, design = self._sample, self._sample.design
        if term not in design.splines:
            raise InputError(f"{term!r} is not a smooth term. Those are: {listing(design.splines)}.")
        basis, index = design.splines[term], design.terms.index(term)
        values = basis.lowest + np.linspace(0, basis.width, whole(points, "points", 1))
        rows = np.zeros((len(values), sample.matrix.shape[1]))
        standardised = (values - design.centre[index]) / design.spread[index]
        rows[:, index] = standardised - sample.matrix[:, index].mean()
        rows[:, design.blocks[list(design.splines).index(term)]] = basis(values)
        labels = as_dates(values) if term in sample.dates else values
        effect = rows @ self._mean(target) * sample.spread
        return self._banded("value", labels, effect, self._margin(rows, level, target))

    def predict(self, frame: pd.DataFrame, *, target: Target = "typical") -> pd.DataFrame:
        """Predictions: rows by responses. Curves go straight on beyond their range; a blank gives NaN."""
        values = self._sample.over_rows(frame, partial(self._surface, target=target))
        return pd.DataFrame(values, frame.index, self.responses)

    def predict_interval(
        self, frame: pd.DataFrame, level: float = 0.95, *, noise: bool = True, target: Target = "typical"
    ) -> pd.DataFrame:
        """Intervals for new observations or, with ``noise=False``, for the regression surface.

        The columns are row, response, estimate, lower and upper, and then both kinds of prediction
        by name: typical and mean. `estimate` is the one that `target` names.
        """

        def columns(rows: Floats) -> Floats:
            typical, estimate = self._surface(rows), self._surface(rows, target)
            if noise:
                below, above = self._error_quantiles(rows, level)
                margin = self._margin(rows, level, "typical")
                # The uncertainty of the surface widens the errors' interval about its own middle.
                centre, margin = typical + (above + below) / 2, np.hypot(margin, (above - below) / 2)
            else:
                centre, margin = estimate, self._margin(rows, level, target)
            return np.stack(
                [estimate, centre - margin, centre + margin, typical, self._surface(rows, "mean")], 1
            )

        values = self._sample.over_rows(frame, columns).swapaxes(0, 1)
        names = ("estimate", "lower", "upper", "typical", "mean")
        return tidy("row", frame.index, self.responses, **dict(zip(names, values, strict=True)))

    def prediction_notes(self, frame: pd.DataFrame) -> tuple[str, ...]:
        """What a reader should know of the predictions for these rows."""
        return tuple(notes.on_new_rows(self._sample, frame))

    def log_score(self, frame: pd.DataFrame) -> pd.Series:
        """The log predictive density of each row's responses, for comparing fits on held-out rows."""
        self._require_noise("a predictive density")
        sample = self._sample
        rows = sample.code(frame)
        errors = (sample.responses(frame) - self._surface(rows)) / sample.spread
        density = log_density(self._estimate, rows, errors) - np.log(sample.spread).sum()
        return pd.Series(density, frame.index, name="log_score")

    def sample(self, draws: int = 2000, rng: Rng = None, *, warmup: int = 200) -> Draws:
        """Draw from the model's posterior by Gibbs sampling, given this fit's rows and relative variances."""
        self._require_noise("a posterior to sample")
        if not (1 <= draws <= MOST_DRAWS and 0 <= warmup <= MOST_DRAWS):
            raise InputError(f"draws must be from 1 to {MOST_DRAWS:,}, and warmup from 0 to the same.")
        chain = gibbs.chain(*self._estimate.weighted, generator_of(rng))
        states = list(islice(chain, warmup, warmup + draws))
        return Draws(
            self._sample.design.terms,
            self.responses,
            self._in_user_units(np.array([state.coefficients for state in states])),
            np.array([state.scale for state in states]) * np.outer(*[self._sample.spread] * 2),
            np.array([state.tail for state in states]),
        )

    @cached_property
    def _diagnostics(self) -> Diagnostics:
        return Diagnostics(self._estimate, self._sample.layout, [self.responses[i] for i in self._noisy])

    @cached_property
    def _error_laws(self) -> list[ErrorLaw]:
        return [ErrorLaw.of(self._estimate, place) for place in range(self._noisy.size)]

    def _require_noise(self, what: str) -> None:
        if self.exact:
            raise InputError(f"The fit of {listing(self.exact)} is exact, so there is not {what}.")

    def _mean(self, target: Target) -> Floats:
        """The coefficients in standard units."""
        if target not in ("typical", "mean"):
            raise InputError(f"target must be 'typical' or 'mean', not {target!r}.")
        coefficients = self._coefficients.copy()
        if target == "mean" and self._noisy.size:
            coefficients[:, self._noisy] = self._estimate.least_squares.solution.posterior.mean
        return coefficients

    def _in_user_units(self, coefficients: Floats) -> Floats:
        design = self._sample.design
        straight = design.to_user_units @ coefficients[..., : len(design.terms), :] * self._sample.spread
        straight[..., 0, :] += self._sample.centre
        return straight

    def _surface(self, rows: Floats, target: Target = "typical") -> Floats:
        return rows @ self._mean(target) * self._sample.spread + self._sample.centre

    def _margin(self, rows: Floats, level: float, target: Target) -> Floats:
        probability, margin = tails(level)[1], np.zeros((len(rows), len(self.responses)))
        if self._noisy.size:
            estimate = self._estimate
            uncertainty = estimate.least_squares.sandwich if target == "mean" else estimate.uncertainty
            margin[:, self._noisy] = sandwich.margin(uncertainty, rows, probability)
        return margin * self._sample.spread

    def _coefficient_margin(self, level: float, target: Target) -> Floats:
        design = self._sample.design
        rows = np.zeros((len(design.terms), self._sample.matrix.shape[1]))
        # The units are divided out last, so that their squares cannot overflow.
        rows[:, : len(rows)] = design.to_user_units * design.spread[:, None]
        return self._margin(rows, level, target) / design.spread[:, None]

    def _error_quantiles(self, rows: Floats, level: float) -> Floats:
        """The lower and the upper quantile of a new row's error, as two matrices of rows by responses."""
        probability, ends = tails(level)[1], np.zeros((2, len(rows), len(self.responses)))
        if self._noisy.size and isinstance(exact := self._estimate.uncertainty, sandwich.MatrixT):
            reach = special.stdtrit(exact.df, probability) * exact.error_scales
            ends[0][:, self._noisy], ends[1][:, self._noisy] = -reach, reach
        else:
            for response, law in zip(self._noisy, self._error_laws, strict=True):
                ends[:, :, response] = law.reach(rows, probability)
        return ends * self._sample.spread

    def _banded(self, key: str, labels: Labels, estimate: Floats, margin: Floats) -> pd.DataFrame:
        return tidy(
            key, labels, self.responses, estimate=estimate, lower=estimate - margin, upper=estimate + margin
        )

    def _by_row(self, values: Floats, name: str) -> pd.Series:
        filled = np.zeros(len(self._sample.matrix))
        filled[self._estimate.kept] = values
        return pd.Series(filled, self.used, name=name)
