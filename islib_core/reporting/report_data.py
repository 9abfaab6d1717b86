"""The report's sections on the data, and on which of its rows were kept."""

import pandas as pd

from islib_core.data.cleaning import review
from islib_core.errors import listed
from islib_core.reporting.figures.data import kept_trends, split_trends
from islib_core.reporting.figures.health import availability_map
from islib_core.reporting.figures.regions import ranking_bars, region_trends
from islib_core.reporting.figures.window import window_curve
from islib_core.reporting.report_parts import Chart, Section, Table
from islib_core.wording import percent
from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.coverage_steps import COVERAGE
from islib_core.workflow.health_steps import HEALTH
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.reduction import REDUCTION

_HEALTH_COLUMNS = {
    "condition": "Condition",
    "unit": "Unit",
    "minimum": "Lowest",
    "maximum": "Highest",
    "missing": "Missing",
    "frozen": "Frozen",
    "same_as": "Duplicate of",
}


def data(analysis: Analysis, credit: str) -> Section:
    table, parts = analysis.result(steps.DATA), analysis.result(steps.SPLIT)
    goal, sources = analysis.recipe.goal, (analysis.source, analysis.test_source)
    files, tests = (listed([path.name for path in s.paths], 20) if s else "" for s in sources)
    facts = {
        "Read from": files,
        "Tested on": tests,
        "Source": credit,
        "Size": f"{len(table):,} rows of {len(table.tags):,} tags, {table.span}",
        "Known faults are marked in": goal.label,
        "Columns that no model may use": listed(goal.ignored_tags, 40),
    }
    rows = [[name, fact] for name, fact in facts.items() if fact]
    trend = split_trends(table, len(parts.training), _telling_tags(analysis, 3))
    return Section(
        "Data",
        parts.summary,
        [Table("", [], rows), Chart("The data as it was read", trend)],
        analysis.notes(steps.DATA, steps.TEST_DATA),
    )


def health(analysis: Analysis) -> Section:
    found = analysis.result(HEALTH)
    tags = found.tags.loc[found.trouble.index, list(_HEALTH_COLUMNS)]
    tags = tags.sort_values("condition", key=lambda words: words == "good", kind="stable")
    shares = {
        name: tags[name].where(tags[name] > 0).map(percent, "ignore")
        for name in ("missing", "frozen")
    }
    tags = tags.assign(**shares).rename(columns=_HEALTH_COLUMNS).rename_axis("Tag")
    parts: list[Chart | Table] = [
        Chart("When each tag had good readings", availability_map(found)),
        Table.of("Tags in the training rows, worst first", tags, most=25),
    ]
    return Section("Health", found.summary, parts, found.notes)


def cleaning(analysis: Analysis) -> Section:
    cleaned, recipe = analysis.result(steps.CLEAN), analysis.recipe
    if cleaned is None:
        return Section("Cleaning", "Skipped: the training rows are used as they were read.")
    changes = review.actions(cleaned, recipe.clean)[["tag", "reason", "cells", "why", "applied"]]
    parts = [
        Table.of("Changes to tags", changes),
        Table.of("Dropped rows", review.dropped_rows(cleaned)),
        Table("Excluded by the engineer", ["What", "Engineer's note"], _exclusions(recipe)),
    ]
    return Section("Cleaning", cleaned.summary, parts, cleaned.notes)


def regions(analysis: Analysis) -> Section:
    found, decisions = analysis.result(steps.REGIONS), analysis.result(steps.DECISIONS)
    if found is None or decisions is None:
        return Section("Regions", "Skipped: no operating region was rejected.")
    table, ranking = decisions.table.sort_index(), found.ranking
    shown = pd.DataFrame(
        {
            "name": table["name"],
            "rows": ranking["rows"],
            "suggested": ranking["suggestion"],
            "decision": table["accepted"].map({True: "accepted", False: "rejected"}),
            "decided by": table["decided by"],
            "reason": table["reason"],
            "engineer's note": table["note"],
        }
    )
    trend = region_trends(analysis.result(steps.FULL), found, decisions, _telling_tags(analysis, 3))
    parts: list[Chart | Table] = [
        Chart("The training rows by region", trend),
        Table.of("The decision on each region", shown.rename_axis("Region")),
    ]
    if len(table) > 1:
        title = "How far each region differs from the others; different need not mean bad"
        parts.append(Chart(title, ranking_bars(found, decisions)))
    return Section("Regions", f"{found.summary} {decisions.summary}", parts, found.notes)


def rows(analysis: Analysis) -> Section:
    reduction, selection = analysis.result(REDUCTION), analysis.result(steps.WINDOW)
    account = reduction.account.rename_axis("Fate").to_frame()
    account["share"] = (account["rows"] / len(reduction.fate)).map(percent)
    parts: list[Chart | Table] = [
        Chart("The rows that were kept", kept_trends(reduction, _telling_tags(analysis, 1))),
        Table.of("Where every row went", account),
    ]
    if selection is None:
        notes = ["The window step was skipped, so every accepted row is kept."]
        return Section("Training rows", reduction.summary, parts, notes)
    choice = analysis.recipe.window_choice
    parts.append(Chart("Error by size of the training window", window_curve(selection, choice)))
    drops = [[drop.letter, drop.describe()] for drop in selection.drops]
    parts.append(Table("Where the error drops", [], drops))
    notes = [selection.describe(choice), analysis.result(COVERAGE).summary, *selection.notes]
    return Section("Training rows", reduction.summary, parts, notes)


def _telling_tags(analysis: Analysis, count: int) -> list[str]:
    found, target = analysis.result(steps.REGIONS), analysis.recipe.goal.target
    tags = found.telling_tags(count) if found else analysis.result(steps.FULL).varying_tags
    return list(dict.fromkeys([*([target] if target else []), *tags]))[:count]


def _exclusions(recipe: Recipe) -> list[list[str]]:
    settings, entries = recipe.clean, recipe.entry_choices
    wrong = {*settings.excluded_rows, *(entries.confirmed if entries.leave_out else ())}
    return [
        *([str(period), period.note] for period in settings.excluded_periods),
        *([f"Rows where {condition}", condition.note] for condition in settings.conditions),
        *([f"The tag {tag}", ""] for tag in settings.excluded_tags),
        *([[f"Wrong entries, in rows {listed(sorted(wrong), 30)}", ""]] if wrong else []),
    ]
