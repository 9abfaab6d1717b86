"""How one column follows from the others: as a sum of products, or in logarithms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from islib_core.data.entries.ledger import Ledger, dominant
from islib_core.data.entries.scatter import Scatter, tail_stretch
from islib_core.data.entries.search import Fit, find_terms
from islib_core.data.entries.terms import Cells, Factor, Term, design
from islib_core.numerics.arrays import Floats, Ints

MIN_READINGS = 12
_SEARCH_ROWS = 1_000
_MOST_GROUPS = 40
_INLIER = 4.0
# At this multiple of the average leverage, a row's variance is taken to be doubled.
_UNUSUAL_LEVERAGE = 8


@dataclass(frozen=True)
class Response:
    """A column as it is modelled: its value, or the logarithm of its size.

    In logarithms, the expected sign is `polarity` times `sign`, so that a return, with all of its
    quantities negative, is in order.
    """

    tag: str
    resolution: float
    polarity: float = 0.0
    sign: Term = ()

    @property
    def logged(self) -> bool:
        return bool(self.polarity)

    def of(self, cells: Cells) -> Floats:
        values = cells(self.tag)
        if not self.logged:
            return values
        return np.log(np.maximum(values * self._signs(cells), self.resolution / 2))

    def in_units(self, modelled: Floats, cells: Cells) -> Floats:
        return self._signs(cells) * _exp(modelled) if self.logged else modelled

    def rounding(self, modelled: Floats) -> Floats:
        """The standard deviation that rounding alone causes."""
        rounding = self.resolution / 12**0.5
        return rounding / _exp(modelled) if self.logged else np.full(len(modelled), rounding)

    def _signs(self, cells: Cells) -> Floats:
        return self.polarity * design([self.sign], cells, len(cells(self.tag)))[:, 0]


@dataclass(frozen=True)
class Relation:
    """A column's expected value and scatter, given the rest of its row.

    `stretch` widens the scatter below and above the expected value where a tail is heavy.
    """

    response: Response
    terms: list[Term]
    fit: Fit
    scatter: Scatter
    stretch: tuple[float, float] = (1.0, 1.0)

    @property
    def tag(self) -> str:
        return self.response.tag

    @cached_property
    def sources(self) -> list[str]:
        """The columns that the expected value is computed from."""
        return _columns([*self.terms, self.response.sign])

    def expected(self, cells: Cells) -> Floats:
        return self.response.in_units(self._design(cells) @ self.fit.coefficients, cells)

    def deviations(self, cells: Cells) -> Floats:
        """Each cell's error in standard deviations; missing where it cannot be judged."""
        errors, spreads = self.errors(cells)
        return errors / spreads

    def stretched(self, deviations: Floats) -> Floats:
        """Deviations on the scale of the limit."""
        return np.abs(deviations) / np.where(deviations < 0, *self.stretch)

    def errors(self, cells: Cells) -> tuple[Floats, Floats]:
        """The errors as modelled, and their standard deviations, which grow away from the data."""
        matrix = self._design(cells)
        modelled = matrix @ self.fit.coefficients
        spreads = np.maximum(self.scatter.at(cells), self.response.rounding(modelled))
        return self.response.of(cells) - modelled, np.sqrt(spreads**2 + self.fit.leverage(matrix))

    def _design(self, cells: Cells) -> Floats:
        return design(self.terms, cells, len(cells(self.tag)))


def learn_relation(ledger: Ledger, tag: str, partners: Sequence[str]) -> Relation | None:
    """The better of a sum and a product of `partners`; without any, the column's usual range.

    None if the column has too few readings.
    """
    rows = _learning_rows(ledger, tag)
    if len(rows) < MIN_READINGS:
        return None
    factors, searched = _factors(ledger, tag, partners, rows)
    plain = Response(tag, 10.0 ** -ledger.decimals[tag])
    responses = [plain, *_in_logs(plain, ledger.cells(searched), factors)]
    relations = [_learn(ledger, response, factors, searched, rows) for response in responses]
    costs = np.array([_cost(relation, ledger.cells(searched)) for relation in relations])
    costs = costs[:, ~np.isnan(costs).any(axis=0)].sum(axis=1)
    return relations[int(costs.argmin())]


def misfit(deviations: Floats) -> Floats:
    """The negative log-likelihood under Student's t, in which a slip has a bounded say."""
    return 4.5 * np.log1p(deviations**2 / 8)


def _learning_rows(ledger: Ledger, tag: str) -> Ints:
    """Rows with a reading. Zeros and a default value tell nothing of how the others scatter."""
    rows = ledger.sample
    values = ledger.columns[tag][rows]
    if np.count_nonzero(np.abs(values) > 0) < _SEARCH_ROWS < len(ledger) - len(rows):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(np.abs(ledger.columns[tag]) > 0))
        values = ledger.columns[tag][rows]
    rows, values = rows[np.abs(values) > 0], values[np.abs(values) > 0]
    usual = dominant(values)
    if usual is not None and np.mean(values != usual) > 0.02:
        return rows[values != usual]
    return rows


def _factors(
    ledger: Ledger, tag: str, partners: Sequence[str], rows: Ints
) -> tuple[list[Factor], Ints]:
    """The factors on offer, and rows on which all are known. Gaps may cost half of the rows."""
    head = rows[: 2 * _SEARCH_ROWS]
    cells = ledger.cells(head)
    offered = [Factor(name) for name in partners]
    offered += [Factor(name, form) for name in partners for form in ("log", "inverse")]
    known, factors = np.ones(len(head), dtype=bool), []
    for factor in offered:
        present = ~np.isnan(factor.of(cells))
        least = 0.5 if factor.form == "value" else 0.85
        if present.mean() >= least and (known & present).sum() >= max(len(head) / 3, MIN_READINGS):
            known &= present
            factors.append(factor)
    related = [g for g in ledger.groups if g.column in partners or g.column not in ledger.decimals]
    groups = [group for group in related if partners and group.of(cells)[known].sum() >= 5]
    return factors + groups[:_MOST_GROUPS], head[known][:_SEARCH_ROWS]


def _in_logs(plain: Response, cells: Cells, factors: Sequence[Factor]) -> list[Response]:
    """The column in logarithms, if its sign is steady or follows another column's."""
    signs = np.sign(cells(plain.tag))
    leads: list[Term] = [(), *((Factor(f.column, "sign"),) for f in factors if f.form == "log")]
    agreement = signs @ design(leads, cells, len(signs)) / len(signs)
    best = int(np.abs(agreement).argmax())
    if abs(agreement[best]) < 0.96:
        return []
    return [replace(plain, polarity=float(np.sign(agreement[best])), sign=leads[best])]


def _learn(
    ledger: Ledger, response: Response, factors: list[Factor], searched: Ints, rows: Ints
) -> Relation:
    """Find the terms on the searched rows, then weigh and refit them on all the learning rows."""
    cells = ledger.cells(searched)
    modelled = response.of(cells)
    first = "log" if response.logged else "value"
    start: list[Term] = [(factor,) for factor in factors if factor.form == first]
    offered = [factor for factor in factors if response.logged or factor.form != "log"]
    floor = float(np.median(response.rounding(modelled))) / 2
    terms, fit = find_terms(modelled, cells, start, offered, floor)

    matrix = design(terms, ledger.cells(rows), len(rows))
    modelled = response.of(ledger.cells(rows))
    known = ~np.isnan(matrix.sum(axis=1) + modelled)
    matrix, modelled, cells = matrix[known], modelled[known], ledger.cells(rows[known])
    drivers = [f for f in factors if f.form in ("value", "inverse") and f.column in _columns(terms)]
    freedom = (len(matrix) / max(len(matrix) - 2 * len(terms), 1)) ** 0.5
    for _ in range(2):
        fitted = matrix @ fit.coefficients
        scatter = Scatter.of((modelled - fitted) * freedom, cells, drivers)
        spreads = np.maximum(scatter.at(cells), response.rounding(fitted))
        inliers = np.abs(modelled - fitted) < _INLIER * spreads
        fit = Fit.of((matrix / spreads[:, None])[inliers], (modelled / spreads)[inliers])
    # A formula may only approximate the physics, and then errs most on rows unlike the others.
    caution = (1 + len(matrix) / (_UNUSUAL_LEVERAGE * len(terms))) ** 0.5
    relation = Relation(response, terms, replace(fit, root=caution * fit.root), scatter)
    deviations = relation.deviations(cells)
    deviations = deviations[~np.isnan(deviations)]
    # A scatter measured on few rows is itself uncertain.
    doubt = 1 + 15 / len(deviations)
    stretch = (doubt * tail_stretch(-deviations), doubt * tail_stretch(deviations))
    return replace(relation, stretch=stretch)


def _cost(relation: Relation, cells: Cells) -> Floats:
    """Each row's negative log-likelihood in the column's own units, so that forms compare."""
    errors, spreads = relation.errors(cells)
    cost = np.log(spreads) + np.minimum(misfit(errors / spreads), 12)
    return cost + relation.response.of(cells) if relation.response.logged else cost


def _columns(terms: Sequence[Term]) -> list[str]:
    return list(dict.fromkeys(factor.column for term in terms for factor in term))


def _exp(exponents: Floats) -> Floats:
    return np.exp(np.clip(exponents, -100, 100))
