"""Where studies run. No setting here can change a result."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass

_VARIABLE = "CALIBAYES_SIMULATE"


@dataclass(frozen=True)
class Settings:
    """The arguments of :func:`configure`."""

    jobs: int | None = None
    scheduler: str | None = None
    checkpoints: str | None = None

    def environment(self) -> dict[str, str]:
        """The variable that hands these settings to a notebook's kernel."""
        return {_VARIABLE: json.dumps(asdict(self))}


_configured: ContextVar[Settings | None] = ContextVar("settings", default=None)


def current() -> Settings:
    return _configured.get() or Settings(**json.loads(os.environ.get(_VARIABLE, "{}")))


@contextmanager
def configure(
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    checkpoints: str | os.PathLike[str] | None = None,
) -> Iterator[None]:
    """Choose where the studies inside a ``with`` block run.

    Parameters
    ----------
    jobs
        The number of local processes; -1 means every core. By default joblib's own setting, which is one.
    scheduler
        The address of a Dask scheduler, whose workers then do the work. Needs the ``cluster`` extra.
    checkpoints
        A folder in which progress is saved, so that an interrupted study resumes.
        It holds pickles: use a folder that only you can write to.
    """
    token = _configured.set(
        Settings(jobs, scheduler, None if checkpoints is None else os.fspath(checkpoints))
    )
    try:
        yield
    finally:
        _configured.reset(token)
