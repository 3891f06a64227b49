"""Counts from alignments: the public face of :mod:`calibayes.data.sequencing.reads`."""

from calibayes.data.sequencing.reads import count_reads

__all__ = ["count_reads"]
