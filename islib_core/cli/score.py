"""`islib score`: use a saved model on a new export, by hand or from a scheduled job."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from islib_core.cli import options
from islib_core.cli.output import progress_bar, show
from islib_core.errors import SettingsError


def score(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A saved monitor or classifier.")],
    files: options.Files,
    out: Annotated[
        Path | None, Option(help="Each row's score and status: .csv, .xlsx or .parquet.")
    ] = None,
    events: Annotated[Path | None, Option(help="The alarm events, in the same formats.")] = None,
    state: Annotated[
        Path | None,
        Option(help="Carries the last rows to the next run, so that pieces score as the whole."),
    ] = None,
    read: options.Read = None,
    as_json: options.Json = False,
) -> None:
    """Score an export with a saved model, and list its alarm events."""
    from islib_core.reporting.exports import format_of, write_table
    from islib_core.workflow.model_files import load_monitor
    from islib_core.workflow.scoring import score_files
    from islib_core.workflow.scoring_state import load_state, save_state

    written = [path for path in (out, events, state) if path]
    if len({path.resolve() for path in written}) < len(written):
        raise SettingsError("--out, --events and --state each need a file of their own.")
    for path in written:
        options.refuse_overwriting(path, [model_file, *files])
    formats = {path: format_of(path) for path in (out, events) if path}
    model = load_monitor(model_file)
    past = load_state(state) if state else None
    with progress_bar() as progress:
        scored = score_files(model, files, options.read_options(read), past, progress)
        for path, file_format in formats.items():
            progress.update(1, f"Writing {path.name}")
            write_table(scored.scores if path == out else scored.events, path, file_format)
    # Last, so that a run which fails can be repeated.
    if state and scored.tail is not None:
        save_state(state, scored.tail, past)
    show(
        as_json,
        scored.summary + (f" Written to {out}." if out else ""),
        scored.notes,
        rows=len(scored.scores),
        statuses=scored.counts,
        last_status=scored.scores["status"].iloc[-1],
        out=out,
        events=scored.events,
    )
