"""Values, intervals and tables as a reader sees them in a note, a summary, a report or a chapter."""

from calibayes.display.values import Span, exact, in_words, percent, printable, readable, rough, with_interval

__all__ = ["Span", "exact", "in_words", "percent", "printable", "readable", "rough", "with_interval"]
