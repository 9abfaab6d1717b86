"""What a command prints: progress while it runs, then its result for people or as JSON."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from islib_core.progress import SILENT, Progress

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 40


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn())
    with bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=1)
        yield Progress(
            lambda done, doing: bar.update(task, completed=done, description=inert(doing) or None)
        )


def show(as_json: bool, summary: str, notes: Sequence[str] = (), **facts: Any) -> None:
    """Print a result. People get the summary, the DataFrames among `facts`, and the notes."""
    import pandas as pd

    tables = {name: fact for name, fact in facts.items() if isinstance(fact, pd.DataFrame)}
    tables = {name: t.reset_index() if t.index.name else t for name, t in tables.items()}
    if as_json:
        records = {
            name: json.loads(
                table.to_json(orient="records", date_format="iso", double_precision=15)
            )
            for name, table in tables.items()
        }
        document = {"summary": summary, "notes": list(notes), **facts, **records}
        print(json.dumps(document, indent=2, default=_plain_value))
        return
    print(inert(summary))
    for table in tables.values():
        _print_table(table)
    for note in notes:
        print(f"- {inert(note)}")


def inert(text: object) -> str:
    """Text without the control characters that a terminal would act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def _print_table(table: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if table.empty:
        return
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name, kind in table.dtypes.items():
        side: Any = "right" if kind.kind in "iuf" else "left"
        shown.add_column(Text(inert(name)), justify=side, overflow="fold")
    for row in table.head(_MOST_ROWS).itertuples(index=False):
        shown.add_row(*(Text(_cell(value)) for value in row))
    if len(table) > _MOST_ROWS:
        shown.caption = f"{len(table) - _MOST_ROWS:,} more rows; --json gives them all"
    Console(width=None if sys.stdout.isatty() else 200).print(shown)


def _cell(value: object) -> str:
    import pandas as pd

    if pd.isna(value) is True:
        return ""
    return f"{value:.5g}" if isinstance(value, float) else inert(value)


def _plain_value(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
