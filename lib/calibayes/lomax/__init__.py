"""Several Lomax (Pareto II) samples that share a scale."""

from calibayes.lomax.priors import JEFFREYS, MATCHING, PRIORS, REFERENCE, Prior, information

__all__ = ["JEFFREYS", "MATCHING", "PRIORS", "REFERENCE", "Prior", "information"]
