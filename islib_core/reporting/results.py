"""The files that a replay leaves for one unit and target."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from islib_core.data.table import Input
from islib_core.monitoring.comparison import Comparison
from islib_core.progress import SILENT, Progress
from islib_core.reporting.exports import write_table
from islib_core.workflow import steps
from islib_core.workflow.reduction import REDUCTION
from islib_core.workflow.replay import Replay

_QUALITY = ("r2", "rmse", "mae", "alarm_rate", "false_alarm_rate", "detection_rate")


@dataclass(frozen=True)
class ResultWriter:
    """Fills a folder, and gives the facts for a fleet's summary.

    Attributes:
        file_format: Of the two tables that can be long: the reduced data and the scores.
    """

    file_format: str = "csv"
    report: bool = True

    def __call__(self, run: Replay, folder: Path, progress: Progress = SILENT) -> dict[str, Any]:
        analysis, suffix = run.analysis, self.file_format
        comparison, reduction = analysis.comparison, analysis.result(REDUCTION)
        inputs = analysis.result(steps.INPUTS) or analysis.monitor.inputs
        progress.update(0, "Writing the results")
        write_table(reduction.frame(), folder / f"reduced.{suffix}", suffix)
        write_table(pd.DataFrame(inputs, columns=Input._fields), folder / "inputs.csv")
        write_table(comparison.table, folder / "comparison.csv")
        if comparison.scores:
            write_table(recommended_scores(comparison), folder / f"scores.{suffix}", suffix)
        analysis.monitor.save(folder / "model.islib")
        (folder / "notes.txt").write_text(_notes(run), encoding="utf-8")
        if self.report:
            from islib_core.reporting.report import write_report

            write_report(run, folder / "report.html", progress=progress.part(0.4, 1))
        measures = comparison.table.loc[comparison.recommended].filter(_QUALITY).dropna()
        return {
            "rows": len(reduction.fate),
            "kept_rows": int(reduction.kept.sum()),
            "inputs": len(inputs),
            "model": comparison.recommended,
            **{name: float(value) for name, value in measures.items()},
            "verdict": comparison.summary,
            "cautions": " ".join(comparison.cautions),
            "new": " ".join(run.news),
        }


def recommended_scores(comparison: Comparison) -> pd.DataFrame:
    """The recommended model's scores on the test rows, by time or else by row number."""
    scores = comparison.scores[comparison.recommended]
    timed = isinstance(scores.index, pd.DatetimeIndex)
    return scores if timed else scores.rename_axis(scores.index.name or "row")


def _notes(run: Replay) -> str:
    analysis = run.analysis
    parts = {
        "New on this data": run.news or ["Nothing to report."],
        "Verdict": [analysis.comparison.summary, *analysis.comparison.notes],
        "Model": [analysis.monitor.summary, *analysis.monitor.notes],
        "Reading and cleaning": analysis.notes(steps.DATA, steps.TEST_DATA, steps.CLEAN),
        "Rows and inputs": analysis.notes(steps.REGIONS, steps.WINDOW, steps.VARIABLES),
    }
    return "\n".join(
        "".join([f"{title}\n", *(f"- {' '.join(note.split())}\n" for note in notes)])
        for title, notes in parts.items()
        if notes
    )
