"""The ``calibayes`` command. Each command imports the numerical stack only when it runs."""

import gc
import io
import logging
import signal
import sys
from typing import Annotated

import typer

from calibayes import __version__
from calibayes.cli import audit, book, call, errorfn, fdr, lomax, regress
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
app.command("compare")(book.compare)
app.command("new")(book.new)
app.command("lomax")(lomax.command)
app.command("errorfn")(errorfn.command)
app.command("regress")(regress.command)
app.command("fdr")(fdr.command)
app.command("call")(call.command)
app.command("audit")(audit.command)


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
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output has a code page that lacks Greek letters and most labels.
        sys.stdout.reconfigure(errors="backslashreplace")
    # At its usual pace the collector slows a short run, most of which is imports.
    gc.set_threshold(50_000)
    # Unwind on a kill as on Ctrl-C, so that kernels stop and scratch files go.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (CalibayesError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(1)
    except MemoryError:
        typer.echo("error: There is not enough memory for this job.", err=True)
        sys.exit(1)
