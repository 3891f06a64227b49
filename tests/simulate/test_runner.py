import errno
import importlib
import os
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from calibayes import simulate
from calibayes.errors import CalibayesError, InputError
from calibayes.simulate import Tally, checkpoints


def make_trial():
    # A local function travels to workers by value; this module cannot be imported there.
    def trial(scale, count, generator):
        draws = scale * generator.standard_normal((count, 3))
        return {"draws": draws, "positive": draws[:, 0] > 0}

    return trial


def figures(results):
    return [
        (name, np.asarray([tally.mean, tally.se]).tobytes())
        for cell in results
        for name, tally in cell.items()
    ]


@given(st.lists(st.floats(-1e3, 1e3), min_size=2, max_size=30), st.data())
def test_tallies_of_pieces_add_up_to_that_of_the_whole(values, data):
    cut = data.draw(st.integers(1, len(values) - 1))
    total = Tally.of(values[:cut]) + Tally.of(values[cut:])
    assert total.count == len(values)
    assert total.mean == pytest.approx(np.mean(values), abs=1e-9)
    assert total.se == pytest.approx(stats.sem(values), abs=1e-9)


def test_summaries_are_those_of_the_collected_draws():
    (summary,), (kept,) = (
        run(make_trial(), [2.0], 2500, 3) for run in (simulate.summarize, simulate.collect)
    )
    assert len(np.unique(kept["draws"])) == 2500 * 3
    for name, values in kept.items():
        np.testing.assert_allclose(summary[name].mean, values.mean(axis=0))
        np.testing.assert_allclose(summary[name].se, stats.sem(values.astype(float)))


def test_cells_and_seeds_have_their_own_streams():
    cells = [cell for seed in (1, 2) for cell in simulate.collect(make_trial(), [1.0, 1.0], 5, seed)]
    assert len({cell["draws"].tobytes() for cell in cells}) == 4


def test_any_number_of_workers_gives_the_same_bits():
    alone = simulate.summarize(make_trial(), [1.0, 3.0], 5500, 9)
    with simulate.configure(jobs=3):
        assert figures(simulate.summarize(make_trial(), [1.0, 3.0], 5500, 9)) == figures(alone)


def test_memory_does_not_grow_with_replications():
    def peak(replications):
        tracemalloc.start()
        simulate.summarize(make_trial(), [1.0], replications, 1, chunk=10_000)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(1_000_000) < 1.5 * peak(30_000)


@pytest.mark.parametrize(("replications", "seed"), [(0, 1), (2.5, 1), (10**13, 1), (10, -1), (10, "a")])
def test_bad_arguments(replications, seed):
    with pytest.raises(InputError):
        simulate.summarize(make_trial(), [1.0], replications, seed)


def test_tolerance_is_the_bonferroni_bound():
    assert 2 * 40 * stats.norm.sf(simulate.tolerance(40)) == pytest.approx(simulate.FALSE_ALARM)


STUDY = """
calls, fail_at = [], None

def trial(cell, count, generator, shift=0):
    if len(calls) == fail_at:
        raise KeyboardInterrupt
    calls.append(cell)
    return {"x": generator.random(count) + shift}
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    (tmp_path / "users_study.py").write_text(STUDY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(checkpoints, "_LEAST_GAP_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_WORK_PER_SAVE", 0)
    yield importlib.import_module("users_study")
    del sys.modules["users_study"]


def test_an_interrupted_study_resumes_from_its_finished_chunks(study, tmp_path):
    whole = simulate.summarize(study.trial, ["a", "b"], 50, 1, chunk=10)
    with simulate.configure(checkpoints=tmp_path / "saved"):
        study.calls, study.fail_at = [], 7
        with pytest.raises(KeyboardInterrupt):
            simulate.summarize(study.trial, ["a", "b"], 50, 1, chunk=10)
        study.calls, study.fail_at = [], None
        assert figures(simulate.summarize(study.trial, ["a", "b"], 50, 1, chunk=10)) == figures(whole)
    assert study.calls == ["b"] * 3


@pytest.mark.parametrize("change", ["seed", "cells", "replications", "argument", "code", "library"])
def test_chunks_of_another_study_are_never_reused(study, tmp_path, monkeypatch, change):
    arguments = {"trial": study.trial, "cells": ["a"], "replications": 30, "rng": 1, "chunk": 10}
    with simulate.configure(checkpoints=tmp_path / "saved"):
        for _ in range(2):
            simulate.summarize(**arguments)
        assert len(study.calls) == 3
        if change == "code":
            (tmp_path / "users_study.py").write_text(STUDY + "# edited")
        if change == "library":
            monkeypatch.setattr(checkpoints, "library_digest", lambda: "another")
        arguments |= {
            "seed": {"rng": 2},
            "cells": {"cells": ["b"]},
            "replications": {"replications": 29},
            "argument": {"trial": partial(study.trial, shift=1)},
        }.get(change, {})
        simulate.summarize(**arguments)
    assert len(study.calls) == 6


def test_a_notebooks_function_is_known_by_its_code_and_the_values_that_it_uses(tmp_path):
    def run(file, factor, scale):
        variables = {"__name__": "__main__", "scale": scale}
        code = (
            f"def trial(cell, count, generator): return {{'x': {factor} * scale * generator.random(count)}}"
        )
        exec(compile(code, file, "exec"), variables)
        with simulate.configure(checkpoints=tmp_path):
            simulate.summarize(variables["trial"], [0], 10, 1)
        return len(list(tmp_path.iterdir()))

    assert [run("kernel-1", 2, 1), run("kernel-2", 2, 1), run("kernel-2", 3, 1), run("kernel-2", 3, 5)] == [
        1,
        1,
        2,
        3,
    ]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:-30] + bytes([b[-30] ^ 1]) + b[-29:]]
)
def test_a_damaged_checkpoint_is_a_miss(study, tmp_path, damage):
    with simulate.configure(checkpoints=tmp_path / "saved"):
        whole = simulate.summarize(study.trial, ["a"], 30, 1, chunk=10)
        (file,) = (tmp_path / "saved").iterdir()
        file.write_bytes(damage(file.read_bytes()))
        for _ in range(2):
            assert figures(simulate.summarize(study.trial, ["a"], 30, 1, chunk=10)) == figures(whole)
    assert len(study.calls) == 6


@pytest.mark.parametrize(("step", "code"), [("write_bytes", errno.ENOSPC), ("mkdir", errno.EROFS)])
def test_a_checkpoint_that_cannot_be_written_is_named_with_the_cause(
    study, tmp_path, monkeypatch, step, code
):
    def refuse(*arguments, **options):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, step, refuse)
    with (
        simulate.configure(checkpoints=tmp_path / "saved"),
        pytest.raises(CalibayesError, match=f"saved.*pickle: {os.strerror(code)}"),
    ):
        simulate.summarize(study.trial, ["a"], 30, 1)
    assert not list(tmp_path.glob("saved/*"))


def test_a_chunks_stream_depends_only_on_the_seed_and_its_place():
    def trial(cell, count, generator):
        return {"x": generator.random(count).tolist()}

    def stream(cell, sizes):
        entropy = int.from_bytes(np.random.default_rng(3).bytes(16))
        seeds = (np.random.SeedSequence(entropy, spawn_key=(cell, piece)) for piece in range(len(sizes)))
        return [
            x for seed, n in zip(seeds, sizes, strict=True) for x in np.random.default_rng(seed).random(n)
        ]

    assert simulate.collect(trial, "ab", 5, 3, chunk=2)[1]["x"].tolist() == stream(1, [2, 2, 1])
    stages = [simulate.Stage(3, 2), simulate.Stage(4, 4)]
    staged = simulate.in_stages(trial, "ab", stages, 3, review=lambda cell, _: None if cell == "a" else cell)
    assert [cell["x"] for cell in staged] == [stream(0, [2, 1]), stream(1, [2, 1, 4])]
