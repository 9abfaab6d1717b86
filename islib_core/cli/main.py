"""The `islib` command: its list of commands, and how an error ends it."""

import io
import sys

from typer import Typer

from islib_core.cli.classify import classify
from islib_core.cli.dashboard import dashboard
from islib_core.cli.entries import entries
from islib_core.cli.inspect import inspect
from islib_core.cli.output import inert
from islib_core.cli.run import run
from islib_core.cli.score import score
from islib_core.cli.steps import reduce, train, variables
from islib_core.errors import AmbiguousInput, IslibError

app = Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(dashboard)
for command in (inspect, reduce, variables, train, score, entries, classify, run):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, output has a legacy encoding that lacks some tag names' letters.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(arguments, prog_name="islib")
    except IslibError as error:
        print(f"Error: {inert(error)}{_remedy(error)}", file=sys.stderr)
        sys.exit(1)


def _remedy(error: IslibError) -> str:
    if not isinstance(error, AmbiguousInput):
        return ""
    ways = (f"--read {error.option}={value}" for value in error.choices.values())
    return f" On the command line, add {inert(' or '.join(ways))}."
