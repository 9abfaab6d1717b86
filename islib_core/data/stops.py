"""Recognising a stopped plant: most of its flow-like tags read near zero at once."""

import re
from math import ceil

import numpy as np

from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Mask, spread
from islib_core.settings import Settings

NEAR_ZERO = 0.05
"""The share of its running level under which a tag reads "near zero"."""

_SAMPLE = 8_192
_WITNESSES = 20
_FLOW_NAME = re.compile(
    r"flow|power|current|speed|throughput|vaz[aã]o|caudal|(?<![a-z])f[itrq]{1,2}c?[-_ .]?\d",
    re.IGNORECASE,
)
_FLOW_UNIT = re.compile(r"(t|kg|lb|[ns]?m[3³]|l|bbl)/(s|min|h|d)|[km]w|a|rpm|gpm", re.IGNORECASE)


class StopRule(Settings):
    """A row is stopped when `needed` tags are within their `limits` of zero.

    `witnesses` are other tags, which tell a stopped plant from a dead feed. The empty rule never
    fires.
    """

    limits: tuple[tuple[str, float], ...] = ()
    needed: int = 2
    witnesses: tuple[str, ...] = ()

    @property
    def tags(self) -> list[str]:
        return [tag for tag, _ in self.limits]

    def idle(self, table: TagTable) -> Mask:
        """Rows with enough tags near zero, whether the plant stopped or its data feed did."""
        at_zero = np.zeros(len(table), dtype=np.int32)
        for tag, limit in self.limits:
            if tag in table.tags:
                at_zero += np.abs(table.column(tag)) <= limit
        return at_zero >= self.needed

    def rows(self, table: TagTable) -> Mask:
        """The stopped rows. Where every tag is missing or exactly zero, the feed is dead."""
        stopped = self.idle(table)
        silent = np.flatnonzero(stopped)
        for tag in (*self.witnesses, *self.tags):
            if tag in table.tags:
                silent = silent[~(np.abs(table.column(tag)[silent]) > 0)]
        stopped[silent] = False
        return stopped


def learn_stop_rule(table: TagTable) -> StopRule:
    """Find the tags that a shutdown takes to zero, whether or not `table` holds one.

    They are those seen resting at zero, and those whose name or unit says flow, power or speed.
    Most of them must be at zero, so a spare pump or one failed meter is no shutdown. Where too few
    are known, a third of all the tags that run clear of zero must be.
    """
    rows = spread(len(table), _SAMPLE)
    limits, flows, named = {}, [], 0
    for tag in table.varying_tags:
        values = table.column(tag)[rows]
        if limit := zero_limit(values):
            limits[tag] = limit
            is_named = is_named_flow(table, tag)
            named += is_named
            if is_named or _rests_at_zero(values, limit):
                flows.append(tag)
    if len(flows) >= 2 and (named >= 2 or 5 * len(flows) >= len(limits)):
        needed = int(0.6 * len(flows)) + 1
    else:
        flows, needed = list(limits), max(ceil(len(limits) / 3), 3)
    if len(flows) < needed:
        return StopRule()
    witnesses = [tag for tag in table.varying_tags if tag not in flows][:_WITNESSES]
    return StopRule(
        limits=tuple((tag, limits[tag]) for tag in flows), needed=needed, witnesses=tuple(witnesses)
    )


def is_named_flow(table: TagTable, tag: str) -> bool:
    """Whether a tag's name, description or unit says that it is a flow, a power or a speed."""
    words = f"{tag} {table.descriptions.get(tag, '')}"
    return bool(_FLOW_NAME.search(words) or _FLOW_UNIT.fullmatch(table.units.get(tag, "")))


def zero_limit(values: Floats) -> float:
    """The largest reading that is "near zero", or 0 if zero means nothing special for this tag.

    It means nothing to a tag that goes well below it, as a z-score does, or that often passes
    close to it without resting there.
    """
    values = np.sort(values[~np.isnan(values)])
    if not len(values) or (top := values[int(0.98 * len(values))]) <= 0:
        return 0.0
    running = values[values > 0.1 * top]
    limit = NEAR_ZERO * float(running[len(running) // 2])
    # A few readings far below zero are a missing code or a spike, and say nothing of the tag.
    negative = np.mean((values < -2 * limit) & (values > -top))
    passing = np.mean((values > limit) & (values <= 3 * limit))
    if negative > 0.01 or (passing > 0.02 and not _rests_at_zero(values, limit)):
        return 0.0
    return limit


def _rests_at_zero(values: Floats, limit: float) -> bool:
    size = np.abs(values)
    resting = np.count_nonzero(size <= limit)
    return bool(resting >= max(5, 2 * np.count_nonzero((size > limit) & (size <= 3 * limit))))
