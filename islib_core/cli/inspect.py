"""`islib inspect`: what the reader makes of a file."""

from islib_core.cli import options
from islib_core.cli.output import progress_bar, show


def inspect(files: options.Files, read: options.Read = None, as_json: options.Json = False) -> None:
    """Show how a file is read: its rows, tags, units and bad states."""
    from islib_core.data.reading import description, reader

    with progress_bar() as progress:
        table = reader.read(files, progress=progress, **options.read_options(read))
    columns = description.columns(table).join(description.ranges(table))
    columns["missing"] = columns["missing"].astype("Int64")
    timed = table.sampling.timed
    show(
        as_json,
        description.summary(table),
        table.notes,
        rows=len(table),
        tags=table.tags,
        labels=table.labels,
        start=table.index[0].isoformat() if timed else None,
        end=table.index[-1].isoformat() if timed else None,
        period_seconds=table.sampling.period if timed else None,
        missing=columns["missing"].sum(),
        bad_states=table.bad_states,
        read_options=table.read_options,
        columns=columns if as_json else columns.loc[:, (columns != "").any()],
    )
