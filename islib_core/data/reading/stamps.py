"""Parsing a column of times, in every date order that its spelling allows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from islib_core.data.reading.columns import Times
from islib_core.data.reading.dates import ANY_ORDER, DateSpelling, date_spelling
from islib_core.numerics.arrays import Floats, Ints, Mask

NO_TIME = np.datetime64("NaT", "us")
EXCEL_DAYS = (20_000, 80_000)
UNIX_SECONDS = (3e8, 4.2e9)
_EARLIEST, _LATEST = np.datetime64("1899-12-30", "us"), np.datetime64("2200-01-01", "us")
_MOST_SPELLINGS = 300


@dataclass(frozen=True)
class Stamps:
    """A column's times under each date order. `ANY_ORDER` has those that need no order.

    Attributes:
        zones: The UTC offsets met, and None if a time had none. Times with one are held in UTC.
        example: A date whose order is open, for messages.
    """

    by_order: dict[str, Times]
    zones: set[str | None] = field(default_factory=set)
    example: str = ""

    def under(self, order: str) -> Times:
        return self.by_order.get(order, self.by_order[ANY_ORDER])

    @property
    def fullest(self) -> Times:
        """The times under the order that reads the most cells."""
        return min(self.by_order.values(), key=lambda times: np.isnat(times).sum())

    @property
    def undated(self) -> Mask:
        """The cells that are no date in any order."""
        return np.logical_and.reduce([np.isnat(times) for times in self.by_order.values()])

    @classmethod
    def joined(cls, parts: Sequence["Stamps"]) -> "Stamps":
        orders = dict.fromkeys(order for part in parts for order in part.by_order)
        return cls(
            {order: np.concatenate([part.under(order) for part in parts]) for order in orders},
            {zone for part in parts for zone in part.zones},
            next((part.example for part in parts if part.example), ""),
        )


def parse_text(text: pl.Series) -> Stamps:
    """Parse a spelling at a time: that of the first cell that is still unread."""
    by_order: dict[str, Times] = {ANY_ORDER: np.full(len(text), NO_TIME)}
    zones: set[str | None] = set()
    example = ""
    rows, rest = np.arange(len(text)), text
    if text.has_nulls():
        rows, rest = rows[text.is_not_null().to_numpy()], text.drop_nulls()
    for _ in range(_MOST_SPELLINGS):
        if not len(rest):
            break
        first = rest[0]
        spelling = date_spelling(first)
        if spelling is None:
            shapes = rest.str.replace_all(r"\d", "0")
            done = ((shapes == shapes[0]) | ~shapes.str.contains("0", literal=True)).to_numpy()
        else:
            done = _fill(by_order, rows, rest, spelling)
            zones |= _zones(rest, done, spelling) if done.any() else set()
            example = example or ("" if ANY_ORDER in spelling.formats else first)
            done = done if done[0] else done | (rest == first).to_numpy()
        if done.all():
            break
        rows, rest = rows[~done], rest.filter(~done)
    return Stamps(by_order, zones, example)


def _fill(by_order: dict[str, Times], rows: Ints, text: pl.Series, spelling: DateSpelling) -> Mask:
    """Write the times that have this spelling at their rows, and say which those were."""
    fits = np.ones(len(text), dtype=bool)
    for old, new in spelling.swaps.items():
        fits &= text.str.contains(old).to_numpy()
        text = text.str.replace(old, new)
    done = np.zeros(len(text), dtype=bool)
    for order, pattern in spelling.formats.items():
        times = _parse(text, pattern)
        if spelling.end_of_day:
            times = times + np.timedelta64(1, "D")
        ticks = times.view(np.int64)
        valid = fits & (ticks >= _EARLIEST.view(np.int64)) & (ticks < _LATEST.view(np.int64))
        if order not in by_order:
            by_order[order] = by_order[ANY_ORDER].copy()
        for target in by_order.values() if order == ANY_ORDER else [by_order[order]]:
            if len(rows) == len(target):
                np.copyto(target, times, where=valid)
            else:
                target[rows[valid]] = times[valid]
        done |= valid
    return done


def _parse(text: pl.Series, pattern: str) -> Times:
    try:
        times = text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    except pl.exceptions.PolarsError:  # a format that cannot give a whole time
        return np.full(len(text), NO_TIME)
    return times.to_numpy()


def _zones(text: pl.Series, done: Mask, spelling: DateSpelling) -> set[str | None]:
    if spelling.offset is None or not any("z" in each for each in spelling.formats.values()):
        return {spelling.offset}
    endings = text.filter(done).str.tail(len(spelling.offset)).unique()
    offsets = (end if end[0] in "+-" else "+00" for end in endings)
    return {f"{offset[:3]}:{offset[3:].lstrip(':') or '00'}" for offset in offsets}


def parse_serials(days: Floats) -> Stamps:
    """Excel's day numbers, rounded to the precision that they were saved with."""
    seconds = np.where((days > EXCEL_DAYS[0]) & (days < EXCEL_DAYS[1]), days, np.nan) * 86_400
    known = days[~np.isnan(seconds)]
    decimals = next((n for n in range(11) if np.array_equal(known.round(n), known)), 11)
    slack = max(0.51 * 86_400 / 10**decimals, 1e-5)
    errors = {step: np.abs(known * 86_400 / step % 1 - 0.5) for step in (60, 1)}
    step = next((s for s, error in errors.items() if ((0.5 - error) * s <= slack).all()), 0.001)
    microseconds = np.round(seconds / step) * round(step * 1e6)
    return Stamps({ANY_ORDER: _EARLIEST + microseconds.astype("timedelta64[us]")}, {None})


def parse_epoch(numbers: Floats, per_second: int) -> Stamps:
    """Unix time, which is in UTC."""
    seconds = numbers / per_second
    valid = (seconds > UNIX_SECONDS[0]) & (seconds < UNIX_SECONDS[1])
    microseconds = np.round(np.where(valid, numbers * (1e6 / per_second), np.nan))
    return Stamps({ANY_ORDER: microseconds.astype("datetime64[us]")}, {None})


def typed_stamps(times: pl.Series, zone: str | None) -> Stamps:
    """The times of a column that its file stores as dates, in UTC if it has a zone."""
    return Stamps({ANY_ORDER: times.cast(pl.Datetime("us")).to_numpy()}, {zone})
