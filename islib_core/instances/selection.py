"""Which rows to train on: the published window, and a recommendation validated beside it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.intake import Data, as_table, usable_tags
from islib_core.errors import DataError
from islib_core.instances.drops import Drop, find_drops
from islib_core.instances.recommendation import Recommendation, recommend
from islib_core.instances.settings import WindowChoice, WindowSettings
from islib_core.instances.window import Window, enlarge_window
from islib_core.numerics.arrays import Ints, Mask, runs
from islib_core.numerics.parallel import one_blas_thread
from islib_core.progress import SILENT, Progress
from islib_core.wording import percent


@dataclass(frozen=True)
class RowSelection:
    """All that a `WindowChoice` chooses between. Masks are over the rows in time order.

    `ends` holds the time of the last row of each window of the curve.
    """

    window: Window
    ends: pd.Index
    drops: tuple[Drop, ...]
    recommended: Recommendation
    allowed_loss: float
    target: str | None

    @property
    def summary(self) -> str:
        return self.describe(WindowChoice())

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.window.notes, *self.recommended.notes)

    def rows(self, choice: WindowChoice) -> Mask:
        if choice.keep == "recommended":
            return self.recommended.kept.copy()
        return np.arange(self.window.total) < self.cut(choice)

    def cut(self, choice: WindowChoice) -> int:
        """How many first rows a choice other than the recommendation keeps."""
        total = self.window.total
        moved = max(round(choice.share * total), 1)
        return {"published": self.window.size, "moved": moved}.get(choice.keep, total)

    def describe(self, choice: WindowChoice) -> str:
        """What a choice keeps, and what is known of its cost."""
        kept, total = int(self.rows(choice).sum()), self.window.total
        if choice.keep == "recommended":
            return self._describe_recommendation(kept)
        if kept == total:
            return f"All {total:,} rows are kept."
        first = f"The first {kept:,} of {total:,} rows ({percent(kept / total)}) are kept"
        if choice.keep == "moved":
            return f"{first}, up to your own cut, which is not validated."
        losses = self.recommended.published_losses
        cost = f" {_cost(max(losses.values()))}" if losses else ""
        return f"{first}, up to the curve's minimum.{cost}"

    def rescue(self, choice: WindowChoice) -> str:
        """The sentence on rows that are kept for a rare condition, or "" if there are none."""
        rescued = self.recommended.rescued
        if choice.keep != "recommended" or not rescued.any():
            return ""
        return (
            f"{rescued.sum():,} of the kept rows are there for rare conditions that would be lost."
        )

    def _describe_recommendation(self, kept: int) -> str:
        advice, total = self.recommended, self.window.total
        if advice.layout == "all":
            why = (
                "no worthwhile reduction holds"
                if advice.losses
                else "there are too few to spare any"
            )
            return f"Keep all {total:,} rows: {why}."
        where = f"{len(runs(advice.kept)[0]):,} blocks spread over the period"
        if advice.layout == "first":
            where = "the first rows" + (" and some rare conditions" if advice.rescued.any() else "")
        size = f"{kept:,} of {total:,} rows ({percent(kept / total)})"
        return f"{size} are enough: {where}. {_cost(max(advice.losses.values()))}"


@one_blas_thread
def select_rows(
    data: Data,
    target: str | None = None,
    regions: Ints | None = None,
    *,
    progress: Progress = SILENT,
    **options: Any,
) -> RowSelection:
    """Draw the published curve and find the fewest rows that a model can do with.

    `regions` holds each row's region, in time order. `options` are the fields of `WindowSettings`.
    """
    settings = WindowSettings.of(**options)
    table, target = as_table(data), None if target is None else str(target)
    tags = usable_tags(table, target)
    if regions is not None:
        regions = np.asarray(regions)
        if len(regions) != len(table):
            raise DataError(
                f"There are {len(regions):,} region labels for {len(table):,} rows. "
                "Give one for each row."
            )
    window = enlarge_window(table, target, progress=progress.part(0, 0.4), **dict(settings))
    advice = recommend(table, tags, target, regions, window.size, settings, progress.part(0.4, 1))
    ends = table.index[window.curve.index - 1]
    drops = find_drops(window.curve, table, regions)
    return RowSelection(window, ends, drops, advice, settings.allowed_loss, target)


def _cost(loss: float) -> str:
    size = "no larger than" if loss < 0.0005 else f"{percent(loss)} larger than"
    return f"On held-out blocks the error is {size} with all rows."
