"""Writing a file whole or not at all, and telling when files have changed."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from calibayes.errors import InputError, WriteError

PACKAGE = Path(__file__).parent


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name the file in a failure to write it, which the error of a full disk does not."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move it onto ``path`` if the block succeeds."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {Path(path).parent} does not exist.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    # Named before it is made: tempfile would leave it behind if Ctrl-C came just as it was being made.
    folder = target.parent / f".calibayes-{uuid.uuid4().hex}"
    try:
        with writing(path):
            folder.mkdir(mode=0o700)
            yield (scratch := folder / Path(path).name)
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def digest(parts: Iterable[bytes | str]) -> str:
    """A short hash of a sequence of texts."""
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:24]


def digest_of_files(root: Path, files: Iterable[Path]) -> str:
    """A hash of the files' contents and of their names below ``root``."""
    named = sorted((file.relative_to(root).as_posix(), file) for file in files if file.is_file())
    return digest(part for name, file in named for part in (name, file.read_bytes()))


def files_under(folder: Path) -> list[Path]:
    """The files below a folder, without what Python and editors leave there."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(folder).parts)
    ]


@cache
def library_digest() -> str:
    """A hash of this library's code and bundled data, the same in a checkout and in a wheel."""
    files = (file for file in files_under(PACKAGE) if file.relative_to(PACKAGE).parts[0] != "_sources")
    return digest_of_files(PACKAGE, files)
