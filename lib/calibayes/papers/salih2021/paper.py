"""The model of Salih and Aboudi (2021): Y = Cθ + E, with one mixing variable Z for all of E.

The prior is p(θ, Σ) = |Σ|^(-(k+1)/2). Matrices may be stacked along leading axes, as in `numpy.linalg`.
For data analysis use `calibayes.regression.fit`, which gives each row its own Z.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from calibayes.arguments import Rng, generator_of, tails
from calibayes.errors import InputError
from calibayes.papers.salih2021 import kernels
from calibayes.regression.bessel import GIG
from calibayes.results import Floats, Tabular


def _matrix(values: ArrayLike, name: str) -> Floats:
    matrix = np.asarray(values, dtype=float)
    if matrix.ndim < 2 or matrix.size == 0 or not np.isfinite(matrix).all():
        raise InputError(f"{name} must be a matrix of finite numbers.")
    return matrix


def _cholesky(sigma: ArrayLike, responses: int | None = None) -> Floats:
    sigma = _matrix(sigma, "Σ")
    size = responses or sigma.shape[-1]
    if sigma.shape[-2:] != (size, size) or (np.abs(sigma - sigma.mT) > 1e-8 * np.abs(sigma).max()).any():
        raise InputError(f"Σ must be a symmetric {size} × {size} matrix.")
    try:
        return np.asarray(np.linalg.cholesky(sigma), dtype=float)
    except np.linalg.LinAlgError:
        raise InputError("Σ must be positive definite.") from None


def _log_det(matrix: Floats) -> Floats:
    return np.linalg.slogdet(matrix).logabsdet


def _log_bessel(scatter: Floats, rows: int, sigma: ArrayLike, law: GIG) -> Floats:
    """The Bessel log density of `rows` rows of errors, which it sees only through EᵀE."""
    responses = scatter.shape[-1]
    root = _cholesky(sigma, responses)
    whitener = np.linalg.inv(root)
    distance = np.sum(whitener @ scatter * whitener, axis=(-2, -1))
    return law.log_mixture(distance, rows * responses) - rows * np.log(np.linalg.diagonal(root)).sum(axis=-1)


def log_density(errors: ArrayLike, sigma: ArrayLike, law: GIG) -> Floats:
    r"""Log density of the matrix-variate Bessel law at an n × k matrix E.

    .. math::

        f(E) = (2\pi)^{-nk/2} |\Sigma|^{-n/2}
        \frac{I(\nu - nk/2, \psi + \operatorname{tr} \Sigma^{-1} E^\top E, \lambda)}{I(\nu, \psi, \lambda)}

    Examples
    --------
    >>> print(f"{np.exp(log_density([[0.0]], [[1.0]], GIG(-0.5, 1, 0))):.4f}")  # Cauchy: 1/π
    0.3183
    """
    errors = _matrix(errors, "The errors")
    return _log_bessel(errors.mT @ errors, errors.shape[-2], sigma, law)


def sample_errors(count: int, rows: int, sigma: ArrayLike, law: GIG, rng: Rng = None) -> Floats:
    r"""Draw `count` error matrices :math:`E = \sqrt Z \, N L^\top`, where :math:`LL^\top = \Sigma`.

    Examples
    --------
    >>> sample_errors(5, 100, np.eye(2), GIG(-0.5, 1, 1), rng=1).shape
    (5, 100, 2)
    """
    generator, root = generator_of(rng), _cholesky(sigma)
    return np.sqrt(law.rvs((count, 1, 1), generator)) * (
        generator.standard_normal((count, rows, len(root))) @ root.T
    )


def kernel_weights(
    t: ArrayLike, kernel: kernels.Kernel = kernels.GAUSSIAN, bandwidth: float | None = None
) -> Floats:
    """The paper's matrix W as we read it: K(t/h)/h for each column of `t`.

    Unless a `bandwidth` is given, each column gets its h from the rule of thumb.

    Examples
    --------
    >>> kernel_weights([[-1.0], [0.0], [1.0]]).round(2).ravel()
    array([0.23, 0.47, 0.23])
    """
    t = _matrix(t, "The smooth covariates")
    bandwidths = np.array([bandwidth or kernels.rule_of_thumb(column, kernel) for column in t.T])
    return kernel(t / bandwidths) / bandwidths


def _log_sigma_integral(scatter: Floats, rows: int) -> Floats:
    """The likelihood of `rows` zero-mean rows, integrated over the prior of Σ. No law of Z changes it."""
    responses = scatter.shape[-1]
    constant = special.multigammaln(rows / 2, responses) - rows * responses / 2 * np.log(np.pi)
    return constant - rows / 2 * _log_det(scatter)


@dataclass(frozen=True)
class Posterior(Tabular):
    """The posterior of θ and Σ. Only what concerns Σ depends on the law of Z, so only that asks for it."""

    design: Floats  #: C, n × q
    responses: Floats  #: Y, n × k
    theta: Floats  #: least squares, which is the centre of the posterior
    spread: Floats  #: G, the inverse of CᵀC
    scatter: Floats  #: S, the cross-product of the residuals

    @property
    def residual_df(self) -> int:
        """m = n - q."""
        return self.design.shape[0] - self.design.shape[1]

    @property
    def df(self) -> int:
        """The degrees of freedom of the matrix-t laws, m - k + 1."""
        return self.residual_df - self.responses.shape[-1] + 1

    @property
    def log_evidence(self) -> Floats:
        """The likelihood integrated over θ and Σ, with the flat prior's height taken as 1."""
        volume = self.responses.shape[-1] / 2 * _log_det(self.spread)
        return volume + _log_sigma_integral(self.scatter, self.residual_df)

    def log_null_evidence(self, theta: ArrayLike) -> Floats:
        """The likelihood at a given θ, integrated over Σ."""
        theta = _matrix(theta, "θ")
        if theta.shape[-2:] != self.theta.shape[-2:]:
            raise InputError(f"θ must have the shape {self.theta.shape[-2:]}, not {theta.shape[-2:]}.")
        errors = self.responses - self.design @ theta
        return _log_sigma_integral(errors.mT @ errors, len(self.design))

    def log_bayes_factor(self, theta: ArrayLike) -> Floats:
        """The paper's ln BF₀₁ for this θ against a free θ. It is also the log posterior density of θ.

        It changes with the units of Y and of C, so it does not measure evidence.
        """
        return self.log_null_evidence(theta) - self.log_evidence

    def _t_interval(self, centre: Floats, row_spread: Floats, level: float) -> tuple[Floats, Floats]:
        variance = row_spread[:, None] * np.linalg.diagonal(self.scatter)[..., None, :] / self.df
        half_width = special.stdtrit(self.df, tails(level)[1]) * np.sqrt(variance)
        return centre - half_width, centre + half_width

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper ends of the central interval of each coefficient."""
        return self._t_interval(self.theta, np.diag(self.spread), level)

    def sigma_mean(self, law: GIG) -> Floats:
        """E[Σ | Y] = E[1/Z] S / (m - k - 1)."""
        inverse_mean = law.moment(-1)
        if self.df <= 2 or np.isinf(inverse_mean):
            raise InputError("Σ has a posterior mean only if n > q + k + 1 and E[1/Z] is finite.")
        return inverse_mean * self.scatter / (self.df - 2)

    def sigma_estimate(self, law: GIG, loss: Literal["squared error", "entropy", "quadratic"]) -> Floats:
        """The Bayes estimate A of Σ, which under each loss is a multiple of S.

        With R = AΣ⁻¹, entropy (Stein's) loss is tr R - ln|R| - k and quadratic loss is tr (R - I)².
        """
        if loss == "squared error":
            return self.sigma_mean(law)
        if np.isinf(law.moment(1 if loss == "entropy" else 2)):
            raise InputError(f"Under {law}, every estimate of Σ has infinite expected {loss} loss.")
        if loss == "entropy":
            return self.scatter / (law.moment(1) * self.residual_df)
        return (
            law.moment(1) / law.moment(2) * self.scatter / (self.residual_df + self.responses.shape[-1] + 1)
        )

    def sigma_logpdf(self, sigma: ArrayLike, law: GIG) -> Floats:
        """Log posterior density of Σ: an inverse Wishart(m, S/Z) law, mixed over Z."""
        likelihood = _log_bessel(self.scatter, self.residual_df, sigma, law)
        prior = -(self.responses.shape[-1] + 1) / 2 * _log_det(np.asarray(sigma, dtype=float))
        return likelihood + prior - _log_sigma_integral(self.scatter, self.residual_df)

    def _new_rows(self, design: ArrayLike) -> Floats:
        design = _matrix(design, "The new design")
        if design.shape[1:] != self.design.shape[1:]:
            raise InputError(f"The new design must have {self.design.shape[1]} columns, like the old one.")
        return design

    def predict(self, design: ArrayLike) -> Floats:
        """The centre of the predictive law at new rows of the design."""
        return self._new_rows(design) @ self.theta

    def predictive_interval(self, design: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The ends of the central interval of each new response, if the new rows share the data's Z."""
        design = self._new_rows(design)
        return self._t_interval(self.predict(design), 1 + np.vecdot(design @ self.spread, design), level)

    def log_predictive(self, design: ArrayLike, responses: ArrayLike) -> Floats:
        """Joint log density of new rows that share the data's Z: a matrix-t law."""
        design, responses = self._new_rows(design), _matrix(responses, "The new responses")
        if responses.shape[-2:] != (len(design), self.responses.shape[-1]):
            raise InputError("The new responses must have a row for each new row and the old columns.")
        errors = responses - self.predict(design)
        row_spread = np.eye(len(design)) + design @ self.spread @ design.T
        scatter = self.scatter + errors.mT @ np.linalg.solve(row_spread, errors)
        return (
            _log_sigma_integral(scatter, self.residual_df + len(design))
            - _log_sigma_integral(self.scatter, self.residual_df)
            - responses.shape[-1] / 2 * _log_det(row_spread)
        )

    def summary(self) -> pd.DataFrame:
        """Each coefficient with its 95% interval."""
        axes = [f"stack_{axis}" for axis in range(self.theta.ndim - 2)] + ["term", "response"]
        index = pd.MultiIndex.from_product([range(size) for size in self.theta.shape], names=axes)
        values = np.reshape([self.theta, *self.interval()], (3, -1)).T
        return pd.DataFrame(values, index, ["estimate", "lower", "upper"]).reset_index()


def _column_lengths(matrix: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=-2, keepdims=True)
    return np.where(lengths > 0, lengths, 1.0)


def fit(design: ArrayLike, responses: ArrayLike) -> Posterior:
    r"""The paper's posterior, for an n × q design C and n × k responses Y.

    .. math::

        p(\theta \mid Y) \propto
        |S + (\theta - \hat\theta)^\top C^\top C (\theta - \hat\theta)|^{-n/2}

    Examples
    --------
    >>> fit([[1, 0], [1, 1], [1, 2], [1, 3]], [[0.1], [0.9], [2.1], [2.9]]).summary().round(2)
       term  response  estimate  lower  upper
    0     0         0      0.06  -0.40   0.52
    1     1         0      0.96   0.72   1.20
    """
    design, responses = _matrix(design, "The design"), _matrix(responses, "The responses")
    if design.ndim > 2 or responses.shape[-2] != len(design):
        raise InputError("The design must be one matrix, with as many rows as the responses.")
    rows, needed = len(design), design.shape[1] + responses.shape[-1]
    if rows < needed:
        raise InputError(f"The posterior is proper only with q + k = {needed} rows or more, not {rows}.")
    tiny = rows * np.finfo(float).eps
    lengths = _column_lengths(design)  # scaled away, so that the rank does not depend on the units
    basis, singular, rotation = np.linalg.svd(design / lengths, full_matrices=False)
    if singular[-1] <= tiny:
        involved = np.flatnonzero(np.abs(rotation[-1]) > 1e-6).tolist()
        raise InputError(f"Columns {involved} of the design (counting from 0) are zero or collinear.")
    projected = basis.T @ responses
    residuals = responses - basis @ projected
    if (np.linalg.svdvals(residuals / _column_lengths(responses))[..., -1] <= tiny).any():
        raise InputError(
            "A response, or a combination of them, is fitted exactly: the posterior is improper."
        )
    inverse = rotation.T / singular / lengths.T
    return Posterior(design, responses, inverse @ projected, inverse @ inverse.T, residuals.mT @ residuals)
