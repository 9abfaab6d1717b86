"""Whether a region is unfit to learn from, for a reason that an engineer can check on a trend.

A high cross-MSE is never such a reason. It says that a region is different, and a turbine's most
different region is full power.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.data.stops import NEAR_ZERO, is_named_flow
from islib_core.data.table import TagTable
from islib_core.instances.portraits import Levels, Portrait, reading
from islib_core.instances.readings import thin
from islib_core.instances.settings import Kind
from islib_core.numerics.arrays import Floats, Mask
from islib_core.numerics.dependence import pairwise_correlation

RUNNING = "Running normally: "
"""How the reason for accepting a region begins."""

_FAR = 8
_RELATED = 0.5
_RELATED_ROWS = 600
_CODE = re.compile(r"-?9{3,}(\.9*|\.0)|-?(32767|32768|65535)\.0|-[1-9]00+\.0|.*e\+\d+")


@dataclass(frozen=True)
class Diagnosis:
    kind: Kind
    reason: str = ""


@dataclass(frozen=True)
class Evidence:
    """A region beside the rest of the running plant.

    `within` is each tag's spread inside a typical running region, and `idle` the share of the
    region's rows for which the stop rule holds.
    """

    table: TagTable
    tags: list[str]
    region: Portrait
    others: Portrait
    within: Floats
    idle: float

    @property
    def rest(self) -> Levels:
        return self.others.levels

    def related_to(self, chosen: Mask) -> Mask:
        """The tags that move with any of the chosen ones in the rest of the data."""
        values = self.table.values(self.tags, thin(self.others.rows, _RELATED_ROWS))
        return np.abs(pairwise_correlation(values, values[:, chosen])).max(axis=1) > _RELATED

    def names(self, chosen: Mask) -> list[str]:
        """The chosen tags, flows first."""
        names = [self.tags[at] for at in np.flatnonzero(chosen)]
        return sorted(names, key=lambda tag: not is_named_flow(self.table, tag))

    @property
    def moving(self) -> Mask:
        """The tags that move in the rest of the data and are read in this region."""
        return (self.rest.spread > 0) & ~np.isnan(self.region.levels.median)

    @property
    def beyond(self) -> Floats:
        """How many spreads each tag's median lies above (or, negative, below) the rest's range."""
        median = self.region.levels.median
        outside = median - np.clip(median, self.rest.low, self.rest.high)
        return np.where(self.moving, outside / np.where(self.moving, self.rest.spread, 1), 0)


def diagnose(evidence: Evidence) -> Diagnosis:
    """The first fault that fits the region, or "running"."""
    checks = (_no_readings, _stopped, _missing_code, _frozen, _spikes, _at_rest)
    return next(filter(None, (check(evidence) for check in checks)), Diagnosis("running"))


def _no_readings(evidence: Evidence) -> Diagnosis | None:
    if np.isnan(evidence.region.levels.median).all():
        return Diagnosis("no readings", "No tag has a reading: looks like a gap in the data feed.")
    return None


def _stopped(evidence: Evidence) -> Diagnosis | None:
    at_zero = _near_zero(evidence)
    if evidence.idle < 0.8 or not at_zero.any():
        return None
    reason = f"{_some(evidence.names(at_zero))} near zero: looks like a shutdown."
    return Diagnosis("stopped", reason)


def _at_rest(evidence: Evidence) -> Diagnosis | None:
    """A shutdown that the stop rule cannot see: flows are few, or values are z-scores."""
    if len(evidence.others.rows) < 0.1 * len(evidence.region.rows):
        return None
    moving = evidence.moving
    fallen = evidence.beyond < -1
    quiet = moving & (evidence.region.levels.spread < 0.2 * evidence.within)
    at_zero = fallen & _near_zero(evidence)
    flows = np.array([is_named_flow(evidence.table, tag) for tag in evidence.tags])
    if (flows & moving & ~fallen).sum() > (flows & fallen).sum():
        return None
    if at_zero.any() and (fallen | quiet).sum() >= max(0.6 * moving.sum(), 2):
        reason = f"{_some(evidence.names(at_zero))} near zero, and most other tags low or quiet"
    elif _unit_stopped(evidence, at_zero, fallen):
        reason = f"{_some(evidence.names(at_zero))} near zero, and the tags that follow them low"
    elif (fallen & quiet).sum() >= max(0.5 * moving.sum(), 2):
        reason = f"{_some(evidence.names(fallen & quiet))} far below normal and quiet"
    else:
        return None
    return Diagnosis("stopped", f"{reason}: looks like a shutdown.")


def _unit_stopped(evidence: Evidence, at_zero: Mask, fallen: Mask) -> bool:
    """Whether flows stopped and took others down, however many unrelated tags the table has.

    Where one of two trains stops, the other one is related too, and keeps running.
    """
    usual = len(evidence.region.rows) > len(evidence.others.rows)
    if usual or at_zero.sum() < 2 or (fallen & ~at_zero).sum() < 2:
        return False
    return bool(fallen[evidence.related_to(at_zero) | at_zero].mean() >= 0.8)


def _near_zero(evidence: Evidence) -> Mask:
    """Tags at a small share of their level. One that swings well below zero is no flow."""
    rest, levels = evidence.rest, evidence.region.levels
    limit = NEAR_ZERO * rest.median
    one_sided = (rest.low >= -limit) & (levels.low >= -3 * limit) & (limit > 0)
    return (np.abs(levels.median) <= limit) & one_sided


def _missing_code(evidence: Evidence) -> Diagnosis | None:
    levels = evidence.region.levels
    for at in np.flatnonzero((levels.low == levels.high) & (np.abs(evidence.beyond) > 3)):
        if _CODE.fullmatch(str(levels.median[at])):
            reason = f"{evidence.tags[at]} reads exactly {levels.median[at]:g}, far from its range"
            return Diagnosis("missing code", f"{reason}: looks like a code for a missing value.")
    return None


def _frozen(evidence: Evidence) -> Diagnosis | None:
    lively = evidence.moving & (evidence.rest.repeats < 0.5)
    stuck = lively & (evidence.region.levels.repeats >= 0.9)
    if stuck.sum() < max(0.8 * lively.sum(), 2):
        return None
    reason = f"{_some(evidence.names(stuck))} not moving at all: looks like a frozen data feed."
    return Diagnosis("frozen", reason)


def _spikes(evidence: Evidence) -> Diagnosis | None:
    region, distance = evidence.region, np.abs(evidence.beyond)
    at = int(distance.argmax())
    if region.dwell > 2 or len(region.rows) > 0.02 * len(evidence.table) or distance[at] < _FAR:
        return None
    tag = evidence.tags[at]
    value = reading(evidence.table, tag, region.levels.median[at])
    reason = f"{tag} jumps to about {value} for a row or two at a time"
    return Diagnosis("spikes", f"{reason}: looks like isolated spikes.")


def _some(names: Sequence[str]) -> str:
    if len(names) <= 2:
        return " and ".join(names)
    return f"{names[0]} and {len(names) - 1} other tags"
