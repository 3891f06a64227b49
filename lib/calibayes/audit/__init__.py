"""When a method says 95%, is it right 95% of the time? Ask it of any method, with two small functions."""

from calibayes.audit.intervals import CoverageAudit, coverage
from calibayes.audit.posteriors import RankAudit, ranks
from calibayes.audit.result import RISK, Audit
from calibayes.audit.search import WorstCase, worst_case

__all__ = ["RISK", "Audit", "CoverageAudit", "RankAudit", "WorstCase", "coverage", "ranks", "worst_case"]
