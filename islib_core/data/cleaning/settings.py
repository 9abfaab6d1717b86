"""How to clean, and what the engineer has decided to leave out or leave alone."""

import operator
import re
from typing import Any, Literal

from pydantic import Field, field_validator

from islib_core.data.health.reasons import Reason
from islib_core.data.health.settings import OutlierSettings
from islib_core.data.periods import Period
from islib_core.settings import Settings

Comparison = Literal["<", "<=", ">", ">=", "=", "!="]
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_SECONDS = {"s": 1, "min": 60, "h": 3_600, "d": 86_400}


def period_seconds(period: str) -> int:
    """The length of a period written as "30s", "5min", "1h" or "1d"."""
    match = re.fullmatch(r"([1-9]\d{0,3})\s*(s|min|h|d)", period.strip().lower())
    if not match:
        raise ValueError("Write a whole number and a unit, such as 30s, 5min, 1h or 1d")
    return int(match[1]) * _SECONDS[match[2]]


class Condition(Settings):
    """Rows in which a tag, as it was read, compares so with a value. A missing cell never does."""

    tag: str = Field(title="Tag")
    comparison: Comparison = Field(title="Is")
    value: float | str = Field(title="Value", description="A number, or a text column's label.")
    note: str = Field("", title="Note")

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else f"{self.value:.10g}"
        return f"{self.tag} {self.comparison} {value}"


class Undo(Settings):
    """Do not do this to this tag."""

    tag: str
    reason: Reason


class CleanSettings(Settings):
    remove_codes: bool = Field(
        True,
        title="Treat codes and impossible values as missing",
        description="Numbers such as −200, −9999 or 6e30 that a historian writes in place of a "
        "reading. Zero is never a code.",
    )
    remove_frozen: bool = Field(
        True,
        title="Treat frozen readings as missing",
        description="A sensor that normally moves repeats one value. Set points, analysers that "
        "hold their result and tags resting at zero or at a limit do not count.",
    )
    remove_spikes: bool = Field(
        True,
        title="Treat spikes as missing",
        description="Up to three readings that leap far from their neighbours and come back.",
    )
    drop_dead_rows: bool = Field(
        True,
        title="Drop rows that no tag can use",
        description="Rows without a good reading, and rows in which most tags are frozen at once.",
    )
    frozen_rows: int = Field(
        20,
        ge=3,
        le=1_000_000,
        title="Frozen after (rows)",
        description="The shortest hold that can count as frozen. It must also be ten times as "
        "long as the tag's usual holds.",
    )
    spike_sigmas: float = Field(
        7.0,
        ge=4,
        le=100,
        title="Spike size (σ)",
        description="How many times its own noise a tag must leap. Higher marks fewer.",
    )
    most_missing: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Leave out a tag that lacks more than",
        description="The share of rows without a good reading, from 0 to 1. The target and "
        "slowly sampled tags always stay.",
    )
    fill_rows: int = Field(
        0,
        ge=0,
        le=100,
        title="Fill gaps of up to (rows)",
        description="Draws a straight line across a short gap. A longer gap stays wholly empty, "
        "and the target is never filled.",
    )
    hold_slow: bool | None = Field(
        None,
        title="Hold slow tags between readings",
        description="Repeats the last reading of a tag that is logged less often than the rest. "
        "Automatic does so when most tags are, as in a log of changes. Never the target.",
    )
    period: str = Field(
        "",
        title="Resample to",
        description="A common period, such as 30s, 5min, 1h or 1d. Each new row is the mean of "
        "the period that ends at its time. Leave it empty to keep the rows as they are.",
    )
    smoothing_rows: int = Field(
        1,
        ge=1,
        le=1_000,
        title="Moving average (rows)",
        description="Filters noise from the inputs, using past rows only. 1 is no filter.",
    )
    scaling: Literal["none", "z-score", "min-max"] = Field(
        "none",
        title="Scaling",
        description="Models scale for themselves, so this is only for use of the cleaned table "
        "elsewhere. The target stays in its own unit.",
    )
    lab_delay_minutes: float = Field(
        0.0,
        ge=0,
        le=43_200,
        title="Laboratory delay (min)",
        description="How long after the sample was drawn the target's result is stamped. Each "
        "result is moved back to the inputs of that moment.",
    )
    lab_repeats: bool = Field(
        False,
        title="Use each laboratory result once",
        description="For a target that the historian repeats on every row until the next result. "
        "Only the rows in which it changes count as readings.",
    )
    excluded_tags: tuple[str, ...] = Field(
        (), title="Leave out these tags", description="Labels, spare sensors, other units' tags."
    )
    missing_codes: tuple[float, ...] = Field(
        (), title="Further missing-value codes", description="Missing wherever they appear."
    )
    outliers: OutlierSettings | None = Field(
        None, title="Remove outliers", description="The test whose outliers are removed, if any."
    )
    excluded_periods: tuple[Period, ...] = Field(
        (), title="Excluded periods", description="Their rows are dropped."
    )
    conditions: tuple[Condition, ...] = Field(
        (), title="Excluding conditions", description="Rows that meet any of them are dropped."
    )
    excluded_rows: tuple[int, ...] = Field(
        (), title="Wrong entries", description="Rows to drop, by their number in the file."
    )
    undone: tuple[Undo, ...] = Field(
        (), title="Undone", description="Changes that are not to be made to a tag."
    )

    @field_validator("period")
    @classmethod
    def _is_a_period(cls, period: str) -> str:
        if period:
            period_seconds(period)
        return period

    @field_validator("outliers", mode="before")
    @classmethod
    def _test_by_name(cls, outliers: Any) -> Any:
        return {"test": outliers} if isinstance(outliers, str) else outliers

    @property
    def for_laboratory(self) -> bool:
        return bool(self.lab_delay_minutes or self.lab_repeats)

    def applies(self, tag: str, reason: Reason) -> bool:
        """Whether a change for this reason is switched on, and not undone for this tag."""
        switches = {
            Reason.CODE: self.remove_codes,
            Reason.IMPOSSIBLE: self.remove_codes,
            Reason.FROZEN: self.remove_frozen,
            Reason.SPIKE: self.remove_spikes,
        }
        undone = any(undo.tag == tag and undo.reason == reason for undo in self.undone)
        return switches.get(reason, True) and not undone

    def toggled(self, tag: str, reason: Reason) -> tuple[Undo, ...]:
        """`undone` with this change added, or taken out if it is there."""
        undo = Undo(tag=tag, reason=reason)
        others = tuple(each for each in self.undone if each != undo)
        return others if undo in self.undone else (*others, undo)
