"""Each chapter's source works as it stands in the standard tools."""

import re

import jupytext
import pytest
from papermill.translators import PythonTranslator
from pybtex.database import parse_file

from calibayes.book import ledger, parameters, sources

ROOT = sources.root()
CHAPTERS = sources.chapters()


def path_of(chapter):
    return ROOT / "notebooks" / f"{chapter}.py"


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_papermill_finds_the_kernel_and_every_parameter(chapter):
    notebook = jupytext.read(path_of(chapter))
    assert notebook.metadata.kernelspec.name == "python3"
    cells = [cell for cell in notebook.cells if "parameters" in sources.tags(cell)]
    found = [parameter.name for cell in cells for parameter in PythonTranslator.inspect(cell)]
    assert found == list(parameters.declared(chapter, notebook))


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_saving_in_jupyter_changes_nothing(chapter):
    notebook = jupytext.read(path_of(chapter))
    notebook.metadata["language_info"] = {"name": "python", "version": "3"}
    assert jupytext.writes(notebook, "py:percent") == path_of(chapter).read_text(encoding="utf-8")


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_prose_is_plain_markdown_whose_links_name_files(chapter):
    path = path_of(chapter)
    prose = "\n".join(cell.source for cell in jupytext.read(path).cells if cell.cell_type == "markdown")
    assert re.findall(r"\{\{ |\{\w+:?\w*\}`|```\{|^:::", prose, re.MULTILINE) == []
    links = re.findall(
        r"\]\(([\w./-]+\.(?:py|md|bib|ipynb))(?:#([\w:-]+))?\)", path.read_text(encoding="utf-8")
    )
    for file, anchor in links:
        assert (path.parent / file).is_file(), file
        assert not file.endswith(".bib") or anchor in parse_file(path.parent / file).entries, anchor


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_cells_that_decide_verdicts_are_visible(chapter):
    hidden = [
        cell.source
        for cell in sources.read(chapter).cells
        if {"hide-input", "remove-input", "remove-cell"} & set(sources.tags(cell))
        and re.search(r"chapter\.(confirm|rederive|erratum|correct|refute)\b", cell.source)
    ]
    assert hidden == []


def test_an_adverse_verdict_quotes_its_source():
    adverse = [claim for claim in ledger.load() if claim.verdict in ("erratum", "corrected", "refuted")]
    assert adverse
    assert [claim.id for claim in adverse if claim.paper != ledger.OWN and not claim.words] == []


def test_a_part_has_two_ledgers_and_one_bibliography_of_works_that_are_cited():
    assert {file.name for file in ROOT.glob("notebooks/*/*.yml")} == {"claims.yml", "claims-own.yml"}
    files = sorted(ROOT.glob("book/references/*"))
    assert {file.stem for file in files} == {sources.part_of(chapter) for chapter in CHAPTERS}
    pages = [*ROOT.glob("notebooks/*/*.py"), *ROOT.glob("book/**/*.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    keys = [key for file in files for key in parse_file(file).entries]
    assert [key for key in keys if not re.search(rf"[#`,] ?{key}\b", text)] == []
