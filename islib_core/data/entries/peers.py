"""A second opinion on cells that break a relation: a slip is alone, a way of operating is not."""

import numpy as np

from islib_core.data.entries.ledger import Ledger
from islib_core.data.entries.relations import Relation
from islib_core.data.entries.terms import replacing
from islib_core.numerics.arrays import Floats, Ints, Mask, chunks

_ROWS_EITHER_SIDE = 6
_LOOKALIKES = 13
_REFERENCE_ROWS = 4_000
_WIDEST = 5.0
_LARGE_GROUP = 0.1
# A value that breaks a relation on this share of the rows is a convention, such as 0 for "none".
_CONVENTION = 0.005


def judged(ledger: Ledger, relation: Relation, deviations: Floats, limit: float) -> Floats:
    """Each cell's score. One over the limit is lowered if its peers deviate in the same way.

    Peers are the rows next to it, the rows of each of its groups, and the rows most like it.
    """
    scores = np.nan_to_num(relation.stretched(deviations))
    rows = np.flatnonzero(scores > limit)
    scores[rows[_conventional(ledger, relation, rows)]] = 0.0
    for against in (_against_adjacent, _against_rounding, _against_groups, _against_lookalikes):
        rows = rows[scores[rows] > limit]
        if len(rows):
            scores[rows] = np.fmin(scores[rows], against(ledger, relation, deviations, rows))
    return scores


def _numeric(ledger: Ledger, relation: Relation) -> list[str]:
    return [name for name in relation.sources if name in ledger.decimals]


def _conventional(ledger: Ledger, relation: Relation, rows: Ints) -> Mask:
    values = ledger.columns[relation.tag][rows]
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    conventional = counts[which] >= max(_CONVENTION * len(ledger), 4)
    for source in _numeric(ledger, relation):
        conventional |= (values == 0) & (ledger.columns[source][rows] == 0)
    return conventional


def _against(relation: Relation, own: Floats, peers: Floats) -> Floats:
    """The score of each deviation once its peers, one row of `peers` each, set the standard."""
    peers = np.nan_to_num(peers)
    centre = np.median(peers, axis=1)
    spread = 1.48 * np.median(np.abs(peers - centre[:, None]), axis=1)
    spread = np.clip(spread, 1, np.maximum(np.abs(centre), _WIDEST))
    return np.minimum(np.abs(own - centre) / spread, relation.stretched(own - centre))


def _against_adjacent(ledger: Ledger, relation: Relation, deviations: Floats, rows: Ints) -> Floats:
    steps = np.arange(1, _ROWS_EITHER_SIDE + 1)
    scores = []
    for side in (-steps, steps):
        # At either end of the table, the rows on the other side stand in.
        peers = rows[:, None] + side
        peers = np.where((peers < 0) | (peers >= len(ledger)), rows[:, None] - side, peers)
        scores.append(_against(relation, deviations[rows], deviations.take(peers, mode="clip")))
    return np.minimum(*scores)


def _against_rounding(ledger: Ledger, relation: Relation, deviations: Floats, rows: Ints) -> Floats:
    """Rounding in the sources counts for much in a ratio of small numbers."""
    cells, slack = ledger.cells(rows), np.zeros(len(rows))
    for source in _numeric(ledger, relation):
        nudged = cells(source) + 0.5 * 10.0 ** -ledger.decimals[source]
        if not any(group.column == source for group in ledger.groups):
            moved = relation.deviations(replacing(cells, source, nudged))
            slack += np.nan_to_num(np.abs(moved - deviations[rows]))
    return relation.stretched(deviations[rows]) / np.maximum(slack / 3, 1)


def _against_groups(ledger: Ledger, relation: Relation, deviations: Floats, rows: Ints) -> Floats:
    scores = np.full(len(rows), np.inf)
    for group in ledger.groups:
        inside = group.of(ledger.cells(rows)) > 0
        if group.column == relation.tag or not inside.any():
            continue
        members = group.of(ledger.cells(ledger.sample)) > 0
        peers = np.nan_to_num(deviations[ledger.sample[members]][:500])
        # A small group that is only scattered may be the rows that someone marked as doubtful.
        if len(peers) >= 3 and (members.mean() > _LARGE_GROUP or _shifted(peers)):
            again = _against(relation, deviations[rows[inside]], peers[None, :])
            scores[inside] = np.minimum(scores[inside], again)
    return scores


def _shifted(deviations: Floats) -> bool:
    low, high = np.quantile(deviations, [0.25, 0.75])
    return bool(low > 2 or high < -2)


def _against_lookalikes(
    ledger: Ledger, relation: Relation, deviations: Floats, rows: Ints
) -> Floats:
    sources = _numeric(ledger, relation)
    reference = ledger.sample[~np.isnan(deviations[ledger.sample])][:_REFERENCE_ROWS]
    scores = np.full(len(rows), np.inf)
    if not sources or len(reference) < 3 * _LOOKALIKES:
        return scores
    known, asked = (
        np.column_stack([ledger.columns[name][part] for name in sources])
        for part in (reference, rows)
    )
    low, middle, high = np.quantile(known, [0.05, 0.5, 0.95], axis=0)
    width = np.where(high > low, high - low, 1)
    known, asked = (np.arcsinh((values - middle) / width) for values in (known, asked))
    lengths = (known**2).sum(axis=1)
    for part in chunks(len(rows), len(reference)):
        nearest = np.argpartition(lengths - 2 * asked[part] @ known.T, _LOOKALIKES, axis=1)
        peers = deviations[reference[nearest[:, :_LOOKALIKES]]]
        scores[part] = _against(relation, deviations[rows[part]], peers)
    return scores
