"""Operating regions, ranked and explained: Algorithm 1 of the instance-selection paper.

Departures: K minimises the share of variation left plus a cost per region and for flicker, since
the raw loss never turns; stopped rows are set aside before clustering; and a suggestion to reject
comes from what the tags show, never from the rank.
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
from islib_core.instances.description import Diagnosed, describe, diagnose_all
from islib_core.instances.partition import Partition, partition
from islib_core.instances.ranking import cross_errors
from islib_core.instances.readings import pca_tags, screening_note
from islib_core.instances.settings import RegionProfile, RegionSettings
from islib_core.instances.sketch import sketch
from islib_core.instances.trees import TREE_TAGS, telling_tags
from islib_core.numerics.arrays import Mask
from islib_core.numerics.parallel import one_blas_thread
from islib_core.progress import SILENT, Progress
from islib_core.wording import percent

_LEAST_EXPLAINED = 0.3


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
        if count == 1:
            return "No clear regions: all rows form one, so no shutdown or bad data is set apart."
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
        apart = running.clip(-3, 3).pow(2).sum().nlargest(100)
        # A set point tells regions apart too, but its trend shows nothing of them.
        best = (apart * self.sample[apart.index].nunique() ** 0.5).nlargest(count).index
        return list(dict.fromkeys([*filter(None, [self.target]), *best]))[:count]


@one_blas_thread
def find_regions(
    data: Data, target: str | None = None, *, progress: Progress = SILENT, **options: Any
) -> Regions:
    """Cluster the rows, rank the regions by cross-MSE, and suggest which to reject and why.

    The ranking model is PCA, or a regression tree with a target. `options` are the fields of
    `RegionSettings`.
    """
    settings = RegionSettings.of(**options)
    table, target = as_table(data), None if target is None else str(target)
    inputs = usable_tags(table, target)
    tags = _cluster_tags(table, settings.tags) if settings.tags else inputs
    idle = learn_stop_rule(table).idle(table)
    split, found = _regions(table, tags, idle, settings, progress.part(0, 0.85))

    progress.update(0.85, "Ranking the regions")
    members = {region: each.portrait.rows for region, each in found.items()}
    ranked = pca_tags(inputs) if target is None else telling_tags(table, inputs, target, TREE_TAGS)
    matrix, errors = cross_errors(table, members, ranked, target, settings)
    ranking, shifts = describe(table, found)
    ranking.insert(1, "mse", errors)
    drawn = sketch(table, members, split.scaling, ranking, shifts)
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
        sample=drawn.sample,
        map=drawn.map,
        profiles=drawn.profiles,
        target=target,
        clear=not unclear,
        fingerprint=_fingerprint(drawn.profiles),
        notes=tuple(filter(None, notes)),
    )


def _cluster_tags(table: TagTable, asked: tuple[str, ...]) -> list[str]:
    for tag in asked:
        table.column(tag)
    if varying := [tag for tag in table.varying_tags if tag in asked]:
        return varying
    raise DataError(f"Cannot cluster on {listed(asked)}: constant or empty. Choose other tags.")


def _regions(
    table: TagTable, tags: list[str], idle: Mask, settings: RegionSettings, progress: Progress
) -> tuple[Partition, dict[int, Diagnosed]]:
    """Bad data hides the running modes, so if some turns up, the rest is clustered again."""

    def attempt(apart: list[Mask], stage: Progress) -> tuple[Partition, dict[int, Diagnosed]]:
        split = partition(table, tags, apart, settings, stage.part(0, 0.7))
        return split, diagnose_all(table, split.labels, idle, stage.part(0.7, 1))

    stopped = idle & settings.separate_stops
    apart = [stopped, _blank(table, tags) & ~stopped]
    split, found = attempt(apart, progress.part(0, 0.7))
    unfit = {region: each for region, each in found.items() if each.unfit}
    masks = [split.labels == region for region in unfit]
    if settings.count or not settings.separate_stops or np.sum(masks) <= np.sum(apart):
        return split, found
    split, found = attempt(masks, progress.part(0.7, 1))
    return split, found | {
        int(split.labels[each.portrait.rows[0]]): each for each in unfit.values()
    }


def _blank(table: TagTable, tags: list[str]) -> Mask:
    blank = np.isnan(table.column(tags[0]))
    for tag in tags[1:]:
        if blank.any():
            blank &= np.isnan(table.column(tag))
    return blank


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
