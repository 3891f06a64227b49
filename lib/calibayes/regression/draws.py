"""Posterior draws of a regression."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibayes.arguments import tails
from calibayes.regression.tables import tidy
from calibayes.results import Floats, Tabular


@dataclass(frozen=True, eq=False)
class Draws(Tabular):
    """Successive states of the Gibbs sampler, as returned by :meth:`Fit.sample`.

    Attributes
    ----------
    terms, responses : list
        The labels of the last two axes of `coefficients`.
    coefficients : ndarray
        Draws by terms by responses.
    scale : ndarray
        Draws of Σ: draws by responses by responses.
    tail : ndarray
        Draws of η.
    """

    terms: list[Hashable]
    responses: list[Hashable]
    coefficients: Floats
    scale: Floats
    tail: Floats

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Posterior means and equal-tailed intervals: columns term, response, estimate, lower and upper."""
        lower, upper = np.quantile(self.coefficients, tails(level), axis=0)
        mean = self.coefficients.mean(axis=0)
        return tidy("term", self.terms, self.responses, estimate=mean, lower=lower, upper=upper)
