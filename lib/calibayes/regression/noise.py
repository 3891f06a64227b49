"""How the size of the noise changes from row to row.

The log variance is a sum of components: a trend or a curve in the ranks of a term or of a fitted value,
or a level for each category. A component enters only if its Bayes factor supports it, and is then shrunk
by its own marginal likelihood. With no component the noise is constant.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import special

from calibayes.regression.algebra import inverse_root, quadratic_forms
from calibayes.regression.groups import Groups, by_unit
from calibayes.results import Floats

#: A component enters if its Bayes factor, shared among the features, exceeds this. Missing a real one
#: costs coverage, and a false one costs little once it is shrunk. It is named only if it is `CLEAR`.
ENTRY, CLEAR = 0.75, 20.0
MOST_COMPONENTS = 12
MOST_COSINES = 12
WIDEST = math.log(1e8)
# The prior variances of a component, which are equally likely.
_SIZES = np.array([0.25, 0.5, 1.0, 2.0])[:, None] ** 2
_QUANTILES = special.ndtr(np.linspace(-3.5, 3.5, 57))
_MOST_STEPS = 40
_TOLERANCE = 0.02


@dataclass(frozen=True)
class Ranked:
    """A numeric column of the design, or a combination of its columns, seen through its ranks."""

    name: Hashable
    source: int | Floats
    knots: Floats
    scores: Floats
    cosines: int

    @classmethod
    def of(cls, name: Hashable, source: int | Floats, design: Floats) -> "Ranked":
        """Learn the ranks. Tied values share their middle one."""
        ordered, rows = np.sort(_values(source, design)), len(design)
        knots = np.unique(ordered[(_QUANTILES * rows).astype(int)])
        ranks = (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / (2 * rows)
        cosines = min(math.isqrt(rows), MOST_COSINES, len(knots) - 1) if len(knots) > 2 else 0
        return cls(name, source, knots, special.ndtri(ranks), cosines)

    def bases(self, design: Floats) -> Iterator[Floats]:
        """A trend in the normal score, and a random walk in the rank. Both are flat beyond the data."""
        scores = np.interp(_values(self.source, design), self.knots, self.scores)
        # Two values are one step apart, however rare either is.
        yield scores[:, None] * (1 if self.cosines else 2 / max(np.ptp(self.scores), 1))
        if self.cosines:
            yield _waves(np.pi * special.ndtr(scores), self.cosines)


def _waves(angles: Floats, count: int) -> Floats:
    """The columns cos(kθ)/k for k from 1 to `count`, by Chebyshev's recurrence."""
    waves = np.empty((count + 1, len(angles)))
    waves[0], waves[1] = 1, np.cos(angles)
    twice = 2 * waves[1]
    for k in range(2, count + 1):
        waves[k] = twice * waves[k - 1] - waves[k - 2]
    waves[1:] /= np.arange(1, count + 1)[:, None]
    return waves[1:].T


def _values(source: int | Floats, design: Floats) -> Floats:
    return design[:, source] if isinstance(source, int) else design @ source


@dataclass(frozen=True)
class Levels:
    """A category of three or more levels, whose indicators are these columns of the design."""

    name: Hashable
    columns: slice
    off: Floats

    def bases(self, design: Floats) -> Iterator[Floats]:
        """An indicator for every level, the baseline included."""
        indicators = design[:, self.columns] - self.off
        yield math.sqrt(2) * np.column_stack([1 - indicators.sum(axis=1), indicators])


Feature = Ranked | Levels


@dataclass(frozen=True)
class Component:
    """One of a feature's bases, and the best log odds that the data have given it."""

    feature: Feature
    which: int
    log_odds: float


@dataclass(frozen=True)
class Noise:
    """A log variance that is linear in an intercept and the components' bases.

    The coefficients have covariance rootᵀ root, and `sizes` holds the components' prior variances.
    """

    components: tuple[Component, ...]
    sizes: Floats
    coefficients: Floats
    root: Floats

    @property
    def names(self) -> list[Hashable]:
        """What the noise clearly changes with."""
        clear = (part.feature.name for part in self.components if part.log_odds > math.log(CLEAR))
        return list(dict.fromkeys(clear))

    def bases(self, design: Floats) -> list[Floats]:
        """The intercept's column, and each component's."""
        chosen = (next(islice(part.feature.bases(design), part.which, None)) for part in self.components)
        return [np.ones((len(design), 1)), *chosen]

    def variance(self, design: Floats) -> Floats:
        """The rows' relative variances, whose mean over the fitted rows is one."""
        return np.exp(np.clip(np.hstack(self.bases(design)) @ self.coefficients, -WIDEST, WIDEST))

    def uncertainty(self, design: Floats) -> Floats:
        """The variance of each row's estimated log variance, about their common level."""
        basis = np.hstack(self.bases(design))
        basis -= basis.mean(axis=0)
        return quadratic_forms(basis, self.root)


CONSTANT = Noise((), np.zeros(0), np.zeros(1), np.zeros((1, 1)))


@dataclass(frozen=True)
class Distances:
    """Squared lengths of errors in `dimension` responses, judged as if they came from Student's t.

    Its score is bounded, so that a few outliers are not taken for a noisy region.
    """

    values: Floats
    dimension: int
    tail: float
    groups: Groups | None

    @property
    def information(self) -> float:
        """What one row tells of its log variance."""
        return self.dimension * self.tail / (2 * (self.tail + self.dimension + 2))

    def scores(self, log_variance: Floats) -> Floats:
        """The slope of each row's log likelihood in its log variance."""
        relative = self.values * np.exp(-np.clip(log_variance, -WIDEST, WIDEST))
        return ((self.tail + self.dimension) * relative / (self.tail + relative) - self.dimension) / 2

    def dispersion(self, scores: Floats) -> float:
        """How many rows are worth one, for the law may be wrong and a group's rows may be alike."""
        centred = scores - scores.mean()
        totals = by_unit(centred, self.groups)
        variance = max(float(centred @ centred), float(totals @ totals)) / len(scores)
        return max(variance / self.information, 0.5)


def _fit(bases: list[Floats], noise: Noise, distances: Distances) -> tuple[Noise, Floats]:
    """Fisher scoring, with MacKay's step for each prior variance. Also the rows' log variances."""
    basis, widths = np.hstack(bases), [part.shape[1] for part in bases]
    starts, gram = np.cumsum([0, *widths[:-1]]), distances.information * (basis.T @ basis)
    coefficients, sizes = noise.coefficients, noise.sizes
    log_variance = basis @ coefficients
    for _ in range(_MOST_STEPS):
        scores = distances.scores(log_variance)
        dispersion = distances.dispersion(scores)
        penalty = np.repeat([0, *(1 / sizes)], widths)
        root = inverse_root(gram / dispersion + np.diag(penalty))[0]
        step = root.T @ (root @ (scores @ basis / dispersion - penalty * coefficients))
        move = basis @ step
        largest = np.abs(move).max()
        # The score is bounded, so far from the optimum it says little about how far to go.
        damping = 2 / max(largest, 2)
        coefficients, log_variance = coefficients + damping * step, log_variance + damping * move
        if largest < _TOLERANCE:
            break
        if largest < 1:
            effective = np.add.reduceat(1 - (root**2).sum(axis=0) * penalty, starts)
            sizes = np.maximum(np.add.reduceat(coefficients**2, starts) / (effective + 1e-9), 1e-4)[1:]
    return replace(noise, sizes=sizes, coefficients=coefficients, root=root), log_variance


def candidates(
    features: Sequence[Feature], design: Floats, noise: Noise, distances: Distances, log_variance: Floats
) -> Iterator[tuple[Component, float, Floats]]:
    """Each component not yet in, judged by the score, with its best size and its basis."""
    scores = distances.scores(log_variance)
    dispersion = distances.dispersion(scores)
    scores = (scores - scores.mean()) / dispersion
    taken = {(id(part.feature), part.which) for part in noise.components}
    for feature in features:
        for which, basis in enumerate(feature.bases(design)):
            if (id(feature), which) not in taken:
                # The columns of one basis are nearly orthogonal, so their factors multiply.
                squares = np.einsum("ij,ij->j", basis, basis) - basis.sum(axis=0) ** 2 / len(basis)
                growth = 1 + _SIZES * (squares * (distances.information / dispersion))
                factors = (_SIZES * (scores @ basis) ** 2 / growth - np.log(growth)).sum(axis=1) / 2
                log_odds = np.logaddexp.reduce(factors) - math.log(len(_SIZES) * len(features))
                yield Component(feature, which, log_odds), _SIZES[factors.argmax(), 0], basis


def _reassessed(noise: Noise, bases: list[Floats], features: int) -> tuple[Component, ...]:
    """The components, with the odds of Savage and Dickey's ratio where those are the better."""
    components, first = [], 1
    for part, size, basis in zip(noise.components, noise.sizes, bases[1:], strict=True):
        block = slice(first, first + basis.shape[1])
        root = inverse_root(noise.root[:, block].T @ noise.root[:, block])[0]
        scores = root @ noise.coefficients[block]
        log_odds = scores @ scores / 2 - np.log(root.diagonal() * math.sqrt(size)).sum() - math.log(features)
        components.append(replace(part, log_odds=max(part.log_odds, log_odds)))
        first = block.stop
    return tuple(components)


def learn(
    features: Sequence[Feature], design: Floats, distances: Distances, noise: Noise = CONSTANT
) -> Noise:
    """Refit the components of `noise`, and add others, the best first, while the data call for them."""
    bases, log_variance = noise.bases(design), np.zeros(len(design))
    if noise.components:
        noise, log_variance = _fit(bases, noise, distances)
    while features and len(noise.components) < MOST_COMPONENTS:
        found = candidates(features, design, noise, distances, log_variance)
        best = max(found, key=lambda candidate: candidate[0].log_odds, default=None)
        if best is None or best[0].log_odds < math.log(ENTRY):
            break
        component, size, basis = best
        bases.append(basis)
        coefficients = np.append(noise.coefficients, np.zeros(basis.shape[1]))
        grown = Noise((*noise.components, component), np.append(noise.sizes, size), coefficients, noise.root)
        noise, log_variance = _fit(bases, grown, distances)
    if not noise.components:
        return CONSTANT
    coefficients = noise.coefficients.copy()
    coefficients[0] -= np.log(np.exp(np.minimum(log_variance, WIDEST)).mean())
    return replace(noise, components=_reassessed(noise, bases, len(features)), coefficients=coefficients)
