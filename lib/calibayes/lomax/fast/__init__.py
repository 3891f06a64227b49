"""The posterior CDF of the rate at one point, for thousands of simulated samples at once."""

from calibayes.lomax.fast.cdf import DEFAULT_PRIORS, SHAPE_RANGE, cdf_of_log_terms, rate_cdf, usable_priors
from calibayes.lomax.fast.censored import censored_cdf

__all__ = ["DEFAULT_PRIORS", "SHAPE_RANGE", "cdf_of_log_terms", "censored_cdf", "rate_cdf", "usable_priors"]
