"""The read options. Each one left unset is worked out from the file."""

from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from islib_core.settings import Settings

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]
Layout = Literal["wide", "long", "side-by-side"]
Separator = Literal["comma", "semicolon", "tab", "bar", "spaces"]


class ReadOptions(Settings):
    """Corrections to what the reader works out by itself."""

    sheet: str | None = Field(None, title="Sheet", description="The sheet that holds the data.")
    encoding: str | None = Field(
        None, title="Text encoding", description="Such as utf-8, utf-16, cp1252 or cp1251."
    )
    separator: Separator | None = Field(
        None, title="Separator", description="What stands between the cells of a line."
    )
    decimal: DecimalMark | None = Field(
        None, title="Decimal mark", description="Point for 1,234.5 and comma for 1.234,5."
    )
    header_row: int | None = Field(
        None,
        ge=0,
        le=500,
        title="Row of tag names",
        description="Counted from 1, as in a spreadsheet. 0 means that the file has no names.",
    )
    layout: Layout | None = Field(
        None,
        title="Layout",
        description="Wide: a column per tag. Long: a row per reading, with its tag's name. "
        "Side by side: each tag has a time column of its own.",
    )
    transposed: bool | None = Field(
        None, title="Tags run across", description="Each line of the file is a tag, not a sample."
    )
    time_column: str | None = Field(
        None,
        title="Time column",
        description="The column that holds the time, or 'none' to number the rows instead.",
    )
    date_order: DateOrder | None = Field(
        None, title="Date order", description="Day first reads 03/04/2024 as 3 April."
    )
    time_zone: str | None = Field(
        None,
        title="Time zone",
        description="The plant's zone, such as Europe/Madrid. It puts the repeated autumn hour in "
        "its true order.",
    )
    spread_times: bool | None = Field(
        None,
        title="Restore lost seconds",
        description="Spread rows that share a minute evenly over that minute.",
    )
    hold_values: bool | None = Field(
        None,
        title="Empty means unchanged",
        description="For exports with a row per change: an empty cell repeats the last reading.",
    )
    use_quality: bool | None = Field(
        None,
        title="Apply quality columns",
        description="Treat a reading as missing when its quality or status is not good.",
    )
    good_quality: str | None = Field(
        None,
        title="Good quality codes",
        description="The codes or words that mark a good reading, with commas between them.",
    )
    numeric_tags: tuple[str, ...] = Field(
        (), title="Read as numbers", description="Columns that are tags, whatever they look like."
    )
    text_tags: tuple[str, ...] = Field(
        (), title="Read as text", description="Columns that are labels, such as a batch number."
    )
    usual_date_order: DateOrder | None = Field(
        None,
        title="Usual date order",
        description="Used only for a file whose own dates do not show their order.",
    )
    usual_decimal: DecimalMark | None = Field(
        None,
        title="Usual decimal mark",
        description="Used only for a file whose own numbers do not show their decimal mark.",
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except (LookupError, UnicodeError):
            raise ValueError("Name a text encoding, such as utf-8 or cp1252") from None
        return name

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            ZoneInfo(name or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("Name a time zone, such as Europe/Madrid or UTC") from None
        return name
