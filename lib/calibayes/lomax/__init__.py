"""Several Lomax (Pareto II) samples that share a scale."""

from calibayes.lomax.checks import heavy_tail, shared_scale, stability, tail_fit
from calibayes.lomax.distribution import Distribution
from calibayes.lomax.fast import rate_cdf
from calibayes.lomax.fitting import fit, log_marginal
from calibayes.lomax.posterior import Posterior
from calibayes.lomax.priors import JEFFREYS, MATCHING, PRIORS, REFERENCE, Prior, information
from calibayes.lomax.study import coverage, coverage_study

__all__ = [
    "JEFFREYS",
    "MATCHING",
    "PRIORS",
    "REFERENCE",
    "Distribution",
    "Posterior",
    "Prior",
    "coverage",
    "coverage_study",
    "fit",
    "heavy_tail",
    "information",
    "log_marginal",
    "rate_cdf",
    "shared_scale",
    "stability",
    "tail_fit",
]
