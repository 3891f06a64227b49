"""Bayesian methods whose stated probabilities have been checked, and the book that checks them."""

from importlib import import_module
from types import ModuleType

from calibayes.errors import CalibrationWarning

__all__ = ["CalibrationWarning"]
__version__ = "0.2.0"


def __getattr__(name: str) -> ModuleType:
    # Imported on first use, so that a command pays only for its own method.
    if name in ("audit", "data", "errorfn", "fdr", "lomax", "mutations", "regression", "simulate"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
