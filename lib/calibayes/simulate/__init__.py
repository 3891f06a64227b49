"""Seeded, chunked, parallel Monte Carlo: the runner behind every study in the book.

A study is cut into chunks that depend on its size alone. Each chunk has its own random stream, and results
are combined in a fixed order, so a seed gives the same figures on one core or on a cluster.
"""

from calibayes.arguments import Rng
from calibayes.simulate.runner import Stage, Trial, collect, in_stages, summarize
from calibayes.simulate.settings import Settings, configure
from calibayes.simulate.tally import FALSE_ALARM, Tally, tolerance

__all__ = [
    "FALSE_ALARM",
    "Rng",
    "Settings",
    "Stage",
    "Tally",
    "Trial",
    "collect",
    "configure",
    "in_stages",
    "summarize",
    "tolerance",
]
