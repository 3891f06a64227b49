"""The weights of a mixture whose components overlap too much for EM to settle."""

from __future__ import annotations

import numpy as np

from calibayes.results import Floats

_MAX_STEPS = 100
# In observations.
_SETTLED = 1e-2
_NEGLIGIBLE = 1e-12


def fit_members(likelihood: Floats, multiplicity: Floats, prior: Floats) -> Floats:
    r"""The number of observations that each component explains, at the most probable weights.

    The weights maximise :math:`\sum_i c_i \log \sum_k w_k L_{ik} + \sum_k a_k \log w_k`, for multiplicities
    :math:`c` and positive prior counts :math:`a`. The last sum is a log barrier, so the primal-dual
    interior-point method applies, and needs about ten steps.

    Examples
    --------
    >>> fit_members(np.eye(2), np.array([3.0, 1.0]), np.array([0.5, 0.5])).round(2)
    array([3., 1.])
    """
    # Components that fit no observation would only cost time.
    useful = (likelihood > _NEGLIGIBLE * likelihood.max(axis=1, keepdims=True)).any(axis=0)
    members = np.zeros(len(prior))
    if useful.any():
        members[useful] = _interior_point(likelihood[:, useful], multiplicity, prior[useful])
    return members


def _interior_point(likelihood: Floats, multiplicity: Floats, prior: Floats) -> Floats:
    total = multiplicity.sum() + prior.sum()
    weights, slack = np.full(len(prior), 1 / len(prior)), np.full(len(prior), total / 10)
    for _ in range(_MAX_STEPS):
        density = likelihood @ weights
        gradient = (multiplicity / density) @ likelihood
        if np.abs(weights * (gradient - total) + prior).max() < _SETTLED and gradient.max() < total:
            break
        barrier = np.maximum(prior, 0.1 * (weights @ slack - prior.sum()) / len(prior))
        ratios = likelihood * (np.sqrt(multiplicity) / density)[:, None]
        step = np.linalg.solve(
            ratios.T @ ratios + np.diag(slack / weights), gradient - total + barrier / weights
        )
        slack = _advance(slack, (barrier - slack * step) / weights - slack)
        weights = _advance(weights, step)
    return weights * ((multiplicity / (likelihood @ weights)) @ likelihood)


def _advance(values: Floats, step: Floats) -> Floats:
    """A step, shortened so that every value keeps a tenth of its size."""
    return values + step / max(1, (-step / values).max() / 0.9)
