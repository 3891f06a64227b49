"""The bundled data sets, and reading and writing the user's own files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from calibayes.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

STDIN = Path("/dev/stdin")

_BUNDLE = Path(__file__).parent / "bundle"
_PREFIX = "bundled:"


def path(name: str) -> Path:
    """The file of a bundled data set, named without its extension."""
    files = {file.name.partition(".")[0]: file for file in _BUNDLE.iterdir()}
    if name not in files:
        raise InputError(f"No bundled data set is called {name!r}. There are: {', '.join(sorted(files))}.")
    return files[name]


def load(name: str) -> pd.DataFrame:
    """A bundled table.

    >>> load("cavendish").shape
    (29, 1)
    """
    import pandas as pd

    return pd.read_csv(path(name))


def locate(file: str | os.PathLike[str]) -> Path:
    """The file that a command's argument names: a path, ``bundled:NAME``, or ``-`` for standard input."""
    text = os.fspath(file)
    if text.startswith(_PREFIX):
        return path(text.removeprefix(_PREFIX))
    if text == "-":
        return STDIN
    if Path(text).is_dir() or not Path(text).exists():
        raise InputError(f"{text} {'is a folder, not a file' if Path(text).exists() else 'does not exist'}.")
    return Path(text)
