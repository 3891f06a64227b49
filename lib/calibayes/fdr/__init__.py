"""Local false discovery rates and q-values, from z-scores or p-values."""

from calibayes.fdr.fitting import DoubtfulNullWarning, fit, fit_pvalues
from calibayes.fdr.rates import benjamini_hochberg, qvalues
from calibayes.fdr.result import Result
from calibayes.fdr.scenario import Scenario
from calibayes.fdr.scores import ModeratedT, fold_change, moderated_t, pooled_t, wilcoxon, z_from_t
from calibayes.fdr.weights import mixture_weights

__all__ = [
    "DoubtfulNullWarning",
    "ModeratedT",
    "Result",
    "Scenario",
    "benjamini_hochberg",
    "fit",
    "fit_pvalues",
    "fold_change",
    "mixture_weights",
    "moderated_t",
    "pooled_t",
    "qvalues",
    "wilcoxon",
    "z_from_t",
]
