"""The two-group Lomax model in SymPy, from which Part I derives its priors.

Nothing here is used to compute a posterior, so the derivations are a check on the rest of the package.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import sympy as sp

from calibayes.lomax.priors import Prior

Expr: TypeAlias = Any

x, rate, alpha, beta, n, m = sp.symbols("x lambda alpha beta n m", positive=True)
PARAMETERS = (rate, alpha, beta)
#: The shape and the size of each group.
GROUPS = ((alpha, n), (beta, m))


def density(shape: Expr) -> Expr:
    """f(x) for one value of a group with the given shape."""
    return shape * rate * (1 + rate * x) ** (-shape - 1)


def log_density(shape: Expr) -> Expr:
    """ln f(x), as a sum of logarithms."""
    return sp.expand_log(sp.log(density(shape)))


def expectation(expression: Expr, shape: Expr) -> Expr:
    r"""The mean of a polynomial in :math:`V = 1/(1 + \lambda x)` and :math:`\ln V`, written in terms of x.

    V is Beta(α, 1), so :math:`E[V^j (-\ln V)^k] = \alpha\, k! / (\alpha + j)^{k+1}`.

    >>> expectation(1 / (1 + rate * x), alpha)
    alpha/(alpha + 1)
    """
    v, minus_log_v = sp.symbols("v l", positive=True)
    in_v = expression.subs(sp.log(1 + rate * x), minus_log_v).subs(x, (1 / v - 1) / rate)
    terms = sp.Poly(sp.expand(in_v), v, minus_log_v).terms()
    return sp.factor(sum(c * shape * sp.factorial(k) / (shape + j) ** (k + 1) for (j, k), c in terms))


def sample_expectation(of_log_density: Callable[[Expr], Expr]) -> Expr:
    """The mean of a function of one value's log density, summed over the n + m values."""
    return sum(size * expectation(of_log_density(log_density(shape)), shape) for shape, size in GROUPS)


@cache
def information() -> Expr:
    """Fisher's information about (λ, α, β).

    >>> information()[1, 1]
    n/alpha**2
    """

    def entry(row: int, column: int) -> Expr:
        return sample_expectation(lambda log_f: -log_f.diff(PARAMETERS[row], PARAMETERS[column]))

    return sp.ImmutableMatrix(3, 3, entry)


def weight(shape: Expr) -> Expr:
    """w(α): the information about ln λ that one value keeps when its shape is unknown."""
    return shape / ((1 + shape) ** 2 * (2 + shape))


#: W, the information about ln λ in the whole sample when both shapes are unknown.
TOTAL_WEIGHT = n * weight(alpha) + m * weight(beta)


def vanishes(expression: Expr) -> bool:
    """Whether a rational expression, or each entry of a matrix of them, is identically zero."""
    entries = expression if isinstance(expression, sp.MatrixBase) else [expression]
    return all(sp.together(entry).as_numer_denom()[0].expand() == 0 for entry in entries)


def proportional(first: Expr, second: Expr) -> bool:
    """Whether two products of powers of rational functions differ by a factor free of the parameters.

    >>> proportional(sp.sqrt(n * alpha**2), alpha), proportional(alpha, beta)
    (True, False)
    """
    log_ratio = sp.expand_log(sp.log(first) - sp.log(second), force=True)
    return all(vanishes(log_ratio.diff(parameter)) for parameter in PARAMETERS)


def prior_formula(prior: Prior) -> Expr:
    """The formula of a prior that the package computes with."""
    a, b, c = (sp.Rational(power) for power in (prior.a, prior.b, prior.c))
    return (alpha * beta) ** -a * ((1 + alpha) * (1 + beta)) ** b * TOTAL_WEIGHT**c / rate
