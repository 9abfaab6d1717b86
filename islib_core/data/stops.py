"""Recognising a stopped plant: most of its flow-like tags read near zero at once."""

import re
from collections.abc import Mapping
from math import ceil

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Mask, spread
from islib_core.settings import Settings

NEAR_ZERO = 0.05
"""The share of its running level under which a tag reads "near zero"."""

_SAMPLE = 8_192
_WITNESSES = 20
_GLITCHES = 5
_FLOW_NAME = re.compile(
    r"flow|power|current|speed|throughput|vaz[aã]o|caudal|(?<![a-z])f[itrq]{1,2}c?[-_ .]?\d",
    re.IGNORECASE,
)
_FLOW_UNIT = re.compile(r"(t|kg|lb|[ns]?m[3³]|l|bbl)/(s|min|h|d)|[km]w|a|rpm|gpm", re.IGNORECASE)


class StopRule(Settings):
    """A row is stopped when `needed` tags are within their `limits` of zero.

    `witnesses` are other tags, which tell a stopped plant from a dead feed. `usual` holds the
    tags' running ranges, which tell it from failed meters. The empty rule never fires.
    """

    limits: tuple[tuple[str, float], ...] = ()
    needed: int = 2
    witnesses: tuple[str, ...] = ()
    usual: tuple[tuple[str, float, float], ...] = ()

    @property
    def tags(self) -> list[str]:
        return [tag for tag, _ in self.limits]

    def idle(self, table: TagTable) -> Mask:
        """Rows with enough tags near zero, whether the plant stopped or its instruments did."""
        return self._at_zero(table) >= self.needed

    def contradicted(self, table: TagTable) -> Mask:
        """Idle rows in which the rest of the plant runs on: over four in five tags read as usual.

        Those tags must also be no fewer than the ones at zero.
        """
        at_zero = self._at_zero(table)
        rows = np.flatnonzero(at_zero >= self.needed)
        read, usual = np.zeros((2, len(rows)), dtype=np.int32)
        limits = dict(self.limits)
        for tag, low, high in self.usual:
            if tag in table.tags:
                values = table.column(tag)[rows]
                clear = np.abs(values) > limits.get(tag, 0)
                read += clear
                usual += clear & (low <= values) & (values <= high)
        contradicted = np.zeros(len(table), dtype=bool)
        contradicted[rows] = (5 * usual > 4 * read) & (usual >= at_zero[rows])
        return contradicted

    def rows(self, table: TagTable) -> Mask:
        """The stopped rows. Where every tag is missing or exactly zero, the feed is dead."""
        stopped = self.idle(table) & ~self.contradicted(table)
        silent = np.flatnonzero(stopped)
        for tag in (*self.witnesses, *self.tags):
            if tag in table.tags:
                silent = silent[~(np.abs(table.column(tag)[silent]) > 0)]
        stopped[silent] = False
        return stopped

    def _at_zero(self, table: TagTable) -> NDArray[np.int32]:
        count = np.zeros(len(table), dtype=np.int32)
        for tag, limit in self.limits:
            if tag in table.tags:
                count += np.abs(table.column(tag)) <= limit
        return count


def learn_stop_rule(table: TagTable) -> StopRule:
    """Find the tags that a shutdown takes to zero, whether or not `table` holds one.

    They are those whose name or unit says flow, power or speed, or else those seen resting at zero.
    Most of them must be at zero, so a spare pump or one failed meter is no shutdown. Where neither
    is known, a third of all the tags that run clear of zero must be. A rule that the table carries
    is taken as it is.
    """
    if table.stop_rule is not None:
        return table.stop_rule
    rows = spread(len(table), _SAMPLE)
    sample = {tag: table.column(tag)[rows] for tag in table.varying_tags}
    limits = {tag: limit for tag, values in sample.items() if (limit := _zero_limit(values))}
    at_zero = {tag: np.abs(sample[tag]) <= limit for tag, limit in limits.items()}
    named = [tag for tag in limits if is_named_flow(table, tag)]
    resting = [tag for tag, limit in limits.items() if _rests_at_zero(sample[tag], limit)]

    def rule(tags: list[str], needed: int) -> StopRule:
        witnesses = [tag for tag in sample if tag not in tags][:_WITNESSES]
        pairs = tuple((tag, limits[tag]) for tag in tags)
        draft = StopRule(limits=pairs, needed=needed, witnesses=tuple(witnesses))
        return _with_usual_ranges(draft, {tag: sample[tag] for tag in (*tags, *witnesses)})

    flows = named if len(named) >= 2 else resting
    if len(flows) >= 2:
        needed = len(flows) // 2 + 1
        idle = np.sum([at_zero[tag] for tag in flows], axis=0) >= needed
        # Flare and bypass meters also rest at zero together, but the plant takes no notice.
        if (flows is named and idle.mean() < 0.5) or _plant_follows(sample, idle):
            return rule(flows, needed)
    if 2 * len(limits) < len(sample):
        return StopRule()
    running = [tag for tag in limits if tag not in resting]
    needed = max(ceil(len(running) / 3), 3)
    return rule(running, needed) if len(running) >= needed else StopRule()


def _with_usual_ranges(rule: StopRule, sample: Mapping[str, Floats]) -> StopRule:
    """The rule with the running ranges, unless this plant is seen to stop without leaving them."""
    table = TagTable(pd.DataFrame(sample, copy=False))
    idle, usual = rule.idle(table), []
    for tag, values in sample.items():
        if len(running := np.sort(values[~idle & ~np.isnan(values)])):
            low, high = running[len(running) // 100], running[-1 - len(running) // 100]
            margin = (high - low) / 4
            usual.append((tag, float(low - margin), float(high + margin)))
    checked = rule.changed(usual=tuple(usual))
    return rule if checked.contradicted(table).sum() > max(0.1 * idle.sum(), _GLITCHES) else checked


def _plant_follows(sample: Mapping[str, Floats], idle: Mask) -> bool:
    """Whether two tags in five are lower in the idle rows than in nine tenths of the others."""
    lower = 0
    for values in sample.values():
        read = ~np.isnan(values)
        inside, outside = values[idle & read], values[~idle & read]
        if len(inside) and len(outside):
            lower += bool(np.mean(outside > np.median(inside)) >= 0.9)
    return lower >= max(0.4 * len(sample), 2)


def is_named_flow(table: TagTable, tag: str) -> bool:
    """Whether a tag's name, description or unit says that it is a flow, a power or a speed."""
    words = f"{tag} {table.descriptions.get(tag, '')}"
    return bool(_FLOW_NAME.search(words) or _FLOW_UNIT.fullmatch(table.units.get(tag, "")))


def _zero_limit(values: Floats) -> float:
    """The largest reading that is "near zero", or 0 if zero means nothing special for this tag.

    It means nothing to a tag that goes well below it, as a z-score does, or that often passes
    close to it without resting there.
    """
    values = np.sort(values[~np.isnan(values)])
    if not len(values) or (top := values[int(0.98 * len(values))]) <= 0:
        return 0.0
    running = values[values > 0.1 * top]
    limit = float(f"{NEAR_ZERO * running[len(running) // 2]:.2g}")
    # A few readings far below zero are a missing code or a spike, and say nothing of the tag.
    negative = np.mean((values < -2 * limit) & (values > -top))
    passing = np.mean((values > limit) & (values <= 3 * limit))
    if negative > 0.01 or (passing > 0.02 and not _rests_at_zero(values, limit)):
        return 0.0
    return limit


def _rests_at_zero(values: Floats, limit: float) -> bool:
    size = np.abs(values)
    resting, passing = int((size <= limit).sum()), int(((size > limit) & (size <= 3 * limit)).sum())
    return resting >= max(5, 2 * passing)
