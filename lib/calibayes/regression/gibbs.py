"""The Gibbs sampler: the model's exact posterior, against which the fast fit is checked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calibayes.regression import em
from calibayes.regression.algebra import squared_lengths
from calibayes.regression.bessel import sample_gig
from calibayes.regression.tails import LIGHTEST
from calibayes.results import Floats

# Below this the NIG law is Cauchy's for all purposes, and a flat prior on ln η would only wander.
HEAVIEST_SAMPLED = 1e-3


@dataclass(frozen=True)
class State:
    """One draw from the posterior, in standard units."""

    coefficients: Floats
    scale: Floats
    tail: float


def _inverse_wishart_root(scatter: Floats, df: int, generator: np.random.Generator) -> Floats:
    """A matrix A such that AAᵀ is inverse Wishart, by Bartlett's decomposition."""
    size = len(scatter)
    bartlett = np.tril(generator.standard_normal((size, size)), -1)
    bartlett.flat[:: size + 1] = np.sqrt(generator.chisquare(df - np.arange(size)))
    return np.linalg.solve(bartlett, np.linalg.cholesky(scatter).T).T


def _draw_variance(variance: float, effects: Floats, generator: np.random.Generator) -> float:
    """The half-Cauchy prior on √g is an inverse gamma mixture of inverse gammas."""
    rate = generator.exponential() / (1 + 1 / variance) + float(np.vdot(effects, effects)) / 2
    return min(rate / generator.gamma((effects.size + 1) / 2), em.LARGEST_ROUGHNESS)


def chain(problem: em.Problem, start: em.Solution, generator: np.random.Generator) -> Iterator[State]:
    """Endless draws, given the rows' relative variances. The prior of ln η is flat between its bounds."""
    rows, dimension = problem.responses.shape
    tails, weights, roughness, tail = problem.tails, start.weights, start.roughness, start.tail
    heaviest = min(max(problem.heaviest, HEAVIEST_SAMPLED), tail)
    groups, group_variance = problem.groups, start.group_variance
    while True:
        posterior = em.condition(problem, weights, problem.penalty(roughness), group_variance)
        root = _inverse_wishart_root(posterior.scatter, rows - problem.straight, generator)
        coefficients = (
            posterior.mean + posterior.root.T @ generator.standard_normal(posterior.mean.shape) @ root.T
        )
        whiten = np.linalg.inv(root).T
        roughness = [
            _draw_variance(variance, coefficients[block] @ whiten, generator)
            for block, variance in zip(problem.blocks, roughness, strict=True)
        ]
        errors = (problem.responses - problem.design @ coefficients) @ whiten
        if groups:
            precision = problem.precision(weights)
            variance = 1 / (groups.sums(precision) + 1 / group_variance)[:, None]
            intercepts = variance * groups.sums(errors, precision)
            intercepts += np.sqrt(variance) * generator.standard_normal(intercepts.shape)
            group_variance = _draw_variance(group_variance, intercepts, generator)
            errors -= intercepts[groups.codes]
        if tails:
            distance = squared_lengths(errors) / problem.variance
            # A Metropolis step with the mixing variables integrated out; given them, η could barely move.
            reach = (1 + start.tail + 1 / math.sqrt(max(start.tail, 0.01))) / math.sqrt(rows)
            proposal = tail * math.exp(min(reach, 1.5) * generator.standard_normal())
            if heaviest <= proposal <= LIGHTEST * (1 + 1e-9):
                new, old = (tails.log_likelihood(distance, value, dimension) for value in (proposal, tail))
                tail = proposal if old - new < generator.exponential() else tail
            law = tails.mixing(tail)
            weights = 1 / sample_gig(law.nu - dimension / 2, law.psi + distance, law.lam, rng=generator)
        yield State(coefficients, root @ root.T, tail)
