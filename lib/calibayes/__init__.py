"""Bayesian methods whose stated probabilities have been checked, and the book that checks them."""

__version__ = "0.1.0"
