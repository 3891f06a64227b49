"""Timing our code beside a yardstick in the same run. A benchmark reports ratios, never bare times."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    yardstick: str
    measured: str
    target: str = ""
    met: bool | None = None
    accuracy: str = ""


def seconds(function, repeats=5, clock=time.process_time):
    """The best of several timings. Pass clock=time.perf_counter for work done in other processes."""
    timings = []
    for _ in range(repeats):
        started = clock()
        function()
        timings.append(clock() - started)
    return min(timings)


def in_turn(*functions, repeats=7, clock=time.process_time):
    """The best time of each, taken in turn so that a slow spell of the machine falls on all of them."""
    rounds = [[seconds(function, 1, clock) for function in functions] for _ in range(repeats)]
    return [min(timings) for timings in zip(*rounds, strict=True)]


def _pair(ours, theirs):
    return f"({ours:.3g} s against {theirs:.3g} s)"


def faster(work, yardstick, ours, theirs, at_least=None, accuracy="", accurate=True):
    """We should be `at_least` times faster than a peer. Times are in seconds."""
    ratio = theirs / ours
    met = accurate and (at_least is None or ratio >= at_least)
    target = f"≥ {at_least:g}× faster" if at_least else ""
    return Row(work, yardstick, f"{ratio:.3g}× faster {_pair(ours, theirs)}", target, met, accuracy)


def within(work, yardstick, ours, theirs, at_most=None, accuracy="", accurate=True):
    """We should take `at_most` times as long as a floor, or as the same work at a smaller size."""
    ratio = ours / theirs
    met = accurate and (at_most is None or ratio <= at_most)
    target = f"≤ {at_most:.3g}×" if at_most else ""
    return Row(work, yardstick, f"{ratio:.3g}× its time {_pair(ours, theirs)}", target, met, accuracy)


def skipped(work, yardstick, reason):
    return Row(work, yardstick, f"skipped: {reason}")
