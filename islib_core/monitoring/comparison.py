"""Judging every candidate on the same test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from islib_core.data.intake import Data, as_table, like_input
from islib_core.data.table import TagTable
from islib_core.errors import DataError, IslibError
from islib_core.monitoring import metrics, verdict
from islib_core.monitoring.candidates import Candidate, Candidates, recommend
from islib_core.monitoring.differences import Entrant
from islib_core.monitoring.metrics import Judged
from islib_core.monitoring.monitor import Monitor
from islib_core.numerics.arrays import Floats, Mask
from islib_core.progress import SILENT, Progress

_LEAST_COVERAGE = 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """How each candidate did. Everything is keyed by the candidate's name.

    Attributes:
        table: A row for each candidate, with the measures that apply. Rates are shares of rows.
        summary: The verdict.
        notes: They begin with the `cautions`, which say why the recommended model may be unfit.
        recommended: Chosen from the training rows alone, so that its test figures stay honest.
        scores: Each candidate's scores on the test rows.
        judged: The test rows that count, or None where there was no test.
        residuals: Measured minus predicted on the normal rows, where there is a target.
    """

    table: pd.DataFrame
    summary: str
    notes: tuple[str, ...]
    monitors: Mapping[str, Monitor]
    recommended: str
    cautions: tuple[str, ...] = ()
    scores: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    judged: Judged | None = None
    residuals: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def leading(self) -> list[str]:
        """The recommended candidate and, if it was judged, the same model on the full data."""
        model, variant = self.table["model"], self.table["variant"]
        twin = self.table.index[(model == model[self.recommended]) & (variant == "full")]
        return [name for name in dict.fromkeys([self.recommended, *twin]) if name in self.scores]


def compare(
    candidates: Candidates,
    test: Data,
    faults: Mask | None = None,
    *,
    progress: Progress = SILENT,
) -> Comparison:
    """Score the test rows, as they were read, with every candidate. Nothing is trained.

    `faults` says which rows of `test` are faulty. None means that nobody knows.
    """
    table = as_table(test)
    faults = None if faults is None else _in_time_order(faults, test, len(table))
    if not len(table):
        return _untested(candidates, "There are no test rows", ())
    scores, notes = _scores(candidates.trained, table, progress.part(0, 0.9))
    if not scores:
        reason = "The plant is stopped or has no data throughout the test period"
        return _untested(candidates, reason, notes)

    judged = Judged.of([_scored(each) for each in scores.values()], faults)
    entrants = {
        each.name: Entrant.of(each, scores[each.name], judged)
        for each in candidates.trained
        if each.name in scores
    }
    measures = {
        name: _measures(entrant, scores[name], judged, table) for name, entrant in entrants.items()
    }
    chosen = recommend([each.candidate for each in entrants.values()])
    cautions = verdict.cautions(measures[chosen.name], chosen.monitor.settings.false_alarm_rate)
    summary, *contrasts = verdict.findings(entrants[chosen.name], list(entrants.values()), judged)
    return Comparison(
        _table(candidates.trained, measures, table),
        summary,
        (
            *cautions,
            *candidates.notes,
            *notes,
            *contrasts,
            *verdict.caveats(entrants[chosen.name], judged),
        ),
        {each.name: each.monitor for each in candidates.trained},
        chosen.name,
        tuple(cautions),
        scores,
        judged,
        {name: each.residuals for name, each in entrants.items() if each.residuals is not None},
    )


def _in_time_order(faults: Mask, test: Data, rows: int) -> Mask:
    if len(faults) != rows:
        raise DataError(f"'faults' has {len(faults):,} values for {rows:,} test rows.")
    places = like_input(pd.Series(np.arange(rows)), test).to_numpy()
    return np.asarray(faults, dtype=bool)[np.argsort(places)]


def _untested(candidates: Candidates, reason: str, notes: Sequence[str]) -> Comparison:
    return Comparison(
        _table(candidates.trained, {}, None),
        f"{reason}, so the models are trained but not compared.",
        (*candidates.notes, *notes),
        {each.name: each.monitor for each in candidates.trained},
        recommend(candidates.trained).name,
    )


def _scores(
    trained: Sequence[Candidate], test: TagTable, progress: Progress
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The scores of those that can be judged, and a note on each of the others."""
    scores: dict[str, pd.DataFrame] = {}
    refusals: dict[str, IslibError] = {}
    for done, each in enumerate(trained):
        part = progress.part(done / len(trained), (done + 1) / len(trained))
        part.update(0, f"Testing {each.name}")
        try:
            scores[each.name] = each.monitor.score(test, progress=part)
        except IslibError as error:
            refusals[each.name] = error
    if not scores:
        raise next(iter(refusals.values()))
    notes = [f"{name} could not be tested. {error}" for name, error in refusals.items()]
    counts = {name: int(_scored(each).sum()) for name, each in scores.items()}
    most = max(counts.values())
    for name, count in counts.items():
        # One model whose input is dead would otherwise leave no rows on which to judge the rest.
        if count < _LEAST_COVERAGE * most:
            notes.append(
                f"{name} is not compared: it can score only {count:,} of the {len(test):,} test "
                "rows. Check its tags for missing readings."
            )
            del scores[name]
    return (scores if most else {}), notes


def _scored(scores: pd.DataFrame) -> Mask:
    return scores["statistic"].notna().to_numpy()


def _measures(
    entrant: Entrant, scores: pd.DataFrame, judged: Judged, test: TagTable
) -> dict[str, float]:
    rate = entrant.candidate.monitor.settings.false_alarm_rate
    measures = {
        **metrics.alarm_rates(entrant.alarm, judged),
        **metrics.detection_at(rate, metrics.over_limit(scores), judged),
        **metrics.events_caught(entrant.alarm, judged, _clock(test)),
    }
    if entrant.residuals is not None:
        measured, predicted = (scores[name].to_numpy() for name in ("measured", "prediction"))
        measures |= metrics.errors(measured[judged.normal], predicted[judged.normal])
    return measures


def _clock(test: TagTable) -> Floats:
    """Each row's time in seconds, or its position where there is no time."""
    if isinstance(test.index, pd.DatetimeIndex):
        return (test.index - test.index[0]).total_seconds().to_numpy()
    return np.arange(len(test), dtype=float)


def _table(
    trained: Sequence[Candidate], measures: Mapping[str, Mapping[str, float]], test: TagTable | None
) -> pd.DataFrame:
    rows = [
        {
            "model": each.model,
            "variant": each.variant,
            "rows": each.rows,
            "inputs": len(each.monitor.inputs),
            **measures.get(each.name, {}),
            "training_seconds": each.seconds,
            **({"tuning_seconds": each.monitor.tuning.seconds} if each.monitor.tuning else {}),
        }
        for each in trained
    ]
    timed = test is not None and test.sampling.timed
    table = pd.DataFrame(rows, pd.Index([each.name for each in trained], name="candidate"))
    return table.rename(columns={"delay": "delay_seconds" if timed else "delay_rows"})
