"""Starting the dashboard."""

import os
import runpy
import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option

import islib_core
from islib_core.cli.serving import SIGN_IN_VARIABLE, server_flags


def dashboard(
    context: Context,
    port: Annotated[int | None, Option(min=1, max=65_535, help="By default 8501.")] = None,
    data_dir: Annotated[
        Path | None,
        Option(exists=True, file_okay=False, help="Offer this folder's files without an upload."),
    ] = None,
    browser: Annotated[bool, Option(help="Open a browser tab.")] = True,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 is every network.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name by which others reach this server. Repeatable."),
    ] = None,
    sign_in: Annotated[
        Path | None, Option(metavar="FILE", help="Require sign-in, as this TOML file sets it up.")
    ] = None,
    version: Annotated[bool, Option("--version", help="Show the version.")] = False,
) -> None:
    """From historian data to a fault monitor or soft sensor.

    Without a command, this starts the dashboard. By default only this machine can reach it.
    """
    if version:
        print(islib_core.__version__)
        raise Exit
    if context.invoked_subcommand:
        return
    flags = server_flags(host, allow_host or [], sign_in, browser)
    flags += [f"--server.port={port}"] if port else []
    if sign_in:
        os.environ[SIGN_IN_VARIABLE] = "required"
    if data_dir:
        from islib_core.workflow.data_folder import VARIABLE

        os.environ[VARIABLE] = str(data_dir.resolve())
    sys.argv = ["streamlit", "run", str(_app_script()), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _app_script() -> Path:
    """The checkout's own `app.py` where there is one; a wheel carries a copy."""
    package = Path(islib_core.__file__).parent
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"
