"""Running a user's study, which is an ordinary script, and finding the audits that it made."""

from __future__ import annotations

import runpy
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from calibayes.audit import Audit
from calibayes.audit.study import cause_of
from calibayes.errors import CalibayesError, InputError


def audits_of(file: str) -> dict[str, Audit]:
    """The audits in the script's variables, by name. What it prints goes to standard error."""
    script = Path(file).resolve()
    if not script.is_file():
        raise InputError(f"There is no file {file}.")
    # As under `python FILE`, it can import the modules beside it, and sees none of our arguments.
    arguments, sys.argv = sys.argv, [file]
    sys.path.insert(0, str(script.parent))
    try:
        with redirect_stdout(sys.stderr):
            variables = runpy.run_path(str(script), run_name="__main__")
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, CalibayesError) else cause_of(error)
        frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(script)]
        raise InputError(f"{file}{lines[-1] if lines else ''}: {cause}") from error
    finally:
        sys.argv = arguments
        sys.path.remove(str(script.parent))

    audits: dict[str, Audit] = {}
    for name, value in variables.items():
        for label, audit in _inside(name, value):
            if audit not in audits.values():
                audits[label] = audit
    if not audits:
        raise InputError(
            f"{file} leaves no audit in a variable. End it with a line such as "
            "`result = audit.coverage(simulate, methods, grid, rng=1)`."
        )
    return audits


def _inside(name: str, value: object) -> list[tuple[str, Audit]]:
    """The variable's audit, or those in its list or dictionary, where a loop would leave them."""
    items = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list | tuple)
        else ()
    )
    named = [(name, value), *((f"{name}[{key}]", item) for key, item in items if isinstance(item, Audit))]
    return [(label, item) for label, item in named if isinstance(item, Audit)]
