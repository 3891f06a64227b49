"""Products and factors of a tall matrix, taken a few thousand rows at a time so that they stay in cache."""

import numpy as np
from scipy.linalg import blas, lapack

from calibayes.results import Floats

_ROWS_AT_ONCE = 2048


def pieces(length: int, step: int) -> list[slice]:
    """Slices that cover a length; there is always one."""
    return [slice(start, start + step) for start in range(0, max(length, 1), step)]


def _pieces(matrix: Floats) -> list[slice]:
    return pieces(len(matrix), max(_ROWS_AT_ONCE, 8 * matrix.shape[1]))


def squared_lengths(rows: Floats) -> Floats:
    """The sum of squares of each row."""
    return np.einsum("ij,ij->i", rows, rows)


def quadratic_forms(rows: Floats, root: Floats) -> Floats:
    """cᵀFc for each row c, where F = rootᵀ root and the root is lower triangular."""
    if len(rows) <= _ROWS_AT_ONCE:
        return squared_lengths(rows @ root.T)
    products = (blas.dtrmm(1, root, rows[piece].T, lower=1).T for piece in _pieces(rows))
    return np.concatenate([squared_lengths(product) for product in products])


def cross_products(design: Floats, responses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """CᵀΩC and CᵀΩY."""
    if len(design) <= _ROWS_AT_ONCE:
        weighted = design.T * weights
        return weighted @ design, weighted @ responses
    gram, moments = np.zeros((design.shape[1],) * 2), np.zeros((design.shape[1], responses.shape[1]))
    for piece in _pieces(design):
        roots = np.sqrt(weights[piece, None])
        weighted = design[piece] * roots
        gram += weighted.T @ weighted
        moments += weighted.T @ (responses[piece] * roots)
    return gram, moments


def upper_triangle(matrix: Floats) -> Floats:
    """The R of a QR decomposition: a few rows with the same cross products as all of them."""
    triangles = [np.asarray(np.linalg.qr(matrix[piece], mode="r")) for piece in _pieces(matrix)]
    return triangles[0] if len(triangles) == 1 else upper_triangle(np.vstack(triangles))


def inverse_root(matrix: Floats) -> tuple[Floats, int]:
    """L⁻¹ for the Cholesky factor L, and LAPACK's status. SciPy's wrappers are too slow for small fits."""
    factor, status = lapack.dpotrf(matrix, lower=1)
    return lapack.dtrtri(factor, lower=1)[0], status
