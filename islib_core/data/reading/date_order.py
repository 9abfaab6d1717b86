"""Settling whether 03/04 is in March or April."""

from collections.abc import Sequence

import numpy as np

from islib_core.data.reading.columns import Times
from islib_core.data.reading.dates import ANY_ORDER, DAY_FIRST, MONTH_FIRST, YEAR_FIRST
from islib_core.data.reading.record import Record
from islib_core.data.reading.sheet import Sheet
from islib_core.data.reading.stamps import Stamps
from islib_core.errors import AmbiguousInput

_DAY = 86_400
_CLEARLY = 5


def date_orders(sheets: Sequence[Sheet], record: Record) -> list[str]:
    """Each sheet's order: by which dates exist, or else by the time line of all the sheets."""
    if record.options.date_order:
        return [record.options.date_order] * len(sheets)
    stamps = [Stamps.joined(sheet.stamps) if sheet.stamps else None for sheet in sheets]
    possible = [_possible(each) if each else [ANY_ORDER] for each in stamps]
    if any(len(orders) > 1 for orders in possible):
        dated = {at: each for at, each in enumerate(stamps) if each and each.example}
        undecided = {at: each for at, each in dated.items() if len(possible[at]) > 1}
        # Files that prove their own order speak for the others, unless they contradict each other.
        if not set.intersection(*(set(possible[at]) for at in dated)):
            dated = undecided
        shared = [
            order
            for order in possible[next(iter(undecided))]
            if all(order in possible[at] for at in dated)
        ]
        asker = sheets[next(iter(undecided))].body.record
        order = _choose(
            Stamps.joined(list(dated.values())), shared or [DAY_FIRST, MONTH_FIRST], asker
        )
        possible = [[order] if order in orders else orders for orders in possible]
    for sheet, (order, *_) in zip(sheets, possible, strict=True):
        if order != ANY_ORDER:
            record.decide(date_order=order)
            record.remember(date_order=order)
            sheet.body.record.note(f"Dates are written {order.replace('-', ' ')}.")
    return [orders[0] for orders in possible]


def _possible(stamps: Stamps) -> list[str]:
    """The orders that make a date of the most cells."""
    unread = {order: np.isnat(times).sum() for order, times in stamps.by_order.items() if order}
    fewest = min(unread.values(), default=0)
    return [order for order in unread if unread[order] == fewest] or [ANY_ORDER]


def _choose(stamps: Stamps, orders: list[str], record: Record) -> str:
    lines = {order: times[~np.isnat(times)] for order in orders for times in [stamps.under(order)]}
    orders = _best_time_lines(lines) if len(orders) > 1 else orders
    usual = record.options.usual_date_order
    if len(orders) > 1 and usual in orders:
        return str(usual)
    # Two-digit years come last unless the time line says otherwise.
    orders = [order for order in orders if order != YEAR_FIRST] or orders
    if len(orders) == 1 or np.array_equal(lines[DAY_FIRST], lines[MONTH_FIRST]):
        return orders[0]
    if stamps.example[:3].strip("0123456789").startswith("."):
        return DAY_FIRST
    raise _question(stamps, record)


def _question(stamps: Stamps, record: Record) -> AmbiguousInput:
    one, other = stamps.under(DAY_FIRST), stamps.under(MONTH_FIRST)
    row = np.argmax((one < other) | (one > other))
    days = [f"{day.day} {day:%B %Y}" for day in (one[row].item(), other[row].item())]
    return record.question(
        f"has dates such as '{stamps.example}', and its time line does not show whether it holds "
        f"{days[0]} or {days[1]}.",
        "date_order",
        {f"Day first: {days[0]}": DAY_FIRST, f"Month first: {days[1]}": MONTH_FIRST},
    )


def _best_time_lines(lines: dict[str, Times]) -> list[str]:
    """The orders left once those with a clearly more broken time line are ruled out."""
    turns, holes, unbroken = {}, {}, {}
    for order, times in lines.items():
        steps = np.diff(times) / np.timedelta64(1, "s")
        turns[order] = min((steps > 0).sum(), (steps < 0).sum())
        if turns[order]:
            steps = np.diff(np.sort(times)) / np.timedelta64(1, "s")
        steps = np.abs(steps[steps != 0])
        longest, usual = (steps.max(), np.median(steps)) if len(steps) else (1, 1)
        holes[order] = longest / usual
        unbroken[order] = longest <= 3 * max(usual, _DAY) and (
            usual < 100 * _DAY or len(lines) == 2
        )
    orders = [order for order in lines if not turns[order]] or list(lines)
    best = min((holes[order] for order in orders if unbroken[order]), default=np.inf)
    return [order for order in orders if holes[order] < _CLEARLY * best]
