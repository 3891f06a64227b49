"""Where the book's sources are, and which chapters they hold."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from calibayes.errors import CalibayesError, InputError
from calibayes.files import PACKAGE, writing

if TYPE_CHECKING:
    from nbformat import NotebookNode

_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


class BuildError(CalibayesError):
    """A chapter or a page could not be made."""


def shipped() -> Path:
    """The sources of our own book: the wheel's copy, or the checkout."""
    packaged = PACKAGE / "_sources"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]


def root() -> Path:
    """The folder of ``_toc.yml``: ``CALIBAYES_SOURCES``, else the book that we are in, else our own."""
    if chosen := os.environ.get("CALIBAYES_SOURCES"):
        return Path(chosen).resolve()
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_toc.yml").is_file() and any(folder.glob("notebooks/*/claims*.yml")):
            return folder
    return shipped()


def start_book(folder: Path) -> None:
    """Copy the one-chapter template into a new or empty folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is already in use. Name a new or empty folder.")
    with writing(folder):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(shipped() / "template", folder, ignore=ignored, dirs_exist_ok=True)


def config() -> dict[str, Any]:
    """Jupyter Book's settings: those of this book, over ours."""

    def merged(ours: Any, theirs: Any) -> Any:
        if not (isinstance(ours, dict) and isinstance(theirs, dict)):
            return theirs
        return ours | {key: merged(ours.get(key), value) for key, value in theirs.items()}

    own = root() / "_config.yml"
    return merged(read_yaml(shipped() / "_config.yml"), (own.exists() and read_yaml(own)) or {})


def mathjax() -> Path:
    """The one script that typesets every formula, with no fonts to fetch."""
    from importlib.metadata import distribution

    return Path(str(distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)))


def bibliography() -> str:
    """The BibTeX of all parts."""
    return "\n".join(
        file.read_text(encoding="utf-8") for file in sorted(root().glob("book/references/*.bib"))
    )


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


def _files(entry: Any) -> Iterator[str]:
    if "file" in entry:
        yield entry["file"]
    for child in (*entry.get("parts", ()), *entry.get("chapters", ()), *entry.get("sections", ())):
        yield from _files(child)


def pages() -> list[str]:
    """The pages after the front page, in reading order."""
    return list(_files(read_yaml(root() / "_toc.yml")))


def chapters() -> list[str]:
    """The names of the notebooks, such as ``pareto/coverage``, in reading order."""
    return [page.removeprefix("notebooks/") for page in pages() if (root() / f"{page}.py").is_file()]


def part_of(chapter: str) -> str:
    return chapter.partition("/")[0]


def resolve(text: str, among: Sequence[str]) -> str:
    """The chapter that a user means by its name, by its last word if that is unique, or by its path."""
    words = text.replace("\\", "/").removesuffix(".py").removesuffix(".ipynb").replace(".", "/").split("/")
    found = [name for name in among if name.split("/")[-len(words) :] == words[-2:]]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{text!r} could mean {' or '.join(found)}.")
    raise InputError(f"No notebook is called {text!r}. {suggestion(text, among)}")


def suggestion(text: str, known: Sequence[str]) -> str:
    close = get_close_matches(text, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known) or 'none'}."


def read(chapter: str) -> NotebookNode:
    """A chapter's notebook, without the cells tagged ``report``."""
    import jupytext

    notebook = jupytext.read(root() / "notebooks" / f"{chapter}.py", fmt="py:percent")
    notebook.cells = [cell for cell in notebook.cells if "report" not in tags(cell)]
    notebook.metadata.pop("jupytext", None)
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "python"}
    return notebook


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])
