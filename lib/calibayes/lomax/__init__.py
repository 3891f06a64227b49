"""Tail risk from each group's generalised Pareto law, and the paper's Lomax laws that share a scale."""

from calibayes.lomax.checks import drift, heavy_tail, shared_scale, tail_fit
from calibayes.lomax.distribution import Distribution
from calibayes.lomax.fast import rate_cdf
from calibayes.lomax.fitting import fit, log_marginal
from calibayes.lomax.posterior import Posterior, Tail
from calibayes.lomax.priors import JEFFREYS, MATCHING, PRIORS, REFERENCE, Prior, information
from calibayes.lomax.reliability import risk_coverage
from calibayes.lomax.study import coverage, coverage_study
from calibayes.lomax.thresholds import stability

__all__ = [
    "JEFFREYS",
    "MATCHING",
    "PRIORS",
    "REFERENCE",
    "Distribution",
    "Posterior",
    "Prior",
    "Tail",
    "coverage",
    "coverage_study",
    "drift",
    "fit",
    "heavy_tail",
    "information",
    "log_marginal",
    "rate_cdf",
    "risk_coverage",
    "shared_scale",
    "stability",
    "tail_fit",
]
