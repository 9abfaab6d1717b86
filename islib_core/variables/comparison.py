"""Selection methods side by side: their picks, agreement, stability, error and run time."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from islib_core.data.intake import MIN_ROWS, Data, as_table, usable_tags
from islib_core.data.table import Input, TagTable
from islib_core.errors import IslibError
from islib_core.numerics.arrays import spread
from islib_core.numerics.folds import blocks
from islib_core.numerics.moments import Moments
from islib_core.numerics.ridge import validate_ridge
from islib_core.progress import SILENT, Progress
from islib_core.variables.methods import METHODS
from islib_core.variables.preparing import prepared
from islib_core.variables.problem import BLOCKS
from islib_core.variables.selection import Selection, select_variables
from islib_core.variables.settings import MethodComparisonSettings, VariableSettings

_SAMPLE_ROWS = 20_000
_AS_GOOD = 0.02


@dataclass(frozen=True, eq=False)
class MethodComparison:
    """What several methods make of one target.

    Attributes:
        table: By method: `inputs`, `tags`, `rmse` and `r2` of ridge on the last period with inputs
            picked before it, `stability` (the mean of its picks'), and `seconds`.
        stability: Tags × methods. For a tag that the method picks from all rows, the share of
            periods in which it picks it from that period alone; otherwise missing.
        agreement: Methods × methods: the tags that both pick, as a share of those either picks.
    """

    selections: dict[str, Selection]
    table: pd.DataFrame
    stability: pd.DataFrame
    agreement: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        good = self.table[self.table["rmse"] <= (1 + _AS_GOOD) * self.table["rmse"].min()]
        leanest = good["inputs"].idxmin()
        shared = int(self.stability.notna().all(axis=1).sum())
        return (
            f"All methods agree on {shared} of the {len(self.stability)} tags picked; "
            f"{METHODS[leanest].title} predicts the last period as well as any, with the fewest "
            f"inputs ({good.loc[leanest, 'inputs']})."
        )


def compare_methods(
    data: Data,
    target: str,
    *,
    progress: Progress = SILENT,
    **options: Any,
) -> MethodComparison:
    """Run several methods. Options are of `MethodComparisonSettings` and `VariableSettings`."""
    own = {
        name: options.pop(name) for name in MethodComparisonSettings.model_fields.keys() & options
    }
    comparing, settings = MethodComparisonSettings.of(**own), VariableSettings.of(**options)
    table, target = as_table(data), str(target)
    table, notes = prepared(table, target, settings)
    usable_tags(table, target, MIN_ROWS * comparing.periods)
    periods = _periods(table, target, comparing.periods)

    trials: dict[str, _Trial] = {}
    methods = list(dict.fromkeys(comparing.methods))
    for done, method in enumerate(methods):
        chosen = dict(settings) | {"method": method}
        part = progress.part(done / len(methods), (done + 1) / len(methods))
        trials[method] = _try(table, target, periods, chosen, part)

    picked = pd.DataFrame({method: trial.stability for method, trial in trials.items()})
    picked = picked.loc[(picked + 1).sum(axis=1).sort_values(ascending=False, kind="stable").index]
    figures = pd.DataFrame([trial.figures for trial in trials.values()], list(trials))
    if idle := max(trial.idle_periods for trial in trials.values()):
        notes.append(f"Stability leaves out {idle} of the periods, in which nothing varies.")
    return MethodComparison(
        selections={method: trial.selection for method, trial in trials.items()},
        table=figures.rename_axis("method"),
        stability=picked,
        agreement=_agreement(picked),
        notes=tuple(notes),
    )


class _Trial(NamedTuple):
    selection: Selection
    stability: dict[str, float]
    figures: dict[str, float]
    idle_periods: int


def _try(
    table: TagTable, target: str, periods: list[slice], options: dict[str, Any], progress: Progress
) -> _Trial:
    """One method on the rows before the last period, on all rows, and on each period."""
    before = table.take(slice(periods[-1].start))
    early = select_variables(before, target, progress=progress.part(0, 0.25), **options)
    # Timed second, so that loading a library does not count against the first method to need it.
    started = perf_counter()
    whole = select_variables(table, target, progress=progress.part(0.25, 0.5), **options)
    seconds = perf_counter() - started
    picks = _picks_by_period(table, target, periods, options, progress.part(0.5, 1))
    stability = {tag: sum(tag in each for each in picks) / max(len(picks), 1) for tag in whole.tags}
    figures = {
        "inputs": len(whole.inputs),
        "tags": len(whole.tags),
        **later_error(table, target, early.inputs, periods[-1].start),
        "stability": sum(stability.values()) / len(stability),
        "seconds": seconds,
    }
    return _Trial(whole, stability, figures, len(periods) - len(picks))


def later_error(
    table: TagTable, target: str, inputs: Sequence[Input], split: int
) -> dict[str, float]:
    """`rmse` and `r2` from row `split` on, of ridge fitted to the rows before it.

    A missing input counts as its training mean, so that every method is scored on the same rows.
    """
    known = np.flatnonzero(~np.isnan(table.column(target)))
    training, later = (
        table.lagged([*inputs, Input(target)], rows[spread(len(rows), _SAMPLE_ROWS)])
        for rows in (known[known < split], known[known >= split])
    )
    means = pd.DataFrame(training).mean().fillna(0).to_numpy()
    complete = training[~np.isnan(training).any(axis=1)]
    if 2 * len(complete) < len(training):
        complete = np.where(np.isnan(training), means, training)
    fit = validate_ridge([Moments.of(complete[block]) for block in blocks(len(complete), BLOCKS)])
    later = np.where(np.isnan(later), means, later)
    error = np.mean((later[:, -1] - fit.model.predict(later[:, :-1])[:, 0]) ** 2)
    return {"rmse": np.sqrt(error), "r2": 1 - error / (later[:, -1].var() or training[:, -1].var())}


def _periods(table: TagTable, target: str, count: int) -> list[slice]:
    """Blocks of rows with equally many readings of the target."""
    known = np.flatnonzero(~np.isnan(table.column(target)))
    starts = [0, *(int(known[block.start - 1]) + 1 for block in blocks(len(known), count)[1:])]
    return [slice(*edges) for edges in zip(starts, [*starts[1:], len(table)], strict=True)]


def _picks_by_period(
    table: TagTable, target: str, periods: list[slice], options: dict[str, Any], progress: Progress
) -> list[set[str]]:
    picks = []
    for done, period in enumerate(periods):
        part = progress.part(done / len(periods), (done + 1) / len(periods))
        try:
            selection = select_variables(table.take(period), target, progress=part, **options)
        except IslibError:
            # The same settings ran on all rows, so this period has nothing to learn from.
            continue
        # Which of two duplicates stands for both can differ from period to period.
        twins = [twin for twin, kept in selection.duplicates.items() if kept in selection.tags]
        picks.append({*selection.tags, *twins})
    return picks


def _agreement(picked: pd.DataFrame) -> pd.DataFrame:
    picks = picked.notna().astype(int)
    both = picks.T @ picks
    return both / (np.add.outer(np.diag(both), np.diag(both)) - both)
