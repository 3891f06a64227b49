"""The errors that the command line reports as a message, without a traceback, and help in wording them."""

from collections.abc import Iterable


class CalibayesError(Exception):
    """A failure whose message tells the user what went wrong."""


class InputError(CalibayesError, ValueError):
    """The data or the options cannot give a sound answer."""


class WriteError(CalibayesError, OSError):
    """A file could not be written."""


class CalibrationWarning(UserWarning):
    """The data contradict something that a method assumes."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Names or numbers for a message, cut short when there are many. Names are quoted.

    >>> listing(["a", "b c", "d"], most=2)
    "'a', 'b c' and 1 more"
    """
    items = list(items)
    shown = ", ".join(repr(str(item)) if isinstance(item, str) else str(item) for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown or "none"
