"""Which cell of a flagged row is wrong, and what it should have been.

Every column of a broken relation is a suspect. Each is given, in turn, its expected value and the
values that are one slip away. The repair that leaves the most likely row wins.
"""

from collections.abc import Mapping
from heapq import nsmallest

import numpy as np
import pandas as pd

from islib_core.data.entries.ledger import Ledger
from islib_core.data.entries.relations import Relation, misfit
from islib_core.data.entries.slips import Undoing, undoings
from islib_core.data.entries.terms import Cells
from islib_core.numerics.arrays import Floats, Ints
from islib_core.progress import Progress

_TRIALS = 12
_EXPLAINED = 4.0


def diagnose(
    ledger: Ledger,
    relations: Mapping[str, Relation],
    ranges: Mapping[str, Relation],
    broken: Mapping[str, Ints],
    progress: Progress,
) -> pd.DataFrame:
    """`suspect_tag`, `entered`, `expected` and `slip`, by position, for the rows in `broken`.

    `broken` has the rows on which each tag's relation fails, and `ranges` each tag's usual range.
    """
    suspected: dict[str, list[Ints]] = {}
    for tag, rows in broken.items():
        for name in (tag, *relations[tag].sources):
            if name in relations and len(rows):
                suspected.setdefault(name, []).append(rows)
    repairs = []
    for tag in progress.track(suspected, "Finding the wrong cells"):
        rows = np.unique(np.concatenate(suspected[tag]))
        rows = rows[~np.isnan(ledger.columns[tag][rows])]
        involved = [each for each in relations.values() if tag in (each.tag, *each.sources)]
        if len(rows):
            repairs.append(_repair(ledger, relations[tag], ranges[tag], involved, rows))
    if not repairs:
        return pd.DataFrame(columns=["suspect_tag", "entered", "expected", "slip"])
    ranked = pd.concat(repairs).sort_values("cost", kind="stable")
    return ranked[~ranked.index.duplicated()].drop(columns="cost").sort_index()


def _repair(
    ledger: Ledger, own: Relation, usual: Relation, involved: list[Relation], rows: Ints
) -> pd.DataFrame:
    """The best repair of one column in each row, and by how much it changes the row's misfit."""
    tag, cells, decimals = own.tag, ledger.cells(rows), ledger.decimals[own.tag]
    entered, expected = cells(tag), own.expected(cells)
    distance = np.abs(own.deviations(cells))
    expected = np.where(np.isnan(expected), usual.expected(cells), expected).round(decimals)
    trials = [
        _trials(*row, decimals)
        for row in zip(entered.tolist(), expected.tolist(), distance.tolist(), strict=True)
    ]
    owner = np.repeat(np.arange(len(rows)), [len(each) for each in trials])
    tried = pd.DataFrame([trial for each in trials for trial in each])
    values, others = tried["value"].to_numpy(), ledger.cells(rows[owner])

    def repaired(name: str) -> Floats:
        return values if name == tag else others(name)

    change = sum(_gain(each, repaired, cells, owner) for each in [usual, *involved])
    unexplained = np.abs(own.deviations(repaired)) > _EXPLAINED * max(own.stretch)
    unexplained &= tried["slip"].notna().to_numpy()
    tried["cost"] = np.where(unexplained, np.inf, change + tried["surprise"])
    best = tried.loc[tried["cost"].groupby(owner).idxmin()].set_axis(rows)
    repair = {"suspect_tag": tag, "entered": entered, "expected": best["value"]}
    return pd.DataFrame({**repair, "slip": best["slip"], "cost": best["cost"]})


def _trials(entered: float, expected: float, distance: float, decimals: int) -> list[Undoing]:
    """The expected value itself, as for an error of any size, and the nearest undone slips."""
    nearest = nsmallest(
        _TRIALS, undoings(entered, decimals), key=lambda each: abs(each.value - expected)
    )
    return [Undoing(expected, None, float(np.log(9 * np.fmax(distance, 10)))), *nearest]


def _gain(relation: Relation, repaired: Cells, cells: Cells, owner: Ints) -> Floats:
    """The change in misfit. A relation among k columns is learned k times, so each counts 1/k."""
    change = misfit(relation.deviations(repaired)) - misfit(relation.deviations(cells))[owner]
    return np.nan_to_num(change) / (1 + len(relation.sources))
