"""A real Dask scheduler with worker processes, on loopback."""

import os
import socket

import pandas as pd
import pytest

from calibayes import audit, lomax, simulate
from calibayes.errors import CalibayesError

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")


def on_loopback(workers):
    return distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


@pytest.fixture(scope="module")
def cluster():
    with on_loopback(2) as running:
        yield running


def test_a_study_is_bit_identical_on_a_cluster(cluster):
    local = lomax.coverage((0.5, 1.0), (10, 20), replications=30_000, rng=4)
    with simulate.configure(scheduler=cluster.scheduler_address):
        remote = lomax.coverage((0.5, 1.0), (10, 20), replications=30_000, rng=4)
    pd.testing.assert_frame_equal(remote, local, check_exact=True)


def test_a_chapter_is_bit_identical_on_a_cluster(cluster, calibayes, tmp_path):
    chapter = ("run", "pareto/coverage_map", "-p", "replications=200", "--jobs", 1)
    calibayes(*chapter, "--out", "local")
    with distributed.Client(cluster) as client, distributed.get_task_stream(client) as stream:
        calibayes(*chapter, "--out", "remote", "--scheduler", cluster.scheduler_address)
    assert stream.data
    local, remote = (
        {f.name: f.read_bytes() for f in (tmp_path / out).glob("tables/*")} for out in ("local", "remote")
    )
    assert local
    assert remote == local


def test_a_killed_worker_changes_nothing(cluster, tmp_path):
    marker, home = tmp_path / "killed", os.getpid()

    def trial(cell, count, generator):
        if cell == 20 and os.getpid() != home and not marker.exists():
            marker.touch()
            os._exit(1)
        return {"x": generator.standard_normal(count), "process": [os.getpid()] * count}

    local = simulate.collect(trial, range(40), 300, 5, chunk=100)
    with simulate.configure(scheduler=cluster.scheduler_address):
        remote = simulate.collect(trial, range(40), 300, 5, chunk=100)
    assert marker.exists()
    assert home not in {process for cell in remote for process in cell["process"]}
    assert [cell["x"].tobytes() for cell in remote] == [cell["x"].tobytes() for cell in local]


def test_workers_with_other_code_are_refused(cluster, monkeypatch):
    monkeypatch.setattr("calibayes.simulate.cluster.library_digest", lambda: "edited")
    with (
        simulate.configure(scheduler=cluster.scheduler_address),
        pytest.raises(CalibayesError, match="this copy"),
    ):
        lomax.coverage((0.5, 1.0), (10, 20), replications=10, rng=4)


def test_an_unreachable_scheduler_is_a_clear_error(calibayes, tmp_path):
    with socket.socket() as ours:
        # Bound but not listening: the port is ours, and refuses connections.
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        stderr = calibayes("run", "pareto/coverage", "--scheduler", address, fails=True).stderr
    assert f"error: Cannot reach a Dask scheduler at {address}" in stderr
    assert "Traceback" not in stderr
    assert not (tmp_path / "_build").exists()


def test_an_audit_is_bit_identical_on_a_cluster(cluster):
    def run():
        return audit.coverage(
            lambda rng, sd: (rng.normal(0, sd), 0), lambda x, level: (x - 2, x + 2), {"sd": [1, 2]}, rng=1
        ).summary()

    local = run()
    with simulate.configure(scheduler=cluster.scheduler_address):
        pd.testing.assert_frame_equal(run(), local, check_exact=True)


@pytest.fixture
def lone_worker():
    with on_loopback(1) as running:
        yield running


def test_a_lone_thread_gets_the_work_and_the_loss_of_its_scheduler_is_a_clear_error(lone_worker, monkeypatch):
    def trial(cell, count, generator):
        return {"process": [os.getpid()]}

    with simulate.configure(scheduler=lone_worker.scheduler_address):
        assert simulate.collect(trial, [0], 1, 1)[0]["process"] != os.getpid()
        monkeypatch.setattr(simulate.runner.Progress, "advance", lambda *arguments: lone_worker.close())
        with pytest.raises(
            CalibayesError, match=f"Lost the Dask scheduler at {lone_worker.scheduler_address}"
        ):
            simulate.collect(trial, range(500), 1, 1)
