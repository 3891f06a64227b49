"""When a method says 95%, is it right 95% of the time? Ask it of any method, with two small functions."""

from calibayes.audit.intervals import CoverageAudit, coverage

__all__ = ["CoverageAudit", "coverage"]
