"""Partial linear regression with several responses, learned smoothness and heavy-tailed errors."""

from calibayes.regression.draws import Draws
from calibayes.regression.evidence import curvature_log_bayes_factor
from calibayes.regression.fitting import fit
from calibayes.regression.result import Fit

__all__ = ["Draws", "Fit", "curvature_log_bayes_factor", "fit"]
