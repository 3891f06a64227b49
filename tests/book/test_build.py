import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from filelock import FileLock

from calibayes.book import exports
from calibayes.errors import CalibayesError


def contents(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".work" not in path.parts
    }


def test_the_life_of_a_book(book, calibayes, tmp_path):
    out = tmp_path / "_build"

    def page(name):
        return (out / "html" / name).read_text(encoding="utf-8")

    assert "executing 2 of 2" in calibayes("build", "--profile", "quick").stderr
    claims = pd.read_csv(out / "claims.csv")
    assert list(claims) == ["id", "paper", "claim", "verdict", "evidence", "page", "where", "basis"]
    assert claims.basis.tolist() == ["printed", "printed"]
    assert claims.verdict.tolist() == ["confirmed", "refuted"]
    for claim in claims.itertuples():
        assert f'id="{claim.id}"' in page(claim.page.partition("#")[0])
    share = f"{pd.read_csv(out / 'tables' / 'demo-coin.csv').share[0]:.2%}"
    assert f"came up {share}" in page("notebooks/demo/coin.html")
    assert f"Heads: {share}" in page("index.html")
    assert "<dt>replications</dt><dd>500</dd>" in page("notebooks/demo/coin.html")
    assert "2 &lt; 1 &amp; so on." in page("notebooks/demo/differences.html")
    assert "The coin is fair" not in page("notebooks/demo/differences.html")
    download = nbformat.read(out / "html" / "downloads" / "demo-coin.ipynb", 4)
    nbformat.validate(download)
    assert "replications: Count = 500  # tosses" in download.cells[2].source

    assert "up to date" in calibayes("build", "--profile", "quick").stderr

    mine = [out / "html" / "CNAME", out / "tables" / "mine.csv"]
    for file in mine:
        file.write_text("kept")
    book.edit("notebooks/demo/algebra.py", "first paragraph", "second paragraph")
    book.edit("notebooks/demo/coin.py", 'name="demo-coin"', 'name="demo-renamed"')
    assert "executing 1 of 2" in calibayes("build", "--profile", "quick").stderr
    assert [file.read_text() for file in mine] == ["kept", "kept"]
    assert sorted(file.stem for file in out.glob("tables/*")) == ["demo-renamed", "mine"]
    assert "second paragraph" in page("notebooks/demo/algebra.html")

    good = contents(out)
    book.edit("notebooks/demo/algebra.py", "second paragraph", "[broken link](nowhere.md)")
    assert "nowhere" in calibayes("build", "--profile", "quick", fails=True).stderr
    assert contents(out) == good

    book.edit("notebooks/demo/algebra.py", "2 > 1", "1 / 0")
    for _ in range(2):
        assert (
            "demo/algebra: a cell raised ZeroDivisionError"
            in calibayes("build", "--profile", "quick", fails=True).stderr
        )
    assert contents(out) == good


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "algebra.py",
            "2 > 1",
            "2 > 3",
            "claim demo-square is listed as refuted, but the evidence disagrees",
        ),
        (
            "algebra.py",
            'Chapter("demo/algebra").refute',
            "print",
            "claim demo-square is in the ledger, and is checked never",
        ),
        ("algebra.py", "first paragraph", "{{ nothing }}", "the prose quotes nothing"),
    ],
)
def test_a_failed_check_names_chapter_and_claim(book, calibayes, tmp_path, name, old, new, message):
    book.edit(f"notebooks/demo/{name}", old, new)
    stderr = calibayes("run", "algebra", fails=True).stderr
    assert f"error: demo/algebra: {message}" in stderr
    assert "Traceback" not in stderr
    assert not contents(tmp_path / "_build")


def test_too_few_replications_are_inconclusive_on_the_page_too(book, calibayes, tmp_path):
    calibayes("build", "-p", "coin.replications=10")
    assert pd.read_csv(tmp_path / "_build" / "claims.csv").verdict[0] == "inconclusive"
    assert "cannot decide" in (tmp_path / "_build/html/notebooks/demo/coin.html").read_text(encoding="utf-8")


def test_one_chapter_is_the_same_on_any_number_of_cores(book, calibayes, tmp_path):
    for jobs in (1, 2):
        calibayes(
            "run", "notebooks/demo/coin.py", "-p", "replications=1e4", "--jobs", jobs, "--out", f"out/{jobs}"
        )
    assert len({(tmp_path / f"out/{jobs}/tables/demo-coin.csv").read_bytes() for jobs in (1, 2)}) == 1
    assert "<dd>10000</dd>" in (tmp_path / "out/1/demo-coin.html").read_text(encoding="utf-8")
    assert json.loads((tmp_path / "out/1/demo-coin.ipynb").read_bytes())["nbformat"] == 4


def test_nothing_is_written_for_a_bad_parameter(book, calibayes, tmp_path):
    assert "Did you mean replications?" in calibayes("build", "-p", "coin.replication=5", fails=True).stderr
    assert not (tmp_path / "_build").exists()


def test_a_folder_of_the_users_own_is_not_overwritten(book, calibayes, tmp_path):
    (tmp_path / "tables").mkdir()
    assert "did not write" in calibayes("build", "--out", ".", fails=True).stderr


def test_two_builds_do_not_share_a_folder(book, calibayes, tmp_path):
    (tmp_path / "_build" / ".work").mkdir(parents=True)
    with FileLock(tmp_path / "_build" / ".work" / "lock"):
        assert "Another build" in calibayes("build", fails=True).stderr


def test_runs_share_a_folder_and_a_damaged_cache_is_a_miss(book, calibayes, tmp_path):
    out = tmp_path / "_build" / "run"
    calibayes("run", "coin")
    calibayes("run", "algebra")
    for damaged, file in zip(("", '{"cells": ['), out.glob(".work/executed/*/*/*.json"), strict=True):
        file.write_text(damaged)
    for chapter in ("algebra", "coin"):
        assert "executing 1 of 1" in calibayes("run", chapter).stderr
    assert sorted(pd.read_csv(out / "claims.csv").id) == ["demo-fair", "demo-square"]
    assert set(json.loads((out / "run.json").read_bytes())) == {"demo/coin", "demo/algebra"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_names_the_file():
    with pytest.raises(CalibayesError, match="Cannot write /dev/full: No space left"):
        exports.write(Path("/dev/full"), "text")


def test_a_new_book_builds_at_once_with_its_answer_on_top(calibayes, tmp_path):
    calibayes("new", ".")
    calibayes("build", "--profile", "quick")
    page = (tmp_path / "_build/html/notebooks/coins/fairness.html").read_text(encoding="utf-8")
    assert page.index("Question.") < page.index("as a fair coin would") < page.index("of 2,000 tosses.")
    assert "as a fair coin would" in (tmp_path / "_build/html/index.html").read_text(encoding="utf-8")
    assert "already in use" in calibayes("new", ".", fails=True).stderr

    notebook = tmp_path / "notebooks" / "coins" / "fairness.py"
    notebook.write_text(notebook.read_text().replace("chapter.answer(", "print("))
    assert "no cell gives it" in calibayes("run", "fairness", fails=True).stderr


def test_plain_jupytext_and_papermill_rerun_a_chapter(calibayes, tmp_path):
    calibayes("new", ".")
    for command in (
        "jupytext --to ipynb notebooks/coins/fairness.py --output in.ipynb",
        "papermill in.ipynb out.ipynb -p replications 300",
    ):
        done = subprocess.run([sys.executable, "-m", *command.split()], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0 and b"unknown" not in done.stderr, done.stderr
    _, answer = nbformat.read(tmp_path / "out.ipynb", 4).cells[1].outputs
    assert "too few tosses" in answer.data["text/markdown"]
