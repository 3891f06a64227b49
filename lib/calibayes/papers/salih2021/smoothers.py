"""The weights that the paper names beside Nadaraya and Watson's.

Each function returns a matrix H, with a row for each point of `at` and a column for each value of the
covariate `t`. ``H @ y`` estimates the curve of y against `t` at those points.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import interpolate, special

from calibayes.errors import InputError
from calibayes.results import Floats


def gasser_muller(t: Floats, at: Floats, bandwidth: float) -> Floats:
    """The area of a Gaussian kernel over the stretch of the line that is nearest to each value of `t`.

    Examples
    --------
    >>> gasser_muller(np.array([2.0, 0.0]), np.array([1.0, 2.0]), bandwidth=1).round(2)
    array([[0.5 , 0.5 ],
           [0.84, 0.16]])
    """
    order = np.argsort(t)
    edges = np.concatenate([[-np.inf], (t[order][1:] + t[order][:-1]) / 2, [np.inf]])
    return np.diff(special.ndtr((edges - at[:, None]) / bandwidth))[:, np.argsort(order)]


def nearest_neighbours(t: Floats, at: Floats, count: int) -> Floats:
    """Equal weights on the `count` nearest values. A tie goes to the earlier row.

    Examples
    --------
    >>> nearest_neighbours(np.array([0.0, 5.0, 1.0]), np.array([0.2]), count=2)
    array([[0.5, 0. , 0.5]])
    """
    if not 1 <= count <= t.size:
        raise InputError(f"The number of neighbours must lie between 1 and {t.size}, not {count}.")
    ranks = np.abs(t - at[:, None]).argsort(axis=1, kind="stable").argsort(axis=1)
    return (ranks < count) / count


def wavelet(t: Floats, at: Floats, level: int) -> Floats:
    """Least squares on Haar wavelets below `level`: the mean within each of 2**level equal pieces.

    Examples
    --------
    >>> wavelet(np.array([0.0, 1.0, 4.0]), np.array([0.2]), level=1)
    array([[0.5, 0.5, 0. ]])
    """
    cuts = np.linspace(t.min(), t.max(), 2**level + 1)[1:-1]
    together = np.digitize(at, cuts)[:, None] == np.digitize(t, cuts)
    if not together.any(axis=1).all():
        raise InputError(f"At level {level}, some points fall in a piece that holds no data.")
    return together / together.sum(axis=1, keepdims=True)


def spline(t: Floats, at: Floats, knots: ArrayLike) -> Floats:
    """Least squares on cubic B-splines with the given inner knots.

    Examples
    --------
    >>> t = np.linspace(0, 1, 9)
    >>> (spline(t, np.array([0.3]), knots=[0.5]) @ t**3).round(3)
    array([0.027])
    """
    padded = np.concatenate([np.full(4, t.min()), knots, np.full(4, t.max())])
    at_points, at_data = (interpolate.BSpline.design_matrix(x, padded, 3).toarray() for x in (at, t))
    return at_points @ np.linalg.pinv(at_data)
