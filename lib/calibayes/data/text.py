"""A text file's contents as UTF-8, whatever it was saved as."""

from __future__ import annotations

import gzip
import logging
import sys
import zlib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from calibayes.data import STDIN
from calibayes.errors import InputError

MAX_TEXT_BYTES = 2 * 1024**3

_log = logging.getLogger(__name__)


def of_file(path: Path) -> bytes:
    """A text file or a pipe, unzipped if its name ends in ``.gz``."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(_bytes(path), user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError(
            f"{path.name} is not a text file. Save the table as CSV, TSV or xlsx, under that extension."
        )
    if text and decoded.original_encoding != "utf-8":
        _log.info("%s: read as %s", path.name, decoded.original_encoding)
    return text.encode()


def _bytes(path: Path) -> bytes:
    too_large = InputError(
        f"{path.name} holds more than {MAX_TEXT_BYTES // 1024**3} GiB of text, which is the limit."
    )
    if path.is_file() and path.stat().st_size > MAX_TEXT_BYTES:
        raise too_large
    content = bytearray()
    try:
        with _opened(path) as stream:
            while piece := stream.read(2**24):
                content += piece
                if len(content) > MAX_TEXT_BYTES:
                    raise too_large
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} is not a complete gzip file: {error}") from error
    return bytes(content)


def _opened(path: Path) -> AbstractContextManager[BinaryIO | gzip.GzipFile]:
    if path == STDIN:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
