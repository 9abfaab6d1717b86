"""Slips of the keyboard, and what a number was before each of them."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

_DIGITS = "0123456789"


class Undoing(NamedTuple):
    """A value that one slip turns into what was typed. `surprise` is −log of that slip's chance."""

    value: float
    slip: str | None
    surprise: float


def nearest_undoings(typed: float, decimals: int, expected: float, most: int) -> list[Undoing]:
    """The numbers one slip away from `typed` that are nearest to `expected`, nearest first."""
    sign = -1 if typed < 0 else 1
    shortest = f"{abs(typed):.{decimals + 2}f}".rstrip("0")
    padded = shortest.ljust(shortest.index(".") + decimals + 1, "0")
    found = [(-typed, "wrong sign", 3)]
    found += [
        (float(f"{typed * 10.0**places:.14g}"), "misplaced decimal point", 20)
        for places in (-3, -2, -1, 1, 2, 3)
    ]
    # Trailing zeros may or may not have been typed.
    for text in dict.fromkeys([shortest.rstrip("."), padded.rstrip(".")]):
        found += [
            (sign * float(before), slip, ways)
            for before, slip, ways in _edits(text)
            if before.strip(".")
        ]
    found.sort(key=lambda each: (abs(each[0] - expected), each[2]))
    nearest: dict[float, Undoing] = {}
    for value, slip, ways in found:
        # What was meant has no more decimals than the rest of its column, if that is rounded.
        fits = round(value, decimals) == value or round(typed, decimals + 3) != typed
        if fits and value != typed and value not in nearest:
            nearest[value] = Undoing(value, slip, log(ways))
            if len(nearest) == most:
                break
    return list(nearest.values())


def _edits(text: str) -> Iterator[tuple[str, str, int]]:
    """Each text before a slip, the slip's name, and in how many ways such a slip can be made."""
    places = [place for place, character in enumerate(text) if character != "."]
    count = len(places)
    for order, place in enumerate(places):
        head, digit, tail = text[:place], text[place], text[place + 1 :]
        doubled = digit == "0" or head.endswith(digit)
        yield head + tail, "extra digit", (2 if doubled else 10) * count
        yield from ((head + other + tail, "wrong digit", 18 * count) for other in _DIGITS)
        if order:
            left = places[order - 1]
            swapped = text[:left] + digit + text[left + 1 : place] + text[left] + tail
            yield swapped, "swapped digits", count
    for place in range(len(text) + 1):
        for digit in _DIGITS:
            yield text[:place] + digit + text[place:], "missing digit", count + 1
    if "." not in text:
        yield from ((f"{text}.{digit}", "missing digit", count + 1) for digit in _DIGITS)
