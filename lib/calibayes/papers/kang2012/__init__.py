"""Kang, Kim and Kim (2012): priors for the common scale of Pareto laws."""
