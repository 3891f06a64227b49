"""The ``calibayes`` command. Each command imports the numerical stack only when it runs."""

import logging
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from calibayes import __version__
from calibayes.cli import book
from calibayes.errors import CalibayesError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command("build")(book.build)
app.command("run")(book.run)
for _name in ("lomax", "errorfn", "regress", "fdr", "call"):
    if find_spec(f"calibayes.cli.{_name}"):
        app.command(_name)(import_module(f"calibayes.cli.{_name}").command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"calibayes {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Build the book that tests four Bayesian papers, or put its methods to work on your own file."""


def main() -> None:
    """Run the command line: results on standard output, notices and errors on standard error."""
    log = logging.getLogger("calibayes")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    # Unwind on a kill as on Ctrl-C, so that kernels stop and scratch files go.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (CalibayesError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(1)
