"""How much is read. Three years of 112 tags at one minute is 177 million cells."""

from islib_core.errors import ReadError

SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".prn"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".parquet", ".gz", ".zip"),
)

MAX_BYTES = 16 * 10**9
MAX_WORKBOOK_BYTES = 2 * 10**9
MAX_LINE_BYTES = 8 * 10**6
MAX_CELLS = 700 * 10**6
MAX_ROWS = 100 * 10**6
MAX_TAGS = 50_000
MAX_FILES = 5_000


def refuse_past(limit: int, found: float, name: str, things: str) -> None:
    """Stop if the input called `name` holds more `things` than the limit."""
    if found > limit:
        raise ReadError(
            f"'{name}' is too large: it holds about {found:,.0f} {things}, and the limit is "
            f"{limit:,}. Export fewer tags, a shorter period or a longer interval."
        )


def refuse_large(rows: int, columns: int, name: str) -> None:
    refuse_past(MAX_ROWS, rows, name, "rows")
    refuse_past(MAX_CELLS, rows * columns, name, "cells")
