"""Cutting a study into chunks, running them, and combining their results in order."""

from __future__ import annotations

import logging
import operator
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from calibayes.arguments import Rng, generator_of
from calibayes.errors import InputError
from calibayes.progress import Progress
from calibayes.simulate import settings
from calibayes.simulate.tally import Tally

Trial: TypeAlias = "Callable[[Any, int, np.random.Generator], Mapping[str, Any]]"
Task: TypeAlias = "Callable[[], Mapping[str, Any]]"
Workers: TypeAlias = "Callable[[Iterable[Task]], Iterator[Mapping[str, Any]]]"

MAX_REPLICATIONS = 10**12
_log = logging.getLogger(__name__)


class Stage(NamedTuple):
    """A run of so many replications for each cell, in chunks of at most ``chunk``."""

    replications: int
    chunk: int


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
    return in_stages(partial(_tallied, trial), cells, [Stage(replications, chunk)], rng)


def collect(
    trial: Trial, cells: Sequence[Any], replications: int, rng: Rng = None, *, chunk: int = 1000
) -> list[dict[str, NDArray[Any]]]:
    """Run a study as :func:`summarize` does, with the same draws, and keep every replication."""
    results = in_stages(partial(_listed, trial), cells, [Stage(replications, chunk)], rng)
    return [{name: np.concatenate(pieces) for name, pieces in cell.items()} for cell in results]


def in_stages(
    trial: Trial,
    cells: Sequence[Any],
    stages: Sequence[Stage],
    rng: Rng = None,
    *,
    review: Callable[[Any, dict[str, Any]], Any] | None = None,
) -> list[dict[str, Any]]:
    """Run a study whose cells may stop early. This is what :func:`summarize` and the audits run on.

    The values that ``trial`` returns are added up with ``+``, in a fixed order. Between two stages,
    ``review(cell, totals)`` gives the cell with which to go on, or None to stop it.
    """
    for stage in stages:
        for name, value in stage._asdict().items():
            if not isinstance(value, int | np.integer) or not 1 <= value <= MAX_REPLICATIONS:
                raise InputError(
                    f"{name} must be a whole number from 1 to {MAX_REPLICATIONS:,}, not {value!r}."
                )
    entropy = int.from_bytes(generator_of(rng).bytes(16))
    state = _State(dict(enumerate(cells)), [{} for _ in cells])
    checkpoint = None
    if folder := settings.current().checkpoints:
        from calibayes.simulate.checkpoints import Checkpoint

        checkpoint = Checkpoint(folder, (trial, list(cells), stages, entropy, review))
        state = checkpoint.load() or state
    if not state.running:
        return state.totals
    if state.replications:
        _log.info("resuming a study after %d replications", state.replications)

    most = len(cells) * sum(stage.replications for stage in stages) - state.spared
    portable = _Portable(trial)
    with _workers() as run, Progress("simulating", most, state.replications) as progress:
        while state.running:
            chunks = state.chunks_left(stages)
            tasks = (partial(_run_chunk, portable, *chunk, entropy) for chunk in state.chunks_left(stages))
            for outcome, chunk in zip(run(tasks), chunks, strict=True):
                state.add(chunk, outcome)
                progress.advance(chunk.size)
                if checkpoint:
                    checkpoint.save(state, only_if_due=True)
            progress.skip(state.end_stage(stages, review))
    if checkpoint:
        checkpoint.save(state)
    return state.totals


class _Chunk(NamedTuple):
    cell: Any
    size: int
    #: The cell's number, and the chunk's number in that cell. They choose its random stream.
    place: tuple[int, int]


@dataclass
class _State:
    """How far a study has come. A checkpoint holds this."""

    running: dict[int, Any]
    totals: list[dict[str, Any]]
    stage: int = 0
    chunks_done_in_stage: int = 0
    replications: int = 0
    spared: int = 0

    def chunks_left(self, stages: Sequence[Stage]) -> Iterator[_Chunk]:
        starts = [range(0, stage.replications, stage.chunk) for stage in stages]
        earlier, stage = sum(map(len, starts[: self.stage])), stages[self.stage]
        chunks = (
            _Chunk(cell, min(stage.chunk, stage.replications - start), (number, piece))
            for number, cell in self.running.items()
            for piece, start in enumerate(starts[self.stage], earlier)
        )
        return islice(chunks, self.chunks_done_in_stage, None)

    def add(self, chunk: _Chunk, outcome: Mapping[str, Any]) -> None:
        totals = self.totals[chunk.place[0]]
        for name, value in outcome.items():
            totals[name] = operator.iadd(totals[name], value) if name in totals else value
        self.chunks_done_in_stage += 1
        self.replications += chunk.size

    def end_stage(self, stages: Sequence[Stage], review: Callable[[Any, dict[str, Any]], Any] | None) -> int:
        """Move on, and return the replications that are spared by the cells that stop here."""
        self.stage, self.chunks_done_in_stage = self.stage + 1, 0
        before = len(self.running)
        if self.stage == len(stages):
            self.running = {}
        elif review:
            reviewed = {number: review(cell, self.totals[number]) for number, cell in self.running.items()}
            self.running = {number: cell for number, cell in reviewed.items() if cell is not None}
        spared = (before - len(self.running)) * sum(stage.replications for stage in stages[self.stage :])
        self.spared += spared
        return spared


@dataclass
class _Portable:
    """A trial that is pickled once, and by cloudpickle alone: joblib's own rules fail on a PyMC sampler."""

    trial: Trial

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle

        return cloudpickle.dumps(self.trial)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._pickled,)

    def __call__(self, cell: Any, count: int, generator: np.random.Generator) -> Mapping[str, Any]:
        return self.trial(cell, count, generator)


def _tallied(trial: Trial, *arguments: Any) -> dict[str, Tally]:
    outcomes = trial(*arguments).items()
    return {name: values if isinstance(values, Tally) else Tally.of(values) for name, values in outcomes}


def _listed(trial: Trial, *arguments: Any) -> dict[str, list[NDArray[Any]]]:
    return {name: [np.asarray(values)] for name, values in trial(*arguments).items()}


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> Any:
    """Finding the pools is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _run_chunk(trial: Trial, cell: Any, size: int, place: tuple[int, int], entropy: int) -> Mapping[str, Any]:
    generator = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=place))
    # Threaded linear algebra rounds differently for different numbers of threads.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return trial(cell, size, generator)


def _workers() -> AbstractContextManager[Workers]:
    where = settings.current()
    if where.scheduler:
        from calibayes.simulate.cluster import connected

        return connected(where.scheduler)
    import joblib

    parallel = joblib.Parallel(n_jobs=where.jobs, return_as="generator")
    return nullcontext(lambda tasks: parallel(joblib.delayed(task)() for task in tasks))
