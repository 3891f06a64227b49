"""Rare variants from deep sequencing of a sample and its controls."""

from calibayes.mutations.simulation import Experiment, simulate_counts

__all__ = ["Experiment", "simulate_counts"]
