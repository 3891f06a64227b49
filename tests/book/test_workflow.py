import os
import subprocess

import pytest

from calibayes.book import sources


@pytest.mark.skipif(os.name != "posix", reason="runs a shell script")
def test_dispatched_settings_reach_the_build_whole_and_as_text(tmp_path):
    script = sources.root() / ".github" / "rerun.sh"
    recorder = tmp_path / ".venv" / "bin" / "calibayes"
    recorder.parent.mkdir(parents=True)
    recorder.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    recorder.chmod(0o755)
    inputs = {
        "PROFILE": "quick",
        "REPLICATIONS": "",
        "SEED": "3",
        "PARAMETERS": " pareto/coverage.sizes=[[5, 5], [50, 50]]  name=$(date) *",
        "GITHUB_STEP_SUMMARY": "summary",
    }
    words = subprocess.check_output(["bash", script], cwd=tmp_path, env=os.environ | inputs, text=True)
    assert words.splitlines()[3:] == [
        *("--profile", "quick", "-p", "seed=3"),
        *("-p", "pareto/coverage.sizes=[[5, 5], [50, 50]]", "-p", "name=$(date) *"),
    ]
    assert (tmp_path / "summary").read_text().splitlines()[1:] == ["compare", "_build", "_build/rerun"]
