"""What every method is given, and what it returns."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from islib_core.data.table import Input, TagTable
from islib_core.numerics.arrays import Floats, Ints, spread
from islib_core.numerics.folds import blocks
from islib_core.numerics.lagged import lagged_moments
from islib_core.numerics.moments import Moments
from islib_core.numerics.parallel import thread_map
from islib_core.numerics.subsets import Fold, held_out_folds
from islib_core.progress import Progress
from islib_core.variables.settings import VariableSettings
from islib_core.variables.usable_rows import UsableRows

BLOCKS = 5


@dataclass(frozen=True)
class Problem:
    """A target and its candidate inputs, which methods refer to by their number in `inputs`.

    Attributes:
        rows: The rows at which every input, and the target, has a value.
        moments: Of the tags and then the target, at lag 0, then at lag 1, and so on.
        block_moments: Of the inputs and then the target, for each block of time.
    """

    table: TagTable
    target: str
    tags: list[str]
    settings: VariableSettings
    rows: Ints
    target_has_past: bool
    moments: Moments
    block_moments: list[Moments]
    screened_out: int = 0

    @classmethod
    def of(
        cls,
        usable: UsableRows,
        target: str,
        tags: list[str],
        settings: VariableSettings,
        depth: int,
        progress: Progress,
    ) -> "Problem":
        """Read the rows once, for moments at lags up to `depth`."""
        read = partial(usable.table.values, [*tags, target])
        places = np.arange((settings.max_lag + 1) * (len(tags) + 1)).reshape(-1, len(tags) + 1)
        columns = np.r_[places[:, :-1].ravel(), len(tags)]
        # The blocks run side by side, so each only listens for a cancel and does not report.
        measure = partial(
            lagged_moments, read, depth=depth, progress=replace(progress, listener=None)
        )
        periods = [usable.rows[block] for block in blocks(len(usable.rows), BLOCKS)]
        total, parts = None, []
        for moments in thread_map(measure, periods, progress):
            parts.append(moments.select(columns))
            total = total + moments if total else moments
        assert total is not None
        return cls(
            usable.table, target, tags, settings, usable.rows, usable.target_has_past, total, parts
        )

    @property
    def significance(self) -> float:
        """The level for the tags here. Screening gave chance more tries than they show."""
        return self.settings.significance * len(self.tags) / (len(self.tags) + self.screened_out)

    @cached_property
    def inputs(self) -> list[Input]:
        return [Input(tag, lag) for lag in range(self.settings.max_lag + 1) for tag in self.tags]

    @cached_property
    def folds(self) -> list[Fold]:
        return held_out_folds(self.block_moments)

    @cached_property
    def correlation(self) -> Floats:
        """Of the inputs and then the target."""
        return Moments.total(self.block_moments).correlation

    def sample_rows(self, most: int) -> Ints:
        return self.rows[spread(len(self.rows), most)]

    def values(self, numbers: Ints | list[int], rows: Ints) -> Floats:
        return self.table.lagged([self.inputs[number] for number in numbers], rows)

    def measured(self, rows: Ints) -> Floats:
        return self.table.column(self.target)[rows]


@dataclass(frozen=True)
class Ranked:
    """A method's answer.

    Attributes:
        scores: For each input; higher is better.
        leading: Inputs that come first, in this order. The rest follow by score, and are only
            selected on request. None ranks every input by score, and lets any be selected.
        links: From a causal method, the graph around the target.
    """

    scores: Floats
    leading: Ints | None = None
    links: pd.DataFrame | None = None
