"""Local false discovery rates and q-values, from z-scores or p-values."""

from calibayes.fdr.fitting import DoubtfulNullWarning, fit, fit_pvalues, z_from_t
from calibayes.fdr.rates import benjamini_hochberg, qvalues
from calibayes.fdr.result import Result
from calibayes.fdr.scenario import Scenario
from calibayes.fdr.weights import mixture_weights

__all__ = [
    "DoubtfulNullWarning",
    "Result",
    "Scenario",
    "benjamini_hochberg",
    "fit",
    "fit_pvalues",
    "mixture_weights",
    "qvalues",
    "z_from_t",
]
