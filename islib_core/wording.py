"""Numbers and lists as they stand in sentences and tables for people."""

from collections.abc import Sequence


def percent(share: float) -> str:
    """A share, never rounded to none or all when it is neither."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{round(100 * share, 1):g}%"


def number(value: float) -> str:
    """Three significant digits, without an exponent for ordinary plant values."""
    return f"{value:,.0f}" if 1e3 <= abs(float(f"{value:.3g}")) < 1e9 else f"{value:.3g}"


def joined(parts: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
