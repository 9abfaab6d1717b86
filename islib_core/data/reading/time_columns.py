"""Finding the columns that hold the time: as text, as a date and a clock, or as numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from islib_core.data.reading.dates import ANY_ORDER, CLOCK, date_spelling
from islib_core.data.reading.header import Outline
from islib_core.data.reading.record import Record
from islib_core.data.reading.spelling import ELAPSED_NAME, TIME_NAME, Kind
from islib_core.data.reading.stamps import (
    EXCEL_DAYS,
    UNIX_SECONDS,
    Stamps,
    parse_epoch,
    parse_serials,
    parse_text,
)
from islib_core.errors import did_you_mean, listed
from islib_core.numerics.arrays import Floats

NO_TIME_COLUMN = "none"
_MILLISECONDS = re.compile(r"millitm|milli(?:second|sec)s?|msec", re.IGNORECASE)
_CALENDAR = ("year", "month", "day", "hour", "minute", "second")
_SHORT_CLOCK = re.compile(r"\d{1,2}\.\d\d")
_MIDNIGHT = r"[ T](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? AM)$"


@dataclass(frozen=True)
class TimeColumn:
    """The columns that make up one time. `form` is text, serial, epoch or calendar."""

    positions: tuple[int, ...]
    form: str = "text"
    per_second: int = 1
    milliseconds: bool = False

    def parse(self, text: Callable[[int], pl.Series], numbers: Floats) -> Stamps:
        """Parse a block, given a way to get a column's text and the block's plain numbers."""
        positions = list(self.positions[: -1 if self.milliseconds else None])
        if self.form == "serial":
            stamps = parse_serials(numbers[positions].sum(axis=0))
        elif self.form == "epoch":
            stamps = parse_epoch(numbers[positions[0]], self.per_second)
        else:
            stamps = parse_text(_as_one(self.form, [text(position) for position in positions]))
        if not self.milliseconds:
            return stamps
        extra = np.nan_to_num(numbers[self.positions[-1]]).astype("timedelta64[ms]")
        return replace(stamps, by_order={key: at + extra for key, at in stamps.by_order.items()})


def _as_one(form: str, parts: list[pl.Series]) -> pl.Series:
    if form == "calendar":
        year, month, day, *clock = (part.str.strip_suffix(".0").str.zfill(2) for part in parts)
        hour, minute, second = (*clock, "00", "00", "00")[:3]
        return year + "-" + month + "-" + day + " " + hour + ":" + minute + ":" + second
    if len(parts) == 1:
        return parts[0]
    date, clock_text = parts
    # A report may give the date only where it changes, and Excel gives a clock a date of its own.
    date = date.str.replace(_MIDNIGHT, "").fill_null(strategy="forward")
    return date + " " + clock_text.str.replace(r"^(?:1899|1900|1970)-\d\d-\d\d[ T]", "")


def find_time_columns(outline: Outline, names: list[str], record: Record) -> list[TimeColumn]:
    """Every time that the rows carry, from left to right."""
    asked = record.options.time_column
    if asked == NO_TIME_COLUMN:
        return []
    if asked is not None and asked not in names:
        raise record.error(
            f"has no column '{asked}' to take the time from. {did_you_mean(asked, names)}"
        )
    found: list[TimeColumn] = []
    for position in range(len(outline.kinds)):
        taken = {at for column in found for at in column.positions}
        if position not in taken and (
            column := _starting_at(position, outline, names, asked, taken)
        ):
            found.append(column)
    written = [column for column in found if column.form == "text"]
    found = (
        [column for column in found if asked in (names[at] for at in column.positions)]
        if asked
        else written or found
    )
    found = found or _calendar(names)
    if not found:
        _check_no_time(outline, names, record)
    elif len(found) == 1 and found[0].form == "text":
        extra = [at for at, name in enumerate(names) if _MILLISECONDS.fullmatch(name)][:1]
        found = [
            replace(found[0], positions=(*found[0].positions, *extra), milliseconds=bool(extra))
        ]
    return found


def _starting_at(
    position: int, outline: Outline, names: list[str], asked: str | None, taken: set[int]
) -> TimeColumn | None:
    kind, name = outline.kinds[position], names[position]
    if kind is Kind.NUMBER:
        unnamed_first = position == 0 and name in ("", "column_1")
        if not (name == asked or unnamed_first or TIME_NAME.fullmatch(name)):
            return None
        if column := _numeric(
            position, outline, names, sure=name == asked or bool(ELAPSED_NAME.fullmatch(name))
        ):
            return column
    elif kind is not Kind.TIME:
        return None
    cells = outline.cells(position)
    spellings = [spelling for cell in cells if (spelling := date_spelling(cell))]
    if 2 * len(spellings) <= len(cells) or (kind is Kind.NUMBER and not name):
        return None
    if all(
        not date_spelling(cell) or CLOCK.fullmatch(cell) for cell in cells
    ) and _is_clock_of_next(position, outline, names):
        return None
    dates_only = all(
        not spelling.has_clock or re.search(_MIDNIGHT, cell)
        for cell in cells
        if (spelling := date_spelling(cell))
    )
    beside = [
        at for at in (position + 1, position - 1, position + 2) if at >= 0 and at not in taken
    ]
    clock = next((at for at in beside if dates_only and _is_clock(at, outline, names)), None)
    return TimeColumn((position,) if clock is None else (position, clock))


def _is_clock_of_next(position: int, outline: Outline, names: list[str]) -> bool:
    """`18.30.00` is spelled like a date, so it is a clock only before a date of another spelling."""
    following = outline.cells(position + 1)
    return (
        bool(following)
        and not _is_clock(position + 1, outline, names)
        and bool(date_spelling(following[0]))
    )


def _is_clock(position: int, outline: Outline, names: list[str]) -> bool:
    cells = [
        re.sub(r"^(?:1899|1900|1970)-\d\d-\d\d[ T]", "", cell) for cell in outline.cells(position)
    ]
    named = position < len(names) and TIME_NAME.fullmatch(names[position])
    clocks = sum(
        bool(CLOCK.fullmatch(cell) or (named and _SHORT_CLOCK.fullmatch(cell))) for cell in cells
    )
    return 2 * clocks > len(cells)


def _numeric(position: int, outline: Outline, names: list[str], sure: bool) -> TimeColumn | None:
    """Numbers count as times if they lie in a range of dates and, unless `sure`, keep rising."""
    values = _floats(outline.cells(position))
    steps = np.diff(values[:8])
    if not len(values) or not (sure or ((steps >= 0).all() and steps.any())):
        return None
    if not names[position] and ((steps == 1).all() or np.ptp(steps) > 0.02 * steps.max()):
        return None
    if EXCEL_DAYS[0] < values.min() and values.max() < EXCEL_DAYS[1] and _is_dated(names[position]):
        clock = _floats(outline.cells(position + 1))
        apart = len(clock) and clock.min() >= 0 and clock.max() <= 1 and not (values % 1).any()
        named = apart and TIME_NAME.fullmatch(names[position + 1])
        return TimeColumn((position, position + 1) if named else (position,), "serial")
    for per_second in (1, 10**3, 10**6, 10**9):
        if (
            UNIX_SECONDS[0] < values.min() / per_second
            and values.max() / per_second < UNIX_SECONDS[1]
        ):
            return TimeColumn((position,), "epoch", per_second)
    return None


def _is_dated(name: str) -> bool:
    """Whether numbers under this name can be days: `Time (s)` and `Run time` cannot."""
    return not re.search(
        r"[\W_](?:m?s|sec\w*|min\w*|h|hrs?|hours?)\W?$|run|elapsed|cycle", name, re.I
    )


def _floats(cells: list[str]) -> Floats:
    values = pl.Series([cell.replace(",", ".") for cell in cells], dtype=pl.String)
    return values.cast(pl.Float64, strict=False).drop_nulls().to_numpy()


def _calendar(names: list[str]) -> list[TimeColumn]:
    folded = [name.lower() for name in names]
    parts = next((n for n, part in enumerate(_CALENDAR) if part not in folded), len(_CALENDAR))
    positions = tuple(folded.index(part) for part in _CALENDAR[:parts])
    return [TimeColumn(positions, "calendar")] if parts >= 3 else []


def _check_no_time(outline: Outline, names: list[str], record: Record) -> None:
    """Refuse to go on without time where a column was plainly meant to hold it."""
    for position, name in enumerate(names[: len(outline.kinds)]):
        cells = outline.cells(position)
        dated = outline.kinds[position] is Kind.TEXT and re.search(
            r"\d{4}.*\d:\d|\d:\d.*\d{4}", cells[0]
        )
        if name == record.options.time_column or (dated and TIME_NAME.fullmatch(name)):
            raise record.error(
                f"has {listed(cells[:1]) or 'nothing'} in the column '{name}', which cannot be read as a date. "
                f"Export times like 2024-03-31 14:05:00, or set the read option time_column to '{NO_TIME_COLUMN}'."
            )


def typed_stamps(times: pl.Series) -> Stamps:
    """The times of a column that its file stores as dates."""
    zone = getattr(times.dtype, "time_zone", None)
    return Stamps({ANY_ORDER: times.cast(pl.Datetime("us", zone)).to_numpy()}, {zone})
