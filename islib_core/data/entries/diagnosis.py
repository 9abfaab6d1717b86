"""Which cell of a row that breaks a relation is wrong, and what it should have been.

Every column of the relation is a suspect. Each is given, in turn, its expected value and the values
that are one slip away. The repair that leaves the most likely row wins. If every repair breaks a
relation that held, the row is right and it is the broken relation that is only approximate; unless
two relations fail grossly, as when a slip was carried into a second cell.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from islib_core.data.entries.ledger import Ledger
from islib_core.data.entries.relations import Relation, misfit
from islib_core.data.entries.slips import Undoing, nearest_undoings
from islib_core.data.entries.terms import replacing
from islib_core.numerics.arrays import Ints
from islib_core.progress import Progress

_TRIALS = 12
_GROSS = 8
_ROWS_AT_ONCE = 2_000


def diagnose(
    ledger: Ledger,
    relations: Mapping[str, Relation],
    ranges: Mapping[str, Relation],
    broken: Mapping[str, pd.Series],
    limit: float,
    progress: Progress,
) -> pd.DataFrame:
    """`suspect_tag`, `entered`, `expected` and `slip` of each wrong row, by position.

    `broken` has the scores, by position, that pass the limit, and `ranges` each tag's usual range.
    """
    involving: dict[str, list[Relation]] = {tag: [] for tag in relations}
    for relation in relations.values():
        for tag in involving.keys() & {relation.tag, *relation.sources}:
            involving[tag].append(relation)
    gross = pd.concat(scores[scores > _GROSS * limit] for scores in broken.values()).index
    repairs = []
    for done, (tag, involved) in enumerate(involving.items()):
        rows = np.unique(np.concatenate([broken[relation.tag].index for relation in involved]))
        rows = rows[~np.isnan(ledger.columns[tag][rows])]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            progress.update(done / len(involving), "Finding the wrong cells")
            trials = _trials(ledger, relations[tag], ranges[tag], rows[start:][:_ROWS_AT_ONCE])
            mending = _mending(ledger, trials, ranges[tag], involved, broken, limit)
            repairs.append(
                mending[~mending["breaks"] | mending.index.isin(gross[gross.duplicated()])]
            )
    if not repairs:
        return pd.DataFrame()
    ranked = pd.concat(repairs).sort_values(["breaks", "cost"], kind="stable")
    return ranked[~ranked.index.duplicated()].drop(columns=["breaks", "cost"]).sort_index()


def _trials(ledger: Ledger, own: Relation, usual: Relation, rows: Ints) -> pd.DataFrame:
    """Each row's expected value, as for an error of any size, and its nearest undone slips."""
    cells, decimals = ledger.cells(rows), ledger.decimals[own.tag]
    expected = own.expected(cells)
    expected = np.where(np.isnan(expected), usual.expected(cells), expected).round(decimals)
    surprises = np.log(9 * np.fmax(np.abs(own.deviations(cells)), 10))
    trials = []
    for row, entered, value, surprise in zip(
        *(each.tolist() for each in (rows, cells(own.tag), expected, surprises)), strict=True
    ):
        undone = nearest_undoings(entered, decimals, value, _TRIALS)
        trials += [(row, entered, *each) for each in (Undoing(value, None, surprise), *undone)]
    frame = pd.DataFrame(trials, columns=["row", "entered", "expected", "slip", "cost"])
    return frame.set_index("row").assign(suspect_tag=own.tag)


def _mending(
    ledger: Ledger,
    trials: pd.DataFrame,
    usual: Relation,
    involved: list[Relation],
    broken: Mapping[str, pd.Series],
    limit: float,
) -> pd.DataFrame:
    """The trials that mend a relation, whether each `breaks` another, and its whole `cost`."""
    rows = trials.index.to_numpy()
    cells = ledger.cells(rows)
    repaired = replacing(cells, usual.tag, trials["expected"].to_numpy())
    change = np.nan_to_num(misfit(usual.deviations(repaired)) - misfit(usual.deviations(cells)))
    mends, breaks = np.zeros((2, len(rows)), dtype=bool)
    for relation in involved:
        (was, spread), (now, new_spread) = relation.errors(cells), relation.errors(repaired)
        before, after = was / np.fmin(spread, new_spread), now / new_spread
        # A relation among k columns is learned k times over, so each counts for 1/k.
        change += np.nan_to_num(misfit(after) - misfit(before)) / (1 + len(relation.sources))
        if relation.tag == usual.tag:
            after = np.where(np.isnan(after), usual.deviations(repaired), after)
        mends |= np.isin(rows, broken[relation.tag].index) & (relation.stretched(after) <= limit)
        breaks |= (np.abs(was) < limit / 2 * new_spread) & (relation.stretched(after) > limit)
    return trials.assign(cost=trials["cost"] + change, breaks=breaks)[mends]
