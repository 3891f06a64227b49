"""Many integrals at once, by Gauss–Lobatto panels that are split where one is rough."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from calibayes.results import Floats

_ORDER = 13
# A panel's ends are among its nodes, so no step can hide beside them.
_NODES = np.concatenate([[-1], legendre.Legendre.basis(_ORDER - 1).deriv().roots().real, [1]])
_TO_SERIES = np.linalg.inv(legendre.legvander(_NODES, _ORDER - 1))
_WEIGHTS = 2 * _TO_SERIES[0]
_TO_SUM_AND_LAST_TERMS = np.column_stack([_WEIGHTS, *_TO_SERIES[-2:]])
_CUTS = np.linspace(0, 1, 6)
_MAX_ROUNDS = 16

#: The roughness allowed in a panel, relative to the whole integral. A step's error is a fifth of it.
TOLERANCE = 1e-4


def panels_between(cuts: Floats) -> Floats:
    """Rows of (start, end) between neighbouring cuts along the last axis."""
    return np.column_stack([cuts[..., :-1].ravel(), cuts[..., 1:].ravel()])


def nodes_of(panels: Floats) -> Floats:
    return (panels[:, :1] + (panels[:, 1:] - panels[:, :1]) * (_NODES + 1) / 2).ravel()


def weights_of(panels: Floats) -> Floats:
    return ((panels[:, 1:] - panels[:, :1]) * _WEIGHTS / 2).ravel()


def integrate(
    integrands: Callable[[Floats], Floats],
    panels: Floats,
    tolerance: ArrayLike = TOLERANCE,
    membership: Callable[[Floats], Floats] = lambda panels: np.ones((len(panels), 1)),
) -> tuple[Floats, Floats]:
    """The integrals by kind, integral and range, and the panels that resolved them.

    `integrands(panels)` gives an array by kind, integral and node. Only the first kind, which must not be
    negative, decides where to split. The panels may belong to several ranges: `membership(panels)` then has a
    column for each, with 1 in the rows of its own panels and 0 elsewhere.

    >>> step = lambda panels: 1.0 * (nodes_of(panels) < 0.3)[None, None]
    >>> integrate(step, np.array([[0.0, 1.0]]))[0].round(4)
    array([[[0.3]]])
    """
    settled, kept = np.zeros(1), []
    for remaining in reversed(range(_MAX_ROUNDS)):
        values = integrands(panels)
        terms = values.reshape(*values.shape[:2], -1, _ORDER) @ _TO_SUM_AND_LAST_TERMS
        terms *= (panels[:, 1:] - panels[:, :1]) / 2
        members = membership(panels)
        total = settled + terms[..., 0] @ members
        roughness = np.abs(terms[0, ..., 1]) + np.abs(terms[0, ..., 2])
        rough = (roughness > (tolerance * total[0].T + 1e-300).T @ members.T).any(axis=0)
        if not (remaining and rough.any()):
            break
        settled = settled + terms[:, :, ~rough, 0] @ members[~rough]
        kept.append(panels[~rough])
        panels = panels_between(panels[rough, :1] * (1 - _CUTS) + panels[rough, 1:] * _CUTS)
    return total, np.concatenate([*kept, panels])
