"""Operating regions, ranked and explained: Algorithm 1 of the instance-selection paper.

Departures: K minimises the share of variation left plus a cost per region, since the raw loss
never turns; stopped rows are set aside before clustering; and a suggestion to reject comes from
what the tags show, never from the rank.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.intake import Data, as_table, like_input, usable_tags
from islib_core.data.stops import learn_stop_rule
from islib_core.data.table import TagTable
from islib_core.errors import DataError, listed
from islib_core.instances.diagnosis import Diagnosis, Evidence, diagnose
from islib_core.instances.partition import Partition, partition
from islib_core.instances.portraits import Levels, Portrait, what_sets_apart
from islib_core.instances.ranking import cross_errors
from islib_core.instances.readings import (
    Scaling,
    column_quantiles,
    filled,
    pca_tags,
    screening_note,
    thin,
)
from islib_core.instances.recognition import profile_of
from islib_core.instances.settings import RegionProfile, RegionSettings
from islib_core.instances.trees import TREE_TAGS, telling_tags
from islib_core.numerics.arrays import Floats, Mask
from islib_core.numerics.components import principal_axes
from islib_core.numerics.moments import Moments
from islib_core.progress import SILENT, Progress

_LEAST_EXPLAINED = 0.3
_SAMPLE_PER_REGION = 150
_PROFILE_TAGS = 40


@dataclass(frozen=True)
class Regions:
    """The regions of a table, numbered from 1 by falling size.

    Attributes:
        labels: Each row's region.
        ranking: By region, from the lowest `mse` on the other regions: `rows`, `share`,
            `suggestion`, `reason`, `kind`, `visits`, `dwell` (the rows in a typical visit),
            `stay` (the same in words) and `apart` (the tags that set it apart).
        matrix: The MSE of each region's model (rows) on each region (columns).
        elbow: By number of regions, the `unexplained` share of variation and the `objective`.
        shifts: By region and tag, its median's distance from the usual one, in spreads.
        sample: Some rows of each region in plant units, indexed by region.
        map: Where those rows lie on the first two principal components, `x` and `y`. Rows far
            outside the running regions are drawn in.
        clear: Whether the running plant has distinct modes at all.
    """

    labels: pd.Series
    ranking: pd.DataFrame
    matrix: pd.DataFrame
    elbow: pd.DataFrame
    shifts: pd.DataFrame
    sample: pd.DataFrame
    map: pd.DataFrame
    profiles: Mapping[int, RegionProfile]
    target: str | None
    clear: bool
    fingerprint: str
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        count = len(self.ranking)
        unfit = self.ranking[self.ranking["suggestion"] == "reject"]
        unclear = "" if self.clear else " The running plant shows no clear regions."
        if not len(unfit):
            found = f"{count} operating regions, and none looks like a shutdown or bad data."
            return found if self.clear else "No clear regions, and no shutdown or bad data."
        one = len(unfit) == 1
        what = "a shutdown" if one else "shutdowns"
        if (unfit["kind"] != "stopped").any():
            what = f"{what} or bad data" if (unfit["kind"] == "stopped").any() else "bad data"
        verb, share = "looks" if one else "look", percent(unfit["share"].sum())
        return f"{len(unfit)} of {count} regions {verb} like {what}: {share} of rows.{unclear}"

    def telling_tags(self, count: int) -> list[str]:
        """Tags on whose trends the regions can be told apart, the target first."""
        running = self.shifts.loc[self.ranking.index[self.ranking["kind"] == "running"]]
        best = running.clip(-3, 3).pow(2).sum().sort_values(ascending=False, kind="stable").index
        return list(dict.fromkeys([*filter(None, [self.target]), *best]))[:count]


def find_regions(
    data: Data, target: str | None = None, *, progress: Progress = SILENT, **options: Any
) -> Regions:
    """Cluster the rows, rank the regions by cross-MSE, and suggest which to reject and why.

    The ranking model is PCA, or a regression tree with a target. `options` are the fields of
    `RegionSettings`.
    """
    settings = RegionSettings.of(**options)
    table = as_table(data)
    inputs = usable_tags(table, target)
    tags = _cluster_tags(table, settings.tags) if settings.tags else inputs
    idle = learn_stop_rule(table).idle(table)
    split = partition(table, tags, idle & settings.separate_stops, settings, progress.part(0, 0.7))
    members = {n: np.flatnonzero(split.labels == n) for n in range(1, split.labels.max() + 1)}

    progress.update(0.7, "Ranking the regions")
    ranked = pca_tags(inputs) if target is None else telling_tags(table, inputs, target, TREE_TAGS)
    matrix, errors = cross_errors(table, members, ranked, target, settings)
    portraits = {
        region: Portrait.of(table, table.varying_tags, members[region])
        for region in progress.part(0.8, 0.9).track(members, "Describing the regions")
    }
    ranking, shifts = _describe(table, portraits, idle, progress.part(0.9, 1))
    ranking.insert(1, "mse", errors)
    sample, places, profiles = _sketch(table, portraits, split.scaling, ranking, shifts[tags])
    unclear = _why_unclear(split, ranking)
    notes = (
        unclear,
        _fewer_than_asked(len(members), settings.count),
        screening_note("the ranking", ranked, inputs, target),
    )
    return Regions(
        labels=like_input(pd.Series(split.labels, table.index, name="region"), data),
        ranking=ranking.sort_values("mse", kind="stable"),
        matrix=matrix,
        elbow=split.elbow,
        shifts=shifts,
        sample=sample,
        map=places,
        profiles=profiles,
        target=target,
        clear=not unclear,
        fingerprint=_fingerprint(profiles),
        notes=tuple(filter(None, notes)),
    )


def _cluster_tags(table: TagTable, asked: tuple[str, ...]) -> list[str]:
    for tag in asked:
        table.column(tag)
    if varying := [tag for tag in table.varying_tags if tag in asked]:
        return varying
    raise DataError(f"Cannot cluster on {listed(asked)}: constant or empty. Choose other tags.")


def _describe(
    table: TagTable, portraits: Mapping[int, Portrait], idle: Mask, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ranking table, and each tag's shift by region."""
    tags = table.varying_tags
    running = ~idle if not idle.all() else idle
    usual = Levels.of(table, tags, np.flatnonzero(running), 2_000)
    lines, shifts = {}, {}
    for region in progress.track(portraits):
        portrait = portraits[region]
        shifts[region] = portrait.shifts(usual)
        apart = what_sets_apart(table, tags, shifts[region], portrait.levels.median)
        found = _diagnose(table, portrait, portraits, running)
        reason = found.reason or f"Running normally: {apart or 'all tags near usual'}."
        lines[region] = {
            "rows": len(portrait.rows),
            "suggestion": "accept" if found.kind == "running" else "reject",
            "reason": reason,
            "kind": found.kind,
            "share": len(portrait.rows) / len(table),
            "visits": portrait.visits,
            "dwell": portrait.dwell,
            "stay": table.sampling.duration(portrait.dwell),
            "apart": apart,
        }
    index = pd.Index(list(portraits), name="region")
    return pd.DataFrame(lines.values(), index), pd.DataFrame(shifts.values(), index, tags)


def _diagnose(
    table: TagTable, portrait: Portrait, portraits: Mapping[int, Portrait], running: Mask
) -> Diagnosis:
    rest = running.copy()
    rest[portrait.rows] = False
    others = [each for each in portraits.values() if rest[each.rows[0]]]
    if not others:
        return Diagnosis("running")
    tags = table.varying_tags
    within = column_quantiles(np.array([each.levels.spread for each in others]), [0.5])[0]
    levels = Levels.of(table, tags, np.flatnonzero(rest))
    idle = 1 - running[portrait.rows].mean()
    return diagnose(Evidence(table, tags, portrait, levels, within, idle))


def _sketch(
    table: TagTable,
    portraits: Mapping[int, Portrait],
    scaling: Scaling,
    ranking: pd.DataFrame,
    shifts: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame, dict[int, RegionProfile]]:
    """A sample of each region, its place on the map, and the profiles made from it."""
    parts = [thin(portrait.rows, _SAMPLE_PER_REGION) for portrait in portraits.values()]
    rows = np.concatenate(parts)
    owners = pd.Index(np.repeat(list(portraits), [len(part) for part in parts]), name="region")
    tags = table.varying_tags
    sample = pd.DataFrame(table.values(tags, rows), owners, tags)

    running = (ranking["kind"] == "running").to_numpy()
    telling = shifts[running].abs().clip(upper=5).max().fillna(0).to_numpy()
    best = np.argsort(-telling * np.isfinite(scaling.std), kind="stable")[:_PROFILE_TAGS]
    scores = filled(scaling.scores(table, rows)[:, best])
    axes = principal_axes(Moments.of(scores[running[owners - 1]]).covariance)[1][:, :2]
    places = pd.DataFrame(_drawn_in(scores @ axes, running[owners - 1]), owners)
    places = places.reindex(columns=[0, 1], fill_value=0.0)

    scale = pd.Series(scaling.std, scaling.tags).iloc[best]
    profiles = {
        line.Index: profile_of(
            sample.loc[[line.Index]], scale[np.isfinite(scale)], line.kind, line.reason
        )
        for line in ranking.itertuples()
    }
    return sample, places.set_axis(["x", "y"], axis=1), profiles


def _drawn_in(places: Floats, running: Mask) -> Floats:
    """Far points, brought near enough that the running regions still fill the map."""
    radius = np.linalg.norm(places, axis=1)
    reach = np.quantile(radius[running], 0.98) + 1e-9 if running.any() else 1.0
    beyond = np.maximum(radius / reach, 1)
    return places * ((2 - 1 / beyond) / beyond)[:, None]


def _why_unclear(split: Partition, ranking: pd.DataFrame) -> str:
    running = ranking[ranking["kind"] == "running"]
    if len(running) <= 1:
        why = "the running rows form one group"
    elif split.explained < _LEAST_EXPLAINED:
        why = f"they explain only {split.explained:.0%} of the variation while running"
    elif running["rows"][running["dwell"] <= 2].sum() > running["rows"].sum() / 2:
        why = "a visit lasts only a row or two"
    else:
        return ""
    return f"No clear regions: {why}. Treat the running data as one operating mode."


def _fewer_than_asked(found: int, asked: int | None) -> str:
    if asked is None or found >= asked:
        return ""
    return f"The rows are too alike for {asked} regions, so there are {found}."


def _fingerprint(profiles: Mapping[int, RegionProfile]) -> str:
    text = "".join(profile.model_dump_json() for profile in profiles.values())
    return sha256(text.encode()).hexdigest()[:16]


def percent(share: float) -> str:
    """A share in words, never rounded to nothing."""
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}" if share < 0.1 else f"{share:.0%}"
