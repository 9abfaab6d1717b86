"""What the check needs to know of a table: each column's precision, and the groups of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.data.entries.terms import Cells, Factor
from islib_core.data.health.codes import missing_codes
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Ints, Rows

MOST_PARTNERS = 12
_SAMPLE_ROWS = 8_000
_MOST_LEVELS = 60
_MOST_CODES = 12
_MOST_DECIMALS = 8
_SCREENING_ROWS = 2_000
# What a decaying filter leaves in place of zero. Its inverse would overflow.
_DUST = 1e-30


@dataclass(frozen=True)
class Ledger:
    """A table's columns as numbers.

    Attributes:
        sample: The rows that relations are learned from, in a random order.
        decimals: How many decimals each tag is typed with.
        groups: Sets of rows that may follow rules of their own: a product, a depot, the few
            rows that have a discount.
        codes: Values that stood for a missing reading, and are now blank.
    """

    columns: dict[str, Floats]
    tags: list[str]
    sample: Ints
    decimals: dict[str, int]
    groups: list[Factor]
    codes: set[float]

    @classmethod
    def of(cls, table: TagTable, tags: Sequence[str]) -> "Ledger":
        sample = np.random.default_rng(0).permutation(len(table))[:_SAMPLE_ROWS]
        columns, codes = {}, set()
        for tag in tags:
            values = table.column(tag)
            # A lone 9999 is a wrong entry, not a convention.
            found = [code for code in missing_codes(values) if (values == code).sum() >= 3]
            values = np.where(np.isin(values, found), np.nan, values) if found else values
            dust = (np.abs(values) < _DUST) & (values != 0)
            columns[tag] = np.where(dust, 0.0, values) if dust.any() else values
            codes.update(found)
        decimals = {tag: _decimals(values[sample]) for tag, values in columns.items()}
        groups = [group for tag in tags for group in _value_groups(tag, columns[tag][sample])]
        for name in table.labels:
            columns[name] = table.frame[name].cat.codes.to_numpy(dtype=float)
            groups += _levels(name, columns[name][sample], _MOST_LEVELS)
        return cls(columns, list(tags), sample, decimals, groups, codes)

    def __len__(self) -> int:
        return len(self.columns[self.tags[0]])

    def cells(self, rows: Rows) -> Cells:
        return lambda name: self.columns[name][rows]

    def partners(self) -> dict[str, list[str]]:
        """For each tag, the others that it may follow from: in a wide table, the likeliest."""
        if len(self.tags) <= MOST_PARTNERS + 1:
            return {tag: [other for other in self.tags if other != tag] for tag in self.tags}
        rows = self.sample[:_SCREENING_ROWS]
        values = np.column_stack([self.columns[tag][rows] for tag in self.tags])
        logs = np.log(np.abs(np.where(values == 0, np.nan, values)))
        affinity = np.maximum(_affinity(values), _affinity(logs))
        np.fill_diagonal(affinity, -1)
        best = np.argsort(-affinity, axis=1)[:, :MOST_PARTNERS]
        return {tag: [self.tags[i] for i in row] for tag, row in zip(self.tags, best, strict=True)}


def dominant(values: Floats) -> float | None:
    """The value that more than half of the readings have, if there is one."""
    readings = np.sort(values[~np.isnan(values)])
    if not len(readings):
        return None
    middle = readings[len(readings) // 2]
    return float(middle) if np.mean(readings == middle) > 0.5 else None


def _decimals(values: Floats) -> int:
    """The decimals that nearly all readings fit in; a slip may have added one to a few."""
    readings = np.abs(values[np.abs(values) > 0])
    if not len(readings):
        return 0
    most = _MOST_DECIMALS - int(np.log10(np.median(readings)))
    for decimals in range(most):
        if np.mean(np.abs(readings - readings.round(decimals)) <= 1e-12 * readings) >= 0.95:
            return decimals
    return max(most, 0)


def _levels(name: str, values: Floats, most: int) -> list[Factor]:
    """A group for each common value, if at most `most` of them cover nearly all the rows."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    common = [i for i in np.argsort(-counts, kind="stable")[:most] if counts[i] >= 3]
    if len(common) < 2 or counts[common].sum() < 0.9 * counts.sum():
        return []
    return [Factor(name, "is", float(levels[i])) for i in common]


def _value_groups(tag: str, values: Floats) -> list[Factor]:
    """A numeric column groups rows if it holds codes, or one value on most rows."""
    usual = dominant(values)
    exceptions = [] if usual is None else [Factor(tag, "is not", usual)]
    return exceptions + _levels(tag, values, _MOST_CODES)


def _affinity(values: Floats) -> Floats:
    """Partial correlation finds the small member of a sum, which plain correlation misses."""
    masked = np.ma.masked_invalid(values)
    centred = (masked - np.ma.median(masked, axis=0)).filled(0)
    reach = np.quantile(np.abs(centred), 0.99, axis=0)
    scores = np.clip(centred / np.where(reach > 0, reach, 1), -2, 2)
    for _ in range(3):
        covariance = scores.T @ scores
        std = np.sqrt(np.diag(covariance)) + 1e-12
        correlation = covariance / np.outer(std, std)
        precision = np.linalg.inv(correlation + 1e-9 * np.eye(len(std)))
        # Slips blur an exact relation, so the oddest rows are set aside for the next pass.
        oddness = np.einsum("ij,ij->i", (scores / std) @ precision, scores / std)
        scores = scores[oddness <= np.quantile(oddness, 0.95)]
    root = np.sqrt(np.diag(precision))
    enough_rows = len(values) > 3 * values.shape[1]
    partial = np.abs(precision) / np.outer(root, root) * enough_rows
    return np.maximum(partial, 0.3 * np.abs(correlation))
