"""Count tables: the public face of :mod:`calibayes.data.sequencing.counts`."""

from calibayes.data.sequencing.counts import read_counts

__all__ = ["read_counts"]
