"""The paper's simulation design, its exact mean squared errors, and integration over Σ by brute force."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from calibayes.arguments import Rng, generator_of
from calibayes.errors import InputError
from calibayes.papers.salih2021 import kernels, paper
from calibayes.regression.bessel import GIG
from calibayes.results import Floats

#: Laws of Z that span the family, for showing that a result does not depend on the law.
LAWS = {
    "general": GIG(1.5, 2, 3),
    "normal inverse Gaussian": GIG(-0.5, 1, 1),
    "Student t": GIG(-2.5, 5, 0),
    "variance gamma": GIG(3, 0, 6),
}


def draw_design(
    rows: int,
    rng: Rng = None,
    *,
    linear: int = 2,
    smooth: int = 2,
    mean: float = 1.0,
    kernel: kernels.Kernel = kernels.GAUSSIAN,
    bandwidth: float | None = None,
) -> Floats:
    """The paper's C: an intercept, uniform covariates on (0, 2 × `mean`), and the weights of normal ones.

    Examples
    --------
    >>> draw_design(100, rng=1).shape
    (100, 5)
    """
    generator = generator_of(rng)
    x, t = generator.uniform(0, 2 * mean, (rows, linear)), generator.standard_normal((rows, smooth))
    return np.column_stack([np.ones(rows), x, paper.kernel_weights(t, kernel, bandwidth)])


def small_example() -> tuple[Floats, Floats]:
    """A design and two responses with 14 rows: few enough that a wrong degree of freedom shows.

    Examples
    --------
    >>> paper.fit(*small_example()).df
    10
    """
    row = np.arange(14)
    smooth = special.ndtri((5 * row % 14 + 0.5) / 14)
    design = np.column_stack([np.ones(14), row / 7, paper.kernel_weights(smooth[:, None])])
    errors = special.ndtri((np.outer(row + 1, [3, 9]) % 14 + 0.5) / 14) @ [[0.5, 0.2], [0.0, 0.4]]
    return design, design @ [[1.0, 2.0], [1.5, -1.0], [2.0, 0.5]] + errors


def theta_risk(design: ArrayLike, sigma: ArrayLike, law: GIG) -> float:
    r"""The expected sum of squared errors of the estimate of θ.

    .. math:: E\lVert\hat\theta - \theta\rVert^2 = E[Z] \operatorname{tr} G \operatorname{tr} \Sigma

    Examples
    --------
    >>> print(f"{theta_risk(np.ones((10, 1)), np.eye(2), GIG(-0.5, 1, 1)):.2f}")
    0.20
    """
    return float(law.moment(1) * np.sum(np.linalg.svdvals(np.asarray(design)) ** -2.0) * np.trace(sigma))


def sigma_risk(residual_df: int, sigma: ArrayLike, law: GIG) -> float:
    """The expected sum of squared errors of the posterior mean of Σ.

    The estimate is E[1/Z] Z V / (m - k - 1), where V is Wishart(m, Σ) and independent of Z.

    Examples
    --------
    >>> print(f"{sigma_risk(10**9, [[1.0]], GIG(-0.5, 1, 1)):.2f}")  # it does not vanish
    5.00
    """
    sigma = np.asarray(sigma, dtype=float)
    if residual_df <= len(sigma) + 1 or np.isinf(law.moment(-1) * law.moment(2)):
        return np.inf
    size = np.sum(sigma**2)
    factor = law.moment(-1) * residual_df / (residual_df - len(sigma) - 1)
    wishart_square = size + (size + np.trace(sigma) ** 2) / residual_df
    return float(factor**2 * law.moment(2) * wishart_square - 2 * factor * law.moment(1) * size + size)


def sigma_grid(errors: ArrayLike) -> tuple[Floats, Floats]:
    """Nodes and log weights of a trapezoid rule over all 2 × 2 covariance matrices.

    The nodes surround the covariance of `errors`. They suit 10 to 30 rows and a law of Z whose mass
    lies between 0.001 and 1000, as that of each of `LAWS` does.

    Examples
    --------
    >>> posterior = paper.fit(*small_example())
    >>> nodes, log_weights = sigma_grid(posterior.responses - posterior.predict(posterior.design))
    >>> print(f"{np.exp(posterior.sigma_logpdf(nodes, LAWS['general']) + log_weights).sum():.3f}")
    1.000
    """
    errors = np.asarray(errors, dtype=float)
    if errors.ndim != 2 or errors.shape[1] != 2 or not 10 <= len(errors) <= 30:
        raise InputError("The grid over Σ is made for two responses and 10 to 30 rows.")
    steps = np.array([0.55, 0.45, 0.6]) / np.sqrt(len(errors))
    size, stretch, shear = (np.mgrid[-29:30, -14:15, -14:15].reshape(3, -1).T * steps).T
    first, second = np.exp(size + stretch), np.exp(size - stretch)
    triangles = np.stack([first, 0 * size, second * np.sinh(shear), second], axis=-1).reshape(-1, 2, 2)
    roots = np.linalg.cholesky(errors.T @ errors / len(errors)) @ triangles
    jacobian = 8 * (roots[:, 0, 0] * roots[:, 1, 1]) ** 3 * np.cosh(shear)
    return roots @ roots.mT, np.log(jacobian * steps.prod())


def integrate_sigma(errors: ArrayLike, law: GIG, power: float = 1.5) -> float:
    """Log of the Bessel likelihood of `errors` times the prior 1/|Σ|**power, summed over `sigma_grid`.

    It uses no result about the posterior, so it can check them.

    Examples
    --------
    >>> design, responses = small_example()
    >>> closed_form = paper.fit(design, responses).log_null_evidence(np.zeros((3, 2)))
    >>> print(abs(integrate_sigma(responses, LAWS["general"]) - closed_form) < 1e-6)
    True
    """
    nodes, log_weights = sigma_grid(errors)
    log_prior = -power * np.log(np.linalg.det(nodes))
    return float(special.logsumexp(paper.log_density(errors, nodes, law) + log_prior + log_weights))
