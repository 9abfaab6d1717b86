"""Finding the few terms that give a column, by stepwise least squares that slips cannot sway."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.data.entries.terms import Cells, Factor, Term, design
from islib_core.numerics.arrays import Floats, Mask

_MOST_STEPS = 14
_MOST_FACTORS = 4
_ROWS_PER_TERM = 5
# A term must be worth this much, in twice the log-likelihood: hundreds are tried at each step.
_EVIDENCE = 24.0
_RIDGE = 1e-10


@dataclass(frozen=True)
class Fit:
    """Least-squares coefficients, and a root of their covariance for errors of unit variance."""

    coefficients: Floats
    root: Floats

    @classmethod
    def of(cls, matrix: Floats, response: Floats) -> "Fit":
        """By QR with a trace of ridge, since a ledger's columns are often exactly collinear."""
        size = matrix.shape[1]
        norms = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
        norms[norms == 0] = 1.0
        stacked = np.zeros((len(matrix) + size, size + 1), order="F")
        stacked[size:, :size], stacked[size:, size] = matrix / norms, response
        np.fill_diagonal(stacked[:size], _RIDGE)
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
        root = np.linalg.inv(triangle[:size, :size]) / norms[:, None]
        return cls(root @ triangle[:size, size], root)

    def leverage(self, matrix: Floats) -> Floats:
        whitened = matrix @ self.root
        return np.einsum("ij,ij->i", whitened, whitened)


def find_terms(
    response: Floats,
    cells: Cells,
    start: Sequence[Term],
    factors: Sequence[Factor],
    floor: float,
) -> tuple[list[Term], Fit]:
    """The terms that give `response`, and their fit. No cell that is used may be missing.

    The search starts from all of `start`, because the members of a difference are of no use one
    by one. It then adds products of a present term and a factor, and drops what is not needed.
    Errors under `floor` are rounding, which no term should chase.
    """
    rows = len(response)
    most = max(rows // _ROWS_PER_TERM, 2)
    terms: list[Term] = [(), *start][:most]
    library = design([(factor,) for factor in factors], cells, rows)
    members = library[:, [factor.form in ("is", "is not") for factor in factors]]
    members = members[:, members.sum(axis=0) >= max(0.015 * rows, 5)]
    matrix = design(terms, cells, rows)
    core = kept = _core(np.column_stack([matrix, response]), members)
    for step in range(_MOST_STEPS + 1):
        for _ in range(2 if step else 4):
            fit = Fit.of(matrix[kept], response[kept])
            errors = response - matrix @ fit.coefficients
            kept = core & _usual(np.abs(errors) + floor, members)
        if step == _MOST_STEPS or len(terms) >= most:
            break
        term = _best_product(terms, matrix[kept], response[kept], factors, library[kept], floor)
        if term is None:
            break
        terms.append(term)
        matrix = np.column_stack([matrix, design([term], cells, rows)])
    return _pruned(terms, matrix[kept], response[kept], floor)


def _usual(distances: Floats, members: Floats) -> Mask:
    """Rows that are not far out. A group that is far out as a whole has a rule yet to be found."""
    rank = 3 * len(distances) // 4
    far = distances > 3 * np.partition(distances, rank)[rank]
    unexplained = far @ members > 0.4 * members.sum(axis=0)
    return ~far | members[:, unexplained].any(axis=1)


def _core(matrix: Floats, members: Floats) -> Mask:
    """Rows at a usual Mahalanobis distance. One slip in a predictor would otherwise set the fit."""
    kept = np.ones(len(matrix), dtype=bool)
    if len(matrix) < 2 * _ROWS_PER_TERM * matrix.shape[1]:
        # Too few rows to judge a row by the rest: leave out only those that steer the fit alone.
        leverage = Fit.of(matrix, np.zeros(len(matrix))).leverage(matrix)
        return leverage <= max(0.9, np.quantile(leverage, 0.85))
    rank = 9 * len(matrix) // 10
    for _ in range(4):
        leverage = Fit.of(matrix[kept], np.zeros(kept.sum())).leverage(matrix)
        kept = leverage <= np.partition(leverage, rank)[rank]
    return _usual(np.sqrt(leverage), members)


def _worthwhile(fall: float, left: float, rows: int, terms: int, floor: float) -> bool:
    """Whether a term that cuts the sum of squares by `fall`, to `left`, is more than chance."""
    return (rows - terms) * np.log1p(fall / (max(left, 0) + rows * floor**2)) > _EVIDENCE


def _best_product(
    terms: list[Term],
    matrix: Floats,
    response: Floats,
    factors: Sequence[Factor],
    library: Floats,
    floor: float,
) -> Term | None:
    """The term × factor that most reduces the squared error, without forming every product."""
    if not factors:
        return None
    rows, size = matrix.shape
    fit = Fit.of(matrix, response)
    errors = response - matrix @ fit.coefficients
    basis = np.linalg.qr(matrix)[0]
    whole = (matrix**2).T @ library**2
    pairs = (matrix[:, :, None] * basis[:, None, :]).reshape(rows, -1)
    new = whole - ((pairs.T @ library).reshape(size, size, -1) ** 2).sum(axis=1)
    usable = (new > 1e-12 * whole) & np.array([[len(term) < _MOST_FACTORS] for term in terms])
    falls = ((matrix * errors[:, None]).T @ library) ** 2 / np.where(usable, new, np.inf)
    term, factor = divmod(int(falls.argmax()), len(factors))
    fall = falls[term, factor]
    if not _worthwhile(fall, errors @ errors - fall, rows, size + 1, floor):
        return None
    return (*terms[term], factors[factor])


def _pruned(
    terms: list[Term], matrix: Floats, response: Floats, floor: float
) -> tuple[list[Term], Fit]:
    """Drop the least useful term while it is not worth having. The constant stays."""
    while True:
        fit = Fit.of(matrix, response)
        if len(terms) == 1:
            return terms, fit
        errors = response - matrix @ fit.coefficients
        rises = fit.coefficients**2 / (fit.root**2).sum(axis=1)
        weakest = 1 + int(rises[1:].argmin())
        if _worthwhile(rises[weakest], (errors**2).sum(), len(matrix), len(terms), floor):
            return terms, fit
        terms = terms[:weakest] + terms[weakest + 1 :]
        matrix = np.delete(matrix, weakest, axis=1)
