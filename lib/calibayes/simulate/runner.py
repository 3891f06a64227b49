"""Cutting a study into chunks, running them, and combining their results in order."""

from __future__ import annotations

import logging
import operator
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from calibayes.arguments import Rng, generator_of
from calibayes.errors import InputError
from calibayes.simulate import settings
from calibayes.simulate.tally import Tally

Trial: TypeAlias = "Callable[[Any, int, np.random.Generator], Mapping[str, Any]]"

MAX_REPLICATIONS = 10**12
_REPORT_EVERY_SECONDS = 10
_log = logging.getLogger(__name__)


def summarize(
    trial: Trial, cells: Sequence[Any], replications: int, rng: Rng = None, *, chunk: int = 1000
) -> list[dict[str, Tally]]:
    """Run a study and keep only means and standard errors, in memory that does not grow with it.

    Parameters
    ----------
    trial
        ``trial(cell, count, generator)`` simulates ``count`` replications. It returns a mapping from names to
        arrays whose first axis runs over them, or to ready :class:`Tally` objects.
    cells
        The settings to study, in any form that ``trial`` understands.
    replications
        How many replications each cell gets.
    rng
        A seed or a NumPy generator.
    chunk
        The most replications in one call of ``trial``. Like the seed, it determines the draws.

    Returns
    -------
    list of dict
        For each cell, the tally of each name.

    Examples
    --------
    >>> def trial(limit, count, generator):
    ...     return {"below": generator.random(count) < limit}
    >>> [round(float(cell["below"].mean), 1) for cell in summarize(trial, [0.2, 0.7], 5000, rng=1)]
    [0.2, 0.7]
    """
    return _run(_Study(trial, list(cells), replications, _entropy(rng), chunk, keep=False))


def collect(
    trial: Trial, cells: Sequence[Any], replications: int, rng: Rng = None, *, chunk: int = 1000
) -> list[dict[str, NDArray[Any]]]:
    """Run a study as :func:`summarize` does, with the same draws, and keep every replication."""
    results = _run(_Study(trial, list(cells), replications, _entropy(rng), chunk, keep=True))
    return [{name: np.concatenate(pieces) for name, pieces in cell.items()} for cell in results]


@dataclass(frozen=True)
class _Study:
    trial: Trial
    cells: list[Any]
    replications: int
    entropy: int
    chunk: int
    keep: bool

    def __post_init__(self) -> None:
        for name, value in (("replications", self.replications), ("chunk", self.chunk)):
            if not isinstance(value, Integral) or not 1 <= value <= MAX_REPLICATIONS:
                raise InputError(
                    f"{name} must be a whole number from 1 to {MAX_REPLICATIONS:,}, not {value!r}."
                )

    @property
    def chunks_in_a_cell(self) -> int:
        return -(-self.replications // self.chunk)

    def arguments(self, number: int) -> tuple[Any, ...]:
        cell, piece = divmod(number, self.chunks_in_a_cell)
        count = min(self.chunk, self.replications - piece * self.chunk)
        return self.trial, self.cells[cell], count, self.entropy, (cell, piece), self.keep


def _entropy(rng: Rng) -> int:
    return int.from_bytes(generator_of(rng).bytes(16))


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> Any:
    """Finding the pools is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _run_chunk(
    trial: Trial, cell: Any, count: int, entropy: int, stream: tuple[int, int], keep: bool
) -> dict[str, Any]:
    generator = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=stream))
    # Threaded linear algebra rounds differently for different numbers of threads.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        outcomes = trial(cell, count, generator)
    if keep:
        return {name: [np.asarray(values)] for name, values in outcomes.items()}
    return {
        name: values if isinstance(values, Tally) else Tally.of(values) for name, values in outcomes.items()
    }


def _outcomes(study: _Study, numbers: range, stack: ExitStack) -> Iterator[dict[str, Any]]:
    import joblib

    where = settings.current()
    if where.scheduler:
        from calibayes.simulate.cluster import connected

        stack.enter_context(connected(where.scheduler))
    parallel = joblib.Parallel(n_jobs=None if where.scheduler else where.jobs, return_as="generator")
    return parallel(joblib.delayed(_run_chunk)(*study.arguments(number)) for number in numbers)


def _run(study: _Study) -> list[dict[str, Any]]:
    checkpoint = None
    if folder := settings.current().checkpoints:
        from calibayes.simulate.checkpoints import Checkpoint

        checkpoint = Checkpoint(folder, study)
    total = len(study.cells) * study.chunks_in_a_cell
    done = 0
    results: list[dict[str, Any]] = [{} for _ in study.cells]
    if checkpoint and (saved := checkpoint.load()):
        done, results = saved
    if done == total:
        return results
    if done:
        _log.info("resuming a study at chunk %d of %d", done + 1, total)

    reported = time.monotonic()
    with ExitStack() as stack:
        for outcome in _outcomes(study, range(done, total), stack):
            cell = results[done // study.chunks_in_a_cell]
            for name, value in outcome.items():
                cell[name] = operator.iadd(cell[name], value) if name in cell else value
            done += 1
            if checkpoint:
                checkpoint.save((done, results), only_if_due=done < total)
            if time.monotonic() - reported > _REPORT_EVERY_SECONDS:
                reported = time.monotonic()
                _log.info("simulating: %.0f%% of %d chunks", 100 * done / total, total)
    return results
