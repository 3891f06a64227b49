"""Partial linear regression with several responses, learned smoothness, heavy tails and changing noise."""

from calibayes.regression.cross_validation import cross_validate
from calibayes.regression.draws import Draws
from calibayes.regression.evidence import curvature_log_bayes_factor
from calibayes.regression.fitting import fit
from calibayes.regression.notes import LOW_WEIGHT
from calibayes.regression.result import Fit
from calibayes.regression.simulation import simulate_rows

__all__ = [
    "LOW_WEIGHT",
    "Draws",
    "Fit",
    "cross_validate",
    "curvature_log_bayes_factor",
    "fit",
    "simulate_rows",
]
