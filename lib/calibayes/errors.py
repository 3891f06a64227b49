"""The errors that the command line reports as a message, without a traceback."""


class CalibayesError(Exception):
    """A failure whose message tells the user what went wrong."""


class InputError(CalibayesError, ValueError):
    """The data or the options cannot give a sound answer."""
