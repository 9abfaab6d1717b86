"""The report's sections on the model: its inputs, and how it did."""

import pandas as pd

from islib_core.data.table import Input
from islib_core.monitoring.comparison import Comparison
from islib_core.reporting.figures import models
from islib_core.reporting.figures.causal_graph import causal_graph
from islib_core.reporting.figures.variables import error_curve, ranked_bars
from islib_core.reporting.report_parts import Chart, Section, Table
from islib_core.variables.selection import Selection
from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis

_HEADLINE = ("R²", "RMSE", "Alarms", "False alarms", "Detected", "Faults caught", "Delay")


def headline(analysis: Analysis) -> dict[str, str]:
    """The recommended model's test figures, as they are to be read."""
    found, target = analysis.comparison, analysis.recipe.goal.target
    row = found.table.index.get_loc(found.recommended)
    figures = models.comparison_table(found).iloc[row].filter(_HEADLINE).to_dict()
    if "RMSE" in figures:
        figures["RMSE"] += f" {analysis.monitor.units.get(target or '', '')}"
    return figures


def inputs(analysis: Analysis) -> Section:
    selection, chosen = analysis.result(steps.VARIABLES), analysis.result(steps.INPUTS)
    dropped = [[tag] for tag in analysis.recipe.input_choices.dropped_tags]
    left_out = Table("Tags that the engineer left out", [], dropped)
    if selection is None:
        why = "Skipped" if analysis.recipe.goal.target else "There is no target"
        which = "every usable tag is used" if chosen is None else f"{len(chosen):,} tags are used"
        return Section("Inputs", f"{why}, so no inputs were ranked: {which}.", [left_out])
    chosen = chosen or ()
    unit = analysis.result(steps.DATA).units.get(selection.target, "")
    parts: list[Chart | Table] = [
        Table.of("The decision on each input", _decided(selection, chosen), None),
        left_out,
        Chart("The strongest inputs; hollow ones are not used", ranked_bars(selection, chosen)),
        Chart("Held-out error by number of inputs", error_curve(selection, unit)),
    ]
    if selection.links is not None:
        parts.append(Chart("What drives the target", causal_graph(selection)))
    changed = f" After the engineer's changes, {len(chosen):,} are used."
    finding = selection.summary + (changed if set(chosen) != set(selection.inputs) else "")
    return Section("Inputs", finding, parts, selection.notes)


def comparison(analysis: Analysis) -> Section:
    found = analysis.comparison
    faults = [[str(period), period.note] for period in analysis.recipe.faults]
    parts: list[Chart | Table] = [
        Table.of("Every model, on the same test rows", models.comparison_table(found), None),
        Table("Faults that the engineer marked", ["Period", "Engineer's note"], faults),
        *_test_charts(found),
    ]
    notes = [*found.notes[len(found.cautions) :], *analysis.monitor.notes]
    return Section("Comparison", found.summary, parts, notes)


def _decided(selection: Selection, chosen: tuple[Input, ...]) -> pd.DataFrame:
    listed = selection.shortlist(chosen, most=0)
    agreed = listed["chosen"] == listed["selected"]
    return listed[["tag", "when", "role", "strength"]].assign(
        strength=listed["strength"].map("{:.3g}".format, "ignore"),
        used=listed["chosen"],
        **{"decided by": agreed.map({True: "suggestion", False: "engineer"})},
    )


def _test_charts(found: Comparison) -> list[Chart]:
    if not found.scores:
        return []
    alarms = Chart("Alarms in the test period", models.statistic_trends(found))
    if not len(found.residuals.get(found.recommended, ())):
        return [alarms]
    return [
        Chart("Measured and predicted in the test period", models.prediction_trend(found)),
        alarms,
        Chart("Predicted against measured", models.predicted_against_measured(found)),
        Chart("Errors on the normal test rows", models.residual_distributions(found)),
    ]
