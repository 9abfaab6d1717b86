"""Turning the settings and what the training rows show into a `Preparation`."""

from collections.abc import Mapping
from math import ceil

import numpy as np

from islib_core.data.cleaning.filters import hold_limits
from islib_core.data.cleaning.laboratory import needs_aligning
from islib_core.data.cleaning.preparation import Preparation, TagRule
from islib_core.data.cleaning.settings import CleanSettings, period_seconds
from islib_core.data.health.findings import Finding, NonReadings
from islib_core.data.health.flags import readings_of
from islib_core.data.health.reasons import Reason
from islib_core.data.table import TagTable
from islib_core.errors import SettingsError


def plan(
    table: TagTable,
    target: str | None,
    settings: CleanSettings,
    non_readings: Mapping[str, NonReadings],
    findings: Mapping[str, Finding],
) -> Preparation:
    """Everything but the scaling, which is learned once the rest has been applied."""
    holds = hold_limits({tag: findings[tag].pace for tag in table.tags}, target, settings.hold_slow)

    def rule(tag: str) -> TagRule:
        found, finding = non_readings[tag], findings[tag]
        return TagRule(
            tag=tag,
            codes=found.codes if settings.applies(tag, Reason.CODE) else (),
            impossible_from=found.limit if settings.applies(tag, Reason.IMPOSSIBLE) else None,
            changes_only=tag == target and settings.lab_repeats,
            hold_rows=holds.get(tag, 0),
            is_state=finding.discrete,
            smoothing_rows=1 if tag == target or finding.discrete else settings.smoothing_rows,
        )

    seconds = _period(table, settings)
    aligned = settings.lab_delay_minutes > 0 or needs_aligning(table, target)
    return Preparation(
        rules=tuple(map(rule, table.tags)),
        lab_target=target if aligned else None,
        lab_delay_minutes=settings.lab_delay_minutes,
        period_seconds=seconds,
        rows_per_step=ceil(seconds / table.sampling.period) if seconds else 1,
    )


def with_scaling(
    preparation: Preparation, table: TagTable, target: str | None, scaling: str
) -> Preparation:
    """Add each input's z-score or min-max scaling. States, such as 0 and 1, are not scaled."""
    if scaling == "none":
        return preparation
    scalable = set(table.varying_tags) - {target}

    def scaled(rule: TagRule) -> TagRule:
        if rule.is_state or rule.tag not in scalable:
            return rule
        readings = readings_of(table.column(rule.tag))
        if scaling == "z-score":
            return rule.changed(offset=readings.mean(), scale=readings.std(ddof=1))
        return rule.changed(offset=readings.min(), scale=np.ptp(readings))

    return preparation.changed(rules=tuple(map(scaled, preparation.rules)))


def _period(table: TagTable, settings: CleanSettings) -> int | None:
    if not settings.period:
        return None
    seconds = period_seconds(settings.period)
    if table.sampling.timed and seconds < 0.9 * table.sampling.period:
        raise SettingsError(
            f"The data has a row every {table.sampling.duration(1)}, so resampling to "
            f"{settings.period} would invent readings. Choose a longer period."
        )
    return seconds
