"""The manual's examples run: every Python block, and every `calibayes` line that works on data."""

import re
import shlex

import pytest

from calibayes.book import parameters, sources
from calibayes.cli import app

MANUAL = sorted((sources.root() / "book" / "manual").glob("*.md"))


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(page):
    lines = "".join(blocks(page, "bash")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("calibayes ")]


@pytest.mark.parametrize(
    "page", [page for page in MANUAL if blocks(page, "python") or commands(page)], ids=lambda p: p.stem
)
def test_examples(page, calibayes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(code, variables)
    for text in blocks(page, "yaml"):
        if named := re.match(r"# ([\w.-]+\.yml)\n", text):
            (tmp_path / named[1]).write_text(text, encoding="utf-8")
    for arguments in commands(page):
        if arguments[0] == "build":
            check_build_options(arguments, monkeypatch)
        else:
            assert calibayes(*arguments).stdout


def check_build_options(arguments, monkeypatch):
    """CI builds the whole book elsewhere; here a build's options and parameters must pass its checks."""
    notebooks = {chapter: sources.read(chapter) for chapter in sources.chapters()}
    plans = []
    monkeypatch.setattr("calibayes.book.build.build_book", plans.append)
    app(arguments, standalone_mode=False)
    assert parameters.resolve(notebooks, plans[0].profile, plans[0].layers)


def test_the_example_chapter_is_the_one_that_a_new_book_starts_with():
    page = sources.root() / "book" / "manual" / "extending.md"
    folder = sources.root() / "template" / "notebooks" / "coins"
    assert blocks(page, "yaml") == [(folder / "claims.yml").read_text(encoding="utf-8")]
    assert blocks(page, "py") == [(folder / "fairness.py").read_text(encoding="utf-8")]
