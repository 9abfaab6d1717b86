"""Checking a ledger for wrongly typed entries."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.entries.accuracy import Accuracy
from islib_core.data.entries.diagnosis import diagnose
from islib_core.data.entries.fisher import fisher_limits, fisher_scores
from islib_core.data.entries.ledger import MOST_PARTNERS, Ledger
from islib_core.data.entries.peers import judged
from islib_core.data.entries.relations import MIN_READINGS, Relation, learn_relation
from islib_core.data.entries.settings import EntrySettings, FisherRule
from islib_core.data.intake import Data, as_table, like_input, usable_tags
from islib_core.data.labels import fault_rows
from islib_core.data.table import TagTable
from islib_core.errors import DataError, listed
from islib_core.numerics.arrays import Floats, Mask, chunks
from islib_core.numerics.parallel import one_blas_thread, thread_map
from islib_core.progress import SILENT, Progress

_MANY_FLAGS = 0.05


@dataclass(frozen=True)
class EntryReport:
    """What the check found.

    Attributes:
        entries: For each row: `score`, `abnormal`, `suspect_tag`, `entered`, `expected`, `slip`,
            and `row`, its number in the file.
        limit: Entries above it are abnormal; with the Fisher score, those below it.
        relations: By column, what it `follows_from` and its usual `scatter` around that.
        fisher_limits: With the Fisher score, the limit of each rule.
        accuracy: Present if a column marks the entries that are known to be wrong.
    """

    entries: pd.DataFrame
    settings: EntrySettings
    limit: float
    notes: tuple[str, ...] = ()
    relations: pd.DataFrame | None = None
    fisher_limits: dict[FisherRule, float] = field(default_factory=dict)
    accuracy: Accuracy | None = None

    @property
    def summary(self) -> str:
        count, total = int(self.entries["abnormal"].sum()), len(self.entries)
        counted = f"{count:,}" if count else "None"
        finding = f"{counted} of {total:,} entries look{'s' if count < 2 else ''} wrong"
        if explained := self.entries["slip"].count():
            finding += f", and a typing slip explains {explained:,}"
        return f"{finding} ({self.accuracy})." if self.accuracy else f"{finding}."


def check_entries(
    data: Data, method: str | None = None, *, progress: Progress = SILENT, **options: Any
) -> pd.DataFrame:
    """Score each entry of a ledger, and name the suspect cell of each abnormal one.

    The default method learns how each column follows from the others. "fisher" is the published
    score. The result is `EntryReport.entries`, in the order and index of `data`.
    """
    report = examine_entries(data, progress=progress, method=method or "relations", **options)
    return like_input(report.entries, data)


@one_blas_thread
def examine_entries(data: Data, *, progress: Progress = SILENT, **options: Any) -> EntryReport:
    """`check_entries` with the relations, the notes and, given labels, precision and recall."""
    settings = EntrySettings.of(**options)
    table = as_table(data)
    wrong, labelled = fault_rows(table, settings.label) if settings.label else (None, None)
    table.require(settings.excluded_tags)
    table = table.without([settings.label or "", *settings.excluded_tags])
    tags = usable_tags(table)
    if settings.method == "fisher":
        report = _by_fisher(table, settings)
    else:
        report = _by_relations(table, tags, settings, progress)
    if wrong is None:
        return report
    flagged = report.entries["abnormal"].to_numpy()
    return replace(report, accuracy=Accuracy.of(flagged[labelled], wrong[labelled]))


def _by_fisher(table: TagTable, settings: EntrySettings) -> EntryReport:
    scores = fisher_scores(table, table.tags)
    limits = fisher_limits(scores)
    limit = limits[settings.fisher_rule]
    note = (
        "The Fisher score judges a row by the spread of its own values. It names no cell, and "
        "misses most slips where the size of the entries varies."
    )
    entries = _entries(table, scores, scores < limit, pd.DataFrame())
    return EntryReport(entries, settings, limit, (note,), fisher_limits=limits)


def _by_relations(
    table: TagTable, tags: list[str], settings: EntrySettings, progress: Progress
) -> EntryReport:
    ledger = Ledger.of(table, tags)
    partners = ledger.partners()
    scores = np.zeros(len(table))
    relations, ranges, broken = {}, {}, {}
    checks = thread_map(
        lambda tag: _check(ledger, tag, partners[tag], settings.limit),
        tags,
        progress.part(0, 0.85),
        "Learning how the columns relate",
    )
    for tag, check in zip(tags, checks, strict=True):
        if check is not None:
            relations[tag], ranges[tag], cell_scores = check
            over = np.flatnonzero(cell_scores > settings.limit)
            broken[tag] = pd.Series(cell_scores[over], over)
            np.maximum(scores, cell_scores, out=scores)
    if not relations:
        raise DataError(f"No column has the {MIN_READINGS} readings that checking it needs.")

    repairs = diagnose(ledger, relations, ranges, broken, settings.limit, progress.part(0.85, 1))
    abnormal = np.isin(np.arange(len(table)), repairs.index)
    np.minimum(scores, settings.limit, out=scores, where=~abnormal)
    entries = _entries(table, scores, abnormal, repairs)
    described = pd.DataFrame([_described(ledger, each) for each in relations.values()])
    notes = _notes(ledger, relations, abnormal)
    return EntryReport(entries, settings, settings.limit, notes, described.set_index("column"))


def _check(
    ledger: Ledger, tag: str, partners: list[str], limit: float
) -> tuple[Relation, Relation, Floats] | None:
    """A column's relation, its usual range, and the score of each of its cells."""
    relation, usual = learn_relation(ledger, tag, partners), learn_relation(ledger, tag, [])
    if relation is None or usual is None:
        return None
    parts = [ledger.cells(rows) for rows in chunks(len(ledger), 16)]
    deviations = np.concatenate([relation.deviations(cells) for cells in parts])
    scores = judged(ledger, relation, deviations, limit)
    # Where a cell that the relation needs is blank, only the column's own range is left.
    blind = np.isnan(deviations) & (np.abs(ledger.columns[tag]) > 0)
    if blind.any():
        alone = np.concatenate([usual.deviations(cells) for cells in parts])
        scores[blind] = judged(ledger, usual, alone, limit)[blind]
    return relation, usual, scores


def _entries(
    table: TagTable, scores: Floats, abnormal: Mask, repairs: pd.DataFrame
) -> pd.DataFrame:
    kinds = {"suspect_tag": "str", "entered": float, "expected": float, "slip": "str"}
    entries = repairs.reindex(index=range(len(table)), columns=list(kinds)).astype(kinds)
    entries.insert(0, "score", scores)
    entries.insert(1, "abnormal", abnormal)
    return entries.assign(row=table.row_numbers).set_axis(table.index)


def _described(ledger: Ledger, relation: Relation) -> dict[str, Any]:
    cells = ledger.cells(ledger.sample[:1_000])
    spreads = relation.errors(cells)[1]
    if relation.response.logged:
        spreads = spreads * np.abs(relation.expected(cells))
    return {
        "column": relation.tag,
        "follows_from": ", ".join(relation.sources),
        "scatter": pd.Series(spreads).median(),
    }


def _notes(ledger: Ledger, relations: dict[str, Relation], abnormal: Mask) -> tuple[str, ...]:
    tags, notes = ledger.tags, []
    if ledger.codes:
        codes = listed(f"{code:g}" for code in sorted(ledger.codes))
        notes.append(f"Taken to mean that there is no reading: {codes}.")
    used = {name for relation in relations.values() for name in relation.sources}
    if alone := [tag for tag, each in relations.items() if not each.sources and tag not in used]:
        notes.append(
            f"No other column explains {listed(alone)}, so only a value far outside the usual "
            "range is flagged there."
        )
    if unchecked := [tag for tag in tags if tag not in relations]:
        notes.append(f"Not checked, for too few different readings: {listed(unchecked)}.")
    if len(tags) > MOST_PARTNERS + 1:
        notes.append(f"Each column was compared with the {MOST_PARTNERS} that it follows most.")
    if abnormal.mean() > _MANY_FLAGS:
        notes.append(
            f"{abnormal.mean():.0%} of the entries are flagged, which is many for typing slips. "
            "Look for a column that is missing, or for a second way of working."
        )
    return tuple(notes)
