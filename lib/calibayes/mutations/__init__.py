"""Rare variants from deep sequencing of a sample and its controls."""

from calibayes.mutations.caller import call
from calibayes.mutations.flaws import Flaws
from calibayes.mutations.paired import call_paired
from calibayes.mutations.result import Calls, Run
from calibayes.mutations.scoring import Score, score_calls
from calibayes.mutations.simulation import Experiment, simulate_counts

__all__ = [
    "Calls",
    "Experiment",
    "Flaws",
    "Run",
    "Score",
    "call",
    "call_paired",
    "score_calls",
    "simulate_counts",
]
