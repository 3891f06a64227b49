"""Showing how far long work has come: a bar in a terminal, and plain lines anywhere else."""

from __future__ import annotations

import shutil
import sys
import time
from datetime import timedelta
from typing import Self

_BAR_DELAY_SECONDS = 1.0
_LINE_EVERY_SECONDS = 10.0
_BAR = "{desc}: {percentage:3.0f}% |{bar}| {remaining} left"


class Progress:
    """The share done and the time left, on standard error. Work that ends soon shows nothing.

    ``total`` and ``done`` are in any unit that is proportional to time. ``done`` is what an earlier run did.

    >>> with Progress("counting", total=3) as progress:
    ...     progress.advance(3)
    """

    def __init__(self, label: str, total: float, done: float = 0) -> None:
        self._label, self._total = label, total
        self._done = self._done_before = done
        self._started = self._reported = time.monotonic()
        self._bar = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(
                desc=label,
                total=total,
                initial=done,
                bar_format=_BAR,
                delay=_BAR_DELAY_SECONDS,
                leave=False,
                # tqdm's own measure hides the bar in a terminal that does not know its size, as in Docker.
                ncols=min(shutil.get_terminal_size().columns, 80) - 1,
                nrows=24,
                # Steps may differ much in cost, so the rate is that of the whole run.
                smoothing=0,
                miniters=0,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, amount: float = 1) -> None:
        """Count work that has been done."""
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
            return
        now = time.monotonic()
        if self._done_before < self._done < self._total and now - self._reported > _LINE_EVERY_SECONDS:
            self._reported = now
            seconds = (now - self._started) * (self._total - self._done) / (self._done - self._done_before)
            left = timedelta(seconds=round(seconds))
            print(f"{self._label}: {self._done / self._total:.0%}, {left} left", file=sys.stderr, flush=True)

    def skip(self, amount: float) -> None:
        """Take work that proved needless out of the total."""
        self._total -= amount
        if self._bar is not None:
            self._bar.total = self._total

    def write(self, line: str) -> None:
        """Print a line on standard error without breaking the bar."""
        if self._bar is not None:
            self._bar.clear()
        print(line, file=sys.stderr, flush=True)
