"""Putting rows in time order without losing any."""

from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from islib_core.data.reading.columns import Part, Times
from islib_core.data.reading.record import Record
from islib_core.data.reading.sheet import MOST_TRAILER_ROWS, Sheet, too_many
from islib_core.data.reading.stamps import Stamps
from islib_core.numerics.arrays import Ints, Mask
from islib_core.wording import counted

_MINUTE = 60_000_000


def timed_rows(sheet: Sheet, stamps: Stamps, times: Times, has_numbers: Mask) -> Ints:
    """The rows that have a time. Readings without one are reported, unless they trail the data."""
    record = sheet.body.record
    rows = np.flatnonzero(~np.isnat(times))
    if len(rows) == len(times):
        return rows
    lost = np.flatnonzero(np.isnat(times) & has_numbers)
    trailing = (lost > np.flatnonzero(~stamps.undated).max(initial=-1)).sum()
    if 0 < trailing <= min(MOST_TRAILER_ROWS, len(rows)):
        lost = lost[:-trailing]
        record.note(
            f"Left out {counted(trailing, 'row')} without a time under the data, such as totals."
        )
    if too_many(len(lost), len(rows)) or len(lost) > len(rows):
        raise record.error(
            f"has {counted(len(lost), 'row')} whose time is missing or cannot be read, first row "
            f"{sheet.lines(lost)[0]}. Write every date the same way, and check the read options "
            "date_order and time_column."
        )
    if len(lost):
        record.note(
            f"Left out {counted(len(lost), 'row')} whose time is missing or cannot be read, "
            f"first row {sheet.lines(lost)[0]}."
        )
    return rows


def common_zone(sheets: list[Sheet], record: Record) -> tzinfo | None:
    """The zone in which times are shown. With one, all times are held in UTC until the end."""
    if record.options.time_zone:
        return ZoneInfo(record.options.time_zone)
    zones = {zone for sheet in sheets for stamps in sheet.stamps for zone in stamps.zones}
    if None in zones and len(zones) > 1:
        raise record.error(
            "has times both with and without a UTC offset. Set the read option time_zone to the "
            "plant's zone, such as Europe/Madrid."
        )
    if len(zones) > 1:
        record.note("Times have several UTC offsets, so they are shown in UTC.")
        return UTC
    zone = zones.pop() if zones else None
    if zone is None:
        return None
    return datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone)


def in_order(part: Part, zone: tzinfo | None, is_utc: bool, record: Record) -> Part:
    """The part sorted by time. Rows that share a time keep their order."""
    if part.times is None:
        return part
    steps = np.diff(part.times.view(np.int64))
    if (steps > 0).all() and (zone is None or is_utc):
        return part
    order = np.arange(part.length)
    if (steps < 0).sum() > 2 * (steps > 0).sum():
        record.note("The newest row came first, so the rows were reversed.")
        order = order[::-1]
    times = _spread(part.times[order], part, record)
    if zone is not None and not is_utc:
        times = _to_utc(times, zone)
    if (times[1:] < times[:-1]).any():
        record.note("Some rows were out of time order, and were sorted.")
        ascending = np.argsort(times, kind="stable")
        order, times = order[ascending], times[ascending]
    return replace(part.take(order), times=times)


def _spread(times: Times, part: Part, record: Record) -> Times:
    """Give rows that share a minute, because their seconds were cut off, even steps within it."""
    ticks = times.view(np.int64)
    firsts = np.flatnonzero(np.diff(ticks, prepend=ticks[:1] - 1))
    if len(firsts) == len(ticks) or record.options.spread_times is False or (ticks % _MINUTE).any():
        return times
    sizes = np.diff(firsts, append=len(ticks))
    if not (record.options.spread_times or _lost_seconds(ticks[firsts], sizes, part)):
        return times
    record.decide(spread_times=True)
    record.note(
        f"Times had lost their seconds. The rows of each minute, usually {np.median(sizes):.0f}, "
        "were spread evenly over it."
    )
    within = np.arange(len(ticks)) - np.repeat(firsts, sizes)
    return times + (within * _MINUTE // np.repeat(sizes, sizes)).astype("timedelta64[us]")


def _lost_seconds(minutes: Ints, sizes: Ints, part: Part) -> bool:
    if np.median(sizes) < 2 or (len(minutes) > 1 and np.median(np.diff(minutes)) != _MINUTE):
        return False
    # Rows of several units, told apart by a label, do share their times.
    labels = (
        each.codes for each in part.columns.values() if each.codes is not None and each.codes.all()
    )
    return not any(np.mean(codes[1:] != codes[:-1]) > 0.9 for codes in labels)


def _to_utc(times: Times, zone: tzinfo) -> Times:
    """Clock times as UTC. In the repeated hour, those met for the second time are winter time."""
    clock = pd.DatetimeIndex(times)
    hour = pd.Timedelta(hours=1)
    twice = np.flatnonzero(clock.tz_localize(zone, ambiguous="NaT", nonexistent=hour).isna())
    summer = np.ones(len(times), dtype=bool)
    days = times[twice].astype("datetime64[D]")
    for day in np.unique(days):
        rows = twice[days == day]
        steps = np.diff(times[rows].view(np.int64))
        summer[rows[1:]] = (steps != 0) & ~np.logical_or.accumulate(steps < 0)
    return clock.tz_localize(zone, ambiguous=summer, nonexistent=hour).tz_convert(None).to_numpy()


def time_index(times: Times, name: str, zone: tzinfo | None, record: Record) -> pd.DatetimeIndex:
    if repeats := int((times[1:] == times[:-1]).sum()):
        record.note(
            f"Kept {counted(repeats, 'row')} with the same time as the row before, as happens "
            "when the clocks go back."
        )
    index = pd.DatetimeIndex(times, name=name)
    return index if zone is None else index.tz_localize(UTC).tz_convert(zone)


def is_utc(sheet: Sheet) -> bool:
    """Whether the sheet's times name an instant, and not just what a clock showed."""
    zones = {zone for stamps in sheet.stamps for zone in stamps.zones}
    if None in zones and len(zones) > 1:
        raise sheet.body.record.error(
            "has times both with and without a UTC offset. Write them all the same way."
        )
    return None not in zones or any(column.form == "epoch" for column in sheet.body.time_columns)
