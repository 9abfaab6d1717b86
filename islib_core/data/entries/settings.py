"""How entries are checked, and what the engineer decided about each flagged one."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from islib_core.settings import Settings

Method = Literal["relations", "fisher"]
FisherRule = Literal["boxplot", "sigma"]
Decision = Literal["open", "confirmed", "dismissed"]


class EntrySettings(Settings):
    """How to look for wrong entries."""

    method: Method = Field(
        "relations",
        title="Method",
        description="'relations' learns how the columns follow from each other and flags the cell "
        "that breaks the pattern. 'fisher' is the published score, which sees only gross errors.",
    )
    excluded_tags: tuple[str, ...] = Field(
        (),
        title="Columns to leave out",
        description="They are neither checked nor checked against.",
    )
    label: str | None = Field(
        None,
        title="Column of known wrong entries",
        description="If the wrong entries are known, the column that marks them. It is used only "
        "to measure precision and recall.",
    )
    limit: float = Field(
        6.0,
        ge=3,
        le=100,
        title="Limit",
        description="How far a cell may lie from its expected value, in multiples of the usual "
        "scatter. A higher limit flags fewer entries.",
    )
    fisher_rule: FisherRule = Field(
        "boxplot",
        title="Rule for the Fisher score",
        description="'boxplot' flags scores more than 1.5 interquartile ranges under the first "
        "quartile. 'sigma' flags scores under the mean less one standard deviation.",
    )


class EntryChoices(Settings):
    """The engineer's verdicts, by each entry's row number in its file."""

    confirmed: tuple[int, ...] = Field(
        (), title="Confirmed entries", description="Rows that are wrong."
    )
    dismissed: tuple[int, ...] = Field(
        (), title="Dismissed entries", description="Rows that were flagged, but are right."
    )
    leave_out: bool = Field(
        True,
        title="Leave confirmed entries out",
        description="Drop the confirmed rows before cleaning, regions and models.",
    )

    def deciding(self, rows: Iterable[int], decision: Decision) -> Self:
        """A copy in which these rows have this decision."""
        chosen = {int(row) for row in rows}
        verdicts = {"confirmed": set(self.confirmed), "dismissed": set(self.dismissed)}
        return self.changed(
            **{
                name: sorted(held | chosen if name == decision else held - chosen)
                for name, held in verdicts.items()
            }
        )
