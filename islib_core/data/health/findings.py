"""Running every check on every tag."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from islib_core.data.health.codes import missing_codes, possible_limit
from islib_core.data.health.flags import Flag, Stretches, blanked, shared_by_most, skipping
from islib_core.data.health.frozen import LEAST_FROZEN_ROWS, find_holds
from islib_core.data.health.pace import Pace
from islib_core.data.health.reasons import Reason
from islib_core.data.health.resolution import is_discrete
from islib_core.data.health.spikes import SPIKE_SIGMAS, find_spikes
from islib_core.data.health.witnesses import Witnesses
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Ints, Mask, runs
from islib_core.numerics.parallel import thread_map
from islib_core.progress import SILENT, Progress


@dataclass(frozen=True)
class NonReadings:
    """A tag's missing-value codes, and the size from which its values are impossible."""

    codes: tuple[float, ...]
    limit: float

    def among(self, values: Floats) -> Mask:
        return (np.abs(values) >= self.limit) | (values[..., None] == self.codes).any(axis=-1)

    def flags(self, values: Floats) -> tuple[Flag, ...]:
        flags = [
            Flag.of(Reason.CODE, f"{code:g} stands for no reading", values == code)
            for code in self.codes
        ]
        if _largest(values) >= self.limit:
            cells = np.abs(values) >= self.limit
            why = f"no instrument reads {_largest(values):.2g}"
            flags.append(Flag.of(Reason.IMPOSSIBLE, why, cells))
        return tuple(flag for flag in flags if flag.count)


@dataclass(frozen=True)
class Finding:
    """What the checks found in one tag.

    Attributes:
        readings: Cells that held a number, flagged ones included.
        resting: Cells in long holds that are real, as at zero or at a limit. They always stay.
    """

    flags: tuple[Flag, ...]
    readings: int
    resting: Stretches
    pace: Pace
    discrete: bool

    def count(self, *reasons: Reason) -> int:
        return sum(flag.count for flag in self.flags if flag.reason in reasons)


def find_non_readings(
    table: TagTable,
    skipped: Mask | None = None,
    given: Collection[float] = (),
    *,
    progress: Progress = SILENT,
) -> dict[str, NonReadings]:
    """Each tag's codes and impossible size. Nothing is learned from `skipped` rows.

    A code that is plain in one tag is looked for in all: in the rest it may be rare, or turn up
    only in new data. Codes that are `given` hold for every tag.
    """

    def alone(tag: str) -> tuple[NonReadings, float, float]:
        values = skipping(table.column(tag), skipped)
        limit = possible_limit(values)
        values = blanked(values, NonReadings(tuple(given), limit).flags(values))
        found = NonReadings(missing_codes(values), limit)
        values = blanked(values, found.flags(values))
        return (
            found,
            np.fmin.reduce(values, initial=np.inf),
            np.fmax.reduce(values, initial=-np.inf),
        )

    each = thread_map(alone, table.tags, progress, "Looking for missing-value codes")
    first = dict(zip(table.tags, each, strict=True))
    shared = {code for found, _, _ in first.values() for code in found.codes}

    def together(tag: str) -> NonReadings:
        found, low, high = first[tag]
        codes = {*given, *found.codes}
        codes |= {code for code in shared if _out_of_reach(code, low, high)}
        if any(low <= code <= high for code in shared - codes):
            values = skipping(table.column(tag), skipped)
            codes.update(missing_codes(blanked(values, found.flags(values)), shared))
        return NonReadings(tuple(sorted(codes)), found.limit)

    return {tag: together(tag) for tag in table.tags}


def inspect_tags(
    table: TagTable,
    non_readings: Mapping[str, NonReadings],
    skipped: Mask | None = None,
    *,
    frozen_rows: int = LEAST_FROZEN_ROWS,
    spike_sigmas: float = SPIKE_SIGMAS,
    progress: Progress = SILENT,
) -> dict[str, Finding]:
    """Check each tag for codes and impossible values, then frozen stretches, then spikes."""
    starts = table.starts

    def inspect(tag: str) -> Finding:
        values = skipping(table.column(tag), skipped)
        readings, pace = len(values) - int(np.count_nonzero(np.isnan(values))), Pace.of(values)
        flags = non_readings[tag].flags(values)
        values = blanked(values, flags)
        discrete, resting = is_discrete(values), np.zeros(0, dtype=bool)
        if not discrete:
            holds = find_holds(values, frozen_rows)
            resting = holds.resting
            frozen = Flag.of(Reason.FROZEN, "a moving sensor repeats one value", holds.frozen)
            spikes = find_spikes(blanked(values, [frozen]), starts, spike_sigmas)
            flags += (frozen, Flag.of(Reason.SPIKE, "leaps away and comes straight back", spikes))
        flags = tuple(flag for flag in flags if flag.count)
        return Finding(flags, readings, Stretches(*runs(resting)), pace, discrete)

    found = thread_map(inspect, table.tags, progress, "Checking tags")
    return _cross_checked(table, non_readings, dict(zip(table.tags, found, strict=True)), skipped)


def _cross_checked(
    table: TagTable,
    non_readings: Mapping[str, NonReadings],
    findings: dict[str, Finding],
    skipped: Mask | None,
) -> dict[str, Finding]:
    """Withdraw the spikes and frozen stretches that related tags show to be the plant's doing."""
    doubted = [tag for tag, found in findings.items() if found.count(Reason.SPIKE, Reason.FROZEN)]
    if not doubted:
        return findings
    measured = [tag for tag, found in findings.items() if not found.discrete]

    def readings(tag: str, rows: Ints) -> Floats:
        values = table.column(tag)[rows]
        if findings[tag].count(Reason.CODE, Reason.IMPOSSIBLE):
            values[non_readings[tag].among(values)] = np.nan
        return values if skipped is None else skipping(values, skipped[rows])

    witnesses = Witnesses(measured, len(table), readings)
    spikes = [
        flag for tag in doubted for flag in findings[tag].flags if flag.reason == Reason.SPIKE
    ]
    # What strikes most tags in the same row is the historian, so they cannot vouch for each other.
    glitches = shared_by_most(len(table), spikes, len(measured))

    def checked(tag: str) -> Finding:
        flags, resting = [], findings[tag].resting
        for flag in findings[tag].flags:
            if flag.reason == Reason.SPIKE:
                flag = flag.only(~witnesses.saw_leaps(tag, flag) | glitches[flag.starts])
            elif flag.reason == Reason.FROZEN:
                held = witnesses.saw_standstills(tag, flag)
                flag, resting = flag.only(~held), resting.joined(flag.only(held))
            flags.append(flag)
        return replace(findings[tag], flags=tuple(f for f in flags if f.count), resting=resting)

    return findings | {tag: checked(tag) for tag in doubted}


def _largest(values: Floats) -> float:
    return max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))


def _out_of_reach(code: float, low: float, high: float) -> bool:
    """Whether a tag that ranges from `low` to `high` could not drift to `code`, even in a fault."""
    if code < 0:
        return code <= -99 and (low >= 0 or low - code > 3 * (high - low))
    return code > 10 * max(abs(low), abs(high))
