"""Partial linear regression with several responses, learned smoothness and heavy-tailed errors."""

from calibayes.regression.cross_validation import cross_validate
from calibayes.regression.draws import Draws
from calibayes.regression.evidence import curvature_log_bayes_factor
from calibayes.regression.fitting import fit
from calibayes.regression.result import LOW_WEIGHT, Fit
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
