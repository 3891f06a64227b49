"""Running chunks on the workers of a Dask scheduler."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from calibayes.errors import CalibayesError
from calibayes.files import library_digest

_PATIENCE_SECONDS = 5
# Results are taken in order, so enough must be queued to keep all workers busy behind a slow one.
_TASKS_PER_THREAD = 32


def _code_identity() -> tuple[str, str, str]:
    import numpy
    import scipy

    return library_digest(), numpy.__version__, scipy.__version__


@contextmanager
def connected(address: str) -> Iterator[Callable[[Iterable[Callable[[], Any]]], Iterator[Any]]]:
    """Yield a function that runs tasks at ``address``, once the workers there prove to run our code."""
    try:
        import distributed
        from distributed.client import ClosedClientError
        from distributed.comm.core import CommClosedError
    except ImportError as error:
        raise CalibayesError("A scheduler needs Dask: install calibayes with its 'cluster' extra.") from error

    client_class: Any = distributed.Client
    try:
        client = client_class(address, timeout=_PATIENCE_SECONDS)
    except (OSError, ValueError) as error:
        raise CalibayesError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with _without_client_log(), client:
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
        try:
            yield partial(_in_order, client, _TASKS_PER_THREAD * sum(client.nthreads().values()))
        except distributed.KilledWorker as error:
            raise CalibayesError(f"The study keeps killing the workers of {address}.") from error
        except (CancelledError, CommClosedError, ClosedClientError) as error:
            raise CalibayesError(f"Lost the Dask scheduler at {address} before the study ended.") from error


@contextmanager
def _without_client_log() -> Iterator[None]:
    """A client that loses its scheduler logs pages of tracebacks, and our error says the same in a line."""
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _in_order(client: Any, window: int, tasks: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    # joblib's Dask backend would run the tasks here when the cluster has a single thread.
    waiting: deque[Any] = deque()
    for task in tasks:
        waiting.append(client.submit(task, pure=False))
        if len(waiting) > window:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
