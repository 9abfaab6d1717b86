"""How one date is spelled, as the formats that parse every date spelled like it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
ANY_ORDER = ""

# How the month's name starts in English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTHS = {
    "Jan": "jan|jän|ene|gen",
    "Feb": "feb|fev|fév",
    "Mar": "mar|mär|mrz|maa|mrt",
    "Apr": "apr|abr|avr",
    "May": "may|mai|mag|mei",
    "Jun": "jun|juin|giu",
    "Jul": "jul|juil|lug",
    "Aug": "aug|ago|aoû|aou",
    "Sep": "sep|set",
    "Oct": "oct|okt|out|ott",
    "Nov": "nov",
    "Dec": "dec|dez|déc|dic",
}
_MONTH = re.compile("|".join(f"(?P<{name}>{start})" for name, start in _MONTHS.items()), re.I)
_WORD = r"[^\W\d_]{3,10}"
_GAP = r"(?:st|nd|rd|th)?(?: de |[-/.,\s年月]{1,2})"
_CLOCK = (
    r"(?P<hour>\d{1,2})(?:(?P<colon>[:.h-])\d\d(?P<seconds>[:.-]\d\d(?P<fraction>[.,:]\d+)?)?)?"
    r"(?:(?P<pad>\s?)(?P<half>[AaPp]\.?\s?[Mm]\.?))?"
)
_ZONE = r"(?P<zone>\s?(?:Z|[A-Z]{3,4}))?(?P<gap3>\s?)(?P<offset>[-+]\d\d(?::?\d\d)?)?"
CLOCK = re.compile(r"\d{1,2}(?::\d\d(?::\d\d)?|\.\d\d\.\d\d)(?:[.,:]\d+)?(?:\s?[AaPp]\.?[Mm]\.?)?")
_DATE = re.compile(
    rf"(?P<weekday>{_WORD}\.?,?\s+)??(?P<a>\d{{1,2}}|\d{{4}}|{_WORD})(?P<gap1>{_GAP})"
    rf"(?P<b>\d{{1,2}}|{_WORD})(?P<gap2>{_GAP})(?P<c>\d{{4}}|\d{{1,2}})"
    rf"(?P<end>[.日]?)(?:(?P<join>T| at |[\s,_:-]{{1,3}}){_CLOCK}{_ZONE})?"
)
_PACKED = re.compile(
    r"(?:(?:19|20)\d\d[01]\d[0-3]\d|\d\d[A-Za-z]{3}(?P<sas>\d{4}|\d\d(?=:)))"
    rf"(?:(?P<join>[T_ :-]?)(?:(?P<packed>\d{{4}}(?:\d\d)?)|{_CLOCK}){_ZONE})?"
)
# A clock that stands before the date or before its year, as in "Thu Mar 14 10:00:00 2024".
_EARLY_CLOCK = re.compile(
    r"^(|.* )(\d\d?:\d\d(?::\d\d)?(?: [AP]M)?),? (\d{4}|\d+[-/.]\w+[-/.]\d+)$"
)


@dataclass(frozen=True)
class DateSpelling:
    """A format for each order that the date may be in, to use after the regex `swaps`."""

    formats: dict[str, str]
    swaps: dict[str, str] = field(default_factory=dict)
    has_clock: bool = False
    offset: str | None = None
    end_of_day: bool = False


@lru_cache(maxsize=1024)
def date_spelling(text: str) -> DateSpelling | None:
    """The spelling of a date with or without a time of day, or None for any other text."""
    swaps: dict[str, str] = {}
    if early := _EARLY_CLOCK.match(text):
        text, swaps[_EARLY_CLOCK.pattern] = early.expand(r"\1\3 \2"), "${1}${3} ${2}"
    if found := _DATE.fullmatch(text):
        dates = _date_formats(found, swaps)
    elif found := _PACKED.fullmatch(text):
        dates = {ANY_ORDER: {0: "%Y%m%d", 2: "%d%b%y", 4: "%d%b%Y"}[len(found["sas"] or "")]}
    if not found or not dates:
        return None
    if found["join"] is None:
        return DateSpelling(dates, swaps)
    # "12 05 2024 7" is four numbers, not a date and an hour.
    if found["hour"] and not (found["colon"] or found["half"]):
        return None
    clock = found["join"] + _clock_format(found, swaps) + (found["zone"] or "") + found["gap3"]
    offset = found["offset"] or (
        "+00:00" if (found["zone"] or "").strip() in ("Z", "UTC") else None
    )
    if found["offset"]:
        clock += "%#z"
    formats = {order: date + clock for order, date in dates.items()}
    return DateSpelling(formats, swaps, True, offset, found["hour"] == "24")


def _date_formats(found: re.Match[str], swaps: dict[str, str]) -> dict[str, str]:
    first, second, third = found["a"], found["b"], found["c"]
    year = "%Y" if len(third) == 4 else "%y"
    month = "%m"
    if name := next((part for part in (first, second) if not part.isdigit()), None):
        known = _MONTH.match(name)
        if not known or not (first.isdigit() or second.isdigit()):
            return {}
        month, swaps[name] = "%b", str(known.lastgroup)
    if len(first) == 4 and first.isdigit():
        orders = {ANY_ORDER: ("%Y", month, "%d")} if len(third) < 4 else {}
    elif len(third) == 1:
        orders = {}
    elif name:
        orders = {ANY_ORDER: (month, "%d", year) if name == first else ("%d", month, year)}
    else:
        orders = {DAY_FIRST: ("%d", month, year), MONTH_FIRST: (month, "%d", year)}
        if year == "%y":
            orders[YEAR_FIRST] = (year, month, "%d")
    return {
        order: f"{found['weekday'] or ''}{a}{found['gap1']}{b}{found['gap2']}{c}{found['end']}"
        for order, (a, b, c) in orders.items()
    }


def _clock_format(found: re.Match[str], swaps: dict[str, str]) -> str:
    if packed := found.groupdict().get("packed"):
        return "%H%M%S"[: len(packed)]
    colon = found["colon"] or ":"
    clock = f"{'%I' if found['half'] else '%H'}{colon}%M"
    if not found["colon"]:
        swaps[r"(\d)(\D*)$"] = "${1}:00${2}"
    if found["hour"] == "24":
        swaps[re.escape(f"{found['join']}24{colon}00")] = f"{found['join']}00{colon}00"
    if found["seconds"]:
        clock += f"{found['seconds'][0]}%S"
    if fraction := found["fraction"]:
        clock += "%.f"
        if fraction[0] != ".":
            swaps[rf"{fraction[0]}(\d+)(\D*| ?[-+].*)$"] = ".${1}${2}"
    if half := found["half"]:
        swaps[re.escape(half)] = f"{half[0].upper()}M"
        clock += f"{found['pad']}%p"
    return clock
