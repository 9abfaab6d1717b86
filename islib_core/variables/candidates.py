"""From all of a table's tags to those that are worth searching, with the reason for each cut."""

from dataclasses import dataclass

import numpy as np

from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.progress import Progress
from islib_core.variables.redundancy import IDENTICAL, copies_of, redundant_for
from islib_core.variables.screening import screen
from islib_core.variables.settings import VariableSettings
from islib_core.variables.usable_rows import sparse_tags

SCREENED_OUT = "screened out"
# The moments grow with the square of tags × lags.
_MOST_INPUTS = 1_600


@dataclass(frozen=True)
class Candidates:
    """The tags to search, in the table's order.

    Attributes:
        left_out: Why each of the other tags is not searched.
        duplicates: Each duplicate sensor, with the tag that stands for it.
        copies: The tags that repeat the target, whether or not they are searched.
    """

    tags: list[str]
    left_out: dict[str, str]
    duplicates: dict[str, str]
    copies: tuple[str, ...]
    notes: list[str]


def most_searched(settings: VariableSettings) -> int:
    """How many tags a search takes before they are screened."""
    return min(settings.most_tags, _MOST_INPUTS // (settings.max_lag + 1))


def find_candidates(
    table: TagTable, target: str, tags: list[str], settings: VariableSettings, progress: Progress
) -> Candidates:
    """Set aside sparse tags, copies of the target and duplicates, and screen a wide table."""
    rows = np.flatnonzero(~np.isnan(table.column(target)) & (table.history >= settings.max_lag))
    forced = settings.forced_tags
    left_out: dict[str, str] = {}
    notes = []

    def leave_out(reasons: dict[str, str]) -> list[str]:
        """Set these aside, except forced tags, and unless nothing would be left."""
        nonlocal tags
        gone = {tag: reason for tag, reason in reasons.items() if tag not in forced}
        if len(gone) == len(tags):
            return []
        left_out.update(gone)
        tags = [tag for tag in tags if tag not in gone]
        return list(gone)

    if sparse := leave_out(dict.fromkeys(sparse_tags(table, tags, rows), "mostly missing")):
        notes.append(f"Left out as mostly missing: {listed(sparse)}.")

    copies = copies_of(table, target, tags, settings.max_lag)
    leave_out({tag: "copy of the target" for tag, (_, r) in copies.items() if r >= IDENTICAL})
    notes += [_copy_note(table, tag, *copies[tag], tag in left_out) for tag in list(copies)[:10]]

    if len(tags) > (most := most_searched(settings)):
        progress.update(0.1, f"Screening {len(tags):,} tags")
        ranked = screen(table, target, tags, rows, settings.max_lag, progress.part(0.1, 0.9))
        leave_out(dict.fromkeys(ranked[most:], SCREENED_OUT))
        notes.append(
            f"Screening kept {len(tags):,} of {len(ranked):,} tags for the search: those that best "
            "explain the target together, or alone, on a sample of rows. Force a tag to keep it."
        )

    duplicates = redundant_for(table, target, tags, rows, forced)
    if leave_out({twin: f"duplicate of {kept}" for twin, kept in duplicates.items()}):
        twin, kept = next(iter(duplicates.items()))
        more = f", and likewise for {len(duplicates) - 1} more" if len(duplicates) > 1 else ""
        notes.append(f"Duplicate sensors are grouped: '{kept}' stands for '{twin}'{more}.")
    return Candidates(tags, left_out, duplicates, tuple(copies), notes)


def _copy_note(table: TagTable, tag: str, delay: int, correlation: float, left_out: bool) -> str:
    later = f" {table.sampling.duration(delay)} later" if delay else ""
    advice = (
        "It is left out, because a model fed with it would follow a failing sensor; force it if it "
        "is an independent measurement."
        if left_out
        else "Forbid it if it is calculated from the target."
    )
    return (
        f"'{tag}' looks like a copy of the target{later} (correlation {correlation:.5f}). {advice}"
    )
