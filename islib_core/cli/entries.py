"""`islib entries`: find wrongly typed entries in a ledger."""

from pathlib import Path
from typing import Annotated

from typer import Option

from islib_core.cli import options
from islib_core.cli.output import progress_bar, show


def entries(
    files: options.Files,
    method: Annotated[str, Option(help="relations, or the published fisher score.")] = "relations",
    label: Annotated[
        str | None, Option(help="A column that marks known wrong entries, to measure the check.")
    ] = None,
    ignore: options.Ignore = None,
    out: Annotated[Path | None, Option(help="The list: .csv, .xlsx or .parquet.")] = None,
    read: options.Read = None,
    settings: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Find wrong entries in a ledger, with the suspect cell and its expected value."""
    from islib_core.data.entries.check import examine_entries
    from islib_core.data.entries.review import review_list
    from islib_core.data.entries.settings import EntrySettings
    from islib_core.data.reading import reader
    from islib_core.reporting.exports import format_of, write_table

    file_format = format_of(out) if out else ""
    options.refuse_overwriting(out, files)
    asked = EntrySettings.of(method=method, label=label, excluded_tags=ignore or ())
    asked = options.assigned(asked, settings)
    with progress_bar() as progress:
        table = reader.read(files, progress=progress.part(0, 0.3), **options.read_options(read))
        report = examine_entries(table, progress=progress.part(0.3, 1), **dict(asked))
    if out:
        write_table(review_list(report, table=table).drop(columns="decision"), out, file_format)
    listed = review_list(report).drop(columns="decision")
    if not as_json:
        # The table's usual five digits would hide a swap of the last two.
        for name in {"entered", "expected"} & set(listed):
            listed[name] = listed[name].map("{:.12g}".format)
    measured = report.accuracy
    show(
        as_json,
        f"{report.summary} Written to {out}." if out else report.summary,
        [*table.notes, *report.notes],
        rows=len(table),
        abnormal=len(listed),
        precision=measured and measured.precision,
        recall=measured and measured.recall,
        out=out,
        entries=listed,
    )
