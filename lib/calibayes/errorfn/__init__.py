"""Bayesian inference for the error function law: normal errors with mean zero and precision constant ω.

:func:`fit` gives the posterior under any of six priors, with estimates and posterior risks under four losses.
:func:`sampling_risk` and :func:`coverage` say how those answers really perform.
"""

from calibayes.errorfn.censored import CensoredPosterior
from calibayes.errorfn.diagnostics import ModelCheck
from calibayes.errorfn.fitting import fit
from calibayes.errorfn.law import density, draw, sigma
from calibayes.errorfn.losses import LOSSES, loss
from calibayes.errorfn.mixture import MixturePosterior, fit_mixture
from calibayes.errorfn.posterior import OmegaPosterior, Posterior
from calibayes.errorfn.priors import (
    Prior,
    chi,
    elicit,
    half_normal,
    jeffreys,
    maxwell,
    named_prior,
    rayleigh,
    six_priors,
    uniform,
)
from calibayes.errorfn.sampling import average, coverage, sampling_risk
from calibayes.errorfn.study import tables

__all__ = [
    "LOSSES",
    "CensoredPosterior",
    "MixturePosterior",
    "ModelCheck",
    "OmegaPosterior",
    "Posterior",
    "Prior",
    "average",
    "chi",
    "coverage",
    "density",
    "draw",
    "elicit",
    "fit",
    "fit_mixture",
    "half_normal",
    "jeffreys",
    "loss",
    "maxwell",
    "named_prior",
    "rayleigh",
    "sampling_risk",
    "sigma",
    "six_priors",
    "tables",
    "uniform",
]
