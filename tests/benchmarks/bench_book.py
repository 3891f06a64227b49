"""The whole book, on every core. This takes about ten minutes."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import yaml
from harness import faster, seconds, within

from calibayes.book import sources


def run_time(*command, **options):
    def run():
        subprocess.run([str(word) for word in command], check=True, capture_output=True, **options)

    return seconds(run, repeats=1, clock=time.perf_counter)


def unexecuted_copy(staged, folder):
    """The same pages and settings, for Jupyter Book to execute by itself."""
    shutil.copytree(staged, folder)
    for path in folder.glob("notebooks/*/*.ipynb"):
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = []
        nbformat.write(notebook, path)
    config = sources.read_yaml(folder / "_config.yml")
    config["execute"] = {"execute_notebooks": "force", "timeout": -1}
    config["sphinx"]["config"]["nb_execution_raise_on_error"] = True
    (folder / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def measurements():
    with tempfile.TemporaryDirectory() as scratch:
        out, peer = Path(scratch, "ours"), Path(scratch, "peer")
        build = (sys.executable, "-m", "calibayes", "build", "--out", out)
        cold = run_time(*build)
        tables = {path: path.read_bytes() for path in out.glob("tables/*")}
        again = run_time(*build)
        same = tables == {path: path.read_bytes() for path in out.glob("tables/*")}
        yield within("rebuild with nothing changed", "the cold build", again, cold, 0.1, "same tables", same)

        unexecuted_copy(out / ".work" / "staged", peer)
        programs = Path(sys.executable).parent
        path = os.pathsep.join([str(programs), os.environ["PATH"]])
        theirs = run_time(programs / "jupyter-book", "build", peer, env={**os.environ, "PATH": path})
        work = f"cold book build, {os.cpu_count()} cores"
        yield faster(
            work, "jupyter-book executing the same notebooks", cold, theirs, 1.6, "every claim checked"
        )
