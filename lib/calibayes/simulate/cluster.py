"""Connecting joblib to a Dask scheduler."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from calibayes.errors import CalibayesError
from calibayes.files import library_digest

_PATIENCE_SECONDS = 5


def _code_identity() -> tuple[str, str, str]:
    import numpy
    import scipy

    return library_digest(), numpy.__version__, scipy.__version__


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Send joblib's work to the scheduler at ``address``, once its workers prove to run our code."""
    import joblib

    try:
        import distributed
    except ImportError as error:
        raise CalibayesError("A scheduler needs Dask: install calibayes with its 'cluster' extra.") from error

    client_class: Any = distributed.Client
    try:
        client = client_class(address, timeout=_PATIENCE_SECONDS)
    except (OSError, ValueError) as error:
        raise CalibayesError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _PATIENCE_SECONDS)
        except TimeoutError as error:
            raise CalibayesError(f"The scheduler at {address} has no workers.") from error
        for worker, identity in client.run(_code_identity, on_error="return").items():
            # A worker that has just died is the scheduler's business.
            if identity != _code_identity() and not isinstance(identity, OSError):
                raise CalibayesError(
                    f"The worker at {worker} does not have this copy of calibayes, NumPy and SciPy, "
                    "so its results could differ. Install the same versions there and restart it."
                )
        with joblib.parallel_config(backend="dask", n_jobs=-1):
            yield
