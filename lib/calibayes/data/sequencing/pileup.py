"""Stream htslib's pileups from worker processes, and count their bases without a loop over lines."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from calibayes.errors import InputError

SYMBOLS = b"ACGT*.acgt#,"
"""Four bases, a deletion and "same as the reference": on the forward strand, then on the reverse."""

# No depth cap, no recalibration of qualities, and exactly one character for each read.
_FORMAT = [
    *("--max-depth", "0", "--no-BAQ", "--reverse-del", "--no-output-ends"),
    *("--no-output-ins", "--no-output-del") * 2,
]
_BLOCK_BYTES = 1 << 20  # Small enough to stay in the processor's cache.
_PIPE_BYTES = 1 << 16
_WORD_BITS = (8, 16, 32, 64)
_STRIDE = 64

Offsets = NDArray[np.int64]


class Block(NamedTuple):
    """Lines of a pileup: each chromosome with its number of them, their positions, and `SYMBOLS` by line."""

    chromosomes: list[tuple[str, int]]
    positions: Offsets
    symbols: NDArray[np.integer]


class Worker:
    """A process that piles up one stretch of a file after another."""

    def __init__(self, log: Path) -> None:
        self._log = log
        with log.open("wb") as errors:
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("pileup_worker.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=0,
                env={**os.environ, "TMPDIR": str(log.parent)},
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self.stop()

    def stop(self) -> None:
        """End the process, and with it any pileup under way."""
        self._process.kill()

    def pile_up(self, path: Path, options: Sequence[str]) -> Iterator[Block]:
        """Counts for a pileup, a block at a time, so that memory is bounded."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(json.dumps([*_FORMAT, *options, str(path.absolute())]).encode() + b"\n")
        pending = bytearray()
        while received := replies.read(_PIPE_BYTES):
            pending += received
            if pending == b"\n" or pending.endswith(b"\n\n"):
                if len(pending) > 1:
                    yield count_symbols(pending[:-1])
                return
            if len(pending) >= _BLOCK_BYTES and b"\n" in received:
                end = pending.rfind(b"\n") + 1
                yield count_symbols(pending[:end])
                pending = pending[end:]
        log = self._log.read_text(errors="replace").splitlines()
        errors = [line.partition("] ")[2] for line in log if line.startswith("[E::")]
        cause = next(iter(errors or log[-1:]), "the pileup stopped early")
        raise InputError(f"{path.name} cannot be read to its end: {cause}")


def count_symbols(pileup: bytes | bytearray) -> Block:
    r"""Count the symbols in whole lines of a pileup.

    Examples
    --------
    >>> block = count_symbols(b"chr1\t7\tN\t3\tAAc\tIII\nchr1\t9\tN\t0\t*\t*\n")
    >>> block.chromosomes, block.positions.tolist(), block.symbols[SYMBOLS.index(b"A")].tolist()
    ([('chr1', 2)], [7, 9], [2, 0])
    """
    # The padding lets the widest piece be cut from any offset.
    text = np.frombuffer(pileup + b" " * _WORD_BITS[-1], dtype=np.uint8)
    ends = np.flatnonzero(text <= ord("\n")).reshape(-1, 6)
    starts = ends[:, 3] + 1
    # A line whose reads all fail the filters has depth 0 and a "*" that is not a deletion.
    lengths = (ends[:, 4] - starts) * (text[ends[:, 2] + 1] != ord("0"))
    chromosomes = list(_runs(pileup, ends))
    positions = (_positions if len(chromosomes) == 1 else _integers)(text, ends[:, 0] + 1, ends[:, 1])
    return Block(chromosomes, positions, _occurrences(text, starts, lengths))


def _runs(pileup: bytes | bytearray, ends: Offsets) -> Iterator[tuple[str, int]]:
    """Each chromosome's lines are together, so bisection finds their end."""

    def name(line: int) -> bytes | bytearray:
        return pileup[ends[line - 1, -1] + 1 if line else 0 : ends[line, 0]]

    first = 0
    while first < len(ends):
        current = name(first)
        last = bisect_left(range(len(ends)), True, first, key=lambda line: name(line) != current)
        yield current.decode(errors="replace"), last - first
        first = last


def _occurrences(text: NDArray[np.uint8], starts: Offsets, lengths: Offsets) -> NDArray[np.integer]:
    """Cut the fields into pieces of one width, pack each piece's matches into a word, and count its bits."""
    longest = lengths.max()
    width = next((width for width in _WORD_BITS if longest <= width), _WORD_BITS[-1])
    if longest > width:
        pieces = lengths // width + 1
        firsts = np.cumsum(pieces) - pieces
        skipped = width * (np.arange(pieces.sum()) - np.repeat(firsts, pieces))
        starts = np.repeat(starts, pieces) + skipped
        lengths = np.minimum(np.repeat(lengths, pieces) - skipped, width)
    piece_at_each_byte = np.ndarray((len(text) - width + 1,), f"V{width}", text, strides=(1,))
    cut = piece_at_each_byte[starts].view(np.uint8)
    masks = np.array([2**length - 1 for length in range(width + 1)], dtype=f"<u{width // 8}")[lengths]
    counts = np.empty((len(SYMBOLS), len(starts)), dtype=np.uint8)
    for row, symbol in zip(counts, SYMBOLS, strict=True):
        np.bitwise_count(np.packbits(cut == symbol, bitorder="little").view(masks.dtype) & masks, out=row)
    return np.add.reduceat(counts, firsts, axis=1, dtype=np.int32) if longest > width else counts


def _positions(text: NDArray[np.uint8], starts: Offsets, ends: Offsets) -> Offsets:
    """Positions only rise, so those between two that are as far apart as their lines need no reading."""
    anchors = _integers(text, starts[::_STRIDE], ends[::_STRIDE])
    positions = (anchors[:, None] + np.arange(_STRIDE)).ravel()[: len(starts)]
    broken = np.repeat(np.diff(anchors, append=0) != _STRIDE, _STRIDE)[: len(starts)]
    positions[broken] = _integers(text, starts[broken], ends[broken])
    return positions


def _integers(text: NDArray[np.uint8], starts: Offsets, ends: Offsets) -> Offsets:
    values = np.zeros(len(starts), dtype=np.int64)
    widths = ends - starts
    for place in range(widths.max()):
        digits = (text[ends - (1 + place)] - ord("0")) * (place < widths)
        values += digits * np.int64(10**place)
    return values
