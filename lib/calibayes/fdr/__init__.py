"""Local false discovery rates and q-values, from z-scores or p-values."""

from calibayes.fdr.rates import benjamini_hochberg, qvalues
from calibayes.fdr.weights import mixture_weights

__all__ = ["benjamini_hochberg", "mixture_weights", "qvalues"]
