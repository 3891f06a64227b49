"""What every data command promises about its output."""

import signal
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

from calibayes.cli import app
from calibayes.errors import InputError

CAVENDISH = ["errorfn", "bundled:cavendish", "--centre", "5.514"]


@pytest.mark.parametrize("command", ["lomax", "errorfn", "regress", "fdr", "call"])
@pytest.mark.parametrize(
    ("option", "name", "message"),
    [
        ("--out", "x.txt", r"format of x\.txt"),
        ("--report", "x.csv", r"end its name in \.html"),
        ("--out", "nowhere/x.csv", "the folder nowhere does not exist"),
    ],
)
def test_a_bad_output_name_is_refused_before_any_input_is_read(command, option, name, message):
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, [command, "absent.csv", option, name], catch_exceptions=False)


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_both_earlier_outputs(tmp_path, stop):
    for name in ("old.csv", "old.html"):
        (tmp_path / name).write_text("earlier")
    command = [sys.executable, "-m", "calibayes", *CAVENDISH, "--out", "old.csv", "--report", "old.html"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(tmp_path.glob(".calibayes-*"))) < 2:
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "old.csv": "earlier",
        "old.html": "earlier",
    }


def test_a_summary_survives_a_code_page_without_greek(calibayes, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "5.514" in calibayes(*CAVENDISH).stdout
