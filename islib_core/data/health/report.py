"""The health of every tag, for an engineer to read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.health.availability import availability
from islib_core.data.health.correlation import correlation_of, most_related
from islib_core.data.health.duplicates import find_duplicates
from islib_core.data.health.findings import Finding, find_non_readings, inspect_tags
from islib_core.data.health.flags import blanked, readings_of, skipping
from islib_core.data.health.reasons import Reason
from islib_core.data.intake import Data, as_table
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Floats, Mask, spread
from islib_core.numerics.parallel import thread_map
from islib_core.progress import SILENT, Progress

GOOD = "good"
_SPARKLINE_POINTS = 60
_SAMPLE_ROWS = 20_000
_SAMPLE_CELLS = 3_000_000
_MOST_RELATED = 40
_WORTH_TELLING = 0.02
_WORDING = {
    "empty": "empty",
    "constant": "constant",
    "slow": "slowly sampled",
    "frozen": "frozen at times",
    "codes": "with missing-value codes",
}


@dataclass(frozen=True, eq=False, repr=False)
class Health:
    """What the data looks like before anything is changed.

    Attributes:
        tags: By tag: `condition` in words; `trend`, a sparkline; `unit`; `minimum` and `maximum`
            of its good readings; the shares of rows `missing`, `frozen` and `resting`; counts of
            `bad_states`, `codes` (impossible values included) and `spikes`; the commonest
            `bad_state`; and the tag that it is the `same_as`.
        trouble: By tag, worst first: the share of rows without a good reading.
        availability: Spans of time × tags, each a `State`.
        correlation: Between the tags that move. `related` is the part of it that is worth drawing.
        duplicates: Groups of tags that say the same thing.
    """

    tags: pd.DataFrame
    trouble: pd.Series
    availability: pd.DataFrame
    correlation: pd.DataFrame
    related: pd.DataFrame
    duplicates: list[tuple[str, ...]]
    summary: str
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Health: {self.summary}>"

    def spares(self, target: str | None, gone: Collection[str] = ()) -> list[str]:
        """All but the healthiest input of each group of duplicates, of those not already `gone`."""
        groups = [
            [tag for tag in group if tag != target and tag not in gone] for group in self.duplicates
        ]
        return [tag for group in groups for tag in sorted(group, key=self.trouble.get)[1:]]


def assess(
    data: Data,
    findings: Mapping[str, Finding] | None = None,
    skipped: Mask | None = None,
    *,
    progress: Progress = SILENT,
) -> Health:
    """Describe every tag. Give a cleaning's `findings` and `excluded` rows to describe its view."""
    table = as_table(data)
    if not len(table) or not table.tags:
        raise DataError("The table has no numeric readings.")
    found = findings or inspect_tags(table, find_non_readings(table, skipped), skipped)
    rows = np.arange(len(table)) if skipped is None else np.flatnonzero(~skipped)
    sampled = rows[spread(len(rows), min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // len(found), 500)))]

    def describe(tag: str) -> tuple[dict[str, Any], Floats]:
        good = blanked(skipping(table.column(tag), skipped), found[tag].flags)
        return _record(table, tag, found[tag], good, len(rows)), good[sampled]

    described = zip(progress.track(found, "Describing"), thread_map(describe, found), strict=True)
    records, columns = zip(*(each for _, each in described), strict=True)
    tags = pd.DataFrame(records, pd.Index(list(found), name="tag"))
    sample = pd.DataFrame(np.column_stack(columns), columns=tags.index.rename(None))
    sample = sample.loc[:, sample.min() < sample.max()]
    correlation = correlation_of(sample)
    duplicates = find_duplicates(sample.to_numpy(), list(sample), correlation.to_numpy())
    same_as = {tag: group[0] for group in duplicates for tag in group[1:]}
    tags["same_as"] = [same_as.get(tag, "") for tag in found]
    trouble = tags.pop("trouble").sort_values(ascending=False, kind="stable")
    notes = [f"Correlations are from {len(sampled):,} rows spread over the period."]
    return Health(
        tags,
        trouble,
        availability(table, found, skipped),
        correlation,
        most_related(correlation, _MOST_RELATED),
        duplicates,
        _summary(tags),
        tuple(notes if len(sampled) < len(rows) else ()),
    )


def _record(table: TagTable, tag: str, finding: Finding, good: Floats, rows: int) -> dict[str, Any]:
    readings, states = readings_of(good), table.bad_states.get(tag, {})
    record = {
        "trend": _sparkline(good),
        "unit": table.units.get(tag, ""),
        "minimum": readings.min() if len(readings) else np.nan,
        "maximum": readings.max() if len(readings) else np.nan,
        "missing": 1 - finding.readings / rows,
        "bad_states": sum(states.values()),
        "bad_state": max(states, key=states.__getitem__, default=""),
        "codes": finding.count(Reason.CODE, Reason.IMPOSSIBLE),
        "frozen": finding.count(Reason.FROZEN) / rows,
        "resting": finding.resting.count / rows,
        "spikes": finding.count(Reason.SPIKE),
        "trouble": 1 - len(readings) / (finding.readings if finding.pace.slow else rows),
    }
    return {"condition": _condition(record, finding), **record}


def _sparkline(values: Floats) -> list[float]:
    """The mean of each stretch of rows, level through the stretches that have no reading."""
    present = ~np.isnan(values)
    starts = spread(len(values) + 1, _SPARKLINE_POINTS + 1)[:-1]
    counts = np.add.reduceat(present, starts, dtype=int)
    read = np.flatnonzero(counts)
    means = np.add.reduceat(np.where(present, values, 0), starts)[read] / counts[read]
    latest = np.searchsorted(read, np.arange(len(starts)), side="right") - 1
    return means[np.maximum(latest, 0)].tolist() if len(read) else []


def _condition(record: Mapping[str, Any], finding: Finding) -> str:
    if record["trouble"] == 1:
        return "empty"
    troubles = {
        "constant": record["minimum"] == record["maximum"],
        "frozen": record["frozen"],
        "codes": finding.count(Reason.CODE),
        "impossible values": finding.count(Reason.IMPOSSIBLE),
        "gaps": record["missing"] > _WORTH_TELLING and not finding.pace.slow,
        "spikes": record["spikes"],
        "slow": finding.pace.slow,
    }
    return ", ".join(name for name, found in troubles.items() if found) or GOOD


def _summary(tags: pd.DataFrame) -> str:
    counts = tags["condition"].str.split(", ").explode().value_counts()
    good = counts.get(GOOD, 0)
    if good == len(tags):
        return f"All {good:,} tags look healthy." if good > 1 else "The tag looks healthy."
    parts = [
        f"{count:,} {_WORDING.get(name, f'with {name}')}"
        for name, count in counts.items()
        if name != GOOD
    ]
    return f"{good:,} of {len(tags):,} tags look healthy; {', '.join(parts)}."
