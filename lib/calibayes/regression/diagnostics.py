"""Tests of what a fit assumes. Each is cheap, and rarely fires on data that fit."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from calibayes.regression.estimate import Estimate, Layout, learn_noise
from calibayes.regression.scores import FALSE_ALARM, limit, missed_curves, normal_scores
from calibayes.results import Floats
from calibayes.shapes import CLEAR_VALLEY, valley

NEARLY_NORMAL = 30
TRIFLE = 0.02


@dataclass(frozen=True)
class Diagnostics:
    """The residuals of the responses that have noise, which are those of these `names`."""

    estimate: Estimate
    layout: Layout
    names: list[Hashable]

    @cached_property
    def standardised(self) -> Floats:
        """Residuals over their own sizes, in robust standard units."""
        problem, posterior = self.estimate.problem, self.estimate.solution.posterior
        values = (
            posterior.residuals[:, : len(self.names)]
            * np.sqrt((1 + posterior.leverage) / problem.variance)[:, None]
        )
        middle = len(values) // 2
        sizes = np.sort(np.abs(values), axis=0)
        return values / np.maximum(
            np.maximum(1.4826 * sizes[middle], sizes[4 * len(values) // 5] / 3), 1e-300
        )

    @cached_property
    def skew(self) -> dict[Hashable, str]:
        """The longer side of each skewed response, from a centre that hears the tails and one less so."""
        narrow, wide = np.tanh(self.standardised), np.tanh(self.standardised / 6)
        ratio = (1 - wide**2).sum(axis=0) / (6 * (1 - narrow**2).sum(axis=0))
        scores = normal_scores(self.estimate.problem, wide - ratio * narrow)
        least = limit(len(self.names), false_alarm=0.01)
        found = zip(self.names, scores, strict=True)
        return {name: "upper" if score > 0 else "lower" for name, score in found if abs(score) > least}

    @cached_property
    def displaced(self) -> dict[Hashable, float]:
        """For each skewed response, how far its mean lies above the fit, unless that is a trifle."""
        if not self.skew:
            return {}
        problem, solution = self.estimate.problem, self.estimate.solution
        gaps = (problem.responses - problem.design @ solution.posterior.mean).mean(axis=0)
        found = zip(self.names, gaps, np.sqrt(solution.scale.diagonal()), strict=True)
        return {name: gap for name, gap, scale in found if name in self.skew and abs(gap) > TRIFLE * scale}

    @cached_property
    def shapes(self) -> dict[Hashable, str]:
        """For each response, the plainest way in which its errors are not normal, or "normal"."""
        values = self.standardised - self.standardised.mean(axis=0)
        # Geary's ratio of the mean deviation to the standard one, as a normal score.
        ratios = np.abs(values).mean(axis=0) / np.maximum(values.std(axis=0), 1e-300)
        scores = (ratios - np.sqrt(2 / np.pi) - 0.2 / len(values)) * np.sqrt(len(values) / (1 - 3 / np.pi))
        tail = self.estimate.solution.tail
        shapes = {}
        for name, column, score in zip(self.names, self.standardised.T, scores, strict=True):
            heavy = score < -2.5 and not NEARLY_NORMAL <= tail < np.inf
            tests = {
                "two humps": valley(column) > CLEAR_VALLEY,
                "skewed": name in self.skew,
                "heavy": heavy,
                "light": score > 2.7,
            }
            shapes[name] = next((shape for shape, found in tests.items() if found), "normal")
        return shapes

    @cached_property
    def drifting(self) -> list[Hashable]:
        """The responses whose residuals trend down the file, or resemble their neighbours there.

        Groups account for that already, and a file sorted by a response shows it for no reason.
        """
        problem, rows = self.estimate.problem, len(self.standardised)
        if problem.groups or not self.names:
            return []
        values = np.tanh(self.standardised / 2)
        values -= values.mean(axis=0)
        neighbours = values[1:] * values[:-1]
        trend = values * np.linspace(-1, 1, rows)[:, None]
        scores = [part.sum(axis=0) / np.sqrt((part**2).sum(axis=0) + 1e-300) for part in (neighbours, trend)]
        steps = np.diff(problem.responses, axis=0)
        unsorted = (steps > 0).any(axis=0) & (steps < 0).any(axis=0)
        found = (np.maximum(scores[0], np.abs(scores[1])) > limit(2 * len(self.names))) & unsorted
        return [name for name, drifts in zip(self.names, found, strict=True) if drifts]

    @cached_property
    def curved(self) -> list[int]:
        """The linear columns whose square would explain part of the residuals."""
        estimate = self.estimate
        return missed_curves(estimate.problem, estimate.solution, self.layout.numeric) if self.names else []

    @property
    def unmodelled_noise(self) -> list[Hashable]:
        """What the noise changes with, although the fit assumed that it does not."""
        estimate = self.estimate
        if estimate.problem.tails or not self.names:
            return []
        return learn_noise(estimate.features, estimate.problem, estimate.solution).names

    @property
    def too_far_for_normal(self) -> np.ndarray:
        """Which rows lie beyond what a normal law would give."""
        sizes = np.abs(self.standardised)
        df = 0.37 * max(len(sizes) - self.estimate.problem.straight, 1)  # the median deviation's efficiency
        return (sizes > -special.stdtrit(df, FALSE_ALARM / (2 * max(sizes.size, 1)))).any(axis=1)
