"""Allele depths from VCF: the public face of :mod:`calibayes.data.sequencing.vcf`."""

from calibayes.data.sequencing.vcf import read_vcf

__all__ = ["read_vcf"]
