"""Finding the columns that hold the time: as text, as a date and a clock, or as numbers."""

import re
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from islib_core.data.reading.dates import CLOCK, date_spelling
from islib_core.data.reading.header import Outline
from islib_core.data.reading.record import Record
from islib_core.data.reading.spelling import COUNTER_NAME, ELAPSED_NAME, TIME_NAME, Kind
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
WIDE, LONG, SIDE_BY_SIDE = "wide", "long", "side-by-side"
_CALENDAR = ("year", "month", "day", "hour", "minute", "second")
_MILLISECONDS = re.compile(r"millitm|milli(?:second|sec)s?|msec", re.IGNORECASE)
_DURATION = re.compile(r"[\W_](?:m?s|sec\w*|min\w*|h|hrs?|hours?)\W?$|elapsed", re.IGNORECASE)
# "Sample time" is a moment, while "Operating time" is a tag.
_MOMENT = re.compile(
    r".*(?:dat[aeu]|stamp|stempel|fecha|serial|excel).*|ts|utc|"
    r"(?:(?:local|utc|sample|event|log|record|start|end|uhr)[\W_]*)?"
    r"(?:time|zeit|hora|heure|tijd|tempo|temps)(?:[\W_].*|\d+)?",
    re.IGNORECASE,
)
_PACKED_TIME = re.compile(r"20\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d(?:[0-5]\d){1,2}")
_SHORT_CLOCK = re.compile(r"\d{1,2}\.\d\d")
_SHORT_DATE = re.compile(r"\d{1,2}\D\d{1,2}\D\d\d")
_MIDNIGHT = r"[ T](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? AM)$"
_DAY_ZERO = r"^(?:1899|1900|1970)-\d\d-\d\d[ T]"
_DATE_LIKE = re.compile(r"\d{4}.*\d:\d|\d:\d.*\d{4}|\d+[-/.]\w+[-/.]\d+")


@dataclass(frozen=True)
class TimeColumn:
    """The columns that make up one time. With `milliseconds`, the last of them adds those."""

    positions: tuple[int, ...]
    form: Literal["text", "serial", "epoch", "calendar"] = "text"
    per_second: int = 1
    milliseconds: bool = False

    @property
    def written(self) -> tuple[int, ...]:
        """The positions that are read as text."""
        return self.positions[: -1 if self.milliseconds else None] if self.form == "text" else ()

    def parse(self, text: Callable[[int], pl.Series], numbers: Floats) -> Stamps:
        """Parse a block, given a way to get a column's text and the block's plain numbers."""
        positions = list(self.positions[: -1 if self.milliseconds else None])
        if self.form == "serial":
            return parse_serials(numbers[positions].sum(axis=0))
        if self.form == "epoch":
            return parse_epoch(numbers[positions[0]], self.per_second)
        stamps = parse_text(self._as_one([text(position) for position in positions]))
        if not self.milliseconds:
            return stamps
        extra = np.clip(np.nan_to_num(numbers[self.positions[-1]]), 0, 999).astype("m8[ms]")
        return replace(stamps, by_order={key: at + extra for key, at in stamps.by_order.items()})

    def _as_one(self, parts: list[pl.Series]) -> pl.Series:
        if self.form == "calendar":
            year, month, day, *clock = (part.str.strip_suffix(".0").str.zfill(2) for part in parts)
            hour, minute, second = (*clock, "00", "00", "00")[:3]
            return year + "-" + month + "-" + day + " " + hour + ":" + minute + ":" + second
        if len(parts) == 1:
            return parts[0]
        # A report may give the date only where it changes, and Excel gives a clock a date.
        date = parts[0].str.replace(_MIDNIGHT, "").fill_null(strategy="forward")
        return date + " " + parts[1].str.replace(_DAY_ZERO, "")


def find_time_columns(outline: Outline, names: list[str], record: Record) -> list[TimeColumn]:
    """Every time that the rows carry, from left to right."""
    asked = record.options.time_column
    if asked == NO_TIME_COLUMN:
        return []
    if asked is not None and asked not in names:
        hint = did_you_mean(asked, filter(None, names))
        raise record.error(f"has no column '{asked}' to take the time from. {hint}".strip())
    written, numeric = _written(outline, names), _numeric(outline, names, asked)
    found = written or numeric or _calendar(names)
    if asked is not None:
        every = [*written, *numeric, *_calendar(names)]
        found = [each for each in every if asked in (names[at] for at in each.positions)]
    if not found:
        _refuse_unreadable_time(outline, names, record)
    layout = record.options.layout
    if len(found) > 1 and not (
        layout == SIDE_BY_SIDE if layout else _paired(found, outline, names)
    ):
        found = [max(found, key=lambda each: _fitness(each, outline, names))]
        record.note(f"Of several times, that in column {found[0].positions[0] + 1} was used.")
    extra = [at for at, name in enumerate(names) if _MILLISECONDS.fullmatch(name)]
    extra = [at for at in extra if not (_floats(outline.cells(at)) % 1).any()]
    if extra and len(found) == 1 and found[0].form == "text":
        return [replace(found[0], positions=(*found[0].positions, extra[0]), milliseconds=True)]
    return found


def column_groups(times: list[TimeColumn], columns: list[int]) -> list[list[int]]:
    """For each time, the columns that follow it, or that precede it if a time comes last."""
    firsts = [min(time.positions) for time in times]
    times_come_first = max(columns, default=0) > firsts[-1]
    groups: list[list[int]] = [[] for _ in times]
    for at in columns:
        groups[max(bisect(firsts, at) - times_come_first, 0)].append(at)
    return groups


def _paired(times: list[TimeColumn], outline: Outline, names: list[str]) -> bool:
    """Whether each time column has tags of its own, as in the side-by-side layout."""
    taken = {at for time in times for at in time.positions}
    used = [at for at, name in enumerate(names) if at not in taken and (name or outline.cells(at))]
    used = [at for at in used if at or not COUNTER_NAME.fullmatch(names[at])]
    sizes = set(map(len, column_groups(times, used)))
    stems = {re.sub(r"[\W\d_]", "", names[time.positions[0]]) for time in times} - {""}
    # A batch's start time stands on many rows, and a tag's own time does not.
    own_times = all(_fitness(time, outline, names)[0] for time in times)
    return 0 not in sizes and (len(stems) <= 1 or (len(sizes) == 1 and own_times))


def _fitness(time: TimeColumn, outline: Outline, names: list[str]) -> tuple[bool, ...]:
    """How well a column would do as the time of its rows. Greater is better."""
    cells = outline.cells(time.positions[-1])
    named = bool(TIME_NAME.fullmatch(names[time.positions[0]])) or time.positions[0] == 0
    return 2 * len(set(cells)) >= len(cells), len(cells) == len(outline.sample), named


def _written(outline: Outline, names: list[str]) -> list[TimeColumn]:
    """Dates in text, each with the clock beside it if it has none of its own."""
    packed = [at for at in outline.positions(Kind.NUMBER) if TIME_NAME.fullmatch(names[at])]
    candidates = sorted([*outline.positions(Kind.TIME), *packed])
    if not candidates and _mostly(outline.cells(0), _PACKED_TIME.fullmatch):
        candidates = [0]
    clocks = {at for at in candidates if _mostly(outline.cells(at), _is_clock)}
    dates = [at for at in candidates if _mostly(outline.cells(at), date_spelling)]
    # 18.30.00 is spelled like a date as well. Of two such columns, the first is the date.
    dates = [at for at in dates if at not in clocks] or dates[:1]
    clocks |= {at for at in packed if _mostly(outline.cells(at), _SHORT_CLOCK.fullmatch)}
    clocks -= set(dates)
    found = []
    for at in dates:
        spellings = {cell: date_spelling(cell) for cell in outline.cells(at)}
        timed = (cell for cell, spelling in spellings.items() if spelling and spelling.has_clock)
        needs_clock = all(re.search(_MIDNIGHT, cell) for cell in timed)
        beside = sorted(clocks, key=lambda clock: abs(clock - at - 0.1))[: int(needs_clock)]
        clocks -= set(beside)
        # Version and batch numbers such as 1.2.10 are spelled like dates.
        bare = at and not beside and _mostly(outline.cells(at), _SHORT_DATE.fullmatch)
        if bare and names[at] and not TIME_NAME.fullmatch(names[at]):
            continue
        found.append(TimeColumn((at, *beside)))
    return found


def _mostly(cells: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _is_clock(cell: str) -> bool:
    return bool(CLOCK.fullmatch(re.sub(_DAY_ZERO, "", cell)))


def _numeric(outline: Outline, names: list[str], asked: str | None) -> list[TimeColumn]:
    """Excel serials and Unix times, under a name that says time or in an unnamed first column."""
    found = []
    for at in outline.positions(Kind.NUMBER):
        name = names[at]
        if not (name == asked or TIME_NAME.fullmatch(name) or (at == 0 and not name)):
            continue
        values = _floats(outline.cells(at))
        steps = np.diff(values[:8])
        rising = (steps >= 0).all() and steps.any()
        evenly = rising and np.ptp(steps) < 0.02 * steps.max() and steps[0] != 1
        sure = name == asked or ELAPSED_NAME.fullmatch(name)
        if not len(values) or not (sure or (rising if name else evenly)):
            continue
        if _within(values, EXCEL_DAYS) and (name == asked or _like_days(name, steps)):
            clock = _floats(outline.cells(at + 1))
            apart = _within(clock, (0, 1)) and TIME_NAME.fullmatch(names[at + 1])
            found.append(TimeColumn((at, at + 1) if apart else (at,), "serial"))
        scales = (10**power for power in (0, 3, 6, 9) if _within(values / 10**power, UNIX_SECONDS))
        found += [TimeColumn((at,), "epoch", scale) for scale in scales]
    return found


def _like_days(name: str, steps: Floats) -> bool:
    """Whether numbers in the range of Excel's dates are those, and no hour meter or totaliser."""
    step = np.median(np.abs(steps)) if len(steps) else 0
    if not name:
        return bool(step < 1)
    return bool(_MOMENT.fullmatch(name) and not _DURATION.search(name) and step <= 31)


def _within(values: Floats, bounds: tuple[float, float]) -> bool:
    return bool(len(values) and bounds[0] <= values.min() and values.max() <= bounds[1])


def _floats(cells: list[str]) -> Floats:
    values = pl.Series([cell.replace(",", ".") for cell in cells], dtype=pl.String)
    numbers = values.cast(pl.Float64, strict=False).to_numpy()
    return numbers[np.abs(numbers) < 1e30]


def _calendar(names: list[str]) -> list[TimeColumn]:
    folded = [name.lower() for name in names]
    parts = next((n for n, part in enumerate(_CALENDAR) if part not in folded), len(_CALENDAR))
    positions = tuple(folded.index(part) for part in _CALENDAR[:parts])
    return [TimeColumn(positions, "calendar")] if parts >= 3 else []


def _refuse_unreadable_time(outline: Outline, names: list[str], record: Record) -> None:
    """Do not go on without time where a column was plainly meant to hold it."""
    for at, name in enumerate(names):
        cells = outline.cells(at)
        meant = TIME_NAME.fullmatch(name) and _mostly(cells, _DATE_LIKE.search)
        if name == record.options.time_column or (meant and outline.kinds[at] is Kind.TEXT):
            raise record.error(
                f"has {listed(cells[:1]) or 'nothing'} in the column '{name}', which cannot be "
                "read as a date. Export times like 2024-03-31 14:05:00, or set the read option "
                f"time_column to '{NO_TIME_COLUMN}'."
            )
