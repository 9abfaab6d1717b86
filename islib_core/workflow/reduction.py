"""The reduced dataset: the rows that an analysis keeps, as they were read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from islib_core.data.cleaning.cleaner import Cleaned
from islib_core.data.intake import Data, like_input
from islib_core.data.table import Input, TagTable
from islib_core.monitoring.training import knowing_stops
from islib_core.numerics.arrays import Mask, Rows
from islib_core.progress import SILENT, Progress
from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.goal import Goal
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.split import Training
from islib_core.workflow.step import Step

KEPT = "Kept"


@dataclass(frozen=True)
class Reduction:
    """Where each row of the data went.

    Attributes:
        fate: Per row of the data, "Kept" or why it was not.
    """

    fate: pd.Series
    data: TagTable
    cleaned: TagTable
    _data_rows: Mask
    _cleaned_rows: Mask

    @property
    def kept(self) -> pd.Series:
        """Whether each row of the data is kept."""
        return (self.fate == KEPT).rename("kept")

    @cached_property
    def table(self) -> TagTable:
        """The kept rows after cleaning, ready to train on."""
        return knowing_stops(self.cleaned, None).take(self._cleaned_rows)

    @property
    def account(self) -> pd.Series:
        """How many rows met each fate."""
        counts = self.fate.value_counts(sort=False).rename("rows")
        return counts[counts > 0]

    @property
    def span(self) -> str:
        """The period from the first kept row to the last."""
        return self.data.take(np.flatnonzero(self._data_rows)[[0, -1]]).span

    @property
    def summary(self) -> str:
        kept, rows = self._data_rows.sum(), len(self.data)
        return f"{kept:,} of {rows:,} rows are kept ({kept / rows:.1%}), covering {self.span}."

    def frame(
        self,
        inputs: Sequence[Input] | None = None,
        target: str | None = None,
        *,
        lagged: bool = False,
        cleaned: bool = False,
    ) -> pd.DataFrame:
        """The kept rows with the values, names and times that they were read with, or `cleaned`.

        With `inputs`, only their tags and the target. `lagged` adds a column for each lagged input,
        taken before rows were dropped, so a kept row has its past even where that was not kept.
        """
        table, rows = (
            (self.cleaned, self._cleaned_rows) if cleaned else (self.data, self._data_rows)
        )
        if inputs is not None:
            wanted = {target, *(each.tag for each in inputs)}
            table = table.select(tag for tag in table.tags if tag in wanted)
        frame = table.frame.iloc[rows]
        if lagged and inputs:
            # Lags count rows of the cleaned table, which may have been resampled.
            ratio = self.cleaned.sampling.period / table.sampling.period
            past = {
                f"{tag} (lag {lag})": Input(tag, round(lag * ratio)) for tag, lag in inputs if lag
            }
            values = table.lagged(list(past.values()), rows)
            frame = pd.concat([frame, pd.DataFrame(values, frame.index, list(past))], axis=1)
        # Without a time, the row's number is what shows where rows were dropped.
        return frame if table.sampling.timed else frame.rename_axis(frame.index.name or "row")


def reduce(data: Data, target: str | None = None, *, progress: Progress = SILENT) -> Reduction:
    """Clean the data, drop the regions that look wrong, and keep the fewest rows that hold.

    Every suggestion is taken and every row may be learned from. For other choices, or to keep a
    test period back, use `Analysis`.
    """
    target = None if target is None else str(target)
    analysis = Analysis(data, Recipe(goal=Goal.of(target=target, test_share=0)))
    found = analysis.result(REDUCTION, progress)
    return replace(found, fate=like_input(found.fate, data))


def _reduction(
    data: TagTable,
    training: Training,
    cleaned: Cleaned | None,
    full: TagTable,
    accepted: Mask,
    reduced: Mask,
) -> Reduction:
    def in_data(rows: Mask) -> np.ndarray:
        return learnable[cleaned.input_rows(rows) if cleaned else rows]

    learnable = np.flatnonzero(training.rows)
    # Each stage passes on some of the rows of the one before; a row's fate is the last it reached.
    reached: dict[str, Rows] = {
        "Test period": slice(None),
        "Labelled as a fault": slice(len(training.rows)),
        "Removed by cleaning": learnable,
        "In a rejected region": in_data(np.ones(len(full), dtype=bool)),
        "Not needed to train": in_data(accepted),
        KEPT: in_data(reduced),
    }
    codes = np.empty(len(data), dtype=np.int8)
    for code, rows in enumerate(reached.values()):
        codes[rows] = code
    fate = pd.Series(pd.Categorical.from_codes(codes, list(reached)), data.index, name="fate")
    return Reduction(fate, data, full, codes == len(reached) - 1, reduced)


REDUCTION = Step(
    "reduction",
    _reduction,
    needs=(
        *(steps.DATA, steps.TRAINING, steps.CLEAN, steps.FULL),
        *(steps.ACCEPTED_ROWS, steps.REDUCED_ROWS),
    ),
    keep=1,
)
